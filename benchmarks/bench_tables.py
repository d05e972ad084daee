"""The table reader beside pandas and Arrow, on Senate speeches. CPU seconds on one thread, best of three."""

import tempfile
from pathlib import Path

import pandas as pd
import pyarrow as pa
import pyarrow.csv
import pyarrow.json
from cases import floor
from measure import timed

from polscale.core.formats.cells import CELL_LIMIT
from polscale.core.store.workbook import CONTROL_CHARACTERS
from polscale.core.tables import read_table


def arrow_csv(path: Path) -> pd.DataFrame:
    return pyarrow.csv.read_csv(
        path, parse_options=pyarrow.csv.ParseOptions(newlines_in_values=True)
    ).to_pandas()


def main(folder: Path) -> None:
    pa.set_cpu_count(1)
    speeches = floor().reset_index(drop=True)
    short = speeches[speeches["text"].str.len() < CELL_LIMIT // 2].head(30_000)
    short["text"] = short["text"].str.replace(CONTROL_CHARACTERS, " ", regex=True)
    speeches.to_csv(folder / "speeches.csv", index=False)
    speeches.to_json(folder / "speeches.jsonl", orient="records", lines=True)
    speeches.to_parquet(folder / "speeches.parquet")
    short.to_excel(folder / "speeches.xlsx", index=False)
    short.astype({"date": "str"}).to_stata(folder / "speeches.dta", write_index=False, version=118)
    peers = {
        "csv": {"pandas": pd.read_csv, "Arrow": arrow_csv},
        "jsonl": {
            "pandas": lambda path: pd.read_json(path, lines=True),
            "Arrow": lambda path: pyarrow.json.read_json(path).to_pandas(),
        },
        "parquet": {"pandas": pd.read_parquet},
        "xlsx": {"pandas": pd.read_excel, "calamine": lambda path: pd.read_excel(path, engine="calamine")},
        "dta": {"pandas": pd.read_stata},
    }
    for suffix, readers in peers.items():
        path = folder / f"speeches.{suffix}"
        seconds = (
            f"{name} {min(timed(read, path)[1].cpu for _ in range(3)):.2f}"
            for name, read in ({"polscale": read_table} | readers).items()
        )
        print(f"{suffix}, {path.stat().st_size / 1e6:.0f} MB: {', '.join(seconds)}", flush=True)


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as scratch:
        main(Path(scratch))
