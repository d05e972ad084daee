"""From a corpus to the counts that are scaled."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
import pandas as pd
from scipy import sparse

from polscale.core.errors import InputError, flag
from polscale.core.tables import Table
from polscale.corpus.corpus import Corpus
from polscale.corpus.counts import Counts
from polscale.corpus.ngrams import count_ngrams
from polscale.corpus.wording import Wording

MIN_COUNT = 3
MIN_DOCUMENTS = 3


@dataclass(frozen=True)
class Thresholds:
    min_count: int = 1
    min_documents: int = 1

    def apply(self, matrix: sparse.csr_array) -> tuple[np.ndarray, np.ndarray, Counter[str]]:
        """The positions of the documents and terms that can be scaled, and what that leaves out."""
        totals, users = matrix.sum(axis=0), np.bincount(matrix.indices, minlength=matrix.shape[1])
        frequent = totals >= self.min_count
        terms = frequent & (users >= self.min_documents)
        # A document that shares no word would be put arbitrarily far away, and take the scale with it.
        worded, linked = matrix @ terms > 0, matrix @ (terms & (users > 1)) > 0
        used = terms & (matrix.T @ linked > 0)
        dropped = {
            "terms that no document uses": totals == 0,
            f"terms with fewer than {self.min_count} occurrences": ~frequent & (totals > 0),
            f"terms in fewer than {self.min_documents} documents": frequent & ~terms,
            "documents with no words left": ~worded,
            "documents that share no word with another": worded & ~linked,
            "terms of those documents": terms & ~used,
        }
        tally = Counter({reason: int(mask.sum()) for reason, mask in dropped.items()})
        return np.flatnonzero(linked), np.flatnonzero(used), tally


def submatrix(matrix: sparse.csr_array, rows: np.ndarray, columns: np.ndarray) -> sparse.csr_array:
    """These rows and columns, given in rising order, as floats. A large matrix is copied only if need be."""
    matrix = matrix if len(rows) == matrix.shape[0] else matrix[rows]
    matrix = matrix if len(columns) == matrix.shape[1] else matrix[:, columns]
    return matrix.astype(np.float64, copy=False)


def pool_documents(
    counts: Counts, documents: Table, columns: Sequence[str], dropped: Counter[str]
) -> tuple[Counts, Table]:
    """Join the documents that agree in `columns`. Other columns are kept if no group has two values."""
    keys = pd.concat([documents.labels(documents.require(name, "pool")) for name in columns], axis="columns")
    known = keys.notna().all(axis="columns").to_numpy()
    dropped[f"documents with no {' or '.join(columns)}"] += int((~known).sum())
    groups, names = pd.MultiIndex.from_frame(keys[known]).factorize()
    ids = pd.Series([", ".join(name) for name in names], dtype="str")
    if ids.empty or not ids.is_unique:
        raise InputError(f"{flag('pool')} {' and '.join(columns)} does not give groups with distinct names.")
    others = documents.frame[known].drop(columns=["doc_id", "n_documents"], errors="ignore")
    varies = others.astype("str").groupby(groups).nunique().max() > 1
    dropped.update({f'column "{name}", which varies within groups': 1 for name in varies.index[varies]})
    frame = others.groupby(groups).first().loc[:, ~varies].reset_index(drop=True)
    frame.insert(0, "doc_id", ids)
    frame.insert(1, "n_documents", np.bincount(groups))
    pooled = Counts(counts.take(known).pool(groups, len(ids)), counts.terms)
    return pooled, Table(frame, documents.name, documents.checksums)


def whole_counts(corpus: Corpus, wording: Wording, jobs: int | None) -> Counts:
    """The corpus's counts as they are, or those of its texts."""
    if not isinstance(counts := corpus.content, Counts):
        return count_ngrams(wording.words(corpus, jobs), wording.ngrams)
    if (fractional := counts.matrix.data != np.rint(counts.matrix.data)).any():
        entry = fractional.argmax()
        raise InputError(
            f"{corpus.documents.name} has {counts.matrix.data[entry]:g} for "
            f'"{counts.terms[counts.matrix.indices[entry]]}". Wordfish and sLDA model whole counts, so give '
            "them unweighted."
        )
    return counts
