import numpy as np
import pandas as pd
import pytest

from polscale import InputError
from polscale.evidence.labels import read_labels

TEXTS = ["One.", "Two.", "Three.", "Four."]


def calls(labels, column="label"):
    return labels.table[column].to_numpy(float, na_value=-1).tolist()


@pytest.mark.parametrize(
    "cells",
    [
        [1, 0, 0, 1],
        [1.0, 0.0, 0.0, 1.0],
        [True, False, False, True],
        ["Yes", " no", "NO.", "y"],
        ["TRUE", "FALSE", "F", "1,0"],
    ],
)
def test_every_spelling_of_yes_and_no_reads_alike(cells, tmp_path):
    frame = pd.DataFrame({"Text": TEXTS, "LABEL": cells})
    frame.to_csv(tmp_path / "labels.csv", sep=";", index=False)
    assert calls(read_labels(frame)) == calls(read_labels(tmp_path / "labels.csv")) == [1, 0, 0, 1]


def test_other_values_need_positive():
    frame = pd.DataFrame({"text": TEXTS, "verdict": [-1, 0, 1, None]})
    with pytest.raises(InputError, match=r'row 1: "-1" is not yes or no.*--positive'):
        read_labels(frame, label=["verdict"])
    with pytest.raises(InputError, match=r'"2", which .* never uses'):
        read_labels(frame, label=["verdict"], positive=["2"])
    for positive in (["0", "1"], ["0,1"], ["1,0"]):
        labels = read_labels(frame, label=["verdict"], positive=positive)
        assert calls(labels) == [0, 1, 1]
        assert labels.dropped["sentences that nobody coded"] == 1


def test_a_class_called_none_is_a_no():
    frame = pd.DataFrame({"text": TEXTS, "label": ["Insult", "none", "NA", "insult"]})
    assert calls(read_labels(frame, positive=["insult"])) == [1, 0, 1]


@pytest.mark.parametrize(
    ("ties", "label", "target"), [("half", -1, 0.5), ("first", 0, 0), ("drop", -1, np.nan)]
)
def test_disagreements_are_settled_and_counted(ties, label, target):
    frame = pd.DataFrame(
        {
            "text": TEXTS,
            "Coder A": [1, 1, None, 1],
            "coder_b": [1, 0, 0, 1],
            "coder3": [1, 1, 1, 0],
            "adjudicated": [None, None, None, "no"],
        }
    )
    labels = read_labels(frame, ties=ties)
    assert labels.coders == ["coder_a", "coder_b", "coder_3"]
    assert calls(labels) == [1, 1, label, 0]
    np.testing.assert_equal(labels.targets, [1, 1, target, 0])
    assert list(labels.disagreements.values()) == [1, 1, 1]


def test_a_row_or_a_file_for_each_coder_is_a_column_for_each(tmp_path):
    ann = pd.DataFrame({"text": [*TEXTS, "One."], "label": [1, 0, 1, 0, 0]})
    bob = pd.DataFrame({"text": TEXTS[::-1], "label": [0, 0, 0, 1]})
    ann.to_csv(tmp_path / "ann.csv", index=False)
    bob.to_csv(tmp_path / "bob.csv", index=False)
    stacked = pd.concat([ann.assign(coder="Ann"), bob.assign(coder="Bob")])
    for source in (stacked, [tmp_path / "ann.csv", tmp_path / "bob.csv"]):
        labels = read_labels(source)
        assert labels.table["text"].tolist() == [*TEXTS, "One."]
        assert calls(labels, "coder_ann") == [1, 0, 1, 0, 0]
        assert calls(labels, "coder_bob") == [1, 0, 0, 0, -1]


def test_a_folder_loses_no_coder_who_saved_in_another_format(tmp_path):
    sheet = pd.DataFrame({"text": TEXTS, "label": [1, 0, 1, 0]})
    sheet.to_excel(tmp_path / "ann.xlsx", index=False)
    sheet.to_csv(tmp_path / "bob.csv", index=False)
    (tmp_path / "protocol.txt").write_text("Is it empirical?")
    assert read_labels(tmp_path).coders == ["coder_ann", "coder_bob"]
    (tmp_path / "cy.numbers").touch()
    with pytest.raises(InputError, match=r"cy\.numbers is not in a format"):
        read_labels(tmp_path)


def test_files_of_different_sentences_are_stacked(tmp_path):
    for era, texts in (("legacy", TEXTS[:2]), ("Modern", TEXTS[2:])):
        pd.DataFrame({"text": texts, "label": [0, 1], "era": era}).to_csv(
            tmp_path / f"{era}.csv", index=False
        )
    labels = read_labels([tmp_path / "legacy.csv", tmp_path / "Modern.csv"])
    assert (labels.coders, calls(labels)) == (["coder_1"], [0, 1, 0, 1])


def test_other_columns_are_kept_and_never_overwritten():
    frame = pd.DataFrame({"text": ["A\n  line.", " "], "label": [1, 0], "score": [7, 8], "id": ["007", "8"]})
    labels = read_labels(frame)
    assert labels.table[["text", "input_score", "id"]].to_numpy().tolist() == [["A line.", 7, "007"]]
    assert labels.dropped["labels with no text"] == 1


def test_a_final_label_beside_the_coders_adjudicates_and_other_columns_are_no_coders():
    frame = pd.DataFrame(
        {"text": TEXTS, "coder1": [1, 1, 0, 0], "coder2": [1, 0, 1, 0], "label": [1, 0, 1, 0]}
    )
    labels = read_labels(frame.assign(label_kind="topic", coder_confidence=1))
    assert (labels.coders, calls(labels)) == (["coder_1", "coder_2"], [1, 0, 1, 0])
    assert labels.disagreements["settled by the adjudicator"] == 2
    assert read_labels(labels.table).table.equals(labels.table)


def test_a_speaker_called_na_is_a_speaker_unless_everyone_is():
    frame = pd.DataFrame({"text": TEXTS, "label": [1, 0, 0, 1], "speaker": ["NA", "Null", "Oak", None]})
    assert read_labels(frame).table["speaker"].fillna("").tolist() == ["NA", "Null", "Oak", ""]
    assert read_labels(frame.assign(speaker="NA")).table["speaker"].isna().all()


@pytest.mark.parametrize(
    ("limit", "message"), [("MOST_LABELS", "4 coded sentences"), ("MOST_CODERS", "4 coders")]
)
def test_labels_past_a_limit_are_refused(limit, message, monkeypatch):
    monkeypatch.setattr(f"polscale.evidence.labels.{limit}", 3)
    with pytest.raises(InputError, match=f"{message}, and the limit is 3"):
        read_labels(pd.DataFrame({"text": TEXTS, "label": [1, 0, 0, 1], "coder": list("abcd")}))
