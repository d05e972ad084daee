"""`polscale evidence compare`."""

from collections.abc import Sequence
from pathlib import Path
from typing import NamedTuple

import numpy as np
import pandas as pd

from polscale.api.evidence.instrument import describe_labels, format_metrics
from polscale.api.evidence.options import EVIDENCE_HELP, model_names, work_folder
from polscale.api.help import with_help
from polscale.api.result import Result, RunRecord, open_workspace
from polscale.api.summary import format_dropped
from polscale.core.errors import check_range
from polscale.core.executor import Scheduler, cluster
from polscale.core.options import settings_of, several
from polscale.core.tables import PathLike, TableSource
from polscale.evidence.fits import check_encoders
from polscale.evidence.hardware import Hardware, Precision, choose_hardware
from polscale.evidence.labels import Ties, read_labels
from polscale.evidence.recipe import MOST_FOLDS, STUDY_LLM, Recipe, choose_grid
from polscale.evidence.sheets import read_protocol
from polscale.evidence.splits import check_classes, speaker_keys

BASELINE = "tf-idf"


class _Model(NamedTuple):
    model: str
    kind: str
    scores: np.ndarray  # repeats x sentences
    name: str | None = None
    weighting: str | None = None
    n_truncated: int = 0


class ModelComparison(Result):
    """Tables `metrics`, `models`, `predictions`, `labels` and `agreement`."""

    def summary(self) -> str:
        labels, models, settings = self["labels"], self["models"], self.settings
        grouped = "speaker" if labels["speaker"].notna().any() else "sentence"
        metrics = self["metrics"].copy()
        best = models["model"][models["best"] & (models["kind"] == "encoder")]
        if len(settings["weighting"]) > 1:
            metrics["model"] = metrics["model"].mask(metrics["model"].isin(best), metrics["model"] + " *")
        lines = [
            f"{len(labels):,} sentences, {labels['label'].mean():.0%} yes, in {settings['folds']} folds "
            f"grouped by {grouped}, run {settings['repeats']} time{'s' * (settings['repeats'] > 1)}",
            *describe_labels(self.run, self["agreement"]),
            "",
            f"Pooled out-of-fold metrics, with 95% intervals from resampling {self.run['resampled']}",
            format_metrics(metrics, ["model"]),
            f"auc_gain is over {BASELINE}."
            + " * marks each encoder's better weighting." * (len(settings["weighting"]) > 1),
        ]
        if settings["llm"] is None:
            lines.append("No LLM baseline was run. Name a causal model with --llm.")
        if cut := models["n_truncated"].max():
            lines.append(f"{cut:,} sentences were longer than a model reads, and were cut short.")
        return "\n".join([*lines, "", format_dropped(self.run["dropped"])])


