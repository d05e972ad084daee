"""Placing documents on one scale."""

from collections.abc import Sequence
from typing import Literal

from polscale.api import corpora
from polscale.api.help import with_help
from polscale.api.result import RunRecord, open_workspace
from polscale.api.scale import options
from polscale.api.scale.positions import engine_record, fit_positions, prepare_counts
from polscale.api.scale.results import Wordfish
from polscale.core.executor import Scheduler, cluster
from polscale.core.options import settings_of
from polscale.core.tables import PathLike, TableSource
from polscale.corpus.read import CorpusSource
from polscale.scaling.engines import Engine
from polscale.scaling.r_engine import REMEDY
from polscale.scaling.wordfish import TOLERANCE


@with_help(options.HELP, corpora.HELP)
def scale_wordfish(
    source: CorpusSource,
    *,
    out: PathLike | None = None,
    overwrite: bool = False,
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
    dispersion: options.Dispersion = options.DISPERSION,
    bootstrap: int = 0,
    tolerance: float = TOLERANCE,
    seed: int = options.SEED,
    jobs: int | None = None,
    scheduler: Scheduler | None = None,
) -> Wordfish:
    """Place documents on one scale with Wordfish."""
    record = RunRecord(settings_of(locals()))
    with open_workspace(out, overwrite, source, documents) as workspace, cluster(scheduler):
        prepared = prepare_counts(source, documents, record)
        positions = fit_positions(prepared, engine, REMEDY, record, workspace)
        run = prepared.finish(record, **engine_record(wordfish=positions.choice), **positions.notes)
        return Wordfish(positions.tables, run).commit(workspace)
