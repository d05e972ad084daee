"""All the tables of a fit."""

from collections.abc import Callable, Sequence

import numpy as np
import pandas as pd

from polscale.ideal import speaker_tables, topic_tables
from polscale.ideal.bootstrap import gap_intervals, position_intervals
from polscale.ideal.chain import PeriodFit
from polscale.ideal.design import Design
from polscale.ideal.partisanship import partisanship, party_positions
from polscale.ideal.prepare import Period
from polscale.ideal.speeches import to_numpy


def fit_tables(
    periods: Sequence[Period],
    fits: Sequence[PeriodFit],
    draws: Sequence[np.ndarray],
    design: Design,
    speeches: speaker_tables.SpeechIndex,
    pair: tuple[str, str] | None,
) -> dict[str, pd.DataFrame]:
    """`draws` are the bootstrap's, and empty if there was none."""

    def stacked(table: Callable[..., pd.DataFrame], *more: object) -> pd.DataFrame:
        return pd.concat(
            [table(*period, *more) for period in zip(periods, fits, strict=True)], ignore_index=True
        )

    ideal_points = stacked(speaker_tables.positions)
    ideal_points["rank"] = ideal_points.groupby("period")["estimate"].rank(method="first").astype(int)
    gaps = partisanship(ideal_points, periods, pair)
    if draws:
        sizes = [pd.Series(period.n_units) for period in periods]
        intervals = map(position_intervals, (fit.x for fit in fits), draws, sizes)
        ideal_points = ideal_points.join(pd.concat(intervals, ignore_index=True))
        parties = [period.speakers["party"] for period in periods]
        gaps = gaps.join(
            pd.DataFrame(map(gap_intervals, (row for _, row in gaps.iterrows()), parties, draws))
        )
    ideal_points["x_variance"] = np.concatenate([to_numpy(fit.posterior.x_var) for fit in fits]).astype(float)
    documents = pd.concat([speaker_tables.documents(period, design) for period in periods], ignore_index=True)
    return {
        "ideal_points": speaker_tables.with_speaker_variables(ideal_points, periods, design),
        "partisanship": gaps,
        "parties": party_positions(ideal_points),
        "careers": speaker_tables.careers(ideal_points),
        "extremes": speaker_tables.extremes(ideal_points),
        "topics": topic_tables.topics(periods, fits),
        "topic_terms": stacked(topic_tables.topic_terms),
        "distinctive_terms": stacked(topic_tables.distinctive_terms),
        "polarizing_terms": stacked(topic_tables.polarizing_terms),
        "exemplary_speeches": stacked(speaker_tables.exemplary_speeches, speeches),
        "influential_speeches": stacked(speaker_tables.influential_speeches, speeches),
        "documents": documents,
        "document_topics": speaker_tables.document_topics(documents["doc_id"], fits, periods),
        "term_parameters": topic_tables.term_parameters(periods, fits),
        "periods": stacked(_period_row),
        "bounds": stacked(_bounds),
    }


def _period_row(period: Period, fit: PeriodFit) -> pd.DataFrame:
    n_tokens = period.counts.lengths.sum()
    row = {
        "period": period.label,
        "n_speakers": len(period.speakers),
        "n_documents": len(period.rows),
        "n_terms": len(period.counts.terms),
        "n_tokens": n_tokens,
        "damped_share": max(0.0, 1 - fit.fitted_tokens / n_tokens),
        "sweeps": len(fit.bounds),
        "converged": fit.converged,
        "has_scale": fit.has_scale,
        "bound": fit.bounds[-1],
        "dispersion": fit.dispersion,
        "feedback": fit.feedback,
    }
    return pd.DataFrame([row])


def _bounds(period: Period, fit: PeriodFit) -> pd.DataFrame:
    return pd.DataFrame(
        {"period": period.label, "sweep": np.arange(1, len(fit.bounds) + 1), "bound": fit.bounds}
    )
