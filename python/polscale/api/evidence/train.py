"""`polscale evidence train`."""

from collections.abc import Sequence

import numpy as np
import pandas as pd

from polscale.api.evidence.instrument import Instrument, evaluate
from polscale.api.evidence.options import EVIDENCE_HELP, keep_files, model_names, work_folder
from polscale.api.help import with_help
from polscale.api.result import RunRecord, open_workspace
from polscale.core.errors import InputError, check_range, listing
from polscale.core.executor import Scheduler, check_shared, cluster
from polscale.core.options import settings_of, several
from polscale.core.tables import PathLike, TableSource
from polscale.evidence.ensemble import train_members
from polscale.evidence.hardware import Precision, choose_hardware
from polscale.evidence.labels import Labels, Ties, read_labels
from polscale.evidence.recipe import Recipe, choose_grid
from polscale.evidence.splits import check_classes, hold_out, repeats_of


@with_help(EVIDENCE_HELP)
def evidence_train(
    source: TableSource,
    *,
    out: PathLike | None = None,
    overwrite: bool = False,
    text: str | None = None,
    label: Sequence[str] = (),
    positive: Sequence[str] = (),
    speaker: str | None = None,
    era: str | None = None,
    adjudicated: str | None = None,
    ties: Ties = "half",
    holdout: float = 0.2,
    train_era: Sequence[str] = (),
    quick: bool = False,
    encoder: Sequence[str] = (),
    weighting: Sequence[str] = (),
    seeds: int | None = None,
    epochs: int | None = None,
    learning_rate: float | None = None,
    batch_size: int = 16,
    max_length: int = 512,
    seed: int = 0,
    device: str = "auto",
    precision: Precision = "auto",
    jobs: int | None = None,
    scheduler: Scheduler | None = None,
) -> Instrument:
    """Train an ensemble of encoders on coded sentences.

    Each member is saved when it finishes. If the run is interrupted, the same command resumes it.

    Args:
        source: A table of coded sentences, or the filled-in sheets of `evidence sample`.
        holdout: The share of each era that is kept back to test the instrument.
        train_era: Train on this era only; repeat for each. The held-out sentences stay the same.
        quick: Train all-MiniLM-L6-v2 with both weightings and one seed, in minutes on a laptop.
        seeds: Members for each encoder and weighting (default: 5).
        seed: The seed of the split and of the members.
    """
    arguments = dict(locals())
    grid = choose_grid(model_names(encoder), several(weighting), seeds, quick)
    recipe = Recipe(epochs, learning_rate, batch_size, max_length)
    check_range(1, seeds=grid.seeds)
    check_range(0, 0.9, holdout=holdout)
    check_range(0, seed=seed)
    record = RunRecord(
        settings_of(arguments, encoder=grid.encoders, weighting=grid.weightings, seeds=grid.seeds)
    )
    with open_workspace(out, overwrite, source, *grid.encoders) as workspace:
        labels = read_labels(source, text, several(label), several(positive), speaker, era, adjudicated, ties)
        table, unused = _split(labels, holdout, several(train_era), seed)
        texts, targets = table["text"][table["trained"]].tolist(), labels.targets[table["trained"]]
        check_classes(targets, "The training set")

        from polscale.evidence.metrics import coder_agreement

        with cluster(scheduler), work_folder(workspace, "train") as work:
            hardware = choose_hardware(device, precision, jobs)
            check_shared(work)
            with record.timing("training"):
                members = train_members(grid, texts, targets, recipe, hardware, seed, work)
            with record.timing("evaluation"):
                tables = evaluate(members, table, hardware, seed, work)
            tables["agreement"] = coder_agreement(table[labels.coders], table["era"])
            run = record.finish(
                inputs=labels.checksums,
                dropped=labels.dropped | unused,
                coders=labels.coders,
                disagreements=labels.disagreements,
                **hardware.record(),
            )
            return keep_files(Instrument(tables, run, {"members": members.folder}), workspace)


def _split(labels: Labels, share: float, eras: list[str], seed: int) -> tuple[pd.DataFrame, dict[str, int]]:
    """The labels with `held_out` and `trained`, and the count of those that are neither, by reason."""
    table = labels.table.copy()
    check_classes(labels.targets, "The label table")
    chosen = np.ones(len(table), bool)
    if eras:
        known = table["era"].dropna().unique()
        if unknown := [era for era in eras if era.strip().lower() not in map(str.lower, known)]:
            have = f"the eras {listing(known)}" if len(known) else "no eras; name their column with --era"
            raise InputError(f'--train-era names "{unknown[0]}", and the labels have {have}.')
        chosen = table["era"].str.lower().isin([era.strip().lower() for era in eras]).to_numpy()
    held = hold_out(table, share, seed)
    repeated, tied = repeats_of(table["text"], held) & chosen, np.isnan(labels.targets)
    table.insert(4, "held_out", held)
    table.insert(5, "trained", ~held & chosen & ~repeated & ~tied)
    return table, {
        "training sentences outside --train-era": int((~held & ~chosen).sum()),
        "training sentences that repeat a held-out one": int(repeated.sum()),
        "training sentences on which the coders tied": int((~held & chosen & ~repeated & tied).sum()),
    }
