"""Standard errors of positions that do not take the Poisson variance on trust."""

from functools import partial
from pathlib import Path

import numpy as np
from scipy import sparse

from polscale.core.checkpoints import digest, run_remembered
from polscale.core.progress import progress
from polscale.scaling.partition import LogPartition
from polscale.scaling.wordfish import THETA_PRECISION, Ruler, Scale, fit_wordfish

# Below this many non-zero counts over all draws, starting workers costs more than it saves.
PARALLEL_CELLS = 2e7
FEW_WORDS = 10


def term_dispersion(counts: sparse.csr_array, scale: Scale) -> np.ndarray:
    """Each term's variance over its mean (phi), which is 1 for Poisson counts.

    It is `sum((y - rate)²) / sum(rate)`. Pearson's `mean((y - rate)² / rate)` reaches billions in real
    speeches, through single uses of a word where its rate is next to nothing.
    """
    n_documents, n_terms = counts.shape
    beta, psi, repeats, terms = scale.ruler.beta, scale.ruler.psi, np.diff(counts.indptr), counts.indices
    alpha = scale.ruler.alpha(scale.theta, counts.sum(axis=1))
    cells = np.repeat(scale.theta, repeats)
    cells *= beta[terms]
    cells += psi[terms]
    cells += np.repeat(alpha, repeats)
    np.exp(cells, out=cells)
    cells *= -2
    cells += counts.data
    cells *= counts.data
    squared_rates = LogPartition(2 * alpha, 2 * scale.theta, beta.min() - 1, beta.max() + 1)(beta).log_sum
    squares = np.bincount(terms, cells, n_terms) + np.exp(2 * psi + squared_rates)
    return np.maximum(squares, 0) / counts.sum(axis=0) * n_documents / (n_documents - 2)


def quasi_poisson_errors(
    ruler: Ruler, dispersion: np.ndarray, theta: np.ndarray, lengths: np.ndarray
) -> np.ndarray:
    """Sandwich errors, with each term's variance `dispersion` times the Poisson one, and never less."""
    plain, inflated = ruler.moments(theta), ruler.moments(theta, np.maximum(dispersion, 1))
    spread = inflated.variance + (inflated.mean - plain.mean) ** 2
    score_variance = lengths * np.exp(inflated.log_sum - plain.log_sum) * spread
    return np.sqrt(score_variance + THETA_PRECISION) / (lengths * plain.variance + THETA_PRECISION)


def bootstrap_errors(
    counts: sparse.csr_array,
    scale: Scale,
    draws: int,
    seed: int,
    jobs: int | None,
    checkpoints: Path | None = None,
) -> np.ndarray:
    """The spread of each position over refits in which every token gets a random weight.

    This is the Bayesian bootstrap, which unlike resampling never leaves a document or a term empty.
    """
    same_work = digest([counts.indptr, counts.indices, counts.data, scale.theta])
    seeds, keys = np.random.SeedSequence(seed).spawn(draws), [(same_work, seed, n) for n in range(draws)]
    total, squares = np.zeros((2, len(scale.theta)))
    jobs = jobs if counts.nnz * draws > PARALLEL_CELLS else 1
    with progress("Bootstrap", draws) as advance:
        for shift in run_remembered(partial(_shift, counts, scale), seeds, keys, checkpoints, jobs):
            total += shift
            squares += shift**2
            advance()
    # Reweighting says little of a document with a few distinct words, so there the Poisson error is a floor.
    spread = np.sqrt(np.maximum(squares - total**2 / draws, 0) / (draws - 1))
    return np.where(np.diff(counts.indptr) < FEW_WORDS, np.maximum(spread, scale.std_error), spread)


def _shift(counts: sparse.csr_array, scale: Scale, seed: np.random.SeedSequence) -> np.ndarray:
    weights = np.random.default_rng(seed).standard_gamma(counts.data)
    redrawn = sparse.csr_array((weights, counts.indices, counts.indptr), counts.shape)
    return fit_wordfish(redrawn, start=scale).facing(scale.theta).theta - scale.theta
