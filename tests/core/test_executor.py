import json
import os
import socket
import time
from functools import partial

import numpy as np
import pytest

from polscale import InputError, WorkerError
from polscale.core.checkpoints import run_remembered
from polscale.core.executor import check_shared, cluster, on_cluster, on_worker, run_tasks
from polscale.core.progress import log
from polscale.core.store import Workspace


def test_a_cluster_gives_values_in_order_from_both_workers(scheduler):
    def slow_first(table, number):
        time.sleep(0.3 if number == 0 else 0.02)
        return table[number], os.getpid()

    table = np.arange(3_000_000)  # Large, which would keep Dask's own placement on one worker.
    scheduler.client.wait_for_workers(2)
    with cluster(scheduler.address):
        values, workers = zip(*run_tasks(partial(slow_first, table), iter(range(12)), 1), strict=True)
        assert on_worker(os.getpid) in workers
        assert set(run_tasks(lambda _: os.getpid(), range(3), 2, threads=True)) == {os.getpid()}
    assert list(values) == list(range(12))
    assert len(set(workers) - {os.getpid()}) == 2
    assert not on_cluster()


def test_a_killed_workers_task_is_run_again(scheduler):
    with scheduler.kill_one_midway(after=3), cluster(scheduler.address):
        assert list(run_tasks(lambda number: number**2, range(10), 1)) == [n**2 for n in range(10)]


def test_a_tasks_own_error_comes_back_as_it_is(scheduler):
    def refuse(error):
        raise error

    with cluster(scheduler.address):
        for error in (InputError("row 3"), FileNotFoundError("a.txt")):
            with pytest.raises(type(error), match=str(error)):
                on_worker(refuse, error)


def test_a_scheduler_file_names_the_cluster(scheduler, tmp_path):
    (tmp_path / "scheduler.json").write_text(json.dumps({"address": scheduler.address}))
    with cluster(str(tmp_path / "scheduler.json")):
        assert on_worker(os.getpid) != os.getpid()
        check_shared(tmp_path)
        with pytest.raises(InputError, match="cannot see"):
            check_shared(tmp_path / "elsewhere")


def test_shared_files_are_looked_for_before_every_task(scheduler, tmp_path):
    """A worker that joins later, without them, would call its transcripts unreadable and carry on."""
    (path := tmp_path / "transcript").touch()
    with cluster(scheduler.address):
        check_shared(path)
        path.unlink()
        with pytest.raises(InputError, match="cannot see"):
            on_worker(os.getpid)


def test_a_connection_lost_between_two_values_is_one_message(scheduler):
    from polscale.core.cluster import connect

    with connect(scheduler.address) as remote:
        values = remote.map(str, range(20), ordered=True)
        next(values)
        remote._client.close()  # As it does itself, when its scheduler stays away.
        with pytest.raises(WorkerError, match="was lost"):
            list(values)


def test_a_wait_for_paused_workers_is_explained_once(scheduler, monkeypatch):
    def set_status(name, dask_worker):
        dask_worker.status = type(dask_worker.status)[name]

    def resume(note):
        notes.append(note)
        scheduler.client.run(set_status, "running")

    notes = []
    scheduler.client.wait_for_workers(2)
    with cluster(scheduler.address):
        monkeypatch.setattr(log, "info", resume)
        scheduler.client.run(set_status, "paused")
        while scheduler.client.run_on_scheduler(lambda dask_scheduler: len(dask_scheduler.running)):
            time.sleep(0.01)
        assert on_worker(str, 1) == "1"
    assert len(notes) == 1 and "Waiting for a worker" in notes[0]


def test_a_wrong_address_is_one_message(monkeypatch):
    pytest.importorskip("distributed")
    monkeypatch.setattr("polscale.core.cluster.CONNECT_SECONDS", 0.3)
    with socket.socket() as silent:
        silent.bind(("127.0.0.1", 0))
        address = f"tcp://127.0.0.1:{silent.getsockname()[1]}"
        with pytest.raises(WorkerError, match="No Dask scheduler answers"), cluster(address):
            pass
    with pytest.raises(InputError, match="takes an address"), cluster("scheduler.json"):
        pass
    with pytest.raises(InputError, match="takes an address"), cluster(__file__):
        pass


def test_a_killed_local_worker_is_one_message():
    with pytest.raises(WorkerError, match="Lower --jobs"):
        list(run_tasks(os._exit, [1, 1], 2))


def test_only_missing_or_damaged_checkpoints_are_computed(tmp_path):
    calls = []

    def square(number):
        calls.append(number)
        return np.array([number**2])

    def run(numbers):
        with Workspace(tmp_path / "out") as workspace:
            values = run_remembered(square, numbers, [[n] for n in numbers], workspace.checkpoints(), 1)
            return [int(value[0]) for value in values]

    assert run([2]) == [4]
    [path] = tmp_path.rglob("[!.]*.npy")
    assert run([3]) == [9]
    path.write_bytes(path.read_bytes()[:-3])
    assert run([1, 2, 3, 4]) == [1, 4, 9, 16]
    assert calls == [2, 3, 1, 2, 4]
