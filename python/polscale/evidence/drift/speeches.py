"""The same speeches under two instruments."""

from collections.abc import Sequence
from typing import NamedTuple

import pandas as pd

from polscale.core.errors import InputError
from polscale.core.filters import Where
from polscale.core.tables import Table
from polscale.evidence.regression import columns
from polscale.evidence.source import SPEECH_KEYS


class Choice(NamedTuple):
    """The options that choose columns and rows."""

    congress: str | None
    speaker: str | None
    where: Where

    @property
    def headers(self) -> list[str | None]:
        usual = ("score", "congress", "speaker", "bioguide_id", "role", "prepared")
        keys = (name for key in SPEECH_KEYS for name in key)
        return [*usual, *keys, self.congress, self.speaker, *columns.tested_by(self.where)]


def pair_speeches(
    legacy: Table, both: Table, known_key: Sequence[str], chosen: Choice
) -> tuple[pd.DataFrame, dict[str, int]]:
    """Members' speeches with member, congress and the scores legacy and both, and what was dropped.

    They are matched by their ids or, if they have none, row by row.
    """
    keys = [known_key, *SPEECH_KEYS]
    key = next(
        (key for key in keys if key and all(legacy.find(name) and both.find(name) for name in key)), ()
    )
    first, _ = _read(legacy, key, chosen)
    second, dropped = _read(both, key, chosen)
    ids = [f"id{number}" for number in range(len(key) or 1)]
    pairs = second.merge(first, on=ids, suffixes=("", "_legacy"))
    same = (pairs["congress"] == pairs["congress_legacy"]) & (
        pairs["member"].astype("str").str.lower() == pairs["member_legacy"].astype("str").str.lower()
    )
    if pairs.empty or not same.all() or (not key and len(legacy.frame) != len(both.frame)):
        odd = pairs[~same].head(1).itertuples()
        example = "".join(
            f": one is by {row.member_legacy} in Congress {row.congress_legacy:.0f} in the first, and by "
            f"{row.member} in Congress {row.congress:.0f} in the second"
            for row in odd
        )
        raise InputError(
            f"{legacy.name} and {both.name} do not hold the same speeches"
            f"{'' if key else ' in the same order'}{example}. Score one corpus with both instruments."
        )
    if (pairs["score"] == pairs["score_legacy"]).all():
        raise InputError("--legacy and --both give every speech the same score. Name two instruments.")
    dropped["speeches scored by only one instrument"] = len(first) + len(second) - 2 * len(pairs)
    pairs = pairs.rename(columns={"score": "both", "score_legacy": "legacy"}).astype({"congress": int})
    return pairs[["member", "congress", "legacy", "both"]], dropped


def _read(table: Table, key: Sequence[str], chosen: Choice) -> tuple[pd.DataFrame, dict[str, int]]:
    ids = [table.labels(table.require(name)) for name in key] or [table.frame.index]
    names = [f"id{number}" for number in range(len(ids))]
    frame = pd.DataFrame(
        {
            "score": columns.numbers(table, table.require("score")),
            "member": columns.members(table, chosen.speaker),
            "congress": columns.congresses(table, table.require(chosen.congress or "congress", "congress")),
            **dict(zip(names, ids, strict=True)),
        }
    )
    reasons = columns.not_member_speech(table)
    needed = {"score": "score", "member": "speaker", "congress": "Congress"}
    reasons |= {f"speeches with no {words}": frame[name].isna() for name, words in needed.items()}
    reasons["speeches with no id"] = frame[names].isna().any(axis="columns")
    keep, dropped = columns.apply_reasons(table, chosen.where, reasons)
    frame = frame[keep]
    if (twice := frame.duplicated(names)).any():
        raise InputError(
            f"{table.name}, row {twice.idxmax() + 1} repeats an earlier {' and '.join(key)}. "
            "Give a table with one row for each speech."
        )
    return frame, dropped
