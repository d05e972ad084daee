"""The paper's table, from the raw State of the Union addresses."""

import numpy as np
import pandas as pd
import pytest

import polscale
from polscale.api.demo import scale_demo

pytestmark = pytest.mark.slow


@pytest.fixture(scope="module")
def addresses(data):
    table = pd.read_parquet(data / "corpora" / "sotu.parquet")
    return table[pd.to_datetime(table["Date"]).dt.year.between(1853, 2019)]


@pytest.mark.parametrize("engine", ["native", "r"])
def test_the_papers_table(addresses, engine):
    result = polscale.scale_fit(addresses, topics=[4, 15, 25], engine=engine, wordfish_engine="auto")
    assert result.run["engine"]["slda"]["engine"] == engine
    assert result.model_selection["r_squared"].min() >= 0.99
    assert result.held_out["r_squared"].min() > 0.9


def test_shuffled_positions_cannot_be_predicted(addresses):
    result = polscale.scale_fit(addresses, engine="native", shuffle=True)
    assert result.held_out["r_squared"].max() <= 0.1


def test_the_demo_runs_from_the_past_to_the_present(tmp_path):
    positions = scale_demo(tmp_path / "demo").positions
    assert np.corrcoef(positions["estimate"], positions["year"])[0, 1] > 0.95
