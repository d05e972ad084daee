"""The evidence instrument's accuracy, speed and memory, beside transformers' own Trainer and pipeline.

With no arguments it runs every section, which takes about two hours on one thread; or name some of them.
The trained instrument, parsed hearings and scores are kept in $POLSCALE_BENCH_WORK (runs/bench)
and reused. Ratios are of CPU seconds on one thread.
"""

import os
import sys
import tempfile
from pathlib import Path

os.environ |= {"OMP_NUM_THREADS": "1", "MKL_NUM_THREADS": "1", "TOKENIZERS_PARALLELISM": "false"}

import numpy as np
import pandas as pd
import transformers
from measure import DATA, POLSCALE, WORK, timed, timed_process
from sklearn.metrics import roc_auc_score

import polscale
from polscale.evidence.crossvalidation import tfidf_scores
from polscale.evidence.hardware import choose_hardware
from polscale.evidence.members import Members
from polscale.evidence.recipe import SMALL_ENCODER, STUDY_ENCODERS

ROBERTA, _, MODERNBERT = STUDY_ENCODERS
LABELS = {"label": "verdict", "positive": [0, 1]}


def kept(name, function, *args, **options):
    if not (WORK / name).exists():
        function(*args, out=WORK / name, **options)
    return polscale.load(WORK / name)


def claimbuster():
    """2,500 sentences, which leaves 2,000 to train on, and all the others."""
    everything = pd.read_csv(DATA / "claimbuster" / "crowdsourced.csv.gz")
    given = everything.sample(2500, random_state=0)
    return given, everything.drop(given.index)


def instrument():
    encoders = [ROBERTA, MODERNBERT]
    return kept("instrument", polscale.evidence_train, claimbuster()[0], encoder=encoders, seeds=2, **LABELS)


def hearings():
    files = sorted(path for path in (DATA / "hearings" / "transcripts").rglob("*") if path.is_file())
    return kept("hearings", polscale.hearings_parse, files[::10], jobs=1)


def training_and_test():
    """The instrument's training sentences, and its held-out ones with 1,000 more of the same speakers."""
    labels, others = instrument().labels, claimbuster()[1]
    train, held = labels[labels["trained"]], labels[labels["held_out"]]
    more = others[others["Speaker"].isin(held["speaker"]) & ~others["Text"].isin(train["text"])]
    more = more.sample(1000, random_state=0)
    test = pd.concat([held, pd.DataFrame({"text": more["Text"], "label": more["Verdict"] >= 0})])
    return train.astype({"label": int}), test[["text", "label"]].astype({"label": int})


def pipeline_scores(folder, texts):
    """The probabilities from `transformers.pipeline` with its defaults, and their CPU seconds once loaded."""
    peer = transformers.pipeline("text-classification", str(folder))
    peer(texts[:5])
    rows, cost = timed(peer, texts)
    return np.array([row["score"] if row["label"] == "yes" else 1 - row["score"] for row in rows]), cost.cpu


def accuracy():
    train, test = training_and_test()
    quick = kept("quick", polscale.evidence_train, claimbuster()[0], quick=True, **LABELS)
    ensemble = instrument().ensemble
    members = ensemble.score(test["text"].tolist(), choose_hardware("cpu", "auto")).probabilities
    scores = {
        "ensemble": members.mean(axis=1),
        **dict(zip(ensemble.table["member"], members.T, strict=True)),
        "--quick": quick.predict(test["text"])["score"],
        "TF-IDF": tfidf_scores(train["text"], train["label"].to_numpy(), test["text"]),
    }
    print(f"AUC on {len(test):,} sentences of held-out speakers, after training on {len(train):,}")
    for name, values in scores.items():
        print(f"  {name}: {roc_auc_score(test['label'], values):.3f}")


def trainer(encoder, train):
    """A Trainer with its default arguments, once it has trained, and the cost of `train()` alone."""
    transformers.set_seed(0)
    tokeniser = transformers.AutoTokenizer.from_pretrained(encoder)
    model = transformers.AutoModelForSequenceClassification.from_pretrained(encoder)
    rows = [{**tokeniser(row.text), "labels": row.label} for row in train.itertuples()]
    with tempfile.TemporaryDirectory() as folder:
        arguments = transformers.TrainingArguments(folder, disable_tqdm=True, save_strategy="no")
        peer = transformers.Trainer(model, arguments, train_dataset=rows, processing_class=tokeniser)
        return peer, timed(peer.train)[1]


