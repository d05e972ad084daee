"""Gentzkow, Shapiro and Taddy's Congressional Record ("hein-daily" and "hein-bound"), as a folder or zip."""

import gzip
import re
import zipfile
import zlib
from collections import Counter
from collections.abc import Iterator
from contextlib import ExitStack
from functools import partial
from pathlib import Path
from typing import TypeAlias

import pandas as pd
import pyarrow as pa

from polscale.core.decoding import TEXT_BYTES
from polscale.core.device import check_memory
from polscale.core.errors import InputError
from polscale.core.tables import CHECKED_BYTES, Table, checksum
from polscale.core.values import as_dates
from polscale.corpus.corpus import Corpus

File: TypeAlias = Path | zipfile.Path

CHAMBERS = {"senate": ["S"], "house": ["H"], "both": ["S", "H"]}
NAME = re.compile(r"(?:(speeches|descr)_(\d+)|(\d+)_(speakermap))\.txt(?:\.gz)?")
MAP_COLUMNS = ["speech_id", "lastname", "firstname", "chamber", "state", "gender", "party"]


def is_hein(path: Path) -> bool:
    """A folder of plain texts may also hold a speeches_1.txt, so one of the files must start as theirs do."""
    if path.suffix.lower() == ".zip":
        return True
    return any(b"speech_id|" in next(_lines(file), b"").lower() for _, file in _named_files(path))


def read_hein(paths: list[Path], chamber: str) -> Corpus:
    """The chamber's speeches, with `period` and `congress` both holding the Congress."""
    if chamber.lower() not in CHAMBERS:
        raise InputError(f'--chamber is senate, house or both; it is "{chamber}".')
    dropped: Counter[str] = Counter()
    try:
        with ExitStack() as stack:
            files: dict[tuple[int, str], File] = {}
            for path in paths:
                zipped = path.suffix.lower() == ".zip"
                found = _named_files(
                    zipfile.Path(stack.enter_context(zipfile.ZipFile(path))) if zipped else path
                )
                for key, file in found:
                    if files.setdefault(key, file) is not file:
                        raise InputError(f"{files[key]} and {file} cover the same Congress. Give only one.")
            congresses = sorted({congress for congress, kind in files if kind == "speeches"})
            if not congresses:
                raise InputError(
                    f"{paths[0]} has no hein-daily file such as speeches_097.txt. Unpack any other zip."
                )
            frames = [
                _read_congress(files, number, CHAMBERS[chamber.lower()], dropped) for number in congresses
            ]
    except (zipfile.BadZipFile, OSError) as error:
        raise InputError(f"{paths[0]} cannot be read: {error}") from error
    frame = pd.concat(frames, ignore_index=True)
    frame.insert(1, "speaker", _stable_names(frame))
    sources = [file for file in [*paths, *files.values()] if isinstance(file, Path) and file.is_file()]
    texts = frame.pop("text")
    checksums = {str(file): checksum(file) for file in sources}
    return Corpus(Table(frame, str(paths[0]), checksums), texts, dropped, "the hein Congressional Record")


def _named_files(path: File, depth: int = 3) -> list[tuple[tuple[int, str], File]]:
    """The data set's files at or under `path`, each with its Congress and kind."""
    if path.is_dir():
        return (
            [found for child in path.iterdir() for found in _named_files(child, depth - 1)] if depth else []
        )
    match = NAME.fullmatch(path.name.lower())
    return [((int(match[2] or match[3]), match[1] or match[4]), path)] if match else []


