"""Results that earlier releases saved still open whole, and still give those releases' numbers."""

import json
import re
import shutil
from pathlib import Path

import pandas as pd
import pytest

import polscale

SAVED = Path(__file__).with_name("format-1")
SEEN = json.loads((SAVED / "seen.json").read_text(encoding="utf-8"))
LIKE_ANOTHER = ("legacy", "student-scores", "wordfish-prediction")
SCORING = {"precision": "float32", "jobs": 1}
# The call that made each of these from other saved results, as make.py has it.
REMADE = {
    "ideal-prediction": lambda: polscale.ideal_predict("inputs/new.csv", model="ideal", jobs=1),
    "validation": lambda: polscale.ideal_validate("ideal", "inputs/outside.csv"),
    "wordfish-prediction": lambda: polscale.scale_predict("inputs/new.csv", model="wordfish", jobs=1),
    "topics-prediction": lambda: polscale.scale_predict("inputs/new.csv", model="topics", jobs=1),
    "scores": lambda: polscale.evidence_score(
        "inputs/turns.csv", model="instrument", speech=["speech_id"], **SCORING
    ),
    "student-scores": lambda: polscale.evidence_score(
        "inputs/turns.csv", model="student", speech=["speech_id"], **SCORING
    ),
    "hearing-scores": lambda: polscale.evidence_score("hearings", model="instrument", **SCORING),
    "regression": lambda: polscale.evidence_regress("scores", draws=99),
    "drift": lambda: polscale.evidence_drift(legacy="legacy", both="scores", draws=100, **SCORING),
}


def numbers(text):
    return set(re.findall(r"\d+(?:[.,]\d+)*", text))


def test_every_kind_of_the_release_is_kept():
    assert {type(polscale.load(SAVED / name)).__name__ for name in SEEN} == {
        *("IdealPoints", "IdealPrediction", "IdealValidation", "Simulation"),
        *("Wordfish", "TopicScale", "ScalePrediction", "Hearings", "CodingSample"),
        *("Instrument", "ModelComparison", "Scores", "Drift", "Regression"),
    }


@pytest.mark.parametrize("name", SEEN)
def test_it_opens_whole_and_saves_again(name, tmp_path):
    opened, seen = polscale.load(SAVED / name), SEEN[name]
    opened.save(tmp_path / name)
    for result in (polscale.load(SAVED / name), polscale.load(tmp_path / name)):
        assert result.tables == list(seen["types"])
        for table, types in seen["types"].items():
            assert result[table].dtypes.astype(str).to_dict() == types
            plain = pd.read_parquet(SAVED / name / f"{table}.parquet")
            pd.testing.assert_frame_equal(result[table], plain.astype(result[table].dtypes))
        assert numbers(result.summary()) >= numbers(seen["summary"])
        assert set(result.figures) >= set(seen["figures"])
        assert all(result.file(item).exists() for item in result.run["other_files"])


@pytest.mark.parametrize("name", [name for name in SEEN if name not in LIKE_ANOTHER])
def test_it_reports_plots_and_exports(name, shell, tmp_path):
    folder = shutil.copytree(SAVED / name, tmp_path / name)
    assert shell("report", folder).exit_code == 0
    page = (folder / "report.html").read_text(encoding="utf-8")
    assert "data:image/svg" in page
    assert shell("plot", folder, "--file", tmp_path / "main.svg").exit_code == 0
    assert shell("export", folder, "--out", tmp_path / "tables").exit_code == 0
    for table in SEEN[name]["types"]:
        exported = pd.read_csv(tmp_path / "tables" / f"{table}.csv")
        assert exported.shape == polscale.load(folder)[table].shape


@pytest.mark.parametrize("name", REMADE)
def test_it_works_as_an_input_with_the_same_numbers(name, monkeypatch, tmp_path):
    monkeypatch.chdir(SAVED)
    then, now = polscale.load(name), polscale.load(REMADE[name]().save(tmp_path / name).folder)
    for table in then.tables:
        # Sums in float32 differ in their last digits from one processor to another.
        pd.testing.assert_frame_equal(now[table][then[table].columns], then[table], rtol=1e-4, atol=1e-5)


@pytest.mark.filterwarnings("ignore:No clear scale")
def test_a_simulation_can_still_be_fitted():
    simulation = polscale.load(SAVED / "simulation")
    fit = polscale.ideal_fit(SAVED / "simulation", topics=2, jobs=1)
    assert fit.periods["n_documents"].sum() == len(simulation.documents)
    assert simulation.corpus.matrix.sum() == simulation.counts["count"].sum()
