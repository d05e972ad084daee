"""Every command from the shell, Python and R, on a small input, a usual one and ten times that.

Each is a whole process on one thread, start-up included. Name commands or interfaces to run only those:

    python benchmarks/bench_commands.py "ideal fit" export shell
"""

import os

os.environ |= {"OMP_NUM_THREADS": "1", "MKL_NUM_THREADS": "1", "TOKENIZERS_PARALLELISM": "false"}

import json
import logging
import sys
import tempfile
from collections.abc import Callable
from pathlib import Path

from cases import CASES, Call, Case
from measure import POLSCALE, RSCRIPT, Cost, timed_process

from polscale.core.errors import flag

HERE = Path(__file__).parent


def in_shell(case: Case, call: Call, scratch: Path) -> Cost:
    """With its report, as the shell writes by default."""
    writes = {"out": "result"} if case.writes is None else case.writes
    words = [*case.command.split(), *call.inputs.values(), "--quiet"]
    for key, value in (call.options | _within(scratch, writes)).items():
        words += [
            word for item in (value if isinstance(value, list) else [value]) for word in (flag(key), item)
        ]
    return timed_process(POLSCALE, *words)


def in_python(case: Case, call: Call, scratch: Path) -> Cost:
    return timed_process(sys.executable, HERE / "call.py", _described(case, call, scratch))


def in_r(case: Case, call: Call, scratch: Path) -> Cost:
    return timed_process(RSCRIPT, HERE / "call.R", _described(case, call, scratch))


def _described(case: Case, call: Call, scratch: Path) -> str:
    frames = [key for key, path in call.inputs.items() if path.suffix == ".parquet"]
    options = call.inputs | call.options | _within(scratch, case.writes or {})
    return json.dumps({"name": case.function, "frames": frames, "options": options}, default=str)


def _within(folder: Path, names: dict[str, str]) -> dict[str, Path]:
    return {option: folder / name for option, name in names.items()}


def measure_case(case: Case, interfaces: list[Callable[[Case, Call, Path], Cost]]) -> list[list[Cost]]:
    """Each interface's cost at each size."""

    def once(run: Callable[[Case, Call, Path], Cost], size: int) -> Cost:
        with tempfile.TemporaryDirectory() as scratch:
            return run(case, case.call(size), Path(scratch))

    print(f"Timing {case.command}", file=sys.stderr)
    return [[once(run, size) for size in case.sizes] for run in interfaces]


def start_up() -> None:
    for name, *command in (
        ("polscale --help", POLSCALE, "--help"),
        ("polscale ideal fit --help", POLSCALE, "ideal", "fit", "--help"),
        ("polscale doctor", POLSCALE, "doctor"),
        ("import polscale", sys.executable, "-c", "import polscale"),
        ("library(polscale)", RSCRIPT, "-e", "library(polscale)"),
        ("polscale_available()", RSCRIPT, "-e", "polscale::polscale_available()"),
    ):
        if command[0]:
            print(f"`{name}`: {timed_process(*command)}", flush=True)
    with tempfile.TemporaryDirectory() as scratch:
        print(f"`polscale demo`: {timed_process(POLSCALE, 'demo', '--quiet', '--out', scratch)}")


def main(chosen: list[str]) -> None:
    interfaces = {"shell": in_shell, "python": in_python} | ({"r": in_r} if RSCRIPT else {})
    commands = [word for word in chosen if word not in interfaces]
    interfaces = {name: run for name, run in interfaces.items() if name in chosen} or interfaces
    if not commands or "start-up" in commands:
        start_up()
    cases = [case for case in CASES if case.command in commands or not commands]
    costs = [measure_case(case, list(interfaces.values())) for case in cases]
    for title, shown in (("CPU seconds", "{0.cpu:.1f}"), ("Peak memory, GB", "{0.peak_gb:.1f}")):
        print(f"\n{title}\n\n| Command | Inputs | {' | '.join(map(str.title, interfaces))} |")
        print("|---" * (2 + len(interfaces)) + "|")
        for case, by_interface in zip(cases, costs, strict=True):
            sizes = " / ".join(map("{:,}".format, case.sizes))
            cells = (" / ".join(map(shown.format, by_size)) for by_size in by_interface)
            print(f"| `{case.command}` | {sizes} {case.unit} | {' | '.join(cells)} |")


if __name__ == "__main__":
    logging.getLogger("polscale").setLevel(logging.WARNING)
    main(sys.argv[1:])
