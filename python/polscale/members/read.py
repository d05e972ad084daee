"""The files of congress-legislators (JSON, YAML or CSV) and Voteview's member table, as published."""

import json
import re
from datetime import date
from functools import lru_cache
from pathlib import Path
from typing import Any

from polscale.core.congress import party_label
from polscale.core.decoding import read_text
from polscale.core.errors import InputError
from polscale.core.tables import PathLike, as_paths, checksum, read_table
from polscale.members.legislators import EARLIEST_YEAR, Legislator, Legislators, Term
from polscale.members.tables import add_legislators, add_voteview, is_voteview

_TABLE = "csv|tsv|xlsx|parquet|arrow|feather|dta"
_FILE_NAME = re.compile(
    rf"(legislators(?!-social|-district).*?)\.(json|ya?ml|{_TABLE})(\.gz)?|"
    rf"((?!~\$|\.).*members(?!hip).*?)\.({_TABLE})(\.gz)?",
    re.I,
)
_CHAMBERS = {"rep": "house", "sen": "senate"}


def member_files(source: PathLike) -> dict[str, str]:
    """The checksum of each member file in a folder, or of the one file named."""
    if not (paths := as_paths(source)) or paths[1:]:
        raise InputError("--members takes one folder or file.")
    path = paths[0]
    if not path.is_dir():
        return {str(path): checksum(path)}
    chosen: dict[str, Path] = {}
    matches = [match for file in sorted(path.iterdir()) if (match := _FILE_NAME.fullmatch(file.name))]
    # The formats hold the same people, but CSV lacks the terms and YAML is slow to read.
    for match in sorted(matches, key=lambda match: {"j": 0, "y": 1}.get((match[2] or "c")[0].lower(), 2)):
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
    adders = {False: add_legislators, True: add_voteview}  # In this order, for the better names.
    skipped = sum(adders[is_voteview(table)](people, table) for table in sorted(tables, key=is_voteview))
    if files and not people:
        raise InputError(f"{files[0][0]} lists nobody who has served since {EARLIEST_YEAR}.")
    return Legislators(people.values(), skipped)


def _add_records(people: dict[str, Legislator], path: Path) -> None:
    text = read_text(path)
    try:
        for record in json.loads(text) if ".json" in path.name.lower() else _from_yaml(text):
            if _day(record["terms"][-1]["end"]).year >= EARLIEST_YEAR:
                _add_record(people, record)
    except (ValueError, LookupError, TypeError, AttributeError, RecursionError) as error:
        problem = f"a member has no {error}" if isinstance(error, KeyError) else " ".join(str(error).split())
        raise InputError(
            f"{path} is not a whole congress-legislators file of members and terms: {problem[:200]}. "
            "`polscale hearings members` downloads one."
        ) from error


def _from_yaml(text: str) -> Any:
    import yaml

    try:
        return yaml.load(text, getattr(yaml, "CSafeLoader", yaml.SafeLoader))
    except yaml.YAMLError as error:
        raise ValueError(error) from error


def _add_record(people: dict[str, Legislator], record: dict[str, Any]) -> None:
    kinds = {term["type"] for term in record["terms"]}
    if odd := kinds - {*_CHAMBERS, "prez", "viceprez"}:
        raise ValueError(f'the type of a term is "{odd.pop()}", and not rep or sen')
    if kinds.isdisjoint(_CHAMBERS):
        return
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
            _day(period["start"]),
            _day(period["end"]),
            _party(period.get("party")),
            _party(period.get("caucus")),
        )
        for term in record["terms"]
        if term["type"] in _CHAMBERS
        for period in term.get("party_affiliations") or [term]
    ]
    person.terms = max(terms, person.terms, key=lambda terms: terms[-1].end if terms else date.min)


def _day(written: str | date) -> date:
    return date.fromisoformat(str(written))


def _party(spelling: str | None) -> str | None:
    return party_label(spelling) if spelling else None
