"""The pieces of which a page is made. Templates escape every text in them."""

import base64
from collections.abc import Iterable
from dataclasses import dataclass, field
from typing import Any

import pandas as pd

from polscale.report.figures import drawings
from polscale.report.figures.canvas import any_script, as_svg, house_style
from polscale.report.findings import Findings, as_text

MOST_ROWS = 200
LABELS = ("period", "congress")  # whole numbers that take no separator


@dataclass
class Block:
    """`kind` names the macro in blocks.html that shows `data`."""

    kind: str
    data: Any


@dataclass
class Section:
    title: str
    blocks: list[Block] = field(default_factory=list)


def text(words: str) -> Block:
    return Block("text", words)


def warning(words: str) -> Block:
    return Block("warning", words)


def pictures(result: Findings, names: list[str] | None = None) -> list[Block]:
    """Those of the named figures that the result has; by default, all."""
    available, blocks = drawings(result, names), []
    for item in [available[name] for name in names or available if name in available]:
        with house_style(), any_script():
            svg = as_svg(item.draw(result))
        title, caption = item.words
        source = "data:image/svg+xml;base64," + base64.b64encode(svg.encode()).decode()
        blocks.append(
            Block("picture", {"name": item.name, "title": title, "caption": caption, "src": source})
        )
    return blocks


def table(title: str, frame: pd.DataFrame, digits: int = 2, shown: bool = False) -> list[Block]:
    """A table, folded away unless `shown`. An empty one is left out."""
    if frame.empty:
        return []
    if len(frame) > MOST_ROWS:
        title += f" (the first {MOST_ROWS} of {len(frame):,} rows)"
    frame = frame.head(MOST_ROWS).dropna(axis="columns", how="all")
    columns = [[_cell(value, str(name), digits) for value in column] for name, column in frame.items()]
    data = {
        "title": title,
        "shown": shown,
        "headers": [str(name).replace("_", " ") for name in frame],
        "numeric": [pd.api.types.is_any_real_numeric_dtype(kind) for kind in frame.dtypes],
        "rows": list(zip(*columns, strict=True)),
    }
    return [Block("table", data)]


def rows(frame: pd.DataFrame, digits: int = 3) -> list[list[Any]]:
    """Rows for a script, with null for what is missing."""
    rounded = frame.astype(dict.fromkeys(frame.select_dtypes("floating"), float)).round(digits)
    return rounded.astype(object).where(rounded.notna(), None).to_numpy().tolist()


def count(number: float, noun: str, plural: str | None = None) -> str:
    return f"{number:,.0f} {noun if number == 1 else plural or noun + 's'}"


def speeches(result: Findings, number: float) -> str:
    """A number of an ideal-point model's documents."""
    split = result.run["settings"].get("paragraphs")
    return count(number, "paragraph") if split else count(number, "speech", "speeches")


def joined(items: Iterable[object]) -> str:
    *rest, last = [as_text(item) for item in items] or [""]
    return f"{', '.join(rest)} and {last}" if rest else last


def _cell(value: Any, column: str, digits: int) -> str:
    if pd.api.types.is_scalar(value) and pd.isna(value):
        return ""
    if isinstance(value, bool):
        return "yes" if value else "no"
    if isinstance(value, float):
        return f"{value:,.{digits}f}"
    return f"{value:,}" if isinstance(value, int) and column not in LABELS else str(value)
