"""`polscale evidence regress`."""

import textwrap
from collections.abc import Sequence
from dataclasses import fields

import pandas as pd

from polscale.api.evidence.inputs import Corpus, as_result
from polscale.api.evidence.options import EVIDENCE_HELP, keep_files, work_folder
from polscale.api.evidence.regress_inputs import apply_gold, describe_source, speech_table
from polscale.api.help import with_help
from polscale.api.result import Result, RunRecord, open_workspace
from polscale.api.summary import format_dropped, format_table
from polscale.core.errors import InputError, check_range, listing
from polscale.core.options import settings_of, several
from polscale.core.store.files import writing
from polscale.core.tables import PathLike, Table, TableSource
from polscale.evidence.regression.formula import Formula
from polscale.evidence.regression.models import (
    MODELS,
    STUDY,
    Estimator,
    Model,
    Study,
    Tables,
    check_study,
)
from polscale.evidence.regression.speeches import Selection, Speeches, select_speeches
from polscale.evidence.regression.typeset import SUFFIXES, Style, regression_grid, typeset
from polscale.evidence.regression.wording import bounds, decimals, finding
from polscale.evidence.source import SPEECH_KEYS

MARKS = {"t": "", "widened t": " (widened)", "wild bootstrap": " (wild)"}
NO_CHAMBER = (
    "There is no chamber column, so committees of one name are one committee. If the data hold both "
    "chambers, add that column."
)


class Regression(Result):
    """Tables `coefficients`, `models` and `by_congress`. `run["finding"]` is the result in a sentence."""

    def table(self, style: Style = "markdown") -> str:
        """The regression table, with a column for each model."""
        if style not in SUFFIXES:
            raise InputError(f'The style must be one of {listing(SUFFIXES)}; it is "{style}".')
        return typeset(regression_grid(self["coefficients"], self["models"], self.settings["weights"]), style)

    def summary(self) -> str:
        models, coefficients = self["models"], self["coefficients"]
        study, places = models.iloc[0], decimals(coefficients["std_error"].head(1))
        rows = coefficients.merge(models, on="model")
        own = rows["model"].str.startswith("formula")
        gaps = rows[(rows["term"] == "minority") & ~own]
        lines = [
            f"{study.n_speeches:,} speeches by {study.n_members:,} members, in {study.n_cells:,} cells of "
            "committee x Congress",
            textwrap.fill(self.run["finding"], 110),
        ]
        blocks = {
            "The minority's gap": (gaps[~gaps["corrected"]], {"description": "model"}),
            f"Corrected with {self.run['n_gold']:,} coded sentences": (
                gaps[gaps["corrected"]],
                {"description": "model"},
            ),
            f"Your formula, {self.settings['formula']}": (
                rows[own].head(30),
                {"model": "model", "term": "term"},
            ),
            "In each Congress": (
                self["by_congress"].astype({"congress": "str"}),
                {"congress": "congress", "minority_party": "minority"},
            ),
        }
        for title, (block, labels) in blocks.items():
            if len(block):
                lines += ["", title, _format_estimates(block, labels, places)]
        if notes := self.run["notes"]:
            lines += ["", *(textwrap.fill(note, 110) for note in notes)]
        return "\n".join([*lines, "", format_dropped(self.run["dropped"])])


