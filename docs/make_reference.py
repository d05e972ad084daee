"""Write commands.md from the commands themselves. `make reference` runs this, and a test checks the page."""

import re
from collections.abc import Iterator
from pathlib import Path

import click

from polscale.cli import main

PAGE = Path(__file__).with_name("commands.md")
INTRODUCTION = """# Command reference

`polscale COMMAND --help` prints the same text. An option marked ... can be repeated.

`polscale GROUP VERB` is `polscale.GROUP_VERB()` in Python, where `--min-count 5` is `min_count=5`,
`--no-damp` is `damp=False`, a repeated option is a list and `out` is optional. `report` and `plot` are
`write_report()` and `write_figure()`. [R](r.md#functions) takes the same options.

These options mean the same wherever a command lists them.

| Option | Meaning |
|---|---|
| `--out PATH` | The folder for the [result](results.md) |
| `--overwrite` | Replace an earlier result in that folder |
| `--no-report` | Do not write [report.html](reports.md) there |
| `--quiet` | Show no progress |
| `--seed N` | The seed of every random choice, 0 by default |
| `--jobs N` | The number of cores to use, by default all |
| `--device NAME` | `auto` (the default), `cpu`, `cuda` or `cuda:N` |
| `--scheduler ADDRESS` | Run the parallel work on a [Dask cluster](clusters.md) |
"""
SHARED = {"out", "overwrite", "report", "quiet", "seed", "jobs", "device", "scheduler"}


def commands(group: click.Group = main, path: str = "") -> Iterator[tuple[str, click.Command]]:
    context = click.Context(group)
    for name in getattr(group, "commands", None) or group.list_commands(context):
        command = group.get_command(context, name)
        if isinstance(command, click.Group):
            yield from commands(command, f"{name} ")
        else:
            yield path + name, command


def as_markdown(text: str) -> str:
    text = re.sub(r"(?<![`\w-])--[a-z][a-z-]*", r"`\g<0>`", " ".join(text.split()))
    return re.sub(r"`[^`]*`|[*<~]", lambda found: found[0] if found[0][1:] else "\\" + found[0], text)


def spelling(option: click.Option) -> str:
    if option.is_flag:
        return (option.secondary_opts if option.default is True else option.opts)[0]
    if isinstance(option.type, click.Choice):
        return f"{option.opts[0]} {'|'.join(option.type.choices)}"
    return (
        f"{option.opts[0]} {option.metavar or {'integer': 'N', 'float': 'X'}.get(option.type.name, 'TEXT')}"
    )


def row(option: click.Option) -> str:
    default = option.default
    if option.required:
        default = "required"
    elif option.is_flag and default is True:
        default = "on"
    elif option.is_flag or default is None:
        default = ""
    elif isinstance(default, tuple):
        default = ", ".join(default)
    name = "/".join(option.opts + option.secondary_opts) if option.is_flag else spelling(option)
    cells = [f"`{name}`" + " ..." * option.multiple, str(default), as_markdown(option.help)]
    return "| " + " | ".join(cell.replace("|", r"\|") for cell in cells) + " |"


def section(name: str, command: click.Command) -> str:
    options = [option for option in command.params if isinstance(option, click.Option)]
    # What `export` and `demo` write is no result folder.
    shared = SHARED - ({"out", "overwrite"} if name in ("export", "demo") else set())
    words = [argument.metavar for argument in command.params if argument not in options]
    words += [spelling(option) for option in options if option.required]
    words += [f"[{spelling(option)}]" for option in options if option.name in shared and not option.required]
    own = [row(option) for option in options if option.name not in shared]
    parts = [
        f"## {name}",
        "    " + " ".join(["polscale", name, *words, *["[OPTIONS]"] * bool(own)]),
        *map(as_markdown, command.help.split("\n\n")),
        *["\n".join(["| Option | Default | Meaning |", "|---|---|---|", *own])] * bool(own),
    ]
    return "\n\n".join(parts) + "\n"


def reference() -> str:
    found = dict(commands())
    index = ", ".join(f"[`{name}`](#{name.replace(' ', '-')})" for name in found)
    return "\n".join([INTRODUCTION, f"The commands: {index}.\n", *map(section, found, found.values())])


if __name__ == "__main__":
    PAGE.write_text(reference(), encoding="utf-8")
