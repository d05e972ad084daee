"""Pieces of the short text that a result prints."""

from collections.abc import Mapping

import pandas as pd


def format_table(table: pd.DataFrame, digits: int = 2) -> str:
    """A small table as indented text, with text to the left and numbers to the right."""
    columns = []
    for header, column in table.items():
        numeric = pd.api.types.is_numeric_dtype(column) and not pd.api.types.is_bool_dtype(column)
        style = f",.{digits}f" if pd.api.types.is_float_dtype(column) else "," if numeric else ""
        cells = [str(header), *("" if pd.isna(value) else format(value, style) for value in column)]
        width = max(map(len, cells))
        columns.append([cell.rjust(width) if numeric else cell.ljust(width) for cell in cells])
    return "\n".join(("  " + "  ".join(row)).rstrip() for row in zip(*columns, strict=True))


def format_ends(table: pd.DataFrame, count: int) -> str:
    """The rows from the lowest estimate to the highest, or only `count` at each end if they are many."""
    ordered = table.sort_values("estimate", kind="stable")
    if len(ordered) <= 3 * count:
        return format_table(ordered)
    lines = format_table(pd.concat([ordered.head(count), ordered.tail(count)])).split("\n")
    lines.insert(count + 1, f"  ... {len(ordered) - 2 * count:,} more")
    return "\n".join(lines)


def format_dropped(dropped: Mapping[str, int]) -> str:
    """What was left out, a line for each reason."""
    counts = {reason: f"{count:,}" for reason, count in dropped.items() if count}
    if not counts:
        return "Nothing was dropped."
    width = max(map(len, counts.values()))
    return "\n".join(["Dropped", *(f"  {count:>{width}} {reason}" for reason, count in counts.items())])
