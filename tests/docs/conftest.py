"""The files that the manual's reader is assumed to have, all invented and small."""

import json
import shutil
from pathlib import Path

import numpy as np
import openpyxl
import pandas as pd
import pytest

from polscale.evidence.recipe import SMALL_ENCODER
from tests.evidence.conftest import CUES, planted_sentences
from tests.hearings.conftest import MEMBERS, Printer

TREES = ["Oak", "Elm", "Ash", "Fir", "Yew", "Pine", "Birch", "Maple", "Cedar", "Alder", "Beech", "Larch"]
STATES = ["VT", "NC"]
CONGRESSES = {113: "THIRTEENTH", 114: "FOURTEENTH", 115: "FIFTEENTH", 116: "SIXTEENTH"}


def senate():
    """Two Senates' floor speeches, made of phrases that lean left or right, and the senators' scores."""
    senators = pd.DataFrame([(tree, state) for tree in TREES for state in STATES], columns=["tree", "state"])
    senators["score"] = np.linspace(-1, 1, len(senators))
    seats = senators.merge(pd.DataFrame({"congress": [105, 106]}), how="cross")
    voteview = {
        "congress": seats["congress"],
        "chamber": "Senate",
        "bioname": seats["tree"].str.upper() + ", Pat",
        "state_abbrev": seats["state"],
        "nominate_dim1": seats["score"],
    }
    pd.DataFrame(voteview).to_csv("HSall_members.csv", index=False)

    random, talks = np.random.default_rng(0), seats.loc[seats.index.repeat(26)]
    stems = [first + second for first in "bdfgklmn" for second in ("ax", "ox", "ux", "iz", "oz", "uz", "av")]
    phrases = np.array([f"{stem}o {stem}a" for stem in stems])
    odds = np.exp(1.5 * np.outer(talks["score"], np.linspace(-1, 1, len(phrases))))
    speeches = {
        "doc_id": range(len(talks)),
        "text": [" ".join(random.choice(phrases, 6, p=row / row.sum())) for row in odds],
        "speaker": (talks["tree"] + "-" + talks["state"]).str.lower(),
        "party": np.where(talks["score"] > 0, "R", "D"),
        "congress": talks["congress"],
    }
    pd.DataFrame(speeches).to_csv("speeches.csv", index=False)
    pd.DataFrame(speeches).iloc[::20].to_csv("new.csv", index=False)


def hearings():
    """A committee's hearings in four Congresses, its members, a table of turns, and coded sentences."""
    for folder in ("members", "transcripts"):
        Path(folder).mkdir()
    printer = Printer(Path("members"))
    records = json.loads(printer.members.read_text())
    for number, record in enumerate(records):
        record["terms"][0] |= {"start": f"{2013 - 2 * (number % 3)}-01-03", "end": "2021-01-03"}
    printer.members.write_text(json.dumps(records))
    surnames = [last for _, last, *_ in MEMBERS if last.isalpha() and last != "Reed"]
    labels = [
        *(f"Representative {last}" for last in surnames),
        "Ms. Van Pelt",
        "Mr. Reed of Iowa",
        "Mr. Reed of Maine",
    ]
    for congress, ordinal in CONGRESSES.items():
        said = planted_sentences(900, congress)["text"].to_numpy().reshape(-1, 5)
        turns = [f"{labels[number % len(labels)]}. {' '.join(turn)}" for number, turn in enumerate(said)]
        text = printer.text(*turns, day=f"MARCH 1, {1787 + 2 * congress}")
        text = text.replace("115", str(congress)).replace("FIFTEENTH", ordinal)
        Path("transcripts", f"{congress}.htm").write_text(text)
    turns = {"speaker": labels, "role": "member", "date": "2017-03-01", "text": "The data report a tax plan."}
    pd.DataFrame(turns).to_csv("turns.csv", index=False)
    planted_sentences(80).to_csv("labels.csv", index=False)


def code_sheets(sample, folder, rows):
    """Play the coders, who fill in copies of their sheets."""
    Path(folder).mkdir()
    for path in Path(sample).glob("*.xlsx"):
        book = openpyxl.load_workbook(path)
        header, *cells = book.worksheets[0].iter_rows(max_row=rows + 1)
        text, label = ([cell.value for cell in header].index(name) for name in ("text", "label"))
        for row in cells:
            row[label].value = int(any(cue in row[text].value.lower() for cue in CUES[1]))
        book.save(Path(folder, path.name))


class Reader:
    def after(self, words):
        """What the manual leaves to people between its commands."""
        if words[:2] == ["evidence", "sample"]:
            out = words[words.index("--out") + 1]
            code_sheets(out, *{"runs/sample": ("coded", 100), "runs/check": ("checked", 600)}[out])


@pytest.fixture
def user(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    # lda's sampler has tests of its own, and would take most of the time here.
    monkeypatch.setattr("polscale.scaling.engines.R_UPDATES", 0)
    senate()
    hearings()
    # A folder with an encoder's name stands in for the download.
    members = Path(__file__).parents[1] / "saved" / "format-1" / "legacy" / "members"
    shutil.copytree(next(members.iterdir()), SMALL_ENCODER)
    return Reader()
