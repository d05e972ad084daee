"""Every long command, killed, starved of disk, raced and resumed. conftest.py has the table of commands."""

import random
import shutil
import zlib

import pytest

SIGNALS = ("SIGKILL", "SIGTERM", "SIGINT")


def only(*names):
    return pytest.mark.parametrize("trial", names, indirect=True)


def seeded(trial):
    return random.Random(zlib.crc32(" ".join(trial.command.words.split()[:2]).encode()))


def stop_and_resume(trial, more="", **fault):
    expected = trial.reference(more).outcome
    ran = trial.run(more, **fault)
    found = trial.outcome() or {}
    # An export is several files, each of them whole.
    assert found in ({}, expected) if trial.is_result else found.items() <= expected.items(), fault
    assert ran.code != 0 or found == expected, fault
    if fault.get("signal") != "SIGKILL":
        assert len(ran.message) <= 1, ran.said
        assert found or (ran.message and ran.code > 0) or ran.steps == [], (fault, ran.code, ran.said)
        if not found:
            trial.assert_tidy(resumable=True)
    trial.assert_resumes(more)
    return ran


def stop_before_the_commit(trial):
    step = trial.commit_step
    trial.reset()
    assert trial.run(step=step, signal="SIGKILL").code == -9
    assert bool(list(trial.folder.glob("out.partial/checkpoints/*/*"))) >= trial.command.resumes


def assert_nothing_stale(trial, changes, edit):
    original = trial.reference().outcome
    for more, edited in [*((change, False) for change in changes), *[("", True)] * edit]:
        expected = trial.reference(more, edited).outcome
        assert expected != original, f"{more or 'the edit'} changes nothing, so it tests nothing"
        stop_before_the_commit(trial)
        if edited:
            trial.edit_input()
        trial.finish(more)
        assert trial.outcome() == expected, more or "the edited input"


@only("scale wordfish", "scale fit", "hearings parse", "evidence train", "evidence score", "export")
def test_a_command_stopped_midway_resumes(trial):
    steps = trial.commit_step if trial.is_result else len(trial.reference().steps)
    stop_and_resume(trial, step=steps * 2 // 3, signal=seeded(trial).choice(SIGNALS))


@only("scale fit", "hearings parse", "evidence score")
def test_work_on_another_input_is_never_reused(trial):
    assert_nothing_stale(trial, [], edit=True)


@only("scale fit", "export xlsx", "report")
def test_a_failed_write_gets_one_message(trial):
    ran = stop_and_resume(trial, file_size=1_000)
    assert "cannot be written: File too large" in ran.message[0]


@only("scale fit", "evidence score")
def test_damaged_checkpoints_are_made_again(trial):
    damage_checkpoints(trial)


def damage_checkpoints(trial):
    stop_before_the_commit(trial)
    for number, path in enumerate(trial.checkpoints()):
        data = path.read_bytes()
        path.write_bytes(data[:-9] + bytes(byte ^ 1 for byte in data[-9:]) if number % 2 else data[:-9])
    trial.finish()
    assert trial.outcome() == trial.known["", False].outcome


def overwrite_at_each_step(trial, signal, exchange, stride=1):
    change = trial.command.changes[0]
    old, new = trial.reference(change).outcome, trial.reference().outcome
    trial.finish(change)
    earlier = shutil.copytree(trial.out, trial.root / "earlier", dirs_exist_ok=True)
    steps = trial.run("--overwrite", exchange=exchange).steps
    swap = steps.index(["exchange", "out"])
    first = steps.index(["os.mkdir", "out.partial/result"])
    for step in sorted({*range(first, len(steps), stride), *range(swap, swap + 5)}):
        trial.reset()
        shutil.copytree(earlier, trial.out)
        trial.run("--overwrite", step=step, signal=signal, exchange=exchange)
        # Only SIGKILL, on a disk that cannot swap two folders, leaves it to the next command to put back.
        assert trial.out.exists() or (signal, exchange) == ("SIGKILL", False), steps[step]
        assert trial.outcome() in ([old] if step < swap else [old, new] if step < swap + 3 else [new])
        trial.assert_resumes()


@only("ideal simulate")
@pytest.mark.parametrize(("signal", "exchange"), [("SIGKILL", True), ("SIGKILL", False), ("SIGINT", False)])
def test_an_overwrite_stopped_around_the_swap_leaves_one_whole_result(trial, signal, exchange):
    overwrite_at_each_step(trial, signal, exchange, stride=100)


def race(trial, step):
    change = trial.command.changes[0]
    outcomes = [trial.reference(more).outcome for more in ("", change)]
    ran = trial.run(step=step, signal="SIGSTOP", rival=trial.request(change))
    codes, said = [ran.code, ran.rival["code"]], ran.said + ran.rival["said"]
    assert sorted(codes) == [0, 1], said
    assert "Another polscale command is writing" in said or "already holds a result" in said
    assert trial.outcome() == outcomes[codes.index(0)]
    trial.assert_tidy()


@only("ideal simulate")
def test_of_two_commands_on_one_folder_one_wins_whenever_the_second_starts(trial):
    for step, (_, name) in enumerate(trial.reference().steps):
        if not name.endswith(".parquet"):
            race(trial, step)


@pytest.mark.slow
def test_random_faults(trial):
    chance, reference = seeded(trial), trial.reference()
    for signal in SIGNALS:
        for _ in range(3):
            stop_and_resume(trial, signal=signal, step=chance.randrange(len(reference.steps)))
            stop_and_resume(trial, signal=signal, seconds=chance.uniform(0.2, 1) * reference.seconds)
    for size in (0, 100, 1_000, 4_000, 9_000):
        ran = stop_and_resume(trial, file_size=size)
        assert ran.code == 0 or "cannot be written" in ran.message[0], ran.said
    if trial.is_result:
        for _ in range(2):
            race(trial, chance.randrange(len(reference.steps)))
        damage_checkpoints(trial)


@pytest.mark.slow
def test_no_change_of_option_or_input_reuses_work(trial):
    assert_nothing_stale(trial, trial.command.changes, edit=bool(trial.command.source))


@pytest.mark.slow
@only("ideal simulate", "scale fit", "hearings parse", "evidence train", "evidence score")
@pytest.mark.parametrize("signal", SIGNALS)
def test_overwrites_stopped_in_their_commit(trial, signal):
    if "simulate" in trial.command.words:
        for exchange in (True, False):
            overwrite_at_each_step(trial, signal, exchange)
    else:
        overwrite_at_each_step(trial, signal, exchange=signal == "SIGINT", stride=20)


@pytest.mark.slow
@only("scale fit")
@pytest.mark.parametrize("more", ["--engine r --wordfish-engine native", "--jobs 2"], ids=["R", "workers"])
@pytest.mark.parametrize("signal", SIGNALS)
def test_no_process_outlives_the_command(trial, more, signal):
    if "--engine r" in more:
        pytest.importorskip("rpy2")
    ran = trial.run(f"{more} --sweeps 10000000", signal=signal, seconds=8)
    assert ran.code != 0
    assert ran.seconds < 30
    assert signal == "SIGKILL" or len(ran.message) == 1, ran.said
    if signal != "SIGKILL" or "--engine r" in more:
        trial.assert_tidy(resumable=True)
