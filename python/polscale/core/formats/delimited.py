"""CSV and TSV files, as people and spreadsheets save them."""

import re
from collections import deque
from collections.abc import Iterator
from functools import reduce
from itertools import chain
from pathlib import Path

import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.csv

from polscale.core.decoding import count_lines, is_binary, utf8_blocks
from polscale.core.errors import InputError
from polscale.core.formats.cells import TEXT, Survey, missing_if_empty
from polscale.core.formats.headers import check_titles, column_names, unnamed
from polscale.core.formats.layout import Layout, find_layout
from polscale.core.formats.part import Keep, Part, checksum
from polscale.core.formats.quoting import whole_rows

SAMPLE_BYTES = 500_000
# Text that a spreadsheet would run as a formula. `export` puts an apostrophe before it.
FORMULA = r"'*[=+\-@\t\r]"


def read_delimited(path: Path, keep: Keep) -> Part:
    layout = layout_of(path)
    if layout is None:
        raise InputError(f"{path} is empty.")
    check_titles(layout.rows, layout.position, path)
    names = column_names(_unguarded(pa.chunked_array([layout.header])).to_pylist(), path)
    survey = Survey(decimal_commas=layout.separator != ",")
    blocks = keep(survey.watch(_text_blocks(path, layout, names)))
    if not survey.n_rows:
        raise InputError(f"{path} has a header and no rows.")
    survey.check_uncut(path)
    schema = without_padding(survey.schema)
    return Part(str(path), checksum(path), schema, lambda names: (survey.typed(b, names) for b in blocks))


def layout_of(path: Path) -> Layout | None:
    top = b""
    for block in utf8_blocks(path):
        if len(top := top + block) > SAMPLE_BYTES:
            top = top[: top.index(b"\n", SAMPLE_BYTES) + 1]
            break
    if is_binary(top):
        raise InputError(
            f"{path} is not plain text. Give it the suffix of its real format, or save it as CSV in UTF-8."
        )
    return find_layout(top.decode())


def without_padding(schema: pa.Schema) -> pa.Schema:
    """Leave out the columns with no name that are empty, or hold R's or pandas's row numbers."""
    return pa.schema(
        field
        for position, field in enumerate(schema)
        if field.name != unnamed(position)
        or not (field.type == pa.null() or (position == 0 and field.type == pa.int64()))
    )


def _text_blocks(path: Path, layout: Layout, names: list[str]) -> Iterator[pa.Table]:
    """The rows as text. NA can be a name, so it is missing only where it lacks the quotes that text has."""

    def pieces() -> Iterator[tuple[bytes, int]]:
        blocks = _under(path, layout.above)
        if layout.spaced:  # Arrow takes a quote that comes after a space for text.
            space = re.compile(rb'(?<=%b) +(?="(?!"))' % re.escape(layout.separator.encode()))
            blocks = (space.sub(b"", block) for block in blocks)
        return whole_rows(blocks, layout.separator, len(names), layout.above, path)

    quoted = True
    # Tabs and pipes are often written with no quoting at all. A ragged row is still refused.
    if layout.separator in "\t|" and '"' not in layout.header_line:
        try:
            deque(pieces(), maxlen=0)
        except InputError:
            quoted = False
    for data, above in pieces() if quoted else _numbered(_under(path, layout.above), layout.above):
        table = _parse(data, above, names, layout, quoted, path)
        columns = [pc.utf8_ltrim(cells, " ") if layout.spaced else cells for cells in table.columns]
        columns = [_unguarded(missing_if_empty(cells)) for cells in columns]
        yield _without_filler(pa.table(columns, names), layout.header)


def _under(path: Path, above: int) -> Iterator[bytes]:
    """The file from the line after line `above`."""
    blocks = utf8_blocks(path)
    for block in blocks:
        *skipped, rest = block.split(b"\n", above)
        if not (above := above - len(skipped)):
            yield from chain([rest] if rest else [], blocks)


def _numbered(blocks: Iterator[bytes], above: int) -> Iterator[tuple[bytes, int]]:
    for block in blocks:
        yield block, above
        above += count_lines(block)


def _parse(data: bytes, above: int, names: list[str], layout: Layout, quoted: bool, path: Path) -> pa.Table:
    """`data` starts after line `above` of the file."""
    separator, ragged = layout.separator, list[str]()

    def skip_if_blank(row: pyarrow.csv.InvalidRow) -> str:
        if not row.text.strip(separator + ' "\t'):
            return "skip"
        line = above + count_lines((b"\n" + data).partition(f"\n{row.text}\n".encode())[0]) + 1
        ragged.append(f" on line {line}, {row.text[:40]!r},")
        return "error"

    try:
        return pyarrow.csv.read_csv(
            pa.py_buffer(data),
            pyarrow.csv.ReadOptions(column_names=names, use_threads=False, block_size=len(data) + 1),
            pyarrow.csv.ParseOptions(
                delimiter=separator,
                quote_char='"' if quoted else False,
                newlines_in_values=True,
                invalid_row_handler=skip_if_blank,
            ),
            pyarrow.csv.ConvertOptions(
                check_utf8=False,
                column_types=dict.fromkeys(names, TEXT),
                null_values=["", "NA"] if layout.quotes_text else [""],
                strings_can_be_null=True,
                quoted_strings_can_be_null=False,
            ),
        )
    except pa.ArrowInvalid as error:
        where = "".join(ragged[:1])
        raise InputError(
            f"{path} has a row{where} that does not match its header of {len(names)} cells. "
            f"Give every row the same cells, and put quotes around text that holds {separator!r}."
        ) from error


def _unguarded(cells: pa.ChunkedArray) -> pa.ChunkedArray:
    """Take away the apostrophe that keeps a spreadsheet from running text."""
    if not pc.any(pc.starts_with(cells, "'")).as_py():
        return cells
    return pc.replace_substring_regex(cells, f"^'({FORMULA})", r"\1")


def _without_filler(table: pa.Table, header: list[str]) -> pa.Table:
    """Leave out blank rows, and the header where it comes again, as in files joined end to end."""
    blank = [pc.utf8_is_space(column).fill_null(True) for column in table.columns]
    filler = reduce(pc.and_, blank)
    if len(header) > 1:
        again = [pc.equal(cells, name) for cells, name in zip(table.columns, header, strict=True) if name]
        filler = pc.or_(filler, reduce(pc.and_, again).fill_null(False))
    return table.filter(pc.invert(filler)) if pc.any(filler).as_py() else table
