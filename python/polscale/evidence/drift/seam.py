"""The seam test: does the mean score jump where the labels change, and under one instrument only?"""

from dataclasses import dataclass

import numpy as np
import pandas as pd

from polscale.core.device import check_memory
from polscale.evidence.metrics import FEWEST_CLUSTERS

SERIES = ("legacy", "both", "difference")
# With fewer steps than this, the seam would rank first by chance more than one time in five.
FEWEST_STEPS = 5
DRAWS_PER_BLOCK = 500


@dataclass(frozen=True)
class SeamTest:
    """The tables `means`, `steps` and `seam`. The last is empty if the data do not span the seam."""

    means: pd.DataFrame
    steps: pd.DataFrame
    seam: pd.DataFrame


def seam_test(speeches: pd.DataFrame, seam: int, draws: int, seed: int) -> SeamTest:
    """`speeches` has member, congress, and the scores legacy and both. `seam` opens the modern era."""
    members = pd.factorize(speeches["member"])[0]
    periods, congresses = pd.factorize(speeches["congress"].to_numpy(), sort=True)
    shape = (members.max() + 1, len(congresses))
    check_memory(
        shape[0] * (80 * shape[1] + 32 * DRAWS_PER_BLOCK) + 200 * draws * shape[1],
        f"The seam test of {shape[0]:,} legislators in {shape[1]:,} Congresses",
        "Check --speaker and --congress.",
    )
    places = members * shape[1] + periods
    counts, legacy, both = (
        np.bincount(places, values, shape[0] * shape[1]).reshape(shape).astype(float)
        for values in (None, speeches["legacy"].to_numpy(), speeches["both"].to_numpy())
    )
    means = paired_means(np.stack([counts, legacy, both, both - legacy], axis=1), draws, seed)
    n_members = np.count_nonzero(counts, axis=0)
    means[1:, :, n_members < FEWEST_CLUSTERS] = np.nan
    after = 1 + np.flatnonzero(np.diff(congresses) == 1)
    steps = means[..., after] - means[..., after - 1]
    sizes = abs(steps[0])
    ranks = (sizes[:, None, :] >= sizes[:, :, None]).sum(axis=2)  # A tie counts against a step.
    at_seam = congresses[after] == seam

    sample = {"n_speeches": counts.sum(axis=0).astype(int), "n_members": n_members}
    mean_table = _tidy(means, {"congress": congresses}, sample)
    step_table = _tidy(steps, {"previous": congresses[after - 1], "congress": congresses[after]}, {})
    step_table = step_table.assign(rank=ranks.ravel(), seam=np.tile(at_seam, len(SERIES)))
    seam_table = step_table[step_table["seam"]].drop(columns="seam").reset_index(drop=True)
    seam_table = seam_table.assign(n_steps=len(after), placebo_p=seam_table["rank"] / len(after))
    excess = np.full((3, len(seam_table)), np.nan)
    if at_seam.any() and (others := ~at_seam & np.isfinite(steps[1:, 0]).any(axis=0)).any():
        # A steady drift moves every step alike, and so leaves the seam no larger than the usual one.
        beyond = steps[..., at_seam][..., 0] - np.median(steps[..., others], axis=2)
        excess = np.array([beyond[0], *percentiles(beyond[1:])])
    seam_table = seam_table.assign(excess=excess[0], excess_low=excess[1], excess_high=excess[2])
    return SeamTest(mean_table, step_table, seam_table)


def paired_means(sums: np.ndarray, draws: int, seed: int) -> np.ndarray:
    """The means in the data and then in each draw of legislators (1 + draws x SERIES x Congresses).

    `sums` (legislators x 1 + SERIES x Congresses) holds counts of speeches and then sums of scores. A
    legislator is drawn with all their speeches, in every Congress and under both instruments.
    """
    count, random = len(sums), np.random.default_rng(seed)
    totals = [sums.sum(axis=0)[None]]
    for start in range(0, draws, DRAWS_PER_BLOCK):
        size = min(DRAWS_PER_BLOCK, draws - start)
        drawn = random.integers(count, size=(size, count)) + count * np.arange(size)[:, None]
        times = np.bincount(drawn.ravel(), minlength=size * count).reshape(size, count)
        totals.append(np.tensordot(times.astype(float), sums, 1))
    stacked = np.concatenate(totals)
    with np.errstate(invalid="ignore"):
        return stacked[:, 1:] / stacked[:, :1]


def percentiles(draws: np.ndarray) -> np.ndarray:
    """The 95% interval along the first axis, of the draws that have a value."""
    ordered, counts = np.sort(draws, axis=0), np.isfinite(draws).sum(axis=0)
    outer = np.maximum(np.round((counts + 1) * 0.025).astype(int), 1)
    return np.take_along_axis(ordered, np.stack([outer - 1, counts - outer]), axis=0)


def verdict(seam: pd.DataFrame) -> str:
    """One of instrument, real_change, gradual, no_seam and cannot_tell."""
    if seam.empty or seam["n_steps"][0] < FEWEST_STEPS or seam["excess_low"].isna().any():
        return "cannot_tell"
    rows = seam.set_index("instrument")
    steps = rows["estimate"]
    moves = (rows["conf_low"] > 0) | (rows["conf_high"] < 0)
    exceeds = np.where(steps > 0, rows["excess_low"] > 0, rows["excess_high"] < 0)
    stands_out = moves & exceeds & (rows["rank"] == 1)
    # Instruments on slightly different scales differ in proportion to a real change, which is no seam.
    shared = min(abs(steps["legacy"]), abs(steps["both"])) * (steps["legacy"] * steps["both"] > 0)
    if stands_out["legacy"] and stands_out["both"] and shared > abs(steps["difference"]):
        return "real_change"
    if stands_out["difference"]:
        return "instrument"
    return "gradual" if moves["difference"] else "no_seam"


def _tidy(values: np.ndarray, before: dict[str, np.ndarray], after: dict[str, np.ndarray]) -> pd.DataFrame:
    """A row for each series and period, from the data's values followed by the draws'."""
    low, high = percentiles(values[1:])
    return pd.DataFrame(
        {
            "instrument": pd.array(np.repeat(SERIES, values.shape[2]), "str"),
            **{name: np.tile(column, len(SERIES)) for name, column in before.items()},
            **{"estimate": values[0].ravel(), "conf_low": low.ravel(), "conf_high": high.ravel()},
            **{name: np.tile(column, len(SERIES)) for name, column in after.items()},
        }
    )
