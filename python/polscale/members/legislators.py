"""Legislators, and what was true of each on a given day."""

from bisect import bisect_right
from collections import defaultdict
from collections.abc import Iterable
from dataclasses import dataclass, field
from datetime import date, timedelta
from functools import cache
from typing import NamedTuple

from polscale.core.congress import congress_on
from polscale.members.control import counted_majority, dated_affiliation, majority_party
from polscale.members.names import TERRITORIES, Words, is_misprint, name_words, readings, same_given

# No transcript is older, and leaving out earlier careers makes the files quick to load.
EARLIEST_YEAR = 1935


class Term(NamedTuple):
    """A stretch of service in one party. `end` is its last day."""

    chamber: str
    state: str
    start: date
    end: date
    party: str | None
    caucus: str | None = None

    @property
    def congresses(self) -> range:
        return _congresses(self.start, self.end)


@cache
def _congresses(start: date, end: date) -> range:
    # A term that ends on 3 January belongs to the Congress that ends that day.
    return range(congress_on(start), congress_on(max(start, end - timedelta(1))) + 1)


@dataclass(eq=False)
class Legislator:
    """`terms` have exact days; `rows` are Voteview's, by Congress; `last_term` is all that a CSV tells."""

    bioguide_id: str
    name: str
    surnames: set[str] = field(default_factory=set)
    surname_parts: set[str] = field(default_factory=set)
    given: set[str] = field(default_factory=set)
    gender: str | None = None
    terms: list[Term] = field(default_factory=list)
    rows: list[Term] = field(default_factory=list)
    last_term: Term | None = None

    def add_name(self, surname: str, *given: str | None) -> None:
        words = name_words(surname)
        self.surnames.add("".join(words))
        self.surname_parts.update(word for word in words if len(word) > 2)
        self.given.update(word for name in given if name for word in name_words(name))


@dataclass(frozen=True)
class Seat:
    """A legislator on one day, when the party `majority` held the chamber.

    `minority` is None for a member of neither caucus. `seniority` counts Congresses in this chamber, the
    present one included.
    """

    legislator: Legislator
    chamber: str
    state: str
    party: str | None
    majority: str | None
    minority: bool | None
    seniority: int | None


