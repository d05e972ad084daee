import gzip

import openpyxl
import pandas as pd
import pyarrow as pa
import pytest

from polscale import InputError
from polscale.core import batches, decoding
from polscale.core.tables import read_table, to_frame

ROWS = "".join(
    f'{n},{n if n < 25 else "00" + str(n)},{"" if n < 12 else n / 2},"Café, ""{n}""\nNA"\n' for n in range(30)
)
CLEAN = "n,id,half,text\n" + ROWS


@pytest.fixture(autouse=True)
def small_blocks(monkeypatch):
    for name, value in {"HELD_BYTES": 0, "BLOCK_ROWS": 7}.items():
        monkeypatch.setattr(batches, name, value)
    monkeypatch.setattr(decoding, "BLOCK_BYTES", 100)


def streamed(source):
    return to_frame(pa.concat_tables(batches.regroup(batches.Batches(source), 11)))


@pytest.mark.parametrize(
    ("name", "content"),
    [
        ("a.csv", CLEAN.encode()),
        ("a.csv", CLEAN.encode("utf-8-sig")),
        ("a.csv", CLEAN.encode("utf-16")),
        ("a.csv", CLEAN.replace("\n", "\r\n").replace(",", ";").encode("cp1252")),
        ("a.csv", f"A title\n\n{CLEAN},,,\n\n{ROWS}".encode()),
        ("a.csv.gz", gzip.compress(CLEAN.encode(), mtime=0)),
        ("a.tsv", b"id\ttext\n" + b"1\tPlain.\n" * 20 + b'2\t"No," he said.\n'),
    ],
    ids=range(7),
)
def test_a_streamed_file_is_the_whole_file(name, content, tmp_path):
    (tmp_path / name).write_bytes(content)
    pd.testing.assert_frame_equal(streamed(tmp_path / name), read_table(tmp_path / name).frame)


def test_files_with_different_columns_are_stacked(tmp_path):
    pd.DataFrame({"Text": ["a", None], "id": [1, None]}).astype({"id": "Int64"}).to_parquet(
        tmp_path / "1.parquet"
    )
    pd.DataFrame({"id": ["x"], "text": pd.Categorical(["b"]), "more": ["c"]}).to_parquet(
        tmp_path / "2.parquet"
    )
    assert streamed(tmp_path).fillna("").to_dict("list") == {
        "Text": ["a", "b"],
        "id": ["1", "x"],
        "more": ["", "c"],
    }


@pytest.mark.parametrize(
    ("row", "message"), [('1,2,3,"open\n', "quote.*line 62"), ("1,2\n", "line 62, '1,2', that")]
)
def test_a_late_fault_is_found_before_any_row_is_used(row, message, tmp_path):
    (tmp_path / "a.csv").write_text(CLEAN + row + ROWS, encoding="utf-8")
    with pytest.raises(InputError, match=message):
        batches.Batches(tmp_path / "a.csv")


def test_a_workbook_is_read_under_its_title(tmp_path):
    book = openpyxl.Workbook()
    for row in (["My labels"], [], ["id", " text ", "label"], ["007", "A.", 1], [], [8, "B.", "no"]):
        book.active.append(row)
    book.save(tmp_path / "a.xlsx")
    assert streamed(tmp_path / "a.xlsx").to_dict("list") == {
        "id": ["007", "8"],
        "text": ["A.", "B."],
        "label": ["1", "no"],
    }
    (tmp_path / "b.xlsx").write_text("id,text")
    with pytest.raises(InputError, match="as an Excel workbook"):
        read_table(tmp_path / "b.xlsx")
