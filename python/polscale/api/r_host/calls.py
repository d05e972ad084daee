"""Running a public function for R, with its errors and warnings as values."""

import inspect
import logging
import sys
import warnings
from collections.abc import Callable
from typing import Any

import pandas as pd

import polscale
from polscale.api.help import read_help
from polscale.api.r_host import columns, results
from polscale.api.r_host.options import Options
from polscale.api.result import Result
from polscale.core.errors import InputError, PolscaleError
from polscale.core.progress import log
from polscale_bridge import process, session


def call(
    name: str, given: dict[str, Any], on: dict[str, Any] | None, quiet: bool, homes: results.Homes
) -> dict[str, Any]:
    """Call `polscale.NAME`, or that method or property of the result `on`."""
    reply: dict[str, Any] = {}
    level = log.level
    log.setLevel(logging.WARNING if quiet else level)
    with warnings.catch_warnings(record=True) as caught:
        try:
            function = _public(name) if on is None else _method(results.from_r(on), name)
            options = Options(function, given)
            reply |= _for_r(function(**options.values), options, homes)
        except (PolscaleError, OSError) as error:
            reply["error"] = _condition(error)
        finally:
            log.setLevel(level)
    return reply | {"warnings": [_condition(warning.message) for warning in caught]}


def describe(name: str) -> dict[str, list[str]] | None:
    """A public function's options, with their defaults as R would write them, and their help."""
    if not inspect.isfunction(function := getattr(polscale, name, None)):
        return None
    texts = read_help(function)[1]
    options = inspect.signature(function).parameters.values()
    options_by_name = {option.name: option for option in options if option.kind is option.KEYWORD_ONLY}
    return {
        "option": list(options_by_name),
        "default": [_in_r(option.default) for option in options_by_name.values()],
        "help": [texts.get(name, "") for name in options_by_name],
    }


def helper_files() -> list[str]:
    """The bridge's R sources that turn quanteda objects into tables and set a UTF-8 locale."""
    return [str(session.WORKERS / name) for name in ("quanteda.R", "respond.R")]


def close() -> None:
    """End the processes that were kept for later calls. R leaves without running Python's exit hooks."""
    process.stop()
    if workers := getattr(sys.modules.get("joblib.externals.loky.reusable_executor"), "_executor", None):
        workers.terminate()


def _public(name: str) -> Callable[..., Any]:
    if not inspect.isfunction(function := getattr(polscale, name, None)):
        raise InputError(f'polscale has no function "{name}".')
    return function


def _method(result: Result, name: str) -> Callable[..., Any]:
    return member if callable(member := getattr(result, name)) else lambda: member


def _for_r(value: Any, options: Options, homes: results.Homes) -> dict[str, Any]:
    if isinstance(value, Result):
        chosen = {name: setting for name, setting in value.settings.items() if setting is not None}
        originals = columns.Originals(options.tables, options.inherited | chosen)
        return {"result": results.to_r(value, originals, homes)}
    if isinstance(value, pd.DataFrame):
        return {"table": columns.to_r(value)}
    if isinstance(checks := getattr(value, "checks", None), pd.DataFrame):
        return {"table": columns.to_r(checks), "text": str(value)}
    return {"text": value if isinstance(value, list | None) else str(value)}


def _condition(problem: Exception | str) -> dict[str, str]:
    return {"kind": type(problem).__name__, "message": str(problem)}


def _in_r(value: Any) -> str:
    if value is inspect.Parameter.empty:
        return "required"
    if isinstance(value, tuple) and value:
        return _in_r(value[0]) if len(value) == 1 else f"c({', '.join(map(_in_r, value))})"
    if value is None or value == ():
        return "NULL"
    return f'"{value}"' if isinstance(value, str) else str(value).upper()
