"""Who spoke, for which party, and in which period: read from the documents' variables."""

import re
from dataclasses import dataclass

import numpy as np
import pandas as pd

from polscale.core.congress import congress_of, tidy_parties
from polscale.core.errors import InputError
from polscale.core.tables import Table, column_key
from polscale.core.values import as_dates, as_labels, natural_order, one_spelling, without_missing
from polscale.corpus.corpus import beside

ONLY_PERIOD = "all"
CALENDARS = {
    "year": lambda dates: dates.dt.year.astype("Int64"),
    "quarter": lambda dates: dates.dt.to_period("Q").astype("str"),
    "congress": congress_of,
}


@dataclass(frozen=True)
class Design:
    """`frame` has doc_id, period, speaker and party, then the other variables. `periods` is in time order."""

    frame: pd.DataFrame
    periods: list[int] | list[str]
    roles: dict[str, str]  # The input's header for the speaker, and for any party, period or date.
    parents: np.ndarray | None = None  # Where the rows are paragraphs, the number of each one's speech.

    @property
    def noun(self) -> str:
        return "speeches" if self.parents is None else "paragraphs"

    def speeches(self, rows: np.ndarray) -> np.ndarray:
        """A number for the speech that each of these rows is, or is part of."""
        return rows if self.parents is None else self.parents[rows]


def read_design(
    table: Table, speaker: str | None, party: str | None, period: str | None, date: str | None
) -> Design:
    speaker_column = table.require(speaker or "speaker", "speaker")
    party_column = table.optional(party, "party", "party")
    timing, labels, order = read_periods(table, period, date)
    frame = pd.DataFrame(
        {
            "doc_id": table.frame["doc_id"],
            "period": labels,
            "speaker": one_spelling(table.labels(speaker_column)),
            "party": tidy_parties(table.frame[party_column]) if party_column else pd.Series(dtype="str"),
        }
    )
    # A column that was chosen under another name, such as bioguide_id, stays available under it.
    roles = {"speaker": speaker_column} | ({"party": party_column} if party_column else {}) | timing
    same = {name for role, name in roles.items() if role in frame and column_key(name) in frame}
    others = table.frame.drop(columns=["doc_id", *same])
    return Design(beside(frame, others).reset_index(drop=True), order, roles)


def read_periods(
    table: Table, period: str | None, date: str | None
) -> tuple[dict[str, str], pd.Series, list[int] | list[str]]:
    """The role of the column that gives the periods, if any does, each document's period, and their order."""
    calendar = CALENDARS.get((period or "").lower())
    if date is not None and calendar is None:
        raise InputError("--date needs --period year, --period quarter or --period congress.")
    if calendar and (date is not None or (table.find(period or "") is None and table.find("date"))):
        dates = table.require(date or "date", "date")
        return {"date": dates}, *_in_time_order(calendar(table.dates(dates)), table.name)
    if header := table.optional(period, "period", "period"):
        return {"period": header}, *_in_time_order(table.frame[header], f'{table.name}, column "{header}"')
    return {}, pd.Series(ONLY_PERIOD, table.frame.index), [ONLY_PERIOD]


def _in_time_order(periods: pd.Series, where: str) -> tuple[pd.Series, list[int] | list[str]]:
    """Tidy labels, which are whole numbers if they all can be, and their order."""
    labels = one_spelling(without_missing(as_labels(periods)))
    if labels.notna().any() and labels.dropna().str.fullmatch(r"\d{1,2}[/.-]\d{1,2}[/.-]\d{4}").all():
        labels = as_labels(as_dates(labels, where))
    numbers = pd.to_numeric(labels, errors="coerce")
    numeric = (numbers.isna() == labels.isna()).all()
    if numeric and (numbers.dropna() % 1 == 0).all():
        labels = numbers.astype("Int64")
    if isinstance(periods.dtype, pd.CategoricalDtype) and (periods.cat.ordered or not numeric):
        stated = labels[periods.sort_values(kind="stable").index].dropna().unique().tolist()
        # A factor's levels give the order, unless they are merely alphabetical.
        if periods.cat.ordered or stated != sorted(stated):
            return labels, stated
    distinct = labels.dropna().unique().tolist()
    if not numeric and all(
        re.fullmatch(r"(?i)(\d\d? )?[a-z]{3,9}[ .-]+(\d\d?, )?\d{4}", label) for label in distinct
    ):
        months = pd.to_datetime(distinct, format="mixed", errors="coerce")  # As in Jan 2001.
        if not months.hasnans:
            return labels, [distinct[position] for position in months.argsort()]
    return labels, sorted(distinct, key=float) if numeric else natural_order(distinct)
