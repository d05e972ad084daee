import gc
import weakref

import numpy as np
import pandas as pd
import pytest
import transformers
from hypothesis import given
from hypothesis import strategies as st

import polscale
from polscale.evidence import encoders, inference

EXACT = {"precision": "float32", "jobs": 1}


@pytest.fixture(scope="module")
def scored(instrument, hearings, tmp_path_factory):
    """Shards of 150 cut through speeches of 4."""
    out = tmp_path_factory.mktemp("scores") / "scores"
    polscale.evidence_score(hearings.folder, model=instrument, out=out, shard_size=150, **EXACT)
    return polscale.load(out)


def test_scores_are_the_mean_and_spread_of_plain_pipelines(instrument, hearings, scored):
    texts, members = hearings.sentences["text"][:40].tolist(), []
    for name in instrument.members["member"]:
        peer = transformers.pipeline("text-classification", str(instrument.files["members"] / name))
        members.append([row["score"] if row["label"] == "yes" else 1 - row["score"] for row in peer(texts)])
    assert scored.scores["score"][:40].to_numpy() == pytest.approx(np.mean(members, axis=0), abs=1e-5)
    assert scored.scores["score_sd"][:40].to_numpy() == pytest.approx(
        np.std(members, axis=0, ddof=1), abs=1e-5
    )
    halved = instrument.predict(texts, precision="bfloat16")["score"]
    assert 0 < (halved - scored.scores["score"][:40]).abs().mean() < 0.005


def test_without_onednn_the_scores_are_the_same(instrument, hearings, scored, monkeypatch):
    monkeypatch.setattr("torch.backends.mkldnn.is_available", lambda: False)
    plain = instrument.predict(hearings.sentences["text"])["score"]
    assert plain.to_numpy() == pytest.approx(scored.scores["score"].to_numpy(), abs=1e-5)


def test_speech_means_carry_the_turns_columns(hearings, scored):
    pd.testing.assert_frame_equal(scored.scores.iloc[:, :4], hearings.sentences)
    pd.testing.assert_frame_equal(scored.speeches[hearings.turns.columns], hearings.turns)
    means = scored.scores.groupby(["hearing_id", "turn"])["score"].mean()
    assert scored.speeches["score"].tolist() == pytest.approx([*means, np.nan], nan_ok=True)
    assert scored.speeches["n_sentences"].tolist() == [4] * 120 + [0]
    assert scored.speeches["n_words"].tolist() == hearings.turns["text"].str.split().str.len().tolist()
    assert "1 speeches with no sentence" in scored.summary()


def test_a_table_of_speeches_is_split(shell, instrument, hearings, scored, tmp_path):
    hearings.turns.rename(columns={"text": "Speech", "congress": "score"}).to_csv(
        tmp_path / "a.csv", index=False
    )
    words = ["--model", instrument.files["members"].parent, "--text", "speech", "--precision", "float32"]
    done = shell("evidence", "score", tmp_path / "a.csv", "--out", tmp_path / "out", *words)
    assert "480 sentences in 120 speeches" in done.stdout and "as a speech" in done.stderr
    result = polscale.load(tmp_path / "out")
    assert result.scores["Speech"].equals(hearings.sentences["text"])
    assert result.scores["sentence"].equals(hearings.sentences["sentence"])
    assert result.speeches["score"].tolist() == pytest.approx(
        scored.speeches["score"].tolist(), abs=1e-5, nan_ok=True
    )
    assert result.speeches[["hearing_id", "input_score"]].iloc[0].tolist() == ["000", 112]


def test_shuffled_sentences_give_speeches_with_their_constant_columns(instrument, hearings, scored):
    key = ["hearing_id", "turn"]
    rows = hearings.sentences.merge(hearings.turns.drop(columns="text")).sample(frac=1, random_state=0)
    result = polscale.evidence_score(rows, model=instrument, shard_size=250, **EXACT)
    speeches = result.speeches.sort_values(key, ignore_index=True)
    pd.testing.assert_frame_equal(speeches, scored.speeches.drop(columns="text")[:120], atol=1e-5)


def test_role_keeps_only_those_speeches(instrument, hearings, scored):
    result = polscale.evidence_score(polscale.load(hearings.folder), model=instrument, role="Member", **EXACT)
    members = scored.speeches.query("role == 'member'").reset_index(drop=True)
    pd.testing.assert_frame_equal(result.speeches, members, atol=1e-5, check_dtype=False)
    assert result.run["dropped"]["sentences outside --role"] == 160
    with pytest.raises(polscale.InputError, match="it has witness, member"):
        polscale.evidence_score(hearings.folder, model=instrument, role="senator")


def test_long_and_empty_rows_keep_their_place_and_are_counted(instrument):
    texts = ["data " * 30, "data " * 31, None, " ", "Hope."]  # The tiny RoBERTa reads 30 words.
    result = polscale.evidence_score(pd.DataFrame({"id": range(5), "text": texts}), model=instrument)
    assert result.scores["truncated"].tolist() == [False, True, False, False, False]
    assert result.scores["score"].isna().tolist() == [False, False, True, True, False]
    assert "1 longer than a model reads" in result.summary() and "2 rows with no text" in result.summary()
    assert result.tables == ["scores"]


