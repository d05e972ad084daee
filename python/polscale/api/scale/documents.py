"""The first stage of `scale`, which `inspect` runs too: from a corpus to the counts that are scaled."""

from collections import Counter
from collections.abc import Mapping
from dataclasses import asdict, dataclass, replace
from typing import Any

import numpy as np
import pandas as pd
from scipy import sparse

from polscale.api.corpora import Refuse, check_unworded, choose_wording, refuse_at_once
from polscale.api.result import RunRecord
from polscale.api.scale import options
from polscale.core.errors import InputError, check_range
from polscale.core.options import several
from polscale.core.tables import Table
from polscale.corpus.corpus import Corpus
from polscale.corpus.counts import Counts
from polscale.corpus.wording import Wording
from polscale.scaling import prepare


@dataclass
class Prepared:
    """The counts to be scaled, with their terms, and how they were made."""

    matrix: sparse.csr_array
    terms: pd.Index
    candidates: Table  # The documents before the thresholds.
    rows: np.ndarray  # Those that are left.
    parents: np.ndarray | None  # Where those are paragraphs, the number of each one's text.
    wording: Wording
    from_counts: bool
    thresholds: prepare.Thresholds
    dropped: Counter[str]

    @property
    def documents(self) -> pd.DataFrame:
        return self.candidates.frame.iloc[self.rows].reset_index(drop=True)

    def finish(self, record: RunRecord, **more: Any) -> dict[str, Any]:
        made = asdict(self.wording) | {"from_counts": self.from_counts} | asdict(self.thresholds)
        inputs = self.candidates.checksums
        return record.finish(inputs=inputs, dropped=+self.dropped, preprocessing=made, **more)


def prepare_documents(corpus: Corpus, settings: dict[str, Any], refuse: Refuse = refuse_at_once) -> Prepared:
    """`settings` is given the wording that was used."""
    min_count = settings["min_count"]
    if min_count is None:
        min_count = 1 if corpus.counted else prepare.MIN_COUNT
    thresholds = prepare.Thresholds(min_count, settings["min_documents"])
    check_range(1, **asdict(thresholds))
    wording = choose_wording(corpus, settings, options.ENGLISH, refuse)
    if corpus.counted:
        other_list = bool(wording.stopwords) and settings["stopwords"] != list(options.ENGLISH.stopwords)
        check_unworded(corpus, stopwords=other_list, ngrams=wording.ngrams != [1])
        wording = Wording()
    counts, table = count_documents(corpus, wording, settings)
    rows, columns, dropped = thresholds.apply(counts.matrix)
    corpus.dropped.update(dropped)
    if len(rows) < prepare.MIN_DOCUMENTS or len(columns) < 2:
        refuse(
            f"A scale needs {prepare.MIN_DOCUMENTS} documents that have words in common, and {table.name} "
            f"leaves {len(rows)} of {len(table.frame):,}, with {len(columns):,} terms. Check the input, or "
            "lower --min-count and --min-documents."
        )
    return Prepared(
        prepare.submatrix(counts.matrix, rows, columns),
        counts.terms[columns],
        replace(table, frame=table.frame.reset_index(drop=True)),
        rows,
        None if corpus.parents is None else corpus.parents[rows],
        wording,
        corpus.counted,
        thresholds,
        corpus.dropped,
    )


def count_documents(corpus: Corpus, wording: Wording, settings: Mapping[str, Any]) -> tuple[Counts, Table]:
    columns = several(settings["pool"])
    if columns and settings["paragraphs"]:
        raise InputError("--pool would join again what --paragraphs splits. Pass one of them.")
    counts = prepare.whole_counts(corpus, wording, settings["jobs"])
    if columns:
        return prepare.pool_documents(counts, corpus.documents, columns, corpus.dropped)
    return counts, corpus.documents
