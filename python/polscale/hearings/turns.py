"""Cutting a transcript into sittings and spoken turns."""

import re
from collections import Counter
from dataclasses import dataclass, field

from polscale.core.errors import InputError
from polscale.hearings.cover import DATE
from polscale.hearings.labels import Mark, find_labels, parse_label
from polscale.hearings.layout import first_paragraph, heading_above, read_passage, small_type, split_blocks

MOST_LABELS = 2_000

# "The committee met, pursuant to notice, at 10 a.m., ..."
_CONVENES = re.compile(
    r"\n {0,8}The (?:[\w,'-]+\s+){1,14}?(?:met|(?:re)?convened|commenced|was\s+(?:held|called))[\s,]"
    r"[^\[\]]{0,90}?(?:\d\s*[aApP]\.?\s?[mM]\b|noon|o'clock|pursuant\s+to\s+(?:notice|call|recess|other))"
)
# House Appropriations opens a sitting with its date alone.
_DATELINE = re.compile(rf"\n {{12,}}\w+(?:day|DAY),? +{DATE.pattern}\.? *\n", re.I)
_ADJOURNS = re.compile(
    r"\n *[\[(]?(?:Whereupon|Thereupon),? +(?:at|the)\b|"
    r"\[[^\[\]]{0,80}\b(?:adjourned|ended|concluded)\b[^\[\]]{0,80}\]"
)
_WRITTEN = re.compile(
    r"\n *(?:A ?P ?P ?E ?N ?D ?I ?X|Appendix *\n|"
    r"\[[^\[\]]{0,60}[Qq]uestions[^\[\]]{0,160}(?:follows?|hearing)[.:]+\]|"
    r"(?:[A-Z][\w-]+ +){0,3}(?:QUESTIONS?|Questions?|RESPONSES?|Responses?) +(?:(?:AND|and) \w+ +)?"
    r"(?i:submitted|for +the +record|(?:by|of) .* to |to +(?:written|post|question)|from))"
)
_RESUMES = re.compile(r"(?i)recess|conclusion of|closing|afternoon session|adjourn")
_CALLED_ON = re.compile(
    r"(?i)\b(?:you(?: are|'re)(?: now)? recognized|is recognized|you have (?:5|five) minutes)\b"
)


@dataclass
class Sitting:
    """One meeting. `preamble` holds its dateline, who presided and who was present."""

    start: int
    dateline: str
    preamble: str


@dataclass
class Turn:
    """`heading` is what stands above the label, such as a witness's name and office."""

    label: str
    start: int
    sitting: int
    paragraphs: list[str]
    heading: str = ""
    prepared: bool = False


@dataclass
class Proceedings:
    """`inserts` are the stretches that nobody spoke, each with its place in the text and its sitting."""

    sittings: list[Sitting] = field(default_factory=list)
    turns: list[Turn] = field(default_factory=list)
    inserts: list[tuple[int, int, str]] = field(default_factory=list)
    dropped: Counter[str] = field(default_factory=Counter)