def test_work_is_done_once_with_one_model_in_memory(instrument, monkeypatch):
    tokenised, alive, tokenise, freeze = [], [], encoders.tokenise, inference.freeze

    def only_model(model, hardware):
        assert not any(earlier() for earlier in alive)
        alive.append(weakref.ref(model))
        return freeze(model, hardware)

    monkeypatch.setattr(encoders, "tokenise", lambda *given: tokenised.append(given[1]) or tokenise(*given))
    monkeypatch.setattr(inference, "freeze", only_model)
    gc.disable()
    try:
        polscale.evidence_score(pd.DataFrame({"text": ["The data.", "We hope."] * 50}), model=instrument)
    finally:
        gc.enable()
    assert tokenised == [["The data.", "We hope."]] * 2 and len(alive) == 4


def test_an_interrupted_run_resumes_and_reuses_nothing_stale(
    instrument, hearings, scored, tmp_path, interrupt
):
    runs = interrupt(inference, "probabilities", 11)
    options = {"model": instrument, "out": tmp_path / "out", "shard_size": 150} | EXACT
    with pytest.raises(KeyboardInterrupt):
        polscale.evidence_score(hearings.sentences, **options)
    edited = hearings.sentences.copy()
    edited.loc[0, "text"] = edited["text"][200]
    result = polscale.evidence_score(edited, **options)
    assert len(runs) == 11 + 4 + 2 + 4  # The edited shard, the rest of the third, and the fourth.
    expected = [scored.scores["score"][200], *scored.scores["score"][1:]]
    assert result.scores["score"].tolist() == pytest.approx(expected, abs=1e-5)


def test_an_input_is_never_replaced_or_mistaken(instrument, hearings):
    with pytest.raises(polscale.OutputError, match="is an input"):
        polscale.evidence_score(hearings.folder, model=instrument, out=hearings.folder, overwrite=True)
    with pytest.raises(polscale.InputError, match="Instrument is needed"):
        polscale.evidence_score(hearings.folder, model=hearings.folder)
    with pytest.raises(polscale.InputError, match="of kind Instrument"):
        polscale.evidence_score(instrument, model=instrument)
    with pytest.raises(polscale.InputError, match='no text in its column "sentence"'):
        polscale.evidence_score(hearings.sentences, model=instrument, text="sentence")


@given(st.lists(st.integers(1, 300), max_size=200), st.integers(1, 1000), st.integers(0, 50))
def test_batches_hold_every_row_within_their_budgets(lengths, budget, padding):
    lengths = np.array(lengths, int)
    batches = inference.length_batches(lengths, budget, padding)
    assert sorted(row for rows in batches for row in rows) == list(range(len(lengths)))
    for rows in batches:
        padded = len(rows) * lengths[rows].max()
        assert (len(rows) == 1 or padded <= budget) and padded - lengths[rows].sum() <= padding


def test_where_tests_speeches_and_sentences(instrument, hearings, scored):
    options = {"model": instrument} | EXACT
    tests = ["party=Democrat", "congress>=114", "sentence<=2"]
    result = polscale.evidence_score(hearings.folder, where=tests, role="member", **options)
    turns = hearings.turns.query("party == 'D' and congress >= 114 and role == 'member'")
    expected = scored.scores.merge(turns[["hearing_id", "turn"]]).query("sentence <= 2")
    pd.testing.assert_frame_equal(result.scores, expected.reset_index(drop=True), atol=1e-5)
    assert result.speeches["text"].tolist() == turns["text"].tolist()
    sentences = [count for reason, count in result.run["dropped"].items() if reason.startswith("sentences")]
    assert sum(sentences) == 480 - len(expected)

    split = polscale.evidence_score(hearings.turns, where="party=D", **options)
    assert split.speeches["speech_row"].tolist() == list(range(2, 121, 2))
    assert split.speeches["score"].tolist() == pytest.approx(
        scored.speeches["score"][1::2].tolist(), abs=1e-5
    )

    high = polscale.evidence_sample(scored, where=["score>0.5", "party=R"], size=480).sample
    republican = scored.scores.merge(hearings.turns.query("party == 'R'")[["hearing_id", "turn"]])
    assert sorted(high["text"]) == sorted(republican.query("score > 0.5")["text"])
    with pytest.raises(polscale.InputError, match="no sentence that passes"):
        polscale.evidence_score(hearings.folder, where="role=witness", role="member", **options)


def test_equal_shards_and_empty_ones_keep_their_place(instrument):
    texts = ["The data.", "We hope."] * 2 + [None, None, "A shame.", "The report."]
    frame = pd.DataFrame({"id": range(8), "text": texts})
    whole, cut = (polscale.evidence_score(frame, model=instrument, shard_size=n, **EXACT) for n in (8, 2))
    pd.testing.assert_frame_equal(whole.scores, cut.scores, atol=1e-5)


def test_a_huge_cell_is_scored_on_its_start(instrument):
    scores = instrument.predict(["data " * 2_000_000, "data " * 600])
    assert scores["truncated"].all() and scores["score"][0] == pytest.approx(scores["score"][1])
