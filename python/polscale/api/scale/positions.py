"""What `scale_wordfish` and `scale_fit` both do: from the input to oriented positions."""

import warnings
from dataclasses import dataclass
from typing import Any, get_args

import numpy as np
import pandas as pd

import polscale_bridge
from polscale.api.corpora import open_corpus
from polscale.api.result import RunRecord
from polscale.api.scale import options
from polscale.api.scale.documents import Prepared, prepare_documents
from polscale.core.errors import ConvergenceWarning, FitError, InputError, check_range
from polscale.core.executor import count_jobs
from polscale.core.store import Workspace
from polscale.core.tables import TableSource
from polscale.corpus.read import CorpusSource
from polscale.scaling import engines, uncertainty
from polscale.scaling.anchors import Anchors, find_anchors
from polscale.scaling.wordfish import Scale
from polscale.stats import Z_95

LEAST_DRAWS = 20


@dataclass
class Positions:
    scale: Scale
    tables: dict[str, pd.DataFrame]
    choice: engines.Choice

    @property
    def notes(self) -> dict[str, Any]:
        """What run.json says of the scale."""
        ruler, convergence = self.scale.ruler, self.scale.convergence
        return {
            "ruler": {"center": ruler.center, "spread": ruler.spread},
            "convergence": convergence._asdict() if convergence else {"converged": True},
        }


def prepare_counts(source: CorpusSource, documents: TableSource | None, record: RunRecord) -> Prepared:
    _check_settings(record.settings)
    with record.timing("read"):
        return prepare_documents(open_corpus(source, documents, record.settings), record.settings)


def fit_positions(
    prepared: Prepared, engine: engines.Engine, remedy: str, record: RunRecord, workspace: Workspace | None
) -> Positions:
    settings, matrix = record.settings, prepared.matrix
    anchors, documents = _anchors(prepared, settings["low"], settings["high"]), prepared.documents
    with record.timing("wordfish"):
        choice = engines.choose_wordfish(engine, matrix.shape, remedy)
        scale, choice = engines.run_wordfish(matrix, choice, settings["tolerance"], strict=engine == "r")
    scale, lengths = anchors.orient(scale), matrix.sum(axis=1)
    _check_scale(scale, documents["doc_id"])

    with record.timing("standard errors"):
        dispersion = uncertainty.term_dispersion(matrix, scale)
        cautious = uncertainty.quasi_poisson_errors(scale.ruler, dispersion, scale.theta, lengths)
        errors = cautious if settings["dispersion"] == "quasipoisson" else scale.std_error
        if draws := settings["bootstrap"]:
            checkpoints = workspace.checkpoints("bootstrap") if workspace else None
            errors = uncertainty.bootstrap_errors(
                matrix, scale, draws, settings["seed"], settings["jobs"], checkpoints
            )
    anchors.check(scale.theta, np.maximum(errors, cautious))

    terms = {
        "term": prepared.terms,
        "beta": scale.ruler.beta,
        "psi": scale.ruler.psi,
        "dispersion": dispersion,
        "count": matrix.sum(axis=0).astype(np.int64),
    }
    positions = positions_table(documents, scale.theta, errors, lengths, alpha=scale.alpha)
    return Positions(scale, {"positions": positions, "terms": pd.DataFrame(terms)}, choice)


def positions_table(
    documents: pd.DataFrame, theta: np.ndarray, errors: np.ndarray, lengths: np.ndarray, **more: np.ndarray
) -> pd.DataFrame:
    """The estimates, and then the documents' own columns, with `input_` before any name that is taken."""
    margin = Z_95 * errors
    own = {"estimate": theta, "std_error": errors, "conf_low": theta - margin, "conf_high": theta + margin}
    table = pd.DataFrame(
        {"doc_id": documents["doc_id"].array, **own, **more, "n_tokens": lengths.astype(np.int64)}
    )
    for name, column in documents.drop(columns="doc_id").items():
        while name in table.columns:
            name = f"input_{name}"
        table[name] = column.array
    return table


def engine_record(**choices: engines.Choice) -> dict[str, Any]:
    """What run.json says of the engine of each stage, and of R if it ran."""
    notes: dict[str, Any] = {"engine": {stage: choice._asdict() for stage, choice in choices.items()}}
    if any(choice.engine == "r" for choice in choices.values()):
        installation = polscale_bridge.find_r()
        notes["r_versions"] = {"R": installation.version} | installation.packages
    return notes


def _check_settings(settings: dict[str, Any]) -> None:
    engines.check_engine(settings["engine"], "--engine")
    count_jobs(settings["jobs"])
    check_range(0, seed=settings["seed"])
    check_range(1e-9, 1, tolerance=settings["tolerance"])
    if settings["dispersion"] not in get_args(options.Dispersion):
        raise InputError(f'--dispersion must be poisson or quasipoisson; it is "{settings["dispersion"]}".')
    if settings["bootstrap"]:
        check_range(LEAST_DRAWS, bootstrap=settings["bootstrap"])
        if settings["dispersion"] != options.DISPERSION:
            raise InputError("--bootstrap and --dispersion both set the standard errors. Pass one of them.")


def _anchors(prepared: Prepared, low: str | None, high: str | None) -> Anchors:
    """The id of a text that was split stands for all its paragraphs."""
    if prepared.parents is not None:
        ids = set(prepared.candidates.frame["parent_id"].drop_duplicates().str.casefold())
        low, high = (
            f"parent_id={end}" if end and str(end).strip().casefold() in ids else end for end in (low, high)
        )
    return find_anchors(prepared.candidates, prepared.rows, low, high)


def _check_scale(scale: Scale, ids: pd.Series) -> None:
    if not all(np.isfinite(part).all() for part in (scale.theta, scale.std_error, scale.alpha)):
        raise FitError("Wordfish did not reach finite positions. Raise --min-count or --min-documents.")
    if progress := scale.convergence:
        if not progress.converged:
            message = f"Wordfish had not converged after {progress.sweeps:,} sweeps. Pool short documents."
            warnings.warn(message, ConvergenceWarning, stacklevel=4)
        elif progress.remaining > max(2 * np.median(scale.std_error), 0.05):
            message = (
                "The fit had stopped improving, which is where quanteda stops too, but positions were still "
                f"moving, with perhaps {progress.remaining:.2f} to go. Pass --tolerance 1e-6 to follow them."
            )
            warnings.warn(message, ConvergenceWarning, stacklevel=4)
    farthest = np.argsort(-np.abs(scale.theta))[: max(1, len(ids) // 50)]
    if len(ids) >= 10 and (share := (scale.theta[farthest] ** 2).sum() / (len(ids) - 1)) > 0.5:
        warnings.warn(
            f'{len(farthest):,} of {len(ids):,} documents, above all "{ids[farthest[0]]}", make up '
            f"{share:.0%} of the scale, so it mostly measures how they differ. Leave them out, or raise "
            "--min-documents.",
            stacklevel=4,
        )
