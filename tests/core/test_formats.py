"""Each format gives the table that a CSV file of it would, whole or in batches."""

import gzip
import json
import zipfile
from datetime import date, datetime
from types import SimpleNamespace

import numpy as np
import openpyxl
import pandas as pd
import psutil
import pyarrow as pa
import pytest

from polscale import InputError
from polscale.core import decoding
from polscale.core.batches import Batches
from polscale.core.formats import folders, headers
from polscale.core.tables import read_table, to_frame

COLUMNS = {
    "doc_id": ["007", "8", "1e5"],
    "speaker": ["NA", "null", "Zoë"],
    "icpsr": [3_000_000_000, None, 7],
    "score": [0.1, -2.0, None],
    "date": [date(1999, 1, 31), None, date(2001, 2, 1)],
    "text": ['"Yes," she said.\nNo.', None, "=1+1"],
}
TABLE = pa.table(COLUMNS)
RECORDS = [json.dumps(row, default=str) for row in TABLE.to_pylist()]


def cells(source):
    """The columns as lists, having checked that streaming gives the same."""
    whole, streamed = (
        {name: [None if pd.isna(cell) else cell for cell in column] for name, column in frame.items()}
        for frame in (read_table(source).frame, to_frame(pa.concat_tables(Batches(source))))
    )
    assert list(whole.items()) == list(streamed.items())
    return whole


def workbook(path, **sheets):
    book = openpyxl.Workbook()
    book.remove(book.active)
    for name, rows in sheets.items():
        sheet = book.create_sheet(name)
        for row in rows:
            sheet.append(row)
        for cell in (cell for row in sheet.iter_rows() for cell in row if cell.data_type == "f"):
            cell.data_type = "s"
    book.save(path)
    return book


def write_arrow(path, new=pa.ipc.new_stream):
    with new(path, TABLE.schema) as writer:
        writer.write_table(TABLE, max_chunksize=2)


def write_stata(path):
    frame = TABLE.to_pandas(date_as_object=False).astype({"score": "float32"}).fillna({"text": ""})
    frame.to_stata(path, write_index=False, version=118, convert_dates={"date": "td"}, convert_strl=["text"])


def write_compressed(path):
    with pa.output_stream(path) as stream:
        stream.write(TABLE.to_pandas().to_csv().encode())


WRITERS = {
    "a.csv.bz2": write_compressed,
    "a.csv.zst": write_compressed,
    "a.jsonl": lambda path: path.write_text("\n".join(RECORDS)),
    "a.NDJSON.gz": lambda path: path.write_bytes(gzip.compress("\r\n\r\n".join(RECORDS).encode("utf-16"))),
    "lines.json": lambda path: path.write_text("\n".join(RECORDS)),
    "list.json": lambda path: path.write_text("[\n" + ",\n".join(RECORDS) + "]"),
    "wrapped.json": lambda path: path.write_text('{"n": 3, "speeches": [' + ",".join(RECORDS) + "]}"),
    "a.feather": lambda path: write_arrow(path, pa.ipc.new_file),
    "a.arrow": write_arrow,
    "a.dta": write_stata,
    "a.xlsx": lambda path: workbook(path, a=[list(COLUMNS), *zip(*COLUMNS.values(), strict=True)]),
    "a.txt": lambda path: TABLE.to_pandas().to_csv(path, sep="\t", index=False),
    "a.csv": lambda path: TABLE.to_pandas().to_csv(path, sep=";", decimal=","),
}


@pytest.mark.parametrize("name", WRITERS)
def test_every_format_gives_the_same_table(name, tmp_path):
    WRITERS[name](tmp_path / name)
    assert list(cells(tmp_path / name).items()) == list(COLUMNS.items())


@pytest.mark.parametrize("block_bytes", [1, 10_000])
def test_json_values_of_any_kind_are_kept(block_bytes, tmp_path, monkeypatch):
    monkeypatch.setattr(decoding, "BLOCK_BYTES", block_bytes)
    (tmp_path / "a.jsonl").write_text(
        '{"id": 8, "big": 12345678901234567890123, "who": null, "at": null, "ok": true}\n'
        '{"id": "007", "big": 1, "who": {"name": "Ann"}, "tags": ["a", 1], "text": "cut \\ud83d"}\n'
        '{"id": 9007199254740993, "at": "2003-01-31T10:00:00Z", "ok": false}\n'
    )
    assert cells(tmp_path / "a.jsonl") == {
        "id": ["8", "007", "9007199254740993"],
        "big": ["12345678901234567890123", "1", None],
        "who.name": [None, "Ann", None],
        "at": [None, None, "2003-01-31T10:00:00Z"],
        "ok": [True, None, False],
        "tags": [None, '["a", 1]', None],
        "text": [None, "cut ?", None],
    }


