"""Placing new speakers or texts on a saved scale."""

import warnings
from collections.abc import Sequence
from dataclasses import replace
from typing import TYPE_CHECKING

import pandas as pd

from polscale.api import corpora
from polscale.api.help import with_help
from polscale.api.ideal.results import IdealPoints, IdealPrediction
from polscale.api.result import RunRecord, open_workspace
from polscale.core.device import choose_device, torch_threads
from polscale.core.errors import ConvergenceWarning, InputError, listing
from polscale.core.options import settings_of
from polscale.core.tables import PathLike, TableSource
from polscale.core.values import label_key
from polscale.corpus.corpus import Corpus
from polscale.corpus.read import CorpusSource
from polscale.corpus.wording import Wording
from polscale.ideal.design import CALENDARS, ONLY_PERIOD, Design, read_design
from polscale.ideal.prepare import Period, counter, logged, make_period, period_rows

if TYPE_CHECKING:
    import torch

    from polscale.ideal.chain import PeriodFit


@with_help(corpora.PREDICT_HELP, corpora.HELP)
def ideal_predict(
    source: CorpusSource,
    *,
    model: PathLike | IdealPoints,
    out: PathLike | None = None,
    overwrite: bool = False,
    on: str | None = None,
    text: str | None = None,
    id: str | None = None,
    speaker: str | None = None,
    party: str | None = None,
    period: str | None = None,
    date: str | None = None,
    documents: TableSource | None = None,
    where: Sequence[str] | None = None,
    paragraphs: bool | None = None,
    device: str = "auto",
    jobs: int | None = None,
) -> IdealPrediction:
    """Place new speakers or texts on a fit's scale, without moving it.

    Args:
        source: New speeches, in any form that `ideal fit` reads. Without a column of speakers, each text is
            placed by itself.
        model: The folder of the fit.
        on: Place everything on this period's scale, instead of each speech on its own period's.
        text: The column of texts, if it is named neither "text" nor as in the fit.
        id: Likewise the column of document ids.
        speaker: Likewise the column of speakers.
        party: Likewise the column of parties.
        period: Likewise the column of periods, or year, quarter or congress.
        date: Likewise the column of dates.
    """
    record = RunRecord(settings_of(locals(), model=None if isinstance(model, IdealPoints) else model))
    fit = IdealPoints.load(model)
    with open_workspace(out, overwrite, source, documents, fit) as workspace:
        corpus = corpora.open_corpus(source, documents, record.settings, fit.settings)
        design = _design(
            corpus, fit, {"speaker": speaker, "party": party, "period": period, "date": date}, on
        )
        periods = _on_fitted_terms(corpus, design, fit, jobs)

        # These load torch, which a mistake in the input should not have to wait for.
        from polscale.ideal import speaker_tables

        processor = choose_device(device)
        with torch_threads(jobs):
            fits = [_place(period, fit, processor) for period in periods]
        positions = pd.concat(map(speaker_tables.positions, periods, fits), ignore_index=True)
        speeches = pd.concat(
            [speaker_tables.documents(period, design) for period in periods], ignore_index=True
        )
        tables = {
            "ideal_points": speaker_tables.with_speaker_variables(positions, periods, design),
            "documents": speeches,
            "document_topics": speaker_tables.document_topics(speeches["doc_id"], fits, periods),
        }
        if not (converged := all(fit.converged for fit in fits)):
            warnings.warn(
                "The new positions had not converged; treat them as rough.", ConvergenceWarning, stacklevel=2
            )
        run = record.finish(
            inputs=corpus.documents.checksums,
            dropped=+corpus.dropped,
            device=str(processor),
            converged=converged,
        )
        return IdealPrediction(tables, run).commit(workspace)


