"""run.json: writing it, and reading one that anybody may have edited."""

import json
import re
from pathlib import Path
from types import NoneType
from typing import Any, NoReturn

import numpy as np

from polscale.core.errors import InputError

FORMAT_VERSION = 1
RECORD = "run.json"
# Made from the tables afterwards, so run.json does not list it, and it goes when they are replaced.
REPORT = "report.html"
REMEDY = "Copy the result again, or make it again."
# The entries that all results share: the type of each, and of what it holds.
SHAPES: dict[str, tuple[type, type]] = {
    "kind": (str, str),
    "created": (str, str),
    "tables": (list, str),
    "other_files": (list, str),
    "files": (dict, int),
    "checksums": (dict, str),
    "inputs": (dict, str),
    "settings": (dict, object),
    "versions": (dict, object),
    "dropped": (dict, object),
    "seconds": (dict, object),
}
# The settings that summaries, reports and predictions read back, by the types that each may have.
SETTINGS: dict[tuple[type, ...], str] = {
    (int, float): "seed draws max_sweeps periods speakers terms alpha eta penalty variance rounds sweeps",
    (int, float, NoneType): "bootstrap folds holdout repeats min_speeches min_speakers min_share max_share "
    "damp log_counts paragraphs prepared shuffle supervised",
    (str, NoneType): "chamber date dispersion formula language llm model weights",
    (list,): "encoder weighting control",
}
REQUIRED = ("kind", "tables", "other_files", "files")
PLAIN_NAME = re.compile(r"(?!\.\.?\Z)[^/\\:\x00]+")


class MissingEntryError(InputError, KeyError):
    __str__ = InputError.__str__  # KeyError's puts the message in quotes.


class Record(dict[str, Any]):
    """run.json or a part of it, which explains itself when an entry that is needed has been deleted."""

    def __missing__(self, key: str) -> NoReturn:
        raise MissingEntryError(f'The result\'s run.json has no "{key}". If it was edited, undo that.')


def to_json(value: Any, **layout: Any) -> str:
    """JSON for settings and records, which may hold paths and numpy values."""

    def plain(item: Any) -> Any:
        return item.tolist() if isinstance(item, np.generic | np.ndarray) else str(item)

    # A file's name need not be valid Unicode.
    return (
        json.dumps(value, default=plain, ensure_ascii=False, **layout)
        .encode(errors="backslashreplace")
        .decode()
    )


def read_record(folder: Path) -> Record:
    """A folder's run.json, if it has the shape of one and names nothing outside the folder."""
    path = folder / RECORD
    if not path.is_file():
        raise InputError(f"{folder} is not a polscale result: it has no run.json.")
    try:
        run = json.loads(path.read_bytes(), object_hook=Record)
    except (OSError, ValueError, RecursionError) as error:
        raise InputError(f"{path} cannot be read: {error}. {REMEDY}") from error
    if not isinstance(run, Record) or type(version := run.get("format_version")) is not int:
        raise InputError(f"{folder} is not a polscale result: its run.json has no format_version.")
    if version > FORMAT_VERSION:
        raise InputError(f"{folder} was written by a newer polscale (format {version}). Upgrade to open it.")
    for key, (outer, inner) in SHAPES.items():
        value: Any = run.get(key, None if key in REQUIRED else outer())
        items = value.values() if isinstance(value, dict) else value
        if not isinstance(value, outer) or not all(isinstance(item, inner) for item in items):
            raise InputError(f'{path} is damaged: "{key}" is missing or is not what polscale wrote. {REMEDY}')
    settings = run.get("settings", {})
    for types, keys in SETTINGS.items():
        if wrong := [key for key in keys.split() if key in settings and not isinstance(settings[key], types)]:
            raise InputError(f'{path}: the setting "{wrong[0]}" is of the wrong type. Undo any edit to it.')
    for name in [*run["tables"], *run["other_files"], *run["files"]]:
        if not all(map(PLAIN_NAME.fullmatch, name.split("/"))):
            raise InputError(f'{path} lists "{name}", which is outside the folder.')
    return run
