"""Coded sentences: reading coders' calls, and settling where they differ."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any, Literal, TypeAlias

import numpy as np
import pandas as pd

from polscale.core.device import check_memory
from polscale.core.errors import InputError, listing
from polscale.core.formats import format_of
from polscale.core.progress import log
from polscale.core.tables import Table, TableSource, as_paths, read_table
from polscale.core.values import without_missing
from polscale.evidence.texts import SCORE_COLUMNS, clear_of, plain_text

Ties: TypeAlias = Literal["half", "first", "drop"]

YES, NO = ("1", "yes", "y", "true", "t"), ("0", "no", "n", "false", "f")
UNCODED = ("na", "n/a", "#n/a", "nan")
CODER_HEADER = re.compile(
    r"(?i)(?!.*[\s_.-](id|name|notes?|comments?|date|time|confidence|source|text)$)"
    r"(coder|label|annotator|rater)([\s_.-]+\S.*|\d+|[a-rt-z])"
)
CODER_NAMES = ("coder", "coder_id", "annotator", "annotator_id", "rater", "rater_id")
# Files that share more of their sentences than this are different coders' work on one sample.
SHARED_BY_CODERS = 0.1
# The table reader refuses the last, which is better than losing a coder.
SHEET_FORMATS = (".xlsx", ".xlsm", ".xlsb", ".xls", ".ods", ".csv", ".tsv", ".numbers")
MOST_LABELS, MOST_CODERS = 1_000_000, 5_000
OWN_COLUMNS = ("text", "speaker", "era", "label", "held_out", "trained", *SCORE_COLUMNS)
TIE_RULES = {
    "half": "tied, which train as half a yes and are left out of the metrics",
    "first": "tied, which take the first coder's call",
    "drop": "tied, which are neither trained on nor in the metrics",
}


@dataclass(frozen=True)
class Labels:
    """`table` has text, speaker, era, label (missing for a tie), the `coders`' columns, then the rest."""

    table: pd.DataFrame
    coders: list[str]
    ties: str
    disagreements: dict[str, int]
    dropped: dict[str, int]
    checksums: dict[str, str]

    @property
    def targets(self) -> np.ndarray:
        """What a model is taught for each sentence, or NaN if nothing."""
        return self.table["label"].to_numpy(float, na_value=0.5 if self.ties == "half" else np.nan)


def read_labels(
    source: TableSource,
    text: str | None = None,
    label: Sequence[str] = (),
    positive: Sequence[str] = (),
    speaker: str | None = None,
    era: str | None = None,
    adjudicated: str | None = None,
    ties: Ties = "half",
) -> Labels:
    """One row per coded sentence, from a column per coder, a row per coder or a file per coder."""
    if ties not in TIE_RULES:
        raise InputError(f'--ties must be one of {listing(TIE_RULES)}; it is "{ties}".')
    source = with_sheets(source)
    table = read_table(source)
    text = table.require(text or "text", "text")
    speaker, era = table.optional(speaker, "speaker", "speaker"), table.optional(era, "era", "era")
    headers, final = _label_headers(table, label, table.optional(adjudicated, "adjudicated", "adjudicated"))
    calls = _as_calls(table, list(dict.fromkeys([*headers, *([final] if final else [])])), positive)
    absent = pd.Series(index=table.frame.index, dtype="str")
    rows = pd.DataFrame(
        {
            "text": plain_text(table.frame[text]),
            "speaker": _speakers(table.labels(speaker)) if speaker else absent,
            "era": _one_spelling(without_missing(table.labels(era))) if era else absent,
            "label": calls[final] if final else absent.astype("Int8"),
        }
    )
    rest = table.frame.drop(columns=[header for header in (text, speaker, era, *calls) if header])
    calls = calls[headers]
    if len(headers) == 1 and (coder := _row_coders(table, source, rows)) is not None:
        rows, calls, rest = _one_row_each(table, rows, calls[headers[0]], rest, coder)
    calls.columns = _coder_columns(list(calls.columns))

    coded = calls.notna().any(axis="columns") | rows["label"].notna()
    keep = coded & rows["text"].notna()
    dropped = {
        "sentences that nobody coded": int((~coded).sum()),
        "labels with no text": int((coded & ~keep).sum()),
        **table.dropped,
    }
    if not keep.any():
        raise InputError(f"{table.name} has no coded sentence. Fill in {listing(headers)} with yes or no.")
    if keep.sum() > MOST_LABELS:
        raise InputError(
            f"{table.name} has {keep.sum():,} coded sentences, and the limit is {MOST_LABELS:,}. "
            "Train on a sample of them."
        )
    rows["label"], disagreements = _settle(calls[keep], rows["label"][keep], ties)
    rest = rest.rename(columns=clear_of(rest.columns, [*OWN_COLUMNS, *calls.columns]))
    frame = pd.concat([rows, calls, rest], axis="columns")[keep].reset_index(drop=True)
    return Labels(frame, list(calls.columns), ties, disagreements, dropped, table.checksums)


