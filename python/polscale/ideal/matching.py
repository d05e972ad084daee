"""Joining a fit's speakers to outside scores, by id or by name."""

import re
from collections import defaultdict
from typing import NamedTuple

import numpy as np
import pandas as pd

from polscale.core.congress import congress_of, party_label, tidy_parties
from polscale.core.errors import InputError, listing
from polscale.core.tables import Table
from polscale.core.values import as_labels, label_key
from polscale.members.names import STATES, Words, name_words, readings, same_given

ID_COLUMNS = ("bioguide_id", "icpsr")
NAME_COLUMNS = ("speaker", "bioname", "name", "author")
SCORE_COLUMNS = ("nominate_dim1", "score", "truth", "estimate")


class Member(NamedTuple):
    """A row of the outside table."""

    person: str
    name: str
    party: str | None
    state: str | None
    score: float


def match_scores(
    ideal_points: pd.DataFrame,
    table: Table,
    *,
    score: str | None,
    id: str | None,
    name: str | None,
    congress: int | None,
    chamber: str | None,
) -> pd.DataFrame:
    """`ideal_points` with `score`, `matched_to` and `matched_by`, or with the `reason` for no match."""
    scores = table.numbers(_one_of(table, score, SCORE_COLUMNS, "score") or table.require("score", "score"))
    id_column, name_column = _one_of(table, id, ID_COLUMNS, "id"), _one_of(table, name, NAME_COLUMNS, "name")
    if not (id_column or name_column):
        raise InputError(
            f"{table.name} has no column of ids or names; it has {listing(table.frame.columns)}. "
            "Pass --id or --name."
        )
    outside = pd.DataFrame(
        {
            "person": table.labels(id_column or name_column or ""),
            "name": table.labels(name_column or id_column or ""),
            "party": tidy_parties(table.frame[column])
            if (column := _one_of(table, None, ("party", "party_code"), ""))
            else None,
            "state": table.labels(column).str.upper()
            if (column := _one_of(table, None, ("state_abbrev", "state"), ""))
            else None,
            "score": scores,
        }
    )
    outside["person"] = outside["person"].fillna(outside["name"])
    outside = outside.astype(object).where(outside.notna(), None)
    own_id = Table(ideal_points, "The fit").find(id_column) if id_column else None
    ids = as_labels(ideal_points[own_id or "speaker"]).fillna("")

    def match_within(rows: pd.Series) -> pd.DataFrame:
        parts = []
        for period, speakers in ideal_points.groupby("period", sort=False):
            here = outside[rows & _in_period(table, period, congress) & outside["name"].notna()]
            roster = Roster([Member(*row) for row in here.itertuples(index=False)])
            found = map(roster.find, ids[speakers.index], speakers["speaker"], speakers["party"])
            parts.append(pd.DataFrame(found, speakers.index, ["score", "matched_to", "matched_by", "reason"]))
        return pd.concat(parts).astype(
            {"score": float} | dict.fromkeys(["matched_to", "matched_by", "reason"], "str")
        )

    # Voteview lists both chambers; unless told, take the one in which most of the speakers sit.
    column = table.find("chamber")
    chambers = table.labels(column).str.lower().fillna("") if column else pd.Series("", table.frame.index)
    if chamber and column and not (chambers == chamber.lower()).any():
        raise InputError(f'{table.name} has no chamber "{chamber}"; it has {listing(chambers.unique())}.')
    tried = [chambers == label for label in ([chamber.lower()] if chamber and column else chambers.unique())]
    candidates = [match_within(rows) for rows in tried]
    if len(tried) > 1:
        together = match_within(chambers != "president")
        best = max(candidate["score"].count() for candidate in candidates)
        candidates += [together] if together["score"].count() > 1.1 * best else []
    found = max(candidates, key=lambda candidate: candidate["score"].count())
    return ideal_points[["period", "speaker", "party", "estimate", "std_error"]].join(found)


