"""The pages of `polscale ideal`."""

from typing import Any

import pandas as pd

from polscale.core.errors import listing
from polscale.report.figures.canvas import Groups
from polscale.report.figures.speakers import periods_of
from polscale.report.figures.topics import most_divided
from polscale.report.findings import Findings, as_text
from polscale.report.pages.blocks import Block, Section, count, pictures, rows, speeches, table, text, warning

WORDS = 12
QUOTES = 3
# Past this many speakers, their quotations would be most of the file.
MOST_QUOTED = 3_000


def fit(result: Findings) -> list[Section]:
    periods, points = result["periods"], result["ideal_points"]
    opening = [
        text(
            f"{count(points['speaker'].nunique(), 'speaker')} placed from "
            f"{speeches(result, periods['n_documents'].sum())} in "
            f"{count(len(periods), 'period')}. The scale is set so that {result.run['orientation']}."
        )
    ]
    if len(unsettled := periods["period"][~periods["converged"]]):
        opening.append(warning(f"The fit had not converged in period {listing(unsettled)}."))
    if len(noisy := periods["period"][~periods["has_scale"]]):
        opening.append(warning(f"No clear scale in period {listing(noisy)}: positions are mostly noise."))
    gaps = result["partisanship"].drop(columns=["party_a", "party_b"])
    return [
        Section("Speakers", [*opening, *pictures(result, ["positions"]), _speakers(result)]),
        Section(
            "Parties" if points["party"].notna().any() else "Spread",
            pictures(result, ["parties", "densities", "partisanship"])
            + table("Partisanship", gaps)
            + table("The ends of each party", result["extremes"]),
        ),
        Section("Careers", pictures(result, ["careers", "career_ranges"])),
        Section(
            "Topics",
            [
                _topics(result),
                *pictures(
                    result, ["topic_words", "word_clouds", "stability", "concordance", "model_selection"]
                ),
            ],
        ),
    ]


def prediction(result: Findings) -> list[Section]:
    return [Section("New speakers", [*pictures(result), _speakers(result)])]


def validation(result: Findings) -> list[Section]:
    tables = table("Correlations", result["correlations"]) + table("Not matched", result["unmatched"])
    return [Section("Against outside scores", pictures(result) + tables)]


def finder(points: pd.DataFrame, noun: str, unit: str, quotes: dict[str, Any] | None = None) -> Block:
    """A search box over `points`: a name, period, group, estimate, interval and size in `unit`."""
    groups = Groups(points["group"])
    points = points.assign(
        name=points["name"].map(as_text),
        period=points["period"].map(as_text),
        group=points["group"].astype(object).map(as_text, na_action="ignore"),
        rank=points.groupby("period")["estimate"].rank(method="first").astype(int),
    )
    data = {
        "noun": noun,
        "rows": rows(
            points[["name", "period", "group", "estimate", "conf_low", "conf_high", "rank", "size"]]
        ),
        "unit": unit,
        "colours": [[name, look.colour] for name, look in groups.looks.items()],
        "quotes": list((quotes or {}).items()),
    }
    return Block("finder", data)


def _speakers(result: Findings) -> Block:
    points = result["ideal_points"]
    quotes: dict[str, list[Any]] = {}
    if "influential_speeches" in result.tables and points["speaker"].nunique() <= MOST_QUOTED:
        moving = result["influential_speeches"]
        if "excerpt" in moving:
            top = moving.sort_values("influence", key=abs, ascending=False).groupby("speaker").head(QUOTES)
            top = top.assign(period=top["period"].map(as_text))
            for speaker, *quote in rows(top[["speaker", "period", "influence", "excerpt"]], 4):
                quotes.setdefault(as_text(speaker), []).append(quote)
    names = {"name": "speaker", "group": "party", "size": "n_documents"}
    points = points.assign(**{ours: points[name] for ours, name in names.items()})
    unit = "paragraphs" if result.run["settings"].get("paragraphs") else "speeches"
    return finder(points, "speaker", unit, quotes)


def _topics(result: Findings) -> Block:
    topics = result["topics"]
    periods = periods_of(topics)
    place = {period: index for index, period in enumerate(periods)}
    cells: dict[str, dict[str, Any]] = {
        f"{place[period]} {topic}": {"label": label, "share": share, "poles": [[], [], []], "leaning": []}
        for period, topic, label, share in rows(topics[["period", "topic", "label", "share"]])
    }
    terms = result["topic_terms"].query("rank <= @WORDS")[["period", "topic", "position", "term", "share"]]
    for period, topic, position, *word in rows(terms, 4):
        cells[f"{place[period]} {topic}"]["poles"][position + 1].append(word)
    leaning = result["polarizing_terms"].drop_duplicates(["period", "topic", "term"]).sort_values("polarity")
    for period, topic, *word in rows(leaning[["period", "topic", "term", "polarity"]], 2):
        cells[f"{place[period]} {topic}"]["leaning"].append(word)
    data = {
        "periods": [as_text(period) for period in periods],
        "topics": topics["topic"].unique().tolist(),
        "first": most_divided(topics),
        "cells": cells,
    }
    return Block("topics", data)
