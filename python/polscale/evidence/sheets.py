"""The coding protocol, and the spreadsheet in which one coder applies it."""

from importlib.resources import files
from pathlib import Path
from typing import Any

import pandas as pd

from polscale.core.decoding import read_text
from polscale.core.errors import InputError
from polscale.core.store.workbook import new_workbook, put_cell
from polscale.core.tables import PathLike

VISIBLE_WIDTHS = {"sample_id": 16, "text": 100, "label": 10, "note": 40}
INSTRUCTIONS = (
    'Put yes or no in the "label" column of the sheet "Sentences". Leave it empty to skip a sentence. '
    "Keep the hidden columns, and save the file as .xlsx."
)


def read_protocol(path: PathLike | None) -> str:
    """The user's protocol, or ours for empirical sentences. Its first line is the question to answer."""
    if path is None:
        return files("polscale.evidence").joinpath("protocol.txt").read_text(encoding="utf-8").strip()
    protocol = read_text(Path(path).expanduser()).strip()
    if not protocol or "\0" in protocol:
        raise InputError(f"{path} holds no plain text. Save the protocol as a .txt file.")
    return "\n".join(protocol.splitlines())


def write_sheet(path: Path, sentences: pd.DataFrame, protocol: str) -> None:
    """A workbook that opens on the protocol. Columns that could sway the coder are hidden."""
    with new_workbook(path) as book:
        _fill(book, sentences, protocol)


def _fill(book: Any, sentences: pd.DataFrame, protocol: str) -> None:
    from openpyxl.styles import Alignment, Font
    from openpyxl.utils import get_column_letter
    from openpyxl.worksheet.datavalidation import DataValidation

    wrapped, bold = Alignment(wrap_text=True, vertical="top"), Font(bold=True)
    sheet, guide = book.worksheets[0], book.create_sheet("Protocol")
    sheet.title, sheet.freeze_panes = "Sentences", "A2"
    for column, (header, values) in enumerate(sentences.items(), 1):
        put_cell(sheet.cell(1, column), header).font = bold
        for row, value in enumerate(values.tolist(), 2):
            put_cell(sheet.cell(row, column), value).alignment = wrapped
        letter = get_column_letter(column)
        sheet.column_dimensions[letter].width = VISIBLE_WIDTHS.get(str(header), 12)
        sheet.column_dimensions[letter].hidden = header not in VISIBLE_WIDTHS
        if header == "label":
            choices = DataValidation("list", '"yes,no"', allow_blank=True)
            choices.add(f"{letter}2:{letter}{len(sentences) + 1}")
            sheet.add_data_validation(choices)
    guide.column_dimensions["A"].width = 120
    for row, line in enumerate([*protocol.splitlines(), "", INSTRUCTIONS], 1):
        put_cell(guide.cell(row, 1), line).alignment = wrapped
    guide["A1"].font = bold
    sheet.sheet_view.tabSelected, book.active = False, guide