def read_proceedings(text: str) -> Proceedings:
    """Walk the labels in order, keeping those that fall inside a sitting."""
    found = Proceedings()
    marks = _without_calls(text, find_labels(text))
    marks = marks[_first_spoken(text, marks) :]
    if not marks:
        return found
    sizes = Counter(small_type(first_paragraph(text, mark.start)) for mark in marks[:30])
    uses = Counter(mark.label for mark in marks)
    if len(uses) > MOST_LABELS:
        raise InputError(f"it has over {MOST_LABELS:,} speakers, which no hearing does")
    two_sizes = sizes[False] > sizes[True]
    front = text[: marks[0].start]
    found.sittings.append(_sitting(front, 0, first=True) or Sitting(len(front), "", front[-1500:]))
    found.inserts.append((found.sittings[0].start, 0, front[found.sittings[0].start :]))
    heading, state = heading_above(split_blocks(front[-3000:])), "sitting"
    for mark, end in zip(marks, [*(mark.start for mark in marks[1:]), len(text)], strict=True):
        if state != "sitting":
            small = small_type(first_paragraph(text, mark.start)) if two_sizes else None
            # An insert can hold something that looks like a label, but nobody goes on to use it.
            if (
                small is not None
                or heading
                or uses[mark.label] > 1
                or mark.label.startswith(("M", "Dr", "Sen"))
            ):
                state = _state_at_label(state, small, heading)
        raw, sitting = text[mark.end : end], len(found.sittings) - 1
        eventful = "\n\n" in raw or "[" in raw or "upon" in raw
        adjourns = _ADJOURNS.search(raw) if eventful and state == "sitting" else None
        opening = _sitting(raw, mark.end) if eventful and end < len(text) else None
        if opening and opening.dateline and small_type(first_paragraph(text, end)) and two_sizes:
            opening = None  # The record of some other meeting, reprinted.
        stop = min(
            adjourns.start() if adjourns else len(raw), opening.start - mark.end if opening else len(raw)
        )
        if state == "sitting":
            surname = "".join(parse_label(mark.label).words[-1:])
            passage = read_passage(raw[:stop], surname, two_sizes, found.dropped)
            if passage.paragraphs:
                found.turns.append(Turn(mark.label, mark.start, sitting, passage.paragraphs, heading))
            else:
                found.dropped["turns with no words"] += 1
            unspoken, heading = passage.inserted + raw[stop:], passage.heading
            state = "adjourned" if adjourns else "insert" if passage.inserted else state
        else:
            found.dropped["written questions, answers and other labelled text outside a sitting"] += 1
            unspoken = raw
        if unspoken:
            found.inserts.append((end - 1, sitting, unspoken))
            heading = heading_above(split_blocks(unspoken[-3000:])[1:])
            if _WRITTEN.search(unspoken):
                state = "appendix" if state in ("adjourned", "appendix") else "questions"
            elif state == "adjourned" and len(raw) - stop > 1500:
                state = "questions"
        if opening:
            found.sittings.append(opening)
            state = "sitting"
    return found


def _state_at_label(state: str, small: bool | None, heading: str) -> str:
    """Whether speech takes up again, given the size of the next turn's type."""
    if state == "appendix" or small:
        return "questions" if state == "insert" else state
    if state == "questions" and small is None and not _RESUMES.search(heading):
        return state
    return "sitting"


def _first_spoken(text: str, marks: list[Mark]) -> int:
    """How many labels stand in the front matter, before the first sitting opens."""
    opening = _CONVENES.search(text, 0, marks[min(5, len(marks) - 1)].start) if marks else None
    return sum(mark.start < opening.start() for mark in marks[:5]) if opening else 0


def _sitting(raw: str, offset: int, first: bool = False) -> Sitting | None:
    """The last sitting that opens in a stretch of text."""
    for match in reversed(list(_CONVENES.finditer(raw))):
        dateline, preamble = raw[max(0, match.start() - 900) : match.start()], raw[match.start() :][:4000]
        if first or "presid" in preamble[:500] or "Washington" in dateline[-150:]:
            return Sitting(offset + match.start(), dateline, preamble)
    for match in reversed(list(_DATELINE.finditer(raw, 0 if first else max(0, len(raw) - 4000)))):
        return Sitting(offset + match.start(), match[0], raw[match.start() :][:4000])
    return None


def _without_calls(text: str, marks: list[Mark]) -> list[Mark]:
    """Drop `Mr. Lee. You are recognized.` where Mr. Lee's own turn comes next."""
    return [
        mark
        for mark, following in zip(marks, [*marks[1:], None], strict=False)
        if not (
            following
            and following.label == mark.label
            and following.start - mark.end < 200
            and _CALLED_ON.search(" ".join(text[mark.end : following.start].split()))
        )
    ]
