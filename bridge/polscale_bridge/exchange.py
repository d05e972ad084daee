"""Calling an R worker with Arrow tables."""

import warnings
from typing import Any

import pyarrow as pa

from polscale_bridge import process, session
from polscale_bridge.errors import RError, RWarning
from polscale_bridge.installation import environment, find_r

# These spend minutes in compiled code that ignores Ctrl-C, so they never run in the user's own R session.
UNINTERRUPTIBLE = {"wordfish"}


def call(worker: str, /, **arguments: Any) -> dict[str, pa.Table]:
    """Run `worker_NAME` of r/, and return the tables that it does.

    An Arrow table arrives in R as a data frame. Any other argument arrives as a vector, and `seed` is
    taken to seed R's generator for this call alone. No argument is ever part of R source code.
    """
    installation = find_r()
    installation.require()
    tables = {name: value for name, value in arguments.items() if isinstance(value, pa.Table)}
    values = {
        name: [value if isinstance(value, list) else [value]]
        for name, value in arguments.items()
        if name not in tables
    }
    if values:
        tables[".values"] = pa.table(values)
    request = session.Request(worker, {name: to_stream(table) for name, table in tables.items()})
    if session.is_hosted() and worker not in UNINTERRUPTIBLE:
        reply = session.run(request)
    else:
        reply = process.run(request, environment() | {"R_HOME": str(installation.home)})
    for message in reply.warnings:
        warnings.warn(f"R says: {message}", RWarning, stacklevel=2)
    if reply.error is not None:
        raise RError(reply.error)
    return {name: pa.ipc.open_stream(stream).read_all() for name, stream in reply.streams.items()}


def to_stream(table: pa.Table) -> bytes:
    """A table without its metadata, at any depth: R's arrow would unserialize that as R objects."""
    schema, sink = pa.schema(map(_plain_field, table.schema)), pa.BufferOutputStream()
    with pa.ipc.new_stream(sink, schema) as writer:
        writer.write_table(table.cast(schema))
    return sink.getvalue().to_pybytes()


def _plain_field(field: pa.Field) -> pa.Field:
    return pa.field(field.name, _plain_type(field.type), field.nullable)


def _plain_type(kind: pa.DataType) -> pa.DataType:
    if isinstance(kind, pa.BaseExtensionType):
        return _plain_type(kind.storage_type)
    if pa.types.is_struct(kind):
        return pa.struct(map(_plain_field, kind))
    if pa.types.is_map(kind):
        return pa.map_(_plain_field(kind.key_field), _plain_field(kind.item_field))
    if hasattr(kind, "value_field"):
        return pa.large_list(_plain_field(kind.value_field))
    return pa.large_string() if kind == pa.string_view() else kind  # R's arrow cannot read string views.
