import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from polscale import InputError
from polscale.evidence.crossvalidation import plan_folds
from polscale.evidence.labels import read_labels
from polscale.evidence.splits import hold_out, repeats_of


@settings(max_examples=8)
@given(speakers=st.integers(6, 80), seed=st.integers(0, 1000))
def test_no_speaker_or_sentence_crosses_a_fold(planted, speakers, seed):
    frame = planted(200, seed, speakers)
    truth = frame["speaker"].to_numpy()
    frame.loc[::3, "speaker"] = frame["speaker"].str.upper()
    frame.loc[::20, "text"], frame.loc[10::20, "text"] = "Thank you.", "thank  you!"
    thanks = frame.index % 10 == 0
    plan = plan_folds(read_labels(frame), 5, 2, seed)
    assert len(plan) == 10
    for fold in plan:
        assert not set(truth[fold.train]) & set(truth[fold.test])
        assert not set(frame["text"][fold.train]) & set(frame["text"][fold.test])
        assert not (thanks[fold.train].any() and thanks[fold.test].any())
    for repeat in (plan[:5], plan[5:]):
        assert sorted(np.concatenate([fold.test for fold in repeat])) == list(range(200))


def test_repeats_deal_new_folds(planted):
    plan = plan_folds(read_labels(planted(300, speakers=40)), 5, 3, 0)
    assert len({tuple(fold.test) for fold in plan}) == 15


@pytest.mark.parametrize("share", [0.2, 0.5])
def test_each_era_gives_its_share_though_speakers_span_eras(planted, share):
    frame = planted(2000, speakers=100)
    frame["era"] = np.where(frame.index % 5, "legacy", "modern")
    held = pd.Series(hold_out(read_labels(frame).table, share, 0))
    assert held.groupby(frame["era"]).mean().to_numpy() == pytest.approx(share, abs=0.03)
    assert (held.groupby(frame["speaker"]).nunique() == 1).all()


def test_without_speakers_repeats_stay_together_and_none_is_lost(planted):
    table = read_labels(pd.concat([planted(100)] * 2).drop(columns="speaker")).table
    held = hold_out(table, 0.3, 0)
    assert (held[:100] == held[100:]).all() and 50 <= held.sum() <= 70
    assert not repeats_of(table["text"], held).any()


def test_a_sentence_with_no_era_needs_no_share_of_its_own(planted):
    frame = planted(200)
    frame.loc[0, "era"] = None
    assert 0.1 < hold_out(read_labels(frame).table, 0.2, 0).mean() < 0.4
    with pytest.raises(InputError, match="The sentences come from too few speakers"):
        hold_out(read_labels(frame.assign(era=None, speaker="Oak")).table, 0.2, 0)


def test_too_few_speakers_are_refused(planted):
    labels = read_labels(planted(100, speakers=3))
    with pytest.raises(InputError, match="era modern come from too few speakers"):
        hold_out(labels.table, 0.5, 0)
    with pytest.raises(InputError, match="Lower --folds"):
        plan_folds(labels, 5, 1, 0)
