"""Recognising what kind of corpus an input is, and giving every document an id."""

from collections.abc import Callable, Mapping
from pathlib import Path
from typing import Any, TypeAlias

import numpy as np
import pandas as pd
from scipy import sparse

from polscale.core.errors import InputError, listing
from polscale.core.formats import format_of
from polscale.core.tables import Table, TableSource, as_paths, column_key, read_table
from polscale.corpus import hein, long_counts, tbip
from polscale.corpus.corpus import Corpus
from polscale.corpus.counts import Counts

CorpusSource: TypeAlias = TableSource | Corpus | Counts | sparse.sparray | sparse.spmatrix

# The tables of a result folder that holds a corpus, as a simulation does.
SAVED_CORPUS = ("counts.parquet", "documents.parquet")
# What a table of variables may call its ids, beside the names that a long table of counts may.
FILE_NAMES = ("file", "filename", "id")


def read_corpus(
    source: CorpusSource,
    *,
    text: str | None = None,
    id: str | None = None,
    documents: TableSource | None = None,
    chamber: str = "senate",
    fallbacks: Mapping[str, str] | None = None,
) -> Corpus:
    """Read any corpus. Its documents get a first column `doc_id`, of distinct labels.

    `documents` is a table of further variables, matched by id, or by row for a bare matrix. `fallbacks`
    are the headers to try for the text and the id, if none is chosen and the usual one is absent.
    """
    fallbacks = fallbacks or {}
    if sparse.issparse(source) or isinstance(source, np.ndarray):
        source, documents = Counts(source, documents=documents), None
    if isinstance(source, Corpus):  # A quanteda object that the R package has handed over.
        corpus = source
    elif isinstance(source, Counts):
        table = Table(source.documents.rename(columns=str), "The documents table")
        corpus = Corpus(table, source, form="a matrix", name="Counts in memory")
    elif (paths := as_paths(source)) and (reader := _reader_for(paths, chamber)):
        corpus = reader(paths)
    else:
        corpus = _from_table(read_table(source), text, id, fallbacks)
        if paths and corpus.form == Corpus.form:
            corpus.form = _form(paths)
    corpus.name = corpus.name or corpus.documents.name
    if corpus.documents.frame.shape[0] == 0:
        raise InputError(f"{corpus.documents.name} has no documents.")
    if isinstance(corpus.content, Counts) and corpus.content.terms.has_duplicates:
        terms = corpus.content.terms
        raise InputError(f'{corpus.documents.name} has two terms called "{terms[terms.duplicated()][0]}".')
    if id is not None and (documents is None or not corpus.documents.find("doc_id")):
        corpus.documents.require(id, "id")
    if header := corpus.documents.first_of(filter(None, [id, "doc_id", fallbacks.get("id")])):
        corpus.roles.setdefault("id", header)
    _name_documents(corpus.documents, header)
    if documents is not None:
        variables = read_table(documents)
        corpus.dropped.update(variables.dropped)
        _join_variables(corpus.documents, variables, id, fallbacks)
    return corpus


def _reader_for(paths: list[Path], chamber: str) -> Callable[[list[Path]], Corpus] | None:
    if any(path.suffix.lower() == ".rds" for path in paths):
        from polscale.corpus.quanteda import read_quanteda

        return read_quanteda
    if len(paths) == 1 and all((paths[0] / name).is_file() for name in SAVED_CORPUS):
        counts, documents = (paths[0] / name for name in SAVED_CORPUS)
        return lambda _: read_corpus(counts, documents=documents)
    if all(map(tbip.period_folders, paths)):
        return tbip.read_tbip
    if all(map(hein.is_hein, paths)):
        return lambda paths: hein.read_hein(paths, chamber)
    return None


def _from_table(table: Table, text: str | None, id: str | None, fallbacks: Mapping[str, str]) -> Corpus:
    text = text or table.first_of(["text", fallbacks.get("text", "text")])
    if text is None and long_counts.is_long(table):
        corpus = long_counts.read_long(table, id or table.first_of(filter(None, [fallbacks.get("id")])))
    else:
        header = table.require(text or "text", "text")
        corpus = Corpus(table, table.frame.pop(header), roles={"text": header})
    corpus.dropped = table.dropped + corpus.dropped
    return corpus


def _form(paths: list[Path]) -> str:
    """What holds a table of texts, in words."""
    if paths[0].is_dir():
        return "a folder of texts"
    return f"texts ({format_of(paths[0])})"


def _name_documents(table: Table, header: str | None) -> None:
    """Put the ids first, as `doc_id`. Without an id column, documents are numbered from 1."""
    ids: Any = table.labels(header) if header else pd.RangeIndex(1, len(table.frame) + 1).astype("str")
    if ids.hasnans:
        raise InputError(f'{table.name}, row {ids.isna().argmax() + 1}: "{header}" is empty. Give it an id.')
    if not ids.is_unique:
        raise InputError(
            f'{table.name} repeats ids in "{header}": {listing(ids[ids.duplicated()].unique(), 3)}. '
            "Remove the repeats, or name a column of distinct ids with --id."
        )
    if own := table.find("doc_id"):
        table.frame = table.frame.rename(columns={own: "input_doc_id"})
        if own == header:
            del table.frame["input_doc_id"]
    table.frame.insert(0, "doc_id", ids)


def _join_variables(documents: Table, variables: Table, id: str | None, fallbacks: Mapping[str, str]) -> None:
    names = [id or "doc_id", *long_counts.DOCUMENT, fallbacks.get("id", "doc_id"), *FILE_NAMES]
    header = variables.first_of(names) or variables.require(id or "doc_id", "id")
    _name_documents(variables, header)
    ids, theirs = documents.frame["doc_id"], variables.frame["doc_id"]
    variables.frame = variables.frame.drop(columns=[header] if header != "doc_id" else [], errors="ignore")
    rows = _matching_rows(ids, theirs)
    if (rows < 0).any():
        raise InputError(
            f"{variables.name} has no row for the documents {listing(ids[rows < 0], 3)}. "
            f'Its column "{header}" has {listing(theirs, 3)}.'
        )
    given = {column_key(name) for name in variables.frame.columns[1:]}
    kept = [name for name in documents.frame.columns if column_key(name) not in given]
    joined = variables.frame.iloc[rows, 1:].set_axis(documents.frame.index)
    documents.frame = pd.concat([documents.frame[kept], joined], axis="columns")
    documents.lacking = {name: file for name, file in documents.lacking.items() if name in kept}
    documents.name = variables.name
    documents.checksums |= variables.checksums


def _matching_rows(ids: pd.Series, theirs: pd.Series) -> np.ndarray:
    """Each id's place in `theirs`, or -1.

    Failing the id itself, a file's name matches with or without ".txt" and then without its folders, as long
    as that is the name of one document on each side.
    """
    rows = pd.Index(theirs).get_indexer(ids)
    for ignored in (r"(?i)\.txt(\.\w+)?$", r"^.*/"):
        if (rows >= 0).all():
            break
        ids, theirs = (
            side.str.replace("\\", "/").str.replace(ignored, "", regex=True) for side in (ids, theirs)
        )
        free = (~theirs.duplicated(keep=False)).to_numpy(copy=True)
        free[rows[rows >= 0]] = False
        found = np.append(np.flatnonzero(free), -1)[pd.Index(theirs[free]).get_indexer(ids)]
        rows = np.where((rows < 0) & ~ids.duplicated(keep=False), found, rows)
    return rows