def _lines(file: File) -> Iterator[bytes]:
    """A zip's size says little of what is in it, so memory is checked on the way."""
    size = 0
    try:
        with file.open("rb") as raw, gzip.open(raw) if file.name.endswith(".gz") else raw as stream:
            for line in iter(partial(stream.readline, TEXT_BYTES), b""):
                if len(line) == TEXT_BYTES:
                    raise InputError(
                        f"{file} has a line of over {TEXT_BYTES // 10**6} MB, which is the limit."
                    )
                if size // CHECKED_BYTES < (size := size + len(line)) // CHECKED_BYTES:
                    check_memory(2 * size, f"Reading {file}", "Give fewer Congresses, or one --chamber.")
                yield line
    except (
        EOFError,
        zlib.error,
        RuntimeError,
    ) as error:  # Cut short, damaged, or packed in a way that Python lacks.
        raise InputError(f"{file} cannot be read: {error}") from error


def _rows(file: File, columns: list[str], dropped: Counter[str]) -> Iterator[list[str]]:
    """The named cells of each line. Quotes mean nothing here, and the last cell keeps its stray pipes."""
    lines = (line.decode("latin-1").rstrip("\r\n") for line in _lines(file))
    header = next(lines, "").lower().split("|")
    if absent := [name for name in columns if name not in header]:
        raise InputError(f'{file} has no column "{absent[0]}" in its first line.')
    positions = [header.index(name) for name in columns]
    for line in filter(None, lines):
        cells = line.split("|", len(header) - 1)
        if len(cells) == len(header):
            yield [cells[position] for position in positions]
        else:
            dropped["lines with too few cells"] += 1


def _read_congress(
    files: dict[tuple[int, str], File], congress: int, chambers: list[str], dropped: Counter[str]
) -> pd.DataFrame:
    if (congress, "speakermap") not in files:
        raise InputError(f"{files[congress, 'speeches']} needs {congress:03}_SpeakerMap.txt beside it.")
    speakers = {row[0]: row for row in _rows(files[congress, "speakermap"], MAP_COLUMNS, dropped)}
    rows, texts, read = [], [], set()
    for speech_id, text in _rows(files[congress, "speeches"], ["speech_id", "speech"], dropped):
        read.add(speech_id)
        if speech_id not in speakers:
            dropped["speeches by officers and others who are not in the speaker map"] += 1
        elif speakers[speech_id][3] not in chambers:
            dropped["speeches in the other chamber"] += 1
        else:
            rows.append(speakers[speech_id])
            texts.append(text)
    dropped["rows of the speaker map with no speech"] += len(speakers.keys() - read)
    frame = pd.DataFrame(rows, columns=MAP_COLUMNS, dtype="str").rename(columns={"speech_id": "doc_id"})
    frame = frame.assign(
        period=congress, congress=congress, text=pa.array(texts, pa.large_string()).to_pandas()
    )
    if descriptions := files.get((congress, "descr")):
        dates = frame["doc_id"].map(dict(_rows(descriptions, ["speech_id", "date"], dropped)))
        frame["date"] = as_dates(dates, str(descriptions))
    return frame


def _stable_names(frame: pd.DataFrame) -> pd.Series:
    """One name for each person in every Congress, as in "Angus King (ME)".

    The files' own id changes with the Congress, and so can a first name. A new first name is taken for the
    same person where the seat's one holder of that surname and gender left just as it appeared, unless, in
    the House, where children do follow parents, its initial differs too.
    """
    keys = ["lastname", "state", "gender", "chamber", "firstname"]
    careers = frame.groupby(keys)["congress"].agg(["min", "max"]).sort_values("min", kind="stable")
    names: dict[tuple[str, ...], str] = {}
    for key, (first, _) in zip(careers.index, careers.to_numpy().tolist(), strict=True):
        last_name, state, _, chamber, first_name = key
        before = [other for other in names if other[:4] == key[:4] and careers.at[other, "max"] >= first - 1]
        renamed = len(before) == 1 and careers.at[before[0], "max"] == first - 1
        if renamed and (chamber == "S" or before[0][4][:1] == first_name[:1]):
            names[key] = names[before[0]]
        else:
            names[key] = f"{first_name.title()} {last_name.title()} ({state})"
    return pd.Series(pd.MultiIndex.from_frame(frame[keys]).map(names), dtype="str")
