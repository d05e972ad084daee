"""What every format's reader gives: one file's rows, in blocks."""

import hashlib
import re
from collections import Counter
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass, field
from pathlib import Path
from typing import TypeAlias

import pyarrow as pa

# Holds blocks so that they can be read again: in memory for a whole table, on disk for a streamed one.
Keep: TypeAlias = Callable[[Iterator[pa.Table]], Iterable[pa.Table]]


@dataclass
class Part:
    """`blocks(names)` gives those columns, or more, in types that can be cast to `schema`'s.

    `size` is about how many bytes they have yet to bring into memory. `dropped` counts losses by reason.
    """

    name: str
    checksum: str
    schema: pa.Schema
    blocks: Callable[[list[str]], Iterable[pa.Table]]
    size: int = 0
    dropped: Counter[str] = field(default_factory=Counter)


def checksum(path: Path) -> str:
    with path.open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()


def format_of(path: Path) -> str:
    """A file's suffix in lower case, under any that marks compression or names a sheet."""
    name = (split_sheet(path)[0] if "#" in path.name else path).name.lower()
    *_, dot, suffix = re.sub(r"\.(gz|bz2|zst)$", "", name).rpartition(".")
    return dot and dot + suffix


def split_sheet(path: Path) -> tuple[Path, str | None]:
    """The workbook and the sheet in `book.xlsx#Sheet`. Any other path names no sheet."""
    match = re.fullmatch(r"(?i)(.+?\.(?:xls[xmb]?|ods))#(.+)", path.name)
    return (path.with_name(match[1]), match[2]) if match and not path.exists() else (path, None)
