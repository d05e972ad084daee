"""Who held each chamber on each day, and the members whose side a party code does not tell."""

from collections import Counter
from collections.abc import Iterable
from datetime import date

# The day on which each majority began. The Senate of 2001 and of 2021 turned on the Vice President's vote.
_MAJORITIES = {
    "house": "1955-01-03 D, 1995-01-03 R, 2007-01-03 D, 2011-01-03 R, 2019-01-03 D, 2023-01-03 R",
    "senate": "1955-01-03 D, 1981-01-03 R, 1987-01-03 D, 1995-01-03 R, 2001-01-03 D, 2001-01-20 R, "
    "2001-06-06 D, 2003-01-03 R, 2007-01-03 D, 2015-01-03 R, 2021-01-20 D, 2025-01-03 R",
}
KNOWN_UNTIL = date(2027, 1, 3)
SEATS = {"house": 435, "senate": 100}

# A first party, then each change. `I/D` is an independent who caucuses with the Democrats.
# Voteview gives neither the day of a change nor the caucus.
_AFFILIATIONS = {
    "S000320": "D, 1994-11-09 R",  # Shelby
    "C000077": "D, 1995-03-03 R",  # Campbell
    "D000168": "D, 1995-04-10 R",  # Deal
    "L000119": "D, 1995-06-26 R",  # Laughlin
    "T000058": "D, 1995-08-08 R",  # Tauzin
    "P000066": "D, 1995-11-10 R",  # Parker
    "H000390": "D, 1995-12-01 R",  # Hayes
    "F000257": "R, 1999-07-17 D",  # Forbes
    "G000280": "D, 2000-01-27 I/R, 2002-08-01 R",  # Goode
    "M000206": "D, 2000-07-27 R",  # Martinez
    "J000072": "R, 2001-06-06 I/D",  # Jeffords
    "H000067": "D, 2004-01-05 R",  # Hall
    "A000361": "D, 2004-08-09 R",  # Alexander
    "L000304": "D, 2007-01-03 I/D",  # Lieberman
    "S000709": "R, 2009-04-30 D",  # Specter
    "G000557": "D, 2009-12-22 R",  # Griffith
    "A000367": "R, 2019-07-04 I, 2020-05-01 Libertarian",  # Amash
    "V000133": "D, 2019-12-19 R",  # Van Drew
    "M001201": "R, 2020-12-14 I",  # Mitchell
    "S001191": "D, 2022-12-09 I/D",  # Sinema
    "M001183": "D, 2024-05-31 I/D",  # Manchin
    "S000033": "I/D",  # Sanders
    "K000383": "I/D",  # King
    "F000351": "I/D",  # Frazer
    "A000359": "Popular Democrat/D",  # Acevedo-Vila
}


def majority_party(chamber: str, day: date) -> str | None:
    """D or R, or None outside the years that the table covers."""
    return _in_force(_MAJORITIES[chamber].split(", "), day, None) if day < KNOWN_UNTIL else None


def dated_affiliation(bioguide_id: str, day: date) -> tuple[str, str | None] | None:
    """The party and caucus, on a day, of a member who changed party or had none."""
    if bioguide_id not in _AFFILIATIONS:
        return None
    first, *changes = _AFFILIATIONS[bioguide_id].split(", ")
    party, _, caucus = str(_in_force(changes, day, first)).partition("/")
    return party, caucus or None


def counted_majority(chamber: str, sides: Iterable[str | None]) -> str | None:
    """The caucus that surely has over half the seats, given the side of each voting member.

    Members beyond the number of seats replaced others, and may all be the leader's. So a tie, which the
    Vice President breaks, and a list that is out of date both give None.
    """
    counts = Counter(sides)
    doubtful = max(0, counts.total() - SEATS[chamber])
    return next((side for side in "DR" if 2 * (counts[side] - doubtful) > SEATS[chamber]), None)


def _in_force(changes: list[str], day: date, before: str | None) -> str | None:
    return next((change[11:] for change in reversed(changes) if change[:10] <= day.isoformat()), before)
