"""The columns of a table of speeches, as people write them. Each distinct cell is read once."""

from collections import Counter
from collections.abc import Callable, Iterable
from dataclasses import replace

import numpy as np
import pandas as pd

from polscale.core.batches import Batches
from polscale.core.congress import chamber_label, party_label
from polscale.core.errors import InputError, listing
from polscale.core.filters import Where
from polscale.core.tables import Table, TableSource, as_paths, column_key, read_table
from polscale.core.values import as_labels, one_spelling, without_missing
from polscale.evidence.labels import NO, YES
from polscale.evidence.regression.least_squares import first_rows

NOT_MEMBERS = ("witness", "staff", "unknown")


def read_columns(source: TableSource, wanted: Iterable[str | None], text: bool = False) -> Table:
    """A table in which only the `wanted` columns are filled, so that its text stays on disk.

    With `text`, a table that has no n_words gives its text too.
    """
    if as_paths(source) is None:
        return read_table(source)
    rows = Batches(source)
    keys = {column_key(name) for name in wanted if name}
    if text and not rows.head.find("n_words"):
        keys.add("text")
    headers = list(rows.head.frame.columns)
    frame = rows.frame([header for header in headers if column_key(header) in keys] or headers[:1])
    # The other headers stay, for the message that lists them when one is not found.
    blank = pd.Categorical.from_codes(np.full(len(frame), -1, np.int8), pd.Index([]))
    frame = pd.DataFrame({header: frame.get(header, blank) for header in headers}, copy=False)
    return replace(rows.head, frame=frame)


def tested_by(where: Where) -> list[str]:
    """The columns that some filters need. They take a year from the date if it has no column."""
    return [*(test.column for test in where.conditions), *["date"] * bool(where)]


def by_distinct(column: pd.Series, read: Callable[[pd.Series], pd.Series]) -> tuple[np.ndarray, pd.Series]:
    """Each cell's code, and what `read` makes of each code's first cell, which keeps its row number."""
    codes = pd.factorize(column, use_na_sentinel=False)[0]
    return codes, read(column.iloc[first_rows(codes)])


def categories(
    table: Table,
    header: str | None,
    tidy: Callable[[pd.Series], pd.Series] = one_spelling,
    names: bool = False,
) -> pd.Series:
    """Labels with one spelling each. An absent column is all missing. Among `names`, NA and Null are two."""
    if header is None:
        return pd.Series(pd.Categorical.from_codes(np.full(len(table.frame), -1), pd.Index([], dtype="str")))
    codes, labels = by_distinct(table.frame[header], lambda cells: tidy(_plain(cells, names)))
    return pd.Series(pd.Categorical(labels).take(codes))


def numbers(table: Table, header: str) -> pd.Series:
    values = table.counts(header) if column_key(header) in ("nwords", "nsentences") else table.numbers(header)
    if (infinite := np.isinf(values)).any():
        raise InputError(
            f'{table.name}, column "{header}", row {infinite.argmax() + 1} is infinite. Correct it.'
        )
    return values


def flags(table: Table, header: str, yes: tuple[str, ...] = (), no: tuple[str, ...] = ()) -> pd.Series:
    """Yes and no as 1.0 and 0.0."""
    meanings = dict.fromkeys(YES + yes, 1.0) | dict.fromkeys(NO + no, 0.0)

    def read(cells: pd.Series) -> pd.Series:
        return cells.str.lower().str.replace(r"^([01])[.,]0*$", r"\1", regex=True).map(meanings)

    return _parsed(table, header, read, "yes or no. Write it as 1 or 0, or as TRUE or FALSE")


def congresses(table: Table, header: str) -> pd.Series:
    def read(cells: pd.Series) -> pd.Series:
        return cells.str.extract(r"(?i)^(\d{1,4})(?:[.,]0+| ?(?:st|nd|rd|th|d))?(?: congress)?$")[0].astype(
            float
        )

    return _parsed(table, header, read, "the number of a Congress. Write it like 115")


