"""The study's model and those shown beside it, as tidy tables."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Any

import numpy as np
import pandas as pd

from polscale.core.device import check_memory
from polscale.core.errors import InputError
from polscale.core.values import natural_order
from polscale.evidence.regression.inference import FEWEST, Interval, interval
from polscale.evidence.regression.least_squares import Design, combine, first_rows, fit, singletons
from polscale.evidence.regression.speeches import Control, Speeches, codes_of, control_of, party_shares

CORRECTED = "_corrected"
NOT_IDENTIFIED = "not identified"
MOST_LEVELS = 200
# The two parties' clusters in a Congress mirror each other, so it is Congresses that must not be few.
FEWEST_CONGRESSES = 5
COEFFICIENT_COLUMNS = {
    **dict.fromkeys(["model", "term"], "str"),
    **dict.fromkeys(["estimate", "std_error", "conf_low", "conf_high", "p_value"], "float64"),
    **{"inference": "str", "effective_clusters": "float64", "note": "str"},
}
COUNT_COLUMNS = ("n_speeches", "n_members", "n_cells", "n_clusters", "n_singletons", "n_incomplete")
EFFECT_NAMES = {"cell": "committee x Congress", "congress": "Congress"}


@dataclass(frozen=True)
class Model:
    name: str
    description: str
    effects: tuple[str, ...] = ("cell",)
    party_term: bool = False
    by_party_congress: bool = False

    @property
    def separates_party(self) -> bool:
        return self.party_term or "member" in self.effects


STUDY = Model("study", "The study's model")
MODELS = (
    STUDY,
    Model("party", "With a party term", party_term=True),
    Model("member", "With member effects", ("cell", "member")),
    Model("additive", "Additive effects", ("committee", "congress")),
    Model("party_congress", "Party x Congress clusters", by_party_congress=True),
    Model("party_congress_party", "Those clusters, party term", party_term=True, by_party_congress=True),
)


@dataclass(frozen=True)
class Estimator:
    """Turns a design into the rows of the tables."""

    draws: int
    seed: int

    def __call__(
        self,
        design: Design,
        terms: Sequence[str],
        rows: pd.DataFrame,
        complete: np.ndarray,
        paired: bool = False,
        only_minority: bool = False,
    ) -> tuple[list[dict[str, Any]], dict[str, Any]]:
        """Each term's results, and the counts. `rows` describe the design's, and not all are `complete`."""
        used = complete & ~singletons(design.effects, design.counts * complete)
        design, counts = design.take(used), design.counts
        majority = rows["minority"].to_numpy()[used] == 0
        facts: dict[str, Any] = {
            "n_speeches": design.counts.sum(),
            **{
                f"n_{name}s": np.count_nonzero(np.bincount(rows[name].array.codes[used]))
                for name in ("member", "cell")
            },
            "n_clusters": len(pd.unique(design.clusters)),
            "n_singletons": counts[complete & ~used].sum(),
            "n_incomplete": counts[~complete].sum(),
            "baseline_mean": np.nan,
            "r_squared": np.nan,
        }
        results = [_blank(term, NOT_IDENTIFIED) for term in terms]
        if majority.any():
            facts["baseline_mean"] = np.average(design.y[majority], weights=design.weights[majority])
        if not used.any():
            return results, facts
        solution = fit(design)
        too_few = paired and rows["congress"][used].nunique() < FEWEST_CONGRESSES
        for position, term in enumerate(solution.kept):
            if solution.identified[position] and (term == 0 or not only_minority):
                bounds = (
                    Interval(note="too few Congresses for an interval")
                    if too_few
                    else interval(solution, position, paired, self.draws, self.seed)
                )
                values = {
                    "estimate": solution.estimates[position],
                    "std_error": solution.std_errors[position],
                }
                results[term] |= values | bounds._asdict()
        return results, facts | {"r_squared": solution.r_squared}


class Study:
    """Speeches pooled where they differ in nothing but their score, which changes no estimate or error."""

    def __init__(self, speeches: Speeches, estimator: Estimator) -> None:
        frame, self._estimate = speeches.frame, estimator
        keys = codes_of(frame[["member", "cell", "minority", "party", "cluster"]])
        groups = combine(np.column_stack([keys, codes_of(speeches.controls)]))
        first, weights = first_rows(groups), frame["weight"].to_numpy()
        totals = np.bincount(groups, weights)
        self.rows = frame.iloc[first].assign(count=np.bincount(groups), weight=totals).reset_index(drop=True)
        self._outcomes = {}
        for name in frame.columns.intersection(["score", "corrected"]):
            values = frame[name].to_numpy()
            means = np.bincount(groups, weights * values) / totals
            self._outcomes[name] = means, np.bincount(groups, weights * (values - means[groups]) ** 2)
        self._controls = _regressors(speeches.controls.iloc[first])
        self._parties = _regressors(self.rows[["party"]])
        self._clusters = [combine(codes_of(self.rows[by])) for by in (["cluster"], ["party", "congress"])]
        self._shares = party_shares(self.rows)
        self.control: Control = control_of(self._shares)

    def fit(self, model: Model, outcome: str = "score") -> tuple[list[dict[str, Any]], dict[str, Any]]:
        design, terms = self._design(model, outcome)
        needs_party = model.party_term or model.by_party_congress
        complete = self.rows["party"].notna().to_numpy() | (not needs_party)
        results, facts = self._estimate(design, terms, self.rows, complete, model.by_party_congress)
        if needs_party and self.control == "unknown":
            results = [_blank(term, "no speech has a party") for term in terms]
        elif model.separates_party and self.control == "constant":
            # What is left to estimate it from is switchers and independents, whose status is their party.
            for position, term in enumerate(terms):
                if position == 0 or term in self._parties:
                    results[position] = _blank(term, f"{NOT_IDENTIFIED}, as control never changes")
        return results, facts

    def by_congress(self) -> pd.DataFrame:
        """The study's model, fitted to each Congress alone."""
        (design, terms), table = self._design(STUDY, "score"), []
        out_of_power = self._shares[self._shares["share"] > 0.5].groupby("congress")["party"]
        parties = out_of_power.agg(lambda names: ", ".join(sorted(set(names)))) if len(out_of_power) else {}
        congresses, described = self.rows["congress"].to_numpy(), self.rows[["minority", "member", "cell"]]
        for congress in np.sort(pd.unique(congresses)):
            rows = congresses == congress
            whole = np.ones(rows.sum(), bool)
            results, facts = self._estimate(
                design.take(rows), terms, described[rows], whole, only_minority=True
            )
            table.append(
                {"congress": congress, **results[0], "minority_party": parties.get(congress), **facts}
            )
        kinds = {"congress": "int64"} | dict(list(COEFFICIENT_COLUMNS.items())[2:])
        kinds |= {"minority_party": "str", "baseline_mean": "float64"}
        kinds |= dict.fromkeys(["n_speeches", "n_members", "n_cells"], "int64")
        return pd.DataFrame(table, columns=list(kinds)).astype(kinds)

    def _design(self, model: Model, outcome: str) -> tuple[Design, list[str]]:
        rows = self.rows
        parties = self._parties if model.party_term else {}
        terms = {"minority": rows["minority"].to_numpy(), **parties}
        terms |= {name + " (control)" * (name == "minority"): x for name, x in self._controls.items()}
        design = Design(
            *self._outcomes[outcome],
            x=np.vstack(list(terms.values())).T,
            effects=codes_of(rows[list(model.effects)]),
            clusters=self._clusters[model.by_party_congress],
            weights=rows["weight"].to_numpy(),
            counts=rows["count"].to_numpy(),
        )
        return design, list(terms)


