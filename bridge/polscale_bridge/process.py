"""R in a process of its own, which is started on first use and kept for later calls.

Compiled R code, Wordfish for one, never looks for Ctrl-C, and a failed allocation there aborts the
process. A separate process can be ended at once, and its crash becomes an error message.
"""

import atexit
import os
import pickle
import shutil
import subprocess
import sys
import tempfile
import threading
import time
from collections.abc import Mapping
from contextlib import suppress

from polscale_bridge import session
from polscale_bridge.errors import RError

SERVE = "import sys, polscale_bridge.process as process; process.serve(int(sys.argv[1]), sys.argv[2])"


class RProcess:
    def __init__(self, environment: Mapping[str, str]) -> None:
        self._log = tempfile.TemporaryFile()  # noqa: SIM115
        self._temporary = tempfile.mkdtemp(prefix="polscale-r-")  # An R that is killed leaves its own behind.
        self._process = subprocess.Popen(
            [sys.executable, "-P", "-c", SERVE, str(os.getpid()), self._temporary],
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            stderr=self._log,
            env={**environment, "TMPDIR": self._temporary},
            start_new_session=True,  # Ctrl-C at a prompt is not meant for an idle R.
        )

    @property
    def is_alive(self) -> bool:
        return self._process.poll() is None

    def run(self, request: session.Request) -> session.Reply:
        assert self._process.stdin and self._process.stdout
        try:
            pickle.dump(request, self._process.stdin)
            self._process.stdin.flush()
            return pickle.load(self._process.stdout)
        except (EOFError, OSError, pickle.UnpicklingError) as error:
            self._log.seek(0)
            last_words = self._log.read().decode("utf-8", "replace").strip().splitlines()[-1:]
            self.close()
            reason = last_words[0] if last_words else "it may have run out of memory"
            raise RError(f"R stopped unexpectedly ({reason})") from error
        except BaseException:
            self.close()
            raise

    def close(self) -> None:
        with suppress(OSError), self._process:
            self._process.kill()
        self._log.close()
        shutil.rmtree(self._temporary, ignore_errors=True)


# Kept by process id, so that a forked copy of this process never talks to its parent's R.
_running: dict[int, RProcess] = {}
_lock = threading.Lock()


def run(request: session.Request, environment: Mapping[str, str]) -> session.Reply:
    with _lock:
        process = _running.get(os.getpid())
        if process is None or not process.is_alive:
            stop()
            process = _running[os.getpid()] = RProcess(environment)
        return process.run(request)


@atexit.register
def stop() -> None:
    """End this process's R, if it has one."""
    if process := _running.pop(os.getpid(), None):
        process.close()


def serve(caller: int, temporary: str) -> None:
    """Answer requests until the caller goes away. Whatever R prints goes to the log."""
    if os.name == "posix":
        threading.Thread(target=_end_with, args=[caller, temporary], daemon=True).start()
    requests, replies = os.fdopen(os.dup(0), "rb"), os.fdopen(os.dup(1), "wb")
    os.dup2(os.open(os.devnull, os.O_RDONLY), 0)
    os.dup2(2, 1)
    while requests.peek(1):
        pickle.dump(session.run(pickle.load(requests)), replies)
        replies.flush()
    _leave(temporary)


def _end_with(caller: int, temporary: str) -> None:
    """A caller that is killed cannot end R, which may have hours of its request still to do."""
    while os.getppid() == caller:
        time.sleep(0.2)
    _leave(temporary)


def _leave(temporary: str) -> None:
    shutil.rmtree(temporary, ignore_errors=True)
    os._exit(0)
