"""The speeches that enter the regressions, and a count of those that do not."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import Literal, TypeAlias

import numpy as np
import pandas as pd

from polscale.core.errors import InputError
from polscale.core.filters import Where
from polscale.core.tables import Table
from polscale.evidence.regression import columns
from polscale.evidence.regression.least_squares import combine, first_rows

Control: TypeAlias = Literal["changes", "split", "constant", "unknown"]

USUAL_COLUMNS = (
    *("score", "minority", "committee", "congress", "chamber", "speaker", "bioguide_id", "party"),
    *("role", "prepared", "chair", "ranking_member", "n_words", "n_sentences"),
)
# The share of speeches that makes a party large, and that shows one to have held a status in a Congress.
LARGE_SHARE = 0.1


@dataclass(frozen=True)
class Selection:
    """The options that choose columns and rows."""

    score: str | None = None
    minority: str | None = None
    committee: str | None = None
    congress: str | None = None
    chamber: str | None = None
    speaker: str | None = None
    party: str | None = None
    cluster: str | None = None
    weights: str | None = None
    control: Sequence[str] = ()
    where: Sequence[str] = ()
    min_words: int = 0
    min_sentences: int = 0
    chairs: bool = True
    ranking_members: bool = True
    prepared: bool = False

    @property
    def headers(self) -> list[str]:
        return [
            *USUAL_COLUMNS,
            *self.control,
            *columns.tested_by(Where(self.where)),
            *(name for name in vars(self).values() if isinstance(name, str)),
        ]


@dataclass
class Speeches:
    """`frame` has score, minority, congress, chamber, committee, cell, member, party, cluster and weight.

    Its index, and that of `controls`, is each speech's row in the input.
    """

    frame: pd.DataFrame
    controls: pd.DataFrame
    dropped: dict[str, int] = field(default_factory=dict)


def select_speeches(table: Table, chosen: Selection) -> Speeches:
    def header(option: str) -> str:
        return table.require(getattr(chosen, option) or option, option)

    frame = pd.DataFrame(
        {
            "score": columns.numbers(table, header("score")),
            "minority": columns.flags(table, header("minority"), ("minority",), ("majority",)),
            "committee": columns.categories(table, header("committee")),
            "congress": columns.congresses(table, header("congress")),
            "chamber": columns.chambers(table, table.optional(chosen.chamber, "chamber", "chamber")),
            "member": columns.members(table, chosen.speaker),
            "party": columns.parties(table, table.optional(chosen.party, "party", "party")),
            "weight": _weights(table, header("weights")) if chosen.weights else 1.0,
        }
    )
    frame["cluster"] = columns.categories(table, header("cluster")) if chosen.cluster else frame["member"]
    headers = dict.fromkeys(table.require(name, "control") for name in chosen.control)
    if header("score") in headers:
        raise InputError(f'--control names "{header("score")}", which is the outcome. Leave it out.')
    controls = pd.DataFrame({name: columns.variable(table, name) for name in headers}, index=frame.index)

    reasons = columns.not_member_speech(table, chosen.prepared)
    needed = {"score": "score", "member": "speaker", "minority": "minority status", "committee": "committee"}
    needed |= {"congress": "Congress"} | ({"chamber": "chamber"} if frame["chamber"].notna().any() else {})
    reasons |= {f"speeches with no {words}": frame[name].isna() for name, words in needed.items()}
    reasons |= _filters(table, chosen)
    reasons["speeches with no value of --cluster"] = frame["cluster"].isna()
    reasons["speeches with no weight, or a weight of zero"] = ~(frame["weight"] > 0)
    reasons |= {f'speeches with no value of the control "{name}"': controls[name].isna() for name in controls}
    keep, dropped = columns.apply_reasons(table, Where(chosen.where, party=chosen.party), reasons)

    frame = frame[keep].astype({"congress": int})
    if frame["minority"].nunique() < 2:
        side = "minority" if frame["minority"].iloc[0] else "majority"
        raise InputError(f"Every speech used from {table.name} is by the {side}. Check --minority.")
    if frame["score"].min() == frame["score"].max():
        raise InputError(f"Every speech used from {table.name} has the same score. Check --score.")
    frame["committee"] = _crossed(frame[["chamber", "committee"]])
    frame["cell"] = _crossed(frame[["committee", "congress"]])
    return Speeches(frame, controls[keep], dropped)


def codes_of(frame: pd.DataFrame) -> np.ndarray:
    """A code for each value of each column (rows x columns). A missing value has one too."""
    codes = np.empty((len(frame), frame.shape[1]), np.int64, order="F")
    for position, (_, column) in enumerate(frame.items()):
        is_coded = isinstance(column.dtype, pd.CategoricalDtype)
        codes[:, position] = column.cat.codes if is_coded else pd.factorize(column)[0]
    return codes + 1


def party_shares(rows: pd.DataFrame) -> pd.DataFrame:
    """The share of each large party's speeches made in the minority, by chamber and Congress.

    Joint committees are left out where there are others, since they mix two chambers' majorities.
    """
    rows = rows[rows["party"].notna()]
    if (single := rows["chamber"] != "joint").any():
        rows = rows[single]
    sizes = rows.groupby("party")["count"].sum()
    rows = rows[rows["party"].isin(sizes.index[sizes >= LARGE_SHARE * sizes.sum()])]
    rows = rows.assign(share=rows["count"] * rows["minority"])
    sums = rows.groupby(["chamber", "party", "congress"], dropna=False)[["share", "count"]].sum()
    return (sums["share"] / sums["count"]).rename("share").reset_index()


def control_of(shares: pd.DataFrame) -> Control:
    """Whether a party is seen in and out of power: in one chamber, only across chambers, or never.

    Judging by large parties keeps a switcher, an independent or a miscoded row from passing for a change.
    """
    if shares.empty:
        return "unknown"

    def varies(by: list[str]) -> bool:
        share = shares.groupby(by, dropna=False)["share"]
        return bool(((share.max() >= LARGE_SHARE) & (share.min() <= 1 - LARGE_SHARE)).any())

    return "changes" if varies(["chamber", "party"]) else "split" if varies(["party"]) else "constant"


def _crossed(frame: pd.DataFrame) -> pd.Categorical:
    """A label for each combination of the columns' values, such as `senate/Judiciary`."""
    codes = combine(codes_of(frame))
    rows = frame.iloc[first_rows(codes)].itertuples(index=False)
    return pd.Categorical(["/".join(str(part) for part in row if pd.notna(part)) for row in rows]).take(codes)


