"""The sentences of a corpus, streamed, and the speech that each belongs to."""

from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, field
from typing import Literal, TypeAlias

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from polscale.core.batches import Batches
from polscale.core.errors import InputError, listing
from polscale.core.filters import Condition, Where, masked
from polscale.core.progress import log
from polscale.core.tables import Table, to_frame
from polscale.core.values import as_labels
from polscale.corpus.sentences import split_sentences
from polscale.evidence.texts import SCORE_COLUMNS, clear_of, plain_text

Unit: TypeAlias = Literal["auto", "sentence", "speech"]

SPEECH_KEYS = (("hearing_id", "turn"), ("speech_id",), ("doc_id",))
SPEECH_SHARE = 0.2
ROWS_INSPECTED_PER_BATCH = 100


@dataclass
class Source:
    """`rows` are sentences, or speeches to `split`. The columns `key` say which speech a sentence is from.

    `speeches` is a table of the speeches' own columns, where the input has one apart from `rows`.
    `roles` and the tests in `where` choose among them.
    """

    rows: Batches
    text: str
    key: list[str]
    speeches: Batches | None = None
    split: bool = False
    roles: Sequence[str] = ()
    where: Sequence[str] = ()
    dropped: Counter[str] = field(default_factory=Counter)

    def __post_init__(self) -> None:
        self._renamed = clear_of(self.rows.schema.names, ["speech_row", "sentence"] if self.split else [])
        self.text = self._renamed.get(self.text, self.text)
        self._role = (self.speeches or self.rows).head.require("role") if self.roles else None
        self._details: tuple[pd.MultiIndex, pd.DataFrame] | None = None
        self._left_out = Counter(self.rows.head.dropped)
        tests = Where(self.where).conditions
        on_speeches = [test for test in tests if not self._is_of_rows(test.column)]
        on_rows = [test for test in tests if test not in on_speeches]
        self._kept_speeches = self._keep(on_speeches, self.speeches or self.rows, "speeches")
        self._kept_rows = self._keep(on_rows, self.rows, "speeches" if self.split else "sentences")

    @property
    def name(self) -> str:
        return self.rows.head.name

    @property
    def checksums(self) -> dict[str, str]:
        return self.rows.head.checksums | (self.speeches.head.checksums if self.speeches else {})

    @property
    def has_speech_rows(self) -> bool:
        return self.split or self.speeches is not None

    def sentences(self) -> Iterator[pa.Table]:
        """The sentences in order. Each pass counts afresh, in `dropped`, those that are left out."""
        self.dropped = self._left_out.copy()
        passing = None if self._kept_speeches is None else self._keys(self._passing_speeches())
        chosen = self._keys(self.speech_rows()) if self.speeches and self.roles else None
        for batch in self._numbered():
            batch = self._split(batch) if self.split else batch
            if passing is not None:
                batch = self._filter(
                    batch, self._locate(batch, passing) >= 0, "in speeches that fail --where"
                )
            if self.roles:
                keep = self._has_role(batch) if chosen is None else self._locate(batch, chosen) >= 0
                batch = self._filter(batch, keep, "outside --role")
            if len(batch):
                yield batch

    def nothing_found(self) -> InputError:
        if self.where:
            return InputError(
                f"{self.name} has no sentence that passes --where{' and --role' * bool(self.roles)}."
            )
        if self._role:
            roles = as_labels((self.speeches or self.rows).frame([self._role])[self._role]).dropna().unique()
            return InputError(
                f"{self.name} has no sentence with --role {self.roles[0]}; it has {listing(roles)}."
            )
        return InputError(f'{self.name} has no text in its column "{self.text}".')

    def texts(self, sentences: pa.Table) -> pd.Series:
        return plain_text(to_frame(sentences.select([self.text]))[self.text])

    def speech_rows(self) -> Iterator[pa.Table]:
        """The speeches with all their columns, where the input has a row for each."""
        for batch in self._passing_speeches():
            yield batch.filter(self._has_role(batch)) if self.roles else batch

    def with_speech_columns(self, sentences: pa.Table) -> pd.DataFrame:
        """Sentences beside their speeches' columns."""
        frame = to_frame(sentences)
        if self.speeches is None:
            return frame
        if self._details is None:
            others = [name for name in self.speeches.schema.names if name not in frame]
            details = self.speeches.frame([*self.key, *others])
            self._details = pd.MultiIndex.from_frame(details[self.key]), details[others]
        index, details = self._details
        rows = details.reindex(self._locate(sentences, index)).reset_index(drop=True)
        return pd.concat([frame, rows], axis="columns")

    def _is_of_rows(self, column: str) -> bool:
        """A column that both tables have is the speeches', unless it is a sentence's text or score."""
        if self.speeches is None:
            return True
        header = self.rows.head.find(column)
        return header in (self.text, *SCORE_COLUMNS) or bool(header and not self.speeches.head.find(column))

    def _keep(self, tests: list[Condition], table: Batches, unit: str) -> np.ndarray | None:
        return Where(list(map(str, tests))).keep(table, self._left_out, unit) if tests else None

    def _filter(self, sentences: pa.Table, keep: np.ndarray, reason: str) -> pa.Table:
        self.dropped[f"sentences {reason}"] += int((~keep).sum())
        return sentences.filter(keep)

    def _passing_speeches(self) -> Iterator[pa.Table]:
        return self._numbered() if self.speeches is None else _only(self.speeches, self._kept_speeches)

    def _keys(self, speeches: Iterable[pa.Table]) -> pd.MultiIndex:
        return key_index(pa.concat_tables(batch.select(self.key) for batch in speeches))

    def _locate(self, sentences: pa.Table, speeches: pd.MultiIndex) -> np.ndarray:
        return speeches.get_indexer(key_index(sentences.select(self.key)))

    def _has_role(self, batch: pa.Table) -> np.ndarray:
        roles = as_labels(batch[self._role].to_pandas()).str.lower()
        return roles.isin([role.strip().lower() for role in self.roles]).to_numpy()

    def _numbered(self) -> Iterator[pa.Table]:
        """The rows that pass. A speech's number is its row in the input, whatever is left out."""

        def numbered() -> Iterator[pa.Table]:
            first = 1
            for batch in self.rows:
                numbers = pa.array(np.arange(first, first + len(batch)))
                yield batch.rename_columns(self._renamed).append_column("speech_row", numbers)
                first += len(batch)

        return _only(numbered() if self.split else self.rows, self._kept_rows)

    def _split(self, speeches: pa.Table) -> pa.Table:
        texts = speeches[self.text].cast(pa.large_string()).to_pylist()
        pieces = pa.array([split_sentences(text or "") for text in texts], pa.list_(pa.large_string()))
        parents = pc.list_parent_indices(pieces).to_numpy()
        position = speeches.schema.get_field_index(self.text)
        sentences = speeches.remove_column(position).take(parents)
        numbers = np.arange(len(parents)) - pieces.offsets.to_numpy()[parents] + 1
        sentences = sentences.add_column(position, self.text, pieces.flatten())
        return sentences.append_column("sentence", pa.array(numbers))


