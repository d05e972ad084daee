"""The options with which `ideal`, `scale` and `inspect` read a corpus and choose its words."""

from collections.abc import Callable, Mapping
from typing import Any, NamedTuple, NoReturn, TypeAlias

import pandas as pd

from polscale.core.errors import InputError, check_range, flag
from polscale.core.filters import WHERE_HELP, Where
from polscale.core.options import several
from polscale.core.ranges import parse_range
from polscale.core.tables import TableSource
from polscale.corpus.corpus import Corpus
from polscale.corpus.languages import ENGLISH, require_language
from polscale.corpus.read import CorpusSource, read_corpus
from polscale.corpus.stopwords import read_stopwords
from polscale.corpus.wording import Wording, lemma_code, not_english

# Told why a corpus cannot be fitted. A fit stops there, and `inspect` goes on.
Refuse: TypeAlias = Callable[[str], None]

AUTO = "auto"  # The stop lists or lemmas that go with the language.
LONGEST_TERM = 5

HELP = {
    "source": """Tables of texts, a folder of text files, a long table of counts (doc, feature, count), a
        quanteda object in an .rds file, a hein-daily folder or zip, or one TBIP folder for each period.""",
    "text": 'The column of texts, if not "text".',
    "id": 'The column of document ids, if not "doc_id". Without one, documents are numbered.',
    "documents": "A table of further variables of the documents, matched by id or file name.",
    "chamber": "Whose speeches to read from hein-daily files.",
    "where": WHERE_HELP,
    "paragraphs": "Make each paragraph a document.",
    "language": """The language of the texts, by name or code, which sets the stop words and the lemmas. By
        default English.""",
    "lemmas": "The language in which to reduce words to their lemmas, or none. auto follows --language.",
    "stopwords": """A language's name, congress, none, or a file of words and phrases. auto follows
        --language. May be repeated.""",
    "ngrams": "The number of words in a term, or a range such as 1-2.",
}
PREDICT_HELP = {"paragraphs": "Make each paragraph a document. By default, as in the fit."}


class English(NamedTuple):
    """What a method does with English texts, as its paper did."""

    lemmas: str
    stopwords: tuple[str, ...]


def refuse_at_once(problem: str) -> NoReturn:
    raise InputError(problem)


def open_corpus(
    source: CorpusSource,
    documents: TableSource | None,
    settings: dict[str, Any],
    fitted: Mapping[str, Any] | None = None,
) -> Corpus:
    """The documents to be counted. New ones follow the `fitted` settings where their own are silent."""
    fitted = fitted or {}
    corpus = read_input(source, documents, settings, fitted)
    if settings["paragraphs"] is None:
        splittable = isinstance(corpus.content, pd.Series) and not settings.get("pool")
        settings["paragraphs"] = fitted.get("paragraphs", False) and splittable
    return narrow(corpus, settings)


def read_input(
    source: CorpusSource,
    documents: TableSource | None,
    settings: Mapping[str, Any],
    fitted: Mapping[str, Any] | None = None,
) -> Corpus:
    Where(settings["where"])  # A mistake in it should not have to wait for the reading.
    fitted = fitted or {}
    return read_corpus(
        source,
        text=settings["text"],
        id=settings["id"],
        documents=documents,
        chamber=settings.get("chamber", fitted.get("chamber", "senate")),
        fallbacks={role: fitted[role] for role in ("text", "id") if fitted.get(role)},
    )


def narrow(corpus: Corpus, settings: Mapping[str, Any]) -> Corpus:
    """Apply `where`, and then `paragraphs`."""
    corpus = corpus.filtered(Where(settings["where"], party=settings.get("party"), date=settings.get("date")))
    return corpus.in_paragraphs() if settings["paragraphs"] else corpus


def choose_wording(corpus: Corpus, settings: dict[str, Any], english: English, refuse: Refuse) -> Wording:
    """The wording that the options ask for. `settings` is given the lemmas and lists that they come to."""
    language = ENGLISH if settings["language"] is None else require_language(settings["language"])
    usual = english if language is ENGLISH else English(language.code, (language.name,))
    asked, named = str(settings["lemmas"]).strip().lower(), several(settings["stopwords"])
    lemmas = usual.lemmas if asked == AUTO else lemma_code(asked)
    lists = [one for name in named for one in (usual.stopwords if name.lower() == AUTO else [name])]
    sizes = parse_range(settings["ngrams"], "--ngrams")
    check_range(1, LONGEST_TERM, ngrams=sizes[-1])
    wording = Wording(lemmas, read_stopwords(lists), sizes, language.name)

    assumed = AUTO in map(str.lower, named) or (asked == AUTO and lemmas != "none")
    if corpus.counted:
        check_unworded(
            corpus, language=language is not ENGLISH, lemmas=lemmas not in (english.lemmas, "none")
        )
    elif settings["language"] is None and assumed and (problem := not_english(corpus)):
        refuse(problem)
    settings |= {"language": language.name, "lemmas": lemmas, "stopwords": lists}
    return wording


def check_unworded(corpus: Corpus, **asked: bool) -> None:
    """Refuse the options that were asked for and that a corpus of counts cannot follow."""
    if option := next(filter(asked.get, asked), None):
        raise InputError(f"{flag(option)} works on texts, and {corpus.documents.name} is already counts.")
