"""The separator and header of a delimited file, from its first lines."""

import csv
import io
import re
from dataclasses import dataclass
from itertools import islice

from polscale.core.formats.headers import SAMPLE_ROWS, filled, find_header, usual_names, usual_width

SEPARATORS = ",\t;|"
# Spaces separate cells only under a header like that of R's write.table.
SPACED_HEADER = re.compile(r'"[^"\n]{1,80}"( "[^"\n]{1,80}")+\n')

# A speech is often longer than the csv module's default limit for one field.
csv.field_size_limit(2**31 - 1)


@dataclass(frozen=True)
class Layout:
    """`header` has a cell for each column, and ends on line `above`.

    `rows` are the first rows that hold something, the header's at `position`.
    """

    separator: str
    header: list[str]
    above: int
    header_line: str
    rows: list[list[str]]
    position: int

    @property
    def spaced(self) -> bool:
        """Whether a space follows the separators."""
        return self.separator + " " in self.header_line

    @property
    def quotes_text(self) -> bool:
        """Whether every header is in quotes, as R writes all text."""
        names = self.header_line.split(self.separator)
        return all(name.startswith('"') and name.endswith('"') for name in names)

    @property
    def regularity(self) -> float:
        """The share of the first rows that are the header or have as many cells."""
        body = self.rows[self.position + 1 :]
        return (1 + sum(len(row) == len(self.header) for row in body)) / max(2, len(self.rows))

    @property
    def is_even(self) -> bool:
        """Whether nearly all the first rows under the header have as many cells as it has."""
        body = self.rows[self.position + 1 :]
        return sum(len(row) == len(self.header) for row in body) >= 0.9 * len(body)

    @property
    def is_table(self) -> bool:
        """Whether the text is a table and not prose, in which a space follows each comma."""
        if filled(self.header) < 2:
            return self.above == 1 and self.header[0].strip() == "text"
        if any(len(cell) > 80 for cell in self.header):
            return False
        return len(usual_names(self.header)) > self.spaced or (self.regularity > 0.9 and not self.spaced)


def find_layout(text: str) -> Layout | None:
    """None if the text holds nothing."""
    separators = " " if SPACED_HEADER.match(text) else SEPARATORS
    layouts = [layout for separator in separators if (layout := _with_separator(text, separator))]
    return max(layouts, key=_merit, default=None)


def _merit(layout: Layout) -> tuple[int, bool, float, int]:
    """A separator that cuts no rows is better than one that cuts them unevenly."""
    width = len(layout.header)
    return len(usual_names(layout.header)), width > 1 and layout.regularity >= 0.5, layout.regularity, width


def _with_separator(text: str, separator: str) -> Layout | None:
    reader = csv.reader(io.StringIO(text), delimiter=separator, skipinitialspace=True)
    numbered = list(islice(((row, reader.line_num) for row in reader if filled(row)), SAMPLE_ROWS))
    if not numbered:
        return None
    rows = [row for row, _ in numbered]
    position = find_header(rows)
    (header, above), body = numbered[position], rows[position + 1 :]
    line = text.split("\n", above)[above - 1]
    quoted = '"' in line
    if usual_width(body)[0] == len(header) + 1:
        longer = [row for row in body if len(row) > len(header)]
        if not any(row[-1].strip() for row in longer) and not (quoted and len(header) > 1):
            header = [*header, ""]  # Every row ends in a separator.
        elif len({row[0] for row in longer}) == len(longer) and (
            quoted or separator == "\t" or _is_numbered(text.split("\n", above)[above], separator)
        ):
            header = ["", *header]  # R's write.table gives its row names no header cell.
    return Layout(separator, header, above, line, rows, position)


def _is_numbered(body: str, separator: str) -> bool:
    """Whether rows start with a row number, and do not owe their extra cell to prose or a decimal comma."""
    first = re.sub(r'"[^"]*"', "", body).partition("\n")[0]
    decimal_comma = separator == "," and re.search(r",-?\d+,\d+(,|$)", first)
    return first.startswith("1" + separator) and separator + " " not in first and not decimal_comma
