"""How far apart the parties stand."""

from collections.abc import Sequence

import numpy as np
import pandas as pd
from scipy import sparse, special

from polscale.ideal.prepare import Period
from polscale.stats import Z_95

COLUMNS = [
    "period",
    "gap",
    "conf_low",
    "conf_high",
    "standardized_gap",
    "standardized_low",
    "standardized_high",
    "word_gap",
    "word_gap_low",
    "word_gap_high",
    "between_party_share",
    "party_a",
    "party_b",
]
# Sampling noise is never credited with more of the variance within parties than this.
MAX_NOISE_SHARE = 0.75


def partisanship(
    ideal_points: pd.DataFrame, periods: Sequence[Period], pair: tuple[str, str] | None
) -> pd.DataFrame:
    """A row for each period, with NaN where one of the `pair` is absent. No rows without a pair."""
    rows = []
    for period in periods if pair else ():
        assert pair is not None
        speakers = ideal_points[ideal_points["period"] == period.label]
        a, b = (speakers[speakers["party"] == party] for party in pair)
        noise = (pd.concat([a, b])["std_error"] ** 2).mean()
        measures = gap_measures(a["estimate"].to_numpy(), b["estimate"].to_numpy(), np.nan_to_num(noise))
        words = period.counts.pool(period.speaker, len(speakers))
        measures += word_gap(*(words[(speakers["party"] == party).to_numpy()] for party in pair))
        rows.append([period.label, *measures, _between_share(speakers), *pair])
    return pd.DataFrame(rows, columns=COLUMNS).astype(dict.fromkeys(COLUMNS[1:-2], float))


def gap_measures(a: np.ndarray, b: np.ndarray, noise: float = 0) -> list[float]:
    """The absolute gap between two parties' means and the standardised gap, each with a 95% interval.

    The first interval is Welch's. The standardised gap divides by the SD within the parties, from which
    `noise`, the mean sampling variance of a position, has been taken.
    """
    gap = abs(a.mean() - b.mean()) if len(a) and len(b) else np.nan
    if min(len(a), len(b)) < 2 or a.var() + b.var() == 0:
        return [gap, *[np.nan] * 5]
    sizes, variances = np.array([len(a), len(b)]), np.array([a.var(ddof=1), b.var(ddof=1)])
    errors = variances / sizes
    margin = special.stdtrit(errors.sum() ** 2 / (errors**2 / (sizes - 1)).sum(), 0.975) * np.sqrt(
        errors.sum()
    )
    observed = np.average(variances, weights=sizes - 1)
    if noise > 10 * observed:  # The scale has collapsed, and a ratio of its remains means nothing.
        return [gap, gap - margin, gap + margin, *[np.nan] * 3]
    within = max(observed - noise, (1 - MAX_NOISE_SHARE) * observed)
    standardized = gap / np.sqrt(within)
    spread = np.sqrt(
        margin**2 / within + (Z_95 * standardized * observed / within) ** 2 / (2 * (sizes - 1).sum())
    )
    return [gap, gap - margin, gap + margin, standardized, standardized - spread, standardized + spread]


def word_gap(a: sparse.csr_array, b: sparse.csr_array) -> list[float]:
    """How differently two parties use terms, with a 95% jackknife interval. Rows are speakers' counts.

    It is the chi-squared distance between the parties' term shares, which is close to the root mean square
    log ratio of their use of a term. Only products of two different speakers' counts enter, so neither
    chance nor personal vocabulary adds to it, and it does not move with the size of the corpus.
    """
    if min(a.shape[0], b.shape[0]) < 3:
        return [np.nan] * 3
    totals = a.sum(axis=0, dtype=float), b.sum(axis=0, dtype=float)
    both = totals[0] + totals[1]
    weights = both.sum() / np.where(both > 0, both, 1)
    within, between = [], []
    for own, total, other in ((a, *totals), (b, *totals[::-1])):
        # In each array, entry 0 has all the party's speakers and entry s + 1 leaves out speaker s.
        lengths = np.append(0, own.sum(axis=1, dtype=float))
        products = np.append(0, own @ (total * weights) - own.astype(float).power(2) @ weights)
        pairs = lengths * (lengths.sum() - lengths)
        within.append((products.sum() - 2 * products) / (pairs.sum() - 2 * pairs))
        shared = np.append(0, own @ (other * weights))
        between.append((shared.sum() - shared) / (lengths.sum() - lengths) / other.sum())
    squares = [within[side] + within[1 - side][0] - 2 * between[side] for side in (0, 1)]
    error = np.sqrt(sum((len(values) - 2) * values[1:].var() for values in squares))
    return np.sqrt(np.maximum(0, squares[0][0] + np.array([0, -Z_95, Z_95]) * error)).tolist()


def party_positions(ideal_points: pd.DataFrame) -> pd.DataFrame:
    groups = ideal_points.groupby(["period", "party"], sort=False)["estimate"]
    table = groups.agg(mean="mean", sd="std", n_speakers="size").reset_index()
    return table.iloc[np.lexsort((table["mean"], table["period"].factorize()[0]))].reset_index(drop=True)


def _between_share(speakers: pd.DataFrame) -> float:
    """The share of the variance in positions that lies between parties, all of them."""
    members = speakers.dropna(subset="party")
    variance = members["estimate"].var()
    return members.groupby("party")["estimate"].transform("mean").var() / variance if variance > 0 else np.nan
