"""Reports and figures of saved results."""

from collections.abc import Sequence
from pathlib import Path

from polscale.api.result import Result, load
from polscale.core.errors import InputError
from polscale.core.store import REPORT
from polscale.core.tables import PathLike

Results = PathLike | Result | Sequence[PathLike | Result]


def write_report(source: Results, *, file: PathLike | None = None) -> Path:
    """Write one HTML file that opens offline: the figures, a methods paragraph and the citations.

    Several results share one page. Those of `hearings` and `evidence` make a walk through the study.

    Args:
        source: Result folders, or a folder that holds several.
        file: Where to write it (default: report.html in the first folder).
    """
    from polscale.report.pages import write_page

    results, first = open_results(source), _items(source)[0]
    if file is None:
        # Not resolved: a link of that name, in a folder from somebody else, could lead anywhere.
        folder = None if isinstance(first, Result) else Path(first).expanduser().resolve()
        return write_page(results, folder / REPORT if folder else results[0].report_path())
    return write_page(results, Path(file).expanduser().resolve())


def write_figure(
    result: PathLike | Result,
    *,
    file: PathLike,
    figure: str | None = None,
    period: str | None = None,
    topic: int | None = None,
    position: int | None = None,
    speaker: Sequence[str] = (),
    measure: Sequence[str] = (),
    time: str | None = None,
    group: str | None = None,
) -> Path:
    """Save one figure of a result as PNG, PDF or SVG.

    Args:
        result: The result's folder.
        file: Where to save it. The ending sets the format.
        figure: The figure's name (default: the main one). A wrong name lists the right ones.
        period: The period to draw (default: the last).
        topic: The topic to draw.
        position: For word clouds, the speaker's position: -1, 0 or 1.
        speaker: A speaker whose career to draw; repeat for each.
        measure: For partisanship: word_gap, gap or standardized_gap; repeat for each.
        time: For documents, the column of dates or years.
        group: For documents, the column to colour by.
    """
    options = {"period": period, "topic": topic, "position": position, "time": time, "group": group}
    given = options | {"speakers": speaker or None, "measure": measure or None}
    Result.load(result).plot(
        figure, file, **{key: value for key, value in given.items() if value is not None}
    )
    return Path(file).expanduser().resolve()


def open_results(source: Results) -> list[Result]:
    """The results named, where a folder that is not one stands for the results directly in it."""
    results: list[Result] = []
    for item in _items(source):
        if isinstance(item, Result):
            results.append(item)
            continue
        folder = Path(item).expanduser()
        inside = [] if (folder / "run.json").exists() else sorted(folder.glob("*/run.json"))
        results += [load(path.parent) for path in inside] or [load(folder)]
    return list({result.folder or id(result): result for result in results}.values())


def _items(source: Results) -> list[PathLike | Result]:
    items = list(source) if isinstance(source, Sequence) and not isinstance(source, str) else [source]
    if not items:
        raise InputError("Name at least one result.")
    return items
