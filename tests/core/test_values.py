import pandas as pd
import pytest

from polscale import InputError
from polscale.core.congress import congress_of, tidy_parties
from polscale.core.ranges import parse_range
from polscale.core.values import as_counts, as_dates, as_labels, as_numbers, natural_order


@pytest.mark.parametrize(
    "cells",
    [
        ["2003-01-31", "2003-02-01"],
        ["31/01/2003", "1/2/2003"],
        ["1/31/2003", "2/1/2003 10:30"],
        ["31.01.2003", "01.02.2003"],
        ["January 31, 2003", "1 Feb 2003"],
        ["31jan2003", "Sat, Feb. 1st, 2003"],
        ["31-Jan-2003", "2003-Feb-01"],
        ["2003/1/31", "2003.02.01"],
        [20030131, 20030201],
        ["2003-01-31T23:00:00-05:00", "2003-02-01 08:00"],
    ],
)
def test_dates_in_any_spelling(cells):
    assert as_dates(pd.Series(cells), "x").tolist() == [pd.Timestamp(2003, 1, 31), pd.Timestamp(2003, 2, 1)]


@pytest.mark.parametrize(
    ("cells", "message"),
    [
        (["01/02/2003"], "day or month first"),
        (["2003"], "whole date"),
        (["January 2003"], "whole date"),
        (["01/2003"], "whole date"),
        (["1/31/03"], "four-digit year"),
        ([37652], "number for a day"),
        (["2003-01-31", "2003-02-31"], "row 2"),
    ],
)
def test_a_doubtful_date_is_refused(cells, message):
    with pytest.raises(InputError, match=message):
        as_dates(pd.Series(cells), "x")


def test_numbers():
    assert as_numbers(pd.Series(["0,5", " -1,250", "NA"]), "x").fillna(9).tolist() == [0.5, -1.25, 9]
    with pytest.raises(InputError, match="thousands"):
        as_numbers(pd.Series(["1,250", "3"]), "x")
    with pytest.raises(InputError, match='row 2: "many"'):
        as_numbers(pd.Series(["1", "many"]), "x")


@pytest.mark.parametrize(
    "cells",
    [["1,234.5", "1,250"], ["1.234,5", "1.250"], ["1 234,5", "1\u202f250"], ["1'234.5", "1250"]],
)
def test_one_clear_cell_settles_what_marks_thousands(cells):
    assert as_numbers(pd.Series(cells), "x").tolist() == [1234.5, 1250]


def test_a_point_that_may_mark_thousands_is_refused():
    with pytest.raises(InputError, match="thousands"):
        as_numbers(pd.Series(["0,5", "1.250"]), "x")
    for cells in ([990, 1.345], ["990", "1.340"]):
        with pytest.raises(InputError, match=r"row 2.*thousands"):
            as_counts(pd.Series(cells), "x")
    assert as_counts(pd.Series([0.125, 1.345]), "x").tolist() == [0.125, 1.345]


def test_labels_and_their_order():
    assert as_labels(pd.Series([105.0, None])).dropna().tolist() == ["105"]
    assert as_labels(pd.Series([1e30])).tolist() == ["1e+30"]
    assert as_labels(pd.Series(["\u200bAnn\xa0Oak\0"])).tolist() == ["Ann Oak"]
    assert natural_order(["s100", "S99", "s101"]) == ["S99", "s100", "s101"]
    assert parse_range("10, 2-4", "--topics") == [2, 3, 4, 10]


def test_parties_get_one_spelling():
    parties = tidy_parties(pd.Series(["R", "R", "r ", "Republican", "Lab", "LAB", "Lab", "NA"]))
    assert parties.fillna("").tolist() == ["R"] * 4 + ["Lab"] * 3 + [""]


def test_a_congress_begins_on_its_opening_day():
    days = ["1789-03-04", "1933-03-03", "1933-03-04", "1935-01-03", "2001-01-02", "2001-01-03", "2002-01-01"]
    assert congress_of(pd.Series(pd.to_datetime(days))).tolist() == [1, 72, 73, 74, 106, 107, 107]
