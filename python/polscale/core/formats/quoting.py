"""Checking the quotes of delimited text, since Arrow lets an unmatched one swallow the rows after it."""

import re
from collections.abc import Iterable, Iterator
from pathlib import Path

import numpy as np

from polscale.core.decoding import TEXT_BYTES
from polscale.core.errors import InputError

QUOTE, NEWLINE = b'"\n'
# Prose has commas and semicolons too, but with a space after them.
BETWEEN_CELLS = {b",": rb",(?! )", b";": rb";(?! )"}


def whole_rows(
    blocks: Iterable[bytes], separator: str, width: int, above: int, path: Path
) -> Iterator[tuple[bytes, int]]:
    """Blocks of lines, cut again so that each ends with a row, and the number of lines above each.

    `above` is that number for the first block. `width` is the number of cells in a row.
    """
    rest = b""
    for block in blocks:
        data = rest + block if rest else block
        codes = np.frombuffer(data, np.uint8)
        breaks = np.flatnonzero(codes == NEWLINE)
        opens, closes = _quoted_cells(codes, ord(separator))
        closed = np.searchsorted(closes, breaks)
        inside = np.append(opens, len(data))[closed] < breaks
        ends = np.append(0, np.flatnonzero(~inside) + 1)  # The number of lines up to the end of each row.
        starts = np.append(0, breaks + 1)
        after = codes[closes + 1]
        if len(wrong := np.flatnonzero((after != ord(separator)) & (after != NEWLINE))):
            line = above + ends[starts[ends] <= opens[wrong[0]]][-1] + 1
            if codes[closes[wrong[0]] - 1] == ord("\\"):
                raise InputError(
                    f'{path} writes a quote as \\" in the row that starts on line {line}, and it must be "". '
                    'In R, save it with write.csv(), or give write.table() qmethod = "double".'
                )
            raise _unmatched(path, line)
        tall = np.flatnonzero(np.diff(ends) > 1)
        for top, bottom in zip(ends[tall].tolist(), (ends[tall + 1] - 1).tolist(), strict=True):
            if _are_rows(data, starts[top : bottom + 2], separator.encode(), width):
                raise InputError(
                    f"{path} has an unmatched quote on line {above + top + 1} and another on line "
                    f"{above + bottom + 1}, which would make one cell of those rows. Close both, and write a "
                    'quote inside a quoted cell as "". If they are one cell, save the table as Parquet.'
                )
        cut = starts[ends[-1]]
        if cut:
            yield data[:cut], above
        rest, above = data[cut:], above + int(ends[-1])
        if len(rest) > TEXT_BYTES:
            break
    if rest:
        raise _unmatched(path, above + 1)


def _quoted_cells(codes: np.ndarray, separator: int) -> tuple[np.ndarray, np.ndarray]:
    """Where each quoted cell opens and closes. The last may be left open."""
    quotes = np.flatnonzero(codes == QUOTE)
    heads = np.flatnonzero(np.diff(quotes, prepend=-2) > 1)
    starts, lengths = quotes[heads], np.diff(heads, append=len(quotes))  # Runs of quotes.
    before = codes[starts - 1]  # Before the first byte comes the last, a line break.
    leading, odd = (before == separator) | (before == NEWLINE), (lengths & 1).astype(bool)
    # An even run changes nothing. An odd one after a separator opens a cell, or closes one that is open.
    # Any other odd one closes a cell or is plain text, as in 5" nails: either way, none is open after it.
    turns = np.cumsum(odd & leading)
    inside = ((turns - np.maximum.accumulate(turns * (odd & ~leading))) & 1).astype(bool)
    was_inside = np.append(False, inside)[:-1]
    opening = leading & ~was_inside
    return starts[opening], (starts + lengths - 1)[(opening | was_inside) & ~inside]


def _are_rows(data: bytes, starts: np.ndarray, separator: bytes, width: int) -> bool:
    """Whether the lines of one row are really several rows, between two stray quotes.

    They are if each has a row's separators, and some column holds values of one kind all the way down.
    """
    if width < 2 or data.count(separator, starts[-2], starts[-1]) < width - 1:
        return False
    if (lines := data[starts[0] : starts[-1]]).count(b'"') != 2:
        return False
    rows = []
    for line in filter(None, lines.split(b"\n")):
        rows.append(re.split(BETWEEN_CELLS.get(separator, re.escape(separator)), line))
        if len(rows[-1]) != width:
            return False
    # Two lines of two cells are little to go by, so any comma that may mark thousands is taken to.
    if re.search(rb"\n.*\d,\d{3}" if len(rows) * width <= 4 else rb"\n.*\d,000\b", lines):
        return False
    return any(map(_of_one_kind, zip(*rows, strict=True)))


def _of_one_kind(cells: tuple[bytes, ...]) -> bool:
    """Whether cells differ only in their digits, as ids do, or are all names or titles."""
    if any(b'"' in cell for cell in cells):
        return False
    if len({re.sub(rb"\d+", b"0", cell) for cell in cells}) == 1:
        return True
    return all(re.fullmatch(rb"[A-Za-z\x80-\xff].{0,39}", cell) for cell in cells)


def _unmatched(path: Path, line: int) -> InputError:
    return InputError(
        f"{path} has an unmatched quote in the row that starts on line {line}. "
        'Close it, and write a quote inside a quoted cell as "".'
    )
