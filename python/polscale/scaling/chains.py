"""Running many fits: in parallel, and not again after an interruption."""

from collections.abc import Iterator, Sequence
from functools import partial
from pathlib import Path

from polscale.core.checkpoints import run_remembered
from polscale.core.progress import advancing, progress
from polscale.scaling.slda import Chain, Sampler, TopicModel, run_chain

# Below this many draws in all, starting workers costs more than it saves.
PARALLEL_DRAWS = 2e7


def fit_chains(
    chains: Sequence[Chain], sampler: Sampler, jobs: int | None, checkpoints: Path | None = None
) -> Iterator[TopicModel]:
    """Yield each chain's model, in order. A chain brings its own seed, so `jobs` changes no number."""
    draws = sum(len(chain.text.words) * chain.recipe.sweeps * chain.recipe.rounds for chain in chains)
    seeds, jobs = [chain.seed for chain in chains], jobs if draws > PARALLEL_DRAWS else 1
    with progress("Topics", len(chains)) as advance:
        fitted = run_remembered(partial(run_chain, sampler), chains, seeds, checkpoints, jobs)
        for chain, assignments in zip(chains, advancing(fitted, advance), strict=True):
            yield TopicModel.from_assignments(chain, assignments)
