"""Finding the row that names the columns, under any titles."""

import re
from collections import Counter
from collections.abc import Iterable, Sequence

from polscale.core.errors import InputError
from polscale.core.progress import log

SAMPLE_ROWS = 60
# Excel holds 16,384.
MOST_COLUMNS = 20_000
# Headers that the commands look for. They tell a header from a title or a row of data.
USUAL_NAMES = {
    *("text", "docid", "id", "speaker", "party", "period", "date", "year", "congress", "chamber", "label"),
    *("doc", "document", "feature", "term", "word", "count", "frequency"),
    *("score", "name", "file", "filename"),
    *("bioguideid", "bioname", "icpsr", "speakerlabel", "role", "hearingid", "sampleid"),
}
ROW_NAMES = "row_name"


def column_key(name: object) -> str:
    """What two spellings of one header share: `Doc ID`, `doc.id` and `doc_id` give the same key."""
    return re.sub(r"[\s_.-]+", "", str(name)).casefold()


def filled(row: Iterable[str]) -> int:
    return sum(1 for cell in row if cell.strip())


def usual_names(row: Iterable[str]) -> set[str]:
    return USUAL_NAMES & {column_key(cell) for cell in row if len(cell) < 40}


def usual_width(rows: Sequence[Sequence[str]]) -> tuple[int, int]:
    """The commonest number of cells in a row, and how many rows have it."""
    return max(Counter(map(len, rows)).items(), key=lambda item: item[::-1], default=(0, 0))


def find_header(rows: Sequence[Sequence[str]]) -> int:
    """The position of the header among the first rows that hold something."""
    width, _ = usual_width(rows)
    fullest = max(filled(row) for row in rows if len(row) == width)
    # R's row names have no header cell, and a title fills few of the cells in its row.
    full = (
        position
        for position, row in enumerate(rows)
        if (len(row) == width and filled(row) >= min(fullest, max(2, fullest - 1)))
        or (filled(row) == len(row) == width - 1 and _has_row_name(rows[position + 1 :][:1], width))
    )
    first = 0 if width == len(rows[0]) == 2 and not rows[0][0] else next(full)
    named = [position for position in range(len(rows)) if _has_usual_names(rows, position)]
    if not named or (named[0] > first and usual_names(rows[first]) and not _is_caption(rows[first])):
        return first
    return named[0]


def check_titles(rows: Sequence[Sequence[str]], position: int, where: object) -> None:
    """Say what is skipped above the header, and refuse if it is data, as when the header was sorted in."""

    def shape(row: Sequence[str]) -> tuple[bool, ...]:
        return tuple(bool(re.fullmatch(r"[\d.,/-]+", cell.strip())) for cell in row)

    below = {shape(row) for row in rows[position + 1 :]}
    alike = [row for row in rows[:position] if shape(row) in below and filled(row) >= filled(rows[position])]
    if any(any(shape(row)) for row in alike) or (len(alike) > 2 and len(alike[0]) > 1):
        raise InputError(
            f'{where} has rows of data above its header, such as the one that starts "{alike[0][0][:60]}". '
            "Move the header to the top."
        )
    if position:
        log.info(f'Skipping what is above the header of {where}, from "{"".join(rows[0])[:60]}".')


def _has_row_name(rows: Sequence[Sequence[str]], width: int) -> bool:
    """Whether what follows a row that is one cell short is data, so that the row is no title."""
    return not _reads_as_names(rows) if width > 2 else any(row[0] == "1" for row in rows)


def _reads_as_names(rows: Sequence[Sequence[str]]) -> bool:
    """Whether all the cells are short and start with no digit, as headers do."""
    return all(re.fullmatch(r"\s*(\D.{0,60})?", cell) for row in rows for cell in row)


def _has_usual_names(rows: Sequence[Sequence[str]], position: int) -> bool:
    """Whether a row has headers that the commands look for, and they are not just values of a column."""
    row = rows[position]
    names = usual_names(row)
    others = [other for other in rows if other != row]
    if len(names) != 1:
        return bool(names - usual_names(cell for other in others for cell in other))
    return names == {"text"} and _reads_as_names([row]) and not any("text" in other for other in others)


def _is_caption(row: Sequence[str]) -> bool:
    """Whether a row is like `Date, 1 May 2003`, a note above the table."""
    return filled(row) == 2 and not _reads_as_names([row])


def column_names(header: Sequence[str], where: object) -> list[str]:
    """A header's cells, trimmed. An empty one is named by `unnamed`."""
    check_width(len(header), where)
    names = [cell.strip() or unnamed(position) for position, cell in enumerate(header)]
    check_distinct(names, where)
    return names


def unnamed(position: int) -> str:
    return f"column_{position + 1}" if position else ROW_NAMES


def check_width(n_columns: int, where: object) -> None:
    if n_columns > MOST_COLUMNS:
        raise InputError(
            f"{where} has {n_columns:,} columns, and the limit is {MOST_COLUMNS:,}. "
            "Give counts in long form, with the columns doc, feature and count."
        )


def check_distinct(names: Iterable[str], where: object) -> None:
    if repeated := [name for name, count in Counter(names).items() if count > 1]:
        raise InputError(f'{where} has two columns called "{repeated[0]}". Rename one.')
