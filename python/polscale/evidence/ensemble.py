"""Training many members: check every encoder, say what it will cost, then fit and save each."""

import shutil
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

import numpy as np
import pandas as pd

from polscale.core.checkpoints import digest
from polscale.core.errors import OutputError
from polscale.core.progress import log, progress
from polscale.core.tables import checksum
from polscale.evidence.fits import Fit, check_encoders
from polscale.evidence.hardware import Hardware
from polscale.evidence.members import WEIGHTS, Members, holds
from polscale.evidence.recipe import Grid, Recipe
from polscale.evidence.tasks import Advance, about, run_all


@dataclass(frozen=True)
class MemberTask:
    fit: Fit
    folder: Path

    @property
    def size(self) -> int:
        return self.fit.steps

    def run(self, hardware: Hardware, advance: Advance) -> str:
        from polscale.evidence.saved import save_member

        if not holds(self.folder, self.fit.key):  # A worker may have died between saving it and saying so.
            model = self.fit.train(hardware, advance)
            save_member(model, self.fit.encoder.tokeniser, self.folder, self.fit.key)
        return self.folder.name


def train_members(
    grid: Grid,
    texts: Sequence[str],
    targets: np.ndarray,
    recipe: Recipe,
    hardware: Hardware,
    seed: int,
    work: Path,
) -> Members:
    """Fit and save each member that an earlier run has not left in `work`."""
    encoders, rows = check_encoders(grid.encoders, texts, recipe, hardware), np.arange(len(texts))
    folder = work / digest([*texts, targets, recipe, seed, hardware.identity]) / "members"
    folder.mkdir(parents=True, exist_ok=True)
    fits = {
        f"{encoder.slug}-{weighting}-{number}": Fit(encoder, rows, targets, weighting, (seed, number), recipe)
        for encoder in encoders
        for weighting in grid.weightings
        for number in range(1, grid.seeds + 1)
    }
    missing = [
        MemberTask(fit, folder / name) for name, fit in fits.items() if not holds(folder / name, fit.key)
    ]
    for task in missing:  # Not the hidden folders, which a stopped command's worker may be filling.
        shutil.rmtree(task.folder, ignore_errors=True)
    if ready := len(fits) - len(missing):
        log.info(f"Resuming: {ready} of {len(fits)} members are already trained.")
    _announce([task.fit for task in missing], hardware, folder)
    with progress("Training", sum(task.size for task in missing)) as advance:
        for done, name in enumerate(run_all(missing, hardware, advance, ordered=False), ready + 1):
            log.info(f"Trained {name} ({done} of {len(fits)})")
    for other in folder.iterdir():  # Left by a killed worker, or by an interrupted run with another grid.
        if other.name not in fits:
            shutil.rmtree(other, ignore_errors=True)
    sums = {file: checksum(file) for file in (folder / name / WEIGHTS for name in fits)}
    table = pd.DataFrame(
        {
            "member": name,
            "encoder": fit.encoder.name,
            "weighting": fit.weighting,
            "seed": fit.seeds[1],
            "epochs": recipe.passes(len(texts)),
            "learning_rate": recipe.rate(fit.encoder.width),
            "max_length": fit.encoder.max_length,
            "n_truncated": int(fit.encoder.tokens.truncated.sum()),
            "sha256": sums[folder / name / WEIGHTS],
        }
        for name, fit in fits.items()
    )
    return Members(table, folder, sums)


def _announce(fits: list[Fit], hardware: Hardware, folder: Path) -> None:
    if not fits:
        return
    disk, free = sum(2 * fit.encoder.n_weights for fit in fits), shutil.disk_usage(folder).free
    if disk > free:
        raise OutputError(
            f"The members need {disk / 1e9:,.1f} GB of disk and {free / 1e9:,.1f} GB is free. "
            "Free some, choose another --out, or lower --seeds."
        )
    log.info(
        f"Training {len(fits)} member{'s' * (len(fits) > 1)} on {len(fits[0].rows):,} sentences ({hardware}) "
        f"will take {about(sum(fit.seconds for fit in fits))} and {disk / 1e9:,.2f} GB of disk."
    )
