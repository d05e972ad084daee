"""The pages of `polscale scale`."""

from polscale.report.figures.documents import documents
from polscale.report.findings import Findings
from polscale.report.pages.blocks import Section, count, pictures, table, text, warning
from polscale.report.pages.ideal import finder

MOST_SEARCHED = 50_000


def sections(result: Findings) -> list[Section]:
    run, positions = result.run, documents(result)
    settings = run["settings"]
    blocks = [text(f"{count(len(positions), 'document')} on one scale.")]
    if "terms" in result.tables and settings["low"] is None and settings["high"] is None:
        blocks.append(warning("Which end is high is arbitrary. Fix it with --low and --high."))
    if not run.get("convergence", {}).get("converged", True):
        blocks.append(warning("Wordfish had not converged."))
    blocks += pictures(result, ["over_time", "positions", "densities"])
    if len(positions) <= MOST_SEARCHED:
        points = positions.rename(columns={"doc_id": "name", "n_tokens": "size"}).assign(period="")
        blocks.append(finder(points, "document", "tokens"))
    return [Section("Documents", blocks), Section("Words", pictures(result, ["words"])), *_topics(result)]


def _topics(result: Findings) -> list[Section]:
    if "topics" not in result.tables:
        return []
    placebo = [warning("This is a placebo: the topics were fitted to shuffled positions.")]
    topics = result["topics"].sort_values("estimate")[
        ["topic", "estimate", "std_error", "share", "top_terms"]
    ]
    blocks = [*pictures(result, ["topics"]), *table("Each topic's ten words", topics)]
    return [
        Section(
            "Topics",
            placebo * result.run["settings"]["shuffle"] + blocks + pictures(result, ["topic_shares"]),
        ),
        Section("Checks", pictures(result, ["model_selection", "topic_splits", "held_out"])),
    ]
