"""From a corpus to each period's counts, by the paper's preprocessing."""

from collections import Counter
from collections.abc import Callable
from dataclasses import dataclass, replace
from itertools import pairwise
from typing import Any, TypeAlias

import numpy as np
import pandas as pd

from polscale.core.errors import InputError, check_range
from polscale.core.executor import count_jobs, run_tasks
from polscale.corpus.corpus import Corpus
from polscale.corpus.counts import Counts
from polscale.corpus.ngrams import Frequent, frequent_ngrams
from polscale.corpus.wording import Wording
from polscale.ideal.design import ONLY_PERIOD, Design

# Counting a period's n-grams takes several times the memory of its text, so few are counted at once.
MAX_PERIODS_AT_ONCE = 4

Counting: TypeAlias = Callable[[np.ndarray, int], Frequent]


@dataclass(frozen=True)
class Filters:
    """Thresholds that apply within each period. The defaults keep everything."""

    min_speeches: int = 1
    min_speakers: int = 1
    min_share: float = 0.0
    max_share: float = 1.0

    def overridden(self, **chosen: Any) -> "Filters":
        filters = replace(self, **{name: value for name, value in chosen.items() if value is not None})
        check_range(1, min_speeches=filters.min_speeches, min_speakers=filters.min_speakers)
        check_range(0, 1, min_share=filters.min_share, max_share=filters.max_share)
        return filters


PAPER = Filters(min_speeches=24, min_speakers=10, min_share=0.001, max_share=0.3)


@dataclass(frozen=True)
class Period:
    """One period's speeches, in the order of their speakers."""

    label: int | str
    counts: Counts
    rows: np.ndarray  # Each speech's row in the corpus.
    speaker: np.ndarray  # Each speech's row in `speakers`.
    speakers: pd.DataFrame  # speaker, party, n_documents
    # Rows vary by chance as these units do, numbered in order: a speech's paragraphs share one.
    unit: np.ndarray

    @property
    def n_units(self) -> np.ndarray:
        """Each speaker's number of units."""
        return np.bincount(self.speaker[np.diff(self.unit, prepend=-1) > 0])


def counter(corpus: Corpus, wording: Wording, jobs: int | None) -> Counting:
    """A function that counts any rows of the corpus, over the terms that a given number of them use."""
    if not isinstance(corpus.content, Counts):
        words = wording.words(corpus, jobs)
        return lambda rows, least: frequent_ngrams(words.take(rows), wording.ngrams, least)
    whole = Counts(corpus.content.matrix, corpus.content.terms)

    def count(rows: np.ndarray, least: int) -> Frequent:
        counts = whole.take(rows)
        frequency = counts.document_frequency
        return Frequent(
            counts.take_terms(frequency >= least), int((frequency > 0).sum()), counts.lengths.sum()
        )

    return count


def logged(counts: Counts) -> Counts:
    return Counts(counts.matrix.astype(np.float64).log1p().rint(), counts.terms)


def period_rows(design: Design, dropped: Counter[str]) -> dict[int | str, np.ndarray]:
    """The rows of each period that have a speaker."""
    frame = design.frame
    dropped[f"{design.noun} with no period"] += int(frame["period"].isna().sum())
    dropped[f"{design.noun} with no speaker"] += int(
        (frame["period"].notna() & frame["speaker"].isna()).sum()
    )
    if not design.periods:
        raise InputError("No speech has a period: the column is empty. Name another with --period.")
    groups, named = frame.groupby("period").indices, frame["speaker"].notna().to_numpy()
    return {label: groups[label][named[groups[label]]] for label in design.periods}


def prepare_periods(
    corpus: Corpus,
    design: Design,
    wording: Wording,
    *,
    filters: Filters,
    log_counts: bool,
    topics: int,
    jobs: int | None,
    refuse: Callable[[str], None],
) -> list[Period]:
    """Count and filter each period, adding what is lost to `corpus.dropped`.

    `refuse` is told of each period that cannot be fitted. If it returns, the work goes on.
    """
    speaker, refused = design.frame["speaker"].factorize()[0], set()

    def speeches(rows: np.ndarray) -> np.ndarray:
        """The speaker of each speech that these rows are, or are parts of."""
        return speaker[rows[np.diff(design.speeches(rows), prepend=-1) != 0]]

    def check(label: int | str, rows: np.ndarray, n_terms: int) -> None:
        if label not in refused and (problem := _too_small(speaker[rows], n_terms, topics)):
            refused.add(label)
            before = everyone[label]
            refuse(
                _refusal(label, problem, speeches(before), len(before), filters, topics, not corpus.counted)
            )

    everyone, active = period_rows(design, corpus.dropped), {}
    for label, rows in everyone.items():
        sizes = np.bincount(speeches(rows))
        active[label] = rows[sizes[speaker[rows]] >= filters.min_speeches]
        few = f"with under {filters.min_speeches} speeches in a period"
        corpus.dropped[f"speakers {few}"] += int(((sizes > 0) & (sizes < filters.min_speeches)).sum())
        corpus.dropped[f"{design.noun} by speakers {few}"] += len(rows) - len(active[label])
        check(label, active[label], max(topics, 2))
    count = counter(corpus, wording, jobs)

    def prepare(label: int | str) -> tuple[Period, Counter[str]]:
        frequent = count(active[label], filters.min_speakers)
        counts, dropped = _filter_terms(frequent, speaker[active[label]], filters, design.noun)
        period = make_period(label, logged(counts) if log_counts else counts, active[label], design, dropped)
        # Where most speakers gave one speech, only its paragraphs can show how their words vary.
        if len(period.rows) and np.median(period.n_units) < 2:
            period = replace(period, unit=np.arange(len(period.rows)))
        return period, dropped

    workers = min(count_jobs(jobs), MAX_PERIODS_AT_ONCE)
    periods, losses = zip(*run_tasks(prepare, list(active), workers, threads=True), strict=True)
    for period, loss in zip(periods, losses, strict=True):
        corpus.dropped.update(loss)
        check(period.label, period.rows, len(period.counts.terms))
    # Shared terms are all that carries the topics and the sign from one period to the next.
    for before, period in pairwise(periods):
        if not refused and not period.counts.terms.isin(before.counts.terms).any():
            refuse(f"Periods {before.label} and {period.label} share no term. Fit them separately.")
    return list(periods)


