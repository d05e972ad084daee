"""Excel and OpenDocument workbooks."""

import re
import zipfile
import zlib
from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass
from datetime import date, datetime, time
from pathlib import Path
from typing import Any

import pyarrow as pa
from python_calamine import CalamineError, CalamineWorkbook, CellError, SheetTypeEnum, SheetVisibleEnum

from polscale.core.device import check_memory
from polscale.core.errors import InputError, listing
from polscale.core.formats.cells import TEXT, Survey, plainest
from polscale.core.formats.delimited import without_padding
from polscale.core.formats.headers import (
    SAMPLE_ROWS,
    check_titles,
    column_key,
    column_names,
    filled,
    find_header,
    usual_names,
)
from polscale.core.formats.part import Keep, Part, checksum, format_of, split_sheet
from polscale.core.progress import log

# Bytes of memory for each byte of a workbook's XML, and for each cell up to a sheet's last, empty or not.
PARSED_SIZE, CELL_BYTES = 8, 40
FILLED_CELL = re.compile(rb' r="([A-Z]+)(\d+)"[^>]*(?<!/)>(?!</)')


@dataclass
class _Sheet:
    name: str
    visible: bool
    top: list[list[str]]  # The first rows as text, with the header at `position`.
    position: int
    rows: list[list[Any]]

    @property
    def header(self) -> list[str]:
        return self.top[self.position]

    @property
    def keys(self) -> set[str]:
        return {column_key(cell) for cell in self.header} - {""}

    @property
    def is_table(self) -> bool:
        """A cover page or a protocol is one column of prose."""
        return len(self.keys) > 1 or bool(usual_names(self.header))


def read_workbook(path: Path, keep: Keep) -> Part:
    """The sheet that `path` names after a #, or else the first table. A formula gives its saved value."""
    file, chosen = split_sheet(path)
    try:
        _check_size(file)
        with file.open("rb") as stream, CalamineWorkbook.from_filelike(stream) as book:
            sheets = list(_sheets(book, chosen, file))
    except (CalamineError, zipfile.BadZipFile, zlib.error, RuntimeError, EOFError, OSError) as error:
        raise InputError(f"{file} cannot be read as an Excel workbook: {error}") from error
    if not sheets:
        raise InputError(f"{path} has no table.")
    sheet = max(sheets, key=lambda sheet: (sheet.is_table, sheet.visible))
    others = [other for other in sheets if other is not sheet and other.is_table]
    for other in others:
        if other.keys == sheet.keys or "text" in other.keys & sheet.keys:
            raise InputError(
                f'{file} has like tables on the sheets "{sheet.name}" and "{other.name}". '
                f'Name each sheet to read, as in "{file}#{sheet.name}".'
            )
    if others:
        log.info(
            f'Reading the sheet "{sheet.name}" of {file}, and not {listing(other.name for other in others)}. '
            f'To read another, write "{file}#{others[0].name}".'
        )
    table = _table(sheet, path)
    blocks, dropped = keep(iter([table])), +Counter({"other sheets of a workbook": len(others)})
    return Part(str(path), checksum(file), without_padding(table.schema), lambda _: blocks, dropped=dropped)


def _check_size(file: Path) -> None:
    """The reader holds every cell up to a sheet's last value, and would crash if it could not."""

    def check(size: int) -> None:
        check_memory(size, f"Reading {file}", "Delete its unused rows and columns, or save it as CSV.")

    if not zipfile.is_zipfile(file):
        check(PARSED_SIZE * file.stat().st_size)
        return
    with zipfile.ZipFile(file) as archive:
        check(size := PARSED_SIZE * sum(item.file_size for item in archive.infolist()))
        check(size + CELL_BYTES * sum(_n_cells(archive, item) for item in archive.infolist()))


