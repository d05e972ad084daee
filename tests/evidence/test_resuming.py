"""Finished work outlives a fault, and is reused only for the job that it was done for."""

import gc
import json
import shutil
from contextlib import contextmanager

import pandas as pd
import pytest

import polscale
from polscale.evidence import inference, saved, training

resource = pytest.importorskip("resource")


@contextmanager
def file_limit(size):
    before = resource.getrlimit(resource.RLIMIT_FSIZE)
    resource.setrlimit(resource.RLIMIT_FSIZE, (size, before[1]))
    try:
        yield
    finally:
        resource.setrlimit(resource.RLIMIT_FSIZE, before)


def edit(file, **changes):
    file.write_text(json.dumps(json.loads(file.read_text()) | changes))


@pytest.fixture
def halted(tiny, planted, tmp_path, interrupt):
    """A run of two members that was stopped after one. Returns its options, and the fits since."""
    encoder = shutil.copytree(tiny.roberta, tmp_path / "encoder")
    options = {"source": planted(60), "out": tmp_path / "out", "encoder": encoder, "seeds": 1, "holdout": 0}
    options |= tiny.fast | {"epochs": 1}
    fits = interrupt(training, "fine_tune", 2)
    with pytest.raises(KeyboardInterrupt):
        polscale.evidence_train(**options)
    return options, lambda: len(fits) - 2


@pytest.mark.parametrize(
    ("change", "fits"),
    [
        ({"jobs": 2}, 1),
        ({"seed": 1}, 2),
        ({"precision": "bfloat16"}, 2),
        ({"learning_rate": 0.01}, 2),
        ({"ties": "first"}, 2),
    ],
)
def test_a_member_is_kept_only_under_the_same_options(change, fits, halted):
    options, count = halted
    polscale.evidence_train(**options | change)
    assert count() == fits


def test_a_member_is_not_kept_once_its_encoders_config_changes(halted):
    options, count = halted
    edit(options["encoder"] / "config.json", hidden_dropout_prob=0.3)
    polscale.evidence_train(**options)
    assert count() == 2


def test_a_damaged_member_is_trained_again(halted, tmp_path):
    options, count = halted
    [weights] = (tmp_path / "out.partial").rglob("model.safetensors")
    weights.write_bytes(weights.read_bytes()[:-40] + bytes(40))
    polscale.evidence_train(**options)
    assert count() == 2


def test_a_member_that_an_earlier_worker_is_saving_is_not_gutted(halted, tmp_path, monkeypatch):
    """It would go on to seal what was left, as a whole member."""
    [members] = (tmp_path / "out.partial").rglob("members")
    (unfinished := members / ".unfinished").mkdir()
    seen = []
    monkeypatch.setattr(training, "fine_tune", lambda *_: seen.append(unfinished.exists()))
    polscale.evidence_train(**halted[0])
    assert seen == [True] and not list(tmp_path.rglob(".unfinished"))


@pytest.mark.parametrize("library", ["safetensors", "tokenizers"])
def test_a_failed_write_is_one_message_and_keeps_what_was_finished(library, halted, tmp_path, monkeypatch):
    options, count = halted
    [member] = (path.parent for path in (tmp_path / "out.partial").rglob("model.safetensors"))
    with monkeypatch.context() as patch:
        if library == "tokenizers":  # Here its file is the smaller one, so the weights would fail first.
            patch.setattr("transformers.PreTrainedModel.save_pretrained", lambda *_, **__: None)
        with file_limit(1200), pytest.raises(polscale.OutputError, match=r"cannot be written.*too large"):
            polscale.evidence_train(**options)
    assert list(member.parent.iterdir()) == [member]
    assert len(polscale.evidence_train(**options).members) == 2 and count() == 2


def test_a_member_that_two_workers_finish_is_saved_once(instrument, tmp_path):
    folder = instrument.files["members"] / instrument.members["member"][0]
    model = saved.load_member(folder, inference.Hardware("cpu", "float32"))
    for _ in range(2):
        saved.save_member(model, saved.load_member_tokeniser(folder), tmp_path / "member", "key")
    assert [path.name for path in tmp_path.iterdir()] == ["member"]
    assert (tmp_path / "member/model.safetensors").read_bytes() == (folder / "model.safetensors").read_bytes()


