"""Row filters such as `party=D,R` and `year>=1990`. They are parsed, and never evaluated as code."""

import csv
import difflib
import operator
import re
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from typing import TYPE_CHECKING, Any

import numpy as np
import pandas as pd
import pyarrow as pa

from polscale.core.congress import congress_of, party_label
from polscale.core.errors import InputError, listing
from polscale.core.options import several
from polscale.core.tables import Table, column_key
from polscale.core.values import as_dates, as_labels, as_numbers, label_key, natural_order, without_missing

if TYPE_CHECKING:
    from polscale.core.batches import Batches

WHERE_HELP = "Keep the rows that pass a test, such as party=D,R or year>=1990. May be repeated."

TEST = re.compile(r"\s*([^<>=!]*[^<>=!\s])\s*(==?|!=|<=?|>=?)(?![<>=])\s*(.*?)\s*", re.DOTALL)
ORDERS = {"<": operator.lt, "<=": operator.le, ">": operator.gt, ">=": operator.ge}
NUMBER = re.compile(r"[-+\N{MINUS SIGN}]?(\d+[.,]?\d*|[.,]\d+)([eE][-+]?\d+)?")
MONTHS = "january february march april may june july august sept september october november december"
MONTH = "|".join(f"{name}|{name[:3]}" for name in MONTHS.split())
DATE = re.compile(
    r"(?i)(\d{4}([-/.] ?\d\d?){2}|(\d\d?[-/.] ?){2}(\d\d){1,2}"
    rf"|(\d\d?[ .-]*)?({MONTH})[ .-]*(\d\d?,? )?\d{{4}})($|[T ]\d)"
)
# What a filter can name in a table that has dates and no such column.
FROM_DATES = {"year": lambda dates: dates.dt.year.astype("Int64"), "congress": congress_of}


@dataclass(frozen=True)
class Condition:
    column: str
    sign: str
    value: str

    def __str__(self) -> str:
        return f"{self.column}{self.sign}{self.value}"


class Where:
    """The tests of a `--where` option. A row is kept if it passes them all.

    `party` and `date` name the columns that are read as such, where the user chose others than the usual.
    """

    def __init__(
        self, where: str | Sequence[str] | None, *, party: str | None = None, date: str | None = None
    ) -> None:
        self.conditions = [_parse(text) for text in several(where)]
        self._party, self._date = column_key(party or "party"), date or "date"

    def __bool__(self) -> bool:
        return bool(self.conditions)

    def mask(self, table: Table, dropped: Counter[str], unit: str = "rows") -> np.ndarray:
        """Which rows pass. `dropped` counts the others, each under the first test that it fails."""
        keep = np.ones(len(table.frame), bool)
        for number, condition in enumerate(self.conditions):
            passes, column = self._test(condition, table)
            if not (keep & passes).any():
                after = " that the filters before it keep" * bool(number)
                raise InputError(
                    f'--where "{condition}" leaves none of the {keep.sum():,} {unit} of {table.name}{after}. '
                    f"Their {condition.column} is {_extent(column[keep])}."
                )
            dropped[f'{unit} that fail --where "{condition}"'] += int((keep & ~passes).sum())
            keep &= passes
        return keep

    def apply(self, table: Table, dropped: Counter[str], unit: str = "rows") -> Table:
        """The rows that pass. They keep their index, so that later messages name the file's own rows."""
        return replace(table, frame=table.frame[self.mask(table, dropped, unit)]) if self else table

    def stream(self, batches: "Batches", dropped: Counter[str], unit: str = "rows") -> Iterator[pa.Table]:
        """The batches without the rows that fail."""
        return masked(batches, self.keep(batches, dropped, unit)) if self else iter(batches)

    def keep(self, batches: "Batches", dropped: Counter[str], unit: str = "rows") -> np.ndarray:
        """Which rows of a streamed table pass. There must be a test.

        The tested columns are read whole, since one row can settle how the others' dates are read, and so
        that a mistake is refused before any work is done.
        """
        headers = list(dict.fromkeys(self._header(test.column, batches.head) for test in self.conditions))
        return self.mask(replace(batches.head, frame=batches.frame(headers)), dropped, unit)

    def _header(self, name: str, table: Table) -> str:
        derived = column_key(name) in FROM_DATES and table.find(name) is None and table.find(self._date)
        return derived or table.require(name, "where")

    def _test(self, condition: Condition, table: Table) -> tuple[np.ndarray, pd.Series]:
        """Which rows pass, and the column. Each distinct cell is looked at once."""
        header = self._header(condition.column, table)
        if column_key(header) == column_key(condition.column):
            column = table.frame[header]
        else:
            header, column = condition.column, FROM_DATES[column_key(condition.column)](table.dates(header))
        column = column.astype("str") if column.dtype == object else column
        codes = column.factorize(use_na_sentinel=False)[0]
        cells = column[~pd.Index(codes).duplicated()]
        key, where = column_key(header), f'{table.name}, column "{header}"'
        dated = key == column_key(self._date)
        if condition.sign in ORDERS:
            passes = _ordered(cells, condition, dated, where)
        else:
            passes = _listed(cells, condition, dated, key == self._party or "party" in key, where)
            passes = ~passes if condition.sign == "!=" else passes
        return passes.to_numpy(bool)[codes], column


