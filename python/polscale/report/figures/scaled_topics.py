"""Figures of topics on a Wordfish scale."""

from collections.abc import Sequence
from itertools import pairwise

import numpy as np
import pandas as pd
from matplotlib.collections import LineCollection
from matplotlib.figure import Figure

from polscale.core.errors import InputError
from polscale.report.figures import marks
from polscale.report.figures.canvas import (
    BLUE,
    GREY,
    INK,
    ORANGE,
    SKY,
    SMALL,
    Look,
    drawing,
    legend,
    new_figure,
    shorten,
)
from polscale.report.figures.documents import documents, smoothed, time_axis
from polscale.report.figures.topics import selection_panels
from polscale.report.findings import Findings, choose_each, has

MOST_PANELS = 28
MOST_POINTS = 400
MOST_SIZES = 8
MODELS = {"slda": "Supervised topics", "lda": "Plain LDA"}


def _words(terms: str, points: float) -> str:
    """As many of a topic's words as fit in that width."""
    words = terms.split(", ")
    while len(words) > 1 and marks.text_width(", ".join(words), SMALL) > points:
        words.pop()
    return shorten(", ".join(words), int(points / 3))


def _flag_placebo(figure: Figure, result: Findings) -> Figure:
    if result.run["settings"]["shuffle"]:
        figure.axes[0].set_title("PLACEBO", loc="right")
    return figure


@drawing()
def topics(result: Findings) -> Figure:
    """Topics along the scale.

    Each topic's position with its 95% interval and its commonest words. The ticks below are the documents.
    """
    table = result["topics"].sort_values("estimate", ignore_index=True)
    figure, (axes,) = new_figure(0.9 + 0.17 * len(table))
    marks.intervals(axes, table, table.index, Look(BLUE, "o"), 4.5)
    places = result["positions"]["estimate"]
    marks.dots(axes, places, np.full(len(places), len(table)), Look(GREY, "|"), markeredgewidth=0.4)
    labels = [f"{row.topic}: {_words(row.top_terms, 255)}" for row in table.itertuples()]
    marks.label_rows(axes, labels, 100, len(table) + 1)
    axes.grid(axis="y")
    axes.set_xlabel("Position")
    return _flag_placebo(figure, result)


