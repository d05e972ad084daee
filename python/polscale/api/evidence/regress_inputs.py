"""What `regress` and `drift` read: scored speeches, the instrument behind them, and coded sentences."""

import os
from collections.abc import Sequence
from contextlib import suppress
from typing import Any

import numpy as np

from polscale.api.evidence.inputs import Corpus
from polscale.api.evidence.instrument import Instrument
from polscale.api.evidence.score import Scores
from polscale.api.result import Result
from polscale.core.batches import Batches
from polscale.core.errors import InputError
from polscale.core.options import several
from polscale.core.progress import log
from polscale.core.tables import Table, TableSource
from polscale.evidence.regression import columns, gold
from polscale.evidence.regression.speeches import Speeches


def describe_source(source: Any) -> list[str] | str | None:
    """An input that is an option, for run.json."""
    if isinstance(source, str | os.PathLike | list | tuple):
        return several(source)
    return None if source is None else f"a {type(source).__name__} in memory"


def speech_table(
    source: Corpus, result: Result | None, wanted: Sequence[str | None], text: bool = False
) -> Table:
    """The `wanted` columns of a table of speeches, or of the `result` that `source` names."""
    if result is None:
        return columns.read_columns(source, wanted, text)
    if not isinstance(result, Scores):
        raise InputError(
            f"The input is of kind {type(result).__name__}, and has no scores. Give the folder that "
            "`polscale evidence score` writes."
        )
    if "speeches" not in result.tables:
        raise InputError("These scores have no speech means. Score again, naming the speeches with --speech.")
    return columns.read_columns(result.stored("speeches"), [*wanted, *result.run["speech_key"]], text)


def instrument_of(scores: Result) -> Instrument | None:
    """The instrument that gave these scores, if it is still where it was."""
    with suppress(InputError):
        instrument = Instrument.load(str(scores.settings["model"]))
        if instrument.ensemble.digest == scores.run["instrument"]["digest"]:
            return instrument
    return None


def apply_gold(
    speeches: Speeches,
    table: Table,
    scores: Result | None,
    source: TableSource,
    label: Sequence[str],
    positive: Sequence[str],
) -> tuple[int, dict[str, str]]:
    """Add the column `corrected`. Returns how many coded sentences were used, and their files' checksums."""
    coded, frame = gold.read_gold(source, label, positive), speeches.frame
    key = gold.speech_key(coded, table, scores.run["speech_key"] if scores else [])
    sizes = columns.numbers(table, table.require("n_sentences")).loc[frame.index]
    if not (sizes >= 1).all():
        row = (~(sizes >= 1)).idxmax() + 1
        raise InputError(f"{table.name}, row {row}: --gold needs each speech's n_sentences, of at least 1.")
    if scores and (instrument := instrument_of(scores)):
        gold.check_unseen(coded, instrument["labels"].query("trained")["text"])
    else:
        log.info("The correction holds only if the instrument was not trained on the sentences of --gold.")
    own: np.ndarray | None = None
    if scores:
        own = gold.sentence_scores(coded, Batches(scores.stored("scores")), key, scores.run["text"])
    elif header := coded.table.find("input_score"):  # What the label reader calls a column `score`.
        own = columns.numbers(coded.table, header).to_numpy()
    positions = frame.index.get_indexer(gold.locate(coded, table, key))
    frame["corrected"], used = gold.correct(
        coded, frame["score"].to_numpy(), sizes.to_numpy(), positions, own
    )
    outside = {"coded sentences outside the speeches analysed": len(positions) - used}
    speeches.dropped |= coded.dropped | outside
    return used, coded.table.checksums
