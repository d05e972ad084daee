"""Figures of speakers and parties."""

from collections.abc import Sequence

import numpy as np
import pandas as pd
from matplotlib.figure import Figure

from polscale.core.errors import InputError
from polscale.report.figures import marks
from polscale.report.figures.canvas import (
    COLOURS,
    GREY,
    INK,
    MARKERS,
    Groups,
    Look,
    drawing,
    legend,
    new_figure,
    shorten,
)
from polscale.report.figures.smooth import density, padded_grid
from polscale.report.findings import Findings, choose, choose_each

LEAST_FOR_BOX = 5
GAPS = {
    "word_gap": ("word_gap_low", "word_gap_high", "Word gap"),
    "gap": ("conf_low", "conf_high", "Gap between the parties' mean ideal points"),
    "standardized_gap": ("standardized_low", "standardized_high", "Standardised gap, in SDs within a party"),
}


def periods_of(table: pd.DataFrame) -> list[object]:
    return table["period"].drop_duplicates().tolist()


def one_period(table: pd.DataFrame, period: object) -> tuple[pd.DataFrame, str]:
    """The rows of a period, by default the last, and words that say which if there are others."""
    periods = periods_of(table)
    chosen = periods[-1] if period is None else choose(period, periods, "period")
    return table[table["period"] == chosen], f", period {shorten(chosen, 20)}" * (len(periods) > 1)


def has_careers(result: Findings) -> bool:
    return bool(result["ideal_points"]["speaker"].duplicated().any())


@drawing()
def positions(result: Findings, period: object = None) -> Figure:
    """Speakers in order.

    Ideal points with 95% intervals, which reflect the speeches that each speaker happened to give.
    """
    points = result["ideal_points"]
    rows, when = one_period(points, period)
    return marks.ranked_plot(rows, "speaker", "party", Groups(points["party"]), f"Ideal point{when}")


@drawing()
def parties(result: Findings) -> Figure:
    """Ideal points by party and period.

    A box holds the middle half of a party and marks its median. A party of under five is drawn as points.
    """
    return _boxes(result["ideal_points"], "estimate", "Ideal point")


@drawing()
def truth(result: Findings) -> Figure:
    """The true ideal points.

    These are the positions from which the speeches were simulated, by party and period.
    """
    return _boxes(result["truth"], "truth", "True ideal point")


def _boxes(points: pd.DataFrame, column: str, label: str) -> Figure:
    figure, (axes,) = new_figure(3.3)
    periods, groups = periods_of(points), Groups(points["party"])
    sides = sorted(groups.split(points, "party"), key=lambda side: side[2][column].mean())
    step = 0.8 / len(sides)
    for number, (_, look, members) in enumerate(sides):
        lines, loose = [], []
        for place, values in members.groupby(marks.places(members["period"], periods))[column]:
            x, half = place - 0.4 + step * (number + 0.5), min(0.42 * step, 0.04 * len(periods))
            if len(values) >= LEAST_FOR_BOX:
                low, median, high = np.percentile(values, [25, 50, 75])
                inside = values.between(low - 1.5 * (high - low), high + 1.5 * (high - low))
                axes.bar(
                    x, high - low, 2 * half, low, color=(look.colour, 0.35), edgecolor=look.colour, lw=0.7
                )
                lines += [(x, values[inside].min()), (x, low), (np.nan, np.nan)]
                lines += [(x, high), (x, values[inside].max()), (np.nan, np.nan)]
                lines += [(x - half, median), (x + half, median), (np.nan, np.nan)]
                values = values[~inside]
            loose += [(x, value) for value in values]
        axes.plot(*np.reshape(lines, (-1, 2)).T, color=look.colour, linewidth=0.9, solid_capstyle="butt")
        xs, ys = np.reshape(loose, (-1, 2)).T
        marks.dots(axes, xs, ys, look, markersize=3)
    axes.use_sticky_edges = False
    marks.label_periods(axes, periods)
    axes.set(ylabel=label, xlabel="Period")
    if len(periods) == 1:
        axes.set(xlabel="", xticks=[])
    axes.grid(axis="y")
    groups.legend(figure, points["party"])
    return figure


@drawing()
def densities(result: Findings) -> Figure:
    """The spread of each party.

    Kernel densities for parties of at least five, scaled by their sizes, with a tick for each speaker. Each
    period is drawn to its own height.
    """
    points = result["ideal_points"]
    return ridges(points, "party", "Ideal point", periods_of(points))


