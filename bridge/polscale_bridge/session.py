"""R inside this process, through rpy2. Requests and replies are Arrow streams, as bytes."""

import ctypes
import logging
import os
import signal
import threading
import warnings
from collections.abc import Iterator
from contextlib import contextmanager
from functools import cache
from pathlib import Path
from typing import Any, NamedTuple

WORKERS = Path(__file__).with_name("r")


class Request(NamedTuple):
    worker: str
    streams: dict[str, bytes]


class Reply(NamedTuple):
    streams: dict[str, bytes]
    warnings: list[str]
    error: str | None


def is_hosted() -> bool:
    """Whether Python was started by R, through reticulate, and may call back into it from here.

    R ends the session when called off its main thread, and rpy2 inside reticulate hangs on Windows.
    """
    return (
        f"PID={os.getpid()}:NAME=reticulate" in os.environ.get("R_SESSION_INITIALIZED", "").replace('"', "")
        and os.name != "nt"
        and threading.current_thread() is threading.main_thread()
    )


def library_paths() -> list[str]:
    """The folders in which this session looks for packages."""
    return list(_rinterface().baseenv[".libPaths"]())


def run(request: Request) -> Reply:
    r = _rinterface()
    # Only now: before R, numpy would load the system's C++ library, which is too old for a conda R.
    import numpy as np

    streams = [r.ByteSexpVector.from_memoryview(memoryview(stream)) for stream in request.streams.values()]
    names, values, notes, error, interrupted = _workers()["respond"](
        r.StrSexpVector([request.worker]), r.StrSexpVector(list(request.streams)), r.ListSexpVector(streams)
    )
    if interrupted[0]:
        raise KeyboardInterrupt
    replies = {name: np.asarray(value).tobytes() for name, value in zip(names, values, strict=True)}
    return Reply(replies, list(notes), error[0] if len(error) else None)


@cache
def _rinterface() -> Any:
    # rpy2 remarks on falling back to its ABI mode and on joining a running R. Neither is a problem.
    logging.getLogger("rpy2").setLevel(logging.ERROR)
    from rpy2 import rinterface
    from rpy2.rinterface_lib import embedded

    if not (is_hosted() or embedded.isinitialized()):
        embedded.set_initoptions(("polscale", "--quiet", "--no-save", "--no-restore"))  # type: ignore[arg-type]
    with warnings.catch_warnings(), _keeping_interrupts():
        warnings.simplefilter("ignore")
        rinterface.initr(interactive=False)
    return rinterface


@contextmanager
def _keeping_interrupts() -> Iterator[None]:
    """Undo rpy2's taking over of Ctrl-C, after which a host R would never hear of it again.

    reticulate has a handler at each level: Python's, and one in C that the signal module cannot see.
    """
    get_handler = ctypes.PYFUNCTYPE(ctypes.c_void_p, ctypes.c_int)(("PyOS_getsig", ctypes.pythonapi))
    set_handler = ctypes.PYFUNCTYPE(ctypes.c_void_p, ctypes.c_int, ctypes.c_void_p)(
        ("PyOS_setsig", ctypes.pythonapi)
    )
    in_python, in_c = signal.getsignal(signal.SIGINT), get_handler(signal.SIGINT)
    try:
        yield
    finally:
        if in_python is not None:
            signal.signal(signal.SIGINT, in_python)
        set_handler(signal.SIGINT, in_c)


@cache
def _workers() -> Any:
    """The functions in r/, in an environment that nothing in the user's workspace can mask."""
    r = _rinterface()
    workers = r.baseenv["new.env"](parent=r.baseenv)
    for path in sorted(WORKERS.glob("*.R")):
        r.baseenv["sys.source"](r.StrSexpVector([str(path)]), workers)
    return workers
