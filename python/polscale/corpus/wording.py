"""How texts become words: the language, the stop words and the lemmas."""

from collections import Counter
from collections.abc import Callable, Sequence
from dataclasses import dataclass

import numpy as np
import pandas as pd

from polscale.core.errors import InputError, listing
from polscale.corpus.corpus import Corpus
from polscale.corpus.counts import Counts
from polscale.corpus.languages import ENGLISH, Language, find_language, foreign_language, require_language
from polscale.corpus.stopwords import read_stopwords
from polscale.corpus.tokens import Tokens, tokenize

# The language is judged from the openings of some evenly spaced documents.
SAMPLED_DOCUMENTS = 300
SAMPLED_LETTERS = 2000


@dataclass(frozen=True)
class Wording:
    """How texts become terms. It is saved with a fit, so that new texts are treated alike."""

    lemmas: str = "none"
    stopwords: Sequence[str] = ()
    ngrams: Sequence[int] = (1,)
    language: str | None = None

    def words(self, corpus: Corpus, jobs: int | None = None) -> Tokens:
        """The documents' words, without numbers and stop words. Not for a corpus of counts."""
        language = require_language(self.language) if self.language else ENGLISH
        plain = language is ENGLISH
        tokens = _tokens(corpus.content, jobs, cased=not plain)
        words = tokens.without_numbers()
        corpus.n_words = len(tokens.ids)
        corpus.dropped["numbers in the texts"] += len(tokens.ids) - len(words.ids)
        del tokens
        before, key = len(words.ids), None if plain else self._stop_key(language)
        words = (words if plain else words.map_words(language.spell)).without(self.stopwords, key)
        if self.lemmas != "none":
            words = _lemmatize(words, self.lemmas, language).without(self.stopwords, key)
        corpus.dropped["stop words in the texts"] += before - len(words.ids)
        return words if plain else words.map_words(language.fold)

    def _stop_key(self, language: Language) -> Callable[[str], str]:
        """The form in which words meet the stop list, where "würde" must not take "Würde" with it."""
        nouns = {noun for noun in language.nouns if noun.istitle()} - set(self.stopwords)
        return lambda word: word if word in nouns else language.fold(language.spell(word))


def lemma_code(name: str) -> str:
    """simplemma's code for the language of `--lemmas`, which may be one that has no stop list here."""
    name = name.strip().lower()
    if name == "none":
        return name
    if language := find_language(name):
        return language.code
    from simplemma.strategies.dictionaries.dictionary_factory import SUPPORTED_LANGUAGES

    if name not in SUPPORTED_LANGUAGES:
        raise InputError(f'--lemmas takes "none" or a language code, such as en, de or fr; it is "{name}".')
    return name


def not_english(corpus: Corpus) -> str | None:
    """Why the texts cannot be taken for English, if many are in another language that is known here."""
    rows = np.unique(np.linspace(0, len(corpus.documents.frame) - 1, SAMPLED_DOCUMENTS).astype(int))
    if isinstance(texts := corpus.content, pd.Series):
        # One by one, since Arrow's `take` would first join all the texts into one array.
        sample = pd.Series([texts.iloc[row] for row in rows], dtype="str").str.slice(0, SAMPLED_LETTERS)
    else:
        sample = texts.take(rows)
    tokens = _tokens(sample, 1, cased=False)
    uses = Counter(dict(zip(tokens.words.tolist(), np.bincount(tokens.ids).tolist(), strict=False)))
    if (found := foreign_language(+uses, read_stopwords("english"))) is None:
        return None
    language, signs = found
    return (
        f"Many of the texts look {language.name.title()} ({listing(signs)}), and the defaults are for "
        f"English. Pass --language {language.name}, or --language english to use them all the same. If "
        "languages are mixed, the scale would measure that: keep one with --where."
    )


def _tokens(content: pd.Series | Tokens | Counts, jobs: int | None, cased: bool) -> Tokens:
    assert not isinstance(content, Counts)
    if isinstance(content, Tokens):
        return content if cased else content.map_words(str.lower)
    return tokenize(content, jobs, cased)


def _lemmatize(words: Tokens, code: str, language: Language) -> Tokens:
    import simplemma

    def lemma(word: str) -> str:
        # quanteda's tokens list the empty word, which is their pad.
        found = word and (language.nouns.get(word) or simplemma.lemmatize(word, code))
        return language.spell(found)

    return words.map_words(lemma)
