"""Long tables of counts, with a row for each document and term."""

from collections import Counter
from collections.abc import Callable

import numpy as np
import pandas as pd
from scipy import sparse

from polscale.core.errors import InputError
from polscale.core.tables import Table, column_key
from polscale.core.values import as_labels, label_key
from polscale.corpus.corpus import Corpus
from polscale.corpus.counts import Counts

# The headers that quanteda, tidytext and people give the three columns.
DOCUMENT = ("doc_id", "doc", "document")
TERM = ("feature", "term", "word")
COUNT = ("count", "frequency", "n")


def is_long(table: Table) -> bool:
    """A column of numbers called `term`, with no counts beside it, is a parliament's."""
    term = table.first_of(TERM)
    return term is not None and (table.frame[term].dtype.kind not in "if" or bool(table.first_of(COUNT)))


def read_long(table: Table, id: str | None) -> Corpus:
    """Sum the rows into a matrix. Further columns that are constant within documents are kept."""
    document = table.require(id or table.first_of(DOCUMENT) or "doc", "id")
    term = table.require(table.first_of(TERM) or "feature")
    count = table.require(table.first_of(COUNT) or "count")
    rows, ids = _numbered(table.frame[document])
    if len(ids) == len(rows) and table.frame[term].dtype.kind in "if":
        raise InputError(
            f'{table.name} has one row for each document, and numbers under "{term}". Give counts in long '
            "form, with the columns doc, feature and count, or name the texts with --text."
        )
    columns, terms = _numbered(table.frame[term])
    values = table.counts(count).to_numpy()
    for header, wrong, problem in [
        (document, rows < 0, "is empty"),
        (term, columns < 0, "is empty"),
        (count, ~np.isfinite(values), "is not a count"),
        (count, values < 0, "is negative; a count is zero or more"),
    ]:
        if wrong.any():
            raise InputError(f'{table.name}, row {wrong.argmax() + 1}: "{header}" {problem}.')

    others = table.frame.drop(columns=[document, term, count])
    unusable, dropped = {}, Counter[str]()
    for header in list(others.columns):
        values_in_document = (
            pd.Series(_numbered(others[header], label_key)[0]).replace(-1, np.nan).groupby(rows).nunique()
        )
        if values_in_document.max() > 1:
            where = ids[values_in_document.argmax()]
            unusable[column_key(header)] = f'"{header}" has several values in document {where}. Give it one.'
            dropped[f'column "{header}", which varies within documents'] = 1
            del others[header]
    frame = others.groupby(rows).first().reset_index(drop=True)
    frame.insert(0, id or "doc_id", ids)
    matrix = sparse.csr_array((values, (rows, columns)), (len(ids), len(terms)))
    documents = Table(frame, table.name, table.checksums, unusable)
    roles = {"id": document, "term": term, "count": count}
    return Corpus(documents, Counts(matrix, terms), dropped, "a long table of counts", roles=roles)


def _numbered(column: pd.Series, key: Callable[[str], str] = str) -> tuple[np.ndarray, pd.Index]:
    """Number the labels in order of appearance, tidying each distinct cell once. Empty cells get -1."""
    numbers, cells = column.factorize()
    merged, labels = as_labels(pd.Series(cells)).map(key, na_action="ignore").factorize()
    return np.append(merged, -1)[numbers], labels
