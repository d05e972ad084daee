"""Writing files so that a kill, a power cut or a full disk leaves each one whole or absent."""

import ctypes
import glob
import os
import re
import secrets
import shutil
import sys
from collections.abc import Iterator, Sequence
from contextlib import contextmanager, nullcontext, suppress
from pathlib import Path

import pandas as pd
import pyarrow as pa
import pyarrow.parquet as pq

from polscale.core.errors import OutputError
from polscale.core.executor import run_tasks
from polscale.core.tables import checksum, to_arrow

PARTIAL, CHECKPOINTS, SEAL = ".partial", "checkpoints", ".sha256"
UNFINISHED = re.compile(r"\.(.+)\.[0-9a-f]{16}\.tmp")
PARALLEL_BYTES = 200_000_000  # Less is hashed sooner than threads are started.


@contextmanager
def writing(target: Path) -> Iterator[None]:
    """Raise what the system refuses inside the block as a failure to write `target`."""
    try:
        yield
    except OSError as error:
        cause = os.strerror(error.errno) if error.errno else str(error)
        raise OutputError(
            f"{target} cannot be written: {cause}. Check the space, the quota and your permissions there."
        ) from error


@contextmanager
def whole_file(path: Path) -> Iterator[Path]:
    """Yield a name to write to; the file appears at `path` only once it is whole and on the disk.

    A checkpoint also gets a hidden seal, with its checksum, for `discard_damaged`.
    """
    # Not the process id, which machines that share a file system may have in common.
    unfinished = path.with_name(f".{path.name}.{secrets.token_hex(8)}.tmp")
    checkpoint = next((up for up in path.parents if up.match(f"*{PARTIAL}/{CHECKPOINTS}")), None)
    try:
        with writing(path):
            if checkpoint:  # A worker may outlast its command, and must not bring that command's folder back.
                checkpoint.stat()
            path.parent.mkdir(parents=True, exist_ok=True)
            yield unfinished
            try:
                sync(unfinished)
                if checkpoint:
                    path.with_name(f".{path.name}{SEAL}").write_text(checksum(unfinished), encoding="ascii")
                unfinished.replace(path)
            except FileNotFoundError:
                if not path.exists():  # Otherwise a rival finished first, and swept our attempt away.
                    raise
    finally:
        remove(unfinished)
    if not checkpoint:
        for attempt in path.parent.glob(f".{glob.escape(path.name)}.{'?' * 16}.tmp"):
            remove(attempt)  # It was killed, or else has lost a race.


def write_table(table: pd.DataFrame | pa.Table, path: Path) -> None:
    """Write one Parquet file, whole or not at all."""
    with whole_file(path) as unfinished:
        write_parquet(table, unfinished)


def write_parquet(table: pd.DataFrame | pa.Table, path: Path) -> None:
    arrow = to_arrow(table, pandas_types=True) if isinstance(table, pd.DataFrame) else table
    pq.write_table(arrow, path, compression="zstd")


def discard_damaged(folder: Path) -> None:
    """Delete the checkpoints that no longer match their seals, and those that were never finished."""
    for path in list(folder.rglob(".*")):
        if UNFINISHED.fullmatch(path.name):
            remove(path)
        elif path.suffix == SEAL:
            sealed = path.with_name(path.stem[1:])
            if not sealed.is_file() or checksum(sealed).encode() != path.read_bytes():
                remove(sealed)
                remove(path)


def checksums(folder: Path, names: Sequence[str]) -> dict[str, str]:
    paths = [folder / name for name in names]
    jobs = None if sum(path.stat().st_size for path in paths) > PARALLEL_BYTES else 1
    return dict(zip(names, run_tasks(checksum, paths, jobs, threads=True), strict=True))


def contents(folder: Path) -> list[str]:
    """The files and links at any depth."""
    found = (path for path in folder.rglob("*") if path.is_symlink() or not path.is_dir())
    return sorted(path.relative_to(folder).as_posix() for path in found)


def remove(path: Path) -> None:
    """Delete a file or a folder of our own, as far as the system allows."""
    with suppress(OSError):
        if path.is_dir():
            shutil.rmtree(path, ignore_errors=True)
        elif path.exists():
            path.unlink()


def sync(path: Path) -> None:
    """Wait until a file, or a folder's list of names, is on the disk. A network disk reports faults here."""
    with suppress(OSError) if path.is_dir() else nullcontext():  # Not every system can do it for a folder.
        descriptor = os.open(path, os.O_RDWR if os.name == "nt" else os.O_RDONLY)
        try:
            os.fsync(descriptor)
        finally:
            os.close(descriptor)


def exchange(first: Path, second: Path) -> bool:
    """Swap two folders in one step, if the system can: Linux on a local disk can, and on NFS cannot."""
    swap = getattr(ctypes.CDLL(None), "renameat2", None) if sys.platform == "linux" else None
    at_fdcwd, rename_exchange = -100, 2
    return swap is not None and swap(at_fdcwd, bytes(first), at_fdcwd, bytes(second), rename_exchange) == 0
