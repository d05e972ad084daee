import numpy as np
import pandas as pd
import pytest
from sklearn import metrics as reference

from polscale.evidence.metrics import coder_agreement, measure, metric_table


@pytest.mark.parametrize("seed", range(4))
def test_metrics_match_scikit_learn_with_ties_and_weights(seed):
    random = np.random.default_rng(seed)
    scores = random.integers(0, 17, 200) / 16
    labels, weights = (random.random(200) < scores**2).astype(float), random.integers(0, 4, 200)
    y, p = np.repeat(labels, weights), np.repeat(scores, weights)
    gaps = pd.Series(p - y).groupby(np.digitize(p, np.arange(1, 10) / 10)).sum()
    expected = [
        reference.roc_auc_score(y, p),
        reference.brier_score_loss(y, p),
        gaps.abs().sum() / len(y),
        reference.cohen_kappa_score(y, p >= 0.5),
    ]
    assert measure(labels, scores, weights[None].astype(float))[0] == pytest.approx(expected)


def test_intervals_widen_when_a_speakers_sentences_err_together():
    random = np.random.default_rng(0)
    scores = np.repeat(random.random(100), 9)
    labels = np.repeat(random.random(100), 9) < scores
    speakers = pd.Series(np.repeat(np.arange(100), 9))
    error = np.std((scores - labels) ** 2) / 10
    for clusters, expected in ((speakers, error), (speakers * np.nan, error / 3)):
        brier = metric_table(labels * 1.0, {"": scores}, clusters, 0).set_index("metric").loc["brier"]
        assert brier["conf_high"] - brier["conf_low"] == pytest.approx(2 * 1.96 * expected, rel=0.15)


def test_the_gain_over_a_baseline_is_paired():
    scores = np.random.default_rng(0).random(100)
    labels, speakers = np.arange(100) % 2.0, pd.Series(range(100))
    table = metric_table(labels, {"base": scores, "same ranks": scores**2}, speakers, 0, "base")
    assert (table.loc[table["metric"] == "auc_gain", ["estimate", "conf_low", "conf_high"]] == 0).all(
        axis=None
    )


def test_coders_are_compared_where_both_coded(planted):
    frame = planted(200)
    calls = frame[["coder1", "coder2"]].astype("Int8")
    calls.loc[:19, "coder2"] = None
    table, both = coder_agreement(calls, frame["era"]), frame[20:]
    assert table["n"].tolist() == [180, *both["era"].value_counts()[table["era"][1:]]]
    assert table["agreement"][0] == pytest.approx(0.9)
    assert table["kappa"][0] == pytest.approx(reference.cohen_kappa_score(both["coder1"], both["coder2"]))


def test_every_pair_in_a_crowd_is_compared():
    random = np.random.default_rng(0)
    cells = np.where(random.random((200, 6)) < 0.5, random.integers(2, size=(200, 6)), np.nan)
    calls = pd.DataFrame(cells, columns=list("abcdef")).assign(absent=None).astype("Int8")
    table = coder_agreement(calls, pd.Series(index=calls.index, dtype="str"))
    assert len(table) == 15
    for row in table.itertuples():
        first, second = calls[[row.first, row.second]].dropna().to_numpy(int).T
        expected = len(first), np.mean(first == second), reference.cohen_kappa_score(first, second)
        assert (row.n, row.agreement, row.kappa) == pytest.approx(expected)
