"""Out-of-fold scores of each encoder and weighting and of TF-IDF, and a prompted LLM's scores."""

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

import numpy as np
from sklearn.feature_extraction.text import TfidfVectorizer
from sklearn.linear_model import LogisticRegression

from polscale.core.checkpoints import digest, recall, remember, remembered
from polscale.core.progress import log, progress
from polscale.evidence.fits import Encoder, Fit, locate
from polscale.evidence.hardware import Hardware
from polscale.evidence.labels import Labels
from polscale.evidence.recipe import Recipe
from polscale.evidence.splits import check_classes, deal_folds, repeats_of
from polscale.evidence.tasks import Advance, about, run_all


@dataclass(frozen=True)
class Fold:
    repeat: int
    number: int
    train: np.ndarray
    test: np.ndarray
    n_repeated: int

    def seeds(self, seed: int) -> tuple[int, ...]:
        return seed, self.repeat, self.number


@dataclass(frozen=True)
class FoldTask:
    """One fit, and its scores for the sentences that it has not seen."""

    fit: Fit
    test: np.ndarray

    @property
    def size(self) -> int:
        return self.fit.steps

    @property
    def key(self) -> str:
        return digest([self.fit.key, self.test])

    def run(self, hardware: Hardware, advance: Advance) -> tuple[str, np.ndarray]:
        from polscale.evidence.inference import freeze, probabilities

        model = freeze(self.fit.train(hardware, advance), hardware)
        return self.key, probabilities(model, self.fit.encoder.tokens.take(self.test), hardware)


@dataclass(frozen=True)
class LlmTask:
    location: str
    protocol: str
    texts: list[str]
    max_length: int

    @property
    def size(self) -> int:
        return len(self.texts)

    def run(self, hardware: Hardware, advance: Advance) -> np.ndarray:
        from polscale.evidence.llm import ask

        return ask(self.location, self.protocol, self.texts, self.max_length, hardware, advance)


def plan_folds(labels: Labels, folds: int, repeats: int, seed: int) -> list[Fold]:
    """Every fold of every repeat. None trains on a speaker or a sentence that it is tested on."""
    plan = []
    for repeat in range(repeats):
        sides = deal_folds(labels.table, folds, seed, repeat)
        for number in np.unique(sides):
            test = sides == number
            repeated = repeats_of(labels.table["text"], test)
            train = np.flatnonzero(~test & ~repeated & ~np.isnan(labels.targets))
            check_classes(labels.targets[train], f"The training set of fold {number + 1}")
            plan.append(Fold(repeat, int(number), train, np.flatnonzero(test), int(repeated.sum())))
    return plan


def tfidf_scores(train: Sequence[str], targets: np.ndarray, test: Sequence[str]) -> np.ndarray:
    """Logistic regression on the TF-IDF of words and word pairs."""
    words = TfidfVectorizer(ngram_range=(1, 2), sublinear_tf=True, token_pattern=r"\w+|[^\w\s]")
    decided = targets != 0.5
    model = LogisticRegression(C=10, solver="liblinear", random_state=0)
    model.fit(words.fit_transform(train)[decided], targets[decided])
    return model.predict_proba(words.transform(test))[:, 1]


def cross_validate_tfidf(labels: Labels, plan: list[Fold]) -> np.ndarray:
    """Out-of-fold scores (repeats x sentences)."""
    texts = labels.table["text"].to_numpy()
    scores = np.empty((plan[-1].repeat + 1, len(texts)))
    for fold in plan:
        scores[fold.repeat, fold.test] = tfidf_scores(
            texts[fold.train].tolist(), labels.targets[fold.train], texts[fold.test].tolist()
        )
    return scores


def cross_validate(
    encoders: Sequence[Encoder],
    weightings: Sequence[str],
    labels: Labels,
    plan: list[Fold],
    recipe: Recipe,
    hardware: Hardware,
    seed: int,
    checkpoints: Path,
) -> dict[tuple[str, str], np.ndarray]:
    """Out-of-fold scores (repeats x sentences) of each encoder and weighting. No model is kept."""
    targets = labels.targets
    tasks = [
        (fold, FoldTask(Fit(encoder, fold.train, targets, weighting, fold.seeds(seed), recipe), fold.test))
        for fold in plan
        for encoder in encoders
        for weighting in weightings
    ]
    done = {task.key: recall(checkpoints, [task.key]) for _, task in tasks}
    missing = [task for _, task in tasks if done[task.key] is None]
    if len(missing) < len(tasks):
        log.info(f"Resuming: {len(tasks) - len(missing)} of {len(tasks)} fits are already done.")
    seconds = sum(task.fit.seconds for task in missing)
    log.info(f"{len(missing)} fits ({hardware}) will take {about(seconds)}.")
    with progress("Cross-validating", sum(task.size for task in missing)) as advance:
        for key, values in run_all(missing, hardware, advance, ordered=False):
            remember(checkpoints, [key], values)
            done[key] = values
    scores = {
        (encoder.name, weighting): np.empty((plan[-1].repeat + 1, len(targets)))
        for encoder in encoders
        for weighting in weightings
    }
    for fold, task in tasks:
        scores[task.fit.encoder.name, task.fit.weighting][fold.repeat, fold.test] = done[task.key]
    return scores


def ask_llm(
    name: str, protocol: str, texts: list[str], max_length: int, hardware: Hardware, checkpoints: Path
) -> np.ndarray:
    """For each sentence, the probability of Yes and whether it was cut short (sentences x 2)."""
    task = LlmTask(locate(name), protocol, texts, max_length)
    # A folder may hold another model by the next run.
    files = [(file.name, file.stat().st_mtime_ns) for file in sorted(Path(task.location).glob("*"))]
    key = [task.location, files, protocol, max_length, hardware.identity, *texts]
    with progress(f"Asking {name}", task.size) as advance:
        return remembered(checkpoints, key, lambda: next(run_all([task], hardware, advance)))
