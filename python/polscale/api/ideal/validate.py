"""Checking a fit against scores from elsewhere."""

from typing import Literal

import pandas as pd

from polscale.api.help import with_help
from polscale.api.ideal.results import IdealPoints, IdealValidation
from polscale.api.result import RunRecord, open_workspace
from polscale.core.errors import InputError
from polscale.core.tables import PathLike, TableSource, read_table
from polscale.ideal.matching import match_scores
from polscale.ideal.validate import compare_gaps, correlation, correlations


@with_help()
def ideal_validate(
    fit: PathLike | IdealPoints,
    scores: TableSource,
    *,
    out: PathLike | None = None,
    overwrite: bool = False,
    score: str | None = None,
    id: str | None = None,
    name: str | None = None,
    congress: int | None = None,
    chamber: Literal["senate", "house"] | None = None,
) -> IdealValidation:
    """Correlate a fit's ideal points with outside scores, overall and within each party.

    Speakers are matched by id where the fit carries the table's id column, and otherwise by name. A table
    with a column of periods, Congresses or years is matched period by period.

    Args:
        fit: The folder of the fit.
        scores: Voteview's member table, or any table with a score and an id or name.
        score: The column of scores, if not nominate_dim1, score, truth or estimate.
        id: The column of ids, if not bioguide_id or icpsr.
        name: The column of names, if not speaker, bioname, name or author.
        congress: Use this Congress's rows, for a fit whose periods do not say which it is.
        chamber: Use this chamber's rows. By default, the one in which the speakers are found.
    """
    record = RunRecord({"score": score, "id": id, "name": name, "congress": congress, "chamber": chamber})
    result = IdealPoints.load(fit)
    with open_workspace(out, overwrite, result, scores) as workspace:
        table = read_table(scores)
        joined = match_scores(result.ideal_points, table, **record.settings)
        found = joined["score"].notna()
        if not found.any():
            speaker, reason = joined.iloc[0][["speaker", "reason"]]
            raise InputError(
                f'No speaker matches {table.name} ("{speaker}": {reason}). Pass --id, --name or --congress.'
            )
        matches = joined[found].drop(columns="reason").reset_index(drop=True)
        gaps = compare_gaps(matches, result.partisanship)
        series = [(name, correlation(gaps[name], gaps["outside_gap"])) for name in gaps.columns[1:-1]]
        tables = {
            "correlations": correlations(matches),
            "partisanship": gaps,
            "series": pd.DataFrame(series, columns=["measure", "correlation"]),
            "matches": matches,
            "unmatched": joined.loc[~found, ["period", "speaker", "party", "reason"]].reset_index(drop=True),
        }
        run = record.finish(
            inputs=table.checksums, dropped={"speakers with no match in a period": int((~found).sum())}
        )
        return IdealValidation(tables, run).commit(workspace)
