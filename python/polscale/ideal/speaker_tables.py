"""The tables about speakers and their speeches."""

from collections.abc import Sequence

import numpy as np
import pandas as pd

from polscale.core.congress import party_label
from polscale.corpus.corpus import beside
from polscale.ideal.chain import PeriodFit
from polscale.ideal.design import Design
from polscale.ideal.prepare import Period
from polscale.ideal.speeches import to_numpy
from polscale.stats import Z_95
from polscale.stats.terms import top_rows

SHOWN = 5
EXCERPT_LENGTH = 300


class SpeechIndex:
    """Names the speeches in a table, and quotes their openings where the corpus had texts."""

    def __init__(self, ids: pd.Series, content: object) -> None:
        self._ids = ids
        self._excerpts = (
            content.astype("str").str.slice(0, EXCERPT_LENGTH) if isinstance(content, pd.Series) else None
        )

    def describe(self, table: pd.DataFrame, rows: np.ndarray) -> pd.DataFrame:
        table = table.assign(doc_id=self._ids.array[rows])
        return table if self._excerpts is None else table.assign(excerpt=self._excerpts.array[rows])


def positions(period: Period, fit: PeriodFit) -> pd.DataFrame:
    speakers, x, std_error = period.speakers, fit.x, fit.std_error
    return pd.DataFrame(
        {
            "period": period.label,
            "speaker": speakers["speaker"],
            "party": speakers["party"],
            "estimate": x,
            "std_error": std_error,
            "n_documents": speakers["n_documents"],
            "conf_low": x - Z_95 * std_error,
            "conf_high": x + Z_95 * std_error,
        }
    )


def with_speaker_variables(table: pd.DataFrame, periods: Sequence[Period], design: Design) -> pd.DataFrame:
    """Add the user's columns that describe a speaker in a period, such as an id or a state."""
    rows = np.concatenate([period.rows for period in periods])
    firsts = np.cumsum(table["n_documents"]) - table["n_documents"]
    leaders = np.repeat(firsts, table["n_documents"])
    constant = []
    for name, column in design.frame.iloc[rows, 4:].items():
        if column.dtype != object or column.map(pd.api.types.is_scalar).all():
            codes = column.factorize()[0]
            constant += [name] if (codes == codes[leaders]).all() else []
    return beside(table, design.frame[constant].iloc[rows[firsts]].reset_index(drop=True))


def careers(ideal_points: pd.DataFrame) -> pd.DataFrame:
    """Each speaker's positions over the periods, from the lowest mean to the highest."""
    groups = ideal_points.groupby("speaker")
    table = groups.agg(
        party=("party", "last"),
        n_periods=("period", "size"),
        first_period=("period", "first"),
        last_period=("period", "last"),
        mean=("estimate", "mean"),
        sd=("estimate", "std"),
    )
    for name, share in {"min": 0, "q1": 0.25, "median": 0.5, "q3": 0.75, "max": 1}.items():
        table[name] = groups["estimate"].quantile(share)
    return table.sort_values("mean", kind="stable").reset_index()


def extremes(ideal_points: pd.DataFrame) -> pd.DataFrame:
    """Each party's lowest and highest members and every independent, by their mean while in that party."""
    table = ideal_points.groupby(["party", "speaker"], dropna=False)["estimate"].agg(
        mean="mean", n_periods="size"
    )
    parts = []
    for party, members in (
        table.sort_values("mean", kind="stable").reset_index().groupby("party", dropna=False)
    ):
        ends = {
            "low": members.head(min(SHOWN, (len(members) + 1) // 2)),
            "high": members[::-1].head(min(SHOWN, len(members) // 2)),
        }
        if pd.notna(party) and party_label(party) == "I":
            ends = {"independent": members}
        parts += [rows.assign(end=end, rank=np.arange(1, len(rows) + 1)) for end, rows in ends.items()]
    return pd.concat(parts, ignore_index=True)[["party", "end", "rank", "speaker", "mean", "n_periods"]]


def documents(period: Period, design: Design) -> pd.DataFrame:
    frame = design.frame.iloc[period.rows].reset_index(drop=True)
    return beside(frame.iloc[:, :4].assign(n_tokens=period.counts.lengths), frame.iloc[:, 4:])


def document_topics(ids: pd.Series, fits: Sequence[PeriodFit], periods: Sequence[Period]) -> pd.DataFrame:
    """A row for each speech and topic: its share of the undamped tokens, and theta's posterior."""
    counts = np.concatenate([fit.topic_counts for fit in fits])
    shape = np.concatenate([to_numpy(fit.posterior.theta_shape) for fit in fits])
    rates = [
        to_numpy(fit.posterior.theta_rate)[period.speaker] for fit, period in zip(fits, periods, strict=True)
    ]
    n_speeches, n_topics = counts.shape
    columns = {
        "doc_id": pd.Categorical.from_codes(np.arange(n_speeches, dtype=np.int32).repeat(n_topics), ids),
        "topic": np.tile(np.arange(1, n_topics + 1, dtype=np.int16), n_speeches),
        "share": (counts / counts.sum(axis=1, keepdims=True)).ravel(),
        "theta_mean": (shape / np.concatenate(rates)).ravel(),
        "theta_log_variance": (1 / shape).ravel(),
    }
    return pd.DataFrame(columns, copy=False)


def exemplary_speeches(period: Period, fit: PeriodFit, speeches: SpeechIndex) -> pd.DataFrame:
    """For each topic, the speeches most given to it. Smoothing keeps a speech of a few words from leading."""
    counts, lengths = fit.topic_counts, period.counts.lengths
    top = top_rows(counts / (lengths + lengths.mean())[:, None], SHOWN)
    topic, rank = np.indices(top.shape).reshape(2, -1)
    chosen = top.ravel()
    table = pd.DataFrame({"period": period.label, "topic": topic + 1, "rank": rank + 1})
    table["speaker"] = period.speakers["speaker"].array[period.speaker[chosen]]
    return speeches.describe(table.assign(share=counts[chosen, topic] / lengths[chosen]), period.rows[chosen])


def influential_speeches(period: Period, fit: PeriodFit, speeches: SpeechIndex) -> pd.DataFrame:
    """For each speaker, the speeches that move their position most, and by how much."""
    order = np.lexsort((-np.abs(fit.pulls), period.speaker))
    rank = np.arange(len(order)) - np.searchsorted(period.speaker, period.speaker)
    chosen = order[rank < SHOWN]
    names = period.speakers["speaker"].array[period.speaker[chosen]]
    table = pd.DataFrame({"period": period.label, "speaker": names, "rank": rank[rank < SHOWN] + 1})
    return speeches.describe(table.assign(influence=fit.pulls[chosen]), period.rows[chosen])
