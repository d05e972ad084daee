"""Running tasks on a Dask cluster, one at a time on each worker."""

import json
import logging
import operator
import os
import pickle
import re
import threading
import uuid
import warnings
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import CancelledError
from contextlib import contextmanager, suppress
from functools import cache, partial
from importlib.metadata import version
from itertools import filterfalse, islice
from pathlib import Path
from typing import Any

from polscale.core.errors import InputError, WorkerError
from polscale.core.executor import Scheduler, worker_cores
from polscale.core.progress import log

try:
    import cloudpickle
    import distributed
except ImportError as error:
    raise InputError('--scheduler needs Dask. Install it with: pip install "dask[distributed]"') from error

CONNECT_SECONDS = 10
# Finished values wait for a slow earlier task, but only this many for each worker.
AHEAD = 4
RESUME = "Run the same command again: it resumes from what was finished."

# A task sets its process's seeds and thread counts, and has its GPU to itself.
_one_at_a_time = threading.Lock()


class Cluster:
    def __init__(self, client: distributed.Client) -> None:
        self._client = client
        self._shared: list[Path] = []
        self._stalled = False

    def map(self, task: Callable[[Any], Any], items: Iterable[Any], ordered: bool) -> Iterator[Any]:
        """Give each idle worker the next item. Dask itself would queue them all where `task` already is."""
        # A task's result, unlike scattered data, is made again if the worker that holds it dies.
        # It all travels as bytes, so that the scheduler imports nothing of ours.
        run = partial(_run, _version(), self._shared, cloudpickle.dumps(task))
        runner = self._submit(pickle.loads, pickle.dumps(run))
        waiting, placed = iter(items), dict[distributed.Future, str | None]()
        try:
            while True:
                workers = self._workers() or [None]
                busy = {worker for future, worker in placed.items() if not future.done()}
                idle = [worker for worker in workers if worker not in busy]
                room = max(0, AHEAD * len(workers) - len(placed))
                for worker, item in zip(idle[:room], waiting, strict=False):
                    future = self._submit(operator.call, runner, cloudpickle.dumps(item), worker=worker)
                    placed[future] = worker
                if not placed:
                    return
                running = [future for future in placed if not future.done()]
                if ready := [f for f in islice(placed, 1 if ordered else None) if f not in running]:
                    del placed[ready[0]]
                    yield self._value(ready[0])
                else:  # Not for long, since workers come and go.
                    with suppress(TimeoutError, CancelledError), self._client.as_current():
                        distributed.wait(running, timeout=1, return_when="FIRST_COMPLETED")
        finally:
            with suppress(Exception):  # The scheduler may be what failed.
                self._client.cancel(list(placed))

    def check_shared(self, paths: Iterable[Path]) -> None:
        """Ask the workers that are here. Each task then looks for itself, since others may join."""
        for path in map(Path.absolute, paths):
            self._shared.append(path)
            with self._explained():
                seen = self._client.run(os.path.exists, path, on_error="ignore")
            if blind := [worker for worker, exists in seen.items() if not exists]:
                raise _unseen(blind[0], path)

    def _workers(self) -> list[str | None]:
        """Those that take tasks. Dask pauses one that is short of memory, and it may never resume."""
        client: Any = self._client
        with self._explained():
            workers = list(client.sync(client.scheduler.ncores_running))
        if not workers and not self._stalled:
            log.info("Waiting for a worker: there is none, or each is paused near its --memory-limit.")
        self._stalled = not workers
        return workers

    def _submit(self, function: Callable[..., Any], *arguments: Any, worker: str | None = None) -> Any:
        place = {"workers": [worker], "allow_other_workers": True} if worker else {}
        with self._explained(), warnings.catch_warnings():
            warnings.filterwarnings("ignore", "Sending large graph")
            return self._client.submit(function, *arguments, key=f"polscale-{uuid.uuid4().hex}", **place)

    def _value(self, future: distributed.Future) -> Any:
        with self._explained():
            error = future.exception()
            if error is None or isinstance(error, distributed.KilledWorker):
                return pickle.loads(future.result())
        if isinstance(error, ModuleNotFoundError):
            raise WorkerError(f"A worker has no {error.name}. Start the workers with polscale's own Python.")
        raise error  # The task's own, as it would be on this machine.

    @contextmanager
    def _explained(self) -> Iterator[None]:
        try:
            if self._client.status == "closed":  # It gave up reconnecting while we were busy.
                raise ConnectionError
            yield
        except distributed.KilledWorker as error:
            raise WorkerError(
                "Each worker that took one task died, most often for lack of memory. Give them more. "
                + RESUME
            ) from error
        except (OSError, CancelledError, distributed.client.ClosedClientError) as error:
            raise WorkerError(f"The connection to the Dask scheduler was lost. {RESUME}") from error


@contextmanager
def connect(scheduler: Scheduler) -> Iterator[Cluster]:
    """`scheduler` is an address, the file that `dask scheduler --scheduler-file` wrote, or a cluster."""
    name = str(getattr(scheduler, "scheduler_address", scheduler))
    address = name
    with suppress(OSError, ValueError, KeyError, TypeError):
        address = json.loads(Path(name).expanduser().read_bytes())["address"]
    if not re.fullmatch(r"\S+:\d+", address):
        raise InputError(
            "--scheduler takes an address, such as node1:8786, or the file of a scheduler that has started; "
            f'"{name}" is neither.'
        )
    target = scheduler if hasattr(scheduler, "scheduler_address") else address
    try:
        client = distributed.Client(target, timeout=CONNECT_SECONDS, set_as_default=False)
    except (OSError, ValueError, TypeError) as error:
        raise WorkerError(f"No Dask scheduler answers at {name}. Check the address. ({error})") from error
    with _without_tracebacks(), client:
        n = len(client.nthreads())
        log.info(f"Connected to {name}, which has {n or 'no'} worker{'s' * (n != 1)}{' yet' * (not n)}.")
        yield Cluster(client)


@contextmanager
def _without_tracebacks() -> Iterator[None]:
    """Dask's client logs pages of them when it loses its scheduler, which `_explained` says in a line."""
    logger = logging.getLogger("distributed.client")
    level = logger.level
    logger.setLevel(logging.CRITICAL)
    try:
        yield
    finally:
        logger.setLevel(level)


@cache
def _version() -> str:
    return version("polscale")


def _run(wanted: str, shared: list[Path], task: bytes, item: bytes) -> bytes:
    """What a worker runs."""
    if _version() != wanted:
        raise WorkerError(f"A worker has polscale {_version()} and this is {wanted}. Install one version.")
    worker = distributed.get_worker()
    if unseen := next(filterfalse(os.path.exists, shared), None):
        raise _unseen(worker.address, unseen)
    worker_cores.set(worker.state.nthreads)
    with _one_at_a_time:
        return cloudpickle.dumps(pickle.loads(task)(pickle.loads(item)))


def _unseen(worker: str, path: Path) -> InputError:
    return InputError(
        f"The worker at {worker} cannot see {path}. "
        "Keep the input, the model and --out on a file system that the cluster shares."
    )
