"""Runs on a real scheduler against local ones."""

from contextlib import nullcontext

import pandas as pd
import pytest

import polscale
from polscale.evidence import encoders, hardware, saved

KILLED = [False, pytest.param(True, marks=pytest.mark.slow)]


@pytest.fixture
def remotely(scheduler, monkeypatch, tmp_path):
    """Runs a command as a login node must: with no model, and no say in the hardware."""

    def run(command, *given, kill_after=None, **options):
        options |= {"jobs": 1, "scheduler": scheduler.address, "out": tmp_path / command.__name__}
        fault = nullcontext() if kill_after is None else scheduler.kill_one_midway(after=kill_after)
        with monkeypatch.context() as patch, fault:
            for module, name in (
                (encoders, "build_classifier"),
                (saved, "load_member"),
                (hardware, "choose_device"),
            ):
                patch.setattr(module, name, lambda *_: pytest.fail("the client did a worker's job"))
            return command(*given, **options)

    return run


def assert_same(ours, theirs):
    assert ours.tables == theirs.tables
    for name in ours.tables:
        pd.testing.assert_frame_equal(ours[name], theirs[name], check_exact=True)
    assert [ours.run[key] for key in ("device", "precision", "engine", "dropped")] == [
        theirs.run[key] for key in ("device", "precision", "engine", "dropped")
    ]


@pytest.mark.parametrize("killed", KILLED)
def test_members_are_the_same(killed, remotely, instrument, tiny, planted):
    options = {"encoder": [tiny.roberta, tiny.modernbert], "seeds": 1} | tiny.fast
    model = remotely(polscale.evidence_train, planted(400), kill_after=6 if killed else None, **options)
    assert_same(model, instrument)
    assert model.run["checksums"] == instrument.run["checksums"]


@pytest.mark.parametrize("killed", KILLED)
def test_scores_are_the_same(killed, remotely, instrument, hearings):
    options = {"model": instrument, "shard_size": 250}
    scores = remotely(polscale.evidence_score, hearings.folder, kill_after=3 if killed else None, **options)
    assert_same(scores, polscale.evidence_score(hearings.folder, jobs=1, **options))


@pytest.mark.parametrize("killed", KILLED)
def test_folds_are_the_same(killed, remotely, tiny, planted, monkeypatch):
    monkeypatch.chdir(tiny.roberta + "/..")  # The workers are somewhere else.
    options = {"encoder": "roberta", "llm": "llama", "folds": 2, "repeats": 1} | tiny.fast | {"epochs": 1}
    folds = remotely(polscale.evidence_compare, planted(80), kill_after=5 if killed else None, **options)
    assert_same(folds, polscale.evidence_compare(planted(80), **options))


@pytest.mark.slow
def test_a_student_is_the_same(remotely, instrument, hearings, tiny):
    options = {"model": instrument, "student": tiny.deberta, "size": 200} | tiny.fast
    student = remotely(polscale.evidence_distill, hearings.folder, kill_after=4, **options)
    assert_same(student, polscale.evidence_distill(hearings.folder, **options))


def test_a_workers_refusal_is_one_message(shell, scheduler, instrument, hearings, tmp_path):
    words = ["--model", instrument.folder, "--scheduler", scheduler.address, "--device", "cuda:99"]
    done = shell("evidence", "score", hearings.folder, "--out", tmp_path / "out", *words)
    assert done.exit_code == 1 and 'no device "cuda:99"' in done.stderr and not any(tmp_path.iterdir())


@pytest.mark.parametrize(("shards", "sizes"), [(1, [1, 1, 1, 1]), (1000, [2, 2])])
def test_few_shards_are_split_among_more_tasks(shards, sizes, instrument, monkeypatch):
    assert [len(team) for team in instrument.ensemble.teams(shards)] == [2, 2]
    monkeypatch.setattr("polscale.evidence.members.on_cluster", lambda: True)
    assert [len(team) for team in instrument.ensemble.teams(shards)] == sizes


def test_a_member_is_the_same_on_any_number_of_threads(tiny, planted):
    import torch

    options = {"encoder": [tiny.roberta], "weighting": "none", "seeds": 1, "holdout": 0} | tiny.fast
    before = torch.get_num_threads()
    one, three = (polscale.evidence_train(planted(64), **options | {"jobs": jobs}) for jobs in (1, 3))
    assert one.members["sha256"].equals(three.members["sha256"]) and torch.get_num_threads() == before


def test_a_worker_with_other_libraries_is_not_mixed_in(instrument):
    settled = hardware.Hardware("cpu", "float32", engine="torch 1.0")
    with pytest.raises(polscale.WorkerError, match=r"One worker has torch 1\.0 and another torch"):
        instrument.ensemble.score(["A sentence."], settled)
