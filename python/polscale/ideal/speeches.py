"""One period's non-zero counts, laid out for sparse products on any device.

A speech's rate for a term depends on the speech only through its topic weights. The rest depends on
the (speaker, term) pair, so it is computed once for each pair that occurs.
"""

import copy
import warnings
from dataclasses import dataclass
from itertools import pairwise

import numpy as np
import torch
from scipy import sparse, special
from torch import Tensor

# Speakers are taken a block at a time: on a CPU, few enough for the pairs' rows to stay in cache.
BLOCK_ENTRIES = {"cpu": 60_000, "cuda": 20_000_000}


@dataclass(frozen=True)
class Groups:
    """Group g holds the rows `members[offsets[g]:offsets[g + 1]]` of some table."""

    members: Tensor
    offsets: Tensor

    @classmethod
    def of(cls, members: np.ndarray, labels: np.ndarray, count: int, device: torch.device) -> "Groups":
        """`members` are in the order of their groups; `labels` name those groups, in any order."""
        offsets = np.append(0, np.bincount(labels, minlength=count).cumsum())
        return cls(_index(members, device), _index(offsets, device))

    def sum(self, table: Tensor, weights: Tensor | None = None) -> Tensor:
        """Each group's weighted sum of rows: a sparse-dense product, at three times the speed of `@`."""
        return torch.nn.functional.embedding_bag(
            self.members,
            table,
            self.offsets,
            mode="sum",
            per_sample_weights=weights,
            include_last_offset=True,
        )


class Block:
    """Where a run of whole speakers has counts. Values for those entries are held in the order of pairs."""

    def __init__(self, data: "Speeches", first: int, last: int) -> None:
        device = data.device
        self.speeches = slice(first, last)
        self.speakers = slice(int(data.speaker[first]), int(data.speaker[last - 1]) + 1)
        self.entries = slice(*data.counts.indptr[[first, last]].tolist())
        speaker = data.speaker[self.speeches] - self.speakers.start
        speech = np.repeat(np.arange(last - first), np.diff(data.counts.indptr[first : last + 1]))
        keys = speaker[speech].astype(np.int64) * data.n_terms + data.counts.indices[self.entries]
        self.by_pair, pair = _order(keys), np.empty(len(keys), np.int64)
        opens_pair = np.diff(keys[self.by_pair], prepend=-1) > 0
        pair[self.by_pair] = opens_pair.cumsum() - 1
        pair_speaker, pair_term = np.divmod(keys[self.by_pair[opens_pair]], data.n_terms)

        self.pair_speaker, self.pair_term = _index(pair_speaker, device), _index(pair_term, device)
        self.speeches_of_pair = Groups.of(speech[self.by_pair], pair, len(pair_term), device)
        self.pairs_of_speech = Groups.of(pair, speech, last - first, device)
        self.pairs_of_term = Groups.of(_order(pair_term), pair_term, data.n_terms, device)
        self.pairs_of_speaker = Groups.of(np.arange(len(pair_term)), pair_speaker, speaker[-1] + 1, device)
        self.speeches_of_speaker = Groups.of(np.arange(last - first), speaker, speaker[-1] + 1, device)
        self._in_speech_order = _index(_order(self.by_pair), device)
        with warnings.catch_warnings():
            warnings.filterwarnings("ignore", "Sparse")  # torch calls its sparse layouts beta.
            self._pattern = torch.sparse_csr_tensor(
                self.speeches_of_pair.offsets,
                self.speeches_of_pair.members,
                data.tensor(np.zeros(len(keys))),
                (len(pair_term), last - first),
                check_invariants=False,
            )

    def products(self, by_speech: Tensor, by_pair: Tensor) -> Tensor:
        """For each entry, the dot product of its speech's row and its pair's row."""
        return torch.sparse.sampled_addmm(self._pattern, by_pair, by_speech.T, beta=0).values()

    def sum_by_speech(self, by_pair: Tensor, weights: Tensor) -> Tensor:
        """For each speech, its pairs' rows summed with a weight for each entry."""
        return self.pairs_of_speech.sum(by_pair, weights.index_select(0, self._in_speech_order))


