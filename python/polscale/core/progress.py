"""Notes and progress bars, both on standard error."""

import logging
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from typing import TypeVar

from rich.console import Console
from rich.progress import BarColumn, Progress, TextColumn, TimeElapsedColumn, TimeRemainingColumn

Value = TypeVar("Value")

log = logging.getLogger("polscale")
console = Console(stderr=True, markup=False, highlight=False, emoji=False, soft_wrap=True)


class _NoteHandler(logging.Handler):
    """Prints through the bars' console, so that a note never tears a bar."""

    def emit(self, record: logging.LogRecord) -> None:
        console.print(record.getMessage())


log.addHandler(_NoteHandler())
log.setLevel(log.level or logging.INFO)
log.propagate = False


@contextmanager
def progress(description: str, total: int | None = None) -> Iterator[Callable[..., None]]:
    """Show a bar while the block runs, and yield `advance(steps=1, status="")`.

    The bar shows in terminals and notebooks, and only while `log` is at level INFO.
    """
    bar = Progress(
        TextColumn("{task.description}", markup=False),
        BarColumn(),
        TimeElapsedColumn() if total is None else TimeRemainingColumn(),
        TextColumn("{task.fields[status]}", markup=False),
        console=console,
        transient=True,
        speed_estimate_period=3600,
        redirect_stdout=False,
        disable=not (log.isEnabledFor(logging.INFO) and (console.is_terminal or console.is_jupyter)),
    )
    task = bar.add_task(description, total=total, status="")

    def advance(steps: int = 1, status: str = "") -> None:
        bar.update(task, advance=steps, status=status)

    with bar:
        yield advance


def advancing(values: Iterable[Value], advance: Callable[[], None]) -> Iterator[Value]:
    """The same values, moving a bar one step for each."""
    for value in values:
        advance()
        yield value
