"""Arrays that outlive an interruption. Each is filed under all it depends on, so none is ever stale."""

import hashlib
import io
from collections.abc import Callable, Iterable, Iterator, Sequence
from functools import partial
from pathlib import Path
from typing import Any, TypeAlias, TypeVar

import numpy as np

from polscale.core.executor import run_tasks
from polscale.core.progress import log
from polscale.core.store import whole_file

Item = TypeVar("Item")
Key: TypeAlias = Iterable[object]


def digest(parts: Key) -> str:
    """A short name for these values, which may be arrays of numbers."""
    hasher = hashlib.sha256()
    for part in parts:
        hasher.update(np.ascontiguousarray(part).data if isinstance(part, np.ndarray) else str(part).encode())
        hasher.update(b"\0")
    return hasher.hexdigest()[:24]


def recall(folder: Path | None, key: Key) -> np.ndarray | None:
    """The array that an earlier run left under this key. `Workspace` has thrown out any that is damaged."""
    path = folder and folder / f"{digest(key)}.npy"
    return np.load(path, allow_pickle=False) if path and path.exists() else None


def remember(folder: Path | None, key: Key, values: np.ndarray) -> None:
    if folder is not None:
        # Given a real file, np.save does not notice when the disk refuses its last bytes.
        np.save(buffer := io.BytesIO(), values, allow_pickle=False)
        with whole_file(folder / f"{digest(key)}.npy") as unfinished:
            unfinished.write_bytes(buffer.getbuffer())


def remembered(folder: Path | None, key: Sequence[object], compute: Callable[[], np.ndarray]) -> np.ndarray:
    """What `compute` gives, read from `folder` if an earlier run left it there under this key."""
    if (values := recall(folder, key)) is None:
        remember(folder, key, values := compute())
    return values


def run_remembered(
    task: Callable[[Item], np.ndarray],
    items: Sequence[Item],
    keys: Sequence[Sequence[object]],
    folder: Path | None,
    jobs: int | None,
) -> Iterator[np.ndarray]:
    """As `run_tasks`, but each array is saved as it arrives, and none that is saved is computed again.

    This process does the saving, so a cluster's workers need not see the folder.
    """
    missing = {number: item for number, item in enumerate(items) if recall(folder, keys[number]) is None}
    if len(missing) < len(items):
        log.info(f"Resuming with {len(items) - len(missing):,} of {len(items):,} fits already done.")
    arrivals = run_tasks(partial(_numbered, task), list(missing.items()), jobs, ordered=False)
    early: dict[int, np.ndarray] = {}
    for number, item in enumerate(items):
        while number in missing:
            arrived, early[arrived] = next(arrivals)
            remember(folder, keys[arrived], early[arrived])
            del missing[arrived]
            if not missing:
                next(arrivals, None)  # An abandoned pool would end its workers, which later tasks can use.
        yield early.pop(number) if number in early else remembered(folder, keys[number], partial(task, item))


def _numbered(task: Callable[[Any], np.ndarray], entry: tuple[int, Any]) -> tuple[int, np.ndarray]:
    return entry[0], task(entry[1])
