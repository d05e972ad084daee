"""Speech means, gathered from shards that may cut a speech in two or hold its sentences in any order."""

from collections.abc import Iterable, Iterator
from functools import reduce

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from polscale.evidence.source import Source, key_index
from polscale.evidence.texts import clear_of

MEAN_COLUMNS = ("score", "n_sentences", "n_words")


class SpeechMeans:
    """Keeps a few numbers per speech, and none of its text."""

    def __init__(self, source: Source) -> None:
        self.n_unplaced = 0
        self._source = source
        self._sums: list[np.ndarray] = []
        self._firsts: list[pa.Table] = []
        # With no table of speeches, a speech's columns are those that never vary within one.
        others = [field.name for field in source.rows.schema if not pa.types.is_nested(field.type)]
        self._shared = [] if source.has_speech_rows else [name for name in others if name != source.text]

    def add(self, sentences: pa.Table, scores: np.ndarray, texts: pd.Series) -> None:
        if not self._source.key:
            return
        values = np.column_stack([scores, texts.notna(), texts.str.count(" ") + 1])
        placed = reduce(pc.and_, (pc.is_valid(sentences[name]) for name in self._source.key)).to_numpy()
        self.n_unplaced += int((~placed & texts.notna()).sum())
        if placed.any():
            firsts, sums = self._by_speech(sentences.filter(placed), np.nan_to_num(values[placed]))
            self._firsts.append(firsts)
            self._sums.append(sums)

    def tables(self, rows: Iterable[pa.Table]) -> Iterator[pa.Table]:
        """The speeches' own `rows`, if any, with the mean score and the counts of sentences and words."""
        if not self._sums:
            return
        key = self._source.key
        firsts = pa.concat_tables(table.select(self._columns()) for table in self._firsts)
        firsts, sums = self._by_speech(firsts, np.concatenate(self._sums))
        index, sums = key_index(firsts.select(key)), np.vstack([sums, np.zeros(len(MEAN_COLUMNS))])
        for speeches in rows if self._source.has_speech_rows else [firsts]:
            total, sentences, words = sums[index.get_indexer(key_index(speeches.select(key)))].T
            mean = np.divide(total, sentences, out=np.full(len(total), np.nan), where=sentences > 0)
            speeches = speeches.rename_columns(clear_of(speeches.schema.names, MEAN_COLUMNS))
            for name, column in zip(
                MEAN_COLUMNS, (mean, sentences.astype(int), words.astype(int)), strict=True
            ):
                speeches = speeches.append_column(name, pa.array(column, from_pandas=True))
            yield speeches

    def _columns(self) -> list[str]:
        return self._shared or self._source.key

    def _by_speech(self, rows: pa.Table, values: np.ndarray) -> tuple[pa.Table, np.ndarray]:
        """Each speech's first row, and its sums of `values`."""
        keys = rows.select(self._source.key).to_pandas()
        speech = keys.groupby(self._source.key, sort=False, dropna=False).ngroup().to_numpy()
        first = np.unique(speech, return_index=True)[1]
        self._shared = [name for name in self._shared if _same(rows[name], rows[name].take(first[speech]))]
        sums = np.column_stack([np.bincount(speech, column) for column in values.T])
        return rows.select(self._columns()).take(first), sums


def _same(one: pa.ChunkedArray, other: pa.ChunkedArray) -> bool:
    return one.to_pandas().equals(other.to_pandas())
