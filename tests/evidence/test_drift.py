"""The seam test on planted histories, and the era test against scikit-learn."""

import numpy as np
import pandas as pd
import pytest
from sklearn.metrics import brier_score_loss, cohen_kappa_score, roc_auc_score

import polscale
from polscale import InputError
from polscale.evidence.drift.seam import seam_test, verdict

HISTORIES = {
    "seam": ({"seam": 0.02}, {"instrument"}),
    "nothing": ({}, {"no_seam", "gradual"}),
    "gradual drift": ({"drift": 0.01}, {"no_seam", "gradual"}),
    "real change": ({"change": 0.1}, {"real_change"}),
    "real change on another scale": ({"change": 0.1, "scale": 0.8}, {"real_change"}),
}


def history(seed=0, seam=0.0, drift=0.0, change=0.0, scale=1.0, size=8000):
    """Speeches whose true level may `change` at the 115th Congress, and a legacy instrument that may err."""
    random = np.random.default_rng(seed)
    member = random.integers(300, size=size)
    congress = 105 + (member + random.integers(5, size=size)) % 14
    truth = (
        0.3 + change * (congress >= 115) + random.normal(0, 0.04, 300)[member] + random.normal(0, 0.1, size)
    )
    error = random.normal(0, 0.01, 300)[member] + random.normal(0, 0.03, size)
    legacy = scale * truth + error - seam * (congress >= 115) - drift * (congress - 105)
    return pd.DataFrame({"member": member, "congress": congress, "legacy": legacy, "both": truth})


def scored(speeches):
    """The arguments of evidence_drift, as two tables of scored speeches."""
    table = speeches.rename(columns={"member": "speaker"})
    return {name: table.assign(score=table[name]) for name in ("legacy", "both")}


@pytest.mark.parametrize("name", HISTORIES)
def test_only_a_seam_is_blamed_on_the_instrument(name):
    design, verdicts = HISTORIES[name]
    assert polscale.evidence_drift(**scored(history(**design))).run["verdict"] in verdicts


def test_steps_and_intervals_equal_a_plain_bootstrap():
    speeches = history(seam=0.02, size=3000)
    result = polscale.evidence_drift(**scored(speeches), draws=20_000)
    speeches["difference"] = speeches["both"] - speeches["legacy"]
    steps = speeches.groupby("congress")[["legacy", "both", "difference"]].mean().diff().dropna()
    np.testing.assert_allclose(result.steps["estimate"], steps.melt()["value"])
    np.testing.assert_array_equal(result.steps["rank"], steps.abs().rank(ascending=False).melt()["value"])

    random, rows = np.random.default_rng(1), list(speeches.groupby("member").indices.values())
    congress, difference = speeches["congress"].to_numpy(), speeches["difference"].to_numpy()
    draws = []
    for _ in range(3000):
        drawn = np.concatenate([rows[member] for member in random.integers(len(rows), size=len(rows))])
        draws.append(np.subtract(*(difference[drawn[congress[drawn] == c]].mean() for c in (115, 114))))
    seam = result.seam.set_index("instrument").loc["difference"]
    expected = np.quantile(draws, [0.025, 0.975])
    np.testing.assert_allclose([seam["conf_low"], seam["conf_high"]], expected, atol=0.15 * np.std(draws))
    assert (seam["rank"], seam["placebo_p"]) == (1, 1 / 13)


@pytest.mark.parametrize(
    ("rows", "words"),
    [
        ("113 <= congress <= 116", "too few Congresses"),
        ("114 <= congress <= 115", "too few Congresses"),
        ("congress != 114", "needs speeches from Congresses 114 and 115"),
        ("congress == 110", "needs speeches from Congresses 114 and 115"),
        ("congress != 115 or member < 15", "too few legislators"),
    ],
)
def test_too_little_data_is_said_plainly(rows, words, tmp_path):
    result = polscale.evidence_drift(**scored(history(seam=0.05).query(rows)), out=tmp_path / "out")
    assert result.run["verdict"] == "cannot_tell"
    assert words in result.run["seam_finding"]
    assert str(polscale.load(tmp_path / "out")) == str(result)


