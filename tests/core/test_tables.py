import csv
import gzip
import io

import pandas as pd
import pyarrow as pa
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from polscale import InputError
from polscale.core import decoding
from polscale.core.formats.quoting import whole_rows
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


@pytest.mark.parametrize("separator", ",;\t ")
def test_in_what_r_writes_na_is_a_name_only_in_quotes(separator, tmp_path):
    lines = ['"speaker"|"n"|"text"', '"1"|"NA"|NA|"Yes, sir"', '"2"|NA|2|NA', '"3"|""|3|"NA"']
    (tmp_path / "a.txt").write_text("\n".join(lines).replace("|", separator))
    assert read_table(tmp_path / "a.txt").frame.astype(object).fillna("-").to_dict("list") == {
        "speaker": ["NA", "-", "-"],
        "n": ["-", 2, 3],
        "text": ["Yes, sir", "-", "NA"],
    }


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
        ("id,text\n1,a\n2,b,c\n3,d\n", "on line 3, '2,b,c', that does not match its header"),
        ('id,text\n1,"open\n2,closed"\n3,c\n', "quote on line 2 and another on line 3"),
        ('text;who\n"open;Ann\nb, c;Bob\nclosed";Cy\n', "quote on line 2 and another on line 4"),
        ('id,text\n1,"open, and\n2,b\n3,closed"\n', "quote on line 2 and another on line 4"),
        ('id,text,party\n1,"a, b,D\n2,c, d",R\n', "quote on line 2 and another on line 3"),
        ('speaker,text\nOak,"open\nElm,closed"\n', "quote on line 2 and another on line 3"),
        ('title,text\nLabour 1997,"a\nTory,b\nLib Dems 2005,c"\n', "quote on line 2 and another on line 4"),
        ("id,text\n1,Hello, all\n2,Bye, all\n", "on line 2, '1,Hello, all', that does not match"),
        ("id,score\n1,0,5\n2,1,25\n", "on line 2, '1,0,5', that does not match"),
        ('"id"\t"text"\n1\t"He said \\"no\\"."\n', 'line 2.*qmethod = "double"'),
        ("1,Ann,a\nid,speaker,text\n2,Bob,b\n", "rows of data above its header"),
        ("id,text,id\n1,a,2\n", 'two columns called "id"'),
        ("id,text\n", "no rows"),
        ("", "is empty"),
    ],
)
def test_a_broken_file_is_refused_with_the_cause(content, message, tmp_path):
    (tmp_path / "a.csv").write_text(content)
    with pytest.raises(InputError, match=message):
        read_table(tmp_path / "a.csv")


