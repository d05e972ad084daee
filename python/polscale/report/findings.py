"""What figures and pages know of a result, and how a user's choices are looked up in it."""

from collections.abc import Collection, Iterable, Mapping, Sequence
from pathlib import Path
from typing import Any, Protocol, TypeVar

import pandas as pd

from polscale.core.errors import InputError, listing
from polscale.core.store import read_stored
from polscale.core.tables import column_key, to_frame

T = TypeVar("T")


class Findings(Protocol):
    """Named tables and the contents of run.json. The name of the class is the kind of result."""

    run: dict[str, Any]
    folder: Path | None

    @property
    def tables(self) -> list[str]: ...

    def __getitem__(self, name: str) -> pd.DataFrame: ...

    def stored(self, name: str) -> pd.DataFrame | Path: ...

    def summary(self) -> str: ...


def for_kind(result: Findings, choices: Mapping[str, T]) -> T | None:
    """The entry for the result's kind, or for the nearest kind that it extends."""
    return next((choices[kind.__name__] for kind in type(result).__mro__ if kind.__name__ in choices), None)


def is_kind(result: Findings, *kinds: str) -> bool:
    return bool(for_kind(result, dict.fromkeys(kinds, True)))


def has(result: Findings, table: str, rows: int = 1) -> bool:
    return table in result.tables and len(result[table]) >= rows


def few_columns(result: Findings, table: str, names: Sequence[str]) -> pd.DataFrame:
    """Those of the columns that a table has, in any letter case, without reading its texts."""
    stored = result.stored(table)
    if isinstance(stored, Path):
        stored = to_frame(read_stored(stored, lambda header: bool(find_column([header], names))))
    found = {header: name for name in names if (header := find_column(stored.columns, [name]))}
    return stored[list(found)].rename(columns=found)


def find_column(headers: Iterable[str], names: Iterable[str]) -> str | None:
    """The first of `names` that is there, in any letter case."""
    keys = {column_key(header): header for header in reversed(list(headers))}
    return next((keys[column_key(name)] for name in names if column_key(name) in keys), None)


def as_text(value: object) -> str:
    """A label as its owner would type it: R passes 114 as 114.0."""
    return str(int(value) if isinstance(value, float) and value.is_integer() else value)


def choose(wanted: object, known: Iterable[T], what: str) -> T:
    """The one of `known` that the user named, in any letter case."""
    values = list(dict.fromkeys(known))
    for spell in (as_text, lambda value: as_text(value).strip().casefold()):
        for value in values:
            if spell(value) == spell(wanted):
                return value
    raise InputError(f'There is no {what} "{as_text(wanted)}"; this result has {listing(values, 20)}.')


def choose_each(wanted: object, known: Collection[T], what: str) -> list[T]:
    """Those of `known` that the user named, with one value or with many."""
    named = wanted if isinstance(wanted, Iterable) and not isinstance(wanted, str) else [wanted]
    return [choose(one, known, what) for one in named]
