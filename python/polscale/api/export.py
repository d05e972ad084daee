"""A result's tables for programs that do not read Parquet."""

import codecs
from collections.abc import Sequence
from contextlib import ExitStack
from itertools import chain
from pathlib import Path

import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.csv

from polscale.api.result import Result
from polscale.core.errors import InputError, OutputError, listing
from polscale.core.formats.cells import CELL_LIMIT, excel_length
from polscale.core.formats.delimited import FORMULA
from polscale.core.options import several
from polscale.core.store import whole_file
from polscale.core.store.workbook import new_workbook, put_cell
from polscale.core.tables import PathLike, to_arrow

SHEET_ROWS = 1_048_575
BATCH_ROWS = 20_000
# A larger table is written only if it is asked for by name.
USUAL_ROWS = {"csv": 5_000_000, "xlsx": 100_000}


def export(
    result: PathLike | Result, *, out: PathLike, table: Sequence[str] | None = None, overwrite: bool = False
) -> str:
    """Write a result's tables as CSV files or as one Excel workbook.

    Args:
        result: The folder of the result.
        out: A folder for one CSV file per table, or a file whose name ends in .xlsx.
        table: Write only this table. Repeat the option for several.
        overwrite: Replace files of the same names.
    """
    opened, target = Result.load(result), Path(out).expanduser()
    names = several(table) or opened.tables
    if unknown := [name for name in names if name not in opened.tables]:
        raise InputError(f'There is no table "{unknown[0]}"; the result has {listing(opened.tables, 30)}.')
    kind = "xlsx" if target.suffix.lower() == ".xlsx" else "csv"
    large = [] if table else [name for name in names if _n_rows(opened, name) > USUAL_ROWS[kind]]
    tables = {name: opened.stored(name) for name in names if name not in large}
    if not tables:
        raise InputError(f"Every table is large: {listing(large)}. Ask for those you want with --table.")
    files = [target] if kind == "xlsx" else [target / f"{name}.csv" for name in tables]
    if not overwrite and (taken := [file for file in files if file.exists()]):
        raise OutputError(f"{taken[0]} exists. Pass --overwrite, or choose another --out.")
    if kind == "xlsx":
        _write_workbook({name: opened[name] for name in tables}, target)
    else:
        with ExitStack() as unfinished:  # No file gets its name until all are written.
            for stored, file in zip(tables.values(), files, strict=True):
                _write_csv(stored, unfinished.enter_context(whole_file(file)))
    left_out = f"\nLeft out for their size: {listing(large)}. Ask for them with --table." if large else ""
    return f"Wrote {listing(tables, 30)}.{left_out}"


def _n_rows(result: Result, name: str) -> int:
    stored = result.stored(name)
    return _dataset(stored).count_rows() if isinstance(stored, Path) else len(stored)


def _dataset(stored: pd.DataFrame | Path) -> "pa.dataset.Dataset":
    import pyarrow.dataset

    return pyarrow.dataset.dataset(stored if isinstance(stored, Path) else to_arrow(stored))


def _write_csv(stored: pd.DataFrame | Path, file: Path) -> None:
    """A batch at a time, since a table of sentences need not fit in memory."""
    rows = _dataset(stored)
    headers = _inert(pa.array(rows.schema.names, pa.string())).to_pylist()
    batches = rows.to_batches(
        batch_size=BATCH_ROWS, batch_readahead=1, fragment_readahead=1, use_threads=False
    )
    with file.open("wb") as stream:
        stream.write(codecs.BOM_UTF8)  # Without it, Excel garbles accents.
        for number, batch in enumerate(chain([rows.schema.empty_table()], batches)):
            cells = pa.table([_for_csv(column) for column in batch.columns], headers)
            pyarrow.csv.write_csv(cells, stream, pyarrow.csv.WriteOptions(include_header=not number))


def _for_csv(column: pa.Array) -> pa.Array:
    if pa.types.is_dictionary(column.type):
        column = column.cast(column.type.value_type)
    if pa.types.is_timestamp(column.type) or pa.types.is_boolean(column.type):
        return pa.array(column.to_pandas().astype("str"), pa.large_string())
    if not (pa.types.is_primitive(column.type) or column.type in (pa.string(), pa.large_string())):
        column = pa.array([None if cell is None else str(cell) for cell in column.to_pylist()], pa.string())
    return column if pa.types.is_primitive(column.type) else _inert(column)


def _inert(cells: pa.Array) -> pa.Array:
    """Put an apostrophe before text that a spreadsheet would run as a formula. Our reader takes it off."""
    live = pc.match_substring_regex(cells, f"^{FORMULA}")
    if not pc.any(live).as_py():
        return cells
    number = pc.match_substring_regex(cells, r"^[-+][\d.,]+([eE][-+]?\d+)?$")
    return pc.if_else(pc.and_not(live, number), pc.utf8_replace_slice(cells, 0, 0, "'"), cells)


def _write_workbook(tables: dict[str, pd.DataFrame], target: Path) -> None:
    from openpyxl.cell import WriteOnlyCell

    for name, frame in tables.items():
        texts = (column.astype("str") for _, column in frame.items() if column.dtype.kind == "O")
        long = (text for column in texts for text in column[column.str.len() > CELL_LIMIT // 2])
        if len(frame) > SHEET_ROWS or any(excel_length(text) >= CELL_LIMIT for text in long):
            raise InputError(
                f'The table "{name}" has more rows or longer texts than Excel holds. Export it as CSV.'
            )
    with new_workbook(target, write_only=True) as book:
        for name, frame in tables.items():
            sheet = book.create_sheet(name[:31])
            for row in [frame.columns, *frame.astype(object).itertuples(index=False)]:
                sheet.append([put_cell(WriteOnlyCell(sheet), value) for value in row])
            sheet.close()
