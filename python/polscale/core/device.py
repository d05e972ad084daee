"""Where torch runs, and whether a job fits in memory."""

from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import TYPE_CHECKING

import psutil

from polscale.core.errors import InputError
from polscale.core.executor import count_jobs, worker_cores

if TYPE_CHECKING:
    import torch

# Linux's control groups, and the file that holds a group's memory limit in their versions 2 and 1.
OWN_GROUPS, ALL_GROUPS = Path("/proc/self/cgroup"), Path("/sys/fs/cgroup")
LIMIT_FILES = {"": "memory.max", "memory": "memory.limit_in_bytes"}


def choose_device(name: str) -> "torch.device":
    """Resolve `auto`, `cpu`, `cuda` or `cuda:N`."""
    import torch

    gpus = [f"cuda:{index}" for index in range(torch.cuda.device_count())]
    choices = ["auto", "cpu", *(["cuda", *gpus] if gpus else [])]
    name = name.strip().lower()
    if name not in choices:
        raise InputError(f'There is no device "{name}" here. Pass --device with one of {", ".join(choices)}.')
    if name == "auto":
        name = "cuda" if gpus else "cpu"
    return torch.device(name)


def torch_jobs(device: str, jobs: int | None) -> int | None:
    """How many of torch's tasks this machine runs at once: one, where they would share a GPU."""
    return jobs if choose_device(device).type == "cpu" else 1


@contextmanager
def torch_threads(jobs: int | None) -> Iterator[None]:
    """Hold torch to `jobs` CPU threads inside the block. None is a worker's cores, or torch's own choice."""
    import torch

    before = torch.get_num_threads()
    torch.set_num_threads((worker_cores.get() or before) if jobs is None else count_jobs(jobs))
    try:
        yield
    finally:
        torch.set_num_threads(before)


def free_memory() -> int:
    """The bytes that can still be had: on the machine, and within any limit of a batch job or container."""
    free = [psutil.virtual_memory().available]
    with suppress(OSError):
        for line in OWN_GROUPS.read_text().splitlines():
            _, controller, group = line.split(":", 2)
            if name := LIMIT_FILES.get(controller):
                for path in (Path(group), *Path(group).parents):
                    with suppress(OSError, ValueError):  # A group with no limit says "max".
                        limit = int(Path(f"{ALL_GROUPS}/{controller}{path}/{name}").read_text())
                        free.append(max(0, limit - psutil.Process().memory_info().rss))
    return min(free)


def check_memory(needed: float, job: str, remedy: str) -> None:
    """Refuse a job that needs more bytes than are free, before it allocates them."""
    free = free_memory()
    if needed > free:
        raise InputError(
            f"{job} needs about {needed / 1e9:,.1f} GB and {free / 1e9:,.1f} GB is free. {remedy}"
        )
