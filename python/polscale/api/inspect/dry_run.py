"""Running the first stage of a fit, and stopping there."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import asdict, replace
from typing import Any, Literal

import numpy as np
import pandas as pd

from polscale.api import corpora
from polscale.api.help import with_help
from polscale.api.ideal import speeches
from polscale.api.ideal.results import Simulation
from polscale.api.inspect import tables
from polscale.api.inspect.result import Inspection
from polscale.api.result import RunRecord
from polscale.api.scale import options
from polscale.api.scale.documents import prepare_documents
from polscale.core.errors import InputError, flag
from polscale.core.options import settings_of
from polscale.core.ranges import parse_range
from polscale.core.tables import TableSource
from polscale.corpus.corpus import Corpus
from polscale.corpus.counts import Counts
from polscale.corpus.read import CorpusSource
from polscale.ideal.design import read_design, read_periods
from polscale.ideal.prepare import PAPER, counter

# The options that only one method has, with that method's defaults.
OWN_OPTIONS: dict[str, dict[str, Any]] = {
    "ideal": dict.fromkeys(asdict(PAPER)) | {"topics": speeches.TOPICS, "log_counts": False},
    "scale": {"pool": None, "min_count": None, "min_documents": options.MIN_DOCUMENTS},
}
NGRAMS = {"ideal": speeches.NGRAMS, "scale": options.NGRAMS}
COLUMNS = ("speaker", "party", "period", "date")
NO_PERIOD = "(none)"


@with_help(speeches.HELP, options.HELP, corpora.HELP)
def inspect(
    source: CorpusSource | Simulation,
    *,
    method: Literal["auto", "ideal", "scale"] = "auto",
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
    language: str | None = None,
    lemmas: str = corpora.AUTO,
    stopwords: Sequence[str] = (corpora.AUTO,),
    ngrams: int | str | None = None,
    topics: int | str | Sequence[int] | None = None,
    min_speeches: int | None = None,
    min_speakers: int | None = None,
    min_share: float | None = None,
    max_share: float | None = None,
    log_counts: bool = False,
    pool: Sequence[str] | None = None,
    min_count: int | None = None,
    min_documents: int | None = None,
    jobs: int | None = None,
) -> Inspection:
    """Show what a fit would read, drop and keep, without fitting or writing anything.

    The options are those of `ideal fit` and `scale`, and with the same ones the numbers are the fit's.

    Args:
        method: Whose preprocessing to run. auto takes the method whose options are given; without any, ideal
            if there are speakers with enough speeches, and otherwise scale.
        lemmas: The language in which to reduce words to their lemmas, or none. auto is as in the method.
        ngrams: The number of words in a term, or a range such as 1-2. By default, the method's.
        topics: The number of topics for which each period of `ideal fit` must be large enough.
    """
    record = RunRecord(settings_of(locals()))
    settings, problems = record.settings, list[str]()
    source = source.corpus if isinstance(source, Simulation) else source
    whole = corpora.read_input(source, documents, settings)
    corpus = corpora.narrow(whole, settings)
    chosen = settings["method"] = _choose_method(corpus, settings)
    for option, default in (OWN_OPTIONS[chosen] | {"ngrams": NGRAMS[chosen]}).items():
        settings[option] = default if settings[option] is None else settings[option]
    found = (_as_ideal if chosen == "ideal" else _as_scale)(corpus, settings, problems)
    found = {
        "columns": tables.columns(whole, corpus.roles),
        "steps": pd.DataFrame(corpus.dropped.items(), columns=["step", "dropped"]),
    } | found
    read = {
        "name": whole.name,
        "form": whole.form,
        "n_documents": len(whole.documents.frame),
        "n_paragraphs": None if corpus.parents is None else len(corpus.parents),
        "n_words": corpus.n_words,
        "n_terms": len(whole.content.terms) if isinstance(whole.content, Counts) else None,
    }
    run = record.finish(
        inputs=whole.documents.checksums, dropped=+corpus.dropped, read=read, problems=problems
    )
    return Inspection(found, run)


def _choose_method(corpus: Corpus, settings: dict[str, Any]) -> str:
    given = {
        name: [key for key in own if settings[key] is not None and settings[key] is not False]
        for name, own in OWN_OPTIONS.items()
    }
    method = settings["method"]
    if method == "auto":
        method = (
            "scale" if given["scale"] or not (given["ideal"] or _suits_ideal(corpus, settings)) else "ideal"
        )
    if method not in OWN_OPTIONS:
        raise InputError(f'--method is auto, ideal or scale; it is "{method}".')
    if stray := given["scale" if method == "ideal" else "ideal"]:
        raise InputError(f"{flag(stray[0])} is not an option of {method}. Leave it out, or change --method.")
    return method


def _suits_ideal(corpus: Corpus, settings: dict[str, Any]) -> bool:
    if not (header := corpus.documents.optional(settings["speaker"], "speaker", "speaker")):
        return False
    if settings["speaker"] or settings["period"]:
        return True
    speakers = corpus.documents.labels(header)
    if corpus.parents is not None:
        speakers = speakers[np.diff(corpus.parents, prepend=-1) > 0]
    return bool((speakers.value_counts() >= (2 if corpus.counted else PAPER.min_speeches)).any())


def _as_ideal(corpus: Corpus, settings: dict[str, Any], problems: list[str]) -> dict[str, pd.DataFrame]:
    topics = parse_range(settings["topics"], "--topics")[-1]
    prepared = speeches.prepare_speeches(corpus, settings, topics, problems.append)
    design, periods = prepared.design, prepared.periods
    corpus.roles |= design.roles
    parts = [tables.Part(period.label, period.rows, period.counts) for period in periods]
    found = {
        "periods": tables.periods(design.frame, parts),
        "terms": tables.terms([part.counts for part in parts]),
    }
    if found["terms"].empty:
        count = counter(replace(corpus, dropped=Counter()), prepared.wording, settings["jobs"])
        found["unfiltered_terms"] = tables.terms([count(np.arange(len(design.frame)), 1).counts])
    return found


def _as_scale(corpus: Corpus, settings: dict[str, Any], problems: list[str]) -> dict[str, pd.DataFrame]:
    """`scale` knows no speakers or periods, but they still describe the documents that it keeps."""
    prepared = prepare_documents(corpus, settings, problems.append)
    settings |= asdict(prepared.thresholds) | {"ngrams": None if corpus.counted else prepared.wording.ngrams}
    table, counts = prepared.candidates, Counts(prepared.matrix, prepared.terms)
    if settings["speaker"] or table.find("speaker"):
        design = read_design(table, *(settings[option] for option in COLUMNS))
        frame, labels, roles = design.frame, design.periods, design.roles
    else:
        roles, column, labels = read_periods(table, settings["period"], settings["date"])
        frame = pd.DataFrame({"period": column})
    corpus.roles |= roles
    if frame["period"].hasnans:
        frame = frame.assign(period=frame["period"].astype("str").fillna(NO_PERIOD))
    names = [*map(str, labels), NO_PERIOD] if NO_PERIOD in set(frame["period"].unique()) else labels
    kept = frame.iloc[prepared.rows].groupby("period").indices
    rows = {label: kept.get(label, np.zeros(0, int)) for label in names}
    parts = [tables.Part(label, prepared.rows[own], counts.take(own)) for label, own in rows.items()]
    return {"periods": tables.periods(frame, parts), "terms": tables.terms([counts])}
