"""Text files, each of which is one document."""

import hashlib
import os
import re
from collections import Counter
from collections.abc import Iterator
from pathlib import Path

import pyarrow as pa

from polscale.core.decoding import BLOCK_BYTES, read_utf8
from polscale.core.errors import InputError, listing
from polscale.core.formats.cells import TEXT
from polscale.core.formats.delimited import layout_of
from polscale.core.formats.headers import usual_names
from polscale.core.formats.part import Keep, Part
from polscale.core.progress import log
from polscale.core.values import natural_order

# Enough files to tell whether those named are tables.
SAMPLE_FILES = 9


def are_tables(files: list[Path]) -> bool:
    """Whether most of these .txt files are delimited tables, and not prose."""
    sample = files[:: max(1, len(files) // SAMPLE_FILES)]
    tables = [layout for layout in map(layout_of, sample) if layout and layout.is_table]
    if len(files) > 1:
        # Documents may open with a menu or a few variables, or put a tab after each speaker's name.
        headers = [table.header for table in tables]
        tables = [
            table
            for table in tables
            if table.is_even and (usual_names(table.header) or headers.count(table.header) > 1)
        ]
    return 2 * len(tables) > len(sample)


def read_texts(files: list[Path], root: Path, name: str, keep: Keep) -> Part:
    """A row for each file, in natural order. `doc_id` is its name under `root`, less the suffix."""
    prefix = len(os.path.join(root, ""))  # noqa: PTH118
    by_id: dict[str, Path] = {}
    for file in files:
        relative = os.path.abspath(file)[prefix:].replace(os.sep, "/")  # noqa: PTH100
        doc_id = re.sub(r"(?i)\.txt(\.\w+)?$", "", os.fsencode(relative).decode(errors="backslashreplace"))
        if (first := by_id.setdefault(doc_id, file)) is not file:
            raise InputError(
                f'{first} and {file} would both be the document "{doc_id}". Remove or rename one.'
            )
    nested = any("/" in doc_id for doc_id in by_id)
    schema = pa.schema(dict.fromkeys(["doc_id", *["folder"] * nested, "text"], TEXT))
    digest, tables = hashlib.sha256(), []

    def rows() -> Iterator[pa.Table]:
        waiting, size = [], 0
        for doc_id in natural_order(by_id):
            text = read_utf8(by_id[doc_id]).strip()
            digest.update(f"{doc_id}\0{len(text)}\0".encode())
            digest.update(text)
            if _starts_with_header(text):
                tables.append(by_id[doc_id])
                continue
            waiting.append(
                {"doc_id": doc_id, "folder": doc_id.rpartition("/")[0] or None, "text": text or None}
            )
            if (size := size + len(text)) > BLOCK_BYTES:
                yield pa.Table.from_pylist(waiting, schema)
                waiting, size = [], 0
        yield pa.Table.from_pylist(waiting, schema)

    blocks = keep(rows())
    if tables:
        log.info(f"Not reading {listing(tables, 3)} as a document: it is a table.")
    dropped = +Counter({"tables among the text files": len(tables)})
    return Part(name, digest.hexdigest(), schema, lambda _: blocks, dropped=dropped)


def _starts_with_header(text: bytes) -> bool:
    """Whether a file is a table of the documents' variables, saved beside them."""
    line = text[:200].partition(b"\n")[0].decode(errors="ignore")
    cells = re.split(r"[,;\t|](?! )", line.replace('"', ""))
    return len(cells) > 1 and len(usual_names(cells)) > 1