def with_sheets(source: TableSource) -> TableSource:
    """A folder of coders' workbooks stands for every sheet in it, however its coder saved it."""
    if (paths := as_paths(source)) is None:
        return source
    return [file for path in paths for file in _sheets_in(path) or [path]]


def _sheets_in(folder: Path) -> list[Path]:
    files = sorted(folder.glob("[!~.]*"))  # Not the lock files of those that are open.
    sheets = [file for file in files if format_of(file) in SHEET_FORMATS]
    return sheets if ".xlsx" in map(format_of, sheets) else []


def _label_headers(table: Table, chosen: Sequence[str], final: str | None) -> tuple[list[str], str | None]:
    """The coders' columns and the adjudicator's. Beside several coders' columns, `label` is the latter."""
    headers = [table.require(name, "label") for name in chosen]
    if not headers:
        headers = [name for name in table.frame.columns if CODER_HEADER.fullmatch(name) and name != final]
        plain = table.find("label")
        if plain:  # Columns that share no value with it describe the labels, as `label_kind` would.
            used = set(_spelling(table.labels(plain)).dropna()) | {*YES, *NO}
            headers = [
                name for name in headers if _spelling(table.labels(name)).dropna().isin(used).mean() > 0.5
            ]
        if plain and len(headers) > 1 and final in (None, plain):
            final = plain
        elif plain or not headers:
            headers.insert(0, table.require("label", "label"))
    return list(dict.fromkeys(headers)), final


def _spelling(cells: pd.Series) -> pd.Series:
    """`Yes.` is `yes`, and `1,0` is `1`."""
    words = cells.str.normalize("NFKC").str.lower().str.replace(r"(\w)\.$", r"\1", regex=True)
    return words.str.replace(r"^\+?(-?\d+)([.,]0+)?(e\+?0+)?$", r"\1", regex=True)


def _as_calls(table: Table, headers: list[str], positive: Sequence[str]) -> pd.DataFrame:
    """Cells as 1, 0 or missing."""
    cells = pd.DataFrame({header: _spelling(table.labels(header)) for header in headers})
    cells = cells.mask(cells.isin(UNCODED))
    seen = sorted(set(cells.stack().dropna()))
    named = [part for value in positive for part in ([value] if value.lower() in seen else value.split(","))]
    yes = set(_spelling(pd.Series(named, dtype="str").str.strip()))
    if unseen := sorted(yes - set(seen)):
        raise InputError(
            f'--positive names "{unseen[0]}", which {table.name} never uses. Its labels are {listing(seen)}.'
        )
    for header in [] if yes else headers:
        if len(odd := cells[header][cells[header].notna() & ~cells[header].isin(YES + NO)]):
            raise InputError(
                f'{table.name}, column "{header}", row {odd.index[0] + 1}: "{odd.iloc[0][:60]}" is not '
                f"yes or no. The labels are {listing(seen)}. Correct it, or name each value that means yes "
                "with --positive."
            )
    if yes:
        log.info(
            f"Yes is {listing(sorted(yes))}; no is {listing(value for value in seen if value not in yes)}."
        )
    return cells.isin(yes or YES).astype("Int8").mask(cells.isna())


def _speakers(names: pd.Series) -> pd.Series:
    """NA is a name, unless it fills the column, as when R writes an empty one."""
    known = without_missing(names)
    return names if known.notna().any() else known


