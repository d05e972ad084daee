"""Making a result folder, so that at every moment it holds the whole earlier result or the whole new one."""

import hashlib
import os
import re
import secrets
import shutil
from collections.abc import Mapping
from contextlib import suppress
from importlib.metadata import version
from pathlib import Path
from typing import Any, Self

import pandas as pd

from polscale.core.errors import InputError, OutputError, listing
from polscale.core.store import files
from polscale.core.store.files import CHECKPOINTS, PARTIAL, contents, remove, sync, writing
from polscale.core.store.record import FORMAT_VERSION, RECORD, REPORT, read_record, to_json
from polscale.core.tables import PathLike, checksum

# All that DIR.partial holds, with CHECKPOINTS. The lock also marks the folder as ours.
LOCK, SCRATCH, STAGED, REPLACED = "lock", "scratch", "result", "replaced"
DESKTOP_FILE = re.compile(r"\.DS_Store|\._.*|Thumbs\.db|desktop\.ini").fullmatch


class Workspace:
    """`DIR.partial/`, where one command at a time keeps its work until `commit` makes `DIR`.

    Leaving the block without a commit keeps any checkpoints for the next try, and nothing else.
    """

    def __init__(self, out: PathLike, overwrite: bool = False) -> None:
        import filelock

        self.out = Path(out).expanduser().resolve()
        if os.path.ismount(self.out) or Path.cwd().is_relative_to(self.out):
            what = "a mount point" if os.path.ismount(self.out) else "or holds the current folder"
            raise OutputError(f"{self.out} is {what}, and cannot be replaced. Name a new folder with --out.")
        self.partial = self.out.with_name(self.out.name + PARTIAL)
        self._overwrite = overwrite
        self._lock = filelock.FileLock(self.partial / LOCK, blocking=False)

    def __enter__(self) -> Self:
        self._claim()
        try:
            self._tidy()
            self._check_destination()
        except BaseException:
            self.__exit__()
            raise
        return self

    def __exit__(self, *_: object) -> None:
        try:
            self._tidy()
            if not contents(self.partial / CHECKPOINTS):
                remove(self.partial / CHECKPOINTS)
                # While it is held, or another command could take it just before it goes.
                remove(self.partial / LOCK)
        finally:
            self._lock.release()
        with suppress(OSError):
            if (self.partial / CHECKPOINTS).exists():
                (self.partial / LOCK).touch()  # On Windows, releasing deletes it.
            self.partial.rmdir()

    def checkpoints(self, *identity: Any) -> Path:
        """A folder for finished pieces of work, which only a run with the same `identity` gets back.

        Pass all that the work depends on, and write into the folder with `whole_file` or `write_table`.
        What those wrote is there only if it is still whole.
        """
        digest = hashlib.sha256(to_json([version("polscale"), *identity], sort_keys=True).encode())
        folder = self.partial / CHECKPOINTS / digest.hexdigest()[:20]
        with writing(self.out):
            folder.mkdir(parents=True, exist_ok=True)
            files.discard_damaged(folder)
        return folder

    def scratch(self) -> Path:
        """A new folder, on the result's disk, for work that no later run can use."""
        with writing(self.out):
            (folder := self.partial / SCRATCH / secrets.token_hex(4)).mkdir(parents=True)
        return folder

    def commit(self, items: Mapping[str, pd.DataFrame | Path], run: Mapping[str, Any]) -> None:
        """Write `items` (a table, file or folder under each name) and run.json as the result."""
        staged = self.partial / STAGED
        with writing(self.out):
            staged.mkdir()
            for name, item in items.items():
                self._stage(item, staged / name)
            names = contents(staged)
            listed = {
                "format_version": FORMAT_VERSION,
                "files": {name: (staged / name).stat().st_size for name in names},
                "checksums": files.checksums(staged, names),
            }
            (staged / RECORD).write_bytes(to_json({**run, **listed}, indent=2).encode() + b"\n")
            read_record(staged)
            for path in [*staged.rglob("*"), staged]:
                sync(path)
            self._check_destination()
            if not (self.out.exists() and files.exchange(staged, self.out)):
                if self.out.exists():
                    self.out.rename(self.partial / REPLACED)
                staged.rename(self.out)
            sync(self.out.parent)
        self._discard(CHECKPOINTS)

    def _claim(self) -> None:
        import filelock

        with writing(self.out):
            if self.partial.is_symlink() or self.partial.is_file() or self._holds_others_files():
                raise OutputError(
                    f"{self.partial} is in the way and is not polscale's. Choose another --out."
                )
            self.partial.mkdir(parents=True, exist_ok=True)
            try:
                self._lock.acquire()
            # The folder goes when another command ends, which may be at this very moment.
            except (filelock.Timeout, FileNotFoundError) as error:
                raise OutputError(
                    f"Another polscale command is writing {self.out}. Wait, or change --out."
                ) from error

    def _holds_others_files(self) -> bool:
        names = [path.name for path in self.partial.glob("[!.]*") if not DESKTOP_FILE(path.name)]
        return bool(names) and LOCK not in names

    def _tidy(self) -> None:
        """Undo a commit that was cut short, by this run or a killed one, and clear away what is of no use."""
        if (self.partial / REPLACED).exists() and not (self.out / RECORD).exists():
            with writing(self.out):
                (self.partial / REPLACED).rename(self.out)
        self._discard(REPLACED)
        remove(self.partial / STAGED)
        remove(self.partial / SCRATCH)

    def _discard(self, name: str) -> None:
        """Deleting takes many steps, and what a kill leaves of a folder must not pass for all of it."""
        if (self.partial / name).exists():
            remove(self.partial / STAGED)
            with suppress(OSError):
                (self.partial / name).rename(self.partial / STAGED)

    def _check_destination(self) -> None:
        """Even with overwrite, replace nothing but an earlier result as it was saved."""
        if self.out.exists() and not self.out.is_dir():
            raise OutputError(f"{self.out} is a file. Name a folder with --out.")
        if self.out.exists() and not os.access(self.out, os.R_OK | os.W_OK):
            raise OutputError(f"{self.out} is read-only. Change its permissions, or choose another --out.")
        if not (found := [name for name in contents(self.out) if not DESKTOP_FILE(Path(name).name)]):
            return
        if foreign := self._foreign(found):
            raise OutputError(
                f"{self.out} holds files that polscale did not write, or that have changed since "
                f"({listing(foreign, 3)}). Move them, or choose another --out."
            )
        if not self._overwrite:
            raise OutputError(
                f"{self.out} already holds a result. Pass --overwrite, or choose another --out."
            )

    def _foreign(self, found: list[str]) -> list[str]:
        try:
            run = read_record(self.out)
        except InputError:
            return found
        sizes, checksums = run["files"], run.get("checksums", {})

        def is_ours(name: str) -> bool:
            if name in run["other_files"] and name in sizes:  # Coders fill in their sheets where they are.
                path = self.out / name
                return path.stat().st_size == sizes[name] and checksums.get(name) in (None, checksum(path))
            unfinished = files.UNFINISHED.fullmatch(name)
            return name in sizes or name == RECORD or (unfinished[1] if unfinished else name) == REPORT

        return [name for name in found if not is_ours(name)]

    def _stage(self, item: pd.DataFrame | Path, target: Path) -> None:
        if isinstance(item, pd.DataFrame):
            files.write_parquet(item, target)
        elif item.is_dir():
            target.mkdir()
            for inner in item.glob("[!.]*"):
                self._stage(inner, target / inner.name)
        else:
            # Our own work is about to be deleted, so it need not be copied. A link to any other file would
            # let a change to one result reach another.
            with suppress(OSError):
                if item.is_relative_to(self.partial):
                    target.hardlink_to(item)
            if not target.exists():
                shutil.copyfile(item, target)


def restore_replaced(out: Path) -> None:
    """Put back the result that a command had set aside when it was killed, if there is one."""
    if not out.exists() and Path(f"{out}{PARTIAL}", REPLACED, RECORD).exists():
        with Workspace(out, overwrite=True):
            pass
