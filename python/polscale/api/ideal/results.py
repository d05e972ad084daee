"""The results of `polscale ideal`, and the summaries that they print."""

from typing import TYPE_CHECKING

import pandas as pd

from polscale.api.result import Result
from polscale.api.summary import format_dropped, format_ends, format_table
from polscale.core.errors import listing

if TYPE_CHECKING:
    from polscale.corpus.counts import Counts


class IdealPoints(Result):
    """A TV-TBIP fit. docs/ideal-points.md describes its tables."""

    def summary(self) -> str:
        periods, settings = self.periods, self.settings
        lines = [
            f"Ideal points of {self.ideal_points['speaker'].nunique():,} speakers from "
            f"{periods['n_documents'].sum():,} {_noun(self)}, on {settings['topics']} topics. "
            f"The scale is set so that {self.run['orientation']}.",
            "",
            format_table(self._period_overview()),
            *self._notes(),
        ]
        if "model_selection" in self.tables:
            lines += ["", "Numbers of topics", format_table(self.model_selection, 3)]
        last = periods["period"].iloc[-1]
        where = f" in period {last}" if len(periods) > 1 else ""
        points = self.ideal_points[self.ideal_points["period"] == last]
        if len(parties := self.parties[self.parties["period"] == last]):
            lines += ["", f"Parties{where}", format_table(parties.drop(columns="period").head(12))]
        lines += ["", f"The two ends{where}", _ends(points)]
        lines += ["", f"The most divided topics{where}", format_table(self._divided_topics(last))]
        return "\n".join([*lines, "", format_dropped(self.run["dropped"])])

    def _period_overview(self) -> pd.DataFrame:
        periods, gaps = self.periods, self.partisanship
        table = pd.DataFrame(
            {
                "period": periods["period"].astype("str"),
                "speakers": periods["n_speakers"],
                _noun(self): periods["n_documents"],
                "terms": periods["n_terms"],
                "damped": periods["damped_share"].map("{:.0%}".format),
                "converged": periods["converged"].map({True: "yes", False: "NO"}),
            }
        )
        if len(gaps):
            table[f"{gaps['party_a'][0]}-{gaps['party_b'][0]} gap"] = gaps["gap"]
            table["95% interval"] = _intervals(gaps["conf_low"], gaps["conf_high"])
            table["standardised"] = gaps["standardized_gap"]
            table["word gap"] = gaps["word_gap"]
        return table

    def _notes(self) -> list[str]:
        """What should stop a reader from taking the numbers as they stand."""
        periods, points = self.periods["period"], self.ideal_points
        notes = {
            "Not converged in period {}: raise --max-sweeps.": periods[~self.periods["converged"]],
            "No clear scale in period {}: positions are mostly noise.": periods[~self.periods["has_scale"]],
            "No standard errors in period {}, where nobody gave two speeches.": points["period"][
                points["std_error"].isna()
            ].unique(),
        }
        return [f"  {note.format(listing(labels))}" for note, labels in notes.items() if len(labels)]

    def _divided_topics(self, period: object) -> pd.DataFrame:
        """The large topics whose poles are least alike, with the terms that pull each way."""
        topics = self.topics[self.topics["period"] == period]
        topics = topics.assign(weight=topics["share"] * (1 - topics["concordance"])).nlargest(5, "weight")
        terms = self.polarizing_terms.query("period == @period and rank <= 2").groupby(["end", "topic"])[
            "term"
        ]
        poles = terms.agg(", ".join)
        return pd.DataFrame(
            {
                "topic": topics["topic"],
                "about": topics["label"].str.split(", ").str[:2].str.join(", "),
                "low end": topics["topic"].map(poles["low"]),
                "high end": topics["topic"].map(poles["high"]),
            }
        )


class IdealPrediction(Result):
    """New speakers on a fit's scale: `ideal_points`, `documents` and `document_topics`."""

    def summary(self) -> str:
        points = self.ideal_points
        heading = (
            f"Placed {points['speaker'].nunique():,} speakers from {len(self.documents):,} {_noun(self)}."
        )
        return "\n\n".join([heading, _ends(points, 10), format_dropped(self.run["dropped"])])


class IdealValidation(Result):
    """A fit beside outside scores: `correlations`, `partisanship`, `series`, `matches` and `unmatched`."""

    def summary(self) -> str:
        table = self.correlations.astype({"period": "str"})
        wide = table.pivot(index="period", columns="party", values="correlation").loc[
            table["period"].unique()
        ]
        wide = wide[table["party"].unique()].rename(
            columns=lambda party: "overall" if party == "all" else f"within {party}"
        )
        wide.insert(0, "speakers", table[table["party"] == "all"].set_index("period")["n_speakers"])
        lines = ["Correlation with the outside scores", format_table(wide.reset_index())]
        if len(series := self.series.dropna()):
            lines += [
                "",
                "Correlation of partisanship with the outside gap, over periods",
                format_table(series),
            ]
        if len(unmatched := self.unmatched):
            more = f", the first 20 of {len(unmatched):,}" if len(unmatched) > 20 else ""
            return "\n".join(
                [*lines, "", f"Not matched{more}", format_table(unmatched.head(20).astype({"period": "str"}))]
            )
        return "\n".join([*lines, "", "Every speaker was matched."])


class Simulation(Result):
    """A simulated corpus: `counts` and `documents`, and the ideal points behind them in `truth`."""

    @property
    def corpus(self) -> "Counts":
        from scipy import sparse

        from polscale.corpus.counts import Counts

        counts, features = self.counts, self.counts["feature"].astype("category").cat
        cells = counts["doc_id"].to_numpy() - 1, features.codes.to_numpy()
        matrix = sparse.csr_array(
            (counts["count"].to_numpy(), cells), (len(self.documents), len(features.categories))
        )
        return Counts(matrix, features.categories, self.documents)

    def summary(self) -> str:
        settings = self.settings
        return (
            f"Simulated {len(self.documents):,} speeches by {settings['speakers']:,} speakers in "
            f"{settings['periods']} periods, on {settings['topics']} topics (gap: {settings['gap']}).\n"
            + format_dropped(self.run["dropped"])
        )


def _noun(result: Result) -> str:
    return "paragraphs" if result.settings.get("paragraphs") else "speeches"


def _ends(points: pd.DataFrame, count: int = 4) -> str:
    columns = ["speaker", "party", "estimate", "std_error", "n_documents"]
    columns = ["period", *columns] if points["period"].nunique() > 1 else columns
    return format_ends(points.astype({"period": "str"})[columns].dropna(axis="columns", how="all"), count)


def _intervals(low: pd.Series, high: pd.Series) -> list[str]:
    return ["" if pd.isna(a) else f"{a:.2f} to {b:.2f}" for a, b in zip(low, high, strict=True)]
