"""Several files' rows, one under another, with the same columns."""

from collections import Counter
from collections.abc import Iterator
from functools import reduce

import pyarrow as pa
import pyarrow.compute as pc

from polscale.core.errors import InputError, listing
from polscale.core.formats.cells import TEXT
from polscale.core.formats.headers import check_distinct, check_width, column_key
from polscale.core.formats.part import Part


class Stack:
    """Headers match in any spelling, and a column that is numbers here and text there becomes text.

    With `factors`, a column that is one in every file stays one, and keeps the order of its levels.
    """

    def __init__(self, parts: list[Part], factors: bool) -> None:
        self.parts = parts
        self._own_names: list[dict[str, str]] = []  # For each part, its spelling of each header.
        types: dict[str, set[pa.DataType]] = {}
        for part in parts:
            check_width(len(part.schema), part.name)
            check_distinct(part.schema.names, part.name)
            own, names = {}, set(part.schema.names)
            spelling = {column_key(name): name for name in types if name not in names}
            for field in part.schema:
                name = field.name if field.name in types else spelling.pop(column_key(field.name), field.name)
                own[name] = field.name
            if types and types.keys().isdisjoint(own):
                raise InputError(
                    f"{part.name} shares no column with {parts[0].name}; it has {listing(own)}. "
                    "Give it the same header, or leave it out."
                )
            for name, own_name in own.items():
                types.setdefault(name, set()).add(part.schema.field(own_name).type)
            self._own_names.append(own)
        self.schema = pa.schema({name: _common_type(kinds, factors) for name, kinds in types.items()})

    @property
    def checksums(self) -> dict[str, str]:
        return {part.name: part.checksum for part in self.parts}

    @property
    def dropped(self) -> Counter[str]:
        return sum((part.dropped for part in self.parts), Counter())

    @property
    def lacking(self) -> dict[str, str]:
        """A file that lacks the column, for each column that not all of them have."""
        pairs = zip(self.parts, self._own_names, strict=True)
        return {name: part.name for part, own in pairs for name in self.schema.names if name not in own}

    def blocks(self, names: list[str] | None = None) -> Iterator[pa.Table]:
        """The rows in order, with some columns or all. A row with nothing in those columns is left in."""
        schema = self.schema if names is None else pa.schema(map(self.schema.field, names))
        for part, own in zip(self.parts, self._own_names, strict=True):
            for block in part.blocks(
                [own[name] for name in schema.names if name in own] or part.schema.names
            ):
                columns = [
                    _cast(block[own[field.name]], field, part)
                    if field.name in own
                    else pa.nulls(len(block), field.type)
                    for field in schema
                ]
                yield pa.table(columns, schema=schema)

    def rows(self) -> Iterator[pa.Table]:
        """The rows that hold something."""
        for block in self.blocks():
            yield block.filter(filled_rows(block)) if has_blank_rows(block) else block


def filled_rows(block: pa.Table) -> pa.ChunkedArray:
    return reduce(pc.or_, map(pc.is_valid, block.columns))


def has_blank_rows(block: pa.Table) -> bool:
    gaps = block.num_columns and all(column.null_count for column in block.columns)
    return bool(gaps) and not pc.all(filled_rows(block)).as_py()


def _cast(cells: pa.ChunkedArray, field: pa.Field, part: Part) -> pa.ChunkedArray:
    if cells.type == field.type:
        return cells
    try:
        if pa.types.is_dictionary(cells.type) and pa.types.is_string_view(cells.type.value_type):
            cells = cells.cast(pa.dictionary(pa.int32(), TEXT, cells.type.ordered))
        return cells.cast(field.type)
    except pa.ArrowException as error:
        raise InputError(
            f'{part.name}, column "{field.name}", does not go with that column in the other files: {error}'
        ) from error


def _common_type(types: set[pa.DataType], factors: bool) -> pa.DataType:
    types = types - {pa.null()}
    if factors and types and all(pa.types.is_dictionary(kind) for kind in types):
        values = _common_type({kind.value_type for kind in types}, factors)
        return pa.dictionary(pa.int32(), values, all(kind.ordered for kind in types))
    plain = {kind.value_type if pa.types.is_dictionary(kind) else kind for kind in types}
    try:
        schemas = [pa.schema({"": TEXT if kind == pa.string_view() else kind}) for kind in plain]
        return pa.unify_schemas(schemas, promote_options="permissive").types[0] if schemas else TEXT
    except pa.ArrowException:
        return TEXT