class Roster:
    """The outside table's members in one period. A doubtful match is no match."""

    def __init__(self, members: list[Member]) -> None:
        self._exact: dict[tuple[str, str], list[Member]] = defaultdict(list)
        self._by_surname: dict[str, list[tuple[Words, Member]]] = defaultdict(list)
        for member in members:
            self._exact["id", label_key(member.person)].append(member)
            self._exact["name", label_key(member.name)].append(member)
            for given, surname in _readings(member.name)[0]:
                self._by_surname[surname].append((given, member))

    def find(
        self, id: str, speaker: str, party: str | float
    ) -> tuple[float, str | None, str | None, str | None]:
        """The score, the name that it stands under and how it was found, or else why there is none."""
        party_key = label_key(party_label(party)) if isinstance(party, str) else None
        how, members = "id", self._exact.get(("id", label_key(id)))
        if not members:
            how, members = "name", self._exact.get(("name", label_key(speaker))) or self._namesakes(speaker)
        if not members:
            return np.nan, None, None, "not in the table for this period"
        # A switcher has a row for each party, and two people with one name may differ by party.
        members = [
            member for member in members if member.party and label_key(party_label(member.party)) == party_key
        ] or members
        if len({member.person for member in members}) > 1:
            return np.nan, None, None, f"could be {listing(sorted({member.name for member in members}), 3)}"
        scores = {member.score for member in members if member.score is not None}
        if not scores:
            return np.nan, None, None, f"{members[0].name} has no score"
        return float(np.mean(sorted(scores))), members[0].name, how, None

    def _namesakes(self, speaker: str) -> list[Member]:
        """Members with the speaker's surname and a given name or state in common, and neither against."""
        ways, state = _readings(speaker)
        found = [
            (_share_name(given, other), not given, member)
            for given, surname in ways
            for other, member in self._by_surname.get(surname, ())
            if not (state and member.state) or state == member.state
        ]
        named = [member for same, _, member in found if same]
        return named or [member for _, bare, member in found if bare or (state and member.state)]


def _one_of(table: Table, chosen: str | None, usual: tuple[str, ...], option: str) -> str | None:
    return table.require(chosen, option) if chosen else table.first_of(usual)


def _in_period(table: Table, period: int | str, congress: int | None) -> pd.Series | bool:
    """The table's rows for a period: all of them if it has no periods, or the fit has none."""
    label = label_key(str(period))
    if congress is not None:
        return table.numbers(table.require("congress")) == congress
    if label == "all":
        return True
    year = re.fullmatch(r"(1[789]\d\d|2\d{3})(q\d)?", label)
    if column := table.find("period") or (year and not year[2] and table.find("year")):
        return table.labels(column).str.lower() == label
    if (column := table.find("congress")) and (number := re.search(r"\d+", label)):
        midyear = pd.Series([pd.Timestamp(int(year[1]), 7, 1)]) if year else None
        return table.numbers(column) == (int(number[0]) if midyear is None else congress_of(midyear)[0])
    return True


def _readings(name: str) -> tuple[list[tuple[Words, str]], str | None]:
    """Each way to read a name as given names and a surname, and the state in "King (ME)" or "king-me"."""
    state = None
    if (tail := re.search(r"\s*(?:\((?:[A-Z]-)?([A-Z]{1,2})\)|[-_]([A-Za-z]{2}))$", name)) and (
        tail[1] or tail[2].upper() in STATES
    ):
        name, code = name[: tail.start()], (tail[1] or tail[2]).upper()
        state = code if code in STATES else None
    surname, comma, given = name.partition(",")
    if comma and name_words(given):
        return [(name_words(given), "".join(name_words(surname)))], state
    return list(readings(name_words(name))), state


def _share_name(given: Words, other: Words) -> bool:
    """Whether two lists of given names agree, as Bob does with Robert and Al with Alan."""
    if not (given and other):
        return False
    return same_given(given, other) or given[0].startswith(other[0]) or other[0].startswith(given[0])
