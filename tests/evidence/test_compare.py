import numpy as np
import pytest
import torch
import transformers
from sklearn.metrics import brier_score_loss, roc_auc_score

import polscale
from polscale.evidence import llm, training
from polscale.evidence.hardware import Hardware

CPU = Hardware("cpu", "float32")


def test_models_are_compared_on_pooled_out_of_fold_scores(tiny, planted, tmp_path):
    options = {"encoder": [tiny.roberta, tiny.modernbert], "llm": tiny.llama, "folds": 3, "repeats": 2}
    polscale.evidence_compare(planted(300), out=tmp_path / "out", **options | tiny.fast)
    result = polscale.load(tmp_path / "out")
    assert result.models["kind"].tolist() == ["encoder"] * 4 + ["ensemble", "tfidf", "llm"]
    assert result.models["best"][:4].sum() == 2 and "llama, prompted" in result.summary()

    rows = result.predictions.join(result.labels.set_axis(range(1, 301)), on="label_row")
    assert (rows.groupby(["repeat", "speaker"])["fold"].nunique() == 1).all()
    wide = rows.pivot(index=["repeat", "label_row"], columns="model", values="score")
    assert wide["ensemble"].to_numpy() == pytest.approx(wide[result.models["model"][:4]].mean(axis="columns"))
    estimates = result.metrics.set_index(["model", "metric"])["estimate"]
    for model, own in rows.dropna(subset="label").groupby("model"):
        for name, metric in (("auc", roc_auc_score), ("brier", brier_score_loss)):
            pooled = [metric(repeat["label"], repeat["score"]) for _, repeat in own.groupby("repeat")]
            assert estimates[model, name] == pytest.approx(np.mean(pooled))
    assert min(estimates["ensemble", "auc"], estimates["tf-idf", "auc"]) > 0.95


def test_a_label_that_only_the_speaker_gives_away_is_not_learned(tiny, planted):
    frame = planted(400, speakers=40)
    number = frame["speaker"].str.split().str[1].astype(int)
    frame = frame.assign(label=number % 2, text=frame["text"] + " " + "signed" + number.astype(str))
    options = {"encoder": tiny.roberta, "weighting": "none", "repeats": 1} | tiny.fast | {"epochs": 1}

    def tfidf_auc(labels):
        metrics = polscale.evidence_compare(labels, folds=2, **options).metrics
        return metrics.query("model == 'tf-idf' and metric == 'auc'")["estimate"].item()

    assert tfidf_auc(frame) < 0.6 < 0.9 < tfidf_auc(frame.drop(columns="speaker"))


def test_an_interrupted_comparison_resumes(shell, tiny, planted, tmp_path, interrupt):
    fits = interrupt(training, "fine_tune", 3)
    planted(100).to_csv(tmp_path / "labels.csv", index=False)
    words = ["--out", tmp_path / "out", "--quick", "--encoder", tiny.roberta, "--folds", 2, "--epochs", 1]
    assert shell("evidence", "compare", tmp_path / "labels.csv", *words).exit_code == 1
    done = shell("evidence", "compare", tmp_path / "labels.csv", *words)
    assert len(fits) == 5 and "2 of 4 fits" in done.stderr and "No LLM baseline" in done.stdout


def test_the_llm_is_scored_from_its_two_answer_logits(tiny, planted):
    texts = [*planted(12)["text"], "data " * 40]
    answers = llm.ask(tiny.llama, "Is it data?", texts, 20, CPU, lambda _: None)
    model = transformers.AutoModelForCausalLM.from_pretrained(tiny.llama)
    tokeniser = transformers.AutoTokenizer.from_pretrained(tiny.llama)
    for text, answer in zip(texts[:-1], answers[:, 0], strict=False):
        ids = tokeniser(llm.prompt(tokeniser, "Is it data?", text), add_special_tokens=False)["input_ids"]
        with torch.no_grad():
            no, yes = (
                model(torch.tensor([ids]))
                .logits[0, -1]
                .softmax(0)[tokeniser.convert_tokens_to_ids(["no", "yes"])]
            )
        assert answer == pytest.approx(float(yes / (yes + no)), abs=1e-4)
    assert answers[:, 1].tolist() == [0] * 12 + [1] and answers[:, 0].std() > 0.01


def test_an_encoder_is_no_llm(tiny):
    with pytest.raises(polscale.InputError, match="not a whole causal"):
        llm.load_llm(tiny.roberta, CPU)