def _parse(text: str) -> Condition:
    if not (match := TEST.fullmatch(text)) or (match[2] in ORDERS and not match[3]):
        raise InputError(
            f'--where takes a column, one of = != < <= > >= and a value, as in "year>=1990"; it is "{text}". '
            "In a shell, put the test in quotes."
        )
    return Condition(_unquoted(match[1]), match[2].replace("==", "="), match[3])


def _unquoted(text: str) -> str:
    return re.sub(r"""^(["'`])(.*)\1$""", r"\2", text.strip())


def masked(batches: Iterable[pa.Table], keep: np.ndarray) -> Iterator[pa.Table]:
    """The batches' rows under a mask over all of them."""
    for batch in batches:
        yield batch.filter(keep[: len(batch)])
        keep = keep[len(batch) :]


def _listed(cells: pd.Series, condition: Condition, dated: bool, party: bool, where: str) -> pd.Series:
    """Which cells equal one of the condition's values, each of which must occur."""

    def key(label: str) -> str:
        return label_key(party_label(label) if party else label)

    labels = as_labels(cells)
    keys = labels.map(key, na_action="ignore")
    values = [condition.value]
    if "," in condition.value and not (keys == key(condition.value)).any():  # As in speaker=Oak, Ann.
        values = next(csv.reader([" ".join(condition.value.split())], skipinitialspace=True))
    found = pd.Series(False, cells.index)
    for value in map(_unquoted, values):
        label = as_labels(pd.Series([value]))
        equal = keys == key(label.fillna("")[0])
        if not equal.any() and without_missing(label).hasnans:
            equal = without_missing(labels).isna()
        elif _are_dates(cells, dated):
            # A cell that is spelled as the value is matches, even in a column that cannot be read as dates.
            try:
                equal = operator.eq(*_as_dates(cells, value, condition, where))
            except InputError:
                if not equal.any():
                    raise
        elif not equal.any() and NUMBER.fullmatch(value):
            with suppress(InputError):  # Then the cells are not numbers, and the value is not among them.
                equal = as_numbers(cells, where) == _as_number(value, condition)
        if value and not equal.any():
            near = difflib.get_close_matches(value, labels.dropna().head(5000).tolist(), 3)
            advice = f"Did you mean {' or '.join(near)}?" if near else f"It is {_extent(cells)}."
            raise InputError(f'--where "{condition}": {where} is never "{value}". {advice}')
        found |= equal
    return found


def _ordered(cells: pd.Series, condition: Condition, dated: bool, where: str) -> pd.Series:
    """Compare as dates, by a factor's levels, as numbers, or as people sort labels. Missing cells fail."""
    compare, value = ORDERS[condition.sign], _unquoted(condition.value)
    labels = without_missing(as_labels(cells))
    if _are_dates(cells, dated) or DATE.match(value):
        return compare(*_as_dates(cells, value, condition, where))
    numeric = labels.dropna().map(NUMBER.fullmatch).notna().all()
    if isinstance(cells.dtype, pd.CategoricalDtype) and cells.cat.ordered and not numeric:
        order = as_labels(cells.cat.categories.to_series()).map(label_key).tolist()
        if label_key(value) not in order:
            raise InputError(f'--where "{condition}": {where} has the levels {listing(order)}.')
    elif numeric or NUMBER.fullmatch(value):
        return compare(as_numbers(cells, where), _as_number(value, condition))
    else:
        order = natural_order({*labels.dropna().map(label_key), label_key(value)})
    ranks = {label: rank for rank, label in enumerate(order)}
    return compare(labels.map(label_key, na_action="ignore").map(ranks), ranks[label_key(value)])


def _are_dates(cells: pd.Series, dated: bool) -> bool:
    """A long number stands for a day only in the column of dates. Elsewhere it is more likely an id."""
    first = without_missing(as_labels(cells.head(20))).dropna().head(1).tolist()
    return any(DATE.match(cell) or (dated and re.fullmatch(r"\d{5}(\.\d+)?|\d{8,}", cell)) for cell in first)


def _as_dates(cells: pd.Series, value: str, condition: Condition, where: str) -> tuple[pd.Series, Any]:
    """The cells and the value as years, months or days, whichever the value gives."""
    dates = as_dates(cells, where).dt
    if re.fullmatch(r"\d{4}", value):
        return dates.year, int(value)
    if month := re.fullmatch(r"(\d{4})-(0?[1-9]|1[0-2])", value):
        return 100 * dates.year + dates.month, 100 * int(month[1]) + int(month[2])
    try:
        return dates.normalize(), as_dates(pd.Series([value]), where)[0]
    except InputError as error:
        raise InputError(f'--where "{condition}" needs a date like 2003-01-31, 2003-01 or 2003.') from error


def _as_number(value: str, condition: Condition) -> float:
    try:
        return as_numbers(pd.Series([value]), "--where")[0]
    except InputError as error:
        raise InputError(f'--where "{condition}" needs one number, written like 1234.5.') from error


def _extent(column: pd.Series) -> str:
    """What a column holds, for a message."""
    labels = natural_order(as_labels(column.drop_duplicates()).dropna().unique())
    if len(labels) > 12 and column.dtype.kind in "iufM":
        return " to ".join(as_labels(pd.Series([column.min(), column.max()])))
    return listing(labels) or "always empty"
