"""Types for columns that come as text. A column gets one only if that loses nothing, so 007 stays text."""

from collections.abc import Iterable, Iterator
from contextlib import suppress
from dataclasses import dataclass, field

import pyarrow as pa
import pyarrow.compute as pc

from polscale.core.errors import InputError
from polscale.core.values import THOUSANDS

CELL_LIMIT = 32_767  # Excel's
TEXT = pa.large_string()
USUAL_TYPES = (pa.int64(), pa.float64(), pa.date32())
# Arrow goes through a whole column before it reports a failure, so a few cells are tried first.
TRIAL_CELLS = 20
# How programs write numbers that Arrow would write otherwise. Nobody writes an id like this.
OTHER_FLOATS = r"^-?((0|[1-9]\d{0,14})\.(0|\d{10,})|[1-9](\.\d+)?[eE]-\d+)$"


@dataclass
class _Column:
    """What the cells seen so far allow."""

    types: list[pa.DataType]
    empty: bool = True
    longest: int = 0
    commas: bool = False
    decimal_commas: bool = False
    points: bool = False

    @property
    def type(self) -> pa.DataType:
        if self.empty:
            return pa.null()
        doubtful = self.commas and (self.points or not self.decimal_commas)
        return self.types[0] if self.types and not doubtful else TEXT


@dataclass
class Survey:
    """Watches blocks of text go by, and then gives each of them the same types."""

    types: tuple[pa.DataType, ...] = USUAL_TYPES
    decimal_commas: bool = False
    n_rows: int = 0
    _columns: dict[str, _Column] = field(default_factory=dict)

    def watch(self, blocks: Iterable[pa.Table]) -> Iterator[pa.Table]:
        for block in blocks:
            self.n_rows += len(block)
            for name, cells in zip(block.column_names, block.columns, strict=True):
                self._see(self._columns.setdefault(name, _Column(list(self.types))), cells)
            yield block

    @property
    def schema(self) -> pa.Schema:
        return pa.schema({name: column.type for name, column in self._columns.items()})

    def typed(self, block: pa.Table, names: list[str]) -> pa.Table:
        columns = {}
        for name in names:
            column = self._columns[name]
            if column.empty or name not in block.column_names:
                columns[name] = pa.nulls(len(block), column.type)
            elif column.commas and column.type != TEXT:
                columns[name] = pc.replace_substring(block[name], ",", ".").cast(column.type)
            else:
                columns[name] = block[name].cast(column.type)
        return pa.table(columns)

    def check_uncut(self, where: object) -> None:
        """Refuse a table that has been through Excel, if its longest text is just as long as Excel allows."""
        for name, column in self._columns.items():
            if column.longest == CELL_LIMIT:
                raise InputError(
                    f'{where}, column "{name}", has text that Excel cut off at {CELL_LIMIT:,} characters. '
                    "Save the table as CSV or Parquet from its source, and not from Excel."
                )

    def _see(self, column: _Column, cells: pa.ChunkedArray) -> None:
        if cells.null_count == len(cells):
            return
        column.empty = False
        if pc.max(lengths := pc.binary_length(cells)).as_py() >= CELL_LIMIT:
            long = cells.filter(pc.greater_equal(lengths, CELL_LIMIT))
            column.longest = max(column.longest, *map(excel_length, long.to_pylist()))
        if not column.types:
            return
        cells = cells.drop_null()
        if self.decimal_commas and _holds(pc.replace_substring(cells[:TRIAL_CELLS], ",", "."), pa.float64()):
            with_comma = cells.filter(pc.match_substring(cells, ","))
            column.points |= pc.any(pc.match_substring(cells, ".")).as_py()
            if len(with_comma):
                column.commas = True
                column.decimal_commas |= not pc.all(pc.match_substring_regex(with_comma, THOUSANDS)).as_py()
                cells = pc.replace_substring(cells, ",", ".")
        held = [kind for kind in column.types if _holds(cells[:TRIAL_CELLS], kind)]
        if pa.int64() in held and _small_integers(cells):
            column.types = held  # They are exact as floats too, which saves the slowest check.
        else:
            column.types = [kind for kind in held if _holds(cells, kind)]


def missing_if_empty(cells: pa.ChunkedArray) -> pa.ChunkedArray:
    empty = pc.equal(cells, "")
    return pc.if_else(empty, None, cells) if pc.any(empty).as_py() else cells


def _small_integers(cells: pa.ChunkedArray) -> bool:
    return pc.max(pc.binary_length(cells)).as_py() <= 15 and _holds(cells, pa.int64())


def _holds(cells: pa.ChunkedArray, kind: pa.DataType) -> bool:
    """Whether the cells can have the type and be written the same again."""
    with suppress(pa.ArrowInvalid):
        typed = cells.cast(kind)
        changed = cells.filter(pc.not_equal(typed.cast(TEXT), cells))
        if kind != pa.float64():
            return not len(changed)
        # Nan and Inf are names too, and 1e+15 may be an id.
        if not pc.all(pc.less(pc.abs(typed), 1e15)).as_py():
            return False
        whole = pc.match_substring_regex(changed, r"^-?[1-9]\d{0,14}$")
        plain = pc.or_(whole, pc.match_substring_regex(changed, OTHER_FLOATS))
        return pc.all(plain, min_count=0).as_py() and not pc.any(pc.match_substring(cells, "+")).as_py()
    return False


def plainest(column: pa.Array) -> pa.Array:
    """For formats with few types: whole floats become integers, midnights dates, and empty text missing."""
    kind = column.type
    if column.null_count == len(column):
        return pa.nulls(len(column))
    if pa.types.is_string(kind) or kind == TEXT:
        return missing_if_empty(column.cast(TEXT))
    if (
        pa.types.is_timestamp(kind)
        and pc.all(pc.equal(pc.floor_temporal(column, unit="day"), column)).as_py()
    ):
        return column.cast(pa.date32())
    if pa.types.is_floating(kind) or pa.types.is_integer(kind):
        with suppress(pa.ArrowInvalid):
            return column.cast(pa.int64())
    return column


def excel_length(text: str) -> int:
    """A text's length as Excel counts it, in UTF-16 units."""
    return len(text.encode("utf-16-le")) // 2
