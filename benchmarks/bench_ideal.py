"""TV-TBIP against topica's TBIP and scikit-learn's CountVectorizer, and how its cost grows.

Ratios are of CPU seconds, with both sides held to one thread. Name parts to run only those.
"""

import os

os.environ |= dict.fromkeys(["OMP_NUM_THREADS", "MKL_NUM_THREADS", "RAYON_NUM_THREADS"], "1")

import logging
import sys
import tempfile
from functools import cache
from pathlib import Path

import numpy as np
import pandas as pd
import torch
from measure import DATA, POLSCALE, timed, timed_process

import polscale
from polscale.corpus.ngrams import count_ngrams
from polscale.corpus.read import read_corpus
from polscale.corpus.stopwords import read_stopwords
from polscale.corpus.wording import Wording
from polscale.ideal.period import Model, fit_period
from polscale.ideal.speeches import Speeches
from polscale.ideal.uncertainty import measure_noise

BIGRAMS = DATA / "senate-114" / "bigrams"
FLOOR = sorted((DATA / "senate-floor").glob("*.parquet"))
TOPICA_STEPS = 7000


@cache
def topica_step() -> float:
    """CPU seconds for one of topica's steps on the bigrams: the difference between 45 steps and 5."""
    import topica

    corpus = read_corpus(BIGRAMS)
    matrix, terms = corpus.content.matrix, corpus.content.terms.to_numpy()
    rows = np.split(
        terms[matrix.indices].repeat(matrix.data.astype(int)),
        corpus.content.lengths.cumsum()[:-1].astype(int),
    )
    speeches, speakers = [row.tolist() for row in rows], corpus.documents.frame["speaker"].tolist()
    few, more = (
        timed(topica.TBIP(25).fit, speeches, group=speakers, iters=steps, progress=False)[1].cpu
        for steps in (5, 45)
    )
    return (more - few) / 40


def peer() -> None:
    whole = TOPICA_STEPS * topica_step()
    print(f"topica: {topica_step():.3f} s a step; extrapolated to {TOPICA_STEPS:,} steps, {whole:,.0f} s")
    for damp in (True, False):
        _, cost = timed(polscale.ideal_fit, BIGRAMS, damp=damp, jobs=1)
        print(
            f"ideal_fit, damp={damp}, with errors and tables: {cost}; {whole / cost.cpu:,.0f} times as fast"
        )


def errors() -> None:
    corpus = read_corpus(BIGRAMS)
    speaker = corpus.documents.frame["speaker"].factorize()[0]
    order = np.argsort(speaker, kind="stable")
    data = Speeches(corpus.content.matrix[order], speaker[order], torch.device("cpu"))
    fitted, fit = timed(fit_period, data, Model(25, True, 500, 1))
    _, noise = timed(measure_noise, fitted, 1)
    print(f"standard errors add {noise.cpu / fit.cpu:.0%} to a fit of {fit}")
    plain, drawn = (timed(polscale.ideal_fit, BIGRAMS, bootstrap=draws, jobs=1)[1].cpu for draws in (0, 20))
    print(f"a bootstrap draw costs {(drawn - plain) / 20 / plain:.0%} of a fit")


def counting() -> None:
    from sklearn.feature_extraction.text import CountVectorizer

    stopwords = read_stopwords("english")
    for size in (10, 2_000, 65_000):  # The first only loads each side's libraries.
        frame = pd.read_parquet(FLOOR[0]).head(size)
        texts = frame["text"].tolist()
        for n in (1, 2):
            _, ours = timed(
                lambda frame=frame, n=n: count_ngrams(
                    Wording(stopwords=stopwords).words(read_corpus(frame), 1), [n]
                )
            )
            vectorizer = CountVectorizer(
                ngram_range=(n, n), stop_words=[word for word in stopwords if "'" not in word]
            )
            _, theirs = timed(vectorizer.fit_transform, texts)
            if size > 10:
                print(f"{size:,} speeches, {n}-grams: {ours}; {theirs.cpu / ours.cpu:.1f}x CountVectorizer")


def growth() -> None:
    for speakers, speeches in [(100, 10_000), (100, 30_000), (100, 90_000), (10_000, 90_000)]:
        legislature = polscale.ideal_simulate(
            periods=1, speakers=speakers, speeches=speeches, terms=5000, topics=25, words=25
        )
        fit, cost = timed(polscale.ideal_fit, legislature, jobs=1)
        cells, sweeps = len(legislature.counts), fit.periods["sweeps"].item()
        print(f"{speakers:,} speakers, {cells:,} non-zeros, {sweeps} sweeps: {cost}")


def record() -> None:
    """Raw text on the way to the whole Congressional Record: eight copies of two Senates, as 16 periods."""
    with tempfile.TemporaryDirectory() as scratch:
        corpus, out = Path(scratch) / "corpus", Path(scratch) / "fit"
        corpus.mkdir()
        speeches = pd.concat(map(pd.read_parquet, FLOOR))
        for copy in range(8):
            speeches.assign(period=speeches["congress"] + 2 * copy).to_parquet(corpus / f"{copy}.parquet")
        cost = timed_process(POLSCALE, "ideal", "fit", corpus, "--quiet", "--jobs", 1, "--out", out)
        size = sum(path.stat().st_size for path in out.iterdir()) / 1e9
        words = 8 * speeches["text"].str.count(r"\S+").sum()
        print(f"{8 * len(speeches):,} speeches of {words:,} words: {cost}; {size:.2f} GB on disk")


def full_size() -> None:
    with tempfile.TemporaryDirectory() as scratch:
        corpus, out = Path(scratch) / "corpus", Path(scratch) / "fit"
        # The paper's 18 Congresses, 614,613 speeches and 12,527 terms, shrinking as the record did.
        size = {
            "periods": 18,
            "speeches": 51_218,
            "shrink": 1 / 3,
            "terms": 12_527,
            "drift": 0,
            "topics": 25,
            "words": 27,
        }
        polscale.ideal_simulate(**size, burstiness=0.4, out=corpus)
        cost = timed_process(
            POLSCALE, "ideal", "fit", corpus, "--quiet", "--jobs", 1, "--no-report", "--out", out
        )
        check = polscale.ideal_validate(out, corpus / "truth.parquet").correlations.query("party == 'all'")
        print(f"the paper's size: {cost}; {cost.cpu / topica_step():,.0f} of topica's steps")
        print(f"lowest correlation with the truth: {check['correlation'].min():.3f}")


if __name__ == "__main__":
    logging.getLogger("polscale").setLevel(logging.WARNING)
    parts = {part.__name__: part for part in (peer, errors, counting, growth, full_size, record)}
    for name in sys.argv[1:] or parts:
        parts[name]()
