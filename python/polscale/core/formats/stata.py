"""Stata's .dta files."""

import warnings
from collections import Counter
from pathlib import Path

import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from polscale.core.device import check_memory
from polscale.core.errors import InputError
from polscale.core.formats.cells import TEXT, plainest
from polscale.core.formats.part import Keep, Part, checksum

# pandas holds the bytes, Python's strings and its own columns at once.
PARSED_SIZE = 5


def read_stata(path: Path, keep: Keep) -> Part:
    """Labelled values become their labels, in the order of their codes. `.` and `.a` to `.z` are missing."""
    check_memory(PARSED_SIZE * path.stat().st_size, f"Reading {path}", "Save it as CSV or Parquet.")
    try:
        with warnings.catch_warnings(action="ignore"):
            frame = _read(path)
    except Exception as error:  # pandas checks nothing, so a damaged file can raise anything.
        raise InputError(f"{path} cannot be read as a Stata file: {str(error)[:200]}") from error
    table = pa.table({name: _column(cells) for name, cells in frame.items()})
    blocks = keep(iter([table]))
    return Part(str(path), checksum(path), table.schema, lambda _: blocks)


def _read(path: Path) -> pd.DataFrame:
    frame = pd.read_stata(path, convert_categoricals=False)
    # A second reader, because one that has been asked for its labels no longer reads long texts.
    with pd.io.stata.StataReader(path) as reader:
        # pandas refuses codes that share a label, as two members may. These dictionaries are its own.
        for labels in reader.value_labels().values():
            uses = Counter(labels.values())
            labels |= {code: f"{label} ({code})" for code, label in labels.items() if uses[label] > 1}
        if reader.value_labels() and (numbers := list(frame.select_dtypes("number"))):
            frame[numbers] = reader.read(columns=numbers)
    # pandas takes a year that is formatted as one, with %ty, for its first of January.
    dates = frame.select_dtypes("datetime")
    if firsts := [name for name, days in dates.items() if (days.dropna().dt.dayofyear == 1).all()]:
        codes = pd.read_stata(path, columns=firsts, convert_dates=False, convert_categoricals=False)
        for name in firsts:
            if (codes[name] == dates[name].dt.year)[dates[name].notna()].all():
                frame[name] = codes[name]
    return frame


def _column(cells: pd.Series) -> pa.Array:
    if isinstance(cells.dtype, pd.CategoricalDtype):
        levels = cells.cat.categories
        labels = [level if isinstance(level, str) else f"{level:.15g}" for level in levels]
        codes = cells.cat.codes.to_numpy("int32")
        if any(isinstance(level, str) for level in levels):
            return pa.DictionaryArray.from_arrays(codes, pa.array(labels, TEXT), codes < 0, ordered=True)
        cells = cells.astype("float64")  # Only its missing codes have labels.
    column = pa.array(cells, from_pandas=True)
    if column.type == pa.float32():  # Stata's usual float, in which 0.1 is not the double 0.1.
        whole = pc.equal(pc.trunc(column), column)
        column = pc.if_else(whole, column.cast(pa.float64()), column.cast(TEXT).cast(pa.float64()))
    return plainest(column)
