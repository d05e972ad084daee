"""What the benchmarks share: the public data, a stopwatch, and a whole process's cost."""

import os
import resource
import shutil
import subprocess
import sys
import time
from collections.abc import Callable
from pathlib import Path
from typing import Any, NamedTuple

DATA = Path(os.environ.get("POLSCALE_TEST_DATA", Path(__file__).parents[2] / "shared" / "data"))
WORK = Path(os.environ.get("POLSCALE_BENCH_WORK", "runs/bench")).resolve()
POLSCALE = Path(sys.executable).with_name("polscale")
RSCRIPT = shutil.which("Rscript", path=POLSCALE.parent) or shutil.which("Rscript")


class Cost(NamedTuple):
    wall: float
    cpu: float
    peak_gb: float | None = None

    def __str__(self) -> str:
        memory = "" if self.peak_gb is None else f", peak {self.peak_gb:.2f} GB"
        return f"{self.wall:.2f} s wall, {self.cpu:.2f} s CPU{memory}"


def timed(function: Callable[..., Any], *args: Any, **options: Any) -> tuple[Any, Cost]:
    """Call a function in this process, and return its value and its cost."""
    wall, cpu = time.perf_counter(), time.process_time()
    value = function(*args, **options)
    return value, Cost(time.perf_counter() - wall, time.process_time() - cpu)


def timed_process(*command: object) -> Cost:
    """Run a command to its end, start-up included. The peak is that of its largest process."""
    # A child's peak memory starts at its parent's, so a small process goes in between.
    report = subprocess.run(
        [sys.executable, __file__, *map(str, command)], stdout=subprocess.PIPE, check=True
    )
    return Cost(*map(float, report.stdout.split()))


if __name__ == "__main__":
    start = time.perf_counter()
    subprocess.run(sys.argv[1:], stdout=subprocess.DEVNULL, check=True)
    usage = resource.getrusage(resource.RUSAGE_CHILDREN)
    peak = usage.ru_maxrss / (1e9 if sys.platform == "darwin" else 1e6)
    print(time.perf_counter() - start, usage.ru_utime + usage.ru_stime, peak)