def training():
    train, test = training_and_test()
    peer, theirs = trainer(SMALL_ENCODER, train)
    logits = peer.predict([peer.processing_class(text) for text in test["text"]]).predictions
    auc = roc_auc_score(test["label"], logits[:, 1] - logits[:, 0])
    print(f"MiniLM, Trainer, 3 epochs: {theirs.cpu:.0f} s, AUC {auc:.3f}")
    one = {"encoder": SMALL_ENCODER, "weighting": "none", "seeds": 1, "holdout": 0}
    for epochs in (3, 2):
        model, ours = timed(polscale.evidence_train, train[["text", "label"]], epochs=epochs, **one)
        auc = roc_auc_score(test["label"], model.predict(test["text"])["score"])
        print(
            f"polscale, {epochs} epochs: {ours.cpu:.0f} s ({theirs.cpu / ours.cpu:.1f} times), AUC {auc:.3f}"
        )


def scoring():
    texts = hearings().sentences["text"].drop_duplicates().sample(600, random_state=0).tolist()
    seconds = []
    for ensemble in (instrument().ensemble, distilled().ensemble):
        for _, first in ensemble.table.groupby("encoder", sort=False):
            member, name = Members(first.head(1), ensemble.folder), first["member"].iloc[0]
            expected, theirs = pipeline_scores(ensemble.folder / name, texts)
            seconds.append(theirs)
            print(f"{name}: the pipeline scores {len(texts) / theirs:.1f} sentences/s")
            for precision in ("auto", "float32"):
                scores, ours = timed(member.score, texts, choose_hardware("cpu", precision))
                change = abs(scores.probabilities[:, 0] - expected)
                print(
                    f"  {precision}: {len(texts) / ours.cpu:.0f} with loading, {theirs / ours.cpu:.1f} times"
                    f"; mean change {change.mean():.4f}, most {change.max():.3f}"
                )
    _, ours = timed(distilled().predict, texts)
    print(
        f"The student is {30 * np.mean(seconds[:-1]) / ours.cpu:,.0f} times 30 members through the pipeline"
    )


def distilled():
    parsed = hearings()
    turns = parsed.turns[["hearing_id", "turn"]].sample(frac=1, random_state=0)
    sentences = turns.merge(parsed.sentences).head(20_000)
    scores = kept("scores", polscale.evidence_score, sentences, model=instrument())
    return kept("student", polscale.evidence_distill, scores, model=instrument())


def student():
    print(distilled())


def memory():
    """A tiny random encoder stands in, since a model's own memory does not depend on the corpus."""
    tokeniser = transformers.AutoTokenizer.from_pretrained(SMALL_ENCODER)
    config = transformers.BertConfig(
        hidden_size=8, num_hidden_layers=1, num_attention_heads=1, intermediate_size=8
    )
    texts = hearings().sentences["text"]
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        transformers.BertModel(config).save_pretrained(folder / "tiny")
        tokeniser.save_pretrained(folder / "tiny")
        options = {"encoder": folder / "tiny", "weighting": "none", "seeds": 1, "epochs": 1} | LABELS
        polscale.evidence_train(claimbuster()[0], out=folder / "model", **options)
        for count in (100, 100_000, 1_000_000):
            rows = np.arange(count)
            table = pd.DataFrame({"speech_id": rows // 7, "text": texts.array.take(rows % len(texts))})
            table.to_csv(folder / "sentences.csv", index=False)
            words = [folder / "sentences.csv", "--model", folder / "model", "--out", folder / str(count)]
            print(f"{count:,} sentences: {timed_process(POLSCALE, 'evidence', 'score', *words, '--quiet')}")


if __name__ == "__main__":
    transformers.logging.set_verbosity_error()
    transformers.logging.disable_progress_bar()
    sections = {run.__name__: run for run in (accuracy, training, student, scoring, memory)}
    for section in sys.argv[1:] or sections:
        sections[section]()