class Tables:
    """Collects fits into the tables `coefficients` and `models`."""

    def __init__(self, cluster: str) -> None:
        self._cluster = cluster
        self._coefficients: list[dict[str, Any]] = []
        self._models: list[dict[str, Any]] = []

    def add(self, model: Model, outcome: str, results: list[dict[str, Any]], facts: dict[str, Any]) -> None:
        if outcome == "corrected":
            model = replace(model, name=model.name + CORRECTED)
        self._coefficients += [{"model": model.name, **result} for result in results]
        self._models.append(
            {
                "model": model.name,
                "description": model.description,
                "corrected": outcome == "corrected",
                "fixed_effects": " + ".join(EFFECT_NAMES.get(name, name) for name in model.effects) or "none",
                "clusters": "party x Congress" if model.by_party_congress else self._cluster,
                **facts,
            }
        )

    def frames(self) -> dict[str, pd.DataFrame]:
        coefficients = pd.DataFrame(self._coefficients, columns=list(COEFFICIENT_COLUMNS))
        return {
            "coefficients": coefficients.astype(COEFFICIENT_COLUMNS),
            "models": pd.DataFrame(self._models).astype(dict.fromkeys(COUNT_COLUMNS, "int64")),
        }


def check_study(results: list[dict[str, Any]], facts: dict[str, Any], cluster: str) -> None:
    """Refuse data on which even the study's model says nothing."""
    if np.isnan(results[0]["estimate"]):
        raise InputError(
            "The minority term is not identified: no committee has speeches by both sides in one Congress, "
            "or a control repeats minority status. Check --committee, --minority and --control."
        )
    if facts["n_clusters"] < FEWEST:
        raise InputError(
            f"There are {facts['n_clusters']} clusters ({cluster}), and a wild bootstrap needs {FEWEST}. "
            "Add speeches, or check --speaker and --cluster."
        )


def _blank(term: str, note: str) -> dict[str, Any]:
    return {"term": term, "estimate": np.nan, "std_error": np.nan, **Interval(note=note)._asdict()}


def _regressors(frame: pd.DataFrame) -> dict[str, np.ndarray]:
    """Numbers as they are, and labels as an indicator for each level but the first."""
    terms = {}
    for name, column in frame.items():
        if not isinstance(column.dtype, pd.CategoricalDtype):
            terms[str(name)] = column.to_numpy(float)
            continue
        levels = natural_order(column.dropna().unique())
        if len(levels) > MOST_LEVELS:
            raise InputError(
                f'"{name}" has {len(levels):,} different labels, and a term may have {MOST_LEVELS}. '
                "Make it a fixed effect with --formula."
            )
        check_memory(len(column) * len(levels) * 48, f'A term for each "{name}"', "Absorb it with --formula.")
        # A label with one level has no indicator, and must still be named as not identified.
        terms |= {f"{name}[{level}]": (column == level).to_numpy(float) for level in levels[1:] or levels}
    return terms
