"""Placing documents, and then the topics that put them there."""

from collections.abc import Sequence
from dataclasses import asdict
from typing import Literal

import numpy as np

from polscale.api import corpora
from polscale.api.help import with_help
from polscale.api.result import RunRecord, open_workspace
from polscale.api.scale import options
from polscale.api.scale.documents import Prepared
from polscale.api.scale.positions import engine_record, fit_positions, prepare_counts
from polscale.api.scale.results import TopicScale
from polscale.core.checkpoints import digest
from polscale.core.device import check_memory
from polscale.core.errors import check_range
from polscale.core.executor import Scheduler, cluster, count_jobs
from polscale.core.options import settings_of
from polscale.core.progress import log
from polscale.core.ranges import parse_range
from polscale.core.tables import PathLike, TableSource
from polscale.corpus.read import CorpusSource
from polscale.scaling import engines
from polscale.scaling.engines import Engine
from polscale.scaling.held_out import held_out_rows, make_folds
from polscale.scaling.slda import Recipe
from polscale.scaling.study import Study
from polscale.scaling.wordfish import TOLERANCE

MOST_TOPICS = 1000


@with_help(options.HELP, corpora.HELP)
def scale_fit(
    source: CorpusSource,
    *,
    out: PathLike | None = None,
    overwrite: bool = False,
    topics: int | str | Sequence[int] = 15,
    repeats: int = 1,
    text: str | None = None,
    id: str | None = None,
    documents: TableSource | None = None,
    chamber: Literal["senate", "house", "both"] = "senate",
    where: Sequence[str] | None = None,
    paragraphs: bool = False,
    pool: Sequence[str] | None = None,
    low: str | None = None,
    high: str | None = None,
    language: str | None = None,
    lemmas: str = corpora.AUTO,
    stopwords: Sequence[str] = (corpora.AUTO,),
    ngrams: str | int = options.NGRAMS,
    min_count: int | None = None,
    min_documents: int = options.MIN_DOCUMENTS,
    engine: Engine = options.ENGINE,
    wordfish_engine: Engine | None = None,
    dispersion: options.Dispersion = options.DISPERSION,
    bootstrap: int = 0,
    tolerance: float = TOLERANCE,
    holdout: float = 0.2,
    folds: int | None = None,
    supervised: bool = True,
    shuffle: bool = False,
    alpha: float = Recipe.alpha,
    eta: float = Recipe.eta,
    sweeps: int = Recipe.sweeps,
    rounds: int = Recipe.rounds,
    penalty: float = Recipe.penalty,
    variance: float = Recipe.variance,
    seed: int = options.SEED,
    jobs: int | None = None,
    scheduler: Scheduler | None = None,
) -> TopicScale:
    """Place documents with Wordfish, then place topics on the same scale with supervised LDA.

    Args:
        topics: The number of topics, or a range such as 4-25, of which the lowest entropy is kept.
        repeats: Fit each number of topics with this many seeds, to show their spread.
        wordfish_engine: The engine of Wordfish alone, if it is not to follow --engine.
        holdout: The share of documents on which a second fit is tested, beside plain LDA. 0 skips the test.
        folds: Test by cross-validation over this many folds instead.
        supervised: Let the positions shape the topics. Without, they are plain LDA's.
        shuffle: A placebo: give the topics the positions in random order.
        alpha: The Dirichlet prior of a document's topic shares.
        eta: The Dirichlet prior of a topic's words.
        sweeps: The sampler's sweeps in each E-step.
        rounds: The number of M-steps.
        penalty: The L2 penalty on the topics' positions.
        variance: The variance of a position around its topics'. Smaller is stronger supervision.
    """
    record = RunRecord(settings_of(locals()))
    recipe = Recipe(float(alpha), float(eta), sweeps, rounds, penalty, float(variance))
    study = Study(parse_range(topics, "--topics"), repeats, recipe, seed, supervised)
    _check_options(study, holdout, folds, wordfish_engine)
    with open_workspace(out, overwrite, source, documents) as workspace, cluster(scheduler):
        prepared = prepare_counts(source, documents, record)
        matrix, ids = prepared.matrix, prepared.documents["doc_id"]
        parts = _held_out(prepared, holdout, folds, seed)
        _check_memory(prepared, study, len(parts), jobs)
        choice = engines.choose_sampler(engine, study.updates(matrix.sum(), len(parts)))
        remedy = "Pass --wordfish-engine native to keep R for the topics alone."
        positions = fit_positions(prepared, wordfish_engine or engine, remedy, record, workspace)
        log.info(f"Placed {len(ids):,} documents. Fitting topics with the {choice.engine} engine.")

        theta = positions.scale.theta
        response = np.random.default_rng(seed).permutation(theta) if shuffle else theta
        with record.timing("topics"):
            splits = list(make_folds(matrix, parts, prepared.thresholds, theta, seed, shuffle))
            identity = digest([matrix.indptr, matrix.indices, matrix.data, response, *parts])
            same_work = identity, asdict(recipe), asdict(prepared.thresholds), supervised, choice.engine
            checkpoints = workspace.checkpoints(*same_work) if workspace else None
            sampler = engines.sampler_of(choice)
            tables = study.run(matrix, response, ids, prepared.terms, splits, sampler, jobs, checkpoints)
        run = prepared.finish(
            record, **engine_record(wordfish=positions.choice, slda=choice), **positions.notes
        )
        return TopicScale(positions.tables | tables, run).commit(workspace)


def _check_options(study: Study, holdout: float, folds: int | None, wordfish_engine: str | None) -> None:
    recipe = study.recipe
    for size in study.sizes:
        check_range(2, MOST_TOPICS, topics=size)
    check_range(1, repeats=study.repeats, sweeps=recipe.sweeps, rounds=recipe.rounds)
    check_range(1e-6, 1_000_000, alpha=recipe.alpha, eta=recipe.eta, penalty=recipe.penalty)
    check_range(1e-3, 1_000_000, variance=recipe.variance)
    check_range(0, 0.5, holdout=holdout)
    if folds is not None:
        check_range(2, folds=folds)
    if wordfish_engine is not None:
        engines.check_engine(wordfish_engine, "--wordfish-engine")


def _held_out(prepared: Prepared, share: float, folds: int | None, seed: int) -> list[np.ndarray]:
    """The rows to hold out. The paragraphs of a text stay on one side, or they would give each other away."""
    texts, text = np.unique(
        prepared.rows if prepared.parents is None else prepared.parents, return_inverse=True
    )
    return [np.flatnonzero(np.isin(text, part)) for part in held_out_rows(len(texts), share, folds, seed)]


def _check_memory(prepared: Prepared, study: Study, n_folds: int, jobs: int | None) -> None:
    """Every token has an entry, and every term and document a row of topics, in each fit."""
    n_tokens, rows = prepared.matrix.sum(), sum(prepared.matrix.shape)
    busy = min(count_jobs(jobs), len(study.sizes) * study.repeats + 2 * n_folds)
    kept = n_tokens * (4 + 4 * n_folds + 2 * len(study.sizes)) + 8 * rows * sum(study.sizes)
    needed = kept + busy * (24 * n_tokens + 32 * rows * max(study.sizes))
    check_memory(needed, f"Fitting topics to {n_tokens:,.0f} tokens", "Lower --jobs, or raise --min-count.")
