"""Running fits and scoring passes: one at a time here, or one on each of a cluster's workers."""

from collections.abc import Callable, Iterable, Iterator
from functools import partial
from typing import Protocol, TypeAlias, TypeVar

from polscale.core.errors import WorkerError
from polscale.core.executor import on_cluster, run_tasks
from polscale.evidence.hardware import Hardware, installed_engine

Value = TypeVar("Value", covariant=True)
Advance: TypeAlias = Callable[[int], None]


class Task(Protocol[Value]):
    """Holds all that it needs, and gives the same value however often and wherever it is run."""

    @property
    def size(self) -> int:
        """Its share of the progress bar, which `run` reports as it goes."""

    def run(self, hardware: Hardware, advance: Advance) -> Value: ...


def unwatched(steps: int) -> None:
    """The `advance` of work that has no progress bar."""


def run_all(
    tasks: Iterable[Task[Value]], hardware: Hardware, advance: Advance, *, ordered: bool = True
) -> Iterator[Value]:
    """Yield each task's value. There is one local worker, since a task uses every core or the GPU."""
    remote = on_cluster()
    run = partial(_run, hardware=hardware, advance=unwatched if remote else advance)
    for size, value in run_tasks(run, tasks, 1, ordered=ordered):
        if remote:
            advance(size)
        yield value


def about(seconds: float) -> str:
    """A rough length of time, in words."""
    if seconds < 90:
        words = "about a minute" if seconds > 45 else "under a minute"
    elif seconds < 2 * 3600:
        words = f"about {seconds / 60:.0f} minutes"
    else:
        hours = seconds / 3600
        words = f"about {hours:.0f} hours" if hours < 48 else f"about {hours / 24:.0f} days"
    return words + " of one worker's time" * on_cluster()


def _run(task: Task[Value], hardware: Hardware, advance: Advance) -> tuple[int, Value]:
    if hardware.engine not in ("", engine := installed_engine()):
        raise WorkerError(f"One worker has {hardware.engine} and another {engine}. Install the same on all.")
    with hardware.running():
        return task.size, task.run(hardware, advance)
