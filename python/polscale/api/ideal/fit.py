"""Fitting TV-TBIP."""

import warnings
from collections.abc import Sequence
from dataclasses import asdict, replace
from typing import Literal

import numpy as np
import pandas as pd

from polscale.api import corpora
from polscale.api.help import with_help
from polscale.api.ideal import speeches
from polscale.api.ideal.results import IdealPoints, Simulation
from polscale.api.result import RunRecord, open_workspace
from polscale.core.device import check_memory, choose_device, torch_threads
from polscale.core.errors import ConvergenceWarning, InputError, check_range, listing
from polscale.core.executor import Scheduler, cluster
from polscale.core.options import settings_of
from polscale.core.progress import log
from polscale.core.ranges import parse_range
from polscale.core.tables import PathLike, TableSource
from polscale.corpus.read import CorpusSource
from polscale.ideal.orient import choose_orientation, choose_pair
from polscale.ideal.prepare import Period

MAX_TOPICS = 500
MIN_DRAWS = 20


@with_help(speeches.HELP, corpora.HELP)
def ideal_fit(
    source: CorpusSource | Simulation,
    *,
    out: PathLike | None = None,
    overwrite: bool = False,
    topics: int | str | Sequence[int] = speeches.TOPICS,
    damp: bool = True,
    text: str | None = None,
    id: str | None = None,
    speaker: str | None = None,
    party: str | None = None,
    period: str | None = None,
    date: str | None = None,
    documents: TableSource | None = None,
    chamber: Literal["senate", "house", "both"] = "senate",
    where: Sequence[str] | None = None,
    paragraphs: bool = False,
    low: str | None = None,
    high: str | None = None,
    pair: Sequence[str] | None = None,
    language: str | None = None,
    lemmas: str = corpora.AUTO,
    stopwords: Sequence[str] = (corpora.AUTO,),
    ngrams: int | str = speeches.NGRAMS,
    min_speeches: int | None = None,
    min_speakers: int | None = None,
    min_share: float | None = None,
    max_share: float | None = None,
    log_counts: bool = False,
    bootstrap: int = 0,
    max_sweeps: int = 500,
    seed: int = 0,
    device: str = "auto",
    jobs: int | None = None,
    scheduler: Scheduler | None = None,
) -> IdealPoints:
    """Estimate each speaker's position in each period, and the topics on which speakers differ.

    Texts get the paper's preprocessing. Input that is already counted is used as it is, apart from any
    threshold that you set.

    Args:
        topics: The number of topics, or several such as 10,25,50, of which the one that best predicts
            held-out words is kept.
        damp: Keep pet subjects and personal vocabulary from setting the scale. Without, the model is fitted
            as published.
        low: A party or speaker to put at the negative end.
        high: A party or speaker to put at the positive end. By default, the Republicans.
        pair: The two parties whose gap is measured, as in FF,FG. By default Democrats and Republicans, or
            else the two largest.
        lemmas: The language in which to reduce words to their lemmas, or none. auto follows --language, but
            leaves English words as they are, as the paper does.
        bootstrap: Refit this many times on resampled speeches, for intervals on positions, ranks and gaps.
        max_sweeps: Give up on a period's convergence after this many sweeps.
        scheduler: A Dask scheduler's address or file, to run the comparison of --topics and the --bootstrap
            on its cluster.
    """
    record = RunRecord(settings_of(locals()))
    sizes = parse_range(topics, "--topics")
    check_range(1, MAX_TOPICS, topics=sizes[-1])
    check_range(1, max_sweeps=max_sweeps)
    check_range(0, 2**32, seed=seed)
    if bootstrap and bootstrap < MIN_DRAWS:
        raise InputError(f"--bootstrap needs at least {MIN_DRAWS} draws for a 95% interval; 200 is usual.")

    with open_workspace(out, overwrite, source, documents) as workspace, cluster(scheduler):
        with record.timing("corpus"):
            source = source.corpus if isinstance(source, Simulation) else source
            corpus = corpora.open_corpus(source, documents, record.settings)
            prepared = speeches.prepare_speeches(corpus, record.settings, sizes[-1])
            design, periods = prepared.design, prepared.periods
            speakers = pd.concat([period.speakers for period in periods], ignore_index=True)
            orientation, parties = choose_orientation(speakers, low, high), choose_pair(speakers, pair)
            _check_memory(periods, sizes[-1])

        # These load torch, which a mistake in the input should not have to wait for.
        from polscale.ideal import bootstrap as resampling
        from polscale.ideal.chain import fit_chain, identify
        from polscale.ideal.period import Model
        from polscale.ideal.selection import compare_sizes
        from polscale.ideal.speaker_tables import SpeechIndex
        from polscale.ideal.tables import fit_tables

        index = SpeechIndex(design.frame["doc_id"], corpus.content)
        inputs, dropped = corpus.documents.checksums, +corpus.dropped
        stop_list = pd.DataFrame({"stopword": prepared.wording.stopwords}, dtype="str")
        extra = {} if corpus.counted else {"stopwords": stop_list}
        del corpus, source
        if bootstrap:
            resampling.check_resampling(periods)
        processor, model = choose_device(device), Model(sizes[0], damp, int(max_sweeps), int(seed))
        same_data = identify(periods), processor.type
        if len(sizes) > 1:
            checkpoints = workspace.checkpoints(*same_data) if workspace else None
            with record.timing("selection"):
                comparison = compare_sizes(periods, model, sizes, device, jobs, checkpoints)
            extra["model_selection"] = comparison
            model = replace(model, topics=int(comparison["topics"][comparison["chosen"]].item()))
            log.info(f"{model.topics} topics predict held-out words best.")

        checkpoints = workspace.checkpoints(*same_data, asdict(model)) if workspace else None
        with torch_threads(jobs), record.timing("fit"):
            fits = list(fit_chain(periods, model, processor, checkpoints))
        draws = []
        if bootstrap:
            with record.timing("bootstrap"):
                draws = resampling.draw_positions(
                    periods, fits, model, int(bootstrap), device, jobs, checkpoints
                )
        if orientation.is_reversed(np.concatenate([fit.x for fit in fits])):
            fits, draws = [fit.flipped() for fit in fits], [-x for x in draws]
        with torch_threads(jobs), record.timing("tables"):
            tables = fit_tables(periods, fits, draws, design, index, parties) | extra

        record.settings["topics"] = model.topics
        _warn(tables["periods"], prepared)
        run = record.finish(
            inputs=inputs,
            dropped=dropped,
            device=str(processor),
            converged=bool(tables["periods"]["converged"].all()),
            orientation=orientation.rule,
        )
        return IdealPoints(tables, run).commit(workspace)


