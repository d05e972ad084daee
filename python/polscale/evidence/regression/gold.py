"""Design-based supervised learning: scores corrected by a random sample of coded sentences."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from polscale.core.errors import InputError
from polscale.core.tables import Table, TableSource, read_table, to_frame
from polscale.core.values import as_labels
from polscale.evidence.labels import read_labels, with_sheets
from polscale.evidence.regression import columns
from polscale.evidence.source import SPEECH_KEYS
from polscale.evidence.splits import sentence_keys
from polscale.evidence.texts import plain_text

FEWEST_CODED = 100
# Coders edit a few sentences, and short ones recur in any corpus. More than this share is another matter.
STRAY_SHARE = 0.1
SHORT_WORDS = 6
# How many standard errors the sample's estimate of the number of sentences may be from the true one.
COVERAGE_ERRORS = 4.5


@dataclass(frozen=True)
class Gold:
    """Coded sentences, each with its label (a half for a tie) and its chance of having been coded."""

    table: Table
    labels: np.ndarray
    probabilities: np.ndarray
    dropped: dict[str, int]


def read_gold(source: TableSource, label: Sequence[str], positive: Sequence[str]) -> Gold:
    drawn = read_table(with_sheets(source))
    drawn.require("text")  # The label reader would suggest --text, which `regress` lacks.
    labels = read_labels(source, label=label, positive=positive)
    table = Table(labels.table, drawn.name, labels.checksums)
    if not (header := table.find("probability")):
        raise InputError(
            f'{table.name} has no column "probability". --gold needs a random sample with known chances, '
            "such as the filled-in sheets of `evidence sample`."
        )
    chances = table.numbers(header)
    if len(odd := chances[~chances.between(0, 1, "right")]):
        raise InputError(
            f'{table.name}: every "probability" must be above 0 and at most 1, and that of '
            f'"{table.frame["text"][odd.index[0]][:60]}" is {odd.iloc[0]}.'
        )
    if labels.dropped["sentences that nobody coded"]:
        chances = chances * _coded_share(table, drawn, sum(labels.dropped.values()))
    dropped = {f"{reason} in --gold": count for reason, count in labels.dropped.items()}
    return Gold(table, labels.targets, chances.to_numpy(), dropped)


def speech_key(gold: Gold, table: Table, known: Sequence[str]) -> list[str]:
    """The columns that say which speech a coded sentence is from."""
    for key in [known] if known else [*SPEECH_KEYS, ("speech_row",)]:
        if all(gold.table.find(name) and table.find(name) for name in key):
            return list(key)
    wanted = " and ".join(known) or "hearing_id and turn, speech_id or doc_id"
    raise InputError(f"{gold.table.name} and {table.name} must both identify speeches by {wanted}.")


def locate(gold: Gold, table: Table, key: Sequence[str]) -> np.ndarray:
    """The row of each coded sentence's speech, or -1."""
    ours, theirs = _ids(table, key).dropna(), _ids(gold.table, key)
    if len(twice := ours[ours.duplicated() & ours.isin(theirs)]):
        raise InputError(
            f"{table.name} has two speeches with the id {twice.iloc[0]}. --gold needs distinct ids."
        )
    ours = ours[ours.isin(theirs)]
    return np.append(ours.index, -1)[pd.Index(ours).get_indexer(theirs)]


def sentence_scores(gold: Gold, batches: Iterable[pa.Table], key: Sequence[str], text: str) -> np.ndarray:
    """The score of each coded sentence, found by its speech and its words, or NaN."""
    ids = _ids(gold.table, key)
    leading = pa.array(_plain_id(gold.table.labels(gold.table.require(key[0]))).unique(), pa.large_string())
    found = []
    for batch in batches:
        codes, labels = columns.by_distinct(to_frame(batch.select(key[:1]))[key[0]], as_labels)
        wanted = pc.is_in(pa.array(_plain_id(labels), pa.large_string()), leading).take(codes)
        part = Table(to_frame(batch.select([*key, text, "score"]).filter(wanted)), "")
        found.append(
            part.frame[[text, "score"]].assign(id=_ids(part, key)).loc[lambda rows: rows["id"].isin(ids)]
        )
    rows = pd.concat(found, ignore_index=True).dropna()
    words = sentence_keys(pd.concat([gold.table.frame["text"], plain_text(rows[text])]))
    scores = rows["score"].groupby([rows["id"].to_numpy(), words[len(ids) :]]).mean()
    return scores.reindex(pd.MultiIndex.from_arrays([ids, words[: len(ids)]])).to_numpy(float)