class Speeches:
    """`counts` (speeches, terms), whose rows are in the order of `speaker`, which runs 0, 1, 2, ..."""

    def __init__(
        self,
        counts: sparse.csr_array,
        speaker: np.ndarray,
        device: torch.device,
        dtype: torch.dtype = torch.float32,
        mean_length: float | None = None,
        unit: np.ndarray | None = None,
    ) -> None:
        # That of a fitted corpus, when these speeches are placed on its scale.
        self._mean_length = mean_length
        self.counts, self.speaker, self.device, self.dtype = counts, speaker, device, dtype
        self.n_speeches, self.n_terms = counts.shape
        self.sizes = np.bincount(speaker)
        self.n_speakers = len(self.sizes)
        # What varies by chance, for the errors: each row, or the speech of which rows are the paragraphs.
        self.unit = np.arange(self.n_speeches) if unit is None else unit
        self.unit_speaker = speaker[np.diff(self.unit, prepend=-1) > 0]
        self.n_units = np.bincount(self.unit_speaker)
        self.speech_speaker = _index(speaker, device)
        self.speeches_of_speaker = Groups.of(np.arange(self.n_speeches), speaker, self.n_speakers, device)

        # Each block also costs a pass over the vocabulary, so a large vocabulary gets large blocks.
        firsts = self.sizes.cumsum() - self.sizes
        batch = counts.indptr[firsts] // max(BLOCK_ENTRIES[device.type], 8 * self.n_terms)
        edges = [*firsts[np.flatnonzero(np.diff(batch, prepend=-1))].tolist(), self.n_speeches]
        self.blocks = [Block(self, first, last) for first, last in pairwise(edges)]

        # The same pairs on the host, numbered across blocks.
        starts = np.cumsum([0, *(len(block.pair_term) for block in self.blocks)])
        self.pair_term = np.concatenate([to_numpy(block.pair_term) for block in self.blocks])
        self.pair_speaker = np.concatenate([to_numpy(b.pair_speaker) + b.speakers.start for b in self.blocks])
        self.entry_pair = np.concatenate(
            [
                to_numpy(block.pairs_of_speech.members) + start
                for block, start in zip(self.blocks, starts, strict=False)
            ]
        )
        self._take_values(counts.data)

    def scaled(self, factors: np.ndarray) -> "Speeches":
        """These speeches with each non-zero count multiplied by a positive factor."""
        other = copy.copy(self)
        other._take_values(self.counts.data * factors)
        return other

    def weighted(self, weights: np.ndarray) -> "Speeches":
        """These speeches, each multiplied by a positive weight."""
        return self.scaled(np.repeat(weights, np.diff(self.counts.indptr)))

    def tensor(self, values: np.ndarray) -> Tensor:
        return torch.tensor(np.ascontiguousarray(values), dtype=self.dtype, device=self.device)

    def _take_values(self, values: np.ndarray) -> None:
        values = values.astype(np.float64)
        self.counts = sparse.csr_array((values, self.counts.indices, self.counts.indptr), self.counts.shape)
        self.block_counts = [self.tensor(values[block.entries][block.by_pair]) for block in self.blocks]
        self.lengths = self.counts.sum(axis=1)
        self.n_tokens = float(self.lengths.sum())
        tokens = np.bincount(self.speaker, self.lengths)
        # w (speakers, 1): a speaker's mean speech length over the corpus mean.
        verbosity = tokens / self.sizes / (self._mean_length or self.lengths.mean())
        self.verbosity = self.tensor(verbosity[:, None])
        self.constant = float(
            special.xlogy(tokens, verbosity).sum() - special.gammaln(values[values != 1] + 1).sum()
        )


def to_numpy(values: Tensor) -> np.ndarray:
    return values.cpu().numpy()


def _index(values: np.ndarray, device: torch.device) -> Tensor:
    return torch.tensor(values, dtype=torch.int32, device=device)


def _order(keys: np.ndarray) -> np.ndarray:
    """A stable argsort of small non-negative keys. Sorting values is several times faster than argsort."""
    return np.sort(keys * len(keys) + np.arange(len(keys))) % len(keys)
