"""Text as the models see it, and users' columns beside ours."""

from collections.abc import Collection, Iterable

import pandas as pd

from polscale.core.tables import column_key
from polscale.core.values import as_labels

SCORE_COLUMNS = ("score", "score_sd", "truncated")


def plain_text(column: pd.Series) -> pd.Series:
    """Sentences on one line, since encoders take a line break for a word. Empty cells are missing."""
    return as_labels(as_labels(column).str.replace(r"[\s\pZ]{2,}|[\t\n\r\f\x{a0}]", " ", regex=True))


def clear_of(headers: Iterable[str], ours: Collection[str]) -> dict[str, str]:
    """New names for the input's columns that ours would overwrite: `score` becomes `input_score`."""
    headers, reserved = list(headers), set(map(column_key, ours))
    taken, names = set(headers), {}
    for header in headers:
        if column_key(header) in reserved:
            name = f"input_{header}"
            while name in taken:
                name = f"input_{name}"
            taken.add(name)
            names[header] = name
    return names
