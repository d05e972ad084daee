"""What a student learns from, and how closely it follows the ensemble."""

import numpy as np
import pandas as pd

from polscale.core.errors import InputError
from polscale.core.tables import Table, to_frame
from polscale.evidence.source import Source

FEWEST_SENTENCES, MOST_SENTENCES = 50, 2_000_000


def draw_speeches(source: Source, size: int, seed: int, scored: bool) -> pd.DataFrame:
    """Random whole speeches with `size` sentences in all: text, speech, hearing and, if `scored`, score.

    A speech draws a number by hashing its key, so its sentences stay together wherever they lie.
    """
    kept: list[pd.DataFrame] = []
    first = 0
    for batch in source.sentences():
        table = Table(to_frame(batch), source.name)
        rows = pd.Series(np.arange(first, first + len(batch))).astype("str")
        first += len(batch)
        parts = [table.labels(name) for name in source.key]
        speech = (parts[0].str.cat(parts[1:], sep="\0") if parts[1:] else parts[0]) if parts else rows
        speech = speech.fillna("\0" + rows)
        hearing = table.find("hearing_id")
        frame = pd.DataFrame(
            {
                "text": source.texts(batch),
                "speech": speech,
                "hearing": table.labels(hearing) if hearing else pd.Series(dtype="str"),
                "score": table.frame["score"] if scored else np.nan,
                "draw": pd.util.hash_pandas_object(f"{seed} " + speech, index=False),
            }
        ).dropna(subset="text")
        kept = [pd.concat([*kept, frame]).sort_values("draw", kind="stable").head(size)]
    if not kept or kept[0].empty:
        raise source.nothing_found()
    if len(kept[0]) < FEWEST_SENTENCES:
        raise InputError(f"{source.name} has {len(kept[0])} sentences, and a student needs thousands.")
    return kept[0].drop(columns="draw").reset_index(drop=True)


def hold_out_unseen(sentences: pd.DataFrame, share: float, seed: int) -> tuple[np.ndarray, str]:
    """Hold out whole hearings or, if there are too few, whole speeches. Also says which it was."""
    if sentences["hearing"].nunique() * share >= 1:
        name, units = "hearings", sentences["hearing"].fillna(sentences["speech"])
    elif 1 / share <= sentences["speech"].nunique() < len(sentences):
        name, units = "speeches", sentences["speech"]
    else:
        name, units = "sentences", sentences["text"]
    groups = units.factorize()[0]
    sizes = np.bincount(groups)
    order = np.random.default_rng(seed).permutation(len(sizes))
    if len(order) < 2:
        raise InputError("Every sentence is the same, so none can be held out. Check --text.")
    count = np.argmin(abs(np.cumsum(sizes[order])[:-1] - share * len(groups))) + 1
    return np.isin(groups, order[:count]), name


def fidelity(held: pd.DataFrame) -> pd.DataFrame:
    """The student's scores (`student`) against the ensemble's (`score`), by sentence and by speech."""
    levels = {"sentences": held}
    if held["speech"].duplicated().any():
        levels["speeches"] = held.groupby("speech")[["student", "score"]].mean()
    return pd.DataFrame(
        {
            "level": level,
            "n": len(rows),
            "correlation": rows[["student", "score"]].corr().iloc[0, 1],
            "mean_difference": (rows["student"] - rows["score"]).mean(),
            "mean_absolute_difference": (rows["student"] - rows["score"]).abs().mean(),
        }
        for level, rows in levels.items()
    )
