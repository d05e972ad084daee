import json
import shutil
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
import torch
import transformers
from sklearn.metrics import roc_auc_score

import polscale
from polscale.evidence import training
from polscale.evidence.recipe import choose_grid
from polscale.evidence.training import class_weights


def test_the_default_grid_is_the_studys():
    grid = choose_grid([], [], None, quick=False)
    assert [Path(name).name for name in grid.encoders] == [
        "roberta-base",
        "deberta-v3-base",
        "ModernBERT-base",
    ]
    assert (grid.weightings, grid.seeds) == (("none", "balanced"), 5)


def test_the_full_grid_learns_a_planted_label(shell, tiny, planted, tmp_path):
    planted(300).to_csv(tmp_path / "labels.csv", index=False)
    encoders = [
        word for name in (tiny.roberta, tiny.deberta, tiny.modernbert) for word in ("--encoder", name)
    ]
    fast = ["--epochs", 4, "--learning-rate", 0.02, "--batch-size", 32, "--jobs", 1]
    done = shell("evidence", "train", tmp_path / "labels.csv", "--out", tmp_path / "model", *encoders, *fast)
    assert done.exit_code == 0, done.output
    assert "30 members" in done.stdout and "agree on 90.0% of 300" in done.stdout and "30 tied" in done.stdout
    assert "will take" in done.stderr and "GB of disk" in done.stderr

    model = polscale.load(tmp_path / "model")
    assert model.members.groupby(["encoder", "weighting"])["seed"].nunique().tolist() == [5] * 6
    assert model.members["sha256"].nunique() == 30
    assert (model.members.groupby("encoder")["auc"].median() > 0.9).all()
    assert {Path(name).suffix for name in model.run["files"]} == {".parquet", ".json", ".safetensors"}
    assert model.metrics.query("metric == 'auc'")["estimate"].min() > 0.97


def test_the_instrument_keeps_its_labels_and_honest_metrics(instrument, planted):
    labels, given = instrument.labels, planted(400)
    assert labels[["text", "era", "coder_1", "coder_2"]].to_numpy().tolist() == (
        given[["text", "era", "coder1", "coder2"]].to_numpy().tolist()
    )
    held, trained = labels[labels["held_out"]], labels[labels["trained"]]
    assert not set(held["speaker"]) & set(trained["speaker"]) and not set(held["text"]) & set(trained["text"])
    assert labels["score"].notna().equals(labels["held_out"])
    gold = held[(held["era"] == "modern") & held["label"].notna()]
    row = instrument.metrics.query("era == 'modern' and metric == 'auc'").iloc[0]
    assert (row["n"], row["estimate"]) == (
        len(gold),
        pytest.approx(roc_auc_score(gold["label"], gold["score"])),
    )


def test_one_era_trains_with_the_same_sentences_held_out(instrument, tiny, planted):
    options = {"encoder": tiny.roberta, "weighting": "none", "seeds": 1} | tiny.fast
    legacy = polscale.evidence_train(planted(400), train_era="Legacy", **options)
    assert legacy.labels["held_out"].equals(instrument.labels["held_out"])
    assert legacy.labels["trained"].equals(instrument.labels["trained"] & (legacy.labels["era"] == "legacy"))
    with pytest.raises(polscale.InputError, match="the eras"):
        polscale.evidence_train(planted(400), train_era="early", **options)


def test_an_interrupted_run_resumes_to_the_same_members(instrument, tiny, planted, tmp_path, interrupt):
    fits = interrupt(training, "fine_tune", 3)
    options = {"out": tmp_path / "model", "encoder": [tiny.roberta, tiny.modernbert], "seeds": 1} | tiny.fast
    with pytest.raises(KeyboardInterrupt):
        polscale.evidence_train(planted(400), **options)
    assert not (tmp_path / "model").exists()
    shutil.copytree(tmp_path / "model.partial", tmp_path / "other.partial")
    resumed = polscale.evidence_train(planted(400), **options)
    assert len(fits) == 5 and resumed.members["sha256"].equals(instrument.members["sha256"])
    assert not (tmp_path / "model.partial").exists()

    relabelled = planted(400).assign(coder2=lambda frame: frame["coder1"])
    polscale.evidence_train(relabelled, **options | {"out": tmp_path / "other", "encoder": tiny.roberta})
    assert len(fits) == 7


