"""The member files that are tables: the CSV of congress-legislators, and Voteview's."""

import re
from collections.abc import Callable
from datetime import date
from typing import Any

import numpy as np
import pandas as pd

from polscale.core.congress import chamber_label, party_label
from polscale.core.errors import InputError
from polscale.core.tables import Table
from polscale.core.values import as_labels, without_missing
from polscale.members.legislators import EARLIEST_YEAR, Legislator, Term
from polscale.members.names import state_code

_GENDERS = {"f": "F", "female": "F", "m": "M", "male": "M"}


def is_voteview(table: Table) -> bool:
    if not (table.find("bioname") or table.find("last_name")):
        raise InputError(
            f'{table.name} is not a member file: it has neither Voteview\'s column "bioname" nor '
            'congress-legislators\' "last_name". `polscale hearings members` downloads them.'
        )
    return table.find("bioname") is not None


def add_legislators(people: dict[str, Legislator], table: Table) -> int:
    """Add each person's names and last seat. Returns how many rows name nobody."""
    born = table.dates(table.require("birthday")).dt.year
    rows = zip(
        born.fillna(0).astype(int).tolist(),
        _cells(table, "bioguide_id", str.upper),
        _cells(table, "type", chamber_label, "rep or sen"),
        _cells(table, "state", _state, "a state"),
        _cells(table, "party", party_label),
        _cells(table, "gender", lambda cell: _GENDERS.get(cell.lower()), "F or M"),
        *(_names(table, name) for name in ("last_name", "first_name", "middle_name", "nickname")),
        strict=True,
    )
    nameless = 0
    for year, key, chamber, state, party, gender, last, first, *others in rows:
        if 0 < year < EARLIEST_YEAR - 50:
            continue
        if not (key and last):
            nameless += 1
            continue
        person = people.setdefault(key, Legislator(key, f"{first or ''} {last}".strip(), gender=gender))
        person.add_name(last, first, *others)
        if year and chamber and state:
            person.last_term = Term(chamber, state, date(year + 25, 1, 1), date(year + 101, 1, 1), party)
    return nameless


def add_voteview(people: dict[str, Legislator], table: Table) -> int:
    """Add a row for each Congress that a person served in. Returns how many rows say too little."""
    rows = zip(
        _cells(table, "congress", _opening_year, "the number of a Congress"),
        _cells(table, "bioguide_id", str.upper),
        _names(table, "bioname"),
        _cells(table, "chamber", _chamber, "House, Senate or President"),
        _cells(table, "state_abbrev", _state, "a state"),
        _cells(table, "party_code", party_label),
        strict=True,
    )
    incomplete = 0
    for year, key, name, chamber, state, party in rows:
        if chamber == "president" or (year and year < EARLIEST_YEAR):
            continue
        if not (year and key and name and chamber and state):
            incomplete += 1
            continue
        if key not in people or not people[key].rows:
            last, _, given = name.partition(",")
            people.setdefault(key, Legislator(key, " ".join([*given.split()[:1], last.title()])))
            people[key].add_name(last, given)
        people[key].rows.append(Term(chamber, state, date(year, 1, 3), date(year + 2, 1, 2), party))
    return incomplete


def _names(table: Table, name: str) -> list[str | None]:
    return table.labels(table.require(name)).to_numpy(object, na_value=None).tolist()


def _cells(table: Table, name: str, read: Callable[[str], Any], wanted: str = "") -> list[Any]:
    """What `read` makes of each cell, with None for an empty one. Each distinct cell is read once."""
    header = table.require(name)
    codes, cells = table.frame[header].factorize()
    labels = without_missing(as_labels(pd.Series(cells))).to_numpy(object, na_value=None)
    values = [label and read(label) for label in labels]
    for code, (label, value) in enumerate(zip(labels, values, strict=True)):
        if label and value is None:
            where = f'{table.name}, column "{header}", row {np.argmax(codes == code) + 1}'
            raise InputError(f'{where}: "{label[:60]}" is not {wanted}. Correct it.')
    return np.array([*values, None], object)[codes].tolist()


def _chamber(cell: str) -> str | None:
    return "president" if cell.lower() == "president" else chamber_label(cell)


def _state(cell: str) -> str | None:
    """The files also have codes for former territories, and USA for a president."""
    return state_code(cell) or (cell.upper() if cell.isalpha() and len(cell) <= 3 else None)


def _opening_year(cell: str) -> int | None:
    number = re.fullmatch(r"([1-9]\d{0,2})(?:[.,]0+|st|nd|rd|th)?", cell.lower())
    return 1787 + 2 * int(number[1]) if number else None
