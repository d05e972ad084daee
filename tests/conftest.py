import os
import signal
import tempfile
import threading
from contextlib import contextmanager, suppress
from pathlib import Path

import pytest
from click.testing import CliRunner
from hypothesis import settings

from polscale.cli import main

settings.register_profile("seeded", derandomize=True, deadline=None, max_examples=50, database=None)
settings.load_profile("seeded")


@pytest.fixture(scope="session")
def data():
    """The folder of public data, which is not part of the project."""
    folder = Path(os.environ.get("POLSCALE_TEST_DATA", Path(__file__).parents[2] / "shared" / "data"))
    if not folder.is_dir():
        pytest.skip("the public test data is absent; point POLSCALE_TEST_DATA at it")
    return folder


@pytest.fixture(scope="session")
def shell():
    """Runs `polscale ...`. Anything that a user would see as a traceback fails the test."""
    return lambda *words: CliRunner().invoke(main, [str(word) for word in words], catch_exceptions=False)


class Scheduler:
    """A real Dask scheduler on this machine, with two worker processes that are replaced when they die."""

    def __init__(self, cluster, client):
        self.address, self.client = cluster.scheduler_address, client

    @contextmanager
    def kill_one_midway(self, after=1):
        """Kill a worker in the middle of a task, once `after` tasks of the block have been started."""
        from distributed import WorkerPlugin

        class Fatal(WorkerPlugin):
            doomed = None

            def setup(self, worker):
                self.tasks = worker.state.tasks

            def transition(self, key, start, finish, **_):
                if key == self.doomed:  # However quick the task was, its value is never delivered.
                    os.kill(os.getpid(), signal.SIGKILL)
                if finish == "executing" and self.tasks[key].dependencies:
                    (started / key).touch()
                    with suppress(FileExistsError):
                        if len(list(started.iterdir())) > after:
                            (started / "killed").touch(exist_ok=False)
                            self.doomed = key
                            threading.Timer(0.05, os.kill, (os.getpid(), signal.SIGKILL)).start()

        with tempfile.TemporaryDirectory() as folder:
            started = Path(folder)
            self.client.wait_for_workers(2)
            self.client.register_plugin(Fatal(), "fatal")
            try:
                yield
            finally:
                self.client.wait_for_workers(2)
                self.client.unregister_worker_plugin("fatal")
            assert (started / "killed").exists(), "the block ran too few tasks for a worker to be killed"


@pytest.fixture(scope="session")
def scheduler():
    distributed = pytest.importorskip("distributed")
    settings = {
        "host": "127.0.0.1",
        "dashboard_address": "127.0.0.1:0",
        "memory_limit": 0,
        "silence_logs": "CRITICAL",
    }
    with (
        distributed.LocalCluster(n_workers=2, threads_per_worker=2, **settings) as cluster,
        distributed.Client(cluster, set_as_default=False) as client,
    ):
        yield Scheduler(cluster, client)