def test_speeches_are_paired_by_id_or_must_be_in_one_order():
    sides = scored(history(seam=0.02).rename_axis("speech_id").reset_index())
    shuffled = sides | {"legacy": sides["legacy"].sample(frac=1, random_state=0)}
    pd.testing.assert_frame_equal(
        polscale.evidence_drift(**shuffled).seam, polscale.evidence_drift(**sides).seam
    )
    fewer = polscale.evidence_drift(**sides | {"legacy": sides["legacy"][7:]})
    assert fewer.run["dropped"]["speeches scored by only one instrument"] == 7
    with pytest.raises(InputError, match="the same speeches in the same order"):
        polscale.evidence_drift(**{name: table.drop(columns="speech_id") for name, table in shuffled.items()})


def test_a_filter_equals_filtering_first():
    speeches = history(seam=0.02).assign(party=lambda rows: np.where(rows["member"] % 3, "D", "R"))
    result = polscale.evidence_drift(**scored(speeches), where="party=Democrat")
    plain = polscale.evidence_drift(**scored(speeches.query("party == 'D'")))
    pd.testing.assert_frame_equal(result.steps, plain.steps)
    assert sum(result.run["dropped"].values()) == (speeches["party"] == "R").sum()


@pytest.fixture(scope="module")
def pair(tiny, planted, tmp_path_factory):
    """Two instruments from one label file, in whose modern era the cues mean the opposite."""
    labels, root = planted(700, speakers=24), tmp_path_factory.mktemp("pair")
    modern = labels["era"] == "modern"
    labels.loc[modern, ["coder1", "coder2"]] = 1 - labels[["coder1", "coder2"]]
    labels.loc[modern, "text"] = "Yes yes " + labels["text"]
    options = {"encoder": tiny.roberta, "weighting": "none", "seeds": 1, **tiny.fast}
    polscale.evidence_train(labels, out=root / "legacy", train_era="legacy", **options)
    polscale.evidence_train(labels, out=root / "both", **options)
    return {name: root / name for name in ("legacy", "both")}


def test_era_test_equals_scikit_learn_and_finds_the_planted_change(pair):
    result = polscale.evidence_drift(**pair)
    table = result.eras.set_index(["era", "instrument", "metric"])["estimate"]
    for name, folder in pair.items():
        for era, held in polscale.load(folder).labels.query("held_out").groupby("era"):
            coders = cohen_kappa_score(held["coder_1"].astype(int), held["coder_2"].astype(int))
            assert table[era, "coders", "kappa"] == pytest.approx(coders)
            decided = held.dropna(subset="label")
            labels, scores = decided["label"].astype(int), decided["score"]
            assert table[era, name, "auc"] == pytest.approx(roc_auc_score(labels, scores))
            assert table[era, name, "brier"] == pytest.approx(brier_score_loss(labels, scores))
            assert table[era, name, "kappa"] == pytest.approx(cohen_kappa_score(labels, scores >= 0.5))
    assert "held-out modern sentences" in result.run["era_finding"]
    assert "labels improves ranking" in result.run["era_finding"]


def test_instruments_and_their_scores_give_one_result(pair, hearings, shell, tmp_path):
    hardware = ["--jobs", 1, "--precision", "float32"]
    for name, folder in pair.items():
        shell("evidence", "score", hearings.folder, "--model", folder, "--out", tmp_path / name, *hardware)
    ways = [
        ["--legacy", pair["legacy"], "--both", pair["both"], "--corpus", hearings.folder],
        ["--legacy", pair["legacy"], "--both", tmp_path / "both"],
        ["--legacy", tmp_path / "legacy", "--both", tmp_path / "both"],
    ]
    speeches = polscale.load(tmp_path / "legacy").speeches.query("role == 'member'")
    for number, words in enumerate(ways):
        run = shell("evidence", "drift", *words, *hardware, "--out", tmp_path / str(number))
        assert "too few Congresses" in " ".join(run.output.split())
        result = polscale.load(tmp_path / str(number))
        assert result.tables == ["eras", "seam", "steps", "means"]
        witnesses = [count for reason, count in result.run["dropped"].items() if "witnesses" in reason]
        assert any(witnesses)
        means = result.means.query("instrument == 'legacy'")["estimate"]
        np.testing.assert_allclose(means, speeches.groupby("congress")["score"].mean(), atol=1e-5)


