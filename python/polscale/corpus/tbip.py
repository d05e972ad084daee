"""The four-file folders of Vafa, Naidu and Blei's TBIP code, one for each period."""

import zipfile
from pathlib import Path

import numpy as np
import pandas as pd
from scipy import sparse

from polscale.core.decoding import read_text
from polscale.core.device import check_memory
from polscale.core.errors import InputError
from polscale.core.tables import Table, checksum
from polscale.corpus.corpus import Corpus
from polscale.corpus.counts import Counts

FILES = ("counts.npz", "vocabulary.txt", "author_indices.npy", "author_map.txt")


def period_folders(path: Path) -> list[Path]:
    """The TBIP folders at `path`: itself, or those one or two levels inside it."""
    for depth in ("", "*/", "*/*/"):
        if found := {file.parent for name in (FILES[0], *FILES[2:]) for file in path.glob(depth + name)}:
            return sorted(found)
    return []


def read_tbip(paths: list[Path]) -> Corpus:
    """Stack the folders over their joint vocabulary. Several folders get a column `period`."""
    folders = [folder for path in paths for folder in period_folders(path)]
    parts = [_read_folder(folder) for folder in folders]
    counts, documents = parts[0], parts[0].documents
    if len(parts) > 1:
        terms = pd.Index(sorted({term for part in parts for term in part.terms.tolist()}), dtype="str")
        counts = Counts(sparse.vstack([part.on_terms(terms).matrix for part in parts]), terms)
        labelled = zip(parts, _period_names(folders), strict=True)
        documents = pd.concat(
            [part.documents.assign(period=name) for part, name in labelled], ignore_index=True
        )
    checksums = {str(folder / name): checksum(folder / name) for folder in folders for name in FILES}
    return Corpus(Table(documents, str(paths[0]), checksums), counts, form="TBIP counts")


def _period_names(folders: list[Path]) -> list[str]:
    """The part of each folder's path that tells it from the others, as 097 does in 097/clean."""
    levels = zip(*(reversed(folder.resolve().parts) for folder in folders), strict=False)
    return next((list(names) for names in levels if len(set(names)) == len(names)), list(map(str, folders)))


def _read_folder(folder: Path) -> Counts:
    if missing := [name for name in FILES if not (folder / name).is_file()]:
        raise InputError(f"{folder} has no {missing[0]}. A TBIP folder holds {', '.join(FILES)}.")
    terms, authors = (
        pd.Series(read_text(folder / name).strip().splitlines(), dtype="str").str.strip()
        for name in FILES[1::2]
    )
    named = authors.str.extract(r"^(?P<speaker>.*?)(?:\s*\((?P<party>[^()]*)\))?$")
    try:
        indices = np.lib.format.open_memmap(folder / "author_indices.npy", mode="r").ravel()
        if not np.isin(indices, np.arange(len(authors))).all():
            raise InputError(f"author_indices.npy points outside the {len(authors)} lines of author_map.txt.")
        matrix = _read_matrix(folder / "counts.npz", (len(indices), len(terms)))
        return Counts(matrix, terms, named.iloc[indices.astype(int)])
    except (ValueError, KeyError, MemoryError, EOFError, zipfile.BadZipFile) as error:
        raise InputError(f"{folder} cannot be read: {error}") from error


def _read_matrix(path: Path, shape: tuple[int, int]) -> sparse.sparray:
    """scipy reads the arrays without unpickling. The sizes that the file states are checked first."""
    with zipfile.ZipFile(path) as archive:
        size = sum(member.file_size for member in archive.infolist())
    check_memory(3 * size, f"Reading {path.name}", "Fit fewer periods at once, or use a larger machine.")
    matrix = sparse.load_npz(path)
    if matrix.shape != shape:
        raise InputError(
            f"{path.name} is {matrix.shape[0]:,} by {matrix.shape[-1]:,}, but author_indices.npy has "
            f"{shape[0]:,} speeches and vocabulary.txt {shape[1]:,} terms."
        )
    return matrix
