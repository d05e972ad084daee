"""What a transcript says of itself: Congress, chamber, committee, title and dates."""

# ruff: noqa: SIM905 (word lists read better as text)

import re
from dataclasses import dataclass
from datetime import date

from polscale.core.congress import congress_on
from polscale.hearings.mods import Mods
from polscale.members.committees import committees_in

_MONTHS = ("january february march april may june july august september october november december").split()
DATE = re.compile(
    rf"({'|'.join(_MONTHS)})\s+(\d\d?)(?:st|nd|rd|th)?"
    r"(?:\s*(?:,|and|&|-)\s*(?:and\s+)?\d\d?\b)*\s*[,.]?\s*((?:19|20)\d\d)",
    re.I,
)
_WEEKDAYS = ("monday tuesday wednesday thursday friday saturday sunday").split()
_ORDINALS = (
    "first second third fourth fifth sixth seventh eighth ninth tenth eleventh twelfth thirteenth "
    "fourteenth fifteenth sixteenth seventeenth eighteenth nineteenth twentieth"
).split()
_HEADER = re.compile(r"\[(House|Senate|Joint)[^\]\d]*(\d{2,3})")
_JACKET = re.compile(
    r"^ *(\d\d)[-\u2013\ufffd]{1,3}(\d{3})(?!\d|-)"
    r"(?: ?(?:PDF|CC|DTP)\b|.*WASHINGTON| *$)",
    re.M | re.I,
)
_SUBCOMMITTEE = re.compile(
    r"\b((?:(?:permanent|select|ad hoc) )?(?:subcommittee|task force|panel) (?:on|for) .{3,160}?)[,.]? ?"
    r"(?=(?:of the |and the |joint with |(?:select |special )?committee on |subcommittee on |"
    r"u\.s\. (?:senate|house)|"
    r"house of rep|united states senate|washington,|meeting jointly|one hundred|$))",
    re.I,
)


@dataclass
class Cover:
    hearing_id: str | None
    congress: int | None
    chamber: str | None
    committees: list[str]
    subcommittee: str | None
    title: str | None
    dates: list[date | None]


def read_cover(front: str, datelines: list[str], mods: Mods) -> Cover:
    """`front` is the text before the first sitting. Each dateline gets a date; there is always one entry."""
    header = _HEADER.search(front[:3000])
    page = _title_page(front)
    dateline = " ".join(re.split(r"[-_]{5,}\s*\n(?=\s*\S)", datelines[0])[-1].split()) if datelines else ""
    stated = {mods.congress, int(header[2]) if header else None, _spelled_congress(page)} - {None}
    dates = _dates(page, datelines, mods, stated)
    congress = congress_on(dates[0]) if dates[0] else mods.congress or min(filter(None, stated), default=None)
    printer = header[1].lower() if header else mods.chamber
    host = printer if printer in ("house", "senate") else _chamber_in(dateline) or _chamber_in(page)
    committees = committees_in(page, host or "joint") or committees_in(dateline, host or "joint")
    committees = committees or mods.committees or committees_in(front[:8000], host or "joint")
    joint = printer == "joint" or (bool(committees) and committees[0][0] in "Jj")
    jacket = _JACKET.search(front[:8000])
    series = (printer or host or "")[:1]
    own_id = f"CHRG-{congress}{series}hrg{jacket[1]}{jacket[2]}" if jacket and congress and series else None
    own_id = None if str(own_id).endswith("00000") else own_id
    return Cover(
        hearing_id=own_id,
        congress=congress,
        chamber="joint" if joint else host,
        committees=committees,
        subcommittee=_subcommittee(dateline)
        or _subcommittee(page)
        or mods.subcommittee
        or _listed_subcommittee(front),
        title=_title(front) or mods.title,
        dates=dates,
    )


def describes(mods: Mods, front: str) -> bool:
    """Whether a MODS record can be this transcript's. One folder's mods.xml may lie beside many."""
    jacket, header = _JACKET.search(front[:8000]), _HEADER.search(front[:3000])
    if jacket and mods.jacket:
        return re.sub(r"\D", "", mods.jacket) == jacket[1] + jacket[2]
    return not (header and mods.congress) or int(header[2]) == mods.congress


def _title_page(front: str) -> str:
    """The cover from below the title, which may name other committees and dates, to the printer's line."""
    page = front[:6000]
    if start := re.search(r"(?i)\n\s*before\s+(?:the|a)\b|\n *={20,}", page):
        page = page[start.start() :]
    return " ".join(re.split(r"(?i)printed\s+for\s+the\s+use|C ?O ?N ?T ?E ?N ?T ?S", page)[0].split())


def _spelled_congress(page: str) -> int | None:
    match = re.search(r"one hundred (?:and )?(twenty[- ])?(\w+) congress", page.lower())
    if not match or match[2] not in _ORDINALS:
        return None
    return 101 + _ORDINALS.index(match[2]) + (20 if match[1] else 0)


def _chamber_in(text: str) -> str | None:
    match = re.search(r"(house) of representatives|(senate)\b", text.lower())
    return match and (match[1] or match[2])


def _days_in(text: str) -> list[tuple[date, bool]]:
    """Each date in a text, and whether the weekday printed with it is wrong."""
    days = []
    for match in DATE.finditer(text):
        try:
            day = date(int(match[3]), _MONTHS.index(match[1].lower()) + 1, int(match[2]))
        except ValueError:
            continue
        before = text[max(0, match.start() - 14) : match.start()].lower()
        days.append((day, "day" in before and _WEEKDAYS[day.weekday()] not in before))
    return days


def _dates(page: str, datelines: list[str], mods: Mods, congresses: set[int | None]) -> list[date | None]:
    """Each sitting's day. A misprinted one gives way to the cover's, or to the sitting before."""
    covered = mods.dates + [day for day, _ in _days_in(page)]
    fallback = next((day for day in covered if congress_on(day) in congresses), next(iter(covered), None))
    dates = []
    for number, dateline in enumerate(datelines or [""]):
        for day, wrong_weekday in _days_in(dateline)[-1:]:
            off_calendar = bool(congresses) and congress_on(day) not in congresses
            doubtful = off_calendar or (wrong_weekday and not number and day not in covered)
            if not (doubtful and fallback):
                fallback = day
        dates.append(fallback)
    return dates


def _subcommittee(text: str) -> str | None:
    match = _SUBCOMMITTEE.search(text)
    return match[1].rstrip(" ,") if match else None


def _listed_subcommittee(front: str) -> str | None:
    """Appropriations names the subcommittee only above its roster."""
    if not re.search(r"SUBCOMMITTEE\s+OF\s+THE", front[:4000]):
        return None
    match = re.search(r"(?im)^ *(subcommittee on .*(?:\n +(?!.*chair)\S.*)?)", front[:12000])
    return " ".join(match[1].split()) if match else None


def _title(front: str) -> str | None:
    match = re.search(r"<title>\s*-?(.*?)</title>", front[:3000], re.S | re.I) or re.match(
        r"\s*- (.+)", front
    )
    if not (match and match[1].strip()):
        match = re.search(
            r"Office\]\s*(?:S\. Hrg\..*\n)?((?s:.{5,600}?))\n *(?:={10}|_{10}|HEARINGS? *\n)", front[:4000]
        )
    return (" ".join(match[1].split()) or None) if match else None
