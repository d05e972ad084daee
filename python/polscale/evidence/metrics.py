"""How well scores match labels and coders match each other, with intervals."""

from collections.abc import Iterator, Mapping

import numpy as np
import pandas as pd
import scipy.sparse

METRICS = ("auc", "brier", "calibration_error", "kappa")
CALIBRATION_BINS = 10
BOOTSTRAP_DRAWS = 1_000
# Resampling fewer speakers than this gives intervals that mean little.
FEWEST_CLUSTERS = 10


def cohen_kappa(first: np.ndarray, second: np.ndarray, weights: np.ndarray | None = None) -> np.ndarray:
    """Agreement beyond chance between two sets of yes/no calls, for each row of `weights`."""
    weights = np.ones(len(first)) if weights is None else weights
    shares = weights @ np.column_stack([first, second, first != second]).astype(float)
    return _kappa(*(shares / weights.sum(axis=-1, keepdims=True)).T)


def measure(labels: np.ndarray, scores: np.ndarray, weights: np.ndarray | None = None) -> np.ndarray:
    """The METRICS (draws x 4), counting each sentence as often as each row of `weights` says."""
    weights = np.ones((1, len(labels))) if weights is None else weights
    total = weights.sum(axis=1)
    ranks = np.unique(scores, return_inverse=True)[1]
    yes, no = _sums(weights, labels, ranks), _sums(weights, 1 - labels, ranks)
    with np.errstate(invalid="ignore"):
        auc = (yes * (no.cumsum(axis=1) - no / 2)).sum(axis=1) / (yes.sum(axis=1) * no.sum(axis=1))
    bins = np.minimum(scores * CALIBRATION_BINS, CALIBRATION_BINS - 1).astype(int)
    calibration = abs(_sums(weights, scores - labels, bins)).sum(axis=1) / total
    brier = weights @ (scores - labels) ** 2 / total
    return np.column_stack([auc, brier, calibration, cohen_kappa(labels == 1, scores >= 0.5, weights)])


def resampled_unit(speakers: pd.Series) -> str:
    """What the bootstrap draws."""
    return "speakers" if speakers.nunique() >= FEWEST_CLUSTERS else "sentences"


def bootstrap_weights(speakers: pd.Series, seed: int) -> Iterator[np.ndarray]:
    """How often each sentence is in each draw (draws x sentences), a block of draws at a time."""
    clusters = np.arange(len(speakers))
    if resampled_unit(speakers) == "speakers":
        codes = pd.factorize(speakers)[0]
        clusters = pd.factorize(np.where(codes < 0, -1 - clusters, codes))[0]
    count, random = clusters.max() + 1, np.random.default_rng(seed)
    for _ in range(BOOTSTRAP_DRAWS // 100):
        yield random.multinomial(count, np.full(count, 1 / count), 100)[:, clusters].astype(float)


def metric_table(
    labels: np.ndarray,
    scores: Mapping[str, np.ndarray],
    speakers: pd.Series,
    seed: int,
    baseline: str | None = None,
) -> pd.DataFrame:
    """Each model's metrics with 95% intervals, and its AUC less that of `baseline` on the same draws.

    A model's scores are one row per repeat of a cross-validation, and its metrics are the repeats' mean.
    """

    def measure_all(weights: np.ndarray | None) -> np.ndarray:
        values = np.array(
            [
                np.mean([measure(labels, repeat, weights) for repeat in np.atleast_2d(repeats)], axis=0)
                for repeats in scores.values()
            ]
        )  # models x draws x metrics
        if baseline is None:
            return values
        return np.dstack([values, values[..., 0] - values[list(scores).index(baseline), :, 0]])

    estimates = measure_all(None)[:, 0]
    draws = np.concatenate([measure_all(weights) for weights in bootstrap_weights(speakers, seed)], axis=1)
    names = [*METRICS, *(["auc_gain"] if baseline else [])]
    rows = [
        (model, name, estimates[row, column], *pd.Series(draws[row, :, column]).quantile([0.025, 0.975]))
        for row, model in enumerate(scores)
        for column, name in enumerate(names)
    ]
    return pd.DataFrame(rows, columns=["model", "metric", "estimate", "conf_low", "conf_high"])


def coder_agreement(calls: pd.DataFrame, eras: pd.Series) -> pd.DataFrame:
    """Each pair of coders on the sentences that both coded, overall (no era) and in each era."""
    blocks = []
    for era in [None, *eras.dropna().unique()]:
        some = calls if era is None else calls[eras == era]
        # Products of sparse matrices, since a crowd has thousands of coders who each see a few sentences.
        coded, yes = (
            scipy.sparse.csr_array(cells.to_numpy(bool, na_value=False), dtype=float)
            for cells in (some.notna(), some)
        )
        both, yeses, agreed = ((a.T @ b).toarray() for a, b in ((coded, coded), (yes, coded), (yes, yes)))
        first, second = np.nonzero(np.triu(both, 1))
        n, p, q = both[first, second], yeses[first, second], yeses[second, first]
        differ = p + q - 2 * agreed[first, second]
        names = {"era": era, "first": calls.columns[first], "second": calls.columns[second], "n": n}
        values = {"agreement": (n - differ) / n, "kappa": _kappa(p / n, q / n, differ / n)}
        blocks.append(
            pd.DataFrame(names | values).astype({"era": "str", "first": "str", "second": "str", "n": int})
        )
    return pd.concat(blocks, ignore_index=True)


def _kappa(p: np.ndarray, q: np.ndarray, differ: np.ndarray) -> np.ndarray:
    """From each side's share of yeses, and the share of calls on which they differ."""
    with np.errstate(invalid="ignore", divide="ignore"):
        return 1 - differ / (p * (1 - q) + q * (1 - p))


def _sums(weights: np.ndarray, values: np.ndarray, groups: np.ndarray) -> np.ndarray:
    """The weighted sum of `values` in each group (draws x groups)."""
    return weights @ scipy.sparse.csr_array((values.astype(float), (np.arange(len(groups)), groups)))
