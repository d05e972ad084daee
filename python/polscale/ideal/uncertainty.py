"""Standard errors that reflect which speeches a speaker happened to give.

The variational SD of x treats every token as an independent draw and is several times too small. The
spread of a speaker's speeches around their position (a sandwich) mends that, but still misses that the
same speeches also taught the model what the words mean. Brief refits on reweighted halves measure that
feedback, as a factor that grows smoothly with how much a speaker said.
"""

import math
from dataclasses import dataclass, replace

import numpy as np

from polscale.ideal.damping import cap_terms
from polscale.ideal.exposure import Grid
from polscale.ideal.period import Fitted
from polscale.ideal.posterior import PRIOR_SHAPE, Posterior, geometric_mean
from polscale.ideal.speeches import Speeches, to_numpy
from polscale.ideal.sweep import pair_intensity, sweep

# A speaker's own spread is averaged with everyone's, which counts as this many speeches.
POOLED_SPEECHES = 10
# The halves weigh 1 + TILT and 1 - TILT. They are drawn again until MEASUREMENTS speakers have moved.
TILT = 0.9
REFIT_SWEEPS = 3
MEASUREMENTS = 150
MAX_SPLITS = 10


@dataclass(frozen=True)
class Noise:
    dispersion: float  # The variance of a score over what the model expects.
    feedback: np.ndarray | float  # The factor on each speaker's sandwich.
    spread: float  # Of the ideal points: the error of one whom the prior has drawn all the way to 0.


def speech_pulls(data: Speeches, q: Posterior) -> np.ndarray:
    """How far each speech draws its speaker's x, to first order: its score over the speaker's curvature."""
    grid = Grid(q)
    slope = (grid.weights(q.x_mean, q.x_var) @ grid.topic_totals(q.beta_mean)[1]).to(data.dtype)
    drift = (data.verbosity * slope / q.theta_rate).index_select(0, data.speech_speaker)
    scores = -(q.theta_shape * drift).sum(1)
    theta = geometric_mean(q.theta_shape, q.theta_rate.index_select(0, data.speech_speaker))
    log2_beta = geometric_mean(q.beta_shape, q.beta_rate).log2_()
    for block, counts in zip(data.blocks, data.block_counts, strict=True):
        intensity, polarity = pair_intensity(block, log2_beta, q.eta_mean, q.x_mean)
        ratios = counts / block.products(theta[block.speeches], intensity)
        leaning = block.sum_by_speech(polarity.mul_(intensity), ratios)
        scores[block.speeches] += (leaning * theta[block.speeches]).sum(1)
    pulls = to_numpy(scores * q.x_var.index_select(0, data.speech_speaker)).astype(float)
    return pulls - (np.bincount(data.speaker, pulls) / data.sizes)[data.speaker]


def measure_noise(fitted: Fitted, seed: int) -> Noise:
    """The errors are NaN where nobody gave two speeches, since nothing then shows how speeches vary."""
    data, q = fitted.counts, fitted.ascent.posterior
    several, pulls, rng = data.n_units > 1, speech_pulls(data, q), np.random.default_rng(seed)
    spread = float(q.x_var.mean().rsqrt() if q.collapsed else q.x_mean.std(correction=0))
    expected = (_model_variance(q) * (1 - 1 / data.n_units))[several]
    if not expected.sum() > 0:
        return Noise(math.nan, math.nan, spread)
    relative = _squared_pulls(data, pulls)[several] / expected.clip(min=1e-30)
    dispersion = float(np.average(relative, weights=data.n_units[several] - 1))
    sandwich = _sandwich(data, q, pulls, dispersion).clip(min=1e-30)
    splits = min(MAX_SPLITS, math.ceil(MEASUREMENTS / several.sum()))
    ratios = np.nanmean([_refit_shift(fitted, rng) ** 2 for _ in range(splits)], axis=0) / sandwich
    size = np.log(sandwich).clip(*np.log([sandwich[several].min(), sandwich[several].max()]))
    return Noise(dispersion, np.sqrt(_trend(ratios, size, several).clip(min=1)), spread)


def standard_errors(data: Speeches, q: Posterior, pulls: np.ndarray, noise: Noise) -> np.ndarray:
    shrinkage = to_numpy(q.x_var) * noise.spread
    return np.sqrt(noise.feedback**2 * _sandwich(data, q, pulls, noise.dispersion) + shrinkage**2)


def on_scale_of(x: np.ndarray, reference: np.ndarray) -> np.ndarray:
    """`x` with the mean and spread of `reference`. Only the priors fix those, so refits differ in both."""
    return (x - x.mean()) / (x.std() or 1) * reference.std() + reference.mean()


def _model_variance(q: Posterior) -> np.ndarray:
    """The sampling variance of x if the counts were Poisson."""
    variance = to_numpy(q.x_var).astype(float)
    return variance * (1 - variance)


def _squared_pulls(data: Speeches, pulls: np.ndarray) -> np.ndarray:
    return np.bincount(data.unit_speaker, np.bincount(data.unit, pulls) ** 2)


def _sandwich(data: Speeches, q: Posterior, pulls: np.ndarray, dispersion: float) -> np.ndarray:
    own = _squared_pulls(data, pulls) * data.n_units
    return (own + POOLED_SPEECHES * dispersion * _model_variance(q)) / (data.n_units - 1 + POOLED_SPEECHES)


def _refit_shift(fitted: Fitted, rng: np.random.Generator) -> np.ndarray:
    """How far each speaker moves in a brief refit that favours a random half of their speeches."""
    data, q = fitted.counts, fitted.ascent.posterior
    weights = np.empty(len(data.unit_speaker))
    shuffled = np.lexsort((rng.random(len(weights)), data.unit_speaker))
    weights[shuffled] = np.resize([1 + TILT, 1 - TILT], len(weights))
    weights[(data.n_units == 1)[data.unit_speaker]] = 1
    weights = weights[data.unit]

    def refit(counts: Speeches, start: Posterior) -> Posterior:
        counts = counts.weighted(weights)
        for _ in range(REFIT_SWEEPS):
            start = sweep(counts, start)[2]
        return start

    moved = refit(data, replace(q, theta_shape=PRIOR_SHAPE + q.speech_counts * data.tensor(weights[:, None])))
    # The cap on terms follows the speakers, which is feedback too.
    moved = refit(cap_terms(fitted.uncapped, moved) if fitted.uncapped else data, moved)
    x = to_numpy(q.x_mean).astype(float)
    return (on_scale_of(to_numpy(moved.x_mean), x) - x) / TILT


def _trend(ratios: np.ndarray, size: np.ndarray, known: np.ndarray) -> np.ndarray:
    """The log-linear trend of `ratios` in `size` (a gamma regression), with a slope from -1 to 0."""
    slopes = np.linspace(-1, 0, 41)[:, None]
    shapes = np.exp(slopes * (size - size[known].mean()))
    levels = (ratios / shapes)[:, known].mean(axis=1)
    return levels.min() * shapes[levels.argmin()]
