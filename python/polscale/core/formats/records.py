"""JSON Lines, and JSON files that hold a list of records."""

import json
from collections.abc import Iterator
from contextlib import suppress
from itertools import chain
from pathlib import Path
from typing import Any

import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.json

from polscale.core.decoding import count_lines, utf8_blocks
from polscale.core.device import check_memory
from polscale.core.errors import InputError
from polscale.core.formats.cells import TEXT, USUAL_TYPES, Survey, missing_if_empty
from polscale.core.formats.headers import check_width
from polscale.core.formats.part import Keep, Part, checksum, format_of

BLOCK_RECORDS = 20_000
# Python's objects take several times the room of their JSON.
PARSED_SIZE = 6


def read_records(path: Path, keep: Keep) -> Part:
    """Values are typed as a CSV file's are, so that one column may hold 8 here and "007" there."""
    survey = Survey((*USUAL_TYPES, pa.bool_()))
    blocks = keep(survey.watch(_text_blocks(path)))
    if not survey.n_rows:
        raise InputError(f"{path} has no records.")
    schema = survey.schema
    # An object that is null in some records has its columns in the others.
    objects = {name.rpartition(".")[0] for name in schema.names}
    schema = pa.schema(field for field in schema if field.type != pa.null() or field.name not in objects)
    return Part(str(path), checksum(path), schema, lambda names: (survey.typed(b, names) for b in blocks))


def _text_blocks(path: Path) -> Iterator[pa.Table]:
    blocks = utf8_blocks(path)
    top = next(blocks, b"")
    if top.lstrip().startswith(b"[") or (format_of(path) == ".json" and not _has_lines(top)):
        records = _listed_records(chain([top], blocks), path)
        for start in range(0, len(records), BLOCK_RECORDS):
            yield _as_text(records[start : start + BLOCK_RECORDS], path)
        return
    above = 0
    for block in chain([top], blocks):
        if block.strip():
            yield _flat_lines(block) or _as_text(list(_lines(block, above, path)), path)
        above += count_lines(block)


def _has_lines(top: bytes) -> bool:
    first, _, rest = top.lstrip().partition(b"\n")
    return first.rstrip().endswith(b"}") and rest.lstrip().startswith(b"{")


def _listed_records(blocks: Iterator[bytes], path: Path) -> list[dict[str, Any]]:
    """The records in `[...]`, or in `{"speeches": [...]}`."""
    data = bytearray()
    for block in blocks:
        data += block
        check_memory(PARSED_SIZE * len(data), f"Reading {path}", "Save it as JSON Lines or Parquet.")
    found: Any = _loads(data, 0, path) if data.strip() else []
    if isinstance(found, dict):
        lists = [value for value in found.values() if value and _are_records(value)]
        found = lists[0] if len(lists) == 1 else None
    if not _are_records(found):
        raise InputError(
            f'{path} is not one list of records, such as [{{"doc_id": 1, "text": "..."}}]. '
            'From pandas, save it with orient="records".'
        )
    return found


def _are_records(value: Any) -> bool:
    return isinstance(value, list) and all(isinstance(item, dict) for item in value)


def _lines(block: bytes, above: int, path: Path) -> Iterator[dict[str, Any]]:
    for number, line in enumerate(block.split(b"\n"), above):
        if line.strip():
            if not isinstance(record := _loads(line, number, path), dict):
                raise InputError(f'{path}, line {number + 1}, is not a record such as {{"text": "..."}}.')
            yield record


def _loads(data: bytes | bytearray, above: int, path: Path) -> Any:
    try:
        return json.loads(data.decode(), strict=False)
    except json.JSONDecodeError as error:
        raise InputError(
            f"{path}, line {above + error.lineno}, is not whole JSON: {error.msg.removesuffix(' at')} "
            f"at character {error.colno}. Correct it, or save the file again."
        ) from error
    except (RecursionError, ValueError) as error:
        raise InputError(f"{path} cannot be read as JSON: {error}") from error


def _flat_lines(block: bytes) -> pa.Table | None:
    """Arrow's reading, which is faster, if it is exact: it has no mixed, nested or huge values."""
    with suppress(pa.ArrowException, ValueError, AttributeError, RecursionError):
        first = json.loads(block[: block.index(b"\n")])
        # Arrow would rewrite text that looks like a date.
        texts = pa.schema({name: pa.string() for name, value in first.items() if isinstance(value, str)})
        table = pyarrow.json.read_json(
            pa.py_buffer(block),
            pyarrow.json.ReadOptions(use_threads=False, block_size=len(block) + 1),
            pyarrow.json.ParseOptions(explicit_schema=texts),
        )
        table.validate(full=True)
        if all(map(_is_exact, table.columns)):
            return pa.table(
                {name: _text(table[name]) for name in dict.fromkeys([*first, *table.column_names])}
            )
    return None


def _is_exact(column: pa.ChunkedArray) -> bool:
    if column.type == pa.float64():
        return pc.all(pc.less(pc.abs(column), 1e15)).as_py()
    return column.type in (pa.string(), pa.int64(), pa.bool_(), pa.null())


def _text(column: pa.Array | pa.ChunkedArray) -> pa.Array | pa.ChunkedArray:
    """Empty text is missing, as in a CSV file."""
    if column.type == pa.float64():  # Arrow writes 30000000000.0 as 3e+10.
        whole = pc.equal(pc.trunc(column), column)
        return pc.if_else(whole, column.cast(pa.int64(), safe=False).cast(TEXT), column.cast(TEXT))
    return missing_if_empty(column.cast(TEXT))


def _as_text(records: list[dict[str, Any]], path: Path, prefix: str = "") -> pa.Table:
    """An object inside the records gives columns such as `speaker.name`, and a list stays JSON."""
    keys = dict.fromkeys(chain.from_iterable(records))
    check_width(len(keys), path)
    columns: dict[str, Any] = {}
    for key in keys:
        values = [record.get(key) for record in records]
        kinds = set(map(type, values)) - {type(None)}
        if dict in kinds:
            inner = [value if isinstance(value, dict) else {} for value in values]
            nested = _as_text(inner, path, f"{prefix}{key}.")
            columns |= dict(zip(nested.column_names, nested.columns, strict=True))
            values = [None if isinstance(value, dict) else value for value in values]
        if kinds != {dict}:
            columns[prefix + key] = _column(values, kinds)
    return pa.table(columns)


def _column(values: list[Any], kinds: set[type]) -> pa.Array:
    if kinds in ({str}, {int}, {bool}, {float}, {int, float}):
        with suppress(pa.ArrowException, OverflowError, UnicodeError):
            if _is_exact(column := pa.array(values, from_pandas=True)):
                return _text(column)
    return _text(pa.array(map(_cell, values), TEXT))


def _cell(value: Any) -> bytes | None:
    if value is None or value != value:
        return None
    text = value if isinstance(value, str) else json.dumps(value, ensure_ascii=False)
    return text.encode(errors="replace")  # Text cut to a length may end in half an emoji.
