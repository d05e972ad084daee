"""What bench_commands.py times: each command's call at three sizes, and the inputs that those need."""

import shutil
from collections.abc import Callable
from dataclasses import dataclass, field
from functools import cache
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
from measure import DATA, WORK

import polscale
from polscale.evidence.recipe import SMALL_ENCODER

LABELS = {"label": "verdict", "positive": ["0", "1"]}


@dataclass
class Call:
    """Python and R read a Parquet file among `inputs` into a data frame, as their users would."""

    inputs: dict[str, Path] = field(default_factory=dict)
    options: dict[str, Any] = field(default_factory=dict)


@dataclass
class Case:
    command: str
    unit: str
    sizes: tuple[int, int, int]
    call: Callable[[int], Call]
    function: str = ""
    writes: dict[str, str] | None = None  # Output by option, unless it is a result that can stay in memory.

    def __post_init__(self) -> None:
        self.function = self.function or self.command.replace(" ", "_")


def kept(make: Callable[..., Any]) -> Callable[..., Path]:
    """Make an input once and keep it. `make` fills the path that it is given, or returns a table."""

    def path_of(*size: int) -> Path:
        path = WORK / "inputs" / "-".join([make.__name__, *map(str, size)])
        table = path.with_suffix(".parquet")
        if not path.exists() and not table.exists():
            path.parent.mkdir(parents=True, exist_ok=True)
            if (frame := make(path, *size)) is not None:
                frame.to_parquet(table, index=False)
        return table if table.exists() else path

    return path_of


@cache
def floor() -> pd.DataFrame:
    """Two Senates' floor speeches, in random order."""
    parts = map(pd.read_parquet, sorted((DATA / "senate-floor").glob("*.parquet")))
    return pd.concat(parts).sample(frac=1, random_state=0).drop(columns="speech_id")


@kept
def speeches(_: Path, count: int) -> pd.DataFrame:
    return floor().head(count)


@kept
def labels(_: Path, count: int) -> pd.DataFrame:
    coded = pd.read_csv(DATA / "claimbuster" / "crowdsourced.csv.gz")
    return coded.sample(count, random_state=0)[["Text", "Speaker", "Verdict"]]


@kept
def transcripts(path: Path, count: int) -> None:
    files = sorted((DATA / "hearings" / "transcripts").iterdir())
    path.mkdir()
    for number in np.random.default_rng(0).permutation(len(files))[:count]:
        shutil.copy(files[number], path)


@kept
def parsed(path: Path) -> None:
    polscale.hearings_parse(transcripts(880), members=DATA / "members", out=path)


@kept
def sentences(_: Path, count: int) -> pd.DataFrame:
    return polscale.load(parsed()).sentences.head(count)


@kept
def scores(_: Path, count: int, seed: int) -> pd.DataFrame:
    table = scored_speeches(count)
    table["score"] += np.random.default_rng(seed).normal(0, 0.02, count)
    return table


@kept
def encoder(path: Path) -> None:
    """A tiny random encoder, which leaves polscale's own cost in view. bench_evidence.py times real ones."""
    import transformers

    size = {"hidden_size": 32, "num_hidden_layers": 1, "num_attention_heads": 1, "intermediate_size": 64}
    transformers.set_seed(0)
    transformers.BertModel(transformers.BertConfig(**size)).save_pretrained(path)
    transformers.AutoTokenizer.from_pretrained(SMALL_ENCODER).save_pretrained(path)


@kept
def instrument(path: Path) -> None:
    polscale.evidence_train(labels(2_000), seeds=1, out=path, **one_member())


@kept
def ideal(path: Path, count: int) -> None:
    polscale.ideal_fit(speeches(count), out=path, **ideal_options(count))


@kept
def wordfish(path: Path) -> None:
    polscale.scale_wordfish(speeches(13_000), pool="speaker", engine="native", out=path)