def _only(batches: Iterable[pa.Table], keep: np.ndarray | None) -> Iterator[pa.Table]:
    return iter(batches) if keep is None else filter(len, masked(batches, keep))


def key_index(keys: pa.Table) -> pd.MultiIndex:
    return pd.MultiIndex.from_frame(to_frame(keys))


def table_source(
    rows: Batches,
    text: str | None,
    unit: str,
    speech: Sequence[str],
    roles: Sequence[str],
    where: Sequence[str],
) -> Source:
    """A user's table of sentences or of speeches."""
    if unit not in ("auto", "sentence", "speech"):
        raise InputError(f'--unit must be auto, sentence or speech; it is "{unit}".')
    header = rows.head.require(text or "text", "text")
    kind = rows.schema.field(header).type
    if not (pa.types.is_string(kind) or pa.types.is_large_string(kind) or pa.types.is_string_view(kind)):
        raise InputError(f'{rows.head.name} has no text in its column "{header}". Name another with --text.')
    if unit == "auto" and not speech:
        unit = "speech" if _share_of_speeches(rows, header) > SPEECH_SHARE else "sentence"
        log.info(f"Taking each row as a {unit}; --unit overrides this.")
    if unit != "speech":
        return Source(rows, header, _speech_key(rows.head, speech), roles=roles, where=where)
    if speech:
        raise InputError("--speech groups rows that are sentences. With --unit speech, leave it out.")
    return Source(rows, header, ["speech_row"], split=True, roles=roles, where=where)


def _share_of_speeches(rows: Batches, text: str) -> float:
    """The share of rows with several sentences, judged on rows from all through the table."""
    several = total = 0.0
    for batch in rows:
        some = batch[text].to_pylist()[:: max(1, len(batch) // ROWS_INSPECTED_PER_BATCH)]
        counts = np.array([len(split_sentences((row or "")[:2_000])) for row in some])
        weight = len(batch) / max(1, len(some))
        several, total = several + weight * (counts > 1).sum(), total + weight * (counts > 0).sum()
    return several / total if total else 0


def _speech_key(head: Table, chosen: Sequence[str]) -> list[str]:
    if chosen:
        return list(dict.fromkeys(head.require(name, "speech") for name in chosen))
    keys = ([head.find(name) for name in names] for names in SPEECH_KEYS)
    return next(([str(header) for header in key] for key in keys if all(key)), [])
