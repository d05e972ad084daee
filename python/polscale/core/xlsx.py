"""What a cell holds in Excel."""

import re
from typing import Any

import pandas as pd

CELL_LIMIT = 32_767
# XML cannot hold these.
CONTROL_CHARACTERS = re.compile(r"[\x00-\x08\x0b\x0c\x0e-\x1f\ufffe\uffff]")


def excel_length(text: str) -> int:
    """A text's length as Excel counts it, in UTF-16 units."""
    return len(text.encode("utf-16-le")) // 2


def put_cell(cell: Any, value: Any) -> Any:
    """Text stays text, even if it starts with =, as does a whole number too long for Excel."""
    if isinstance(value, float | int) and abs(value) < 1e15:
        cell.value = value
    elif not (pd.api.types.is_scalar(value) and pd.isna(value)):
        cell.value = CONTROL_CHARACTERS.sub(" ", str(value))[: CELL_LIMIT - 1]
        cell.data_type = "s"
    return cell