def check_unseen(gold: Gold, trained: pd.Series) -> None:
    """An instrument errs less on what it was trained on, so such sentences would understate its errors."""
    texts = gold.table.frame["text"]
    texts = texts[texts.str.count(" ") >= SHORT_WORDS - 1]
    keys = sentence_keys(pd.concat([texts, trained]))
    if (seen := np.isin(keys[: len(texts)], keys[len(texts) :]).sum()) > STRAY_SHARE * len(texts):
        raise InputError(
            f"The instrument was trained on {seen:,} of the sentences in {gold.table.name}, which would hide "
            "its errors. Code a new `evidence sample`, drawn with another --seed."
        )


def correct(
    gold: Gold, scores: np.ndarray, sizes: np.ndarray, speeches: np.ndarray, coded_scores: np.ndarray | None
) -> tuple[np.ndarray, int]:
    """The corrected scores of speeches of `sizes` sentences, and how many coded sentences were in them.

    `speeches` is each coded sentence's position in `scores`, or -1.
    """
    inside = speeches >= 0
    speeches, chances = speeches[inside], gold.probabilities[inside]
    if len(speeches) < FEWEST_CODED:
        raise InputError(
            f"{len(speeches):,} sentences of {gold.table.name} are in the speeches analysed, and --gold "
            f"needs {FEWEST_CODED}. Code more, drawn with `evidence sample --role member`."
        )
    implied, error = (1 / chances).sum(), np.sqrt((1 / chances**2).sum())
    if abs(implied - sizes.sum()) > COVERAGE_ERRORS * error:
        raise InputError(
            f"{gold.table.name} stands for about {implied:,.0f} sentences, and the speeches analysed have "
            f"{sizes.sum():,.0f}. --gold needs one sample, drawn from all of them."
        )
    own = scores[speeches]
    if coded_scores is not None:
        if (lost := np.isnan(coded_scores[inside])).mean() > STRAY_SHARE:
            raise InputError(
                f"{lost.sum():,} sentences of {gold.table.name} are not in the speeches that they name. "
                "Draw the sample from the hearings that were scored."
            )
        own = np.where(lost, own, coded_scores[inside])
    return pseudo_outcomes(scores, sizes, speeches, own, gold.labels[inside], chances), len(speeches)


def pseudo_outcomes(
    scores: np.ndarray,
    sizes: np.ndarray,
    speeches: np.ndarray,
    predicted: np.ndarray,
    labels: np.ndarray,
    chances: np.ndarray,
) -> np.ndarray:
    """Each speech's score plus the errors of its coded sentences, each divided by its chance.

    Over samples, this averages to the share of the speech's sentences that coders would call a yes,
    however wrong the scores. They are first put on the labels' scale, which only narrows the interval.
    """
    weights = 1 / (chances * sizes[speeches])
    root = np.sqrt(weights)
    line = np.linalg.lstsq(np.column_stack([root, root * predicted]), root * labels)[0]
    errors = labels - line[0] - line[1] * predicted
    return line[0] + line[1] * scores + np.bincount(speeches, weights * errors, len(scores))


def _coded_share(coded: Table, drawn: Table, n_uncoded: int) -> pd.Series | float:
    """The share of each stratum's draw that was coded. Sheets are shuffled, so a part is still a sample."""
    if not (coded.find("stratum") and coded.find("sample_id")):
        return len(coded.frame) / (len(coded.frame) + n_uncoded)
    strata = coded.labels(coded.require("stratum"))
    sizes = drawn.labels(drawn.require("sample_id")).groupby(drawn.labels(drawn.require("stratum"))).nunique()
    if len(empty := sizes.index.difference(strata)):
        raise InputError(f'{coded.name} has no coded sentence in the stratum "{empty[0]}". Code some.')
    return strata.map(strata.value_counts() / sizes).fillna(1.0)


def _ids(table: Table, key: Sequence[str]) -> pd.Series:
    first, *others = (_plain_id(table.labels(table.require(name))) for name in key)
    for other in others:
        first = first + ", " + other
    return first


def _plain_id(labels: pd.Series) -> pd.Series:
    """A spreadsheet may have made 7 of 007."""
    return labels.str.replace(r"^0+(\d+)$", r"\1", regex=True)
