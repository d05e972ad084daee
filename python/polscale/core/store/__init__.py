"""The one result store. A result folder holds a Parquet file per table and run.json: see docs/results.md."""

from polscale.core.store.files import whole_file, write_table
from polscale.core.store.record import REPORT, MissingEntryError, Record, to_json
from polscale.core.store.saved import Saved, read_stored
from polscale.core.store.workspace import Workspace, restore_replaced

__all__ = [
    "REPORT",
    "MissingEntryError",
    "Record",
    "Saved",
    "Workspace",
    "read_stored",
    "restore_replaced",
    "to_json",
    "whole_file",
    "write_table",
]
