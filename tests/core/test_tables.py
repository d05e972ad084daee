import csv
import gzip
import io

import pandas as pd
import pyarrow as pa
import pytest
from hypothesis import given
from hypothesis import strategies as st

from polscale import InputError
from polscale.core import decoding
from polscale.core.tables import read_table

ROWS = [
    ["doc_id", "speaker", "year", "text"],
    ["007", "NA", "1999", 'Señor, "yes";\nno'],
    ["8", "null", "2000", "=1+1"],
]
EXPECTED = pd.DataFrame(ROWS[1:], columns=ROWS[0]).astype({"year": int})


def written(rows=ROWS, **dialect):
    text = io.StringIO()
    csv.writer(text, **{"lineterminator": "\n", **dialect}).writerows(rows)
    return text.getvalue()


SAVED = {
    "plain": written().encode(),
    "semicolons": written(delimiter=";").encode(),
    "tabs": written(delimiter="\t").encode(),
    "all quoted, CRLF": written(quoting=csv.QUOTE_ALL, lineterminator="\r\n").encode(),
    "BOM": written().encode("utf-8-sig"),
    "Windows-1252": written().encode("cp1252"),
    "UTF-16": written(delimiter="\t").encode("utf-16"),
    "title": written([["Speeches, 1999"], [], *ROWS]).encode(),
    "padded title": written([["Speeches", "", "", ""], ["", "", "", ""], *ROWS]).encode(),
    "separator hint": ("sep=;\n" + written(delimiter=";")).encode(),
    "empty rows": written([ROWS[0], [], ROWS[1], ["", "", "", ""], ROWS[2], [" "]]).encode(),
    "write.csv": written([[name, *row] for name, row in zip(["", "1", "2"], ROWS, strict=True)]).encode(),
    "write.table": written([ROWS[0], ["1", *ROWS[1]], ["2", *ROWS[2]]], delimiter="\t").encode(),
    "empty last column": written([[*row, ""] for row in ROWS]).encode(),
}


@pytest.mark.parametrize("form", SAVED)
def test_every_way_of_saving_gives_the_same_table(form, tmp_path):
    (tmp_path / "a.csv").write_bytes(SAVED[form])
    pd.testing.assert_frame_equal(read_table(tmp_path / "a.csv").frame, EXPECTED)


@given(
    st.lists(st.tuples(*[st.text('ab ,;"\n\té', min_size=1).map("x".__add__)] * 3), min_size=1, max_size=12)
)
def test_whatever_the_csv_module_writes_comes_back(tmp_path_factory, rows):
    path = tmp_path_factory.mktemp("csv") / "a.csv.gz"
    path.write_bytes(gzip.compress(written([["a", "b", "c"], *rows]).encode()))
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(decoding, "BLOCK_BYTES", 20)
        assert list(read_table(path).frame.itertuples(index=False, name=None)) == rows


def test_bare_quotes_in_a_tsv_are_text(tmp_path):
    (tmp_path / "a.tsv").write_text('id\ttext\n1\t"Well, he said\n2\t"No" and left\n')
    assert read_table(tmp_path / "a.tsv").frame["text"].tolist() == ['"Well, he said', '"No" and left']


@pytest.mark.parametrize(
    ("content", "message"),
    [
        (
            'id,text\n1,fine\n2,"never closed\n3,swallowed\n',
            "unmatched quote in the row that starts on line 3",
        ),
        ('id,text\n1,"open\n2,b\n3,"closed"\n', "unmatched quote in the row that starts on line 2"),
        ("id,text\n1,a\n2,b,c\n3,d\n", "on line 3 that does not match its header"),
        ("id,text,id\n1,a,2\n", 'two columns called "id"'),
        ("id,text\n", "no rows"),
        ("", "is empty"),
    ],
)
def test_a_broken_file_is_refused_with_the_cause(content, message, tmp_path):
    (tmp_path / "a.csv").write_text(content)
    with pytest.raises(InputError, match=message):
        read_table(tmp_path / "a.csv")


def test_columns_are_found_in_any_spelling_and_a_missing_one_lists_the_rest():
    table = read_table(pa.table({"Doc ID": [3_000_000_000, None], "Member": ["a", "b"]}))
    assert table.labels(table.require("doc_id")).tolist()[0] == "3000000000"
    with pytest.raises(InputError, match=r'no column "speaker"; it has Doc ID, Member.*--speaker'):
        table.require("speaker", "speaker")


def test_files_stack_across_spellings_and_types(tmp_path):
    (tmp_path / "a.csv").write_text("id,text\n1,a\n")
    pd.DataFrame({"TEXT": ["b"], "ID": ["02"]}).to_parquet(tmp_path / "b.parquet")
    table = read_table([tmp_path / "a.csv", tmp_path / "b.parquet"])
    assert table.frame.to_dict("list") == {"id": ["1", "02"], "text": ["a", "b"]}
    with pytest.raises(InputError, match="given twice"):
        read_table([tmp_path / "a.csv"] * 2)
