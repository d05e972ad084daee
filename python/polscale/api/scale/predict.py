"""Placing new documents on a saved scale, without moving it."""

import warnings
from collections.abc import Sequence

import numpy as np
import pandas as pd

from polscale.api import corpora
from polscale.api.help import with_help
from polscale.api.result import Result, RunRecord, open_workspace
from polscale.api.scale import options
from polscale.api.scale.documents import count_documents
from polscale.api.scale.positions import positions_table
from polscale.api.scale.results import ScalePrediction, TopicScale, Wordfish
from polscale.core.errors import InputError
from polscale.core.options import settings_of
from polscale.core.tables import PathLike, TableSource
from polscale.corpus.read import CorpusSource
from polscale.corpus.wording import Wording
from polscale.scaling.slda import Recipe
from polscale.scaling.topics import document_topics
from polscale.scaling.uncertainty import quasi_poisson_errors
from polscale.scaling.wordfish import Ruler


@with_help(corpora.PREDICT_HELP, options.HELP, corpora.HELP)
def scale_predict(
    source: CorpusSource,
    *,
    model: PathLike | Wordfish,
    out: PathLike | None = None,
    overwrite: bool = False,
    text: str | None = None,
    id: str | None = None,
    documents: TableSource | None = None,
    where: Sequence[str] | None = None,
    paragraphs: bool | None = None,
    pool: Sequence[str] | None = None,
    jobs: int | None = None,
) -> ScalePrediction:
    """Place new documents on the scale of an earlier fit. Texts are prepared as that fit's were.

    Args:
        model: The result of `scale wordfish` or `scale fit`.
    """
    record = RunRecord(settings_of(locals(), model=None if isinstance(model, Result) else model))
    fit = Wordfish.load(model)
    with open_workspace(out, overwrite, source, documents, fit) as workspace:
        corpus = corpora.open_corpus(source, documents, record.settings, fit.settings)
        made, terms = fit.run["preprocessing"], fit["terms"]
        wording = Wording(made["lemmas"], made["stopwords"], made["ngrams"], made.get("language"))
        if made["from_counts"] and not corpus.counted:
            warnings.warn(
                "The scale was fitted to counts, so these texts are only cut into lower-case words. If those "
                "counts were of stems or phrases, give counts made in the same way.",
                stacklevel=2,
            )
        counts, table = count_documents(corpus, wording, record.settings)
        matrix = counts.on_terms(pd.Index(terms["term"])).matrix.astype(np.float64)
        known, total = matrix.sum(axis=1), counts.lengths
        _check_vocabulary(known.sum(), total.sum(), table.name)
        rows = np.flatnonzero(known)
        corpus.dropped["tokens that the scale does not know"] += int(total.sum() - known.sum())
        corpus.dropped["documents with no word that the scale knows"] += len(known) - len(rows)
        matrix, lengths, frame = matrix[rows], known[rows], table.frame.iloc[rows]

        ruler = Ruler(terms["beta"].to_numpy(), terms["psi"].to_numpy(), **fit.run["ruler"])
        theta = ruler.place(matrix)
        if fit.settings["dispersion"] == "quasipoisson":
            errors = quasi_poisson_errors(ruler, terms["dispersion"].to_numpy(), theta, lengths)
        else:
            errors = ruler.std_errors(theta, lengths)
        more, tables = {"known_share": lengths / total[rows]}, {}
        if isinstance(fit, TopicScale):
            from polscale.scaling.fold_in import infer_shares

            shares = infer_shares(
                matrix, _term_topic(fit), Recipe(fit.settings["alpha"], fit.settings["eta"])
            )
            more["topic_estimate"] = shares @ fit["topics"]["estimate"].to_numpy()
            tables["document_topics"] = document_topics(frame["doc_id"], shares)
        tables = {"positions": positions_table(frame, theta, errors, lengths, **more)} | tables
        origin = {name: fit.run[name] for name in ("created", "inputs", "settings")}
        run = record.finish(inputs=table.checksums, dropped=+corpus.dropped, model=origin)
        return ScalePrediction(tables, run).commit(workspace)


def _term_topic(fit: TopicScale) -> np.ndarray:
    terms, cells = pd.Index(fit["terms"]["term"]), fit["topic_terms"]
    counts = np.zeros((len(terms), len(fit["topics"])))
    counts[terms.get_indexer(cells["term"]), cells["topic"] - 1] = cells["count"]
    return counts


def _check_vocabulary(known: float, total: float, name: str) -> None:
    advice = "Check that they are in its language, and that any counts were made as the fit's were."
    if not known:
        raise InputError(f"{name} has no word that the scale knows. {advice}")
    if known < total / 2:
        warnings.warn(
            f"The scale knows only {known / total:.0%} of the tokens of {name}. {advice}", stacklevel=3
        )
