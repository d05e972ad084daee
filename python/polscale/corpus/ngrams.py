"""Counting words and runs of words."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc
from scipy import sparse

from polscale.core.device import check_memory
from polscale.corpus.counts import Counts
from polscale.corpus.tokens import Tokens

# The measured memory of counting: for each run of words, and for each of its words if all runs are spelled.
BYTES_PER_RUN = 55
BYTES_PER_SPELLED_WORD = 25


class Frequent(NamedTuple):
    """The counts of the terms that enough documents use, and how many terms and tokens there were in all."""

    counts: Counts
    n_terms: int
    n_tokens: float


def count_ngrams(tokens: Tokens, sizes: Sequence[int]) -> Counts:
    """Count the runs of each size within each document. A term's words are joined by spaces."""
    return frequent_ngrams(tokens, sizes, 1).counts


def frequent_ngrams(tokens: Tokens, sizes: Sequence[int], min_documents: int) -> Frequent:
    """Most runs occur once, so leaving them out before they are spelled saves most of the work."""
    spelled = sum(size for size in sizes if size > 1) if min_documents == 1 else 0
    needed = len(tokens.ids) * (BYTES_PER_RUN + BYTES_PER_SPELLED_WORD * spelled)
    check_memory(
        needed, f"Counting the terms in {len(tokens.ids):,} words", "Lower --ngrams, or use --where."
    )
    matrices, terms, totals = zip(*(_count_runs(tokens, size, min_documents) for size in sizes), strict=True)
    matrix = matrices[0] if len(sizes) == 1 else sparse.hstack(matrices, format="csr")
    n_tokens = sum(int(np.maximum(np.diff(tokens.offsets) - size + 1, 0).sum()) for size in sizes)
    return Frequent(Counts(matrix, pa.chunked_array(terms).to_pandas()), sum(totals), n_tokens)


def _count_runs(tokens: Tokens, size: int, min_documents: int) -> tuple[sparse.csr_array, pa.Array, int]:
    """The counts and names of the frequent terms, in order of appearance, and the number of all terms."""
    lengths = np.diff(tokens.offsets)
    starts, opens_term = _sorted_runs(tokens, size)
    documents = np.repeat(np.arange(len(lengths), dtype=np.int32), lengths)[starts]
    cells = np.flatnonzero(opens_term | _changes(documents))
    counts = np.diff(cells, append=len(starts)).astype(np.int32)
    edges = np.append(np.flatnonzero(opens_term[cells]), len(cells))

    frequent = np.flatnonzero(np.diff(edges) >= min_documents)
    firsts = starts[cells[edges[frequent]]]
    order = firsts.argsort()
    structure = documents[cells], edges.astype(sparse.get_index_dtype(maxval=len(cells)))
    matrix = sparse.csc_array((counts, *structure), (len(lengths), len(edges) - 1))[:, frequent[order]]
    words = pa.chunked_array(pa.array(tokens.words, pa.large_string())).combine_chunks()
    parts = [words.take(tokens.ids[firsts[order] + position]) for position in range(size)]
    return matrix.tocsr(), pc.binary_join_element_wise(*parts, pa.scalar(" ", words.type)), len(edges) - 1


def _sorted_runs(tokens: Tokens, size: int) -> tuple[np.ndarray, np.ndarray]:
    """Where each run starts, with like runs together and in their order, and which is the first of its kind.

    A run's words and its start are packed into one number, since sorting numbers is several times faster
    than hashing them or sorting by them.
    """
    n_runs, n_words = max(len(tokens.ids) - size + 1, 0), len(tokens.words)
    keys, bits = tokens.ids[:n_runs].astype(np.int64), n_runs.bit_length()
    for position in range(1, size):
        keys *= n_words
        keys += tokens.ids[position : position + n_runs]
        if int(keys.max(initial=0)).bit_length() + bits > 63 or position < size - 1:
            keys = pd.factorize(keys)[0]
    keys <<= bits
    keys |= np.arange(n_runs)
    astride = (tokens.offsets[1:, None] - np.arange(1, size)).ravel()  # These run into the next document.
    keys[astride[(astride >= 0) & (astride < n_runs)]] = -1
    keys.sort()
    keys = keys[np.searchsorted(keys, 0) :]
    opens = _changes(keys >> bits)
    keys &= (1 << bits) - 1
    return keys, opens


def _changes(values: np.ndarray) -> np.ndarray:
    """Where a value differs from the one before it."""
    changes = np.ones(len(values), bool)
    np.not_equal(values[1:], values[:-1], out=changes[1:])
    return changes
