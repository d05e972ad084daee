"""Fitting TV-TBIP."""

import warnings
from collections.abc import Sequence
from dataclasses import asdict, replace
from typing import Literal

import numpy as np
import pandas as pd

from polscale.api.help import with_help
from polscale.api.ideal.results import IdealPoints, Simulation
from polscale.api.result import RunRecord, open_workspace
from polscale.core.device import check_memory, choose_device, torch_threads
from polscale.core.errors import ConvergenceWarning, InputError, check_range, listing
from polscale.core.executor import cluster
from polscale.core.options import settings_of
from polscale.core.progress import log
from polscale.core.ranges import parse_range
from polscale.core.tables import PathLike, TableSource
from polscale.corpus.counts import Counts
from polscale.corpus.read import CorpusSource, read_corpus
from polscale.corpus.stopwords import read_stopwords
from polscale.ideal.design import read_design
from polscale.ideal.orient import choose_orientation, choose_pair
from polscale.ideal.prepare import PAPER, Filters, Period, prepare_periods

MAX_TOPICS = 500
MIN_DRAWS = 20


@with_help()
def ideal_fit(
    source: CorpusSource | Simulation,
    *,
    out: PathLike | None = None,
    overwrite: bool = False,
    topics: int | str | Sequence[int] = 25,
    damp: bool = True,
    text: str | None = None,
    id: str | None = None,
    speaker: str | None = None,
    party: str | None = None,
    period: str | None = None,
    date: str | None = None,
    documents: TableSource | None = None,
    chamber: Literal["senate", "house", "both"] = "senate",
    low: str | None = None,
    high: str | None = None,
    pair: Sequence[str] | None = None,
    ngrams: int | str = 2,
    stopwords: Sequence[str] = ("english", "congress"),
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
    scheduler: str | None = None,
) -> IdealPoints:
    """Estimate each speaker's position in each period, and the topics on which speakers differ.

    Texts get the paper's preprocessing. Input that is already counted is used as it is, apart from any
    threshold that you set.

    Args:
        source: Tables of speeches, a long table of counts, a quanteda object in an .rds file, a hein-daily
            folder or zip, or one TBIP folder for each period.
        topics: The number of topics, or several such as 10,25,50, of which the one that best predicts
            held-out words is kept.
        damp: Keep pet subjects and personal vocabulary from setting the scale. Without, the model is fitted
            as published.
        text: The column of texts, if not "text".
        id: The column of document ids, if not "doc_id". Without one, speeches are numbered.
        speaker: The column of speakers, if not "speaker".
        party: The column of parties, if not "party". It orients and describes the scale and never enters
            the fit.
        period: The column of periods, if not "period"; or year, quarter or congress, to take periods from
            the dates. Without one, the corpus is one period.
        date: The column of dates, if not "date".
        documents: A table of the speeches' speakers, parties and periods, for counts that lack them.
        chamber: Whose speeches to read from hein-daily files.
        low: A party or speaker to put at the negative end.
        high: A party or speaker to put at the positive end. By default, the Republicans.
        pair: The two parties whose gap is measured, as in FF,FG. By default Democrats and Republicans, or
            else the two largest.
        ngrams: The number of words in a term, or a range such as 1-2.
        stopwords: english, congress, none or a file of words and phrases. Repeat the option for several.
        min_speeches: Keep speakers with this many speeches in a period (24 for texts).
        min_speakers: Keep terms that this many speakers use in a period (10 for texts).
        min_share: Keep terms that are in at least this share of a period's speeches (0.001 for texts).
        max_share: Keep terms that are in at most this share of a period's speeches (0.3 for texts).
        log_counts: Fit round(log(1 + count)) instead of the counts.
        bootstrap: Refit this many times on resampled speeches, for intervals on positions, ranks and gaps.
        max_sweeps: Give up on a period's convergence after this many sweeps.
        scheduler: A Dask scheduler's address or file, to run the comparison of --topics and the --bootstrap
            on its cluster.
    """
    record = RunRecord(settings_of(locals()))
    sizes, lengths = parse_range(topics, "--topics"), parse_range(ngrams, "--ngrams")
    check_range(1, MAX_TOPICS, topics=sizes[-1])
    check_range(1, 5, ngrams=lengths[-1])
    check_range(1, max_sweeps=max_sweeps)
    check_range(0, 2**32, seed=seed)
    if bootstrap and bootstrap < MIN_DRAWS:
        raise InputError(f"--bootstrap needs at least {MIN_DRAWS} draws for a 95% interval; 200 is usual.")

    with open_workspace(out, overwrite) as workspace, cluster(scheduler):
        with record.timing("corpus"):
            source = source.corpus if isinstance(source, Simulation) else source
            corpus = read_corpus(source, text=text, id=id, documents=documents, chamber=chamber)
            design = read_design(corpus.documents, speaker, party, period, date)
            counted = isinstance(corpus.content, Counts)
            filters = (Filters() if counted else PAPER).overridden(
                min_speeches=min_speeches, min_speakers=min_speakers, min_share=min_share, max_share=max_share
            )
            stop_list = read_stopwords(stopwords)
            periods = prepare_periods(
                corpus,
                design,
                ngrams=lengths,
                stopwords=stop_list,
                filters=filters,
                log_counts=log_counts,
                topics=sizes[-1],
                jobs=jobs,
            )
            speakers = pd.concat([period.speakers for period in periods], ignore_index=True)
            orientation, parties = choose_orientation(speakers, low, high), choose_pair(speakers, pair)
            _check_memory(periods, sizes[-1])

        # These load torch, which a mistake in the input should not have to wait for.
        from polscale.ideal import bootstrap as resampling
        from polscale.ideal.chain import check_links, fit_chain, identify
        from polscale.ideal.period import Model
        from polscale.ideal.selection import compare_sizes
        from polscale.ideal.speaker_tables import SpeechIndex
        from polscale.ideal.tables import fit_tables

        speeches, inputs, dropped = (
            SpeechIndex(design.frame["doc_id"], corpus.content),
            corpus.documents.checksums,
            +corpus.dropped,
        )
        del corpus, source
        check_links(periods)
        if bootstrap:
            resampling.check_resampling(periods)
        where, model = choose_device(device), Model(sizes[0], damp, int(max_sweeps), int(seed))
        extra = {} if counted else {"stopwords": pd.DataFrame({"stopword": stop_list}, dtype="str")}
        same_data = identify(periods), where.type
        if len(sizes) > 1:
            checkpoints = workspace.checkpoints(*same_data) if workspace else None
            with record.timing("selection"):
                comparison = compare_sizes(periods, model, sizes, device, jobs, checkpoints)
            extra["model_selection"] = comparison
            model = replace(model, topics=int(comparison["topics"][comparison["chosen"]].item()))
            log.info(f"{model.topics} topics predict held-out words best.")

        checkpoints = workspace.checkpoints(*same_data, asdict(model)) if workspace else None
        with torch_threads(jobs), record.timing("fit"):
            fits = list(fit_chain(periods, model, where, checkpoints))
        draws = []
        if bootstrap:
            with record.timing("bootstrap"):
                draws = resampling.draw_positions(
                    periods, fits, model, int(bootstrap), device, jobs, checkpoints
                )
        if orientation.is_reversed(np.concatenate([fit.x for fit in fits])):
            fits, draws = [fit.flipped() for fit in fits], [-x for x in draws]
        with torch_threads(jobs), record.timing("tables"):
            tables = fit_tables(periods, fits, draws, design, speeches, parties) | extra

        record.settings |= asdict(filters) | {"topics": model.topics, "ngrams": None if counted else lengths}
        unsettled = tables["periods"].query("not converged")["period"].tolist()
        if unsettled:
            message = f"The fit had not converged in period {listing(unsettled)}. Raise --max-sweeps."
            warnings.warn(message, ConvergenceWarning, stacklevel=2)
        if flat := tables["periods"].query("not has_scale")["period"].tolist():
            message = f"No clear scale was found in period {listing(flat)}: positions are mostly noise."
            warnings.warn(message, UserWarning, stacklevel=2)
        run = record.finish(
            inputs=inputs,
            dropped=dropped,
            device=str(where),
            converged=not unsettled,
            orientation=orientation.rule,
        )
        return IdealPoints(tables, run).commit(workspace)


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