def make_period(
    label: int | str,
    counts: Counts,
    rows: np.ndarray,
    design: Design,
    dropped: Counter[str],
) -> Period:
    """Drop the empty speeches and sort the rest by speaker."""
    documents = design.frame[["speaker", "party"]].iloc[rows]
    used = np.flatnonzero(counts.lengths > 0)
    speaker, names = documents["speaker"].iloc[used].factorize(sort=True)
    dropped[f"{design.noun} with no term left"] += len(rows) - len(used)
    dropped["speakers with no term left in a period"] += documents["speaker"].nunique() - len(names)

    # A switcher takes the party of most of their speeches, and on a tie the first in the alphabet.
    tallies = documents.groupby(["speaker", "party"]).size().sort_values(ascending=False, kind="stable")
    parties = tallies.reset_index().drop_duplicates("speaker").set_index("speaker")["party"]
    speakers = pd.DataFrame(
        {"speaker": names, "party": parties.reindex(names).array, "n_documents": np.bincount(speaker)}
    )
    order = np.argsort(speaker, kind="stable")
    rows = rows[used[order]]
    unit = pd.factorize(design.speeches(rows))[0]
    return Period(label, counts.take(used[order]), rows, speaker[order], speakers, unit)


def _filter_terms(
    frequent: Frequent, speaker: np.ndarray, filters: Filters, noun: str
) -> tuple[Counts, Counter[str]]:
    """Apply the thresholds on terms, and put those that remain in alphabetical order."""
    dropped: Counter[str] = Counter()
    counts, n_used, n_tokens = frequent
    if filters.min_speakers > 1:
        users = np.bincount(
            counts.pool(speaker, speaker.max(initial=0) + 1).indices, minlength=len(counts.terms)
        )
        counts = counts.take_terms(users >= filters.min_speakers)
    dropped[f"terms used by under {filters.min_speakers} speakers in a period"] = int(
        n_used - len(counts.terms)
    )

    # Shares are of the speeches that say something; a third of a floor record is one-line procedure.
    share = counts.document_frequency / max(1, np.count_nonzero(counts.lengths))
    rare, common = share < filters.min_share, share > filters.max_share
    dropped[f"terms in under {100 * filters.min_share:g}% of a period's {noun}"] = int(rare.sum())
    dropped[f"terms in over {100 * filters.max_share:g}% of a period's {noun}"] = int(common.sum())
    kept = np.flatnonzero(~rare & ~common)
    counts = counts.take_terms(kept[counts.terms[kept].argsort()])
    dropped["uses of those terms"] = round(n_tokens - counts.lengths.sum())
    return counts, dropped


def _too_small(speaker: np.ndarray, n_terms: int, topics: int) -> str | None:
    if n_terms < max(topics, 2):
        return f"{n_terms} terms for {topics} topics"
    if (n_speakers := len(np.unique(speaker))) < 2:
        return f"{'only one speaker' if n_speakers else 'no speaker'}, and a scale needs at least two"
    return f"{len(speaker)} speeches for {topics} topics" if len(speaker) < topics else None


def _refusal(
    label: int | str,
    problem: str,
    speaker: np.ndarray,
    n_rows: int,
    filters: Filters,
    topics: int,
    texts: bool,
) -> str:
    """Say what is left of a period, and name options that suit it. `speaker` has each speech's."""
    where = "The corpus" if label == ONLY_PERIOD else f"Period {label}"
    sizes = np.unique(speaker, return_counts=True)[1]
    if len(sizes) < 2:
        remedy = (
            "Check --speaker." if label == ONLY_PERIOD else "Remove its rows, or choose another --period."
        )
        count = "only one speaker" if len(sizes) else "no speaker"
        return f"{where} has {count}, and a scale needs two. {remedy}"
    typical = int(np.median(sizes))
    suggestions = {
        f"--min-speeches {max(1, typical // 2)}": typical < filters.min_speeches,
        f"--min-speakers {max(2, len(sizes) // 20)}": max(2, len(sizes) // 20) < filters.min_speakers
        and n_rows < 2000,
        "--min-share 0": filters.min_share > PAPER.min_share,
        "--max-share 1": filters.max_share < 1 and (n_rows < 2000 or filters.max_share < PAPER.max_share),
        "--ngrams 1": texts and n_rows < 2000,
        f"--topics {max(2, n_rows // 20)}": n_rows // 20 < topics,
    }
    options = (
        " ".join(option for option, helps in suggestions.items() if helps)
        or "fewer --topics or lower thresholds"
    )
    other = "" if label == ONLY_PERIOD else ", or remove the period's rows, or choose a longer --period"
    return (
        f"{where} is left with {problem}. Before the filters it has {len(speaker):,} speeches by "
        f"{len(sizes):,} speakers, at most {sizes.max():,} each. Try {options}{other}."
    )
