"""One transcript, from its bytes to its rows."""

import hashlib
import re
from dataclasses import dataclass, field
from itertools import groupby
from typing import Any, NamedTuple

import pyarrow as pa

from polscale.core.errors import InputError
from polscale.hearings.attribute import Verdict, attribute
from polscale.hearings.cast import Cast
from polscale.hearings.corrections import Corrections, apply_corrections
from polscale.hearings.cover import Cover, describes, read_cover
from polscale.hearings.mods import Mods, read_mods
from polscale.hearings.prepared import prepared_statements
from polscale.hearings.roster import (
    listings_in,
    listings_in_contents,
    listings_of_panels,
    read_attendance,
    read_rosters,
    staff_in,
)
from polscale.hearings.sources import Source, plain_text, read_source
from polscale.hearings.tables import SENTENCES, TURNS, Counts, check_sides, sentence_table, turn_table
from polscale.hearings.turns import Proceedings, Turn, read_proceedings
from polscale.members.legislators import Legislators
from polscale.members.read import read_legislators


class Options(NamedTuple):
    """`member_files` are absolute paths with their checksums."""

    member_files: tuple[tuple[str, str], ...]
    corrections: Corrections
    prepared: bool


@dataclass
class Parsed:
    """What became of one file. `hearing` is its row in that table, or None if it could not be parsed.

    `checksums` are the transcript's and its MODS record's. `fingerprint` is the same for two copies of a
    hearing, however saved.
    """

    file: str
    checksums: list[str] = field(default_factory=list)
    problem: str | None = None
    fingerprint: str = ""
    hearing: dict[str, Any] | None = None
    turns: pa.Table = field(default_factory=TURNS.empty_table)
    sentences: pa.Table = field(default_factory=SENTENCES.empty_table)
    counts: Counts = field(default_factory=Counts)


def parse_source(source: Source, options: Options) -> Parsed:
    """Parse one file. Whatever is wrong with it is that file's problem, and never the run's."""
    legislators, checksums = read_legislators(options.member_files), []
    try:
        contents = read_source(source)
        checksums = contents.checksums()
        parsed = _parse(source.name, plain_text(contents.transcript), contents.mods, legislators, options)
    except MemoryError:
        raise
    except Exception as error:
        problem = str(error) if isinstance(error, InputError) else f"{type(error).__name__}: {error}"
        parsed = Parsed(source.name, problem=problem)
    parsed.checksums = checksums
    return parsed


def _parse(file: str, text: str, record: bytes | None, legislators: Legislators, options: Options) -> Parsed:
    proceedings = read_proceedings(text)
    front = text[: proceedings.sittings[0].start] if proceedings.sittings else text[:30_000]
    mods, problem = _mods(record, front)
    cover = read_cover(front, [sitting.dateline for sitting in proceedings.sittings], mods)
    if bool(cover.chamber) + bool(cover.congress) + bool(proceedings.turns) < 2:
        raise InputError("it is empty" if not text.strip() else "it has no cover or dateline of a hearing")
    fingerprint = _fingerprint(proceedings.turns, cover, text)
    turns = proceedings.turns
    if options.prepared:
        turns = sorted(turns + prepared_statements(proceedings), key=lambda turn: turn.start)

    hearing_id = mods.hearing_id or _hearing_id(file, cover, fingerprint)
    shared = {"hearing_id": hearing_id, "congress": cover.congress, "chamber": cover.chamber}
    shared["committee"] = next(iter(cover.committees), None)
    columns: dict[str, Any] = {name: [value] * len(turns) for name, value in shared.items()}
    columns |= {
        "turn": list(range(1, len(turns) + 1)),
        "date": [cover.dates[turn.sitting] for turn in turns],
        "speaker_label": [turn.label for turn in turns],
        "text": [" ".join(turn.paragraphs) for turn in turns],
        "prepared": [turn.prepared for turn in turns],
        "line": _line_numbers(text, turns),
    }
    casts = _casts(text, proceedings, turns, cover, mods, legislators)
    verdicts = _verdicts(turns, casts)
    used = apply_corrections(
        options.corrections,
        columns,
        verdicts,
        legislators,
        lambda index: casts[turns[index].sitting].members.all,
    )
    rows = turn_table(columns, verdicts, bool(legislators))
    sentences = sentence_table(rows, [turn.paragraphs for turn in turns])
    hearing = shared | {
        "date": cover.dates[0],
        "title": cover.title,
        "subcommittee": cover.subcommittee,
        "joint_with": " ".join(cover.committees[1:]) or None,
        "n_sittings": len({turn.sitting for turn in proceedings.turns}),
        "n_turns": len(turns),
        "file": file,
    }
    counts = Counts(proceedings.dropped, check_sides(verdicts), used, len(sentences))
    return Parsed(file, [], problem, fingerprint, hearing, rows, sentences, counts)


