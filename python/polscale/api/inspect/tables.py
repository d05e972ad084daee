"""The tables of an inspection."""

import textwrap
from collections.abc import Mapping, Sequence
from typing import Any, NamedTuple

import numpy as np
import pandas as pd

from polscale.core.values import as_labels
from polscale.corpus.corpus import Corpus
from polscale.corpus.counts import Counts

TOP_TERMS = 5
KINDS = {"b": "yes/no", "i": "numbers", "u": "numbers", "f": "numbers", "M": "dates"}


class Part(NamedTuple):
    """What is left of a period: its rows among the documents, and their counts."""

    label: int | str
    rows: np.ndarray
    counts: Counts


def columns(corpus: Corpus, roles: Mapping[str, str]) -> pd.DataFrame:
    """A row for each column that was read, those with a role first."""
    frame = corpus.documents.frame
    found = {roles.get("id", "doc_id"): frame["doc_id"]}
    if isinstance(corpus.content, pd.Series):
        found[roles.get("text", "text")] = corpus.content
    if "term" in roles and isinstance(counts := corpus.content, Counts):
        found |= {roles["term"]: counts.terms.to_series(), roles["count"]: pd.Series(counts.matrix.data)}
    found |= {name: column for name, column in frame.drop(columns="doc_id").items() if name not in found}
    played = {"text": "text"} if isinstance(corpus.content, pd.Series) and "text" not in roles else {}
    for role, header in ({"id": "doc_id"} | dict(roles)).items():
        played[header] = f"{played[header]}, {role}" if header in played else role
    rows = [
        {"column": name, "role": played.get(name), **_describe(found[name])}
        for name in sorted(found, key=lambda name: name not in played)
    ]
    return pd.DataFrame(rows)


def _describe(column: pd.Series) -> dict[str, Any]:
    days = pd.api.types.infer_dtype(column) == "date"
    kind = "dates" if days else KINDS.get(column.dtype.kind, "text")
    distinct = (column.astype("str") if column.dtype == object else column).dropna().drop_duplicates()
    if kind in ("numbers", "dates") and len(distinct) > 4:
        values = " to ".join(as_labels(pd.Series([distinct.min(), distinct.max()])))
    else:
        shown = as_labels(distinct.head(20)).dropna().str.slice(0, 200)
        values = textwrap.shorten(", ".join(shown), 52, placeholder=" ...")
    return {"kind": kind, "n_distinct": len(distinct), "n_empty": int(column.isna().sum()), "values": values}


def periods(documents: pd.DataFrame, parts: Sequence[Part]) -> pd.DataFrame:
    """A row for each period, with its size before and after the thresholds."""
    rows, groups = [], documents.groupby("period").indices
    for label, kept, counts in parts:
        totals = counts.matrix.sum(axis=0)
        top = np.argsort(-totals, kind="stable")[: min(TOP_TERMS, np.count_nonzero(totals))]
        row: dict[str, Any] = {"period": label}
        if "speaker" in documents:
            speakers = documents["speaker"]
            row["n_speakers_read"] = speakers.iloc[groups[label]].nunique()
            row["n_speakers"] = speakers.iloc[kept].nunique()
        row |= {"n_documents_read": len(groups[label]), "n_documents": len(kept)}
        row |= {"n_terms": np.count_nonzero(totals), "n_tokens": round(totals.sum())}
        rows.append(row | {"top_terms": ", ".join(counts.terms[top])})
    return pd.DataFrame(rows)


def terms(counts: Sequence[Counts]) -> pd.DataFrame:
    """Every term, from the commonest, with its uses and the documents that use it."""
    each = [
        pd.DataFrame(
            {"term": one.terms, "count": one.matrix.sum(axis=0), "n_documents": one.document_frequency}
        )
        for one in counts
    ]
    table = pd.concat(each).groupby("term", as_index=False).sum()
    table = table.assign(count=table["count"].round().astype(np.int64))
    return table.sort_values("count", ascending=False, kind="stable", ignore_index=True)
