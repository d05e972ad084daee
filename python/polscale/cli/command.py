"""Turns a public function into a command, so that its options, defaults and help are written once."""

import inspect
import logging
from collections.abc import Callable, Sequence
from typing import Any, Literal, get_args, get_origin, get_type_hints

import click

from polscale.api.help import read_help
from polscale.api.result import Result
from polscale.core.errors import flag
from polscale.core.progress import log

# These results come before a fit, and get no report by themselves.
UNREPORTED = ("Simulation", "CodingSample", "Inspection")
METAVARS = {"device": "NAME", "scheduler": "ADDRESS"} | dict.fromkeys(
    ("out", "file", "model", "documents", "members", "corrections", "protocol", "gold"), "PATH"
)


def command(name: str, function: Callable[..., Any], *, needs_out: bool = True) -> click.Command:
    """A command that calls `function` and prints what it returns.

    A positional parameter becomes an argument; one called `source` takes any number of paths. A
    keyword-only parameter becomes an option, typed by its annotation (bool, int, float, Literal, a
    Sequence for one that repeats, else text) and explained by its entry under `Args:` in the docstring.
    """
    description, help_texts = read_help(function)
    hints = get_type_hints(function)
    params: list[click.Parameter] = []
    for parameter in inspect.signature(function).parameters.values():
        key, text = parameter.name, help_texts[parameter.name]
        if parameter.kind is parameter.KEYWORD_ONLY:
            required = parameter.default is parameter.empty or (key == "out" and needs_out)
            params.append(_option(parameter, hints[key], text, required))
        else:
            metavar = "INPUT..." if key == "source" else key.upper()
            params.append(
                click.Argument([key], nargs=-1 if key == "source" else 1, required=True, metavar=metavar)
            )
            description += f"\n\n{metavar.rstrip('.')}: {text}"
    kind = hints.get("return")
    if isinstance(kind, type) and issubclass(kind, Result) and kind.__name__ not in UNREPORTED:
        params.append(
            click.Option(["--report/--no-report"], default=True, help="Write report.html in --out.")
        )
    params.append(click.Option(["--quiet"], is_flag=True, help="Show no progress."))

    def call(quiet: bool, report: bool = False, **options: Any) -> None:
        log.setLevel(logging.WARNING if quiet else logging.INFO)
        result = function(**{key: value for key, value in options.items() if value not in (None, ())})
        if result is not None:
            click.echo(result)
        if options.get("out"):
            click.echo(f"\nSaved in {options['out']}")
            if report:
                report_on(result)

    return click.Command(name, callback=call, params=params, help=description)


def report_on(result: Result) -> None:
    """Write a saved result's report and say where it is. No fault in that may make the run a failure."""
    try:
        path = result.report()
    except Exception as error:
        retry = f"The result is whole; `polscale report {result.folder}` tries again."
        click.echo(f"Warning: the report could not be written ({error}). {retry}", err=True)
    else:
        click.echo(f"Report: {path}")


def _option(parameter: inspect.Parameter, hint: Any, text: str, required: bool) -> click.Option:
    name, default = flag(parameter.name), parameter.default
    kinds = [hint] if get_origin(hint) in (None, Literal, Sequence) else list(get_args(hint))
    kinds = [kind for kind in kinds if kind is not type(None)]
    if kinds == [bool]:
        names = name if default is False else f"{name}/--no-{name[2:]}"
        return click.Option([names], is_flag=True, default=default, show_default=bool(default), help=text)
    settings: dict[str, Any] = {"required": True} if required else {"default": default, "show_default": True}
    if get_origin(kinds[0]) is Literal:
        settings["type"] = click.Choice(get_args(kinds[0]), case_sensitive=False)
    elif get_origin(kinds[0]) is Sequence:
        settings |= {"type": str, "multiple": True}
    else:
        settings["type"] = kinds[0] if kinds in ([int], [float]) else str
    return click.Option([name], help=text, metavar=METAVARS.get(parameter.name), **settings)
