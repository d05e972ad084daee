"""Texts as one long array of word numbers, so that each distinct word is handled only once."""

import string
import unicodedata
from collections import defaultdict
from collections.abc import Callable, Iterable
from dataclasses import dataclass
from itertools import pairwise

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc
import regex

from polscale.core.device import check_memory
from polscale.core.executor import run_tasks

# Letters, marks and digits of any script, with apostrophes allowed inside.
WORD = regex.compile(r"[\p{L}\p{N}][\p{L}\p{M}\p{N}\u200c]*(?:'\p{L}[\p{L}\p{M}\p{N}]*)*")
SPELLINGS = str.maketrans({"\N{RIGHT SINGLE QUOTATION MARK}": "'", "\N{SOFT HYPHEN}": None})
BATCH_BYTES = 8_000_000
# The memory that cutting a text into words takes, for each of its bytes.
OVERHEAD = 3.5
PIECE = 65_536


@dataclass(frozen=True)
class Tokens:
    """Document d is `words[ids[offsets[d]:offsets[d + 1]]]`."""

    ids: np.ndarray
    offsets: np.ndarray
    words: pd.Index

    def take(self, rows: np.ndarray) -> "Tokens":
        """The documents at these positions."""
        taken = pa.LargeListArray.from_arrays(self.offsets, self.ids).take(rows)
        return Tokens(taken.values.to_numpy(), taken.offsets.to_numpy(), self.words)

    def map_words(self, change: Callable[[str], str]) -> "Tokens":
        """Replace each word, as by its lemma."""
        numbers, words = pd.Index([change(word) for word in self.words.tolist()], dtype="str").factorize()
        return Tokens(self._each(numbers.astype(np.int32)), self.offsets, words)

    def without_numbers(self) -> "Tokens":
        """Drop what starts with a digit, such as 1997 and 105th."""
        numeric = np.array(
            [word[:1].isnumeric() and not word[:1].isalpha() for word in self.words.tolist()], bool
        )
        return self._keep(self._each(~numeric))

    def without(self, phrases: Iterable[str], key: Callable[[str], str] | None = None) -> "Tokens":
        """Drop these words, and these phrases wherever their words stand together.

        Both sides are compared by their `key`. Without one, the words must be in lower case.
        """
        return self._keep(~(self.map_words(key) if key else self)._find(phrases, key or str.lower))

    def _find(self, phrases: Iterable[str], key: Callable[[str], str]) -> np.ndarray:
        numbers = {word: number for number, word in enumerate(self.words.tolist())}
        single, opens, follows = np.zeros((3, len(self.words)), bool)
        longer = defaultdict(list)
        for phrase in phrases:
            parts = [numbers.get(key(word), -1) for word in split_words(phrase, cased=True)]
            if len(parts) == 1 and parts[0] >= 0:
                single[parts[0]] = True
            elif parts and min(parts) >= 0:
                opens[parts[0]] = follows[parts[1]] = True
                longer[parts[0]].append(parts)
        drop = self._each(single)
        starts = np.flatnonzero(self._each(opens)[:-1])
        starts = starts[follows[self.ids[starts + 1]]]
        firsts = self.ids[starts]
        for first, group in longer.items():
            here = starts[firsts == first]
            room = self.offsets[np.searchsorted(self.offsets, here, side="right")] - here
            for parts in group:
                found = here[room >= len(parts)]
                for position, word in enumerate(parts[1:], 1):
                    found = found[self.ids[found + position] == word]
                drop[found[:, None] + np.arange(len(parts))] = True
        return drop

    def _each(self, values: np.ndarray) -> np.ndarray:
        """Each token's value, given each word's. In one piece, numpy would copy all the ids to 64 bits."""
        taken = np.empty(len(self.ids), values.dtype)
        for start in range(0, len(taken), PIECE):
            taken[start : start + PIECE] = values.take(self.ids[start : start + PIECE])
        return taken

    def _keep(self, keep: np.ndarray) -> "Tokens":
        mask = pa.array(keep)
        lengths = [
            mask.slice(start, end - start).true_count for start, end in pairwise(self.offsets.tolist())
        ]
        return Tokens(pc.filter(self.ids, mask).to_numpy(), np.cumsum([0, *lengths]), self.words)


def split_words(text: str, cased: bool = False) -> list[str]:
    """The words of a text, in lower case unless `cased`."""
    if not text.isascii():
        text = unicodedata.normalize("NFKC", text.translate(SPELLINGS))
    text = text if cased else text.lower()
    return [text] if text.isalpha() else WORD.findall(text)


def tokenize(texts: pd.Series, jobs: int | None = None, cased: bool = False) -> Tokens:
    """Apply `split_words` to every text. A missing text has no words.

    Arrow cuts at white space and numbers the pieces; Python then sees each distinct piece once.
    """
    column = pa.chunked_array(pa.array(texts.astype("str"), pa.large_string()))
    check_memory(OVERHEAD * column.nbytes, "Cutting the texts into words", "Keep fewer of them with --where.")
    sizes = np.cumsum(pc.binary_length(column).fill_null(0).to_numpy())
    edges = [0, *(np.flatnonzero(np.diff(sizes // BATCH_BYTES)) + 1).tolist(), len(column)]
    batches = list(run_tasks(_cut, [column[start:end] for start, end in pairwise(edges)], jobs, threads=True))

    pieces = pa.concat_arrays([cut.values.dictionary for cut in batches])
    pieces = pc.ascii_trim(pieces, string.punctuation)
    pieces = (pieces if cased else pc.ascii_lower(pieces)).dictionary_encode()
    spelled = (split_words(piece, cased) for piece in pieces.dictionary.to_pylist())
    split = pa.array(spelled, pa.large_list(pa.large_string()))
    words = split.values.dictionary_encode()
    piece_words = pa.LargeListArray.from_arrays(split.offsets, words.indices)
    firsts = np.cumsum([0, *(len(cut.values.dictionary) for cut in batches)])

    def spell_out(batch: int) -> tuple[np.ndarray, np.ndarray]:
        cut = batches[batch]
        found = piece_words.take(pieces.indices[firsts[batch] : firsts[batch + 1]]).take(cut.values.indices)
        return found.values.to_numpy(), np.diff(found.offsets.to_numpy()[cut.offsets.to_numpy()])

    ids, lengths = zip(*run_tasks(spell_out, range(len(batches)), jobs, threads=True), strict=True)
    offsets = np.concatenate([[0], *lengths]).cumsum()
    return Tokens(np.concatenate(ids), offsets, pd.Index(words.dictionary.to_pandas(), dtype="str"))


def _cut(texts: pa.ChunkedArray) -> pa.ListArray:
    """Each text as a list of numbered pieces."""
    cut = pc.ascii_split_whitespace(texts.combine_chunks().fill_null(""))
    return pa.ListArray.from_arrays(cut.offsets, cut.values.dictionary_encode())
