"""Held-out sets and folds that no speaker and no repeated sentence crosses."""

import numpy as np
import pandas as pd

from polscale.core.errors import InputError

ATTEMPTS = 30
# A split is kept once its cells miss their target sizes by about this share.
TOLERANCE = 0.05
FEWEST_OF_A_CLASS = 2


def sentence_keys(texts: pd.Series) -> np.ndarray:
    """A number that sentences share when they differ only in case, spacing or punctuation."""
    return pd.factorize(texts.str.lower().str.replace(r"[^\pL\pN\pM]+", "", regex=True))[0]


def speaker_keys(speakers: pd.Series) -> pd.Series:
    return speakers.str.lower().str.replace(r"[\s.,]+", "", regex=True)


def groups_of(labels: pd.DataFrame) -> np.ndarray:
    """What must stay on one side: a speaker's sentences or, with no speaker, a sentence's repeats."""
    speakers = pd.factorize(speaker_keys(labels["speaker"]))[0]
    return pd.factorize(np.where(speakers < 0, -1 - sentence_keys(labels["text"]), speakers))[0]


def hold_out(labels: pd.DataFrame, share: float, seed: int) -> np.ndarray:
    """Whether each sentence is held out: about `share` of each era's yeses and of its noes."""
    if share == 0:
        return np.zeros(len(labels), bool)
    held = _deal(labels, np.array([1 - share, share]), np.random.default_rng(seed)) == 1
    for era, side in [*pd.Series(held).groupby(labels["era"].to_numpy()), ("", held)]:
        if side.all() or not side.any():
            raise InputError(
                f"The sentences{f' of era {era}' if era else ''} come from too few speakers to hold some out "
                "and train on others. Code more speakers, raise --holdout, or pass --holdout 0."
            )
    return held


def deal_folds(labels: pd.DataFrame, folds: int, seed: int, repeat: int) -> np.ndarray:
    """Each sentence's fold, from 0."""
    if (count := groups_of(labels).max() + 1) < folds:
        raise InputError(f"{folds} folds need as many speakers, and the labels have {count}. Lower --folds.")
    sides = _deal(labels, np.full(folds, 1 / folds), np.random.default_rng([seed, repeat]))
    if len(np.unique(sides)) < folds:
        raise InputError(f"The speakers are too few and too unequal to fill {folds} folds. Lower --folds.")
    return sides


def repeats_of(texts: pd.Series, held: np.ndarray) -> np.ndarray:
    """The sentences outside `held` that also occur in it, and so cannot be trained on.

    Keeping together all speakers who share a sentence would not do, since everyone says "Thank you."
    """
    keys = sentence_keys(texts)
    return ~held & np.isin(keys, keys[held])


def check_classes(targets: np.ndarray, what: str) -> None:
    yes, no = int((targets == 1).sum()), int((targets == 0).sum())
    if min(yes, no) < FEWEST_OF_A_CLASS:
        raise InputError(
            f"{what} has {yes:,} yes and {no:,} no, and needs at least {FEWEST_OF_A_CLASS} of each. "
            "Code more sentences, or check --label and --positive."
        )


def _deal(labels: pd.DataFrame, shares: np.ndarray, random: np.random.Generator) -> np.ndarray:
    """Deal whole groups, in random order, each to the side that most lacks its eras and classes."""
    groups = groups_of(labels)
    strata = labels.groupby(["era", "label"], dropna=False).ngroup().to_numpy()
    counts = np.zeros((groups.max() + 1, strata.max() + 1))
    np.add.at(counts, (groups, strata), 1)
    counts = np.column_stack([counts, counts.sum(axis=1)])  # The total keeps any side from staying empty.
    wanted = np.outer(shares, counts.sum(axis=0))  # sides x strata
    tries = []
    for _ in range(ATTEMPTS if len(counts) < 2_000 else 1):
        dealt, sides = np.zeros_like(wanted), np.empty(len(counts), int)
        for group in random.permutation(len(counts)):
            sides[group] = np.argmin(((2 * dealt + counts[group]) / wanted) @ counts[group])
            dealt[sides[group]] += counts[group]
        miss = np.sqrt(((dealt - wanted) ** 2 / wanted).sum() / wanted.sum())
        tries.append((miss + (dealt.sum(axis=1) == 0).sum(), sides))
        if tries[-1][0] < TOLERANCE * np.sqrt(shares.min()):
            break
    return min(tries, key=lambda attempt: attempt[0])[1][groups]
