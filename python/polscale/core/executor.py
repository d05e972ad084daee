"""The one place where work is spread over cores, or over a cluster's workers."""

import os
import sys
import threading
import time
import warnings
from collections.abc import Callable, Iterable, Iterator, Sized
from concurrent.futures import BrokenExecutor
from contextlib import contextmanager
from contextvars import ContextVar
from pathlib import Path
from typing import TYPE_CHECKING, Any, Protocol, TypeAlias, TypeVar

from polscale.core.errors import WorkerError, check_range

if TYPE_CHECKING:
    from polscale.core.cluster import Cluster

Item = TypeVar("Item")
Value = TypeVar("Value")


class DaskCluster(Protocol):
    """A cluster object, such as dask-jobqueue's, which brings its own TLS credentials."""

    @property
    def scheduler_address(self) -> str: ...


Scheduler: TypeAlias = str | os.PathLike | DaskCluster

_cluster: ContextVar["Cluster | None"] = ContextVar("cluster", default=None)
# While a task runs on a cluster, the cores that its worker was given.
worker_cores: ContextVar[int | None] = ContextVar("worker_cores", default=None)


def count_jobs(jobs: int | None) -> int:
    """The number of cores to use: `jobs`, or all the physical ones that this process may have."""
    if jobs is None:
        import joblib

        return worker_cores.get() or joblib.cpu_count(only_physical_cores=True)
    check_range(1, jobs=jobs)
    return jobs


def run_tasks(
    task: Callable[[Item], Value],
    items: Iterable[Item],
    jobs: int | None,
    *,
    threads: bool = False,
    ordered: bool = True,
) -> Iterator[Value]:
    """Yield `task(item)` for each item, from up to `jobs` workers, or inside `cluster` from all of its own.

    Workers are other processes, and one may be killed and its task run again, so a task brings its own
    seed. A cluster is sent `task` once, so bind large shared data to it. Pass `threads` for work that
    releases the GIL and stays on this machine. With one job the tasks run in the calling thread.
    """
    if (remote := _cluster.get()) and not threads:
        return remote.map(task, items, ordered)
    most = len(items) if isinstance(items, Sized) else sys.maxsize
    workers = min(most, count_jobs(jobs)) if most > 1 else 1
    return map(task, items) if workers == 1 else _run_here(task, items, workers, threads, ordered)


@contextmanager
def cluster(scheduler: Scheduler | None) -> Iterator[None]:
    """Send the block's tasks to this Dask scheduler. None keeps them on this machine."""
    if scheduler is None:
        yield
        return
    from polscale.core.cluster import connect

    with connect(scheduler) as remote:
        token = _cluster.set(remote)
        try:
            yield
        finally:
            _cluster.reset(token)


def on_cluster() -> bool:
    return _cluster.get() is not None


def on_worker(function: Callable[..., Value], *arguments: Any) -> Value:
    """Make one call where tasks run: on one of the cluster's workers, or else here."""
    [value] = run_tasks(lambda given: function(*given), [arguments], 1)
    return value


def check_shared(*paths: Path) -> None:
    """Have a cluster's workers refuse the rest of its tasks unless they see these files or folders."""
    if remote := _cluster.get():
        remote.check_shared(paths)


def _run_here(
    task: Callable[[Item], Value], items: Iterable[Item], workers: int, threads: bool, ordered: bool
) -> Iterator[Value]:
    import joblib

    backend: dict[str, Any] = (
        {"backend": "threading"} if threads else {"initializer": _end_with, "initargs": (os.getpid(),)}
    )
    pool = joblib.Parallel(workers, return_as="generator" if ordered else "generator_unordered", **backend)
    # joblib advises on its speed whenever an error or Ctrl-C leaves tasks unfinished.
    warnings.filterwarnings("ignore", r"\d+ tasks ", UserWarning, "joblib")
    try:
        yield from pool(joblib.delayed(task)(item) for item in items)
    except BrokenExecutor as error:
        raise WorkerError(
            "A worker process was killed, most often for lack of memory. Lower --jobs, and run it again."
        ) from error


def _end_with(parent: int) -> None:
    """A killed command cannot end its workers, so each watches for that itself."""

    def watch() -> None:
        while os.getppid() == parent:
            time.sleep(0.2)
        os._exit(1)

    if os.name == "posix":
        threading.Thread(target=watch, daemon=True).start()