def chambers(table: Table, header: str | None) -> pd.Series:
    def tidy(labels: pd.Series) -> pd.Series:
        return labels.map(lambda name: chamber_label(name) or name.lower(), na_action="ignore").astype("str")

    return categories(table, header, tidy)


def parties(table: Table, header: str | None) -> pd.Series:
    return categories(
        table, header, lambda labels: one_spelling(labels.map(party_label, na_action="ignore").astype("str"))
    )


def members(table: Table, chosen: str | None) -> pd.Series:
    """Who spoke. Unless the user names a column, an id comes before a name, which two people may share."""
    if chosen or not (header := table.find("bioguide_id")):
        header = table.require(chosen or "speaker", "speaker")
        return categories(table, header, names=header != table.find("bioguide_id"))
    ids, names = categories(table, header), categories(table, table.find("speaker"))
    if not (ids.isna() & names.notna()).any():
        return ids
    known = pd.DataFrame({"id": ids, "name": names}).dropna().drop_duplicates().astype("str")
    only_id = known.drop_duplicates("name", keep=False).set_index("name")["id"]
    names = names.astype("str")
    return ids.astype("str").fillna(names.map(only_id)).fillna(names).astype("category")


def variable(table: Table, header: str) -> pd.Series:
    """A control: numbers if most of its cells are, and otherwise labels."""
    column = table.frame[header]
    if isinstance(column.dtype, pd.CategoricalDtype):
        return categories(table, header)
    if pd.api.types.is_numeric_dtype(column):
        return numbers(table, header)
    labels = categories(table, header)
    distinct = pd.Series(labels.cat.categories, dtype="str")
    if len(distinct) and distinct.str.fullmatch(r"[-+\x{2212}]?[\d.,]*\d[\d.,]*([eE][-+]?\d+)?").mean() > 0.5:
        return numbers(table, header)
    return flags(table, header) if distinct.str.lower().isin(["true", "false"]).all() else labels


def not_member_speech(table: Table, prepared: bool = False) -> dict[str, pd.Series]:
    """The rows of parsed hearings that are not a member speaking, by reason."""
    roles = categories(table, table.find("role"), lambda labels: labels.str.lower())
    reasons = {"speeches by witnesses, staff or unknown speakers": roles.isin(NOT_MEMBERS)}
    if not prepared and (header := table.find("prepared")):
        reasons["prepared statements"] = flags(table, header) == 1
    return reasons


def apply_reasons(
    table: Table, where: Where, reasons: dict[str, pd.Series]
) -> tuple[np.ndarray, dict[str, int]]:
    """The rows to keep, and a count of the others under the first filter or reason that each meets."""
    dropped = Counter(table.dropped)
    keep = where.mask(table, dropped, "speeches")
    for reason, rows in reasons.items():
        dropped[reason] = int((keep & rows.to_numpy()).sum())
        keep &= ~rows.to_numpy()
    if not keep.any():
        counts = listing(f"{count:,} {reason}" for reason, count in dropped.items() if count)
        raise InputError(f"{table.name} has no speech to use: it holds {counts or 'no rows'}.")
    return keep, dict(dropped)


def _plain(cells: pd.Series, names: bool = False) -> pd.Series:
    """Labels without a final full stop or full-width letters, either of which would make a new level."""
    labels = as_labels(cells).str.normalize("NFKC").str.removesuffix(".")
    return without_missing(labels).mask(labels.str.isalpha(), labels) if names else without_missing(labels)


def _parsed(table: Table, header: str, read: Callable[[pd.Series], pd.Series], wanted: str) -> pd.Series:
    codes, cells = by_distinct(table.frame[header], _plain)
    values = read(cells).astype(float)
    if len(odd := cells[cells.notna() & values.isna()]):
        raise InputError(
            f'{table.name}, column "{header}", row {odd.index[0] + 1}: "{odd.iloc[0][:60]}" is not {wanted}.'
        )
    return pd.Series(values.to_numpy()[codes])
