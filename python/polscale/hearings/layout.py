"""What GPO's typography tells: speech, headings, stage directions and inserted matter.

Speech is wrapped at 64 columns. Matter that was handed in is set in smaller type, and wrapped at 72.
"""

import re
from collections import Counter
from collections.abc import Callable
from dataclasses import dataclass, field
from functools import partial
from itertools import pairwise

SPEECH_WIDTH, INSERT_WIDTH = 64, 72
LONGEST_QUOTATION = 2500

_NOT_PLAIN = re.compile(r"\n(?: *\n| {8}| *[\[<]|---| *[A-Z]{7,} [A-Z]{2})")
_WITNESS_HEADING = re.compile(r"\n(?= *(?:[A-Z]+ )?(?:STATEMENTS?|TESTIMONY) OF [A-Z])")
_BLOCK_END = re.compile(r"\n(?: *\n)+")
_PARAGRAPH = re.compile(r"\n(?= {2,7}\S| *[\[<])")
_FOOTNOTE = re.compile(r"\n-{60,} *\n *(?:\\\w+\\|\*|\d{1,2} )(?:.*\n){1,60}?-{60,} *(?=\n)")
_PAGE = re.compile(r"\n(?<!\n\n)\n* *\[\[Page [^\]]*\]\] *\n*(?=\n)")
_DIRECTION = re.compile(
    r"\s*(?:\[[^\[\]]*(?:\[[^\[\]]*\][^\[\]]*)?[\]}][.:]?\s*|<GRAPHIC[^>]*>\s*)+(?:\w*\d\w*\.\d{3}\w*(?:\.eps)?\s*$)?"
)
_ANNOUNCES_INSERT = re.compile(
    r"follows?\b[\s.:]*\]|:\s*\]|as follows|following (?:\w+\s+){0,4}(?:was|were)\s", re.I
)
_BRACKETS = re.compile(r" ?\[[^\[\]]{2,400}\](?:(?<=[.?!]\])\.)?(?!\w)|\\\d+\\")
_TABLE = re.compile(r"\.{8}|-{20}|_{6}|={6}|\*{8}|^\s*(?:-{4,}|https?:\S+)\s*$")
_TITLES_INSERT = re.compile(
    r"(?:\w+\s+){0,2}(?:statements?|testimony|remarks|letters?|responses?|answers?|biography)\s+(?:of|by|from|to)\s",
    re.I,
)


@dataclass
class Passage:
    """What stands between two labels.

    `inserted` is the matter after the speech, and `heading` what stands just above the next label.
    """

    paragraphs: list[str] = field(default_factory=list)
    inserted: str = ""
    heading: str = ""


def small_type(paragraph: str) -> bool | None:
    """Whether a paragraph is wrapped as an insert or as speech. None if it is too short to tell."""
    lines = paragraph.strip("\n").split("\n", 8)[:8]
    wide = sum(len(line.rstrip()) > SPEECH_WIDTH + 1 for line in lines)
    # A line was wrapped as speech if the next word would have fitted in an insert.
    narrow = sum(
        line[-1:] == " "
        and len(following[:1].strip()) > 0
        and len(line) + len(following.split()[0]) < INSERT_WIDTH - 1
        for line, following in pairwise(lines)
    )
    return None if wide == narrow else wide > narrow


def first_paragraph(text: str, start: int) -> str:
    """The paragraph whose first line begins at `start`."""
    return re.split(r"\n(?=\s)", text[start : start + 600], maxsplit=1)[0]


def read_passage(raw: str, surname: str, two_sizes: bool, dropped: Counter[str]) -> Passage:
    """Separate speech from the rest. `two_sizes` says that this transcript has the usual widths."""
    if not _NOT_PLAIN.search(raw):
        return Passage(_spoken(_PARAGRAPH.split(raw) if "\n  " in raw else [raw], dropped))
    raw, footnotes = _FOOTNOTE.subn("", _PAGE.sub("", raw))
    dropped["footnotes"] += footnotes
    passage, spoken, headings, announced, after_break = Passage(), [], [], "", False
    blocks = split_blocks(raw)
    for number, block in enumerate(blocks):
        if number and _is_heading(block):
            headings.append(block)
            continue
        parts = _PARAGRAPH.split(block)
        for position, part in enumerate(parts):
            opening = not (number or position)
            if not opening and (direction := _DIRECTION.match(part)):
                dropped["stage directions"] += 1
                if _ANNOUNCES_INSERT.search(direction[0]):
                    announced = part
                elif "GRAPHIC" in part and announced and not headings and small_type(raw[-600:]) is not True:
                    announced = ""  # The insert was that picture.
                after_break, part = True, part[direction.end() :]
                if not part.strip():
                    continue
            if announced or headings or after_break or (number and not position):
                rest = partial(_from_part, parts, position, blocks, number)  # Long, and seldom needed.
                if announced or _starts_insert(part, rest, headings, after_break, surname, two_sizes):
                    passage.inserted = "\n\n".join([announced, *headings, rest()])
                    break
            dropped["headings"] += len(headings)
            headings, after_break = [], False
            spoken.append(part)
        if passage.inserted:
            dropped["prepared statements and other inserts"] += 1
            break
    passage.heading = heading_above(blocks[1:])
    dropped["headings"] += 0 if passage.inserted else len(headings)
    passage.paragraphs = _spoken(spoken, dropped)
    return passage