def _mods(record: bytes | None, front: str) -> tuple[Mods, str | None]:
    """The MODS record, or an empty one and the reason that it was not used."""
    try:
        mods = read_mods(record) if record else Mods()
    except ValueError as error:
        return Mods(), f"its MODS file cannot be read and was not used: {error}"
    if not describes(mods, front):
        return Mods(), "its MODS file describes another hearing and was not used"
    return mods, None


def _fingerprint(turns: list[Turn], cover: Cover, text: str) -> str:
    words = "".join(paragraph for turn in turns for paragraph in turn.paragraphs) or text[text.find("[") :]
    # Copies differ in their spacing and in how they spell what is not ASCII.
    letters = f"{cover.dates[0]}{words}".encode("ascii", "ignore").translate(None, b" \n")
    return hashlib.sha256(letters).hexdigest()


def _hearing_id(file: str, cover: Cover, fingerprint: str) -> str:
    """Jacket numbers get misprinted, so a GPO id in the name of the file wins if it fits the cover."""
    series = "[hsj]" if cover.chamber in (None, "joint") else str(cover.chamber)[0]
    named = re.search(rf"CHRG-{cover.congress}{series}hrg\d+(?=[^/\\]*$)", file)
    return named[0] if named else cover.hearing_id or f"{cover.congress}-{cover.chamber}-{fingerprint[:10]}"


def _casts(
    text: str, proceedings: Proceedings, turns: list[Turn], cover: Cover, mods: Mods, legislators: Legislators
) -> dict[int, Cast]:
    if not turns:
        return {}
    front = text[: proceedings.sittings[0].start]
    rosters, staff, contents = read_rosters(front), staff_in(front), listings_in_contents(front)
    casts, panels = {}, listings_of_panels(text)
    for number, own in groupby(turns, lambda turn: turn.sitting):
        cast = casts[number] = Cast(
            legislators, cover.dates[number], None if cover.chamber == "joint" else cover.chamber
        )
        cast.add_rosters(rosters, cover.subcommittee)
        cast.add_mods_members(mods.members)
        cast.add_attendance(read_attendance(proceedings.sittings[number].preamble))
        cast.add_listings(contents, "contents")
        for turn in own:
            if turn.heading:
                cast.add_listings(listings_in(turn.heading), "contents" if turn.prepared else "heading")
        cast.add_listings(listings_in("\n\n".join(mods.witnesses)), "MODS")
        cast.add_listings(panels, "contents")
        for name in staff:
            cast.add_other(cast.staff, name, "staff", "staff list")
    return casts


def _verdicts(turns: list[Turn], casts: dict[int, Cast]) -> list[Verdict]:
    """Speech is judged apart from prepared statements, so that keeping those changes nothing else."""
    verdicts: dict[int, Verdict] = {}
    groups: dict[tuple[int, bool], list[int]] = {}
    for index, turn in enumerate(turns):
        groups.setdefault((turn.sitting, turn.prepared), []).append(index)
    for (sitting, _), indices in groups.items():
        verdicts.update(
            zip(indices, attribute([turns[index] for index in indices], casts[sitting]), strict=True)
        )
    return [verdicts[index] for index in range(len(turns))]


def _line_numbers(text: str, turns: list[Turn]) -> list[int | None]:
    lines: list[int | None] = []
    line, position = 1, 0
    for turn in turns:
        line, position = line + text.count("\n", position, turn.start), turn.start
        lines.append(None if turn.prepared else line)
    return lines
