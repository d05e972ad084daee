"""The help of the public functions' parameters, which the shell, R and the manual all read."""

import inspect
import re
import textwrap
from collections.abc import Callable, Mapping
from typing import Any, TypeVar

Function = TypeVar("Function", bound=Callable[..., Any])

COMMON = {
    "out": "The folder for the result.",
    "overwrite": "Replace an earlier result in that folder.",
    "seed": "The seed of every random choice.",
    "device": "auto, cpu, cuda or cuda:N.",
    "jobs": "The number of cores to use. By default, all.",
    "scheduler": "Run the parallel work on a Dask cluster: its scheduler's address, or its scheduler file.",
}


def read_help(function: Callable[..., Any]) -> tuple[str, dict[str, str]]:
    """A docstring's description, and its entries under `Args:` by parameter."""
    description, _, entries = inspect.cleandoc(function.__doc__ or "").partition("\nArgs:\n")
    found = re.findall(r"^    (\w+): (.*(?:\n {8}.*)*)", entries, re.MULTILINE)
    return description.strip(), {name: " ".join(text.split()) for name, text in found}


def with_help(*shared: Mapping[str, str]) -> Callable[[Function], Function]:
    """Explain each parameter that a docstring leaves out, from the first of `shared` or COMMON to have it."""

    def complete(function: Function) -> Function:
        description, own = read_help(function)
        lines = [description, "", "Args:"]
        for name in inspect.signature(function).parameters:
            text = next(group[name] for group in (own, *shared, COMMON) if name in group)
            entry = f"    {name}: {' '.join(text.split())}"
            lines += textwrap.wrap(
                entry, 106, subsequent_indent=" " * 8, break_on_hyphens=False, break_long_words=False
            )
        function.__doc__ = "\n".join(lines)
        return function

    return complete
