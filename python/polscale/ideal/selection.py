"""Comparing numbers of topics by how well they predict held-out tokens."""

from collections.abc import Sequence
from dataclasses import replace
from functools import partial
from pathlib import Path

import numpy as np
import pandas as pd
from scipy import sparse

from polscale.core.checkpoints import run_remembered
from polscale.core.device import choose_device, torch_jobs, torch_threads
from polscale.core.progress import advancing, progress
from polscale.ideal.chain import link
from polscale.ideal.exposure import plain_totals
from polscale.ideal.period import Model, fit_period
from polscale.ideal.posterior import Posterior
from polscale.ideal.prepare import Period
from polscale.ideal.speeches import Speeches
from polscale.ideal.sweep import fit_theta, pair_intensity
from polscale.ideal.topic_tables import topic_at
from polscale.stats.terms import coherence

HELD_OUT = 0.1


def compare_sizes(
    periods: Sequence[Period],
    model: Model,
    sizes: Sequence[int],
    device: str,
    jobs: int | None,
    checkpoints: Path | None,
) -> pd.DataFrame:
    """A row for each number of topics. All are tested on the same tokens."""
    models = [replace(model, topics=size) for size in sizes]
    evaluate = partial(_evaluate, periods, device)
    with progress("Comparing numbers of topics", len(sizes)) as advance:
        rows = run_remembered(
            evaluate, models, [[one] for one in models], checkpoints, torch_jobs(device, jobs)
        )
        table = pd.DataFrame(
            advancing(rows, advance), columns=["held_out_log_likelihood", "coherence", "converged"]
        )
    table = table.astype({"converged": bool})
    table.insert(0, "topics", sizes)
    return table.assign(chosen=table.index == table["held_out_log_likelihood"].idxmax())


def hold_out(counts: sparse.csr_array, rng: np.random.Generator) -> tuple[sparse.csr_array, np.ndarray]:
    """The counts less a random tenth of their tokens, and how many each entry lost. No speech is emptied.

    A term leaves a speech with all its repeats, or the test would reward predicting a word from itself.
    """
    speech = np.repeat(np.arange(counts.shape[0]), np.diff(counts.indptr))
    taken = rng.random(counts.nnz) < HELD_OUT
    taken &= (np.bincount(speech, ~taken) > 0)[speech]
    training = sparse.csr_array(
        (counts.data * ~taken, counts.indices, counts.indptr), counts.shape, copy=True
    )
    training.eliminate_zeros()
    return training, counts.data * taken


def log_probabilities(data: Speeches, q: Posterior) -> np.ndarray:
    """For each non-zero count, the log of its term's share of the speech's expected words."""
    totals = plain_totals(q, q.beta_mean)
    theta = q.theta_shape / q.theta_rate.index_select(0, data.speech_speaker)
    theta /= (theta * totals.index_select(0, data.speech_speaker)).sum(1, keepdim=True)
    values, log2_beta = np.empty(data.counts.nnz), q.beta_mean.log2()
    for block in data.blocks:
        intensity, _ = pair_intensity(block, log2_beta, q.eta_mean, q.x_mean)
        values[block.entries][block.by_pair] = (
            block.products(theta[block.speeches], intensity).log().cpu().numpy()
        )
    return values


def _evaluate(periods: Sequence[Period], device_name: str, model: Model) -> np.ndarray:
    rng, q, device = np.random.default_rng(model.seed), None, choose_device(device_name)
    total, n_tokens, coherences, converged = 0.0, 0.0, [], True
    with torch_threads(1):
        for number, period in enumerate(periods):
            training, held = hold_out(period.counts.matrix, rng)
            data = Speeches(training, period.speaker, device)
            *_, ascent = fit_period(
                data, model, None if q is None else (q, link(periods[number - 1], period))
            )
            q, converged = ascent.posterior, converged and ascent.converged
            whole = Speeches(period.counts.matrix, period.speaker, device)
            total += held @ log_probabilities(whole, fit_theta(data, q, 8))
            n_tokens += held.sum()
            coherences.append(coherence(period.counts.matrix, topic_at(q, 0)).mean())
    return np.array([total / max(n_tokens, 1), np.mean(coherences), converged], float)