@pytest.fixture
def halt(pair, monkeypatch, tmp_path):
    """Stops a run after the first instrument has scored. Gives its options, and the calls to score."""
    from polscale.api.evidence import drift

    def score(*arguments, **options):
        calls.append(options["model"])
        if len(calls) == 2:
            raise KeyboardInterrupt
        return polscale.evidence_score(*arguments, **options)

    def run(corpus):
        options = {"corpus": corpus, "out": tmp_path / "out", "jobs": 1, **pair}
        with pytest.raises(KeyboardInterrupt):
            polscale.evidence_drift(**options)
        assert not (tmp_path / "out").exists()
        return options, calls

    calls = []
    monkeypatch.setattr(drift, "evidence_score", score)
    return run


def test_an_interrupted_run_does_not_score_again(halt, hearings):
    options, calls = halt(hearings.folder)
    assert "means" in polscale.evidence_drift(**options).tables
    assert len(calls) == 3  # The first instrument once, and the second twice.


@pytest.mark.parametrize("change", ["sheet", "library", "damage"])
def test_stale_or_damaged_scores_are_made_again(change, halt, planted, monkeypatch, tmp_path):
    speeches = history(size=60).assign(speaker=lambda rows: rows["member"], speech_id=range(60))
    with pd.ExcelWriter(tmp_path / "book.xlsx") as book:
        for sheet, texts in {"a": planted(60)["text"], "b": planted(60)["text"][::-1]}.items():
            speeches.assign(text=texts.to_numpy()).to_excel(book, sheet_name=sheet, index=False)
    options, calls = halt(tmp_path / "book.xlsx#a")
    if change == "sheet":
        options["corpus"] = tmp_path / "book.xlsx#b"
    elif change == "library":
        monkeypatch.setattr("polscale.evidence.hardware.version", lambda _: "99")
    else:
        [part] = tmp_path.rglob("speeches.parquet/part-*")
        part.write_bytes(bytes(part.stat().st_size))
    polscale.evidence_drift(**options)
    assert len(calls) == 4


def test_no_row_of_a_data_frame_reaches_the_record():
    settings = polscale.evidence_drift(**scored(history(size=500)), draws=100).settings
    assert not any(isinstance(value, dict | pd.DataFrame) for value in settings.values())


def test_sentences_in_no_speech_are_refused_before_they_are_scored(pair, planted):
    with pytest.raises(InputError, match="Add a column speech_id"):
        polscale.evidence_drift(**pair, corpus=planted(20).assign(congress=115))


def test_swapped_or_repeated_instruments_are_refused(pair):
    with pytest.raises(InputError, match="Swap them"):
        polscale.evidence_drift(legacy=pair["both"], both=pair["legacy"])
    with pytest.raises(InputError, match="are one instrument"):
        polscale.evidence_drift(legacy=pair["both"], both=pair["both"])


@pytest.mark.slow
@pytest.mark.parametrize("name", HISTORIES)
def test_verdicts_over_many_histories(name):
    seams = [seam_test(history(seed, **HISTORIES[name][0]), 115, 400, seed).seam for seed in range(1000)]
    blamed = np.mean([verdict(seam) == "instrument" for seam in seams])
    differences = pd.concat(seams).query("instrument == 'difference'")
    first = ((differences["rank"] == 1) & (differences["conf_low"] > 0)).mean()
    print(f"{name}: blamed {blamed:.3f}; first, with an interval above zero, {first:.3f}")
    assert min(blamed, first) > 0.99 if name == "seam" else blamed < 0.05
