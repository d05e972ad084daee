"""Results as the parts of an ordinary R object, and back."""

import json
import tempfile
from pathlib import Path
from typing import Any, TypedDict

import pyarrow as pa

import polscale
from polscale.api.r_host import columns
from polscale.api.result import Result
from polscale.core.errors import InputError
from polscale.core.progress import log
from polscale.core.store import Record, read_stored, to_json
from polscale.core.tables import to_arrow, to_frame

# Up to this size a result's files travel inside the R object. The full ensemble is some 15 GB.
PORTABLE_BYTES = 1_000_000_000


class Homes(TypedDict):
    """Where files go when the user named no folder: R's temporary one, or one that outlasts the session."""

    temporary: str
    lasting: str


def to_r(result: Result, originals: columns.Originals, homes: Homes) -> dict[str, Any]:
    portable = False
    if result.files and result.folder is None:
        portable = sum(map(_size, result.files.values())) <= PORTABLE_BYTES
        home = Path(homes["temporary"] if portable else homes["lasting"])
        home.mkdir(parents=True, exist_ok=True)
        result.save(tempfile.mkdtemp(prefix=f"{type(result).__name__}-", dir=home))
        if not portable:
            log.warning(f"The models are too large for an R object, so they are kept in {result.folder}.")
    tables, schemas = {}, {}
    for name in result.tables:
        stored = result.stored(name)
        table = read_stored(stored) if isinstance(stored, Path) else to_arrow(stored)
        tables[name] = columns.to_r(table, originals)
        schemas[name] = bytearray(table.schema.remove_metadata().serialize())
    record = to_json(result.run)
    return {
        "tables": tables,
        "run": json.loads(record, parse_int=float),  # reticulate wraps a large integer around.
        "portable": portable,
        "state": {
            "kind": type(result).__name__,
            "text": result.summary(),
            "schemas": schemas,
            "record": record,
            "folder": result.folder and str(result.folder),
        },
    }


def from_r(parts: dict[str, Any]) -> Result:
    """`parts` are the state that `to_r` gave, the tables, and whether the result's other files are needed."""
    run, tables = json.loads(parts["record"], object_hook=Record), {}
    for name, stream in parts["tables"].items():
        schema = pa.ipc.read_schema(pa.py_buffer(parts["schemas"][name]))
        tables[name] = to_frame(columns.as_stored(columns.from_r(stream, name), schema))
    names = run.get("other_files", [])
    if names and not _holds(parts["folder"], run):
        if parts["needs_files"]:
            raise InputError(
                f"This result's files were in {parts['folder']}, which has been moved or replaced. Open the "
                "folder where it is now with read_polscale()."
            )
        names = []
    return getattr(polscale, parts["kind"])(
        tables, run, {name: Path(parts["folder"], name) for name in names}
    )


def _holds(folder: str, run: dict[str, Any]) -> bool:
    """Whether the folder is still this run's, and not that of a later one with the same `out`."""
    try:
        found = json.loads(Path(folder, "run.json").read_text(encoding="utf-8"))
    except (OSError, ValueError):
        return False
    return all(found.get(key) == run[key] for key in ("created", "seconds"))


def _size(path: Path) -> int:
    return sum(file.stat().st_size for file in [path, *path.rglob("*")] if file.is_file())
