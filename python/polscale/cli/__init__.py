"""The `polscale` command."""

import gc
import importlib
import os
import signal
import sys
import threading
import warnings
from typing import Any

import click

from polscale.core.errors import PolscaleError

# Each lives in the module of its name, which loads only when called, so that --help is instant.
COMMANDS = {
    "inspect": "Show what a fit would read, drop and keep.",
    "ideal": "Speakers' positions over time (TV-TBIP).",
    "scale": "Documents and topics on one scale (Wordfish and sLDA).",
    "hearings": "Hearing transcripts to attributed sentences.",
    "evidence": "Who reaches for evidence.",
    "report": "Write a result's report as one HTML file.",
    "plot": "Save one of a result's figures.",
    "export": "Write a result's tables as CSV or xlsx.",
    "demo": "Run the methods on example data.",
    "doctor": "Check the installation and say how to mend it.",
}


class Main(click.Group):
    def list_commands(self, ctx: click.Context) -> list[str]:
        return list(COMMANDS)

    def get_command(self, ctx: click.Context, cmd_name: str) -> click.Command | None:
        if cmd_name not in COMMANDS:
            return None
        return getattr(importlib.import_module(f"polscale.cli.{cmd_name}"), cmd_name)

    def format_commands(self, ctx: click.Context, formatter: click.HelpFormatter) -> None:
        with formatter.section("Commands"):
            formatter.write_dl(list(COMMANDS.items()))

    def invoke(self, ctx: click.Context) -> Any:
        with warnings.catch_warnings():
            warnings.showwarning = lambda message, *_, **__: click.echo(f"Warning: {message}", err=True)
            try:
                return super().invoke(ctx)
            except BrokenPipeError:
                raise
            except (PolscaleError, OSError) as error:
                raise click.ClickException(str(error)) from error


@click.group(cls=Main, context_settings={"help_option_names": ["-h", "--help"], "max_content_width": 110})
@click.version_option(package_name="polscale")
def main() -> None:
    """Measure political text."""


def run() -> None:
    """The program itself, which unlike a call of `main` may set up the whole process."""
    # A batch system's time limit then tidies up as Ctrl-C does.
    signal.signal(signal.SIGTERM, _stop)
    sys.unraisablehook = _repeat_if_swallowed
    # Importing torch makes a million lasting objects, which the collector would walk again and again.
    gc.set_threshold(200_000, 20, 20)
    try:
        main()
    finally:
        gc.freeze()
        for number in (signal.SIGINT, signal.SIGTERM):  # An exception in an exit hook prints a traceback.
            signal.signal(number, signal.SIG_DFL)


def _stop(number: int, _: object) -> None:
    click.echo("\nStopped.", err=True)
    sys.exit(128 + number)


def _repeat_if_swallowed(unraisable: Any) -> None:
    """Python ignores a signal's exception that lands in a finaliser, and the command would carry on."""
    number = {KeyboardInterrupt: signal.SIGINT, SystemExit: signal.SIGTERM}.get(unraisable.exc_type)
    if number is None:
        sys.__unraisablehook__(unraisable)
    else:
        threading.Timer(0.01, os.kill, (os.getpid(), number)).start()