def _n_cells(archive: zipfile.ZipFile, item: zipfile.ZipInfo) -> int:
    """A sheet's stated size takes in cells that are only formatted, so a large one is measured."""
    with archive.open(item) as part:
        stated = _area(re.findall(rb'dimension ref="\w+:([A-Z]+)(\d+)"', part.read(2_000)))
    return stated if stated <= item.file_size else _area(FILLED_CELL.findall(archive.read(item)))


def _area(cells: list[tuple[bytes, bytes]]) -> int:
    """How many cells lie between A1 and the furthest of these columns and rows."""
    letters = max((column for column, _ in cells), key=lambda column: (len(column), column), default=b"")
    width = sum((letter - 64) * 26**power for power, letter in enumerate(letters[::-1]))
    return width * max((int(row) for _, row in cells), default=0)


def _sheets(book: Any, chosen: str | None, file: Path) -> Iterator[_Sheet]:
    """The sheets that hold something, or the chosen one."""
    found = [item for item in book.sheets_metadata if item.typ == SheetTypeEnum.WorkSheet]
    if chosen and not (
        found := [item for item in found if item.name.strip().lower() == chosen.strip().lower()]
    ):
        raise InputError(f'{file} has no sheet "{chosen}"; it has {listing(book.sheet_names)}.')
    merges = format_of(file) != ".ods"  # calamine does not report OpenDocument's merged cells.
    for item in found:
        sheet = book.get_sheet_by_name(item.name, load_merged_cells=merges)
        cells = _unmerged(sheet, sheet.merged_cell_ranges if merges else [])
        rows = [row for row in cells if any(not isinstance(cell, str) or cell.strip() for cell in row)]
        if top := [[_text(cell) or "" for cell in row] for row in rows[:SAMPLE_ROWS]]:
            visible = item.visible == SheetVisibleEnum.Visible
            yield _Sheet(item.name, visible, top, find_header(top), rows)


def _unmerged(sheet: Any, merged: list[Any]) -> list[list[Any]]:
    """A sheet's rows. A cell merged down a column, as a speaker's may be, belongs to each of its rows."""
    rows = sheet.to_python(skip_empty_area=False, preserve_errors=True)
    for (top, column), (bottom, right) in merged:
        if column == right and top < len(rows) and column < len(rows[top]):
            others = [row for row in rows[top + 1 : bottom + 1] if any(cell != "" for cell in row)]
            for row in others:
                row[column] = rows[top][column]
    left = sheet.start[1] if sheet.start else 0
    return [row[left:] for row in rows] if left else rows


def _table(sheet: _Sheet, path: Path) -> pa.Table:
    check_titles(sheet.top, sheet.position, path)
    names = column_names(sheet.header, path)
    rows = [
        row for row in sheet.rows[sheet.position + 1 :] if row != sheet.header or filled(sheet.header) < 2
    ]
    if not rows:
        raise InputError(f"{path} has a header and no rows.")
    table = pa.table([_column(cells) for cells in zip(*rows, strict=True)], names)
    # Numbers and dates that were entered as text are read as a CSV file's are.
    texts, survey = [field.name for field in table.schema if field.type == TEXT], Survey(decimal_commas=True)
    (block,) = survey.watch([table.select(texts)])
    survey.check_uncut(path)
    typed = survey.typed(block, texts)
    return pa.table({name: (typed if name in texts else table)[name] for name in names})


def _column(row_cells: tuple[Any, ...]) -> pa.Array:
    """Cells of one kind keep it, and a mixture becomes text."""
    cells = [None if cell == "" else cell for cell in row_cells]
    kinds = set(map(type, cells)) - {type(None)}
    if kinds == {date, datetime}:
        cells = [datetime.combine(cell, time()) if type(cell) is date else cell for cell in cells]
    elif CellError in kinds or (len(kinds) > 1 and kinds != {int, float}):
        cells = list(map(_text, cells))
    return plainest(pa.array(cells))


def _text(cell: Any) -> str | None:
    if cell is None:
        return None
    if isinstance(cell, CellError):
        return cell.value
    return str(int(cell) if isinstance(cell, float) and cell.is_integer() else cell)
