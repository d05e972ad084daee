"""A cluster gives the very tables that one process gives, even when a worker is killed midway."""

import numpy as np
import pandas as pd
import pytest

import polscale

pytestmark = pytest.mark.filterwarnings("ignore::UserWarning")


def assert_identical(result, reference):
    assert result.tables == reference.tables
    for name in reference.tables:
        pd.testing.assert_frame_equal(result[name], reference[name], check_exact=True, obj=name)


def test_ideal_points_with_a_choice_of_topics_and_a_bootstrap(scheduler):
    corpus = polscale.ideal_simulate(periods=1, speakers=12, speeches=150, terms=120, topics=3)
    options = {"topics": "2,3", "bootstrap": 20, "max_sweeps": 15, "jobs": 1}
    with scheduler.kill_one_midway(after=6):
        fit = polscale.ideal_fit(corpus, scheduler=scheduler.address, **options)
    assert_identical(fit, polscale.ideal_fit(corpus, **options))


def test_topic_scaling_with_a_sweep_folds_and_a_bootstrap(scheduler):
    rng = np.random.default_rng(0)
    counts = polscale.Counts(rng.poisson(np.exp(np.outer(rng.normal(size=30), rng.normal(0, 0.6, 80)))))
    options = {"topics": "2-4", "folds": 2, "bootstrap": 20, "sweeps": 3, "rounds": 2, "engine": "native"}
    with scheduler.kill_one_midway(after=21):
        fit = polscale.scale_fit(counts, scheduler=scheduler.address, **options)
    assert_identical(fit, polscale.scale_fit(counts, jobs=1, **options))
