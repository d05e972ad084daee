import operator
from collections import Counter

import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st

from polscale.core.batches import Batches
from polscale.core.errors import InputError
from polscale.core.filters import Where
from polscale.core.tables import Table
from polscale.corpus.read import read_corpus

ROWS = pd.DataFrame(
    {
        "Party": ["R", "r ", "Republican", "Dem", None, "NA"],
        "Speaker Name": ["Oak, Ann", "NA", "O'Hara", "OAK,  ANN", "Elm", "José"],
        "date": ["31/12/2000", "01/02/2001", "02/01/2001", "15/06/1999", None, "03/01/2001"],
        "session": ["99th", "100th", "101st", "9th", "100th", None],
        "id": ["007", "7", "8", "9", "10", "3000000000"],
        "share": ["0,5", "1,25", "-2", "NA", "10", "9"],
        "chair": [True, False, True, False, False, False],
        "rank": pd.Categorical(["low", "high", "mid", "low", None, "mid"], ["low", "mid", "high"], True),
    }
)


def kept(where, frame=ROWS):
    return Where(where).apply(Table(frame, "rows.csv"), Counter()).frame.index.tolist()


@pytest.mark.parametrize(
    ("where", "rows"),
    [
        ("party=R", [0, 1, 2]),
        (" PARTY == 'democrat', GOP ", [0, 1, 2, 3]),
        ("party!=R", [3, 4, 5]),
        ("party=", [4, 5]),
        ("party!=", [0, 1, 2, 3]),
        ("speaker_name=Oak, Ann", [0, 3]),
        ('speaker.name="oak, ann", O\'Hara', [0, 2, 3]),
        ("speaker name=NA", [1]),
        ("speaker name=Jose\N{COMBINING ACUTE ACCENT}", [5]),
        ("date<2001-01-03", [0, 2, 3]),
        ("date=2001-02-01", [1]),
        ("date<=2000", [0, 3]),
        ("date=2001-01", [2, 5]),
        ("date>Jan 31, 2001", [1]),
        ("year>=2001", [1, 2, 5]),
        ("congress=106", [0, 2, 3]),
        ("session>=100th", [1, 2, 4]),
        ("id=007", [0]),
        ("id>9", [4, 5]),
        ("share>0,5", [1, 4, 5]),
        ("share=0.5", [0]),
        ("chair=TRUE", [0, 2]),
        ("chair=1", [0, 2]),
        ("rank>=mid", [1, 2, 5]),
        (["party=R", "year>2000"], [1, 2]),
    ],
)
def test_rows_that_pass(where, rows):
    assert kept(where) == rows


@pytest.mark.parametrize(
    ("where", "message"),
    [
        ("year", "put the test in quotes"),
        ("year=>1990", "one of = !="),
        ("state=VT", 'no column "state"'),
        ("speaker name!=Elmm", "Did you mean Elm"),
        ("party=R,Green", 'never "Green"'),
        ("year>2001", "leaves none of the 6 rows"),
        (["party=D", "year>2000"], "filters before it"),
        ("session>100", 'row 1: "99th" is not a number'),
        ("id>seven", "needs one number"),
        ("date<01/02/2001", "needs a date like"),
        ("id=__import__('os').getcwd()", "is never"),
    ],
)
def test_refusals(where, message):
    with pytest.raises(InputError, match=message):
        kept(where)


@pytest.mark.parametrize("day", [36_161, 915_148_800_000])  # 1 January 1999 in Excel, and in pandas's JSON.
def test_a_days_number_is_not_compared_with_a_year(day):
    with pytest.raises(InputError, match="Write it like 2003-01-31"):
        kept("date>=2000", pd.DataFrame({"date": [day]}))


def test_labels_that_resemble_dates_stay_labels():
    frame = pd.DataFrame(
        {"id": ["Marshall-1950", "Oak-1949"], "item": ["106-2-15", "99-1-1"], "code": "1.2.10"}
    )
    assert kept("id=marshall-1950", frame) == kept("item>100-1-1", frame) == [0]
    assert kept("code=1.2.10", frame) == [0, 1]
    with pytest.raises(InputError, match="four-digit year"):
        kept("code>1.1.09", frame)


@given(st.lists(st.integers(-200, 200), min_size=1), st.sampled_from(["lt", "le", "gt", "ge"]), st.data())
def test_numbers_compare_alike_as_numbers_and_as_text(numbers, name, data):
    bound, sign = data.draw(st.sampled_from(numbers)), {"lt": "<", "le": "<=", "gt": ">", "ge": ">="}[name]
    numbers = [*numbers, -201, 201]
    expected = [row for row, number in enumerate(numbers) if getattr(operator, name)(number, bound)]
    for kind in (int, float, str):
        assert kept(f"n{sign}{bound}", pd.DataFrame({"n": map(kind, numbers)})) == expected


def test_a_stream_is_filtered_as_the_whole_table_is():
    # Only the last row shows that the day comes first, and only the last batch has party I.
    frame = pd.DataFrame({"date": ["01/02/2001", "01/03/2001"] * 6000 + ["13/02/2001"], "party": "D"})
    frame.loc[12000, "party"] = "I"
    dropped = Counter()
    stream = Where(["date<2001-03-01", "party=D,I"]).stream(Batches(frame.assign(row=frame.index)), dropped)
    assert +dropped == {'rows that fail --where "date<2001-03-01"': 6000}
    assert [row for batch in stream for row in batch["row"].to_pylist()] == list(range(0, 12001, 2))


def test_a_filter_on_the_texts_is_not_told_that_they_are_missing():
    with pytest.raises(InputError, match="names the texts"):
        read_corpus(ROWS.drop(columns="id").assign(Text="a")).filtered(Where("text!="))
