"""Fitting the periods in turn, each from the one before, with a checkpoint after each."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, fields, replace
from pathlib import Path

import numpy as np
import torch

from polscale.core.checkpoints import digest
from polscale.core.progress import log, progress
from polscale.core.store import whole_file
from polscale.ideal.ascent import Ascent
from polscale.ideal.period import Model, fit_period
from polscale.ideal.posterior import Posterior
from polscale.ideal.prepare import Period
from polscale.ideal.speeches import Speeches, to_numpy
from polscale.ideal.sweep import fit_theta
from polscale.ideal.uncertainty import Noise, measure_noise, speech_pulls, standard_errors


@dataclass(frozen=True)
class PeriodFit:
    posterior: Posterior  # On the CPU.
    std_error: np.ndarray  # (speakers)
    pulls: np.ndarray  # (speeches): how far each draws its speaker
    topic_counts: np.ndarray  # (speeches, topics), of the undamped counts
    bounds: np.ndarray  # After each sweep of the final ascent.
    converged: bool
    fitted_tokens: float
    dispersion: float
    feedback: float

    @property
    def x(self) -> np.ndarray:
        return to_numpy(self.posterior.x_mean).astype(float)

    @property
    def has_scale(self) -> bool:
        """False where sampling error makes up most of the differences between speakers."""
        return not (self.posterior.collapsed or np.mean(self.std_error**2) > self.x.var() / 2)

    def flipped(self) -> "PeriodFit":
        q = replace(self.posterior, x_mean=-self.posterior.x_mean, eta_mean=-self.posterior.eta_mean)
        return replace(self, posterior=q, pulls=-self.pulls)


def fit_chain(
    periods: Sequence[Period], model: Model, device: torch.device, checkpoints: Path | None
) -> Iterator[PeriodFit]:
    """Yield each period's fit. One that `checkpoints` already holds is read, not fitted."""
    before: tuple[Period, PeriodFit] | None = None
    for number, period in enumerate(periods):
        path = checkpoints / f"period-{number}.npz" if checkpoints else None
        if path and path.exists():
            fit = _load(path)
            log.info(f"Period {period.label}: resumed from its checkpoint.")
        else:
            previous = (before[1].posterior.to(device), link(before[0], period)) if before else None
            with progress(f"Period {period.label} ({number + 1} of {len(periods)})") as advance:
                data = Speeches(period.counts.matrix, period.speaker, device, unit=period.unit)
                fitted = fit_period(data, model, previous, advance)
                fit = describe_fit(data, fitted.counts, fitted.ascent, measure_noise(fitted, model.seed))
            if path:
                _save(fit, path)
            ending = "converged" if fit.converged else "not converged"
            log.info(f"Period {period.label}: {ending} after {len(fit.bounds)} sweeps.")
        # A period in which no scale was found cannot pass the sign on, so the chain steps over it.
        if fit.has_scale or before is None or not before[1].has_scale:
            before = period, fit
        yield fit


def link(before: Period, period: Period) -> np.ndarray:
    """Each term's row in the period before, or -1 if it is new."""
    return before.counts.terms.get_indexer(period.counts.terms)


def identify(periods: Sequence[Period]) -> str:
    """A name for everything in the data that a fit depends on."""
    return digest(
        part
        for period in periods
        for counts in [period.counts.matrix]
        for part in (
            counts.indptr,
            counts.indices,
            counts.data,
            period.speaker,
            period.unit,
            period.counts.terms.tolist(),
        )
    )


def describe_fit(data: Speeches, fitted: Speeches, ascent: Ascent, noise: Noise) -> PeriodFit:
    """What is kept of an ascent on `fitted`, the counts of `data` after any damping."""
    q = ascent.posterior
    pulls = speech_pulls(fitted, q)
    return PeriodFit(
        q.to("cpu"),
        standard_errors(fitted, q, pulls, noise),
        pulls,
        to_numpy(fit_theta(data, q, 8).speech_counts),
        np.array(ascent.bounds),
        ascent.converged,
        fitted.n_tokens,
        noise.dispersion,
        float(np.median(noise.feedback)),
    )


def _save(fit: PeriodFit, path: Path) -> None:
    arrays = vars(fit) | fit.posterior.arrays()
    del arrays["posterior"]
    with whole_file(path) as unfinished, unfinished.open("wb") as file:
        np.savez(file, allow_pickle=False, **arrays)


def _load(path: Path) -> PeriodFit:
    with np.load(path) as arrays:
        values = [arrays[field.name] for field in fields(PeriodFit)[1:]]
        return PeriodFit(
            Posterior.from_arrays(arrays), *(value if value.ndim else value.item() for value in values)
        )
