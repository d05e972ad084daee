"""Refits on resampled speeches, and the intervals that they give."""

from collections.abc import Sequence
from dataclasses import replace
from functools import partial
from pathlib import Path

import numpy as np
import pandas as pd
from scipy import sparse, special

from polscale.core.checkpoints import run_remembered
from polscale.core.device import choose_device, torch_jobs, torch_threads
from polscale.core.errors import InputError
from polscale.core.progress import advancing, progress
from polscale.ideal.ascent import ascend
from polscale.ideal.chain import PeriodFit
from polscale.ideal.damping import cap_terms, cap_topics
from polscale.ideal.partisanship import gap_measures
from polscale.ideal.period import Model
from polscale.ideal.posterior import Posterior
from polscale.ideal.prepare import Period
from polscale.ideal.speeches import Speeches, to_numpy
from polscale.ideal.uncertainty import on_scale_of

# A draw is two short ascents, with the cap on terms set before each.
DRAW_SWEEPS = (6, 10)
TAILS = [0.025, 0.975]


def check_resampling(periods: Sequence[Period]) -> None:
    for period in periods:
        if np.median(period.n_units) < 2:
            raise InputError(
                "--bootstrap resamples each speaker's speeches, but most have only one in period "
                f"{period.label}. Choose a longer --period, or pass --paragraphs."
            )


def draw_positions(
    periods: Sequence[Period],
    fits: Sequence[PeriodFit],
    model: Model,
    count: int,
    device: str,
    jobs: int | None,
    checkpoints: Path | None,
) -> list[np.ndarray]:
    """For each period, (draws, speakers): the ideal points of each refit, on the side that `fits` take."""
    draws = []
    with progress("Bootstrap", count * len(periods)) as advance:
        for number, (period, fit) in enumerate(zip(periods, fits, strict=True)):
            refit = partial(
                _refit,
                period.counts.matrix,
                period.speaker,
                period.unit,
                fit.posterior.arrays(),
                model.damp,
                device,
            )
            seeds = [(model.seed, number, draw) for draw in range(count)]
            refits = run_remembered(refit, seeds, seeds, checkpoints, torch_jobs(device, jobs))
            draws.append(np.array(list(advancing(refits, advance))))
    return draws


def position_intervals(x: np.ndarray, draws: np.ndarray, n_documents: pd.Series) -> pd.DataFrame:
    """Percentile intervals around the estimates. Resampling says nothing of a speaker with one speech."""
    aligned = np.array([on_scale_of(draw, x) for draw in draws])
    # A repeated speech looks like a habit, which biases the draws; only their spread is used.
    # Few speeches understate their own spread, which Hesterberg's expansion makes up for.
    others = np.maximum(n_documents.to_numpy() - 1, 1)
    expansion = np.sqrt(1 + 1 / others) * special.stdtrit(others, TAILS[1]) / special.ndtri(TAILS[1])
    centred = x + (aligned - aligned.mean(axis=0)) * expansion
    ranks = centred.argsort(axis=1).argsort(axis=1) + 1
    low, high = np.quantile(centred, TAILS, axis=0, method="weibull")
    rank_low, rank_high = np.quantile(ranks, TAILS, axis=0, method="weibull")
    table = pd.DataFrame(
        {"boot_low": low, "boot_high": high, "rank_low": np.floor(rank_low), "rank_high": np.ceil(rank_high)}
    )
    return table.where(n_documents > 1, axis="index").astype({"rank_low": "Int64", "rank_high": "Int64"})


def gap_intervals(row: pd.Series, party: pd.Series, draws: np.ndarray) -> dict[str, float]:
    """Intervals for a period's row of `partisanship`, with the draws' mean moved to the estimate."""
    a, b = (party == row["party_a"]).to_numpy(), (party == row["party_b"]).to_numpy()
    measures = np.array([gap_measures(draw[a], draw[b]) for draw in draws])
    # Signed, so that the draws of a gap near zero do not fold over.
    signs = np.array([np.sign(draw[a].sum() * b.sum() - draw[b].sum() * a.sum()) for draw in draws])
    intervals: dict[str, float] = {}
    for name, column, values in (
        ("gap", "gap", measures[:, 0]),
        ("standardized", "standardized_gap", measures[:, 3]),
    ):
        signed = values * signs * (1 if signs.sum() >= 0 else -1)
        low, high = row[column] + np.quantile(signed - signed.mean(), TAILS, method="weibull")
        intervals |= {f"{name}_boot_low": low, f"{name}_boot_high": high}
    return intervals


def _refit(
    counts: sparse.csr_array,
    speaker: np.ndarray,
    unit: np.ndarray,
    start: dict[str, np.ndarray],
    damp: bool,
    device: str,
    seed: tuple[int, ...],
) -> np.ndarray:
    owner = speaker[np.diff(unit, prepend=-1) > 0]
    sizes = np.bincount(owner)
    drawn = (sizes.cumsum() - sizes)[owner] + np.random.default_rng(seed).integers(sizes[owner])
    rows = np.repeat(np.arange(len(unit)), np.bincount(drawn, minlength=len(owner))[unit])
    where = choose_device(device)
    # One thread, so that a draw is the same whichever worker makes it.
    with torch_threads(1):
        data = Speeches(counts[rows], speaker[rows], where)
        q = Posterior.from_arrays(start, where)
        q = replace(q, theta_shape=q.theta_shape[rows])
        data = cap_topics(data, q) if damp else data
        for sweeps in DRAW_SWEEPS:
            q = ascend(cap_terms(data, q) if damp else data, q, sweeps).posterior
        return to_numpy(q.x_mean).astype(float)
