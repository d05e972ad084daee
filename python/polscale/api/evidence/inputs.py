"""What `sample`, `score` and `distill` read: parsed hearings, earlier scores, or any table."""

from collections.abc import Sequence
from pathlib import Path
from typing import TypeAlias

from polscale.api.result import Result, load
from polscale.core.batches import Batches
from polscale.core.errors import InputError
from polscale.core.filters import Where
from polscale.core.options import several
from polscale.core.tables import TableSource, as_paths
from polscale.evidence.source import Source, table_source

Corpus: TypeAlias = TableSource | Result


def as_result(source: Corpus) -> Result | None:
    """The result that `source` is or names, if any."""
    if isinstance(source, Result):
        return source
    folders = [path for path in as_paths(source) or [] if (path / "run.json").exists()]
    if folders and len(several(source)) > 1:
        raise InputError(f"{folders[0]} is a result folder, which must be the only input.")
    return load(folders[0]) if folders else None


def open_corpus(
    source: Corpus,
    text: str | None,
    unit: str,
    speech: Sequence[str],
    role: Sequence[str],
    where: Sequence[str] | None = None,
) -> Source:
    result, roles, tests = as_result(source), several(role), several(where)
    Where(tests)  # A mistyped test is refused before a large file is read.
    if result is None:
        return table_source(Batches(source), text, unit, several(speech), roles, tests)
    if speech or unit == "speech" or text not in (None, result.run.get("text", "text")):
        raise InputError("--text, --unit and --speech are for tables. A result names its own sentences.")
    if {"sentences", "turns"} <= set(result.tables):
        rows, speeches, header, key = "sentences", "turns", "text", ["hearing_id", "turn"]
    elif "speech_key" in result.run:
        rows, speeches, header, key = "scores", "speeches", result.run["text"], result.run["speech_key"]
    else:
        name = several(source)[0] if isinstance(source, str | Path | list | tuple) else "The input"
        raise InputError(
            f"{name} is of kind {type(result).__name__}. Give parsed hearings, or a table of text."
        )
    details = Batches(result.stored(speeches)) if speeches in result.tables else None
    return Source(Batches(result.stored(rows)), header, key, details, roles=roles, where=tests)
