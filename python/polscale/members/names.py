"""Names of people and states, in a form in which two spellings can be compared."""

# ruff: noqa: SIM905 (word lists read better as text)

import re
import unicodedata
from collections.abc import Collection, Iterator
from difflib import SequenceMatcher
from functools import lru_cache
from typing import TypeAlias

Words: TypeAlias = tuple[str, ...]

STATES = dict(
    entry.strip().split(" ", 1)
    for entry in (
        "AL Alabama; AK Alaska; AZ Arizona; AR Arkansas; CA California; CO Colorado; CT Connecticut; DE "
        "Delaware; FL Florida; GA Georgia; HI Hawaii; ID Idaho; IL Illinois; IN Indiana; IA Iowa; KS "
        "Kansas; KY Kentucky; LA Louisiana; ME Maine; MD Maryland; MA Massachusetts; MI Michigan; MN "
        "Minnesota; MS Mississippi; MO Missouri; MT Montana; NE Nebraska; NV Nevada; NH New Hampshire; NJ "
        "New Jersey; NM New Mexico; NY New York; NC North Carolina; ND North Dakota; OH Ohio; OK Oklahoma; "
        "OR Oregon; PA Pennsylvania; RI Rhode Island; SC South Carolina; SD South Dakota; TN Tennessee; TX "
        "Texas; UT Utah; VT Vermont; VA Virginia; WA Washington; WV West Virginia; WI Wisconsin; WY "
        "Wyoming; DC District of Columbia; PR Puerto Rico; GU Guam; VI Virgin Islands; AS American Samoa; "
        "MP Northern Mariana Islands"
    ).split(";")
)
TERRITORIES = frozenset(["DC", "PR", "GU", "VI", "AS", "MP"])
_CODES = {name.lower().replace(" ", ""): code for code, name in STATES.items()} | {"cnmi": "MP"}
_CODES |= {code.lower(): code for code in STATES} | {"usvirginislands": "VI", "northernmarianas": "MP"}

SUFFIXES = frozenset("jr sr ii iii iv md phd esq dds dvm jd mph dpm ret".split())
# Short forms that do not share their first three letters with the name.
_SHORT_FORMS = {
    short: name
    for entry in (
        "william bill billy; robert bob bobby; richard dick; james jim jimmy; john jack jon; michael mike "
        "mick; thomas tom tommy; edward ed ted eddie; charles chuck; joseph joe; anthony tony; henry hank; "
        "elizabeth liz beth betsy betty; margaret maggie peggy; lawrence larry; gerald jerry; andrew drew; "
        "katherine cathy catherine; albert al; jacob jake; jesus chuy"
    ).split(";")
    for name, *shorts in [entry.split()]
    for short in shorts
}


@lru_cache(maxsize=1 << 14)
def name_words(name: str) -> Words:
    """The words of a name in plain small letters, without `Jr.` and its kin."""
    plain = unicodedata.normalize("NFKD", name).encode("ascii", "ignore").decode().lower()
    plain = re.sub(r"(?<=[a-z,]) (?:m\. ?d|ph\. ?d|d\.d\.s|j\.d)\b(?!\.? [a-z]{3})|'", "", plain)
    return tuple(word for word in re.findall("[a-z]+", plain) if word not in SUFFIXES)


def readings(words: Words) -> Iterator[tuple[Words, str]]:
    """Each way to cut a name into given names and a surname, the longest surname first."""
    return ((words[:cut], "".join(words[cut:])) for cut in range(len(words)))


def same_given(these: Collection[str], those: Collection[str]) -> bool:
    """Whether two lists of given names share one. Initials count only where a list has nothing else."""
    full, other = ([word for word in words if len(word) > 1] for words in (these, those))
    if not (full and other):
        return bool({word[0] for word in these} & {word[0] for word in those})
    stems = [{_SHORT_FORMS.get(word, word)[:3] for word in words} for words in (full, other)]
    return bool(stems[0] & stems[1])


def is_called(word: str, given: Collection[str]) -> bool:
    """Whether a word is one of these given names or its short form. This is stricter than `same_given`."""
    long = _SHORT_FORMS.get(word, word)
    return len(word) > 1 and any(
        name.startswith(word) or _SHORT_FORMS.get(name, name) == long for name in given
    )


def is_misprint(word: str, of: str) -> bool:
    """Whether two surnames differ by about one letter in five."""
    if min(len(word), len(of)) < 4 or abs(len(word) - len(of)) > 2:
        return False
    matcher = SequenceMatcher(None, word, of)
    return matcher.quick_ratio() >= 0.8 and matcher.ratio() >= 0.8


@lru_cache(maxsize=1 << 12)
def state_code(name: str) -> str | None:
    """The postal code of a state or territory, even if slightly misprinted."""
    key = re.sub("[^a-z]|^the ", "", name.lower())
    if key in _CODES:
        return _CODES[key]
    close = {code for spelling, code in _CODES.items() if len(key) > 5 and is_misprint(key, spelling)}
    return close.pop() if len(close) == 1 else None
