import subprocess
import sys
from datetime import date

import openpyxl
import pandas as pd
import pytest

from polscale import Result, export
from polscale.core.tables import read_table

TABLE = pd.DataFrame({"speaker": ["=1+1", "Zoë", "-3"], "estimate": [-0.5, None, 2.0]})


def test_text_stays_text_in_csv_and_xlsx(shell, tmp_path):
    Result({"points": TABLE}, {}).save(tmp_path / "fit")
    assert shell("export", tmp_path / "fit", "--out", tmp_path / "csv").exit_code == 0
    pd.testing.assert_frame_equal(
        pd.read_csv(tmp_path / "csv" / "points.csv"), TABLE.assign(speaker=["'=1+1", "Zoë", "-3"])
    )
    assert "--overwrite" in shell("export", tmp_path / "fit", "--out", tmp_path / "csv").stderr

    assert shell("export", tmp_path / "fit", "--out", tmp_path / "all.xlsx").exit_code == 0
    sheet = openpyxl.load_workbook(tmp_path / "all.xlsx")["points"]
    assert (sheet["A2"].value, sheet["A2"].data_type, sheet["B2"].value) == ("=1+1", "s", -0.5)


@pytest.mark.parametrize(("out", "file"), [("csv", "csv/points.csv"), ("a.xlsx", "a.xlsx#points")])
@pytest.mark.parametrize("saved", [False, True])
def test_what_is_written_reads_back(out, file, saved, tmp_path):
    columns = {
        "=header": ["=1+1", "'=quoted", "- a dash", "@a"],
        "doc_id": ["007", "1e5", "NA", "-3"],
        "text": ['"Yes",\nhe said', "Zoë; =1", "1,2\n3,4", "'tis"],
        "long": [2**62 + 1, 3_000_000_000, 0, -1],
        "estimate": [0.1, -1e-7, 2.0, 0.123456789012345],
        "date": [date(1789, 4, 30), *[date(2003, 1, 31)] * 3],
    }
    frame = pd.DataFrame(columns).astype({"doc_id": "category"}).assign(tags=[["a", "b"]] * 4)
    result = Result({"points": frame}, {})
    export(result.save(tmp_path / "fit").folder if saved else result, out=tmp_path / out)
    back = read_table(tmp_path / file).frame
    assert back.pop("tags").str.contains("'a'.*'b'").all()
    assert back.to_dict("list") == columns
    if out == "csv":
        assert pd.read_csv(tmp_path / file).columns[0] == "'=header"


def test_help_loads_nothing_heavy():
    script = """
import sys
from polscale.cli import COMMANDS, main
main(["--help"], standalone_mode=False)
assert "pandas" not in sys.modules
for name in COMMANDS:
    main([name, "--help"], standalone_mode=False)
print("loaded:", *{"torch", "transformers", "rpy2", "pyfixest", "matplotlib", "numba"} & set(sys.modules))
"""
    output = subprocess.run([sys.executable, "-c", script], capture_output=True, text=True, check=True).stdout
    assert output.splitlines()[-1] == "loaded:"
