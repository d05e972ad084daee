"""Tables read a batch at a time, with the rows and columns that `read_table` would give."""

import os
import tempfile
import weakref
from collections.abc import Iterable, Iterator
from contextlib import suppress
from dataclasses import replace
from functools import cached_property
from typing import IO

import pandas as pd
import pyarrow as pa

from polscale.core.errors import OutputError
from polscale.core.formats import name_of, open_parts
from polscale.core.formats.part import Part
from polscale.core.formats.stack import Stack, has_blank_rows
from polscale.core.tables import IN_MEMORY, TableSource, as_paths, as_table, read_table, to_arrow, to_frame

# Rows past this many bytes wait on disk.
HELD_BYTES = 8_000_000
BLOCK_ROWS = 5_000


class Batches:
    """A table that need not fit in memory. `head` has its columns and no rows, for finding headers.

    A text file is read through at once, so that a fault in it is found before any row is used.
    """

    def __init__(self, source: TableSource) -> None:
        if paths := as_paths(source):
            self._stack = Stack(open_parts(paths, _Spool().keep), factors=False)
        else:
            rows = to_arrow(read_table(source).frame)
            self._stack = Stack([Part(IN_MEMORY, "", rows.schema, lambda _: [rows])], factors=False)
        self.schema = self._stack.schema
        head = as_table(self.schema.empty_table(), self._stack, name_of(paths) if paths else IN_MEMORY)
        self.head = head if paths else replace(head, checksums={})

    def __iter__(self) -> Iterator[pa.Table]:
        """The rows in order, a few thousand at a time, all with one schema."""
        for block in self._stack.rows():
            yield from (block.slice(start, BLOCK_ROWS) for start in range(0, len(block), BLOCK_ROWS))

    def frame(self, headers: list[str]) -> pd.DataFrame:
        """Some columns, whole."""
        blocks = list(self._stack.blocks(headers))
        if any(map(has_blank_rows, blocks)):  # Only the other columns can tell whether those are rows.
            blocks = [block.select(headers) for block in self._stack.rows()]
        return to_frame(pa.concat_tables([self.schema.empty_table().select(headers), *blocks]))


def regroup(tables: Iterable[pa.Table], size: int) -> Iterator[pa.Table]:
    """The same rows in tables of `size`, and a last one with the rest."""
    waiting: list[pa.Table] = []
    for table in tables:
        waiting.append(table)
        while sum(map(len, waiting)) >= size:
            joined = pa.concat_tables(waiting)
            waiting = [joined.slice(size)]
            yield joined.slice(0, size)
    if sum(map(len, waiting)):
        yield pa.concat_tables(waiting)


class _Spool:
    """Blocks in a temporary file. It has no name, so that even a killed process leaves nothing behind."""

    def __init__(self) -> None:
        self._size = 0

    def keep(self, blocks: Iterator[pa.Table]) -> Iterable[pa.Table]:
        return _Spooled(self, [self._put(block) for block in blocks])

    def get(self, place: pa.Table | tuple[int, int]) -> pa.Table:
        if isinstance(place, pa.Table):
            return place
        self._file.seek(place[0])
        return pa.ipc.open_stream(self._file.read(place[1])).read_all()

    def _put(self, block: pa.Table) -> pa.Table | tuple[int, int]:
        self._size += block.nbytes
        if self._size <= HELD_BYTES:
            return block
        try:
            start = self._file.seek(0, os.SEEK_END)
            options = pa.ipc.IpcWriteOptions(compression="lz4", use_threads=False)
            with pa.ipc.new_stream(self._file, block.schema, options=options) as writer:
                writer.write_table(block)
            self._file.flush()
        except OSError as error:
            with suppress(OSError):  # Closing tries the write again.
                self._file.close()
            raise OutputError(
                f"A working copy of the input cannot be written in {tempfile.gettempdir()}: {error}. "
                "Set TMPDIR to a folder with more room, or save the input as Parquet."
            ) from error
        return start, self._file.tell() - start

    @cached_property
    def _file(self) -> IO[bytes]:
        file = tempfile.TemporaryFile()  # noqa: SIM115
        weakref.finalize(self, file.close)
        return file


class _Spooled:
    def __init__(self, spool: _Spool, places: list[pa.Table | tuple[int, int]]) -> None:
        self._spool, self._places = spool, places

    def __iter__(self) -> Iterator[pa.Table]:
        return map(self._spool.get, self._places)
