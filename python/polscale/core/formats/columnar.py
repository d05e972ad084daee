"""Parquet and Arrow files."""

from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

import pyarrow as pa
import pyarrow.parquet as pq

from polscale.core.errors import InputError
from polscale.core.formats.part import Keep, Part, checksum

BLOCK_BYTES, FEWEST_ROWS, MOST_ROWS = 4_000_000, 1_000, 100_000
# The name under which pandas saves row numbers that have gaps.
ROW_NUMBERS = "__index_level_0__"


def read_parquet(path: Path, keep: Keep) -> Part:
    with _readable(path, "Parquet"), pq.ParquetFile(path) as file:
        schema, metadata = _without_row_numbers(file.schema_arrow), file.metadata
    size = sum(metadata.row_group(group).total_byte_size for group in range(metadata.num_row_groups))
    rows = min(MOST_ROWS, max(FEWEST_ROWS, BLOCK_BYTES * metadata.num_rows // max(1, size)))

    def blocks(names: list[str]) -> Iterator[pa.Table]:
        with _readable(path, "Parquet"), pq.ParquetFile(path, buffer_size=1 << 20, pre_buffer=False) as file:
            yield from map(pa.table, file.iter_batches(rows, columns=names, use_threads=False))

    size = max(size, 4 * metadata.num_rows * metadata.num_columns)
    return Part(str(path), checksum(path), schema, blocks, size)


def read_arrow(path: Path, keep: Keep) -> Part:
    """Arrow's file format, which is Feather, or its stream format."""

    def batches(source: pa.NativeFile) -> tuple[pa.Schema, Iterator[pa.RecordBatch]]:
        magic = source.read(6)
        source.seek(0)
        if magic.startswith(b"FEA1"):
            raise InputError(
                f"{path} is in the Feather format of 2016. Save it again with the arrow package."
            )
        if magic != b"ARROW1":
            stream = pa.ipc.open_stream(source)
            return stream.schema, iter(stream)
        file = pa.ipc.open_file(source)
        return file.schema, map(file.get_batch, range(file.num_record_batches))

    def blocks(names: list[str]) -> Iterator[pa.Table]:
        # Not mapped: a table must not change, or crash its reader, when its file is saved again.
        with _readable(path, "Arrow"), pa.OSFile(str(path)) as source:
            for batch in batches(source)[1]:
                (block := pa.table(batch.select(names))).validate(full=True)
                yield block

    with _readable(path, "Arrow"), pa.OSFile(str(path)) as source:
        schema = _without_row_numbers(batches(source)[0])
    return Part(str(path), checksum(path), schema, blocks, path.stat().st_size)


def _without_row_numbers(schema: pa.Schema) -> pa.Schema:
    return pa.schema(field for field in schema if field.name != ROW_NUMBERS or field.type != pa.int64())


@contextmanager
def _readable(path: Path, kind: str) -> Iterator[None]:
    try:
        yield
    except (pa.ArrowException, UnicodeError, OSError) as error:
        raise InputError(f"{path} cannot be read as {kind}: {error}") from error
