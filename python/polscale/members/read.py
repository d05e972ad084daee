"""The files of congress-legislators (JSON, YAML or CSV) and Voteview's member table, as published."""

import json
import re
from datetime import date
from functools import lru_cache
from pathlib import Path
from typing import Any

import pandas as pd

from polscale.core.congress import party_label
from polscale.core.decoding import read_text
from polscale.core.errors import InputError
from polscale.core.tables import PathLike, Table, as_paths, checksum, read_table
from polscale.members.legislators import Legislator, Legislators, Term

_FILE_NAME = re.compile(
    r"(legislators(?!-social|-district).*?)\.(json|ya?ml|csv)(\.gz)?|(.*members.*?)\.(csv|parquet)(\.gz)?",
    re.I,
)
_CHAMBERS = {"rep": "house", "sen": "senate"}
# No transcript is older, and leaving out earlier careers makes the files quick to load.
EARLIEST_YEAR = 1935


def member_files(source: PathLike) -> dict[str, str]:
    """The checksum of each member file in a folder, or of the one file named."""
    path = as_paths(source)[0]  # type: ignore[index]
    if not path.is_dir():
        return {str(path): checksum(path)}
    chosen: dict[str, Path] = {}
    matches = [match for file in sorted(path.iterdir()) if (match := _FILE_NAME.fullmatch(file.name))]
    # The formats hold the same people, but CSV lacks the terms and YAML is slow to read.
    for match in sorted(matches, key=lambda match: "jy c".find((match[2] or "c")[0].lower())):
        chosen.setdefault(match[1] or match[4], path / match[0])
    if not chosen:
        raise InputError(
            f"{path} holds no legislators-*.json, .yaml or .csv and no HSall_members.csv. "
            "`polscale hearings members` downloads them."
        )
    return {str(file): checksum(file) for file in chosen.values()}


@lru_cache(maxsize=1)
def read_legislators(files: tuple[tuple[str, str], ...]) -> Legislators:
    """Merge the items of `member_files`. A worker process reads them once."""
    people: dict[str, Legislator] = {}
    tables = []
    for path in (Path(name) for name, _ in files):
        if re.search(r"\.(json|ya?ml)(\.gz)?$", path.name, re.I):
            _add_records(people, path)
        else:
            tables.append(read_table(path))
    for table in sorted(tables, key=lambda table: table.find("bioname") is not None):
        (_add_voteview if table.find("bioname") else _add_flat)(people, table)
    if files and not people:
        raise InputError(f"{files[0][0]} lists nobody who has served since {EARLIEST_YEAR}.")
    return Legislators(people.values())


def _add_records(people: dict[str, Legislator], path: Path) -> None:
    import yaml

    text = read_text(path)
    try:
        loader = getattr(yaml, "CSafeLoader", yaml.SafeLoader)
        for record in json.loads(text) if ".json" in path.name.lower() else yaml.load(text, loader):
            if int(str(record["terms"][-1]["end"])[:4]) >= EARLIEST_YEAR:
                _add_record(people, record)
    except (ValueError, KeyError, TypeError, IndexError, yaml.YAMLError) as error:
        raise InputError(
            f"{path} is not a whole congress-legislators file of members and terms ({error!r:.80}). "
            "`polscale hearings members` downloads one."
        ) from error


def _add_record(people: dict[str, Legislator], record: dict[str, Any]) -> None:
    if not any(term["type"] in _CHAMBERS for term in record["terms"]):
        return  # A president.
    name, key = record["name"], record["id"]["bioguide"]
    full_name = name.get("official_full") or f"{name['first']} {name['last']}"
    person = people.setdefault(key, Legislator(key, full_name, gender=record.get("bio", {}).get("gender")))
    for known in (name, *record.get("other_names", ())):
        person.add_name(known.get("last") or name["last"], *map(known.get, ("first", "middle", "nickname")))
    person.add_name(name["last"], full_name.split()[0])
    terms = [
        Term(
            _CHAMBERS[term["type"]],
            term["state"],
            date.fromisoformat(str(period["start"])),
            date.fromisoformat(str(period["end"])),
            _party(period.get("party")),
            _party(period.get("caucus")),
        )
        for term in record["terms"]
        if term["type"] in _CHAMBERS
        for period in term.get("party_affiliations") or [term]
    ]
    person.terms = max(terms, person.terms, key=lambda terms: terms[-1].end if terms else date.min)


def _add_flat(people: dict[str, Legislator], table: Table) -> None:
    columns = "bioguide_id last_name first_name middle_name nickname gender type state party birthday"
    for key, last, first, middle, nickname, gender, kind, state, party, birthday in _rows(table, columns):
        year = re.search(r"\d{4}", birthday or "")
        if not (key and last and year and kind in _CHAMBERS) or int(year[0]) < EARLIEST_YEAR - 50:
            continue
        person = people.setdefault(key, Legislator(key, f"{first} {last}", gender=gender))
        person.add_name(last, first, middle, nickname)
        of_age, very_old = (date(int(year[0]) + age, 1, 1) for age in (25, 101))
        person.last_term = Term(_CHAMBERS[kind], state, of_age, very_old, _party(party))


def _add_voteview(people: dict[str, Legislator], table: Table) -> None:
    years = 1787 + 2 * table.numbers(table.require("congress"))
    rows = _rows(table, "bioguide_id bioname chamber state_abbrev party_code")
    for year, (key, name, chamber, state, party) in zip(years, rows, strict=True):
        if not (key and name and year >= EARLIEST_YEAR) or str(chamber).lower() not in _CHAMBERS.values():
            continue
        last, _, given = name.partition(",")
        person = people.setdefault(key, Legislator(key, " ".join([*given.split()[:1], last.title()])))
        if not person.rows:
            person.add_name(last, given)
        start, end = date(int(year), 1, 3), date(int(year) + 2, 1, 2)
        person.rows.append(Term(chamber.lower(), state, start, end, _party(party)))


def _rows(table: Table, columns: str) -> list[tuple[Any, ...]]:
    frame = pd.DataFrame({name: table.labels(table.require(name)) for name in columns.split()})
    return list(frame.astype(object).where(frame.notna(), None).itertuples(index=False, name=None))


def _party(spelling: str | None) -> str | None:
    return party_label(spelling) if spelling else None
