"""What every result is: named tables and the record of the run that made them."""

import os
import sys
import tempfile
import time
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from datetime import UTC, datetime
from importlib.metadata import version
from pathlib import Path
from typing import TYPE_CHECKING, Any, Self

import pandas as pd

import polscale
from polscale.core.errors import InputError, OutputError
from polscale.core.store import (
    REPORT,
    MissingEntryError,
    Record,
    Saved,
    Workspace,
    read_stored,
    restore_replaced,
)
from polscale.core.tables import PathLike, to_frame

if TYPE_CHECKING:
    from matplotlib.figure import Figure

RECORDED_PACKAGES = (
    "numpy",
    "pandas",
    "pyarrow",
    "scipy",
    "torch",
    "numba",
    "simplemma",
    "transformers",
    "pyfixest",
    "rpy2",
)


class Result:
    """Tidy tables, as `result.name` or `result["name"]`, and the contents of run.json, as `result.run`.

    A table is a data frame, or the path of a Parquet file or folder of parts that is read on first use.
    `files` are other files or folders that belong to the result. The subclass's name is the stored kind.
    """

    folder: Path | None = None  # where it was last saved, or loaded from
    _saved: Saved | None = None

    def __init__(
        self,
        tables: Mapping[str, pd.DataFrame | Path],
        run: Mapping[str, Any],
        files: Mapping[str, Path] | None = None,
    ) -> None:
        self._tables = dict(tables)
        self.run: dict[str, Any] = Record(run)
        self.files: dict[str, Path] = Record(files or {})

    @property
    def tables(self) -> list[str]:
        return list(self._tables)

    @property
    def settings(self) -> dict[str, Any]:
        return self.run["settings"]

    def __getitem__(self, name: str) -> pd.DataFrame:
        table = self.stored(name)
        if isinstance(table, Path):
            table = self._tables[name] = to_frame(read_stored(table))
        return table

    def stored(self, name: str) -> pd.DataFrame | Path:
        """A table, or where it is if it has not been read, for callers that stream it."""
        if name not in self._tables:
            raise MissingEntryError(f'There is no table "{name}"; this result has {", ".join(self._tables)}.')
        table = self._tables[name]
        return self._checked(table) if isinstance(table, Path) else table

    def file(self, name: str) -> Path:
        """One of `files`, after checking that it is still what was saved."""
        return self._checked(self.files[name])

    def _checked(self, path: Path) -> Path:
        return self._saved.path(path.name) if self._saved and path.parent == self._saved.folder else path

    def __getattr__(self, name: str) -> pd.DataFrame:
        if name in self.__dict__.get("_tables", ()):
            return self[name]
        raise AttributeError(f'{type(self).__name__} has no table or attribute "{name}".')

    def __dir__(self) -> list[str]:
        return [*super().__dir__(), *self._tables]

    def __repr__(self) -> str:
        return self.summary()

    def summary(self) -> str:
        """A few lines on what was found."""
        return f"{type(self).__name__} with tables {', '.join(self._tables)}"

    @property
    def figures(self) -> list[str]:
        """The names of the figures that `plot` can draw of this result, the main one first."""
        from polscale.report.figures import drawings

        return list(drawings(self))

    def plot(self, name: str | None = None, file: PathLike | None = None, **options: Any) -> "Figure":
        """Draw one of `figures`, and save it if `file` is given: .png, .pdf or .svg.

        docs/reports.md lists each figure's options, such as `period` and `topic`.
        """
        from polscale.report.figures import plot

        return plot(self, name, None if file is None else Path(file).expanduser(), options)

    def report(self, file: PathLike | None = None) -> Path:
        """Write one HTML file that opens offline, by default at `report_path()`, and return its path."""
        from polscale.report.pages import write_page

        return write_page([self], Path(file).expanduser().resolve() if file else self.report_path())

    def report_path(self) -> Path:
        """report.html in the result's folder, or in a new temporary one if it has none."""
        if self.folder is not None and self.folder.is_dir():
            return self.folder / REPORT
        return Path(tempfile.mkdtemp(prefix="polscale-")) / REPORT

    def save(self, out: PathLike, overwrite: bool = False) -> Self:
        """Write the result as a folder that `polscale.load` opens."""
        with Workspace(out, overwrite) as workspace:
            return self.commit(workspace)

    def commit(self, workspace: Workspace | None) -> Self:
        """Finish the workspace in which the result was made, if there is one."""
        if workspace is None:
            return self
        items = {f"{name}.parquet": self.stored(name) for name in self._tables}
        names = {"kind": type(self).__name__, "tables": self.tables, "other_files": list(self.files)}
        workspace.commit(items | {name: self.file(name) for name in self.files}, self.run | names)
        return self._attach(Saved(workspace.out, just_written=True))

    def _attach(self, saved: Saved) -> Self:
        """From now on, read from this folder whatever is not in memory."""
        self._saved, self.folder, self.run = saved, saved.folder, saved.run
        for name in saved.run["tables"]:
            if not isinstance(self._tables.get(name), pd.DataFrame):
                self._tables[name] = saved.folder / f"{name}.parquet"
        self.files = Record({name: saved.folder / name for name in saved.run["other_files"]})
        return self

    @classmethod
    def load(cls, folder: "PathLike | Result") -> Self:
        """Open a result of this kind. One that is already open is returned as it is."""
        result = folder if isinstance(folder, Result) else load(folder)
        if not isinstance(result, cls):
            name = "The result" if isinstance(folder, Result) else folder
            raise InputError(f"{name} is of kind {type(result).__name__}, and {cls.__name__} is needed here.")
        return result