@pytest.mark.parametrize(
    ("damage", "message"),
    [
        (lambda folder: (folder / "model.safetensors").write_bytes(b"cut short"), "cannot be loaded"),
        (lambda folder: [file.unlink() for file in folder.glob("tokenizer*")], "no tokeniser"),
        (lambda folder: _edit_config(folder, num_hidden_layers=2), "do not fit its config"),
    ],
)
def test_every_encoder_is_checked_before_one_is_trained(
    damage, message, tiny, planted, tmp_path, monkeypatch
):
    damage(shutil.copytree(tiny.roberta, tmp_path / "broken"))
    monkeypatch.setattr(training, "fine_tune", lambda *_: pytest.fail("trained before checking"))
    with pytest.raises(polscale.InputError, match=message):
        polscale.evidence_train(
            planted(100), out=tmp_path / "model", encoder=[tiny.roberta, tmp_path / "broken"]
        )
    assert [path.name for path in tmp_path.iterdir()] == ["broken"]


def _edit_config(folder, **changes):
    (folder / "config.json").write_text(
        json.dumps(json.loads((folder / "config.json").read_text()) | changes)
    )


def test_float16_deberta_trains_and_scores_as_transformers_does(tiny, planted, tmp_path):
    options = {"encoder": tiny.deberta, "weighting": "none", "seeds": 1, "holdout": 0} | tiny.fast
    before = torch.get_rng_state()
    model = polscale.evidence_train(planted(300), **options).save(tmp_path / "model")
    assert torch.get_rng_state().equal(before) and model.metrics.empty and "300 trained on" in model.summary()
    new = planted(40, seed=5)
    peer = transformers.pipeline(
        "text-classification", str(model.files["members"] / model.members["member"][0])
    )
    assert peer.model.dtype == torch.float32
    expected = [
        row["score"] if row["label"] == "yes" else 1 - row["score"] for row in peer(new["text"].tolist())
    ]
    assert model.predict(new["text"], precision="float32")["score"].tolist() == pytest.approx(
        expected, abs=1e-5
    )
    assert roc_auc_score(new["coder1"], expected) > 0.9


def test_balanced_weights_are_scikit_learns():
    from sklearn.utils.class_weight import compute_sample_weight

    targets = np.array([1.0, 0, 0, 0, 0.5])
    assert class_weights(targets, "balanced") == pytest.approx(
        [*compute_sample_weight("balanced", targets[:4]), 1]
    )


@pytest.mark.parametrize(
    ("words", "message"),
    [
        (["--seeds", 0], "--seeds must be at least 1"),
        (["--seeds", 5000], "30,000 models, and the limit is 1,000"),
        (["--max-length", 10**6], "--max-length must be between"),
        (["--holdout", 1], "--holdout must be between"),
        (["--weighting", "equal"], "none or balanced"),
        (["--label", "verdict"], 'no column "verdict"'),
        ([], "0 yes and 3 no"),
    ],
)
def test_bad_input_gets_one_message_and_no_folder(words, message, shell, tmp_path):
    pd.DataFrame({"text": ["A.", "B.", "C."], "label": 0}).to_csv(tmp_path / "labels.csv", index=False)
    done = shell("evidence", "train", tmp_path / "labels.csv", "--out", tmp_path / "model", *words)
    assert done.exit_code == 1 and message in done.stderr
    assert [path.name for path in tmp_path.iterdir()] == ["labels.csv"]


@pytest.mark.slow
def test_the_quick_preset_beats_tfidf_on_claimbuster(data):
    from polscale.evidence.crossvalidation import tfidf_scores

    given = pd.read_csv(data / "claimbuster" / "crowdsourced.csv.gz").sample(2500, random_state=0)
    labels = polscale.evidence_train(given, label="verdict", positive=[0, 1], quick=True).labels
    held, trained = labels[labels["held_out"]], labels[labels["trained"]]
    baseline = tfidf_scores(trained["text"], trained["label"].to_numpy(float), held["text"])
    assert roc_auc_score(held["label"], held["score"]) >= max(0.89, roc_auc_score(held["label"], baseline))


def test_training_that_cannot_fit_in_memory_is_refused_before_it_starts(tiny, planted, monkeypatch):
    monkeypatch.setattr(training, "KERNEL_BYTES", 1e15)
    monkeypatch.setattr(training, "seconds_per_step", lambda *_: pytest.fail("a step was taken"))
    with pytest.raises(polscale.InputError, match=r"needs about .* GB"):
        polscale.evidence_train(planted(100), encoder=tiny.roberta)
