"""The device, and the number format in which an encoder's matrix products run there."""

import os
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from importlib.metadata import version
from typing import Any, Literal, TypeAlias

from polscale.core.device import choose_device, torch_threads
from polscale.core.errors import InputError, check_range
from polscale.core.executor import on_worker

Precision: TypeAlias = Literal["auto", "float32", "bfloat16"]

# oneDNN and torch each keep a kernel for every shape of batch, up to 1,024, and memory creeps as they fill.
# Both read these at first use.
KERNEL_CACHES = {"ONEDNN_PRIMITIVE_CACHE_CAPACITY": "64", "LRU_CACHE_CAPACITY": "64"}


@dataclass(frozen=True)
class Hardware:
    device: str
    precision: str
    jobs: int | None = None
    engine: str = ""

    @property
    def gpu(self) -> bool:
        return self.device != "cpu"

    @property
    def dtype(self) -> Any:
        import torch

        return getattr(torch, self.precision)

    @property
    def identity(self) -> str:
        """What results depend on, which the number of threads and the choice among GPUs are not."""
        return f"{self.device.partition(':')[0]} {self.precision} {self.engine}"

    def record(self) -> dict[str, str]:
        """For run.json."""
        return {"device": self.device, "precision": self.precision, "engine": self.engine}

    def autocast(self) -> Any:
        import torch

        return torch.autocast("cuda" if self.gpu else "cpu", self.dtype, enabled=self.precision != "float32")

    @contextmanager
    def running(self) -> Iterator[None]:
        """Ready this process, which may be any of a cluster's workers, to run models."""
        import torch

        choose_device(self.device)
        for name, capacity in KERNEL_CACHES.items():
            os.environ.setdefault(name, capacity)
        try:
            with torch_threads(self.jobs):
                yield
        except torch.OutOfMemoryError as error:
            raise InputError(
                f"The GPU ({self.device}) ran out of memory. Stop whatever else is using it, or choose "
                "another --device."
            ) from error

    def __str__(self) -> str:
        return f"{self.device} in {self.precision}"


def choose_hardware(device: str, precision: str, jobs: int | None = None) -> Hardware:
    """Settle `auto` where the models will run, since a cluster's login node may have no GPU."""
    if precision not in ("auto", "float32", "bfloat16"):
        raise InputError(f'--precision must be auto, float32 or bfloat16; it is "{precision}".')
    check_range(1, jobs=1 if jobs is None else jobs)
    return on_worker(_settle, device, precision, jobs)


def _settle(device: str, precision: str, jobs: int | None) -> Hardware:
    """`auto` takes 16 bits only where the chip has them, since emulating them is slower than float32."""
    import torch

    chosen = choose_device(device)
    if precision == "auto" and chosen.type == "cuda":
        precision = "bfloat16" if torch.cuda.get_device_capability(chosen)[0] >= 8 else "float16"
    elif precision == "auto":
        native = torch.backends.mkldnn.is_available() and torch.cpu._is_avx512_bf16_supported()
        precision = "bfloat16" if native else "float32"
    return Hardware(str(chosen), precision, jobs, installed_engine())


def installed_engine() -> str:
    return ", ".join(f"{name} {version(name)}" for name in ("torch", "transformers"))
