"""Who the speakers of a user's table are. With no roster, a surname alone makes nobody a member."""

import re
from collections import defaultdict
from collections.abc import Sequence
from datetime import date
from functools import cache
from typing import NamedTuple

from polscale.core.congress import party_label
from polscale.hearings.attribute import NOT_IN_FILES, Verdict, nameless_verdict, of_gender, verdict_for
from polscale.hearings.cast import Cast, Person, seated
from polscale.hearings.labels import Label, parse_label
from polscale.members.legislators import Legislators, Seat
from polscale.members.names import STATES, is_called, name_words, readings, state_code

ONLY_A_SURNAME = "a member has this surname, and so may a witness"
MEMBER_ROLES = ("member", "legislator", "politician", "representative", "senator", "ranking member")

_PRESIDING = (
    *("come to order", "without objection", "i ask unanimous consent", "reclaiming my time"),
    *("recognize the gentle", "recognizes the gentle", "recognize myself", "gentleman yields"),
)
# Witnesses say each of these now and then, above all those who were once in Congress.
_HABITS = (
    ("i yield", "i will yield", "i would yield"),
    ("my district", "my congressional district", "my constituents"),
    ("our witnesses", "the witnesses", "the panel"),
)


class Speaker(NamedTuple):
    """What a row says of who spoke. The fields are named as the columns are."""

    speaker_label: str
    date: date | None
    chamber: str | None
    state: str | None
    party: str | None
    role: str | None
    bioguide_id: str | None


def judge_speakers(
    hearings: Sequence[str], speakers: Sequence[Speaker], texts: Sequence[str], legislators: Legislators
) -> list[Verdict]:
    """A verdict for each row, from what the row says and, if need be, from the talk at its hearing."""
    rows: dict[str, list[int]] = defaultdict(list)
    for row, hearing in enumerate(hearings):
        rows[hearing].append(row)
    verdicts: dict[int, Verdict] = {}
    for own in rows.values():
        found = _judge_hearing([speakers[row] for row in own], [texts[row] for row in own], legislators)
        verdicts.update(zip(own, found, strict=True))
    return [verdicts[row] for row in range(len(speakers))]


def _judge_hearing(speakers: list[Speaker], texts: list[str], legislators: Legislators) -> list[Verdict]:
    turns: dict[Speaker, list[int]] = defaultdict(list)
    for turn, speaker in enumerate(speakers):
        turns[speaker].append(turn)
    says_senator = any(speaker.speaker_label.lower().startswith("senator ") for speaker in turns)
    talk = cache(lambda: " ".join(texts).lower())
    verdicts = {}
    for speaker, own in turns.items():
        label = _label(speaker)
        verdict = _by_name(speaker, label, says_senator, legislators)
        seats = [person.seat for person in verdict.rivals or [verdict.person] if person and person.seat]
        if seats and not any(
            _row_vouches(speaker, label, seat) or _talk_vouches(label, seat, own, texts, talk())
            for seat in seats
        ):
            verdict = Verdict("unknown", None, ONLY_A_SURNAME)
        verdicts[speaker] = verdict
    return [verdicts[speaker] for speaker in speakers]


def _label(speaker: Speaker) -> Label:
    last, comma, first = speaker.speaker_label.partition(",")
    label = parse_label(
        f"{first} {last}" if comma and name_words(first) else speaker.speaker_label.rstrip(".:")
    )
    return label._replace(state=label.state or (state_code(speaker.state) if speaker.state else None))


def _by_name(speaker: Speaker, label: Label, says_senator: bool, legislators: Legislators) -> Verdict:
    role, day = speaker.role, speaker.date
    if role in ("witness", "staff"):
        return Verdict(role, Person("", (), role, "input"))
    if day is None:
        return Verdict("unknown", None, "the row has no date")
    if key := _bioguide_id(speaker):
        seat = legislators.seat_by_id(key, day)
        return verdict_for([seated(seat, "input")]) if seat else Verdict("member", None, NOT_IN_FILES)
    if verdict := nameless_verdict(label):
        return verdict
    if label.kind == "office":
        return Verdict("witness", Person("", (), "witness", "title"))
    if not legislators:
        member = label.kind == "member" or role in MEMBER_ROLES
        return Verdict("member" if member else "unknown", None, "no member files were given")
    if says_senator and label.kind == "courtesy" and role not in MEMBER_ROLES:
        return Verdict("unknown", None, "senators are called Senator in this hearing")
    chamber = label.chamber or (speaker.chamber if speaker.chamber != "joint" else None)
    seats = Cast(legislators, day, chamber).sitting_members(label, chamber)
    people = of_gender([seated(seat, "name") for seat in seats], label)
    return verdict_for(people) if people else Verdict("unknown", None, NOT_IN_FILES)


def _bioguide_id(speaker: Speaker) -> str | None:
    is_id = re.fullmatch(r"[A-Za-z]\d{6}", speaker.speaker_label)
    return (speaker.bioguide_id or (speaker.speaker_label if is_id else "")).upper() or None


def _row_vouches(speaker: Speaker, label: Label, seat: Seat) -> bool:
    """Whether the row has more of this member than a surname."""
    if speaker.role in MEMBER_ROLES or _bioguide_id(speaker) or label.kind == "member" or label.state:
        return True
    if speaker.party and party_label(speaker.party) == seat.party:
        return True
    known = seat.legislator
    return any(
        surname in known.surnames | known.surname_parts
        and any(is_called(word, known.given) for word in given)
        for given, surname in readings(label.words)
    )


def _talk_vouches(label: Label, seat: Seat, turns: list[int], texts: list[str], talk: str) -> bool:
    """Whether the speaker of `turns` is called on by state or presides, or shows two lesser signs."""
    home, name = STATES.get(seat.state, "(?!)").lower(), re.escape(label.words[-1])
    calls = " ".join(texts[turn - 1][-250:] for turn in turns if turn).lower()
    mentions = " ".join(talk[max(0, at.start() - 80) : at.end() + 40] for at in re.finditer(name, talk))
    placed = rf"from (?:the (?:\w+ )?state of )?{home},? (?:\S+ ){{0,2}}{name}\b|{name},? of {home}"
    if re.search(rf"gentle\w+ from {home}\b", calls) or re.search(placed, mentions):
        return True
    own = " ".join(texts[turn] for turn in turns).lower()
    titled = re.search(rf"(?:congress(?:wo)?man|representative|senator|ranking member) {name}\b", mentions)
    asks = sum(texts[turn].endswith("?") for turn in turns) >= max(2, len(turns) / 3)
    habits = sum(any(phrase in own for phrase in habit) for habit in _HABITS)
    return bool(titled) + asks + habits >= 2 or any(phrase in own for phrase in _PRESIDING)
