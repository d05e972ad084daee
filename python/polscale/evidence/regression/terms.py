"""The terms of a user's formula as columns. formulaic does the work, with fixest's `i()` added."""

import re
import warnings
from collections.abc import Hashable, Mapping, Sequence
from math import prod
from typing import Any

import formulaic
import pandas as pd
from formulaic.materializers.types import FactorValues
from formulaic.transforms import C

from polscale.core.device import check_memory
from polscale.core.errors import InputError
from polscale.evidence.regression.formula import EXAMPLE, names_in

MOST_TERMS = 2_000


def model_matrix(outcome: str, terms: str, data: pd.DataFrame, intercept: bool) -> pd.DataFrame:
    """The outcome and then the terms, for the rows of `data` in which all of them have a value.

    Only the formula itself is evaluated. The names and cells of `data` are never more than values to it.
    """
    data = data.apply(lambda x: x.cat.remove_unused_categories() if x.dtype == "category" else x)
    try:
        formula = formulaic.Formula(f"{outcome} ~ {terms}")
        _check_size(formula.rhs, data)
        with warnings.catch_warnings(action="ignore"):  # Rows with infinite values are counted instead.
            left, right = formula.get_model_matrix(data, context={"factor": C, "i": indicators})
    except (InputError, MemoryError):
        raise
    except Exception as error:  # A formula is code, and may raise anything.
        problem = " ".join(re.sub(r"\x1b\[[\d;]*m", "", str(error)).split())[:300]
        raise InputError(f"--formula cannot be used: {problem} An example is {EXAMPLE}.") from error
    right = right.drop(columns=[] if intercept else "Intercept", errors="ignore")
    if left.shape[1] != 1 or not right.shape[1]:
        raise InputError(f"--formula must have one numeric outcome and at least one term, as in {EXAMPLE}.")
    return pd.concat([left, right], axis="columns").astype(float)


def indicators(
    factor: pd.Series,
    other: pd.Series | None = None,
    *,
    ref: Hashable = None,
    ref2: Hashable = None,
    bin: Mapping[Hashable, Sequence[Hashable]] | None = None,
    bin2: Mapping[Hashable, Sequence[Hashable]] | None = None,
) -> FactorValues:
    """fixest's `i()`: a term for each level but `ref`, or for its product with a number or another level."""

    def encode(_: Any, reduced_rank: bool, drop_rows: list[int], **__: Any) -> FactorValues:
        gone = factor.index[drop_rows]
        columns = _levels(factor.drop(gone), ref, bin)
        if other is not None:
            second, numeric = other.drop(gone), other.dtype.kind in "iuf" and ref2 is None and bin2 is None
            partners = {str(other.name): second} if numeric else _levels(second, ref2, bin2)
            columns = {f"{a}:{b}": x * y for a, x in columns.items() for b, y in partners.items()}
            reduced_rank = not numeric and ref2 is None
        if reduced_rank and ref is None:
            del columns[next(iter(columns))]
        return FactorValues(columns, format="{field}")

    values = factor if other is None else {"factor": factor, "other": other}
    return FactorValues(values, kind="categorical", spans_intercept=other is None, encoder=encode)


def _levels(
    column: pd.Series, ref: Hashable, bins: Mapping[Hashable, Sequence[Hashable]] | None
) -> dict[str, pd.Series]:
    """An indicator for each level but `ref`, after merging the levels that `bins` lists under a new name."""
    if bins:
        merged = {old: new for new, olds in bins.items() for old in olds}
        column = column.astype(object).map(lambda level: merged.get(level, level))
    levels = pd.Categorical(column).categories
    if ref is not None and ref not in levels:
        raise InputError(f'--formula: "{column.name}" is never {ref!r}, the reference given to i().')
    return {f"{column.name}::{level}": (column == level).astype(float) for level in levels if level != ref}


def _check_size(terms: Any, data: pd.DataFrame) -> None:
    def width(expression: str) -> int:
        if expression in data:
            return data[expression].nunique() if data[expression].dtype == "category" else 1
        if not re.match(r"(C|factor|i)\([^<>(]+?[,)]", expression) or "==" in expression:
            return 1
        columns = [data[name] for name in names_in(expression) if name in data]
        return prod(x.nunique() for n, x in enumerate(columns) if not n or x.dtype == "category")

    count = sum(prod(width(factor.expr) for factor in term.factors) for term in terms)
    remedy = "Put a column with many values after | as a fixed effect."
    if count > MOST_TERMS:
        raise InputError(f"--formula has up to {count:,} terms, and may have {MOST_TERMS:,}. {remedy}")
    check_memory(len(data) * count * 48, "--formula", remedy)