def ridges(table: pd.DataFrame, group: str, label: str, periods: Sequence[object] = ()) -> Figure:
    """Densities of `estimate` by group, in a row for each period if there are several."""
    stacked, groups = len(periods) > 1, Groups(table[group])
    figure, (axes,) = new_figure(max(2.8, min(9.0, 0.9 + 0.36 * len(periods))))
    table = table.assign(_row=marks.places(table["period"], periods) if stacked else 0)
    grid, sizes, curves = padded_grid(table["estimate"].to_numpy()), table["_row"].value_counts(), []
    for _, look, members in groups.split(table, group):
        for row, values in members.groupby("_row")["estimate"]:
            if len(values) >= LEAST_FOR_BOX:
                curves.append((row, look, density(values.to_numpy(), grid) * len(values) / sizes[row]))
        tick = Look(look.colour, "|")
        marks.dots(
            axes, members["estimate"], -members["_row"], tick, markeredgewidth=0.6, alpha=0.8, zorder=3
        )
    for row, look, curve in curves:
        tallest = max(other.max() for place, _, other in curves if place == row) / 0.9 if stacked else 1
        shading = {"facecolor": (look.colour, 0.3), "edgecolor": look.colour, "linewidth": 0.7}
        axes.fill_between(grid, -row, curve / tallest - row, **shading)
    if stacked:
        rows = range(0, len(periods), 1 + len(periods) // 50)
        axes.set_yticks(np.negative(rows), [shorten(periods[row], 20) for row in rows])
    axes.set(xlabel=label, ylabel="Period" if stacked else "Density", xlim=grid[[0, -1]])
    groups.legend(figure, table[group], markers=False)
    return figure


def _measured_gaps(result: Findings) -> list[str]:
    gaps = result["partisanship"]
    return [name for name in GAPS if gaps[name].notna().any()]


@drawing(_measured_gaps)
def partisanship(result: Findings, measure: str | Sequence[str] | None = None) -> Figure:
    """Partisanship, with 95% intervals.

    Compare periods by the word gap: it measures how differently the two parties use terms, and does not move
    with the size of the corpus. The gap in mean ideal points is the paper's series.
    """
    gaps, known = result["partisanship"], _measured_gaps(result)
    names = known if measure is None else choose_each(measure, known, "measure")
    single = len(gaps) == 1
    figure, panels = new_figure(0.5 + (0.7 if single else 1.55) * len(names), len(names), sharex=not single)
    for axes, name in zip(panels, names, strict=True):
        low, high, title = GAPS[name]
        axes.set_title(title)
        if single:
            row = pd.DataFrame({"estimate": gaps[name], "conf_low": gaps[low], "conf_high": gaps[high]})
            marks.intervals(axes, row, [0], Look(INK, "o"), size=6)
            marks.label_rows(axes, [f"{gaps[name].iloc[0]:.2f}"])
            axes.set_xlim(min(0, gaps[low].min()), 1.1 * row.max(axis=None) or 1)
        else:
            marks.band(axes, range(len(gaps)), gaps[name], gaps[low], gaps[high], Look(INK, "o"))
            marks.label_periods(axes, periods_of(gaps))
            axes.axhline(0, color=GREY, linewidth=0.6)
            axes.grid(axis="y")
    pair = " and ".join(shorten(gaps[side].iloc[0], 30) for side in ("party_a", "party_b"))
    panels[-1].set_xlabel(f"Between {pair}" if single else f"Period (gaps between {pair})")
    return figure


@drawing(has_careers)
def careers(result: Findings, speakers: str | Sequence[str] | None = None) -> Figure:
    """Careers.

    Ideal points over time, with 95% intervals, for speakers from across the scale who served longest.
    """
    points, table = result["ideal_points"], result["careers"]
    if speakers is None:
        longest = table[table["n_periods"] >= max(2, 0.75 * table["n_periods"].max())]
        names = longest["speaker"].iloc[np.unique(np.linspace(0, len(longest) - 1, 5).round().astype(int))]
    else:
        names = choose_each(speakers, table["speaker"], "speaker")
    if not 0 < len(names) <= len(COLOURS):
        raise InputError(
            f"Name between 1 and {len(COLOURS)} speakers, so that their lines can be told apart."
        )
    figure, (axes,) = new_figure(3.6)
    periods, key = periods_of(points), {}
    for name, look in zip(names, map(Look, COLOURS, MARKERS), strict=False):
        own = points[points["speaker"] == name]
        party = "/".join(own["party"].dropna().unique())
        key[f"{name} ({party})" if party else name] = look
        own = own.set_index("period").reindex(periods)
        marks.band(axes, range(len(periods)), own["estimate"], own["conf_low"], own["conf_high"], look)
    marks.label_periods(axes, periods)
    axes.set(xlabel="Period", ylabel="Ideal point")
    axes.grid(axis="y")
    legend(figure, key)
    return figure


@drawing(has_careers)
def career_ranges(result: Findings, speakers: str | Sequence[str] | None = None) -> Figure:
    """How far speakers moved.

    Each speaker's median ideal point over the periods, on a line from their lowest to their highest. Those
    who spoke in one period only are left out.
    """
    table = result["careers"]
    if speakers is None:
        table = table[table["n_periods"] > 1]
    else:
        table = table[table["speaker"].isin(choose_each(speakers, table["speaker"], "speaker"))]
    table = table.rename(columns={"median": "estimate", "min": "conf_low", "max": "conf_high"})
    groups = Groups(result["ideal_points"]["party"])
    return marks.ranked_plot(table, "speaker", "party", groups, "Median and range")


FIT = [positions, parties, densities, partisanship, careers, career_ranges]