@with_help(EVIDENCE_HELP)
def evidence_regress(
    source: Corpus,
    *,
    out: PathLike | None = None,
    overwrite: bool = False,
    control: Sequence[str] = (),
    weights: str | None = None,
    where: Sequence[str] | None = None,
    min_words: int = 0,
    min_sentences: int = 0,
    chairs: bool = True,
    ranking_members: bool = True,
    prepared: bool = False,
    formula: str | None = None,
    cluster: str | None = None,
    gold: Sequence[str] | TableSource | None = None,
    label: Sequence[str] = (),
    positive: Sequence[str] = (),
    score: str | None = None,
    minority: str | None = None,
    committee: str | None = None,
    congress: str | None = None,
    chamber: str | None = None,
    speaker: str | None = None,
    party: str | None = None,
    draws: int = 9_999,
    seed: int = 0,
) -> Regression:
    """Regress speech scores on minority status, within committee and Congress.

    Beside the study's model are those that tell minority from party. The folder also gets the regression
    table as table.tex, table.md and table.html.

    Args:
        source: Scored hearings, or a table of speeches with score, minority, committee, congress and speaker.
        control: A column to control for; repeat for each. One of labels gets a term for each label.
        weights: A column of weights, such as n_sentences (default: every speech counts alike).
        min_words: Leave out speeches of fewer words.
        min_sentences: Leave out speeches of fewer sentences.
        chairs: Keep the speeches of chairs.
        ranking_members: Keep the speeches of ranking members.
        prepared: Keep prepared statements, if the hearings were parsed with them.
        formula: One more model, in fixest's syntax, such as "score ~ minority * seniority | cell + member".
        cluster: The column by which errors are clustered (default: the member).
        gold: A filled-in sheet of `evidence sample`, or their folder, with which to correct for classifier
            error; repeat for each.
        label: In --gold, a coder's column; repeat for each (default: label, or columns named like coder1).
        positive: In --gold, a value that means yes; repeat for each. Not needed for 0/1 or yes/no.
        score: The column of scores (default: score).
        minority: The column that is yes for the minority (default: minority).
        committee: The column of committees (default: committee).
        congress: The column of Congress numbers (default: congress).
        chamber: The column of chambers (default: chamber).
        speaker: The column that identifies a member (default: bioguide_id where there is one, else speaker).
        party: The column of parties (default: party).
        draws: Draws of the wild bootstrap, where one is needed.
    """
    options = settings_of(
        dict(locals()), control=several(control), where=several(where), gold=describe_source(gold)
    )
    record = RunRecord(options)
    check_range(0, min_words=min_words, min_sentences=min_sentences, seed=seed)
    check_range(99, 99_999, draws=draws)
    if gold is None and (label or positive):
        raise InputError(
            "--label and --positive describe the coded sentences of --gold, which was not given."
        )
    selection = Selection(**{field.name: options[field.name] for field in fields(Selection)})
    own = None if formula is None else Formula.parse(formula)
    wanted = [*selection.headers, *(own.names if own else [])]
    if gold is not None:
        wanted += ["speech_row", *(name for key in SPEECH_KEYS for name in key)]
    with open_workspace(out, overwrite, source, gold) as workspace, work_folder(workspace) as work:
        result = as_result(source)
        with record.timing("reading"):
            table = speech_table(source, result, wanted, text=bool(min_words))
            speeches = select_speeches(table, selection)
            checksums, n_gold = table.checksums, 0
            if gold is not None:
                own_scores = result if table.require(score or "score") == "score" else None
                n_gold, sheets = apply_gold(
                    speeches, table, own_scores, gold, several(label), several(positive)
                )
                checksums = checksums | sheets
        with record.timing("fitting"):
            tables, power = _fit_all(table, speeches, own, cluster or "member", Estimator(draws, seed))
        alone = {"speeches alone in their committee and Congress": int(tables["models"]["n_singletons"][0])}
        run = record.finish(
            inputs=checksums,
            dropped=speeches.dropped | alone,
            finding=finding(tables["coefficients"], tables["models"], power),
            control=power,
            notes=_notes(tables, speeches, power),
            n_gold=n_gold,
        )
        regression = Regression(tables, run)
        grid = regression_grid(tables["coefficients"], tables["models"], weights)
        for style, suffix in SUFFIXES.items():
            path = regression.files[f"table.{suffix}"] = work / f"table.{suffix}"
            with writing(path):
                path.write_text(typeset(grid, style), encoding="utf-8")
        return keep_files(regression, workspace)


def _fit_all(
    table: Table, speeches: Speeches, own: Formula | None, cluster: str, estimator: Estimator
) -> tuple[dict[str, pd.DataFrame], str]:
    study, tables = Study(speeches, estimator), Tables(cluster)
    for outcome in speeches.frame.columns.intersection(["score", "corrected"]):
        for model in MODELS:
            results, facts = study.fit(model, outcome)
            if model is STUDY:
                check_study(results, facts, cluster)
            tables.add(model, outcome, results, facts)
        # The correction holds for the score itself, and not for a function of it or for it as a regressor.
        if own and (outcome == "score" or own.is_linear_in_score):
            design, terms, complete = own.design(table, speeches, outcome)
            fitted = estimator(design, terms, speeches.frame, complete)
            tables.add(Model("formula", "Your formula", own.effects), outcome, *fitted)
    return tables.frames() | {"by_congress": study.by_congress()}, study.control


def _notes(tables: dict[str, pd.DataFrame], speeches: Speeches, control: str) -> list[str]:
    """What a reader of the estimates must also be told."""
    notes = [NO_CHAMBER] if speeches.frame["chamber"].isna().all() else []
    if control == "unknown":
        notes.append("No speech has a party. Add a party column, or parse the hearings with --members.")
    models = tables["models"]
    plain = models[~models["corrected"] & (models["n_speeches"] > 0)]
    terms = tables["coefficients"]
    lost = terms[terms["estimate"].isna() & terms["model"].isin(plain["model"])]
    by_model = lost.groupby("model", sort=False)["term"].agg(listing)
    for names, group in by_model.groupby(by_model, sort=False):
        notes.append(f"Not identified in model{'s' * (len(group) > 1)} {listing(group.index)}: {names}.")
    for model in plain.iloc[1:].itertuples():
        lacking = "a value that it needs" if model.model == "formula" else "a party"
        if model.n_incomplete:
            notes.append(
                f"Model {model.model} also leaves out {model.n_incomplete:,} speeches without {lacking}."
            )
        if (more := model.n_singletons - models["n_singletons"][0]) > 0:
            notes.append(f"Model {model.model} also leaves out {more:,} speeches alone in a fixed effect.")
    return notes


def _format_estimates(rows: pd.DataFrame, labels: dict[str, str], places: int) -> str:
    sure = rows["inference"] != "none"
    intervals = [
        row.note if row.inference == "none" else bounds(row, places) + MARKS[row.inference]
        for row in rows.itertuples()
    ]
    shown = rows[list(labels)].rename(columns=labels)
    shown = shown.assign(estimate=rows["estimate"], std_error=rows["std_error"].where(sure))
    return format_table(shown.assign(**{"95% interval": intervals}, speeches=rows["n_speeches"]), places)
