"""The correction for classifier error, where the coders' truth is known for every sentence."""

import numpy as np
import pandas as pd
import pytest
from openpyxl import load_workbook

import polscale
from polscale import InputError
from polscale.core.tables import Table
from polscale.evidence.regression.gold import pseudo_outcomes
from polscale.evidence.regression.models import MODELS, Estimator, Study
from polscale.evidence.regression.speeches import Selection, select_speeches

EFFECT, QUICK = 0.04, {"draws": 99}


def corpus(seed, size=6000, coded=1500):
    """Speeches, all their sentences, and a sample that favours late Congresses.

    The classifier over-scores Democrats, who are in the minority in six of the eight Congresses.
    """
    random = np.random.default_rng(seed)
    member, period = random.integers(150, size=size), random.integers(8, size=size)
    democrat = member % 2
    minority = democrat != np.isin(period, [2, 5])
    rate = 0.3 + EFFECT * minority + random.uniform(-0.08, 0.08, 150)[member]
    sizes = random.geometric(0.25, size)
    speech = np.repeat(np.arange(size), sizes)
    label = (random.random(len(speech)) < rate[speech]).astype(int)
    noise = random.normal(0, 1, len(speech))
    score = 1 / (1 + np.exp(2 - 4 * label - 1.2 * democrat[speech] - noise))
    speeches = pd.DataFrame(
        {
            "speech_id": np.arange(size),
            "score": np.bincount(speech, score) / sizes,
            "truth": np.bincount(speech, label) / sizes,
            "n_sentences": sizes,
            "minority": minority,
            "committee": member % 3,
            "congress": 110 + period,
            "speaker": member,
            "party": np.array(["R", "D"])[democrat],
        }
    )
    sentences = pd.DataFrame({"speech_id": speech, "text": "Words.", "label": label, "score": score})
    sample = [
        part.sample(count, random_state=random).assign(probability=count / len(part))
        for (_, part), count in zip(
            sentences.groupby(period[speech] > 3), [coded // 3, coded * 2 // 3], strict=True
        )
    ]
    return speeches, sentences, pd.concat(sample, ignore_index=True)


def minority_rows(result):
    return result.coefficients.query("term == 'minority'").set_index("model")


def test_coding_every_sentence_gives_the_regression_on_the_labels():
    speeches, sentences, _ = corpus(0, 1500)
    options = {"formula": "score ~ minority | committee", "weights": "n_sentences", **QUICK}
    result = polscale.evidence_regress(speeches, gold=sentences.assign(probability=1), **options)
    truth = minority_rows(polscale.evidence_regress(speeches, score="truth", **options))
    corrected = minority_rows(result).loc[truth.index + "_corrected"]
    np.testing.assert_allclose(corrected[["estimate", "std_error"]], truth[["estimate", "std_error"]])
    assert result.run["finding"].startswith("Corrected for classifier error")
    assert "minority, corrected" in result.table()


def test_a_sample_removes_the_bias():
    speeches, _, sample = corpus(0, 20_000, 6000)
    rows = minority_rows(polscale.evidence_regress(speeches, gold=sample, **QUICK))
    assert rows.loc["study", "conf_low"] > EFFECT + 0.02
    assert rows.loc["study_corrected", "conf_low"] < EFFECT < rows.loc["study_corrected", "conf_high"]
    assert rows.loc["study_corrected", "conf_high"] < rows.loc["study", "estimate"]


def test_a_half_coded_sheet_is_a_smaller_sample():
    speeches, _, sample = corpus(0)
    sample = sample.assign(sample_id=sample.index, stratum=np.where(sample.index < 500, "early", "late"))
    skipped = (sample["stratum"] == "late") & (sample.index % 2 == 0)
    half = polscale.evidence_regress(
        speeches, gold=sample.assign(label=sample["label"].mask(skipped)), **QUICK
    )
    sample.loc[sample["stratum"] == "late", "probability"] /= 2
    smaller = polscale.evidence_regress(speeches, gold=sample[~skipped], **QUICK)
    pd.testing.assert_frame_equal(half.coefficients, smaller.coefficients)
    assert half.run["dropped"]["sentences that nobody coded in --gold"] == 500


@pytest.mark.parametrize(
    ("spoil", "message"),
    [
        (lambda sample: sample.drop(columns="probability"), "known chances"),
        (lambda sample: sample.drop(columns="text"), 'no column "text"(?!.*--text)'),
        (lambda sample: sample.assign(probability=0), "above 0"),
        (lambda sample: sample.drop(columns="speech_id"), "must both identify speeches"),
        (lambda sample: sample.head(40), "needs 100"),
        (lambda sample: sample.head(500), "drawn from all of them"),
    ],
)
def test_a_sample_that_cannot_correct_is_refused(spoil, message):
    speeches, _, sample = corpus(0)
    with pytest.raises(InputError, match=message):
        polscale.evidence_regress(speeches, gold=spoil(sample), **QUICK)


def test_from_scores_and_filled_in_sheets(instrument, planted, shell, tmp_path):
    number = np.arange(900)
    sentences = planted(900, 5).assign(
        speech_id=[f"{speech:04}" for speech in number // 3],
        speaker=number // 3 % 20,
        minority=number // 3 % 2,
        committee="Rules",
        congress=115,
    )
    table = sentences.drop(columns=["coder1", "coder2", "era"])
    polscale.evidence_score(table, model=instrument, out=tmp_path / "scores", jobs=1, precision="float32")
    drawn = polscale.evidence_sample(tmp_path / "scores", size=900, out=tmp_path / "sample")
    (tmp_path / "coded").mkdir()
    for name, path in drawn.files.items():
        book = load_workbook(path)
        for line, row in enumerate(drawn.sample["row"], 2):
            book["Sentences"].cell(line, 3).value = ["no", "yes"][sentences["coder2"][row - 1]]
        book.save(tmp_path / "coded" / name)
    run = shell(
        "evidence", "regress", tmp_path / "scores", "--gold", tmp_path / "coded", "--out", tmp_path / "out"
    )
    assert "Corrected with 900 coded sentences" in run.output
    shares = sentences.groupby("minority")["coder2"].mean()
    estimate = minority_rows(polscale.load(tmp_path / "out")).loc["study_corrected", "estimate"]
    assert estimate == pytest.approx(shares[1] - shares[0])

    trained = instrument.labels.query("trained").head(200)[["text", "label"]]
    with pytest.raises(InputError, match="was trained on"):
        polscale.evidence_regress(tmp_path / "scores", gold=trained.assign(probability=0.2, speech_id="0001"))
    moved = sentences[["text", "coder1"]].assign(
        probability=1, speech_id=sentences["speech_id"].to_numpy()[::-1]
    )
    with pytest.raises(InputError, match="not in the speeches that they name"):
        polscale.evidence_regress(tmp_path / "scores", gold=moved)


@pytest.mark.slow
def test_corrected_intervals_cover_what_plain_ones_miss():
    rows = []
    for seed in range(1000):
        table, _, sample = corpus(seed)
        speeches = select_speeches(Table(table, ""), Selection())
        speeches.frame["corrected"] = pseudo_outcomes(
            *(table[name].to_numpy() for name in ("score", "n_sentences")),
            *(sample[name].to_numpy() for name in ("speech_id", "score", "label", "probability")),
        )
        study = Study(speeches, Estimator(399, seed))
        rows.append({"model": "plain", **study.fit(MODELS[0])[0][0]})
        rows += [{"model": model.name, **study.fit(model, "corrected")[0][0]} for model in MODELS[:3]]
    table = pd.DataFrame(rows).eval(f"covers = conf_low <= {EFFECT} <= conf_high")
    means = table.groupby("model")[["estimate", "std_error", "covers"]].mean()
    print(means)
    assert means.loc["plain", "estimate"] > EFFECT + 0.03
    assert means.loc["plain", "covers"] < 0.1
    assert (means.drop("plain")["covers"] >= 0.92).all()
    np.testing.assert_allclose(means.drop("plain")["estimate"], EFFECT, atol=0.003)
