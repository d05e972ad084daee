"""Tables on their way to and from R, with the types that the user's own columns had."""

from collections.abc import Mapping, Sequence
from contextlib import suppress
from typing import Any

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from polscale.core.errors import InputError
from polscale.core.tables import column_key, to_arrow, to_frame
from polscale.core.values import as_labels
from polscale_bridge.exchange import to_stream

# The columns that the models turn into labels, and the option that names each.
ROLES = {
    "doc_id": "id",
    "parent_id": "id",
    "speaker": "speaker",
    "party": "party",
    "period": "period",
    "era": "era",
}
R_LARGEST_INTEGER = 2**31 - 1


def from_r(stream: bytearray, name: str) -> pa.Table:
    table = pa.ipc.open_stream(stream).read_all().replace_schema_metadata()
    try:
        table.validate(full=True)
    except pa.ArrowInvalid as error:
        raise InputError(f"`{name}` holds text that is not UTF-8. Convert it with iconv().") from error
    return table


def to_r(table: pd.DataFrame | pa.Table, originals: "Originals | None" = None) -> bytearray:
    table = to_arrow(table) if isinstance(table, pd.DataFrame) else table
    originals = originals or Originals([], {})
    arrays = [
        _narrowed(originals.restore(name, column), originals.wide(name))
        for name, column in zip(table.column_names, table.columns, strict=True)
    ]
    return bytearray(to_stream(pa.table(arrays, table.column_names)))


def as_stored(table: pa.Table, schema: pa.Schema) -> pa.Table:
    """Undo `to_r`. A column that the user has added, or changed beyond that, stays as it is."""
    for position, (name, column) in enumerate(zip(table.column_names, table.columns, strict=True)):
        if name not in schema.names or (stored := schema.field(name).type) == column.type:
            continue
        with suppress(pa.ArrowException):
            if pa.types.is_dictionary(column.type) and not pa.types.is_dictionary(stored):
                column = column.cast(column.type.value_type)
            elif _is_text(stored) and not _is_text(column.type):
                column = pa.chunked_array([pa.array(_labels(column))])
            if pa.types.is_dictionary(stored):
                column = column.dictionary_encode()
            table = table.set_column(position, name, column.cast(stored))
    return table


class Originals:
    """The user's columns, so that a label goes back as the factor, date or number that it was."""

    def __init__(self, tables: Sequence[pa.Table], settings: Mapping[str, Any]) -> None:
        self._columns = {name: table[name] for table in tables for name in table.column_names}
        by_key = {column_key(name): column for name, column in self._columns.items()}
        named = {"id": "doc_id"} | dict(settings)
        keys = {role: column_key(named.get(option) or role) for role, option in ROLES.items()}
        self._roles = {role: by_key[key] for role, key in keys.items() if key in by_key}
        self._distinct: dict[str, tuple[pd.Index, pa.Array]] = {}

    def wide(self, name: str) -> bool:
        """Whether the user's column of this name was an integer64."""
        original = self._original(name)
        return original is not None and original.type == pa.int64()

    def restore(self, name: str, column: pa.ChunkedArray) -> pa.ChunkedArray | pa.Array:
        """The user's own values, if each label in the column is one of them."""
        if (original := self._original(name)) is None:
            return _plain(name, column)
        if pa.types.is_null(column.type):
            return pa.nulls(len(column), original.type)
        factor = pa.types.is_dictionary(original.type)
        if not ((factor and _is_text(column.type)) or (name in self._roles and _is_label(column.type))):
            return _plain(name, column)
        labels, values = self._labelled(name, original)
        coded = column.combine_chunks().dictionary_encode()
        positions = labels.get_indexer(coded.dictionary.cast(pa.large_string()).to_pandas())
        if (positions[coded.indices.drop_null().to_numpy()] < 0).any():
            return _plain(name, column)
        return values.take(pa.array(positions).take(coded.indices))

    def _original(self, name: str) -> pa.ChunkedArray | None:
        return self._roles.get(name, self._columns.get(name))

    def _labelled(self, name: str, original: pa.ChunkedArray) -> tuple[pd.Index, pa.Array]:
        """Each distinct value under its own spelling and then under its label, of which the first counts."""
        if name not in self._distinct:
            values = original.unique().drop_null()
            exact = [values.cast(pa.large_string()).to_pandas()] if _is_text(values.type) else []
            labels = pd.Index(pd.concat([*exact, _labels(values)]))
            first = np.flatnonzero(~labels.duplicated())
            self._distinct[name] = labels[first], values.take(first % max(1, len(values)))
        return self._distinct[name]


def _labels(column: pa.Array | pa.ChunkedArray) -> pd.Series:
    return as_labels(to_frame(pa.table({"labels": column}))["labels"])


def _plain(name: str, column: pa.ChunkedArray) -> pa.ChunkedArray:
    """Ids and numbers are encoded as dictionaries to save space, and are not meant as factors."""
    return (
        column.cast(_decoded(column.type)) if ROLES.get(name) == "id" or not _is_text(column.type) else column
    )


def _decoded(kind: pa.DataType) -> pa.DataType:
    return kind.value_type if pa.types.is_dictionary(kind) else kind


def _is_text(kind: pa.DataType) -> bool:
    return _decoded(kind) in (pa.string(), pa.large_string())


def _is_label(kind: pa.DataType) -> bool:
    return _is_text(kind) or pa.types.is_integer(_decoded(kind))


def _narrowed(column: pa.ChunkedArray | pa.Array, wide: bool) -> pa.ChunkedArray | pa.Array:
    """Whole numbers as R's integers where they fit, and a column of nothing as R's plain NA."""
    if pa.types.is_null(column.type):
        return column.cast(pa.bool_())
    if column.type == pa.int64() and not wide:
        low, high = (end or 0 for end in pc.min_max(column).as_py().values())
        return column.cast(pa.int32()) if max(-low, high) <= R_LARGEST_INTEGER else column
    return column
