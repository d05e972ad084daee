"""Errors that a user can act on. The shell prints their message and no traceback."""

from collections.abc import Iterable


class PolscaleError(Exception):
    """The base of every error that polscale raises on purpose."""


class InputError(PolscaleError, ValueError):
    """The data or an option cannot be used as given."""


class OutputError(PolscaleError):
    """A result folder cannot be written."""


class FitError(PolscaleError):
    """A model did not reach a usable answer."""


class WorkerError(PolscaleError):
    """A worker process, or the cluster that it belongs to, failed."""


class ConvergenceWarning(UserWarning):
    """A fit reached its iteration limit before its estimates settled."""


def listing(values: Iterable[object], limit: int = 12) -> str:
    """Spell out values for a message, cutting a long list short."""
    names = [str(value)[:60] for value in values]
    more = f" and {len(names) - limit:,} more" if len(names) > limit else ""
    return ", ".join(names[:limit]) + more


def flag(option: str) -> str:
    """The shell's spelling of a Python argument."""
    return "--" + option.replace("_", "-")


def check_range(low: float, high: float = float("inf"), /, **options: float) -> None:
    """Refuse any of the named options that lies outside [low, high]."""
    for option, value in options.items():
        if not low <= value <= high:
            allowed = f"at least {low:,}" if high == float("inf") else f"between {low:,} and {high:,}"
            raise InputError(f"{flag(option)} must be {allowed}; it is {value}.")
