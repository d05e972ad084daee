"""A table of turns that a user already has, through the same member join and sentence splitter."""

from collections import Counter
from typing import Any

import pandas as pd
import pyarrow as pa

from polscale.core.congress import chamber_label, congress_of
from polscale.core.errors import InputError
from polscale.core.tables import Table, column_key, to_frame
from polscale.core.values import without_missing
from polscale.corpus.sentences import split_paragraphs
from polscale.hearings.collect import Tally
from polscale.hearings.corrections import Corrections, apply_corrections
from polscale.hearings.own_speakers import Speaker, judge_speakers
from polscale.hearings.tables import HEARINGS, TURNS, Counts, check_sides, sentence_table, turn_table
from polscale.members.legislators import Legislators


def join_own_turns(
    table: Table,
    chosen: dict[str, str | None],
    all_members: bool,
    legislators: Legislators,
    corrections: Corrections,
) -> tuple[dict[str, pd.DataFrame], Counts]:
    """`chosen` has the user's names, if any, for the speaker, date, text and hearing columns."""
    rows, used = _read(table, chosen)
    if all_members:
        rows["role"] = rows["role"].fillna("member")
    paragraphs = rows.pop("text").fillna("").map(split_paragraphs)
    spoken = paragraphs.map(bool)
    if not spoken.any():
        raise InputError(f"{table.name} has no row with any text.")
    rows, paragraphs = rows[spoken], paragraphs[spoken].tolist()
    rows["turn"] = rows.groupby("hearing_id").cumcount() + 1
    columns: dict[str, list[Any]] = {
        name: cells.astype(object).where(cells.notna(), None).tolist() for name, cells in rows.items()
    }
    columns |= {"text": list(map(" ".join, paragraphs)), "prepared": [False] * len(rows)}
    columns["line"] = [None] * len(rows)
    speakers = list(map(Speaker, *(columns[name] for name in Speaker._fields)))
    verdicts = judge_speakers(columns["hearing_id"], speakers, columns["text"], legislators)
    counts = Counts(Counter({"rows with no text": int((~spoken).sum()), **table.dropped}))
    counts.corrections_used = apply_corrections(corrections, columns, verdicts, legislators)
    counts.roster_check = check_sides(verdicts)
    seats = (verdict.person.seat if verdict.person else None for verdict in verdicts)
    columns["chamber"] = [
        own or (seat and seat.chamber) for own, seat in zip(columns["chamber"], seats, strict=True)
    ]
    turns = turn_table(columns, verdicts, bool(legislators))
    tally = Tally()
    tally.add(turns)
    taken = set(map(column_key, TURNS.names))
    carried = table.frame[spoken].drop(columns=used).reset_index(drop=True)
    carried = carried.rename(columns=lambda name: f"input_{name}" if column_key(name) in taken else name)
    tables = {
        "hearings": _hearings(rows),
        "turns": pd.concat([to_frame(turns), carried], axis="columns"),
        "sentences": to_frame(sentence_table(turns, paragraphs)),
    }
    counts.n_sentences = len(tables["sentences"])
    return tables | tally.tables(), counts


def _read(table: Table, chosen: dict[str, str | None]) -> tuple[pd.DataFrame, list[str]]:
    """The columns that the join needs, and the headers of those that are not carried through."""
    chosen = chosen | {"speaker": chosen["speaker"] or table.find("speaker_label")}
    used = [table.require(chosen[name] or name, name) for name in ("speaker", "date", "text")]
    days = table.dates(used[1])
    rows = pd.DataFrame({"speaker_label": table.labels(used[0]).fillna(""), "text": table.labels(used[2])})
    rows["date"], rows["congress"] = days.dt.date, congress_of(days)
    for name in ("chamber", "state", "party", "role", "bioguide_id", "committee"):
        header = table.find(name)
        rows[name] = without_missing(table.labels(header)) if header else pd.Series(None, rows.index, "str")
    rows["role"] = rows["role"].str.lower()
    rows["chamber"] = rows["chamber"].map(chamber_label, na_action="ignore")
    rows["hearing_id"] = days.dt.strftime("%Y-%m-%d").fillna("undated")
    if header := table.optional(chosen["hearing"], "hearing_id", "hearing"):
        rows["hearing_id"] = table.labels(header).fillna(rows["hearing_id"])
    return rows, [*used, *filter(None, [header, table.find("committee")])]


def _hearings(rows: pd.DataFrame) -> pd.DataFrame:
    groups = rows.groupby("hearing_id", sort=False)
    hearings = groups[["congress", "chamber", "committee", "date"]].first()
    hearings = hearings.assign(n_sittings=groups["date"].nunique(), n_turns=groups.size()).reset_index()
    records = hearings.astype(object).where(hearings.notna(), None).to_dict("records")
    return to_frame(pa.Table.from_pylist(records, HEARINGS))
