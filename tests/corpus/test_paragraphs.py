import textwrap

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st

import polscale
from polscale.corpus.paragraphs import MOST_WORDS, paragraphs_of

PARAGRAPHS = [
    "The budget before us spends more than it raises, and it has done so for eleven years in a row. "
    "Nobody in this chamber, Mr. Speaker, can say that they were not warned of where that would lead.",
    "I oppose it.",
    "Our schools need roofs, our clinics need nurses, and our roads have not been mended since the flood "
    "took the bridge at the foot of the valley. We can do better.",
]


@pytest.mark.parametrize("newline", ["\n", "\r\n"])
@pytest.mark.parametrize(
    ("between", "width", "indent"),
    [("\n\n", 999, ""), ("\n", 999, ""), ("\n \n\n", 60, ""), ("\n", 72, "    "), ("\n", 60, "")],
)
def test_every_layout_gives_the_same_paragraphs(between, width, indent, newline):
    text = between.join(textwrap.fill(part, width, initial_indent=indent) for part in PARAGRAPHS)
    assert paragraphs_of(text.replace("\n", newline)) == PARAGRAPHS


def test_a_text_with_no_breaks_is_cut_between_sentences():
    pieces = paragraphs_of(" ".join(PARAGRAPHS * 20))
    assert len(pieces) > 5
    assert all(piece.endswith(".") and not piece.endswith("Mr.") for piece in pieces)


@given(
    st.lists(st.sampled_from(["\n", "\n\n", "\r", " ", "\t", "Tax. ", "cut ", "and so on " * 5, "x " * 499]))
)
def test_no_word_is_lost_and_no_piece_is_empty_or_huge(parts):
    pieces = paragraphs_of("".join(parts))
    assert " ".join(pieces).split() == "".join(parts).split()
    assert all(0 < len(piece.split()) <= MOST_WORDS for piece in pieces)


def test_paragraphs_keep_their_ids_and_variables_and_a_parent_can_anchor(debate):
    options = {"paragraphs": True, "low": "S48", "high": "party=Republican", "engine": "native"}
    fit = polscale.scale_wordfish(debate.assign(paragraph="mine"), where="year=2000", **options)
    first = fit.positions[["doc_id", "parent_id", "paragraph", "speaker", "input_paragraph"]].iloc[1]
    assert first.tolist() == ["s48#2", "s48", 2, "Member 0", "mine"]
    assert fit.positions["estimate"][:3].mean() < 0
    again = polscale.scale_predict(debate[48:], model=fit).positions
    assert again["doc_id"].equals(fit.positions["doc_id"])
    np.testing.assert_allclose(again["estimate"], fit.positions["estimate"], atol=0.02)
    assert len(polscale.scale_predict(debate, model=fit, paragraphs=False).positions) == 96
    assert len(polscale.scale_predict(debate, model=fit, pool="speaker").positions) == 8


def test_what_cannot_be_split_is_refused(debate):
    with pytest.raises(polscale.InputError, match="would join again"):
        polscale.scale_wordfish(debate, paragraphs=True, pool="speaker")
    with pytest.raises(polscale.InputError, match="needs whole texts"):
        polscale.scale_wordfish(np.ones((3, 3)), paragraphs=True)


def test_a_text_is_held_out_whole(debate):
    fit = polscale.scale_fit(debate, paragraphs=True, topics=2, folds=3, rounds=1, engine="native", jobs=1)
    held = fit.held_out_documents.query("model == 'slda'")
    assert len(held) == 3 * len(debate)
    assert (held.groupby(held["doc_id"].str.split("#").str[0])["fold"].nunique() == 1).all()


@pytest.mark.filterwarnings("ignore")
def test_errors_do_not_count_a_repeated_paragraph_as_new_evidence(debate, small):
    """Nine copies say no more than one. Taken for nine speeches, they shrink the errors threefold."""
    first = debate["text"].str.partition("\n")[0]
    copies = pd.concat([debate.assign(text=first).drop(columns="doc_id")] * 9)
    options = small | {"damp": False, "bootstrap": 20, "max_sweeps": 30}
    naive = polscale.ideal_fit(copies, **options).ideal_points
    fit = polscale.ideal_fit(debate.assign(text=(first + "\n\n") * 9), paragraphs=True, **options)
    ours = fit.ideal_points
    assert (ours["std_error"] / naive["std_error"]).mean() > 2
    assert ((ours["boot_high"] - ours["boot_low"]) / (naive["boot_high"] - naive["boot_low"])).mean() > 2
    assert "\n" not in "".join(fit.exemplary_speeches["excerpt"])
    placed = polscale.ideal_predict(debate[["doc_id", "text"]][:2], model=fit).ideal_points
    assert placed[["speaker", "n_documents"]].to_numpy().tolist() == [["s0", 3], ["s1", 3]]


def test_min_speeches_counts_whole_speeches(debate, small):
    found = polscale.inspect(debate, paragraphs=True, **small | {"min_speeches": 13})
    assert "96 speeches by 8 speakers, at most 12 each" in found.run["problems"][0]
    with pytest.warns(UserWarning) as caught:
        polscale.ideal_fit(debate[:8], paragraphs=True, **small | {"min_speeches": 1})
    assert any("show how its paragraphs vary" in str(warning.message) for warning in caught)