def _weights(table: Table, header: str) -> pd.Series:
    weights = columns.numbers(table, header)
    if (negative := weights < 0).any():
        raise InputError(
            f'{table.name}, column "{header}", row {negative.argmax() + 1}: a weight cannot be negative.'
        )
    return weights


def _filters(table: Table, chosen: Selection) -> dict[str, pd.Series]:
    reasons = {}
    if chosen.min_words:
        if not table.find("n_words") and (text := table.find("text")):
            words = table.frame[text].astype("str").str.count(r"\S+")
        else:
            words = columns.numbers(table, table.require("n_words"))
        reasons[f"speeches of under {chosen.min_words:,} words"] = ~(words >= chosen.min_words)
    if chosen.min_sentences:
        sentences = columns.numbers(table, table.require("n_sentences"))
        reasons[f"speeches of under {chosen.min_sentences:,} sentences"] = ~(
            sentences >= chosen.min_sentences
        )
    if not chosen.chairs:
        reasons["speeches by chairs"] = _marked(table, "chair")
    if not chosen.ranking_members:
        reasons["speeches by ranking members"] = _marked(table, "ranking_member")
    return reasons


def _marked(table: Table, office: str) -> pd.Series:
    marks = columns.flags(table, table.require(office))
    if marks.isna().all():  # As in a parsed table of turns, which has no roster.
        raise InputError(
            f'{table.name} does not say who is a {office.replace("_", " ")}: its column "{office}" is empty. '
            "Leave them out with --where."
        )
    return marks == 1