def _warn(table: pd.DataFrame, prepared: speeches.Prepared) -> None:
    """Say what should stop a user from taking the numbers as they stand."""
    if unsettled := table.query("not converged")["period"].tolist():
        message = f"The fit had not converged in period {listing(unsettled)}. Raise --max-sweeps."
        warnings.warn(message, ConvergenceWarning, stacklevel=3)
    if flat := table.query("not has_scale")["period"].tolist():
        message = f"No clear scale was found in period {listing(flat)}: positions are mostly noise."
        warnings.warn(message, stacklevel=3)
    if single := [
        period.label
        for period in prepared.periods
        if period.n_units.sum() > len(np.unique(prepared.design.speeches(period.rows)))
    ]:
        warnings.warn(
            f"Most speakers gave one speech in period {listing(single)}, so the standard errors show how its "
            "paragraphs vary, and not how another speech might.",
            stacklevel=3,
        )


def _check_memory(periods: Sequence[Period], topics: int) -> None:
    """All parameters are held twice, as arrays and as tables; one period is worked on at a time."""
    rows = [sum(period.counts.matrix.shape) for period in periods]
    working = max(
        160 * period.counts.matrix.nnz + 200 * topics * len(period.counts.terms) for period in periods
    )
    needed = 60 * topics * sum(rows) + 60 * topics * max(rows) + working
    check_memory(
        needed, f"Fitting {topics} topics to this corpus", "Lower --topics, or raise --min-speakers."
    )
