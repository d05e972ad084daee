"""The one table reader: files in any of `core.formats`, folders, data frames and Arrow tables."""

import os
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, TypeAlias

import pandas as pd
import pyarrow as pa

from polscale.core.device import check_memory
from polscale.core.errors import InputError, flag, listing
from polscale.core.formats import name_of, open_parts
from polscale.core.formats.headers import check_distinct
from polscale.core.formats.headers import column_key as column_key
from polscale.core.formats.part import checksum as checksum
from polscale.core.formats.part import split_sheet
from polscale.core.formats.stack import Stack
from polscale.core.values import as_counts, as_dates, as_labels, as_numbers

PathLike: TypeAlias = str | os.PathLike
TableSource: TypeAlias = PathLike | Sequence[PathLike] | pd.DataFrame | pa.Table

IN_MEMORY = "The table"
# Rows without these would be lost, so every file of several must have them.
NEEDED_THROUGHOUT = ("text", "speaker")
# Free memory is looked at again each time that this many more bytes have been read.
CHECKED_BYTES = 100_000_000


@dataclass
class Table:
    """Rows, with where they came from, for messages and for run.json."""

    frame: pd.DataFrame
    name: str
    checksums: dict[str, str] = field(default_factory=dict)
    unusable: dict[str, str] = field(default_factory=dict)  # Why a column was left out, by its key.
    dropped: Counter[str] = field(default_factory=Counter)  # The files and sheets that were not read.
    lacking: dict[str, str] = field(default_factory=dict)  # A file that lacks the column, by its header.

    def find(self, name: str) -> str | None:
        """The header that spells `name`, in any letter case or spacing."""
        if name in self.frame.columns:
            return name
        if column_key(name) in self.unusable and column_key(name) not in map(column_key, self.frame.columns):
            raise InputError(f"{self.name}: {self.unusable[column_key(name)]}")
        matches = [header for header in self.frame.columns if column_key(header) == column_key(name)]
        if len(matches) > 1:
            raise InputError(f'{self.name} has several columns called "{name}": {listing(matches)}.')
        return matches[0] if matches else None

    def first_of(self, names: Iterable[str]) -> str | None:
        return next(filter(None, map(self.find, names)), None)

    def require(self, name: str, option: str | None = None) -> str:
        """The header that spells `name`. `option` is the one with which a user names another."""
        if (header := self.find(name)) is None:
            remedy = f" Name the right one with {flag(option)}." if option else ""
            headers = listing(self.frame.columns, 30)
            raise InputError(f'{self.name} has no column "{name}"; it has {headers}.{remedy}')
        if option in NEEDED_THROUGHOUT and header in self.lacking:
            raise InputError(
                f'{self.lacking[header]} has no column "{header}", as the other files do. Add it.'
            )
        return header

    def optional(self, chosen: str | None, default: str, option: str) -> str | None:
        """A column that must exist if the user chose one, and may be absent otherwise."""
        return self.find(default) if chosen is None else self.require(chosen, option)

    def labels(self, header: str) -> pd.Series:
        return as_labels(self.frame[header])

    def numbers(self, header: str) -> pd.Series:
        return as_numbers(self.frame[header], f'{self.name}, column "{header}"')

    def counts(self, header: str) -> pd.Series:
        return as_counts(self.frame[header], f'{self.name}, column "{header}"')

    def dates(self, header: str) -> pd.Series:
        return as_dates(self.frame[header], f'{self.name}, column "{header}"')


def read_table(source: TableSource) -> Table:
    """Read one table, or stack several files. Rows with nothing in them are not rows."""
    if (paths := as_paths(source)) is None:
        return Table(_frame_in_memory(source), IN_MEMORY)
    name = name_of(paths)
    _check_room(sum(path.stat().st_size for path in paths if path.is_file()), name)
    stack = Stack(open_parts(paths, lambda blocks: _held(blocks, name)), factors=True)
    _check_room(sum(part.size for part in stack.parts), name)
    return as_table(pa.concat_tables(_held(stack.rows(), name) or [stack.schema.empty_table()]), stack, name)


def as_table(rows: pa.Table, stack: Stack, name: str) -> Table:
    return Table(to_frame(rows), name, stack.checksums, dropped=stack.dropped, lacking=stack.lacking)


def as_paths(source: Any) -> list[Path] | None:
    """The existing paths that `source` names, or None if it is data in memory."""
    sources = source if isinstance(source, list | tuple) else [source]
    if not all(isinstance(item, str | os.PathLike) for item in sources):
        return None
    paths = [Path(item).expanduser() for item in sources]
    if not paths:
        raise InputError("No input was given.")
    for path in paths:
        if not split_sheet(path)[0].exists():
            raise InputError(f"{path} does not exist.")
    if repeated := [path for path, count in Counter(map(Path.resolve, paths)).items() if count > 1]:
        raise InputError(f"{repeated[0]} is given twice.")
    return paths


def to_frame(table: pa.Table) -> pd.DataFrame:
    """An Arrow table as a data frame, without turning integers that have gaps into floats."""
    frame = table.to_pandas(ignore_metadata=True)
    for position, column in enumerate(table.columns):
        if column.null_count and pa.types.is_boolean(column.type):
            frame.isetitem(position, pd.BooleanDtype().__from_arrow__(column))
        elif column.null_count and pa.types.is_integer(column.type):
            kind = pd.UInt64Dtype() if column.type == pa.uint64() else pd.Int64Dtype()
            frame.isetitem(position, kind.__from_arrow__(column))
    return frame


def to_arrow(frame: pd.DataFrame, pandas_types: bool = False) -> pa.Table:
    """`pandas_types` keeps the metadata from which `pandas.read_parquet` restores the columns' types."""
    try:
        table = pa.Table.from_pandas(frame, preserve_index=False)
    except (pa.ArrowInvalid, pa.ArrowTypeError) as error:
        raise InputError(f"A column mixes kinds of values and cannot be saved: {error}") from error
    return table if pandas_types else table.replace_schema_metadata()


def _held(blocks: Iterator[pa.Table], name: str) -> list[pa.Table]:
    """A file's size does not tell what it will take once decompressed, so memory is checked on the way."""
    held, size, checked = [], 0, 0
    for block in blocks:
        held.append(block)
        if (size := size + block.nbytes) > checked + CHECKED_BYTES:
            _check_room(checked := size, name)
    return held


def _check_room(size: int, name: str) -> None:
    check_memory(size, f"Reading {name}", "Leave out some rows or columns, or use a larger machine.")


def _frame_in_memory(source: Any) -> pd.DataFrame:
    if isinstance(source, pd.DataFrame):
        named_index = any(name is not None and name not in source.columns for name in source.index.names)
        frame = source.reset_index(drop=not named_index).rename(columns=str)
    elif hasattr(source, "__arrow_c_stream__"):
        frame = to_frame(pa.table(source))
    else:
        raise InputError(
            f"Expected a path, a data frame or an Arrow table, and got a {type(source).__name__}."
        )
    check_distinct(frame.columns, IN_MEMORY)
    blank = frame.isna().all(axis="columns")
    return frame[~blank].reset_index(drop=True) if blank.any() else frame
