"""Writing Excel workbooks."""

import errno
import io
import os
import re
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import Any

import pandas as pd

from polscale.core.formats.cells import CELL_LIMIT
from polscale.core.store.files import whole_file

# XML cannot hold these.
CONTROL_CHARACTERS = re.compile(r"[\x00-\x08\x0b\x0c\x0e-\x1f\ufffe\uffff]")


@contextmanager
def new_workbook(path: Path, write_only: bool = False) -> Iterator[Any]:
    """An openpyxl workbook to fill in, which is saved whole or not at all."""
    from openpyxl import Workbook

    book = Workbook(write_only)
    with whole_file(path) as unfinished:
        try:
            yield book
            book.save(saved := io.BytesIO())
        except Exception as error:
            for sheet in book.worksheets:
                with suppress(Exception):  # Or it fails again, aloud, when it is collected.
                    sheet.close()
            # Rows wait in a temporary file, and lxml, if it is installed, has its own error for a full disk.
            if type(error).__name__ == "SerialisationError":
                cause = os.strerror(getattr(errno, str(error).removeprefix("IO_"), errno.EIO))
                raise OSError(f"{cause}, in {tempfile.gettempdir()}") from error
            raise
        unfinished.write_bytes(saved.getbuffer())


def put_cell(cell: Any, value: Any) -> Any:
    """Text stays text, even if it starts with =, as does a whole number too long for Excel."""
    if isinstance(value, float | int) and abs(value) < 1e15:
        cell.value = value
    elif not (pd.api.types.is_scalar(value) and pd.isna(value)):
        cell.value = CONTROL_CHARACTERS.sub(" ", str(value))[: CELL_LIMIT - 1]
        cell.data_type = "s"
    return cell
