"""Weighted least squares with pyfixest's absorption of fixed effects, and fixest's clustered errors.

`feols` is not called, for two reasons. A row here may stand for many speeches. And the bootstrap and the
check of identification need the residualised design, which `feols` keeps private.
"""

from dataclasses import dataclass, fields
from functools import cached_property
from typing import Self

import numpy as np
import pandas as pd

from polscale.core.errors import FitError

ABSORPTION_TOLERANCE = 1e-12
# A term is not identified if no more than this share of its variation is its own.
COLLINEARITY_TOLERANCE = 1e-11


@dataclass(frozen=True)
class Design:
    """Each of n rows stands for `counts` speeches that share their regressors, effects and cluster."""

    y: np.ndarray  # their weighted mean outcome
    spread: np.ndarray  # their weighted sum of squares about it
    x: np.ndarray  # n x terms
    effects: np.ndarray  # n x sets of fixed effects, as codes
    clusters: np.ndarray
    weights: np.ndarray  # their total weight
    counts: np.ndarray

    def take(self, rows: np.ndarray) -> Self:
        if rows.all():
            return self
        kept = np.flatnonzero(rows)
        return type(self)(*(take_rows(getattr(self, field.name), kept) for field in fields(self)))


class Absorber:
    """Projects on the fixed effects. Rows that share all of them are one `group` to the solver."""

    def __init__(self, effects: np.ndarray, weights: np.ndarray) -> None:
        self.groups = combine(effects)
        self._weights, self.totals = weights, np.bincount(self.groups, weights)
        self.effects = np.column_stack(
            [np.empty((len(self.totals), 0), int), *map(renumber, effects[first_rows(self.groups)].T)]
        )

    def fitted(self, sums: np.ndarray) -> np.ndarray:
        """Each group's fitted values, from the weighted sums of some columns (groups x columns)."""
        from pyfixest.core.demean import demean_within  # Late, so that scoring needs no pyfixest.

        if not self.effects.shape[1]:
            return np.zeros_like(sums)
        means = sums / self.totals[:, None]
        left, converged, _ = demean_within(means, self.effects, self.totals, ABSORPTION_TOLERANCE, 20_000)
        if not converged:
            raise FitError("The fixed effects could not be absorbed. Use fewer, or less extreme weights.")
        return means - left

    def residuals(self, columns: np.ndarray) -> np.ndarray:
        return columns - take_rows(self.fitted(group_sums(self.groups, self._weights, columns)), self.groups)


@dataclass(frozen=True)
class Fit:
    """The solution for the k terms that are `kept`. Those not `identified` mean nothing on their own."""

    kept: np.ndarray
    identified: np.ndarray
    estimates: np.ndarray
    std_errors: np.ndarray
    r_squared: float
    x: np.ndarray  # n x k, net of the fixed effects
    bread: np.ndarray  # the inverse of x'Wx
    scores: np.ndarray  # clusters x k, each cluster's x'Wu
    residuals: np.ndarray
    weights: np.ndarray
    clusters: np.ndarray
    absorber: Absorber

    def influence(self, term: int) -> np.ndarray:
        """The column whose weighted product with the outcome is a term's estimate."""
        return self.x @ self.bread[term]

    @cached_property
    def pieces(self) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
        """Rows that share a group and a cluster: each row's piece, and each piece's group and cluster."""
        pieces = renumber(self.absorber.groups * len(self.scores) + self.clusters)
        first = first_rows(pieces)
        return pieces, self.absorber.groups[first], self.clusters[first]