def test_stata_labels_years_and_missing_codes(tmp_path):
    frame = pd.DataFrame(
        {
            "era": np.array([2, 1, 3], "int8"),
            "member": np.array([1, 2, 99], "int8"),
            "year": pd.to_datetime(["1999", "2000", "2001"]),
        }
    )
    labels = {"era": {1: "old", 2: "new"}, "member": {1: "Smith", 2: "Smith"}}
    path = tmp_path / "a.dta"
    frame.to_stata(path, write_index=False, value_labels=labels, convert_dates={"year": "ty"})
    path.write_bytes(path.read_bytes().replace(b"\x03\x63", b"\x03\x66"))  # 99 becomes .a
    assert cells(path) == {
        "era": ["new", "old", "3"],
        "member": ["Smith (1)", "Smith (2)", None],
        "year": [1999, 2000, 2001],
    }
    assert read_table(path).frame["era"].cat.categories.tolist() == ["old", "new", "3"]


def test_sheets_are_chosen_and_none_is_passed_over_in_silence(tmp_path):
    path, header = tmp_path / "a.xlsx", ["id", "text"]
    workbook(
        path, Cover=[["Our data"], ["Do not edit"]], Speeches=[header, [1, "a"]], Codes=[["x", "y"], [1, 2]]
    )
    assert cells(path) == {"id": [1], "text": ["a"]}
    assert read_table(path).dropped == {"other sheets of a workbook": 1}
    assert cells(f"{path}#codes") == {"x": [1], "y": [2]}
    with pytest.raises(InputError, match='no sheet "Third"; it has Cover, Speeches, Codes'):
        read_table(f"{path}#Third")

    workbook(path, House=[header, [1, "a"]], Senate=[header, [2, "b"]])
    with pytest.raises(InputError, match=r"Name each sheet to read, as in .*a.xlsx#House"):
        read_table(path)
    assert cells([f"{path}#House", f"{path}#Senate"]) == {"id": [1, 2], "text": ["a", "b"]}


def test_a_merged_cell_belongs_to_each_of_its_rows(tmp_path):
    rows = [[None, "speaker", "at"], [None, "Ann", date(2003, 1, 31)], [None, None, datetime(2003, 2, 1, 9)]]
    book = workbook(tmp_path / "a.xlsx", a=[[], *rows])
    book["a"].merge_cells("B3:B4")
    book.save(tmp_path / "a.xlsx")
    assert cells(tmp_path / "a.xlsx") == {
        "speaker": ["Ann", "Ann"],
        "at": [datetime(2003, 1, 31), datetime(2003, 2, 1, 9)],
    }


def test_an_opendocument_workbook(tmp_path):
    cell = '<table:table-cell office:value-type="string"><text:p>{}</text:p></table:table-cell>'
    rows = "".join(f"<table:table-row>{cell.format(text)}</table:table-row>" for text in ("text", "Zoë"))
    with zipfile.ZipFile(tmp_path / "a.ods", "w") as archive:
        archive.writestr("mimetype", "application/vnd.oasis.opendocument.spreadsheet")
        archive.writestr("META-INF/manifest.xml", "<manifest:manifest/>")
        archive.writestr("content.xml", f'<table:table table:name="a">{rows}</table:table>')
    assert cells(tmp_path / "a.ods") == {"text": ["Zoë"]}


def test_partitioned_parquet_is_refused(tmp_path):
    TABLE.to_pandas().to_parquet(tmp_path, partition_cols=["doc_id"])
    with pytest.raises(InputError, match="folders such as doc_id=007"):
        read_table(tmp_path)


def test_a_workbook_is_not_taken_for_a_list_of_words(tmp_path):
    workbook(tmp_path / "a.xlsx", a=[["madam"]])
    with pytest.raises(InputError, match="not plain text"):
        decoding.read_text(tmp_path / "a.xlsx")


def test_text_cut_by_excel_is_refused_in_a_workbook_and_in_its_csv(tmp_path):
    workbook(tmp_path / "a.xlsx", a=[["id", "text"], [1, "😀" + "a" * 32_765]])
    (tmp_path / "a.csv").write_text("id,text\n1," + "a" * 32_767)
    for name in ("a.xlsx", "a.csv"):
        with pytest.raises(InputError, match='"text", has text that Excel cut off'):
            read_table(tmp_path / name)
    (tmp_path / "a.csv").write_text("id,text\n1," + "a" * 32_767 + "\n2," + "a" * 40_000)
    assert len(read_table(tmp_path / "a.csv").frame) == 2


@pytest.fixture
def texts(tmp_path):
    files = {
        "99/10.txt": "Señor, no.\r\nYes, sir.".encode("cp1252"),
        "99/9.TXT": "Señor".encode("utf-16"),
        "100/007.txt.gz": gzip.compress("Señor".encode("utf-8-sig")),
        "empty.txt": b"",
        ".hidden/a.txt": b"no",
        "99/._9.txt": b"\0no",
        "99/9.pdf": b"%PDF",
        "members.csv": b"doc_id,party\n",
        "variables.txt": b"doc_id\tparty\n9\tR\n",
    }
    for name, content in files.items():
        (tmp_path / name).parent.mkdir(exist_ok=True)
        (tmp_path / name).write_bytes(content)
    return tmp_path


