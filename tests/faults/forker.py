"""Runs `polscale` commands with a fault, each in a fork of this process, so that torch is imported once.

A request is a line of JSON on standard input, and its answer a line on standard output. A "step" is anything
that creates, renames or deletes a name in the command's folder, as Python's audit events report it.
"""

import atexit
import ctypes
import json
import os
import resource
import signal
import sys
import tempfile
import threading
import time
import traceback
from contextlib import redirect_stdout, suppress

import psutil

from polscale.cli import main
from polscale.cli import run as run_shell
from polscale.core.store import files

PR_SET_CHILD_SUBREAPER = 36
# Each event, and which of its arguments is the name that it changes.
STEPS = {"open": 0, "os.mkdir": 0, "os.rename": 1, "os.link": 1, "os.remove": 0, "os.rmdir": 0, "exchange": 0}
exchange = files.exchange


def send(name, process):
    """A terminal's Ctrl-C reaches the workers too. The other signals are for the command alone."""
    (os.killpg if name == "SIGINT" else os.kill)(process, getattr(signal, name))


def watch(request, steps):
    def hook(event, arguments):
        if event not in STEPS or (event == "open" and not arguments[2] & os.O_CREAT) or os.getpid() != own:
            return
        name = str(arguments[STEPS[event]])
        if name.startswith(request["folder"]) or not os.path.isabs(name):  # noqa: PTH117
            steps.append([event, name.removeprefix(request["folder"] + "/")])
            os.write(3, json.dumps(steps[-1]).encode() + b"\n")
            if len(steps) - 1 == request.get("step"):
                send(request["signal"], own)

    def audited(first, second):
        sys.audit("exchange", second)
        return request.get("exchange", True) and exchange(first, second)

    own, files.exchange = os.getpid(), audited
    sys.addaudithook(hook)


def be_the_command(request, output, steps):
    os.setsid()
    os.dup2(os.open(os.devnull, os.O_RDWR), 0)
    for source, target in ((0, 1), (output, 2), (steps, 3)):
        os.dup2(source, target)
    os.chdir(request["folder"])
    os.environ["TMPDIR"] = tempfile.tempdir = request["temporary"]
    if "file_size" in request:
        resource.setrlimit(resource.RLIMIT_FSIZE, (request["file_size"],) * 2)
    code = 1
    try:
        watch(request, [])
        sys.argv = ["polscale", *request["words"]]
        run_shell()
    except SystemExit as leaving:
        code = leaving.code
    except BaseException:
        traceback.print_exc()
    finally:
        # All that leaving Python does, short of unloading torch.
        with suppress(BaseException):
            threading._shutdown()
            atexit._run_exitfuncs()
            sys.stderr.flush()
        os._exit(code if isinstance(code, int) else 1)


def survivors(patience=5):
    """The processes that outlive the command. They are this one's to end, as their new parent."""
    alive = psutil.wait_procs(psutil.Process().children(recursive=True), patience)[1]
    names = []
    for process in alive:
        with suppress(psutil.Error):
            names.append(" ".join(process.cmdline()))
            process.kill()
    return names


def run(request, alone=True):
    pipes, start = [os.pipe(), os.pipe()], time.monotonic()
    if not (child := os.fork()):
        be_the_command(request, pipes[0][1], pipes[1][1])
    for _, end in pipes:
        os.close(end)
    said, answer = [b"", b""], {}

    def listen():
        for number, (end, _) in enumerate(pipes):
            os.set_blocking(end, False)
            with suppress(BlockingIOError):
                while chunk := os.read(end, 1 << 16):
                    said[number] += chunk

    while True:
        listen()
        ended, status = os.waitpid(child, os.WNOHANG | os.WUNTRACED)
        if ended and os.WIFSTOPPED(status):
            answer["rival"] = run(request["rival"], alone=False)
            os.kill(child, signal.SIGCONT)
        elif ended:
            break
        elif time.monotonic() - start > request.get("seconds", float("inf")):
            send(request["signal"], child)
            del request["seconds"]
        elif time.monotonic() - start > 60:
            send("SIGKILL", child)
        time.sleep(0.002)
    answer |= {"code": os.waitstatus_to_exitcode(status), "seconds": time.monotonic() - start}
    answer["survivors"] = survivors() if alone else []
    listen()
    for end, _ in pipes:
        os.close(end)
    steps = [json.loads(line) for line in said[1].splitlines()]
    return answer | {"said": said[0].decode(errors="replace"), "steps": steps}


def rehearse(request):
    """Run a command in this process, which leaves its imports and compiled code to the forks."""
    os.chdir(request["folder"])
    if "regress" in request["words"]:  # Its pool of threads, once started, would not survive a fork.
        import pyfixest.estimation  # noqa: F401

        return {}
    with redirect_stdout(sys.stderr), suppress(Exception):  # The first fork reports any failure.
        main(request["words"], standalone_mode=False)
    return {}


if __name__ == "__main__":
    ctypes.CDLL(None).prctl(PR_SET_CHILD_SUBREAPER, 1, 0, 0, 0)
    signal.signal(signal.SIGINT, signal.default_int_handler)  # A background job starts with it ignored.
    for line in sys.stdin:
        asked = json.loads(line)
        print(json.dumps(rehearse(asked) if asked.get("rehearse") else run(asked)), flush=True)