class Legislators:
    """Finds who sat on a day by id, by surname, or by name and state. `skipped` counts unusable rows."""

    def __init__(self, people: Iterable[Legislator] = (), skipped: int = 0) -> None:
        self.skipped = skipped
        self.by_id = {person.bioguide_id: person for person in people}
        self._by_surname: dict[str, list[Legislator]] = defaultdict(list)
        self._by_state: dict[tuple[int, str], set[Legislator]] = defaultdict(set)
        self._first_row: dict[str, date] = {}
        self._careers: dict[tuple[Legislator, str], list[int] | None] = {}
        self._counted: dict[tuple[str, date], str | None] = {}
        for person in self.by_id.values():
            for surname in person.surnames | person.surname_parts:
                self._by_surname[surname].append(person)
            for term in person.terms or person.rows:
                for congress in term.congresses:
                    self._by_state[congress, term.state].add(person)
            for row in person.rows:
                self._first_row[row.chamber] = min(row.start, self._first_row.get(row.chamber, date.max))

    def __bool__(self) -> bool:
        return bool(self.by_id)

    def seat(self, person: Legislator, day: date, chamber: str | None = None) -> Seat | None:
        """The seat that a legislator held on a day, if any."""
        rows, terms = (
            [term for term in terms if term.start <= day <= term.end and chamber in (None, term.chamber)]
            for terms in (person.rows, person.terms)
        )
        # An old copy of the term file does not know of later service, which Voteview may.
        if not terms and person.terms and person.terms[0].start <= day <= person.terms[-1].end:
            return None
        if not terms and (len({row.chamber for row in rows}) != 1 or _left_early(person, day)):
            return None
        term = terms[-1] if terms else rows[-1]
        parties = {row.party for row in rows if row.chamber == term.chamber}
        party = term.party if terms or len(parties) == 1 else None
        if party == "I" and not term.caucus and parties in ({"D"}, {"R"}) and term.end >= rows[-1].end:
            party = parties.pop()
        return self._seat(person, term._replace(party=party), day, self._seniority(person, term.chamber, day))

    def named(self, words: Words, day: date, chamber: str | None = None) -> list[Seat]:
        """Those sitting whose surname, or given name and surname, this is."""
        for given, surname in readings(words):
            people = [
                person
                for person in self._by_surname.get(surname, ())
                if not given or same_given(given, person.given)
            ]
            seats = [seat for person in people if (seat := self.seat(person, day, chamber))]
            if seats:
                return [seat for seat in seats if surname in seat.legislator.surnames] or seats
        return []

    def from_state(self, words: Words, state: str, day: date, chamber: str | None) -> Seat | None:
        """The one member from a state with this full name, which may be misprinted or since changed."""
        surnames = {surname for _, surname in readings(words)}
        delegation = self._by_state.get((congress_on(day), state), set())
        tests = (
            lambda person: not surnames.isdisjoint(person.surnames),
            lambda person: not person.surname_parts.isdisjoint(words[1:]) and _shares_given(words, person),
            lambda person: (
                _shares_given(words, person)
                and any(is_misprint(word, of) for word in surnames for of in person.surnames)
            ),
        )
        for test in tests:
            seats = [seat for person in filter(test, delegation) if (seat := self.seat(person, day, chamber))]
            if len(seats) > 1:
                seats = [seat for seat in seats if _shares_given(words, seat.legislator)]
            if seats:
                return seats[0] if len(seats) == 1 else None
        return self._undated(words, state, day, chamber)

    def seat_by_id(self, bioguide_id: str, day: date) -> Seat | None:
        person = self.by_id.get(bioguide_id)
        return (self.seat(person, day) or self._undated_seat(person, day)) if person else None

    def _undated_seat(self, person: Legislator, day: date) -> Seat | None:
        """The seat of someone known to be a member, whose terms the files do not give."""
        term = person.last_term
        if term is None or person.terms or not term.start <= day <= term.end:
            return None
        # Voteview lists every voting member, but a Delegate only now and then.
        if person.rows and term.state not in TERRITORIES:
            return None
        return self._seat(person, term, day, None)

    def majority(self, chamber: str, day: date) -> str | None:
        """The party that held a chamber: from the built-in table, or else by a count of the member files."""
        if known := majority_party(chamber, day):
            return known
        if (chamber, day) not in self._counted:
            self._counted[chamber, day] = self.count_majority(chamber, day)
        return self._counted[chamber, day]

    def count_majority(self, chamber: str, day: date) -> str | None:
        """The party that the files show with over half the seats on a day, if any."""
        # On its last day a term is already its successor's.
        people = self.by_id.values()
        terms = {(one, term) for one in people for term in one.terms if term.start <= day < term.end}
        rows = {(one, row) for one in people for row in one.rows if row.start <= day <= row.end}
        for sitting in (terms, rows):
            voting = (
                held for held in sitting if held[1].chamber == chamber and held[1].state not in TERRITORIES
            )
            if party := counted_majority(chamber, (_affiliation(*held, day)[1] for held in voting)):
                return party
        return None

    def _seat(self, person: Legislator, term: Term, day: date, seniority: int | None) -> Seat:
        (party, side), majority = _affiliation(person, term, day), self.majority(term.chamber, day)
        minority = side != majority if majority and side in ("D", "R") else None
        return Seat(person, term.chamber, term.state, party, majority, minority, seniority)

    def _undated(self, words: Words, state: str, day: date, chamber: str | None) -> Seat | None:
        seats = [
            seat
            for _, surname in readings(words)
            for person in self._by_surname.get(surname, ())
            if surname in person.surnames
            and _shares_given(words, person)
            and (seat := self._undated_seat(person, day))
            and seat.state == state
            and chamber in (None, seat.chamber)
        ]
        return seats[0] if len(seats) == 1 else None

    def _seniority(self, person: Legislator, chamber: str, day: date) -> int | None:
        if (person, chamber) not in self._careers:
            self._careers[person, chamber] = self._career(person, chamber)
        career = self._careers[person, chamber]
        return None if career is None else bisect_right(career, congress_on(day))

    def _career(self, person: Legislator, chamber: str) -> list[int] | None:
        """The Congresses served in a chamber, in order."""
        terms = [term for term in person.terms + person.rows if term.chamber == chamber]
        # Without terms, a career that is under way when Voteview's table starts has an unknown length.
        cut_off = min(term.start for term in terms) == self._first_row.get(chamber)
        if not person.terms and (cut_off or terms[0].state in TERRITORIES):
            return None
        return sorted({congress for term in terms for congress in term.congresses})


def _left_early(person: Legislator, day: date) -> bool:
    return bool(person.terms) and congress_on(day) in (
        person.terms[0].congresses[0],
        person.terms[-1].congresses[-1],
    )


def _shares_given(words: Words, person: Legislator) -> bool:
    return same_given(words[:-1], person.given)


def _affiliation(person: Legislator, term: Term, day: date) -> tuple[str | None, str | None]:
    """A member's party on a day, and the party with which they caucus."""
    party, caucus = dated_affiliation(person.bioguide_id, day) or (term.party, term.caucus)
    return party, caucus or party