def heading_above(blocks: list[str]) -> str:
    """The headings with which a run of blocks ends."""
    count = next(
        (index for index, block in enumerate(reversed(blocks)) if not _is_heading(block)), len(blocks)
    )
    return "\n\n".join(blocks[len(blocks) - min(count, 12) :])


def split_blocks(text: str) -> list[str]:
    """The stretches between empty lines. A witness's heading starts one even with no empty line above."""
    return _BLOCK_END.split((_WITNESS_HEADING.sub("\n\n", text) if " OF " in text else text).rstrip())


def insert_paragraphs(text: str) -> list[str]:
    """The running text of an insert, without its headings, tables and footnotes."""
    blocks = split_blocks(_FOOTNOTE.sub("", _PAGE.sub("", text)))
    parts = [part for block in blocks if not _is_heading(block) for part in _PARAGRAPH.split(block)]
    return _spoken([part for part in parts if not _DIRECTION.fullmatch(part)], Counter())


def _is_heading(block: str) -> bool:
    if len(block) > 1500 or not (text := block.strip()) or text[0] in "[<":
        return False
    if text.isupper() or sum(map(str.isupper, text[:120])) > 3 * sum(map(str.islower, text[:120])):
        return True
    lines = block.split("\n")
    indents = [len(line) - len(line.lstrip()) for line in lines]
    centred = all(
        abs(indent + len(line.rstrip()) - 68) <= 6 for indent, line in zip(indents, lines, strict=True)
    )
    stopped = text.rstrip("'\")")[-1:] in ".?!:,;-"
    return (centred and (indents[-1] > 8 or (indents[-1] > 0 and not stopped))) or min(indents) > 16


def _from_part(parts: list[str], position: int, blocks: list[str], number: int) -> str:
    return "\n\n".join(["\n".join(parts[position:]), *blocks[number + 1 :]])


def _starts_insert(
    part: str, rest: Callable[[], str], headings: list[str], after_break: bool, surname: str, two_sizes: bool
) -> bool:
    small = small_type(part) if two_sizes else None
    titled = [heading for heading in headings if _TITLES_INSERT.match(heading.strip())]
    if _TABLE.search(part) and (headings or len(rest()) < 100 or "\n" in part.strip()):
        return bool(headings or small_type(rest()[-600:]) is not False)
    if titled and not (small is False and (surname in titled[-1].lower() or "PREPARED" in titled[-1])):
        return True
    if small is None and two_sizes and headings:
        small = small_type(re.split(r"\n *\[", rest(), maxsplit=1)[0])
    if not small:
        return False
    # With nothing to announce it, small type is a quotation that the speaker read out.
    return bool(headings or after_break) or (
        len(rest()) > LONGEST_QUOTATION and small_type(rest()[-600:]) is True
    )


def _spoken(parts: list[str], dropped: Counter[str]) -> list[str]:
    paragraphs: list[str] = []
    for part in parts:
        if len(parts) > 1 and "\n" in part and ("....." in part or "-----" in part) and _TABLE.search(part):
            part = "\n".join(line for line in part.split("\n") if not _TABLE.search(line))
        text = part.replace("-\n", "-").replace("\n", " ").replace("  ", " ").strip()
        if "[" in text or "\\" in text:
            text, count = _BRACKETS.subn("", " ".join(text.split()))
            dropped["bracketed notes inside speech"] += count
            text = text.lstrip(". ")
        if "  " in text:
            text = " ".join(text.split())
        if not text.strip("-_.* "):
            continue
        # A page break or a quotation can cut a sentence in two.
        if paragraphs and (paragraphs[-1][-1] == "," or (paragraphs[-1][-1].isalpha() and text[0].islower())):
            paragraphs[-1] += " " + text
        else:
            paragraphs.append(text)
    return paragraphs
