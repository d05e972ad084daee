"""A user's own answers to who a label is."""

from collections.abc import Callable, Mapping, Sequence
from datetime import date
from typing import Any, NamedTuple

import pandas as pd

from polscale.core.errors import InputError, listing
from polscale.core.tables import Table
from polscale.core.values import without_missing
from polscale.hearings.attribute import Verdict
from polscale.hearings.cast import Person, seated
from polscale.members.legislators import Legislators
from polscale.members.names import Words, name_words

ROLES = ("member", "witness", "staff", "unknown")


class Correction(NamedTuple):
    """`row` counts from 1. A missing hearing_id, congress or turn matches any."""

    row: int
    hearing_id: str | None
    congress: int | None
    turn: int | None
    role: str
    bioguide_id: str | None
    speaker: str | None


Corrections = dict[Words, list[Correction]]


def read_corrections(table: Table, legislators: Legislators) -> Corrections:
    """Each label's corrections, the narrowest first. A row that is not filled in corrects nothing."""
    labels = table.labels(table.require("speaker_label"))
    if not (table.find("bioguide_id") or table.find("role")):
        raise InputError(f'{table.name} needs a column "bioguide_id" or "role" to say who each label is.')

    corrections: Corrections = {}
    rows = zip(labels, *(_column(table, name) for name in Correction._fields[1:]), strict=True)
    for row, (label, hearing_id, congress, turn, role, key, speaker) in enumerate(rows, 1):
        if not (role or key):
            continue
        where, role, key = f"{table.name}, row {row}", (role or "member").lower(), key and key.upper()
        if pd.isna(label):
            raise InputError(f"{where} has no speaker_label.")
        if role not in ROLES:
            raise InputError(f'{where}: the role is "{role}", and must be one of {listing(ROLES)}.')
        if turn is not None and hearing_id is None:
            raise InputError(f"{where} gives a turn, so it needs a hearing_id too.")
        if key and role != "member":
            raise InputError(f"{where} gives a bioguide_id to a {role}. Leave one of the two empty.")
        if key and key not in legislators.by_id:
            remedy = "Check the id." if legislators else "Pass --members."
            raise InputError(f"{where}: {key} is not in the member files. {remedy}")
        new = Correction(row, hearing_id, congress, turn, role, key, speaker)
        same = corrections.setdefault(name_words(label), [])
        if clash := next((old for old in same if old[1:4] == new[1:4] and old[4:] != new[4:]), None):
            raise InputError(f'{where} contradicts row {clash.row} on "{label}". Keep one.')
        same.append(new)
        same.sort(key=lambda item: (item.turn is None, item.hearing_id is None, item.congress is None))
    return corrections


def _column(table: Table, name: str) -> list[Any]:
    if (header := table.find(name)) is None:
        return [None] * len(table.frame)
    if name not in ("congress", "turn"):
        return without_missing(table.labels(header)).to_numpy(object, na_value=None).tolist()
    numbers = table.counts(header)
    if (odd := numbers.notna() & ~((numbers % 1 == 0) & (numbers > 0))).any():
        raise InputError(f"{table.name}, row {odd.argmax() + 1}: the {name} must be a whole number from 1.")
    return [None if pd.isna(number) else int(number) for number in numbers]


def apply_corrections(
    corrections: Corrections,
    turns: Mapping[str, Sequence[Any]],
    verdicts: list[Verdict],
    legislators: Legislators,
    listed: Callable[[int], list[Person]] = lambda _: [],
) -> list[int]:
    """Overrule `verdicts`, and give the rows that did. `listed` gives the members at a turn's sitting."""
    used = set()
    places = zip(*(turns[name] for name in ("speaker_label", "hearing_id", "congress", "turn")), strict=True)
    for index, place in enumerate(places if corrections else ()):
        item = _correction_for(corrections, *place)
        if item and (verdict := _corrected(item, legislators, turns["date"][index], listed(index))):
            verdicts[index] = verdict
            used.add(item.row)
    return sorted(used)


def _correction_for(
    corrections: Corrections, label: str, hearing_id: str, congress: int | None, turn: int
) -> Correction | None:
    for item in corrections.get(name_words(label), ()):
        if (
            item.hearing_id in (None, hearing_id)
            and item.congress in (None, congress)
            and item.turn in (None, turn)
        ):
            return item
    return None


def _corrected(
    item: Correction, legislators: Legislators, day: date | None, listed: list[Person]
) -> Verdict | None:
    """The verdict that a correction gives, or None if its member was not in Congress that day."""
    if item.role == "unknown":
        return Verdict("unknown", None, "set to unknown by a correction")
    if item.bioguide_id is None:
        return Verdict(item.role, Person(item.speaker or "", (), item.role, "correction"))
    seat = day and legislators.seat_by_id(item.bioguide_id, day)
    if not seat:
        return None
    person = seated(seat, "correction")
    for other in listed:
        if other.seat == seat:
            person.chair, person.ranking, person.on_committee = other.chair, other.ranking, other.on_committee
    return Verdict("member", person)
