"""Save a tiny result of every kind, from invented data: `python tests/saved/make.py FOLDER`.

Run it once for each new format, with the release that writes it. A committed folder is never remade.
"""

import json
import os
import runpy
import shutil
import sys
from pathlib import Path

import numpy as np
import pandas as pd

import polscale

TESTS = Path(__file__).resolve().parents[1]
EVIDENCE = runpy.run_path(str(TESTS / "evidence" / "conftest.py"))
WORDS = [f"{start}{letter}x" for start in ("ba", "do", "ki") for letter in "abcdefgh"]


def speeches(seed):
    """Eight speakers in two periods. Each party favours its own half of the words."""
    random, speaker = np.random.default_rng(seed), np.arange(48) % 8
    odds = np.exp(np.outer((speaker - 3.5) / 3, np.linspace(-1, 1, len(WORDS))))
    return pd.DataFrame(
        {
            "doc_id": [f"{number:03}" for number in range(48)],
            "text": [" ".join(random.choice(WORDS, 40, p=row / row.sum())) for row in odds],
            "speaker": np.array(["Seán", "Ada", "Ben", "Cleo", "Dev", "Eli", "Fay", "Gus"])[speaker],
            "party": np.where(speaker > 3, "R", "D"),
            "period": np.repeat([99, 100], 24),
        }
    )


def count_models():
    speeches(0).to_csv("inputs/speeches.csv", index=False)
    speeches(1).to_csv("inputs/new.csv", index=False)
    outside = speeches(0)[["speaker"]].head(8).assign(score=np.arange(8) ** 1.5)
    outside.to_csv("inputs/outside.csv", index=False)
    polscale.ideal_simulate(periods=2, speakers=10, speeches=60, terms=30, topics=2, out="simulation")
    polscale.ideal_fit(
        "inputs/speeches.csv",
        topics="2,3",
        ngrams=1,
        max_share=1,
        min_speakers=2,
        min_speeches=1,
        bootstrap=20,
        out="ideal",
        jobs=1,
    )
    polscale.ideal_predict("inputs/new.csv", model="ideal", out="ideal-prediction", jobs=1)
    polscale.ideal_validate("ideal", "inputs/outside.csv", out="validation")
    options = {"engine": "native", "low": "party=D", "high": "party=R", "jobs": 1}
    polscale.scale_wordfish("inputs/speeches.csv", out="wordfish", **options)
    polscale.scale_fit("inputs/speeches.csv", topics="2-4", sweeps=5, rounds=3, out="topics", **options)
    for model in ("wordfish", "topics"):
        polscale.scale_predict("inputs/new.csv", model=model, out=f"{model}-prediction", jobs=1)


def study():
    import torch
    from transformers import RobertaConfig, RobertaForMaskedLM

    torch.manual_seed(0)
    tokeniser = EVIDENCE["word_tokeniser"]()
    config = RobertaConfig(vocab_size=len(tokeniser), max_position_embeddings=34, **EVIDENCE["SIZE"])
    RobertaForMaskedLM(config).save_pretrained("encoder")
    tokeniser.save_pretrained("encoder")
    EVIDENCE["planted_sentences"](160).to_csv("inputs/labels.csv", index=False)
    random = np.random.default_rng(0)
    member, congress = random.integers(16, size=240), random.integers(112, 118, size=240)
    turns = pd.DataFrame(
        {
            "speech_id": range(240),
            "text": EVIDENCE["planted_sentences"](240, 1)["text"],
            "speaker": [f"Member {number}" for number in member],
            "party": np.where(member % 2, "D", "R"),
            "congress": congress,
            "minority": (member % 2 == 1) == (congress % 4 < 2),
            "committee": "Ponds",
        }
    )
    turns.to_csv("inputs/turns.csv", index=False)

    printer = runpy.run_path(str(TESTS / "hearings" / "conftest.py"))["Printer"](Path("inputs"))
    said = ["Chairman Thorn. We thank the agency. The data report a tax plan.", "Mr. Stone. Shame. We hope."]
    Path("inputs/hearing.htm").write_text(printer.text(*said, "Dr. Pike. The road plan is ten percent."))
    polscale.hearings_parse("inputs/hearing.htm", members=printer.members, out="hearings", jobs=1)

    fast = EVIDENCE["FAST"]
    grid = fast | {"encoder": ["encoder"]}
    polscale.evidence_sample("inputs/turns.csv", size=10, by=["party"], out="sample")
    polscale.evidence_train("inputs/labels.csv", seeds=1, out="instrument", **grid)
    polscale.evidence_train(
        "inputs/labels.csv", seeds=1, train_era=["legacy"], weighting=["none"], out="legacy", **grid
    )
    polscale.evidence_compare("inputs/labels.csv", folds=2, repeats=1, out="comparison", **grid)
    polscale.evidence_distill(
        "inputs/turns.csv", model="instrument", student="encoder", out="student", **fast
    )
    scoring = {"precision": "float32", "jobs": 1}
    for model, out in (("instrument", "scores"), ("student", "student-scores")):
        polscale.evidence_score("inputs/turns.csv", model=model, speech=["speech_id"], out=out, **scoring)
    polscale.evidence_score("hearings", model="instrument", out="hearing-scores", **scoring)
    polscale.evidence_regress("scores", draws=99, out="regression")
    polscale.evidence_drift(legacy="legacy", both="scores", draws=100, out="drift", **scoring)
    shutil.rmtree("encoder")


def describe(result):
    """What a user sees on opening the result."""
    types = {name: result[name].dtypes.astype(str).to_dict() for name in result.tables}
    return {"summary": result.summary(), "figures": result.figures, "types": types}


if __name__ == "__main__":
    Path(sys.argv[1], "inputs").mkdir(parents=True)
    os.chdir(sys.argv[1])
    count_models()
    study()
    for record in Path().glob("*/run.json"):  # A result that was an input is recorded by its full path.
        record.write_text(record.read_text("utf-8").replace(f"{Path.cwd()}/", ""), "utf-8")
    seen = {
        path.parent.name: describe(polscale.load(path.parent)) for path in sorted(Path().glob("*/run.json"))
    }
    Path("seen.json").write_text(json.dumps(seen, ensure_ascii=False) + "\n", encoding="utf-8")
