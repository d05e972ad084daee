"""A trained instrument, and how it does on the held-out sentences."""

from collections.abc import Sequence
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from polscale.api.result import Result
from polscale.api.summary import format_dropped, format_table
from polscale.core.errors import InputError
from polscale.evidence.hardware import Hardware, Precision, choose_hardware
from polscale.evidence.members import Members
from polscale.evidence.splits import speaker_keys
from polscale.evidence.texts import plain_text

PAIRS_SHOWN = 15


class Instrument(Result):
    """Classifiers that score sentences together, from `evidence_train` or `evidence_distill`.

    Its tables are `members`, `labels`, `metrics` and `agreement`. A distilled one also has `fidelity`.
    """

    @property
    def ensemble(self) -> Members:
        table, folder = self["members"], self.file("members")
        verified = {folder.parent / name: value for name, value in self.run.get("checksums", {}).items()}
        return Members(table, folder, verified)

    def predict(
        self,
        texts: Sequence[str],
        *,
        device: str = "auto",
        precision: Precision = "auto",
        jobs: int | None = None,
    ) -> pd.DataFrame:
        """The text, score, score_sd and truncated of a few sentences. For a corpus, use `evidence_score`."""
        sentences = plain_text(pd.Series([texts] if isinstance(texts, str) else list(texts), dtype="str"))
        if sentences.isna().any():
            raise InputError(f"Sentence {sentences.isna().argmax() + 1} is empty.")
        scores = self.ensemble.score(sentences.tolist(), choose_hardware(device, precision, jobs))
        return pd.concat([sentences.rename("text"), scores.columns()], axis="columns")

    def summary(self) -> str:
        members, labels = self["members"], self["labels"]
        encoders = ", ".join(Path(name).name for name in members["encoder"].unique())
        if "fidelity" in self.tables:
            lines = [f"A student ({encoders}) of {self.run['teacher']['members']} members", *self._fidelity()]
        else:
            lines = [
                f"An instrument of {len(members)} member{'s' * (len(members) > 1)} ({encoders})",
                f"{len(labels):,} coded sentences, {labels['label'].mean():.0%} yes: "
                f"{labels['trained'].sum():,} trained on and {labels['held_out'].sum():,} held out",
                *describe_labels(self.run, self["agreement"]),
            ]
        if cut := members["n_truncated"].max():
            lines.append(f"{cut:,} training sentences were longer than a model reads, and were cut short.")
        if len(metrics := self["metrics"]):
            split = "speakers" if labels["speaker"].notna().any() else "sentences"
            lines += ["", f"On held-out {split}, with 95% intervals"]
            lines.append(format_metrics(metrics.fillna({"era": "all"}), ["era", "n"]))
        return "\n".join([*lines, "", format_dropped(self.run["dropped"])])

    def _fidelity(self) -> list[str]:
        return [
            f"Taught on {self.run['n_taught']:,} sentences",
            "",
            f"Against the ensemble, on {self.run['held_out_by']} that it has not seen",
            format_table(self["fidelity"], 3),
        ]


def describe_labels(run: dict[str, Any], agreement: pd.DataFrame) -> list[str]:
    """How far the coders agree, and what became of their disagreements."""
    overall = agreement[agreement["era"].isna()]
    lines = [
        f"{row.first} and {row.second} agree on {row.agreement:.1%} of {row.n:,} (kappa {row.kappa:.2f})"
        for row in overall.nlargest(PAIRS_SHOWN, "n").sort_index().itertuples()
    ]
    if len(overall) > PAIRS_SHOWN:
        lines.append(f"The table `agreement` has all {len(overall):,} pairs of coders.")
    if settled := [f"{count:,} {how}" for how, count in run["disagreements"].items() if count]:
        lines.append("Disagreements: " + "; ".join(settled))
    return lines or ["No sentence has two coders, so their agreement is unknown."]


def format_metrics(metrics: pd.DataFrame, by: list[str]) -> str:
    """A row for each model or era, and a column for each metric."""
    cells = [
        "" if np.isnan(row.estimate) else f"{row.estimate:.3f} ({row.conf_low:.3f}, {row.conf_high:.3f})"
        for row in metrics.itertuples()
    ]
    wide = metrics.assign(cell=cells).pivot_table("cell", by, "metric", aggfunc="first", sort=False)
    return format_table(wide.reset_index())


def evaluate(
    members: Members, labels: pd.DataFrame, hardware: Hardware, seed: int, checkpoints: Path
) -> dict[str, pd.DataFrame]:
    """The tables `members`, `labels` and `metrics`, with the held-out sentences scored."""
    from polscale.evidence.metrics import measure, metric_table

    held = labels[labels["held_out"]]
    scores = members.score(held["text"].tolist(), hardware, checkpoints, "Scoring the held-out sentences")
    columns = scores.columns().set_axis(held.index)
    labels = labels.assign(score=columns["score"], score_sd=columns["score_sd"])
    decided = held["label"].notna().to_numpy()
    gold, values = labels.loc[held.index[decided]], scores.probabilities[decided]
    eras = [(None, gold), *gold.groupby("era", sort=False)] if len(gold) else []
    blocks = [
        metric_table(
            part["label"].to_numpy(float), {"": part["score"].to_numpy()}, speaker_keys(part["speaker"]), seed
        ).assign(era=era, n=len(part))
        for era, part in eras
    ]
    kinds = dict(era="str", n=int, metric="str", estimate=float, conf_low=float, conf_high=float)  # noqa: C408
    metrics = pd.concat(blocks or [pd.DataFrame(columns=list(kinds))], ignore_index=True)
    truth = gold["label"].to_numpy(float)
    auc = [measure(truth, column)[0, 0] if len(gold) else np.nan for column in values.T]
    return {
        "members": members.table.assign(auc=auc),
        "labels": labels,
        "metrics": metrics[list(kinds)].astype(kinds),
    }
