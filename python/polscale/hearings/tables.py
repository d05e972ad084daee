"""The columns of the tables, and the step from verdicts and paragraphs to rows."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, field
from itertools import chain
from typing import Any

import numpy as np
import pyarrow as pa

from polscale.corpus.sentences import split_paragraph
from polscale.hearings.attribute import NOT_IN_FILES, Verdict

NO_MAJORITY = "majority unknown"

_TEXT, _COUNT, _FLAG, _DAY = pa.large_string(), pa.int32(), pa.bool_(), pa.date32()

HEARINGS = pa.schema(
    {"hearing_id": _TEXT, "congress": _COUNT, "chamber": _TEXT, "committee": _TEXT, "date": _DAY}
    | {"title": _TEXT, "subcommittee": _TEXT, "joint_with": _TEXT, "n_sittings": _COUNT, "n_turns": _COUNT}
    | {"file": _TEXT}
)
FILES = pa.schema({"file": _TEXT, "hearing_id": _TEXT, "status": _TEXT, "problem": _TEXT, "sha256": _TEXT})
SPEAKER = pa.schema(
    {"role": _TEXT, "speaker": _TEXT, "bioguide_id": _TEXT, "party": _TEXT, "minority": _FLAG, "state": _TEXT}
    | {"gender": _TEXT, "seniority": _COUNT, "chair": _FLAG, "ranking_member": _FLAG, "on_committee": _FLAG}
    | {"basis": _TEXT, "reason": _TEXT}
)
TURNS = pa.schema(
    [
        *pa.schema({"hearing_id": _TEXT, "turn": _COUNT, "congress": _COUNT, "chamber": _TEXT}),
        *pa.schema({"committee": _TEXT, "date": _DAY, "speaker_label": _TEXT}),
        *list(SPEAKER)[:5],
        pa.field("text", _TEXT),
        *list(SPEAKER)[5:],
        *pa.schema({"prepared": _FLAG, "line": _COUNT}),
    ]
)
SENTENCES = pa.schema({"hearing_id": _TEXT, "turn": _COUNT, "sentence": _COUNT, "text": _TEXT})


@dataclass
class Counts:
    """What run.json counts, for one transcript or for many. Corrections are known by their rows."""

    dropped: Counter[str] = field(default_factory=Counter)
    roster_check: Counter[str] = field(default_factory=Counter)
    corrections_used: list[int] = field(default_factory=list)
    n_sentences: int = 0

    def add(self, other: "Counts") -> None:
        self.dropped.update(other.dropped)
        self.roster_check.update(other.roster_check)
        self.corrections_used = sorted({*self.corrections_used, *other.corrections_used})
        self.n_sentences += other.n_sentences


def speaker_row(verdict: Verdict, has_files: bool) -> tuple[Any, ...]:
    """The values of the SPEAKER columns."""
    person = verdict.person
    if person is None:
        return (verdict.role, *[None] * 11, verdict.reason)
    seat, offices = person.seat, (person.chair, person.ranking, person.on_committee, person.basis)
    if seat is None:
        unlisted = has_files and verdict.role == "member" and person.basis != "correction"
        printed = (person.name or None, None, None, person.roster_minority, person.state, None, None)
        return (verdict.role, *printed, *offices, NOT_IN_FILES if unlisted else None)
    known = seat.legislator
    minority = person.roster_minority if seat.minority is None else seat.minority
    facts = (known.name, known.bioguide_id, seat.party, minority, seat.state, known.gender, seat.seniority)
    return (verdict.role, *facts, *offices, None)


def check_sides(verdicts: Sequence[Verdict]) -> Counter[str]:
    """How many turns' rosters agree and disagree with the member files, or have no majority to check."""
    counts: Counter[str] = Counter()
    for verdict, count in Counter(verdicts).items():
        if not ((person := verdict.person) and (seat := person.seat)):
            continue
        if seat.majority is None:
            counts[NO_MAJORITY] += count
        elif person.roster_minority is not None:
            counts["agree" if person.roster_minority == seat.minority else "disagree"] += count
    return counts


def turn_table(columns: dict[str, Any], verdicts: Sequence[Verdict], has_files: bool) -> pa.Table:
    """The turns table, from each turn's verdict and its other columns."""
    positions: dict[Verdict, int] = {}
    index = pa.array([positions.setdefault(verdict, len(positions)) for verdict in verdicts], _COUNT)
    rows = [speaker_row(verdict, has_files) for verdict in positions]
    for number, column in enumerate(SPEAKER):
        columns[column.name] = pa.array([row[number] for row in rows], column.type).take(index)
    return pa.Table.from_pydict(columns, TURNS)


def sentence_table(turns: pa.Table, paragraphs: Sequence[Sequence[str]]) -> pa.Table:
    """The sentences of each turn, given its paragraphs."""
    sentences = [
        split_paragraph(parts[0])
        if len(parts) == 1
        else list(chain.from_iterable(map(split_paragraph, parts)))
        for parts in paragraphs
    ]
    counts = np.fromiter(map(len, sentences), np.int64, len(sentences))
    owners = np.repeat(np.arange(len(counts)), counts)
    numbers = np.arange(len(owners)) - (np.cumsum(counts) - counts)[owners] + 1
    keys = [turns[name].take(owners) for name in ("hearing_id", "turn")]
    return pa.table(
        [*keys, pa.array(numbers, _COUNT), pa.array(list(chain(*sentences)), _TEXT)], schema=SENTENCES
    )
