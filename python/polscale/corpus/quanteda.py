"""quanteda's corpus, tokens and dfm objects, from files written by saveRDS()."""

import unicodedata
from collections import Counter
from pathlib import Path

import numpy as np
import pandas as pd
import pyarrow as pa
from scipy import sparse

import polscale_bridge
from polscale.core.errors import InputError
from polscale.core.r import r_errors, r_obstacle
from polscale.core.tables import Table, checksum, column_key, to_frame
from polscale.corpus.corpus import Corpus
from polscale.corpus.counts import Counts
from polscale.corpus.tokens import SPELLINGS, Tokens

Tables = dict[str, pa.Table]


def read_quanteda(paths: list[Path]) -> Corpus:
    """Stack objects of one kind. Document names become `doc_id`, and docvars the other columns."""
    if others := [path for path in paths if path.suffix.lower() != ".rds"]:
        raise InputError(f"{others[0]} cannot be read together with .rds files. Give one kind of input.")
    if obstacle := r_obstacle("quanteda"):
        raise InputError(
            f"{paths[0]} needs R to be read, and {obstacle}. Run `polscale doctor`, or save it as CSV."
        )
    parts = [_read_object(path) for path in paths]
    for path, part in zip(paths, parts, strict=True):
        if part.keys() != parts[0].keys():
            raise InputError(f"{paths[0]} and {path} hold different kinds of quanteda object.")
    return as_corpus(parts, str(paths[0]), {str(path): checksum(path) for path in paths})


def as_corpus(parts: list[Tables], name: str, checksums: dict[str, str]) -> Corpus:
    """One corpus from the tables that the bridge's `quanteda_tables` makes of each object."""
    documents = Table(_stack_documents([part["documents"] for part in parts]), name, checksums)
    dropped: Counter[str] = Counter()
    if "texts" in parts[0]:
        texts = pd.concat([to_frame(part["texts"])["text"] for part in parts], ignore_index=True)
        return Corpus(documents, texts, form="a quanteda corpus")
    read, form = (_tokens, "quanteda tokens") if "tokens" in parts[0] else (_counts, "a quanteda dfm")
    return Corpus(documents, read(parts, dropped), dropped, form)


def _read_object(path: Path) -> Tables:
    remedy = "Save a corpus, tokens or dfm with saveRDS(), or a data frame with arrow::write_parquet()."
    with r_errors(InputError, f"{path} cannot be read", remedy):
        tables = polscale_bridge.call("read_quanteda", path=str(path.resolve()))
    try:
        for table in tables.values():
            table.validate(full=True)
    except pa.ArrowInvalid as error:
        raise InputError(f"{path} holds text that is not UTF-8. Convert it in R with iconv().") from error
    return tables


def _stack_documents(tables: list[pa.Table]) -> pd.DataFrame:
    frames = []
    for table in tables:
        first, *names = table.column_names
        names = [f"docvar_{name}" if column_key(name) == column_key(first) else name for name in names]
        frames.append(to_frame(table.rename_columns([first, *names])))
    return pd.concat(frames, ignore_index=True)


def _tokens(parts: list[Tables], dropped: Counter[str]) -> Tokens:
    """The user's own tokens, compounds included, without pads and punctuation."""
    words: list[str] = []
    numbers = []
    for part in parts:
        numbers.append(part["tokens"]["word"].to_numpy() + len(words))
        words += ["", *part["words"]["word"].fill_null("").to_pylist()]
    ids = np.concatenate(numbers)
    offsets = np.concatenate([[0], *(part["lengths"]["length"].to_numpy() for part in parts)]).cumsum()
    keep = np.array([any(map(str.isalnum, word)) for word in words])[ids]
    dropped["pads and punctuation in the tokens"] += int((~keep).sum())
    tokens = Tokens(ids[keep], np.append(0, keep.cumsum())[offsets], pd.Index(words, dtype="str"))
    return tokens.map_words(lambda word: unicodedata.normalize("NFKC", word.translate(SPELLINGS)))


def _counts(parts: list[Tables], dropped: Counter[str]) -> Counts:
    pieces = []
    for part in parts:
        cells, terms = part["cells"], part["terms"]
        structure = cells["row"].to_numpy(), np.append(0, terms["end"].to_numpy())
        shape = part["documents"].num_rows, terms.num_rows
        matrix = sparse.csc_array((cells["count"].to_numpy(), *structure), shape)
        pieces.append(Counts(matrix, terms["term"].fill_null("").to_pylist()))
    vocabulary = pd.Index([term for piece in pieces for term in piece.terms.tolist() if term], dtype="str")
    vocabulary = vocabulary.unique()
    dropped["pads in the dfm"] += int(sum(piece.matrix[:, piece.terms == ""].sum() for piece in pieces))
    return Counts(sparse.vstack([piece.on_terms(vocabulary).matrix for piece in pieces]), vocabulary)