@drawing()
def topic_shares(
    result: Findings, topic: int | Sequence[int] | None = None, time: str | None = None
) -> Figure:
    """Topic shares.

    Each topic's share of a document with a loess curve, over time or, without dates, along the scale. Panels
    run from the lowest topic to the highest, each on its own vertical scale.
    """
    table, chosen = documents(result, time), result["topics"]
    if topic is None:
        chosen = chosen.nlargest(MOST_PANELS, "share")
    else:
        chosen = chosen[chosen["topic"].isin(choose_each(topic, chosen["topic"], "topic"))]
    chosen = chosen.sort_values("estimate")
    x = table.set_index("doc_id")["time" if "time" in table.attrs else "estimate"].dropna()
    shares = result["document_topics"].pivot(index="doc_id", columns="topic", values="share")
    shares = shares.loc[x.index, chosen["topic"]].to_numpy()
    grid, curves = smoothed(x, shares)
    most = 3 if len(chosen) <= 15 else 4
    figure, panels = marks.small_multiples(len(chosen), 2.4 if len(chosen) == 1 else 1.05, most, sharey=False)
    shown, columns = np.random.default_rng(0).permutation(len(x))[:MOST_POINTS], min(most, len(chosen))
    for axes, row, values, curve in zip(panels, chosen.itertuples(), shares.T, curves.T, strict=True):
        marks.dots(axes, x.iloc[shown], 100 * values[shown], Look(SKY, "o"), markersize=2, alpha=0.7)
        axes.plot(grid, 100 * curve.clip(0, 1), color=INK)
        axes.set_title(f"{row.topic}: {_words(row.top_terms, 440 / columns - 40)}", fontsize=SMALL, pad=3)
        axes.set_ylim(bottom=0)
        axes.locator_params(axis="y", nbins=2)
        time_axis(axes, x, 12 // columns if columns > 1 else 8)
    sample = f" (points: {MOST_POINTS} documents at random)" * (len(x) > MOST_POINTS)
    figure.supxlabel(shorten(table.attrs.get("time", "Position"), 40) + sample)
    figure.supylabel("Share of the document (%)")
    return figure


@drawing(lambda result: has(result, "model_selection", 2))
def model_selection(result: Findings) -> Figure:
    """The number of topics.

    The line marks the lowest entropy. Bands, where there were several seeds, are one SD over them. R² and the
    likelihood are in sample, so they prove little.
    """
    titles = {"renyi_entropy": "Rényi entropy", "r_squared": "R²", "log_likelihood": "Log-likelihood"}
    return selection_panels(result["model_selection"], titles)


@drawing(lambda result: has(result, "topic_splits"))
def topic_splits(result: Findings, sizes: Sequence[int] | None = None) -> Figure:
    """How topics split.

    Each column is a fit, with its topics from the lowest to the highest and sized by their share. A line
    joins a topic to the one in the column before from which it takes most.
    """
    nodes = result["topics_by_size"]
    every = sorted(nodes["topics"].unique())
    if sizes is None:
        shown = [every[i] for i in np.unique(np.linspace(0, len(every) - 1, MOST_SIZES).round().astype(int))]
    else:
        shown = sorted(set(choose_each(sizes, every, "number of topics")))
    if len(shown) < 2:
        raise InputError("Name at least two numbers of topics in `sizes`.")
    rows = shown[-1]
    nodes = nodes.assign(y=(nodes.groupby("topics")["estimate"].rank(method="first") - 0.5) / nodes["topics"])
    nodes = nodes.assign(y=nodes["y"] * rows - 0.5).set_index(["topics", "topic"]).sort_index()
    figure, (axes,) = new_figure(max(2.4, 0.8 + 0.17 * rows))
    for column, (fewer, more) in enumerate(pairwise(shown)):
        flows = _flows(result["topic_splits"], every[every.index(fewer) : every.index(more) + 1])
        before, after = nodes.loc[fewer], nodes.loc[more]
        ease = (1 - np.cos(np.linspace(0, np.pi, 16))) / 2
        paths = [
            np.column_stack([column + np.linspace(0, 1, 16), start + (end - start) * ease])
            for start, end in zip(before["y"][flows.idxmax()], after["y"][flows.columns], strict=True)
        ]
        axes.add_collection(LineCollection(paths, color=SKY, linewidths=0.5 + 12 * after["share"], alpha=0.6))
    for column, size in enumerate(shown):
        fit = nodes.loc[size]
        axes.scatter(
            np.full(len(fit), column), fit["y"], 6 + 350 * fit["share"], BLUE, linewidths=0, zorder=3
        )
    last = nodes.loc[rows].sort_values("y")
    marks.label_rows(
        axes, [f"{topic}: {_words(terms, 160)}" for topic, terms in last["top_terms"].items()], 70
    )
    axes.yaxis.tick_right()
    axes.tick_params(axis="y", length=0)
    axes.set_xticks(range(len(shown)), map(str, shown))
    axes.set(xlabel="Topics", xlim=(-0.04 * len(shown), 1.025 * len(shown) - 1))
    return figure


def _flows(splits: pd.DataFrame, sizes: Sequence[int]) -> pd.DataFrame:
    """The part of each topic of the last fit (columns) that comes from each of the first, step by step."""
    steps = [
        splits[splits["topics"] == fewer]
        .pivot(index="topic", columns="next_topic", values="next_share")
        .reindex(index=range(1, fewer + 1), columns=range(1, more + 1))
        .fillna(0)
        for fewer, more in pairwise(sizes)
    ]
    flows = steps[0]
    for step in steps[1:]:
        flows = flows @ step
    return flows


@drawing(lambda result: has(result, "held_out_documents"))
def held_out(result: Findings) -> Figure:
    """The held-out test.

    For documents that neither Wordfish nor the topics had seen, the position that their topics predict.
    """
    figure, (axes,) = new_figure(3.4)
    fits, key = result["held_out"].set_index("model")["r_squared"], {}
    for model, rows in result["held_out_documents"].groupby("model"):
        look = Look(BLUE, "o") if model == "slda" else Look(ORANGE, "s")
        key[f"{MODELS.get(model, model)}, R² = {fits[model]:.3f}"] = look
        marks.dots(axes, rows["position"], rows["predicted"], look, alpha=0.8)
    axes.axline((0, 0), slope=1, color=GREY, linewidth=0.6)
    axes.set(xlabel="Wordfish position", ylabel="Predicted from topics")
    legend(figure, key)
    return _flag_placebo(figure, result)


TOPICS = [topics, topic_shares, model_selection, topic_splits, held_out]
