"""The formats that tables come in. `core.tables` and `core.batches` are the way in for the rest."""

import os
from collections import Counter
from collections.abc import Callable
from pathlib import Path

from polscale.core.errors import InputError
from polscale.core.formats.columnar import read_arrow, read_parquet
from polscale.core.formats.delimited import read_delimited
from polscale.core.formats.folders import DOCUMENTS, PARQUET, folder_files
from polscale.core.formats.part import Keep, Part, format_of
from polscale.core.formats.records import read_records
from polscale.core.formats.stata import read_stata
from polscale.core.formats.texts import are_tables, read_texts
from polscale.core.formats.workbooks import read_workbook

__all__ = ["format_of", "is_table", "name_of", "open_parts"]

READERS: dict[str, Callable[[Path, Keep], Part]] = {
    **dict.fromkeys([".csv", ".tsv", ".tab", ".psv"], read_delimited),
    **dict.fromkeys([".jsonl", ".ndjson", ".json"], read_records),
    **dict.fromkeys([".xlsx", ".xlsm", ".xlsb", ".xls", ".ods"], read_workbook),
    **dict.fromkeys([".arrow", ".arrows", ".feather", ".ipc"], read_arrow),
    **dict.fromkeys(PARQUET, read_parquet),
    ".dta": read_stata,
}
REMEDIES = {
    **dict.fromkeys(DOCUMENTS, "Save each document as .txt (pdftotext and pandoc do so in bulk)."),
    **dict.fromkeys([".sav", ".zsav", ".por", ".sas7bdat", ".xpt"], "Save it as Stata's .dta, or as CSV."),
    **dict.fromkeys([".rds", ".rda", ".rdata"], "In R, save the data frame with arrow::write_parquet()."),
    **dict.fromkeys([".pkl", ".pickle"], "In pandas, save the data frame with to_parquet()."),
    **dict.fromkeys([".zip", ".tar", ".tgz", ".7z", ".rar", ".xz"], "Unpack it, and name what was in it."),
}
ANY_REMEDY = "Give a .csv, .tsv, .xlsx, .jsonl, .dta, .parquet or .arrow file, or a folder of .txt files."


def is_table(path: Path) -> bool:
    """Whether a file's name says that it is a table. A .txt file may be one too."""
    return format_of(path) in READERS


def name_of(paths: list[Path]) -> str:
    return str(paths[0]) + (f" (and {len(paths) - 1:,} more)" if len(paths) > 1 else "")


def open_parts(paths: list[Path], keep: Keep) -> list[Part]:
    """A part for each table, and one for all the text files. Only Parquet and Arrow are still to be read."""
    try:
        return _open_parts(paths, keep)
    except OSError as error:
        raise InputError(f"{error.filename or name_of(paths)} cannot be read: {error.strerror}.") from error


def _open_parts(paths: list[Path], keep: Keep) -> list[Part]:
    files, dropped, roots = [], Counter[str](), set()
    for path in paths:
        found, others = folder_files(path) if (is_folder := path.is_dir()) else ([path], Counter())
        files += found
        dropped += others
        roots.add(path if is_folder else path.parent)
    texts, tables = list[Path](), list[Path]()
    for file in files:
        (texts if format_of(file) == ".txt" else tables).append(file)
    if unknown := [file for file in tables if not is_table(file)]:
        remedy = REMEDIES.get(format_of(unknown[0]), ANY_REMEDY)
        raise InputError(f"{unknown[0]} is not in a format that polscale reads as a table. {remedy}")
    if not texts or are_tables(texts):
        parts = [READERS.get(format_of(file), read_delimited)(file, keep) for file in files]
    elif tables:
        raise InputError(
            f"{texts[0]} is a document and {tables[0]} is a table. Give one kind; "
            "a table of the documents' variables goes in --documents."
        )
    else:
        root = Path(os.path.commonpath([os.path.abspath(root) for root in roots]))  # noqa: PTH100
        parts = [read_texts(texts, root, name_of(paths), keep)]
    parts[0].dropped += dropped
    return parts
