"""Reading a public function's options, however the shell, Python or R gave them."""

import os
from collections.abc import Mapping
from typing import Any

# Data and destinations, which run.json records in other ways.
NOT_SETTINGS = ("source", "documents", "out", "overwrite")


def several(value: Any) -> list[str]:
    """An option that repeats, which Python and R callers may also give as one value."""
    if value is None:
        return []
    single = isinstance(value, str | os.PathLike | int | float)
    return [str(item) for item in ([value] if single else value)]


def settings_of(arguments: Mapping[str, Any], **resolved: Any) -> dict[str, Any]:
    """A function's options, for run.json, from its `locals()`."""
    settings = {name: value for name, value in arguments.items() if name not in NOT_SETTINGS}
    if address := getattr(settings.get("scheduler"), "scheduler_address", None):
        settings["scheduler"] = address  # A result must not keep a cluster alive.
    return settings | resolved
