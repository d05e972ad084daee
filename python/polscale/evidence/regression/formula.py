"""The user's own model, in fixest's syntax."""

import re
from dataclasses import dataclass

import numpy as np
import pandas as pd

from polscale.core.errors import InputError
from polscale.core.tables import Table
from polscale.evidence.regression import columns
from polscale.evidence.regression.least_squares import Design, combine
from polscale.evidence.regression.speeches import Speeches, codes_of

OWN_NAMES = ("score", "minority", "congress", "chamber", "committee", "cell", "member", "party")
EXAMPLE = '"score ~ minority * seniority | cell + member"'
# A name in backticks; else a string, a function or an argument, none of which is a column; else a plain name.
_NAME = re.compile(r"""`([^`]+)`|"[^"]*"|'[^']*'|[\w.]+\s*(?:\(|=(?!=))|([^\W\d]\w*)""")


@dataclass(frozen=True)
class Formula:
    """`outcome ~ terms | effects`, where each fixed effect is one column or several joined by ^."""

    outcome: str
    terms: str
    effects: tuple[str, ...]

    @classmethod
    def parse(cls, text: str) -> "Formula":
        main, *rest = _split(text, "|")
        sides = _split(main, "~")
        if len(sides) != 2 or not all(sides + rest) or len(rest) > 1 or _split("".join(rest), "~")[1:]:
            raise InputError(f"--formula must be one least-squares model, such as {EXAMPLE}.")
        outcome, terms = sides
        effects = ["^".join(_split(effect, "^")) for part in rest for effect in _split(part, "+")]
        return cls(outcome, terms, () if effects in (["0"], ["1"]) else tuple(dict.fromkeys(effects)))

    @property
    def names(self) -> list[str]:
        return names_in(self.outcome, self.terms, *self.effects)

    @property
    def is_linear_in_score(self) -> bool:
        others = [name.lower() for name in names_in(self.terms, *self.effects)]
        return self.outcome.strip("`").lower() == "score" and "score" not in others

    def design(self, table: Table, speeches: Speeches, outcome: str) -> tuple[Design, list[str], np.ndarray]:
        """The design with a row for each speech, its terms, and which rows have every value."""
        from polscale.evidence.regression.terms import model_matrix  # formulaic is slow to load.

        frame = speeches.frame
        data = self._variables(table, frame.assign(score=frame[outcome]))
        complete = data.notna().all(axis="columns").to_numpy()
        effects = np.empty((len(data), len(self.effects)), np.int64)
        for position, effect in enumerate(self.effects):
            names = [name.strip("`") for name in _split(effect, "^")]
            if unknown := [name for name in names if name not in data]:
                raise InputError(
                    f'--formula: the fixed effect "{unknown[0]}" is not a column of {table.name}.'
                )
            effects[:, position] = combine(codes_of(data[names]))
        if not complete.any():
            raise InputError("No speech has a value for every column in --formula.")
        whole = data[complete].reset_index(drop=True)
        matrix = model_matrix(self.outcome, self.terms, whole, intercept=not self.effects)
        values = np.full((len(data), matrix.shape[1]), np.nan)
        values[np.flatnonzero(complete)[matrix.index]] = matrix
        clusters, weights = codes_of(frame[["cluster"]])[:, 0], frame["weight"].to_numpy()
        ones = np.ones(len(data), int)
        design = Design(values[:, 0], 0.0 * ones, values[:, 1:], effects, clusters, weights, ones)
        return design, list(matrix.columns[1:]), np.isfinite(values).all(axis=1)

    def _variables(self, table: Table, frame: pd.DataFrame) -> pd.DataFrame:
        data = {}
        for name in self.names:
            if name.lower() in OWN_NAMES:
                data[name] = frame[name.lower()]
            elif header := table.find(name):
                data[name] = columns.variable(table, header).loc[frame.index]
        return pd.DataFrame(data, index=frame.index)


def names_in(*parts: str) -> list[str]:
    """Every word of a formula that could be a column."""
    found = (quoted or plain for quoted, plain in _NAME.findall(" + ".join(parts)))
    return list(dict.fromkeys(filter(None, found)))


def _split(text: str, sign: str) -> list[str]:
    """Cut at each sign that is outside names, strings and brackets."""
    parts, depth = [""], 0
    for token in re.findall(r"""`[^`]*`|"[^"]*"|'[^']*'|.""", text, re.DOTALL):
        depth += (token in ("(", "[", "{")) - (token in (")", "]", "}"))
        if token == sign and not depth:
            parts.append("")
        else:
            parts[-1] += token
    return [part.strip() for part in parts]
