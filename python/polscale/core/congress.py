"""The calendar of the US Congress, and the spellings of its chambers and parties."""

import re
from datetime import date
from typing import Any

import pandas as pd

from polscale.core.values import as_labels, one_spelling, without_missing

# The numbers are Voteview's party codes.
PARTY_SPELLINGS = {
    "D": ("d", "dem", "democrat", "democrats", "democratic", "democratic party", "100"),
    "R": ("r", "rep", "gop", "republican", "republicans", "republican party", "200"),
    "I": ("i", "ind", "independent", "independents", "328"),
}
_PARTIES = {spelling: party for party, spellings in PARTY_SPELLINGS.items() for spelling in spellings}
_CHAMBER = re.compile(
    r"(?:u\.? ?s\.? )?(?:(?P<house>h|house|rep|representatives?)|(?P<senate>s|sen|senate|senator)|"
    r"(?P<joint>j|joint))\b",
    re.IGNORECASE,
)


def congress_on(day: date) -> int:
    """The Congress sitting on a day."""
    return _congress(day)


def congress_of(dates: pd.Series) -> pd.Series:
    """The Congress sitting on each day."""
    return _congress(dates.dt).astype("Int64")


def _congress(days: Any) -> Any:
    """A Congress begins on 3 January of an odd year; before 1935, on 4 March."""
    year, day = days.year, days.month * 100 + days.day
    before_opening = (day < 103) | ((year < 1935) & (day < 304))
    return (year - before_opening - 1787) // 2


def chamber_label(chamber: str) -> str | None:
    """house, senate or joint for any usual spelling of those."""
    return match.lastgroup if (match := _CHAMBER.match(chamber)) else None


def party_label(party: str) -> str:
    """D, R or I for any usual spelling of those; another party is returned as it is."""
    return _PARTIES.get(party.strip().rstrip(".").casefold(), party)


def tidy_parties(column: pd.Series) -> pd.Series:
    """One spelling for each party: of those that mean the same, the commonest in the column."""
    return one_spelling(without_missing(as_labels(column)), party_label)