@with_help(EVIDENCE_HELP)
def evidence_compare(
    source: TableSource,
    *,
    out: PathLike | None = None,
    overwrite: bool = False,
    text: str | None = None,
    label: Sequence[str] = (),
    positive: Sequence[str] = (),
    speaker: str | None = None,
    era: str | None = None,
    adjudicated: str | None = None,
    ties: Ties = "half",
    folds: int = 5,
    repeats: int | None = None,
    quick: bool = False,
    encoder: Sequence[str] = (),
    weighting: Sequence[str] = (),
    llm: str = "auto",
    protocol: PathLike | None = None,
    epochs: int | None = None,
    learning_rate: float | None = None,
    batch_size: int = 16,
    max_length: int = 512,
    seed: int = 0,
    device: str = "auto",
    precision: Precision = "auto",
    jobs: int | None = None,
    scheduler: Scheduler | None = None,
) -> ModelComparison:
    """Compare encoders, their ensemble, TF-IDF and a prompted LLM by cross-validation grouped by speaker.

    If the run is interrupted, the same command resumes it.

    Args:
        source: A table of coded sentences, or the filled-in sheets of `evidence sample`.
        folds: Folds in each repeat.
        repeats: How often the cross-validation is run, each time with new folds and seeds (default: 5).
        quick: Use all-MiniLM-L6-v2, one repeat and no LLM.
        llm: A causal model's name or folder, or none. auto is Llama-3-8B-Instruct in 4 bits on a GPU, and
            none on a CPU.
        protocol: A text file with the coding rules for the LLM, their question first (default: ours, for
            empirical sentences).
        seed: The seed of the folds, the fits and the intervals.
    """
    arguments = dict(locals())
    grid = choose_grid(model_names(encoder), several(weighting), repeats, quick)
    recipe, rules = Recipe(epochs, learning_rate, batch_size, max_length), read_protocol(protocol)
    check_range(1, repeats=grid.seeds)
    check_range(2, MOST_FOLDS, folds=folds)
    check_range(0, seed=seed)
    record = RunRecord(
        settings_of(arguments, encoder=grid.encoders, weighting=grid.weightings, repeats=grid.seeds)
    )
    with open_workspace(out, overwrite, source, *grid.encoders) as workspace:
        labels = read_labels(source, text, several(label), several(positive), speaker, era, adjudicated, ties)
        check_classes(labels.targets, "The label table")
        table, texts = labels.table, labels.table["text"].tolist()

        from polscale.evidence.crossvalidation import (
            ask_llm,
            cross_validate,
            cross_validate_tfidf,
            plan_folds,
        )
        from polscale.evidence.metrics import coder_agreement, metric_table, resampled_unit

        plan = plan_folds(labels, folds, grid.seeds, seed)
        with cluster(scheduler), work_folder(workspace, "compare") as work:
            hardware = choose_hardware(device, precision, jobs)
            asked = record.settings["llm"] = _choose_llm(llm, hardware, quick)
            encoders = check_encoders(grid.encoders, texts, recipe, hardware)
            with record.timing("llm"):  # First, since it is the likeliest to be out of reach.
                answers = ask_llm(asked, rules, texts, max_length, hardware, work) if asked else None
            with record.timing("encoders"):
                fitted = cross_validate(encoders, grid.weightings, labels, plan, recipe, hardware, seed, work)
        models = _encoder_models(fitted, {encoder.name: encoder.tokens.truncated for encoder in encoders})
        models.append(_Model(BASELINE, "tfidf", cross_validate_tfidf(labels, plan)))
        if asked and answers is not None:
            name, cut = f"{Path(asked).name}, prompted", int(answers[:, 1].sum())
            models.append(_Model(name, "llm", answers[None, :, 0], asked, n_truncated=cut))
        scores = {model.model: model.scores for model in models}

        decided = table["label"].notna().to_numpy()
        truth, speakers = table["label"][decided].to_numpy(float), speaker_keys(table["speaker"][decided])
        judged = {model: values[:, decided] for model, values in scores.items()}
        metrics = metric_table(truth, judged, speakers, seed, BASELINE)
        sides = np.empty((grid.seeds, len(table)), int)
        for fold in plan:
            sides[fold.repeat, fold.test] = fold.number + 1
        tables = {
            "metrics": metrics,
            "models": _model_table(models, metrics),
            "predictions": _predictions(scores, sides),
            "labels": table,
            "agreement": coder_agreement(table[labels.coders], table["era"]),
        }
        repeated = {"uses of a training sentence that its test fold repeats": sum(f.n_repeated for f in plan)}
        run = record.finish(
            inputs=labels.checksums,
            dropped=labels.dropped | repeated,
            coders=labels.coders,
            disagreements=labels.disagreements,
            resampled=resampled_unit(speakers),
            protocol=rules if asked else None,
            **hardware.record(),
        )
        return ModelComparison(tables, run).commit(workspace)


def _choose_llm(llm: str | None, hardware: Hardware, quick: bool) -> str | None:
    name = model_names(llm or "none")[0]
    if name.lower() == "auto":
        return STUDY_LLM if hardware.gpu and not quick else None
    return None if name.lower() == "none" else name


def _encoder_models(fitted: dict[tuple[str, str], np.ndarray], cut: dict[str, np.ndarray]) -> list[_Model]:
    """Each encoder and weighting, then their mean."""
    distinct = len({Path(name).name for name in cut}) == len(cut)
    models = []
    for (name, weighting), scores in fitted.items():
        shown = f"{Path(name).name if distinct else name}, {weighting}"
        models.append(_Model(shown, "encoder", scores, name, weighting, int(cut[name].sum())))
    mean, any_cut = np.mean(list(fitted.values()), axis=0), np.any(list(cut.values()), axis=0)
    return [*models, _Model("ensemble", "ensemble", mean, n_truncated=int(any_cut.sum()))]


def _model_table(rows: list[_Model], metrics: pd.DataFrame) -> pd.DataFrame:
    """`best` is false only for an encoder's weighting with the lower AUC."""
    models = pd.DataFrame(rows).drop(columns="scores")
    auc = models["model"].map(metrics[metrics["metric"] == "auc"].set_index("model")["estimate"])
    rank = auc.groupby([models["kind"], models["name"]], dropna=False).rank(method="first", ascending=False)
    return models.assign(best=rank == 1)


def _predictions(scores: dict[str, np.ndarray], sides: np.ndarray) -> pd.DataFrame:
    repeat, row = np.indices(sides.shape).reshape(2, -1) + 1
    columns = {"repeat": repeat, "fold": sides.ravel(), "label_row": row}
    frames = [
        pd.DataFrame({"model": model, **columns, "score": np.broadcast_to(values, sides.shape).ravel()})
        for model, values in scores.items()
    ]
    return pd.concat(frames, ignore_index=True)
