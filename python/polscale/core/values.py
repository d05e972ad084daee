"""Columns of cells, read as labels, numbers or dates. `where` names the column in messages."""

import re
from collections.abc import Callable, Iterable

import numpy as np
import pandas as pd

from polscale.core.errors import InputError

# How R, Stata, Excel and people write a missing number or date.
MISSING = ["", "na", "n/a", "#n/a", "nan", "null", "none", ".", "-"]
# A number in which the comma could be a decimal mark or could mark thousands.
THOUSANDS = r"^[-+]?[1-9]\d{0,2},\d{3}$"
# Spaces, and what text copied from a web page or a database brings unseen.
PADDING = " \t\n\r\v\f\0\u200b\ufeff"


def as_labels(column: pd.Series) -> pd.Series:
    """Cells as trimmed text, so that 105, 105.0 and " 105" are one label. Empty cells are missing."""
    if (
        pd.api.types.is_float_dtype(column)
        and ((column % 1 == 0) & (column.abs() < 2**63) | column.isna()).all()
    ):
        column = column.astype("Int64")
    labels = column.astype("str").str.strip().str.strip(PADDING)
    if (accented := ~labels.str.isascii() & labels.notna()).any():
        plain = labels[accented].str.normalize("NFC").str.replace("\N{NO-BREAK SPACE}", " ")
        labels = labels.mask(accented, plain)
    return labels.where(labels != "")


def without_missing(labels: pd.Series) -> pd.Series:
    """Blank out NA and its kin, for columns in which they cannot be real values."""
    return labels.where(~labels.str.lower().isin(MISSING))


def one_spelling(labels: pd.Series, meaning: Callable[[str], str] = str) -> pd.Series:
    """Merge labels whose `meaning` differs only in letter case or spacing, under the commonest of them."""
    spellings = labels.value_counts().sort_index().sort_values(ascending=False, kind="stable").index
    chosen: dict[str, str] = {}
    merged = {name: chosen.setdefault(label_key(meaning(name)), name) for name in spellings}
    return labels.map(merged).astype("str")


def label_key(label: str) -> str:
    return " ".join(label.split()).casefold()


def natural_order(labels: Iterable[str]) -> list[str]:
    """Sort labels as people do, with 99 before 100."""

    def key(label: str) -> tuple[list[str | int], str]:
        parts = re.split(r"([0-9]+)", label.casefold())
        return [int(part) if position % 2 else part for position, part in enumerate(parts)], label

    return sorted(labels, key=key)


def as_numbers(column: pd.Series, where: str) -> pd.Series:
    """Cells as floats, with a decimal point or a decimal comma."""
    if pd.api.types.is_numeric_dtype(column):
        return column.astype("float64")
    cells = without_missing(as_labels(column))
    plain = cells
    if not cells.dropna().str.isascii().all():
        plain = cells.str.normalize("NFKC").str.replace("\N{MINUS SIGN}", "-")
    if plain.str.contains(r"[, ']|\..*\.", na=False).any():
        plain = _with_decimal_points(plain, where)
    numbers = pd.to_numeric(plain, errors="coerce").astype("float64")
    if (unread := cells.notna() & numbers.isna()).any():
        raise _bad_cell(cells[unread], where, "is not a number", "1234.5")
    return numbers


def as_counts(column: pd.Series, where: str) -> pd.Series:
    """Numbers that are usually whole, so that 1.345 among them may well be 1,345."""
    numbers = as_numbers(column, where)
    broken = numbers[numbers % 1 > 0]
    if len(broken) and numbers.max() < 1000 and broken.min() > 1:
        cells = as_labels(column[broken.index])
        if cells.str.fullmatch(r"\d+\.\d{3}").all():
            raise _bad_cell(cells, where, "could have a decimal point or a thousands separator", "1345")
    return numbers


def _with_decimal_points(cells: pd.Series, where: str) -> pd.Series:
    """Take out what marks thousands. Whether that is the comma is settled by the whole column."""

    def written(mark: str, decimal: str) -> pd.Series:
        return cells.str.fullmatch(rf"[-+]?[1-9]\d{{0,2}}(?:[{mark}]\d{{3}})+(?:[{decimal}]\d+)?", na=False)

    cells = cells.mask(written(" '", ".,"), cells.str.replace("[ ']", "", regex=True))
    either = cells.str.replace(".", ",").str.match(THOUSANDS, na=False)
    for mark, decimal in (",.", ".,"):
        if ((grouped := written(mark, decimal)) & ~either).any():  # As in 1,234.5 or 1.234.567.
            return cells.mask(grouped, cells.str.replace(mark, "")).str.replace(",", ".")
    commas, points = (cells.str.contains(mark, regex=False, na=False) for mark in ",.")
    if commas.any() and either.any() and (points.any() or either[commas].all()):
        raise _bad_cell(cells[either], where, "could have a decimal mark or a thousands separator", "1234.5")
    return cells.str.replace(",", ".")


def as_dates(column: pd.Series, where: str) -> pd.Series:
    """Cells as days. Whether 01/02/2003 has its day first is settled by the rest of the column."""
    if pd.api.types.is_datetime64_any_dtype(column):
        return pd.to_datetime(column).dt.tz_localize(None).dt.normalize()
    cells = without_missing(as_labels(column))
    distinct = cells.dropna().drop_duplicates()
    days = distinct.str.replace(r"[T ]+\d{1,2}:\d\d.*$", "", regex=True)
    if (serial := days.str.fullmatch(r"\d{5}(?:\.\d+)?")).any():
        raise _bad_cell(
            distinct[serial], where, "is a spreadsheet's or Stata's number for a day", "2003-01-31"
        )
    whole = r"\d{8}|(?:[A-Za-z]|\d\D+)\D*\d+\D+\d{4}|\d\D*[A-Za-z]\D*\d{4}|\d{4}\D+(?:\d+|[A-Za-z]{3})\D+\d"
    if (partial := ~days.str.contains(whole)).any():
        raise _bad_cell(distinct[partial], where, "is not a whole date with a four-digit year", "2003-01-31")
    parts = days.str.extract(r"^(\d{1,2})[-/. ]+(\d{1,2})[-/. ]+(\d{4})$").dropna().astype(int)
    day_first, month_first = (parts[0] > 12).any(), (parts[1] > 12).any()
    if day_first == month_first and (unsure := parts[0] != parts[1]).any():
        raise _bad_cell(distinct[unsure[unsure].index], where, "could be day or month first", "2003-01-31")
    year, month, day = parts[2], parts[int(day_first)], parts[int(not day_first)]
    days[parts.index] = [f"{y}-{m:02}-{d:02}" for y, m, d in zip(year, month, day, strict=True)]
    dates = pd.to_datetime(days, format="mixed", errors="coerce")
    if dates.isna().any():
        raise _bad_cell(distinct[dates.isna()], where, "is not a date", "2003-01-31")
    positions = pd.Index(distinct).get_indexer(cells)
    return pd.Series(np.append(dates.to_numpy("M8[s]"), np.datetime64("NaT", "s"))[positions], column.index)


def _bad_cell(cells: pd.Series, where: str, problem: str, example: str) -> InputError:
    return InputError(
        f'{where}, row {cells.index[0] + 1}: "{cells.iloc[0][:60]}" {problem}. Write it like {example}.'
    )