def _on_fitted_terms(corpus: Corpus, design: Design, fit: IdealPoints, jobs: int | None) -> list[Period]:
    """The new speeches of each period, counted as the fit's were."""
    settings, wording = fit.settings, Wording()
    if not corpus.counted:
        if settings["ngrams"] is None:
            raise InputError(
                "This fit was made from counts, so how its texts were prepared is unknown. Give counts too."
            )
        lemmas, stopwords = settings.get("lemmas", "none"), fit.stopwords["stopword"].tolist()
        wording = Wording(lemmas, stopwords, settings["ngrams"], settings.get("language"))
    count, periods = counter(corpus, wording, jobs), []
    for label, rows in period_rows(design, corpus.dropped).items():
        counts = count(rows, 1).counts
        known = counts.on_terms(pd.Index(_parameters(fit, label)["term"].unique(), dtype="str"))
        corpus.dropped["uses of terms that the fit lacks"] += round(
            counts.lengths.sum() - known.lengths.sum()
        )
        known = logged(known) if settings["log_counts"] else known
        periods.append(make_period(label, known, rows, design, corpus.dropped))
    if not (periods := [period for period in periods if len(period.rows)]):
        raise InputError(
            f"No speech in {corpus.documents.name} uses a term of the fit, so none can be placed."
        )
    return periods


def _place(period: Period, fit: IdealPoints, device: "torch.device") -> "PeriodFit":
    from polscale.ideal.period import Model
    from polscale.ideal.predict import place
    from polscale.ideal.topic_tables import stored_topics
    from polscale.ideal.uncertainty import Noise

    model = Model(*(fit.settings[option] for option in ("topics", "damp", "max_sweeps", "seed")))
    old = fit.periods.set_index("period").loc[period.label]
    spread = fit.ideal_points["estimate"][fit.ideal_points["period"] == period.label].std(ddof=0)
    mean_length = old["n_tokens"] * (1 - old["damped_share"]) / old["n_documents"]
    _, topics = stored_topics(_parameters(fit, period.label))
    return place(
        period, topics, model, mean_length, Noise(old["dispersion"], old["feedback"], spread), device
    )


def _parameters(fit: IdealPoints, period: int | str) -> pd.DataFrame:
    return fit.term_parameters[fit.term_parameters["period"] == period]


def _design(corpus: Corpus, fit: IdealPoints, columns: dict[str, str | None], on: str | None) -> Design:
    """The new speeches' design, with the fit's labels for periods and, by default, its columns."""
    table = corpus.documents
    labels = {label_key(str(label)): label for label in fit.periods["period"].tolist()}
    for option in columns:
        before = fit.settings[option]
        dated = (
            option == "period"
            and str(before).lower() in CALENDARS
            and table.find(fit.settings["date"] or "date")
        )
        if columns[option] is None and before and (table.find(before) or dated):
            columns[option] = before
    if columns["speaker"] is None and table.find("speaker") is None:
        columns["speaker"] = "doc_id" if corpus.parents is None else "parent_id"
    if on is None and ONLY_PERIOD in labels:
        on = ONLY_PERIOD
    design = read_design(table, **(columns if on is None else columns | {"period": "doc_id", "date": None}))
    if on is None and design.periods == [ONLY_PERIOD] and len(labels) == 1:
        on = next(iter(labels))
    wanted = design.frame["period"].astype("str") if on is None else pd.Series(str(on), design.frame.index)
    if unknown := [label for label in wanted.dropna().unique() if label_key(label) not in labels]:
        problem = (
            "The new speeches have no period"
            if unknown == [ONLY_PERIOD]
            else f"The fit has no period {listing(unknown, 3)}"
        )
        raise InputError(f"{problem}. Choose one of the fit's with --on: {listing(labels.values(), 20)}.")
    periods = wanted.map(
        {label: labels[label_key(label)] for label in wanted.dropna().unique()}
    ).convert_dtypes()
    present = set(periods.dropna())
    return replace(
        design,
        parents=corpus.parents,
        frame=design.frame.assign(period=periods),
        periods=[label for label in labels.values() if label in present],
    )
