"""A result folder, opened: none of its files is used before it is known to be the one that was saved."""

from collections.abc import Callable
from pathlib import Path

import pyarrow as pa
import pyarrow.parquet as pq

from polscale.core.errors import InputError
from polscale.core.store.files import checksums, contents
from polscale.core.store.record import REMEDY, read_record


class Saved:
    """Opening checks every file's size. Checksums wait for `path`, since a result may be many gigabytes."""

    def __init__(self, folder: Path, just_written: bool = False) -> None:
        self.folder, self.run = folder, read_record(folder)
        self._stamp = self._read_stamp()
        self._sizes, self._checksums = dict(self.run["files"]), dict(self.run.get("checksums", {}))
        self._verified = set(self._sizes if just_written else ())
        for name, size in self._sizes.items():
            if not (folder / name).is_file() or (folder / name).stat().st_size != size:
                raise self._damaged(f"{name} is missing or has changed")
            # git-annex and the like keep files elsewhere. A checksum shows that it is not the reader's.
            if not (folder / name).resolve().is_relative_to(folder):
                self._verify([name])
        for item in [*(f"{table}.parquet" for table in self.run["tables"]), *self.run["other_files"]]:
            self._check_listed(item)

    def path(self, item: str) -> Path:
        """Where a file or folder of the result is."""
        if self._read_stamp() != self._stamp:
            raise InputError(f"{self.folder} has been overwritten since it was opened. Load it again.")
        self._verify([name for name in self._sizes if name.partition("/")[0] == item])
        return self.folder / item

    def _read_stamp(self) -> list[object]:
        run = read_record(self.folder)
        return [run.get(key) for key in ("created", "seconds", "files", "checksums")]

    def _check_listed(self, item: str) -> None:
        """A stray part, such as a synchronised folder's conflicted copy, would be read as more rows."""
        path = self.folder / item
        if "/" in item or not path.exists() or (path.is_dir() and path.is_symlink()):
            raise self._damaged(f"{item} is not a file or folder directly in it")
        for name in [f"{item}/{inner}" for inner in contents(path)] if path.is_dir() else [item]:
            if name not in self._sizes and "/." not in name:
                raise InputError(f"{self.folder} holds {name}, which run.json does not list. Move it away.")

    def _verify(self, names: list[str]) -> None:
        names = [name for name in names if name in self._checksums and name not in self._verified]
        try:
            found = checksums(self.folder, names)
        except OSError as error:
            raise self._damaged(f"{error.filename} cannot be read") from error
        if changed := [name for name in names if found[name] != self._checksums[name]]:
            raise self._damaged(f"{changed[0]} has changed")
        self._verified.update(names)

    def _damaged(self, problem: str) -> InputError:
        return InputError(f"{self.folder} is damaged: {problem}. {REMEDY}")


def read_stored(path: Path, wanted: Callable[[str], bool] = lambda _: True) -> pa.Table:
    """A stored table, which is one Parquet file or a folder of parts, or its `wanted` columns."""
    try:
        parts = []
        for part in sorted(path.glob("[!.]*")) if path.is_dir() else [path]:
            with pq.ParquetFile(part) as file:
                columns = list(filter(wanted, file.schema_arrow.names))
                parts.append(file.read(columns).replace_schema_metadata())
        table = pa.concat_tables(parts, promote_options="permissive")
        table.validate(full=True)
    except (pa.ArrowException, OSError, ValueError) as error:
        raise InputError(f"{path} is damaged: {str(error).strip().rstrip('.')}. {REMEDY}") from error
    return table
