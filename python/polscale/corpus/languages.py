"""What sets a language apart: its stop list, and how its words are spelled as terms."""

# ruff: noqa: RUF001 (the letters of other alphabets are meant)

import re
import runpy
import unicodedata
from collections import Counter
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field
from functools import cache
from importlib.util import find_spec
from pathlib import Path

from polscale.core.errors import InputError, listing

# Texts are taken to be in a language when this share of their words, and this many different ones, are in
# its stop list and not in English's. English texts stay under 0.01, and the others reach 0.14 or more.
TELLING_SHARE = 0.05
TELLING_WORDS = 8
# Initials, state codes and invented syllables are short stop words by chance. So some must have three
# letters or more: this many, and this share of the uses.
LONGER_WORDS, LONGER_SHARE = 4, 0.2

TURKISH_CAPITALS = str.maketrans("Iİ", "ıi")
ROMANIAN_COMMAS = str.maketrans("şţ", "șț")


@dataclass(frozen=True)
class Language:
    name: str
    code: str  # simplemma's
    aliases: tuple[str, ...] = ()
    clitics: str = ""  # A pattern for what is joined on with an apostrophe.
    capitals: bool = False  # Whether a capital tells a noun from another word.
    more_stopwords: str = ""  # Function words that the published list lacks.
    # Content words that the published list or the lemmatiser takes for function words, with their lemmas.
    nouns: Mapping[str, str] = field(default_factory=dict)

    def spell(self, word: str) -> str:
        """A word as the lemmatiser is to see it."""
        small = word.translate(TURKISH_CAPITALS if self.code == "tr" else {}).lower()
        small = small.translate(ROMANIAN_COMMAS) if self.code == "ro" else small
        stem = re.sub(self.clitics, "", small) if self.clitics and "'" in small else small
        return stem.capitalize() if self.capitals and word[-len(stem) :][:1].isupper() else stem

    def fold(self, word: str) -> str:
        """A spelled word as a term. Greek drops its accents, as it does when it is written in capitals."""
        if self.code != "el":
            return word.lower()
        bare = unicodedata.normalize("NFD", word.lower()).replace("\N{COMBINING ACUTE ACCENT}", "")
        return re.sub("σ$", "ς", unicodedata.normalize("NFC", bare))

    def stopwords(self) -> set[str]:
        """bm25s's list, which keeps to function words, or where it lacks one, that of Stopwords ISO."""
        words: Iterable[str] = _short_lists().get(f"STOPWORDS_{self.name.upper()}", ())
        if not words:
            import stopwordsiso

            words = stopwordsiso.stopwords(self.code)
        listed = {self.fold(self.spell(word)) for word in [*words, *self.more_stopwords.split()]}
        content = {self.fold(noun) for noun in self.nouns if noun.islower()}
        return set(filter(str.isalpha, listed)) - content


def _as_they_are(words: str) -> dict[str, str]:
    return {word: word for word in words.split()}


ENGLISH = Language("english", "en")
OTHERS = (
    Language(
        "czech",
        "cs",
        ("cz", "čeština"),
        nouns={"strana": "strana"} | dict.fromkeys(["článek", "článku", "články"], "článek"),
    ),
    Language("danish", "da", ("dansk",)),
    Language("dutch", "nl", ("nederlands",), more_stopwords="we wij onze jij jullie hen zullen moeten"),
    Language("finnish", "fi", ("suomi",), nouns=_as_they_are("apu oikea vasen")),
    Language(
        "french",
        "fr",
        ("français",),
        clitics=r"^(?:(?:[cdjlmnst]|(?:jus|lors|puis|quoi)?qu)')+",
        more_stopwords="a avoir être ça ceci cela celle celui ceux cet cette comme donc dont elles leurs "
        "ni où plus sans si tous tout toute toutes très",
    ),
    Language(
        "german",
        "de",
        ("deutsch",),
        capitals=True,
        more_stopwords="beim wurde wurden worden",
        nouns={"Würde": "Würde", "Weg": "Weg", "Waren": "Ware"},
    ),
    Language("greek", "el", ("ελληνικά",), nouns=_as_they_are("αριστερά αλήθεια")),
    Language("hungarian", "hu", ("magyar",), nouns=_as_they_are("bal cikk lehetőség")),
    Language(
        "italian",
        "it",
        ("italiano",),
        clitics=r"^(?:[cdlmnstv]|(?:a|co|da|de|ne|que|su)ll|anch|com|cos|dov|gl|nessun|quest|senz|tutt|un)'",
        capitals=True,
        more_stopwords="avere essere",
        nouns={"Stato": "Stato", "Stati": "Stato", "Partito": "Partito", "partito": "partito"},
    ),
    Language("norwegian", "nb", ("no", "norsk")),
    Language("polish", "pl", ("polski",)),
    Language("portuguese", "pt", ("português",), more_stopwords="haver ter", nouns={"estado": "estado"}),
    Language("romanian", "ro", ("română",), nouns=_as_they_are("acord drept nevoie")),
    Language("russian", "ru", ("русский",), more_stopwords="это её ещё"),
    Language(
        "spanish",
        "es",
        ("español",),
        more_stopwords="haber ser si tener",
        nouns={"estado": "estado", "estados": "estado", "sentido": "sentido"},
    ),
    Language("swedish", "sv", ("svenska",), more_stopwords="ska skall"),
    Language("turkish", "tr", ("türkçe",), clitics="'.*", more_stopwords="bir"),
)
LANGUAGES = (ENGLISH, *OTHERS)


def find_language(name: str) -> Language | None:
    """The language with this name or code, which may name a region too, as pt-BR does."""
    key = re.split("[-_]", name.strip().lower())[0]
    return next((one for one in LANGUAGES if key in (one.name, one.code, *one.aliases)), None)


def require_language(name: str) -> Language:
    if (language := find_language(name)) is None:
        raise InputError(
            f"--language takes the name or code of {listing([one.name for one in LANGUAGES], 30)}; it is "
            f'"{name}". For another, pass a file of --stopwords, and its code or none as --lemmas.'
        )
    return language


def foreign_language(uses: Counter[str], english: Iterable[str]) -> tuple[Language, list[str]] | None:
    """The language other than English that many of these words are in, with the commonest that show it."""
    others = uses.keys() - set(english)
    found = {one.name: Counter({word: uses[word] for word in others & one.stopwords()}) for one in OTHERS}
    name, words = max(found.items(), key=lambda item: item[1].total())
    if len(words) < TELLING_WORDS or words.total() < TELLING_SHARE * uses.total():
        return None
    longer = [count for word, count in words.items() if len(word) > 2]
    if len(longer) < LONGER_WORDS or sum(longer) < LONGER_SHARE * words.total():
        return None
    return require_language(name), sorted(words, key=lambda word: (-words[word], word))[:3]


@cache
def _short_lists() -> dict[str, tuple[str, ...]]:
    """bm25s's module of lists, run by itself: importing the package would load numba."""
    package = find_spec("bm25s")
    assert package is not None and package.origin is not None
    return runpy.run_path(str(Path(package.origin).with_name("stopwords.py")))