def load(folder: PathLike) -> Result:
    """Open a saved result of any kind."""
    path = Path(folder).expanduser().resolve()
    restore_replaced(path)
    if not path.exists():
        started = " Its command is running or was interrupted: run it again to resume."
        raise InputError(f"{folder} does not exist.{started * Path(f'{path}.partial').exists()}")
    saved = Saved(path)
    kind = getattr(polscale, saved.run["kind"], None)
    if not (isinstance(kind, type) and issubclass(kind, Result)):
        raise InputError(f'{folder} holds a result of kind "{saved.run["kind"]}", which this polscale lacks.')
    return kind({}, {})._attach(saved)


@contextmanager
def open_workspace(out: PathLike | None, overwrite: bool, *inputs: object) -> Iterator[Workspace | None]:
    """Claim `out` before the work starts, so that a taken folder is refused at once.

    `inputs` are what the command reads. Even with `overwrite`, a result never replaces one of them.
    """
    if out is None:
        yield None
        return
    workspace = Workspace(out, overwrite)
    if any(path.is_relative_to(workspace.out) and path.exists() for path in _paths(inputs)):
        raise OutputError(f"{workspace.out} is an input of this command, or holds one. Choose another --out.")
    with workspace:
        yield workspace


def _paths(item: object) -> Iterator[Path]:
    if isinstance(item, list | tuple):
        for inner in item:
            yield from _paths(inner)
    elif isinstance(path := item.folder if isinstance(item, Result) else item, str | os.PathLike):
        yield Path(path).expanduser().resolve()


class RunRecord:
    """Collects the parts of run.json that every command has."""

    def __init__(self, settings: Mapping[str, Any]) -> None:
        self.settings = dict(settings)
        self._created = datetime.now(UTC).isoformat(timespec="seconds")
        self._start = time.perf_counter()
        self._seconds: dict[str, float] = {}

    @contextmanager
    def timing(self, stage: str) -> Iterator[None]:
        start = time.perf_counter()
        yield
        self._seconds[stage] = self._seconds.get(stage, 0) + time.perf_counter() - start

    def finish(self, *, inputs: Mapping[str, str], dropped: Mapping[str, Any], **more: Any) -> dict[str, Any]:
        """The record, given each input's checksum, the count of what was dropped by reason, and the rest."""
        packages = ["polscale", *(name for name in RECORDED_PACKAGES if name in sys.modules)]
        seconds = self._seconds | {"total": time.perf_counter() - self._start}
        return {
            "created": self._created,
            "settings": self.settings,
            "versions": {"python": sys.version.split()[0]} | {name: version(name) for name in packages},
            "inputs": dict(inputs),
            "dropped": dict(dropped),
            "seconds": {stage: round(value, 3) for stage, value in seconds.items()},
            **more,
        }