def scored_speeches(size: int, members: int = 1_500) -> pd.DataFrame:
    """14 Congresses, 40 committees, and careers of five Congresses on three committees."""
    democrats_out = np.array([[sign == "R" for sign in row] for row in ("RRRRRDDRRRRDDR", "RRDRRDDDDRRRDD")])
    random = np.random.default_rng(0)
    talk = random.lognormal(0, 1, members)
    member = random.choice(members, size, p=talk / talk.sum())
    senate, democrat = (member % 5 == 0).astype(int), member % 2
    period = (random.integers(14, size=members)[member] + random.integers(5, size=size)) % 14
    committee = random.integers(20, size=(members, 3))[member, random.integers(3, size=size)]
    minority = democrats_out[senate, period] == democrat
    level = random.normal(0.3, 0.04, members)[member]
    return pd.DataFrame(
        {
            "score": level + 0.02 * minority + random.normal(0, 0.2, size),
            "minority": minority.astype(int),
            "committee": np.char.add("Committee ", committee.astype(str)),
            "congress": 105 + period,
            "chamber": np.array(["house", "senate"])[senate],
            "speaker": np.char.add("Member ", member.astype(str)),
            "party": np.array(["R", "D"])[democrat],
            "length": random.normal(4, 1, size),
        }
    )


def ideal_options(count: int) -> dict[str, Any]:
    """The paper's thresholds need thousands of speeches in a period."""
    return {"period": "congress"} if count > 5_000 else {"min_speeches": 5, "min_speakers": 5, "topics": 10}


def one_member() -> dict[str, Any]:
    return {"encoder": encoder(), "weighting": "none", "epochs": 2, **LABELS}


def on(make: Callable[[int], Path], options: Callable[[int], dict[str, Any]] = lambda _: {}) -> Callable:
    """The call of a command on one input, on one core."""
    return lambda size: Call({"source": make(size)}, {"jobs": 1} | options(size))


SPEECHES = (1_300, 13_000, 130_000)
SENTENCES = (1_000, 100_000, 1_000_000)
CODED = (200, 2_000, 20_000)
SCORES = (10_000, 100_000, 1_000_000)

CASES = [
    Case("inspect", "speeches", SPEECHES, on(speeches), writes={}),
    Case("ideal fit", "speeches", SPEECHES, on(speeches, ideal_options)),
    Case(
        "ideal predict",
        "speeches",
        SPEECHES,
        on(speeches, lambda _: {"model": ideal(13_000), "on": "106"}),
    ),
    Case(
        "ideal validate",
        "speeches fitted",
        SPEECHES,
        lambda n: Call({"fit": ideal(n), "scores": DATA / "members" / "HSall_members.csv.gz"}),
    ),
    Case("ideal simulate", "speeches", SPEECHES, lambda n: Call({}, {"speeches": n, "periods": 1})),
    Case("scale wordfish", "speeches", SPEECHES, on(speeches)),
    Case("scale fit", "speeches", (130, 1_300, 13_000), on(speeches, lambda _: {"engine": "native"})),
    Case("scale predict", "speeches", SPEECHES, on(speeches, lambda _: {"model": wordfish()})),
    Case(
        "hearings parse",
        "transcripts",
        (1, 88, 880),
        on(transcripts, lambda _: {"members": DATA / "members"}),
    ),
    Case("evidence sample", "sentences", SENTENCES, lambda n: Call({"source": sentences(n)}, {"size": 500})),
    Case("evidence train", "labels", CODED, on(labels, lambda _: one_member() | {"seeds": 1})),
    Case(
        "evidence compare",
        "labels",
        CODED,
        on(labels, lambda _: one_member() | {"folds": 2, "repeats": 1}),
    ),
    Case(
        "evidence score",
        "sentences",
        (100, 30_000, 300_000),
        on(sentences, lambda _: {"model": instrument()}),
    ),
    Case(
        "evidence distill",
        "sentences",
        (500, 5_000, 50_000),
        on(sentences, lambda n: {"model": instrument(), "student": encoder(), "size": n, "epochs": 1}),
    ),
    Case(
        "evidence drift",
        "speeches",
        SCORES,
        lambda n: Call({}, {"legacy": scores(n, 1), "both": scores(n, 2)}),
    ),
    Case("evidence regress", "speeches", SCORES, lambda n: Call({"source": scores(n, 1)})),
    Case(
        "report",
        "speeches fitted",
        SPEECHES,
        lambda n: Call({"source": ideal(n)}),
        "write_report",
        {"file": "report.html"},
    ),
    Case(
        "plot",
        "speeches fitted",
        SPEECHES,
        lambda n: Call({"result": ideal(n)}),
        "write_figure",
        {"file": "plot.pdf"},
    ),
    Case(
        "export", "speeches fitted", SPEECHES, lambda n: Call({"result": ideal(n)}), writes={"out": "tables"}
    ),
]