@pytest.mark.parametrize("change", ["nothing", "precision", "config"])
def test_scores_are_kept_only_for_the_same_instrument(change, instrument, planted, tmp_path, interrupt):
    options = {"source": planted(40), "out": tmp_path / "out", "shard_size": 20, "precision": "float32"}
    runs, model = interrupt(inference, "probabilities", 7), instrument
    with pytest.raises(KeyboardInterrupt):
        polscale.evidence_score(model=model, **options)
    if change == "precision":
        options["precision"] = "bfloat16"
    elif change == "config":
        folder = shutil.copytree(instrument.files["members"], tmp_path / "members")
        for config in folder.rglob("config.json"):
            edit(config, layer_norm_eps=0.5, norm_eps=0.5)
        model = polscale.Instrument({"members": instrument.members}, {}, {"members": folder})
    resumed = polscale.evidence_score(model=model, **options).scores
    assert len(runs) - 7 == (2 if change == "nothing" else 8)
    pd.testing.assert_frame_equal(
        resumed, polscale.evidence_score(model=model, **options | {"out": None}).scores
    )


def test_a_student_is_not_kept_for_other_scores(instrument, hearings, tiny, tmp_path, interrupt):
    scores = [
        polscale.evidence_score(hearings.sentences[:80], model=instrument, precision=precision)
        for precision in ("float32", "bfloat16")
    ]
    options = {"model": instrument, "student": tiny.roberta, "out": tmp_path / "out"} | tiny.fast
    fits, _ = interrupt(training, "fine_tune", 0), interrupt(inference, "probabilities", 1)
    with pytest.raises(KeyboardInterrupt):
        polscale.evidence_distill(scores[0], **options)
    polscale.evidence_distill(scores[1], **options)
    assert len(fits) == 2


def test_an_instrument_replaced_midway_is_not_mixed_in(instrument, planted, tmp_path, monkeypatch):
    copy, score = shutil.copytree(instrument.folder, tmp_path / "model"), inference.probabilities

    def score_and_replace(*given):
        for weights in copy.rglob("model.safetensors"):
            weights.touch()
        return score(*given)

    monkeypatch.setattr(inference, "probabilities", score_and_replace)
    with pytest.raises(polscale.InputError, match="was replaced"):
        polscale.evidence_score(planted(10), model=copy)


def test_an_input_saved_again_midway_is_not_mixed_in(instrument, hearings, tmp_path, monkeypatch):
    hearings.turns[:8].to_parquet(file := tmp_path / "speeches.parquet")
    score = inference.probabilities

    def replace_and_score(*given):
        hearings.turns[8:16].to_parquet(file)
        return score(*given)

    monkeypatch.setattr(inference, "probabilities", replace_and_score)
    assert polscale.evidence_score(file, model=instrument).speeches["text"].equals(hearings.turns["text"][:8])


@pytest.mark.filterwarnings("ignore::pytest.PytestUnraisableExceptionWarning")
def test_a_sheet_that_cannot_be_written_leaves_nothing(hearings, tmp_path):
    with file_limit(8000), pytest.raises(polscale.OutputError, match="cannot be written"):
        polscale.evidence_sample(hearings.folder, size=300, out=tmp_path / "out")
    gc.collect()  # openpyxl's abandoned writer complains once more, which no later test should hear.
    assert not any(tmp_path.iterdir())


def test_a_gpu_that_is_full_in_the_trial_step_is_not_called_a_bad_model(tiny, planted, monkeypatch):
    def full(*_):
        raise training.torch.OutOfMemoryError

    monkeypatch.setattr(training, "seconds_per_step", full)
    with pytest.raises(polscale.InputError, match="ran out of memory"):
        polscale.evidence_train(planted(60), encoder=tiny.roberta, **tiny.fast)