@pytest.mark.parametrize(
    ("content", "expected"),
    [
        (b"Speeches, 1999\nid,text\n1,a\n", {"id": [1], "text": ["a"]}),
        (b"Date,2003-01-31\nid,text\n1,a\n", {"id": [1], "text": ["a"]}),
        (b"key,kind\nk1,text\nk2,text\n", {"key": ["k1", "k2"], "kind": ["text", "text"]}),
        (b"id,x\n1,0.10000000000000001\n2,2.0\n", {"id": [1, 2], "x": [0.1, 2]}),
        (b"id,text\n1,a,\n2,b,\n", {"id": [1, 2], "text": ["a", "b"]}),
        (b'"id","text"\n"7",1,"a"\n"4",2,"b"\n', {"id": [1, 2], "text": ["a", "b"]}),
        (
            b'id,year,text\n1,a,1999,"b, c"\n2,d,2000,e\n',
            {"id": ["a", "d"], "year": [1999, 2000], "text": ["b, c", "e"]},
        ),
        (b"doc;count\n1;7;3\n2;8;4\n", {"doc": [7, 8], "count": [3, 4]}),
        (b'"","Rede"\n"1","a"\n"2","b"\n', {"Rede": ["a", "b"]}),
        (
            b"Amt,Art\nSpeaker,text\nSpeaker,x\ny,text\n",
            {"Amt": ["Speaker", "Speaker", "y"], "Art": ["text", "x", "text"]},
        ),
        (
            b"id;text\n1;\x84Gr\xfc\xdfe\x93 \x80 \x81\n2;b\n",
            {"id": [1, 2], "text": ["\x84Grüße\x93 \x80 \x81", "b"]},
        ),
        (b'"Rede"\n"1","a"\n"2","b"\n', {"Rede": ["a", "b"]}),
        (b",text,,\nx,a,note,\n", {"row_name": ["x"], "text": ["a"], "column_3": ["note"]}),
        (b'id, text\n1, "a, b"\n2, c\n', {"id": [1, 2], "text": ["a, b", "c"]}),
        (b"text\nYes, sir\nNo, sir\n", {"text": ["Yes, sir", "No, sir"]}),
        (b'id,text\n1,5" nails\n2,"Of\n5,000"\n', {"id": [1, 2], "text": ['5" nails', "Of\n5,000"]}),
        (b'id\ttext\n1\t"a\n2\tb"\n', {"id": [1, 2], "text": ['"a', 'b"']}),
        (b'id\ttext\n1\t"a\n2\t b"\n', {"id": [1, 2], "text": ['"a', ' b"']}),
        (b'speaker\ttext\nOak\t"a\nElm\tb"\n', {"speaker": ["Oak", "Elm"], "text": ['"a', 'b"']}),
        (b'id\ttext\n1\t"a\n\tb"\n2\t"c\n1.\td"\n', {"id": [1, 2], "text": ["a\n\tb", "c\n1.\td"]}),
        (b'a,b,text\nOak,1,"Of\n$5,000,000"\n', {"a": ["Oak"], "b": [1], "text": ["Of\n$5,000,000"]}),
        (b'speaker,text\nOak,"Thanks\nYours,\nAnn"\n', {"speaker": ["Oak"], "text": ["Thanks\nYours,\nAnn"]}),
        ("id,text\n1,é\n".encode() + "2,é\n".encode("cp1252"), {"id": [1, 2], "text": ["é", "é"]}),
        ("id,text\n1,a\n".encode("utf-8-sig") * 2, {"id": [1, 1], "text": ["a", "a"]}),
        (
            b"a;b;c\n1,251;1,251;1,5\n3;0,5;2.5\n",
            {"a": ["1,251", "3"], "b": [1.251, 0.5], "c": ["1,5", "2.5"]},
        ),
        (
            b"a,b,c\n1.10,nan,1e+22\n1.1,inf,2\n",
            {"a": ["1.10", "1.1"], "b": ["nan", "inf"], "c": ["1e+22", "2"]},
        ),
        (
            b"a,b\n9007199254740993,30000000000\n0.5,1e-05\n",
            {"a": ["9007199254740993", "0.5"], "b": [3e10, 1e-5]},
        ),
    ],
)
@pytest.mark.parametrize("block_bytes", [1, 1_000])
def test_files_that_are_easily_misread(content, expected, block_bytes, tmp_path, monkeypatch):
    monkeypatch.setattr(decoding, "BLOCK_BYTES", block_bytes)
    (tmp_path / "a.csv").write_bytes(content)
    assert read_table(tmp_path / "a.csv").frame.to_dict("list") == expected


@given(st.text('a,"\n', max_size=30))
@settings(max_examples=400)
def test_quotes_are_judged_as_the_strict_csv_module_judges_them(text):
    def rows(pieces):
        return [row for piece in pieces for row in csv.reader(io.StringIO(piece), strict=True)]

    lines = (text + "\n").splitlines(keepends=True)
    pieces = (data.decode() for data, _ in whole_rows(map(str.encode, lines), ",", 1, 0, "a.csv"))
    try:
        expected = rows(["".join(lines)])
    except csv.Error:
        with pytest.raises(InputError, match="unmatched quote"):
            list(pieces)
    else:
        assert rows(pieces) == expected


def test_a_file_that_does_not_go_with_the_others_is_refused(tmp_path):
    for name, content in {"a": "id,text\n1,a", "b": "id,speech\n2,b", "c": "3,c\n4,d"}.items():
        (tmp_path / f"{name}.csv").write_text(content)
    with pytest.raises(InputError, match=r'b.csv has no column "text"'):
        read_table([tmp_path / "a.csv", tmp_path / "b.csv"]).require("text", "text")
    with pytest.raises(InputError, match=r"c\.csv shares no column"):
        read_table([tmp_path / "a.csv", tmp_path / "c.csv"])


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