def test_a_folder_of_texts(texts):
    assert cells(texts) == {
        "doc_id": ["99/9", "99/10", "100/007", "empty"],
        "folder": ["99", "99", "100", None],
        "text": ["Señor", "Señor, no.\nYes, sir.", "Señor", None],
    }
    table = read_table(texts)
    assert table.dropped == {"other files in a folder": 2, "tables among the text files": 1}
    (texts / "empty.txt").rename(texts / "void.txt")
    assert read_table(texts).checksums != table.checksums


def test_named_text_files_are_documents_unless_they_are_tables(texts):
    named = [texts / "99" / "10.txt", texts / "99" / "9.TXT"]
    assert cells(named) == cells(texts / "99")
    assert cells(named[0])["doc_id"] == ["10"]
    assert cells(texts / "variables.txt") == {"doc_id": [9], "party": ["R"]}
    with pytest.raises(InputError, match="goes in --documents"):
        read_table([*named, texts / "members.csv"])


@pytest.mark.parametrize(
    "text",
    [
        "OAK\tGood morning, {}.\nELM\tCut taxes.\nOAK\tNo.",
        "Speaker\t{}\nDate\t2003-01-31\nParty\tD\n\nCut taxes.\nAnd more.",
        "Home | Congress | Speaker\nCut taxes, {}.\nAnd more.",
    ],
)
def test_documents_with_tabs_or_pipes_are_no_tables(text, tmp_path):
    for name in "abc":
        (tmp_path / f"{name}.txt").write_text(text.format(name))
    assert read_table(tmp_path).frame["text"].tolist() == [text.format(name) for name in "abc"]


def test_a_document_that_is_not_text_is_never_passed_over(texts):
    (texts / "99" / "11.docx").touch()
    with pytest.raises(InputError, match=r"not plain text: 99/11\.docx"):
        read_table(texts)


@pytest.mark.parametrize(
    ("name", "content", "message"),
    [
        ("a.jsonl", b'{"a": 1}\n\n{"a": "cut', "line 3, is not whole JSON"),
        ("a.jsonl", b'{"a": 1}\n"text"\n', "line 2, is not a record"),
        ("a.jsonl", b"\n", "no records"),
        ("a.json", b'{"text": {"0": "a"}}', 'orient="records"'),
        ("a.dta", b"id,text\n" * 50, "as a Stata file"),
        ("a.dta", b"", "as a Stata file"),
        ("a.arrow", b"ARROW1\0\0cut", "as Arrow"),
        ("a.parquet", b"PAR1", "as Parquet"),
        ("a.xls", b"<html>", "as an Excel workbook"),
        ("a.csv", b"PK\3\4", "not plain text"),
        ("a.csv", "id,text\n1,a".encode("utf-16-le"), "not plain text"),
        ("a.csv.gz", gzip.compress(b"id,text\n" * 999)[:-9], "cannot be read"),
        ("a.sav", b"", "Save it as Stata"),
        ("a.rds", b"", "write_parquet"),
        ("a.pdf", b"", "pdftotext"),
    ],
    ids=range(15),
)
def test_what_cannot_be_read_is_refused_with_the_cause(name, content, message, tmp_path):
    (tmp_path / name).write_bytes(content)
    for read in (read_table, Batches):
        with pytest.raises(InputError, match=message):
            read(tmp_path / name)


@pytest.mark.parametrize(
    ("module", "limits", "name", "message"),
    [
        (headers, {"MOST_COLUMNS": 1}, "a.csv.gz", "has 2 columns, and the limit is 1"),
        (decoding, {"TEXT_BYTES": 100, "BLOCK_BYTES": 10}, "a.csv.gz", "has a line of over"),
        (decoding, {"EXPANDED_BYTES": 0}, "a.csv.gz", "expands to over 200 times"),
        (folders, {"MOST_FILES": 0}, ".", "has over 0 files"),
    ],
)
def test_limits(module, limits, name, message, tmp_path, monkeypatch):
    (tmp_path / "a.csv.gz").write_bytes(gzip.compress(b"id,text\n1," + b"a" * 100_000))
    for limit, value in limits.items():
        monkeypatch.setattr(module, limit, value)
    with pytest.raises(InputError, match=message):
        read_table(tmp_path / name)


@pytest.mark.parametrize("name", ["list.json", "a.feather", "a.dta", "a.xlsx", "a.csv"])
def test_memory_is_checked_first(name, tmp_path, monkeypatch):
    WRITERS[name](tmp_path / name)
    monkeypatch.setattr(psutil, "virtual_memory", lambda: SimpleNamespace(available=10))
    with pytest.raises(InputError, match="GB is free"):
        read_table(tmp_path / name)


def test_a_stray_last_cell_is_refused_before_the_sheet_is_laid_out_unless_it_is_empty(tmp_path):
    book = workbook(tmp_path / "a.xlsx", a=[["id", "text"], [1, "a"]])
    book["a"]["XFD1048576"].number_format = "0.00"
    book.save(tmp_path / "a.xlsx")
    assert cells(tmp_path / "a.xlsx") == {"id": [1], "text": ["a"]}
    book["a"]["XFD1048576"] = "stray"
    book.save(tmp_path / "a.xlsx")
    with pytest.raises(InputError, match="Delete its unused rows"):
        read_table(tmp_path / "a.xlsx")
