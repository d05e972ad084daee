"""Which end of the scale is which."""

import difflib
import warnings
from dataclasses import dataclass

import numpy as np

from polscale.core.errors import InputError, flag, listing
from polscale.core.tables import Table
from polscale.core.values import as_labels
from polscale.scaling.wordfish import Scale
from polscale.stats import Z_95

# Long documents have such small errors that a gap which a change of stop list reverses can be significant.
LEAST_GAP = 0.1


@dataclass(frozen=True)
class Anchors:
    """`contrast @ theta` is the high anchor's position less the low one's. It is None with no anchor."""

    low: str | None
    high: str | None
    contrast: np.ndarray | None

    def orient(self, scale: Scale) -> Scale:
        """Without anchors the longer tail points up, which depends on neither engine nor row order."""
        return scale.facing(scale.theta**2 if self.contrast is None else self.contrast)

    def check(self, theta: np.ndarray, std_error: np.ndarray) -> None:
        """Warn if the anchors are too close for the sign to be the same in another analysis."""
        if self.contrast is None:
            return
        gap, error = self.contrast @ theta, np.linalg.norm(self.contrast * std_error)
        if gap < max(Z_95 * error, LEAST_GAP):
            low, high = (f'"{name}"' if name else "the average document" for name in (self.low, self.high))
            warnings.warn(
                f"The anchors {low} and {high} are only {gap:.3f} apart (standard error {error:.3f}), too "
                "close to fix the sign of the scale. Pass --low and --high from its two ends.",
                stacklevel=2,
            )


def find_anchors(documents: Table, kept: np.ndarray, low: str | None, high: str | None) -> Anchors:
    """Look the anchors up among all `documents`, of which those at positions `kept` are scaled."""
    if low is None and high is None:
        return Anchors(None, None, None)
    contrast = _weights(documents, kept, high, "high") - _weights(documents, kept, low, "low")
    if not contrast.any():
        raise InputError("--low and --high name the same documents. Name one from each end of the scale.")
    return Anchors(low, high, contrast)


def _weights(documents: Table, kept: np.ndarray, anchor: str | None, option: str) -> np.ndarray:
    """The weights that average the documents named by an id or by `column=value`, or else all of them."""
    if anchor is None:
        return np.full(len(kept), 1 / len(kept))
    labels, value = documents.frame["doc_id"], str(anchor).strip()
    if "=" in value and not (labels == value).any():
        column, _, value = (part.strip() for part in value.partition("="))
        labels = as_labels(documents.frame[documents.require(column)])
    named = (labels == value).to_numpy()
    if not named.any():
        named = (labels.str.casefold() == value.casefold()).to_numpy()
    if not named.any():
        known = labels.dropna().unique().tolist()
        near = difflib.get_close_matches(value, known[:5000], 5) or known
        raise InputError(
            f'{flag(option)} "{anchor}" matches no document. Give a doc_id, or column=value for a group; '
            f'"{labels.name}" has {listing(near, 5)}.'
        )
    if not named[kept].any():
        raise InputError(f'{flag(option)} "{anchor}" has no words left to scale. Choose another anchor.')
    return named[kept] / named[kept].sum()