def fit(design: Design) -> Fit:
    weights, clusters = design.weights, renumber(design.clusters)
    absorber = Absorber(design.effects, weights)
    columns = np.vstack([design.y, *design.x.T]).T
    if design.effects.shape[1]:
        columns = columns - columns[0]  # A constant becomes exactly zero, and a large offset costs no digits.
    within = absorber.residuals(columns)
    gram = within.T @ (weights[:, None] * within)
    kept, identified = independent_terms(gram[1:, 1:], weights @ columns[:, 1:] ** 2)
    x, bread = within.T[1 + kept].T, np.linalg.inv(gram[np.ix_(1 + kept, 1 + kept)])
    estimates = bread @ gram[1 + kept, 0]
    residuals = within[:, 0] - x @ estimates
    scores = group_sums(clusters, weights * residuals, x)
    factor = small_sample_factor(int(design.counts.sum()), len(kept), design.effects, clusters)
    std_errors = np.sqrt(factor * ((scores @ bread) ** 2).sum(axis=0))
    spread = design.spread.sum()
    total = weights @ (design.y - np.average(design.y, weights=weights)) ** 2 + spread
    r_squared = 1 - (weights @ residuals**2 + spread) / total if total else np.nan
    return Fit(
        kept,
        identified,
        estimates,
        std_errors,
        r_squared,
        x,
        bread,
        scores,
        residuals,
        weights,
        clusters,
        absorber,
    )


def independent_terms(gram: np.ndarray, raw: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """The terms that earlier ones do not explain, and whether each of them is free of the others.

    Of two collinear terms a solver keeps the first, but its coefficient then holds the effect of both.
    `raw` is each term's sum of squares before the fixed effects were absorbed.
    """
    scale = np.sqrt(np.where(raw > 0, raw, 1))
    gram = gram / np.outer(scale, scale)
    left, keep = gram.copy(), np.zeros(len(gram), bool)
    for term in range(len(gram)):
        if left[term, term] > COLLINEARITY_TOLERANCE:
            keep[term] = True
            left = left - np.outer(left[term], left[term]) / left[term, term]
    loadings = np.linalg.solve(gram[np.ix_(keep, keep)], gram[np.ix_(keep, ~keep)])
    entangled = loadings**2 * np.diag(gram)[keep, None] > COLLINEARITY_TOLERANCE
    return np.flatnonzero(keep), ~entangled.any(axis=1)


def small_sample_factor(n: int, terms: int, effects: np.ndarray, clusters: np.ndarray) -> float:
    """fixest's default, G/(G-1) x (N-1)/(N-K), where K leaves out effects nested in the clusters."""
    count, parameters = int(clusters.max()) + 1, terms + bool(effects.shape[1])
    for codes in effects.T:
        home = np.empty(codes.max() + 1, int)
        home[codes] = clusters
        if (home[codes] != clusters).any():
            parameters += int(np.count_nonzero(np.bincount(codes))) - 1
    return count / (count - 1) * (n - 1) / (n - parameters) if count > 1 and n > parameters else np.nan


def singletons(effects: np.ndarray, counts: np.ndarray) -> np.ndarray:
    """The speeches alone in a fixed effect, and those left alone once they have gone."""
    gone = np.zeros(len(counts), bool)
    while True:
        before = gone.sum()
        for codes in effects.T:
            gone |= (np.bincount(codes, counts * ~gone) == 1)[codes]
        if gone.sum() == before:
            return gone


def group_sums(groups: np.ndarray, weights: np.ndarray, columns: np.ndarray) -> np.ndarray:
    """The weighted sum of each column in each group (groups x columns)."""
    sums = np.empty((groups.max() + 1, columns.shape[1]))
    for position, column in enumerate(columns.T):
        sums[:, position] = np.bincount(groups, weights * column)
    return sums


def take_rows(array: np.ndarray, rows: np.ndarray) -> np.ndarray:
    """`array[rows]` with each column contiguous, which makes work on a tall, narrow array much quicker."""
    return array.T.take(rows, axis=-1).T


def combine(codes: np.ndarray) -> np.ndarray:
    """One code from 0 for each distinct row of codes (rows x columns), none of which is negative."""
    combined = np.zeros(len(codes), np.int64)
    for column in codes.T:
        size = int(column.max(initial=0)) + 1
        if int(combined.max(initial=0)) * size > 2**62:
            combined = renumber(combined)
        combined = combined * size + column
    return renumber(combined)


def renumber(codes: np.ndarray) -> np.ndarray:
    return pd.factorize(codes)[0]


def first_rows(codes: np.ndarray) -> np.ndarray:
    """Where each code first occurs, for codes that are numbered from 0 in order of appearance."""
    highest = np.maximum.accumulate(codes)
    return np.searchsorted(highest, np.arange(codes.max(initial=-1) + 1))