def _one_spelling(values: pd.Series) -> pd.Series:
    """`Legacy` and `legacy` are one era, spelled as it first appears."""
    return values.groupby(values.str.lower()).transform("first").astype("str")


def _row_coders(table: Table, source: Any, rows: pd.DataFrame) -> pd.Series | None:
    """Who coded each row, if a column says so or each file is one coder's copy of the same sentences."""
    if header := next(filter(None, map(table.find, CODER_NAMES)), None):
        return _one_spelling(table.labels(header)).fillna("unnamed").rename(header)
    paths = as_paths(source) or []
    if len(paths) < 2:
        return None
    names = [path.name.split(".")[0] for path in paths]
    if len(set(names)) < len(names):
        names = [str(Path(*path.parts[-2:])) for path in paths]
    files = pd.Series(np.repeat(names, [len(read_table(path).frame) for path in paths]), dtype="str")
    same = [rows[name].fillna("") for name in ("text", "speaker", "era")]
    shared = files.groupby(same).transform("nunique") > 1
    return files if shared.groupby(files).mean().max() > SHARED_BY_CODERS else None


def _one_row_each(
    table: Table, rows: pd.DataFrame, calls: pd.Series, rest: pd.DataFrame, coder: pd.Series
) -> tuple[pd.DataFrame, pd.DataFrame, pd.DataFrame]:
    """Turn a row per coder into a column per coder."""
    identity = rows[["text", "speaker", "era"]].fillna("")
    if header := table.find("sample_id"):  # It survives a coder's edit to the text.
        ids = table.labels(header)
        identity = identity.mask(ids.notna(), ids, axis="index")
        if len(twice := ids[ids.notna() & pd.concat([ids, coder], axis="columns").duplicated()]):
            raise InputError(
                f"{table.name}: {coder[twice.index[0]]} coded {twice.iloc[0]} twice. "
                "Give each coder their own sheet, and name each sheet once."
            )
    sentence = identity.groupby(list(identity.columns), sort=False).ngroup()
    occurrence = sentence.groupby([sentence, coder]).cumcount()
    item = sentence.groupby([sentence, occurrence], sort=False).ngroup()
    if (coders := coder.nunique()) > MOST_CODERS:
        raise InputError(
            f"{table.name} names {coders:,} coders, and the limit is {MOST_CODERS:,}. If its column "
            f'"{coder.name}" holds something else, rename it.'
        )
    check_memory(
        30 * coders * item.nunique(), f"A column for each of {coders:,} coders", "Give one label a sentence."
    )
    wide = pd.DataFrame(
        {name: own.set_axis(item[own.index]) for name, own in calls.groupby(coder, sort=False)}
    )
    rest = rest.drop(columns=[header for header in rest if header == coder.name])
    if (note := table.find("note")) and note in rest:
        notes = (coder + ": " + table.labels(note)).dropna()
        rest[note] = item.map(notes.groupby(item).agg("; ".join)).astype("str")
    return rows.groupby(item).first(), wide.sort_index(), rest.groupby(item).first()


def _coder_columns(names: list[str]) -> list[str]:
    """`Ann`, `coder Ann` and `label_ann` all become `coder_ann`."""
    plain = [re.sub(r"\W+", "_", name.lower()).strip("_") for name in names]
    short = [re.sub(r"^(coder|label)(_|$|(?=\d))", "", name) or "1" for name in plain]
    distinct = short if len(set(short)) == len(short) else map(str, range(1, len(names) + 1))
    return [f"coder_{name}" for name in distinct]


def _settle(calls: pd.DataFrame, final: pd.Series, ties: str) -> tuple[pd.Series, dict[str, int]]:
    """Each sentence's label, and how many disagreements were settled in each way."""
    share = calls.astype(float).mean(axis="columns")
    differ, tied = share.between(0, 1, "neither"), (share == 0.5) & final.isna()
    label = final.fillna(share.mask(share == 0.5).round().astype("Int8"))
    if ties == "first":
        label = label.fillna(calls.bfill(axis="columns").iloc[:, 0])
    return label.astype("Int8"), {
        "settled by the adjudicator": int((differ & final.notna()).sum()),
        "settled by the majority": int((differ & final.isna() & ~tied).sum()),
        TIE_RULES[ties]: int(tied.sum()),
    }
