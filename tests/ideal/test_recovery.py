"""Planted truths."""

import numpy as np
import pandas as pd
import pytest
from scipy import sparse
from scipy.stats import norm, ttest_ind

import polscale
from polscale.ideal.partisanship import gap_measures, word_gap
from polscale.ideal.simulate import simulate as simulate_with_topics


def recovery(points):
    return points["estimate"].corr(points["truth"])


@pytest.mark.parametrize("options", [{}, {"damp": False}, {"log_counts": True}])
@pytest.mark.parametrize("polarity", [1, 4])
def test_ideal_points_are_recovered(simulate, fit_beside_truth, options, polarity):
    fit, points = fit_beside_truth(simulate(polarity=polarity), **options)
    assert recovery(points) >= 0.97
    assert fit.run["converged"]
    assert fit.bounds["bound"].is_monotonic_increasing


def test_topics_and_the_sign_hold_over_18_periods_of_drift():
    planted = simulate_with_topics(
        gaps=np.linspace(1, 6, 18),
        speeches=[900] * 18,
        speakers=40,
        terms=400,
        topics=4,
        words=40,
        drift=0.08,
    )
    fit = polscale.ideal_fit(planted.counts, topics=4)
    points = fit.ideal_points.merge(planted.ideal_points, on=["period", "speaker"])
    assert points.groupby("period").apply(recovery).min() > 0.9
    numbering = set()
    for _, rows in fit.term_parameters.groupby("period"):
        beta = rows.pivot(index="term", columns="topic", values="beta_mean")
        likeness = np.corrcoef(beta.T, planted.topics[:, planted.counts.terms.get_indexer(beta.index)])[
            :4, 4:
        ]
        assert likeness.max(axis=1).min() > 0.9
        numbering.add(tuple(likeness.argmax(axis=1)))
    assert [sorted(order) for order in numbering] == [[0, 1, 2, 3]]
    for measure in ("gap", "standardized_gap", "word_gap"):
        assert np.corrcoef(fit.partisanship[measure], np.arange(18))[0, 1] >= 0.95


def test_no_gap_appears_where_there_is_none(simulate, fit_beside_truth):
    fit, _ = fit_beside_truth(simulate(gap="none", periods=4, polarity=2))
    gaps = fit.partisanship
    assert (gaps["conf_low"] < 0).all()
    assert (gaps["word_gap_low"] == 0).all()
    assert gaps["standardized_gap"].max() < 0.25


@pytest.mark.parametrize(("parties", "gap_size"), [("80,20", 4), ("80,20", 8), ("35,25,20,12,8", 8)])
def test_damping_spares_small_parties(simulate, fit_beside_truth, parties, gap_size):
    legislature = simulate(
        parties=parties, gap_size=gap_size, speakers=100, speeches=4000, specialization=0.5
    )
    (damped, points), (plain, plain_points) = (
        fit_beside_truth(legislature, damp=damp) for damp in (True, False)
    )
    assert recovery(points) > recovery(plain_points) - 0.01
    assert damped.partisanship["standardized_gap"][0] == pytest.approx(
        plain.partisanship["standardized_gap"][0], rel=0.05
    )


def test_damping_keeps_personal_vocabulary_from_setting_the_scale(simulate):
    legislature = simulate()
    corpus, rng = legislature.corpus, np.random.default_rng(0)
    pets = rng.integers(len(corpus.terms), size=(40, 6))[corpus.documents["speaker"].factorize()[0]]
    rows = np.arange(len(pets)).repeat(6)
    habits = sparse.csr_array((rng.poisson(1, pets.size), (rows, pets.ravel())), corpus.matrix.shape)
    corpus = polscale.Counts(corpus.matrix + habits, corpus.terms, corpus.documents)
    damped, plain = (polscale.ideal_fit(corpus, topics=4, damp=damp) for damp in (True, False))
    scores = [recovery(fit.ideal_points.assign(truth=legislature.truth["truth"])) for fit in (damped, plain)]
    assert scores[0] > max(0.95, scores[1] + 0.02)
    assert damped.periods["damped_share"][0] > 0.1
    assert plain.periods["damped_share"][0] == 0


def test_headline_measures_ignore_a_shrinking_corpus_and_follow_the_gap(simulate, fit_beside_truth):
    size = {"speakers": 100, "speeches": 6000, "terms": 1000}
    gaps = fit_beside_truth(simulate(periods=2, shrink=1 / 3, drift=0, **size))[0].partisanship
    doubled = fit_beside_truth(simulate(gap_size=8, **size))[0].partisanship
    for measure in ("word_gap", "standardized_gap"):
        assert gaps[measure][1] == pytest.approx(gaps[measure][0], rel=0.1)
        assert doubled[measure][0] > 1.5 * gaps[measure][0]


def test_the_gap_has_welchs_interval():
    a, b = np.random.default_rng(0).normal([[1], [0]], [[1], [2]], (2, 15))
    interval = ttest_ind(a, b[:9], equal_var=False).confidence_interval()
    assert gap_measures(a, b[:9])[1:3] == pytest.approx([interval.low, interval.high])


def test_the_word_gap_is_a_mean_over_pairs_of_different_speakers():
    counts = np.random.default_rng(0).poisson(np.repeat([[9, 3, 5, 1], [3, 9, 5, 2]], 5, axis=0))
    weights, lengths, party = counts.sum() / counts.sum(axis=0), counts.sum(axis=1), np.arange(10) // 5

    def squared(kept):
        pairs = (
            pd.DataFrame(
                (party[i] + party[j], counts[i] * weights @ counts[j], lengths[i] * lengths[j])
                for i in kept
                for j in kept
                if i != j
            )
            .groupby(0)
            .sum()
        )
        return (pairs[1] / pairs[2]) @ [1, -2, 1]

    jackknife = np.array([squared(np.delete(np.arange(10), s)) for s in range(10)]).reshape(2, 5)
    error = np.sqrt(4 * jackknife.var(axis=1).sum())
    expected = np.sqrt((squared(range(10)) + norm.ppf([0.5, 0.025, 0.975]) * error).clip(min=0))
    assert word_gap(sparse.csr_array(counts[:5]), sparse.csr_array(counts[5:])) == pytest.approx(expected)


@pytest.mark.parametrize("flat", [1, 2])
def test_a_period_with_no_scale_is_named_and_the_chain_goes_on(simulate, flat):
    legislature, noise = simulate(periods=3, drift=0), simulate(periods=3, drift=0, polarity=0).corpus
    parts = [
        corpus.take((corpus.documents["period"] == period).to_numpy())
        for period in (1, 2, 3)
        for corpus in [noise if period == flat else legislature.corpus]
    ]
    documents = pd.concat([part.documents for part in parts]).drop(columns="doc_id")
    with pytest.warns(UserWarning, match=f"No clear scale was found in period {flat}:"):
        fit = polscale.ideal_fit(
            sparse.vstack([part.matrix for part in parts]), documents=documents, topics=4
        )
    points = fit.ideal_points.merge(legislature.truth)
    assert points.query("period != @flat").groupby("period").apply(recovery).min() > 0.97
    assert points.query("period == @flat").eval("conf_low < 0 < conf_high").mean() > 0.85
