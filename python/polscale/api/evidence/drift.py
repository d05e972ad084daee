"""`polscale evidence drift`."""

import shutil
import textwrap
from collections import Counter
from collections.abc import Iterator, Sequence
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import pandas as pd

from polscale.api.evidence.inputs import Corpus, as_result, open_corpus
from polscale.api.evidence.instrument import Instrument, format_metrics
from polscale.api.evidence.options import EVIDENCE_HELP, work_folder
from polscale.api.evidence.regress_inputs import describe_source, instrument_of, speech_table
from polscale.api.evidence.score import Scores, evidence_score
from polscale.api.help import with_help
from polscale.api.result import Result, RunRecord, open_workspace
from polscale.api.summary import format_dropped, format_table
from polscale.core.checkpoints import digest
from polscale.core.errors import InputError, check_range, listing
from polscale.core.executor import Scheduler, cluster
from polscale.core.filters import Where
from polscale.core.options import settings_of
from polscale.core.tables import PathLike
from polscale.evidence.drift.era import era_test, seen_in_training
from polscale.evidence.drift.seam import seam_test, verdict
from polscale.evidence.drift.speeches import Choice, pair_speeches
from polscale.evidence.drift.wording import era_finding, seam_finding
from polscale.evidence.hardware import Hardware, Precision, choose_hardware
from polscale.evidence.regression.columns import members

RECIPE = ("encoder", "weighting", "seeds", "epochs", "learning_rate", "batch_size", "max_length")


class Drift(Result):
    """The era test's table `eras`, and the seam test's `seam`, `steps` and `means`, for each that ran.

    `run` has each test's result in words, as `era_finding` and `seam_finding`, and the seam's `verdict`.
    """

    def summary(self) -> str:
        lines = ["Era test", textwrap.fill(self.run["era_finding"], 110)]
        if "eras" in self.tables:
            lines.append(format_metrics(self["eras"], ["era", "instrument"]))
        lines += ["", "Seam test", textwrap.fill(self.run["seam_finding"], 110)]
        if "steps" in self.tables and len(steps := self["steps"]):
            wide = steps.pivot(index="congress", columns="instrument", values="estimate")[["legacy", "both"]]
            rows = steps[steps["instrument"] == "difference"].join(wide, on="congress")
            rows["step"] = [
                f"{row.previous} to {row.congress}" + " (seam)" * row.seam for row in rows.itertuples()
            ]
            shown = rows[["step", "legacy", "both", "estimate", "conf_low", "conf_high", "rank"]]
            lines.append(format_table(shown.rename(columns={"estimate": "difference"}), 4))
        if notes := self.run["notes"]:
            lines += ["", *(textwrap.fill(note, 110) for note in notes)]
        return "\n".join([*lines, "", format_dropped(self.run["dropped"])])


@dataclass
class _Side:
    """What --legacy or --both names: an instrument, scored speeches, or scores and their instrument."""

    instrument: Instrument | None
    speeches: Corpus | None

    @classmethod
    def open(cls, source: Corpus, option: str) -> "_Side":
        result = as_result(source)
        if isinstance(result, Instrument):
            return cls(result, None)
        if result is None:
            return cls(None, source)
        if not isinstance(result, Scores):
            raise InputError(
                f"{option} is of kind {type(result).__name__}. Give an instrument or its scores."
            )
        return cls(instrument_of(result), result)


@with_help(EVIDENCE_HELP)
def evidence_drift(
    *,
    legacy: Corpus,
    both: Corpus,
    corpus: Sequence[str] | Corpus | None = None,
    out: PathLike | None = None,
    overwrite: bool = False,
    seam: int = 115,
    congress: str | None = None,
    speaker: str | None = None,
    where: Sequence[str] | None = None,
    draws: int = 2_000,
    seed: int = 0,
    device: str = "auto",
    precision: Precision = "auto",
    jobs: int | None = None,
    scheduler: Scheduler | None = None,
) -> Drift:
    """Check that an instrument measures the same thing in both eras: the era test and the seam test.

    Train the two instruments from one label file, the first with `--train-era legacy`. Name the instruments,
    or to save scoring again, the folders of their scores. An interrupted run resumes its scoring.

    Args:
        legacy: The instrument trained on the earlier era's labels alone, its scores, or a table of speeches
            with its score, congress and speaker.
        both: The instrument trained on both eras' labels, its scores, or such a table.
        corpus: Parsed hearings, or a table of speeches, to score for the seam test (default: what the other
            instrument scored).
        seam: The first Congress of the modern era.
        congress: The column of Congress numbers (default: congress).
        speaker: The column that identifies a member (default: bioguide_id where there is one, else speaker).
        draws: Draws of the seam test's bootstrap.
        where: In the seam test, keep the speeches that pass a test, such as chamber=house. May be repeated.
    """
    record = RunRecord(settings_of(dict(locals())))
    named = {"legacy": legacy, "both": both, "corpus": corpus}
    record.settings |= {option: describe_source(source) for option, source in named.items()}
    check_range(100, 100_000, draws=draws)
    check_range(0, seed=seed, seam=seam)
    scoring: dict[str, Any] = {"device": device, "precision": precision, "jobs": jobs, "scheduler": scheduler}
    chosen = Choice(congress, speaker, Where(where))
    with open_workspace(out, overwrite, legacy, both, corpus) as workspace:
        sides = {name: _Side.open(named[name], f"--{name}") for name in ("legacy", "both")}
        scored = [side.speeches for side in sides.values() if side.speeches is not None]
        if corpus is not None and len(scored) == 2:
            raise InputError("--legacy and --both are already scores. Leave out --corpus.")
        tables: dict[str, pd.DataFrame] = {}
        run: dict[str, Any] = {"inputs": {}, "dropped": {}, "notes": [], "verdict": "cannot_tell"}
        with record.timing("era"):
            _run_era_test(sides["legacy"].instrument, sides["both"].instrument, seed, scoring, tables, run)
        if corpus is None and not scored:
            if not tables:
                raise InputError(f"{run['era_finding']} For the seam test, name speeches with --corpus.")
            run["seam_finding"] = "Not run: name the speeches to score with --corpus."
            return Drift(tables, record.finish(**run)).commit(workspace)
        with work_folder(workspace, "drift") as work:
            for side in sides.values():
                if side.speeches is None and side.instrument is not None:
                    with record.timing("scoring"):
                        source = scored[0] if corpus is None else corpus
                        side.speeches = scores = _score(source, side.instrument, chosen, scoring, work)
                    if unscored := scores.run["dropped"].get("sentences outside --role"):
                        run["dropped"]["sentences by witnesses, staff or unknown speakers"] = unscored
            with record.timing("reading"):
                speeches = _paired(list(sides.values()), chosen, run)
            with record.timing("seam"):
                test = seam_test(speeches, seam, draws, seed)
            run |= {"seam_finding": seam_finding(test, seam), "verdict": verdict(test.seam)}
            tables |= {"seam": test.seam, "steps": test.steps, "means": test.means}
            return Drift(tables, record.finish(**run)).commit(workspace)


def _run_era_test(
    legacy: Instrument | None,
    both: Instrument | None,
    seed: int,
    scoring: dict[str, Any],
    tables: dict[str, pd.DataFrame],
    run: dict[str, Any],
) -> None:
    """Add the era test to `tables` and `run`, or the reason that it cannot be run."""
    if legacy is None or both is None:
        run["era_finding"] = "Not run: it needs the two instruments, and only their scores were found."
        return
    new_eras = _check_pair(legacy, both, run["notes"])
    run["instruments"] = {"legacy": legacy.ensemble.digest, "both": both.ensemble.digest}
    held, theirs = both["labels"].query("held_out"), legacy["labels"]
    seen, undated = seen_in_training(held, theirs[theirs["trained"]]), held["era"].isna().to_numpy()
    run["dropped"] |= {
        "held-out sentences whose words or speaker the legacy instrument was trained on": int(seen.sum()),
        "held-out sentences with no era": int((undated & ~seen).sum()),
    }
    held = held[~seen & ~undated]
    if held.empty:
        run["era_finding"] = (
            "The era test needs sentences that have an era and are held out from both instruments. Train "
            "them from one label file, with an era column and the same --holdout and --seed."
        )
        return
    own = held["text"].map(theirs[theirs["held_out"]].groupby("text")["score"].first()).astype(float)
    if (unscored := own.isna()).any():
        with _hardware(**scoring) as hardware:
            scores = legacy.ensemble.score(held["text"][unscored].tolist(), hardware)
        own[unscored] = scores.columns()["score"].to_numpy()
    tables["eras"] = era_test(
        held, pd.DataFrame({"legacy": own, "both": held["score"]}), both.run["coders"], seed
    )
    run["era_finding"] = era_finding(tables["eras"], new_eras)


def _check_pair(legacy: Instrument, both: Instrument, notes: list[str]) -> list[str]:
    """The eras that only `both` was trained on."""
    if legacy.ensemble.digest == both.ensemble.digest:
        raise InputError("--legacy and --both are one instrument. Train the first with --train-era legacy.")
    old, new = (set(one["labels"].query("trained")["era"].dropna()) for one in (legacy, both))
    if new < old:
        raise InputError(f"--legacy was trained on {listing(sorted(old))}, more eras than --both. Swap them.")
    if old and old == new:
        notes.append(
            f"Both instruments were trained on {listing(sorted(old))}, so neither test is about eras."
        )
    if differing := [name for name in RECIPE if legacy.settings.get(name) != both.settings.get(name)]:
        notes.append(
            f"The instruments differ in {listing(differing)} too, which both tests take for the labels."
        )
    return sorted(new - old)


def _score(
    source: Corpus, instrument: Instrument, chosen: Choice, options: dict[str, Any], work: Path
) -> Scores:
    """Members' speeches, scored into a folder that a second try finds."""
    corpus = open_corpus(source, None, "auto", (), ())
    head = (speeches := corpus.speeches or corpus.rows).head
    # A mistake is refused before hours of scoring, and not after.
    if not corpus.key:
        raise InputError(
            f"{corpus.name} does not say which speech each sentence is from. Add a column speech_id."
        )
    head.require(chosen.congress or "congress", "congress")
    members(head, chosen.speaker)
    chosen.where.stream(speeches, Counter(), "speeches")
    role = (
        ["member"] if corpus.speeches and corpus.key == ["hearing_id", "turn"] and head.find("role") else []
    )
    with _hardware(**options) as hardware:
        # The names count too, since two sheets of a workbook share its checksum.
        folder = work / digest([instrument.ensemble.identity, hardware.identity, *corpus.checksums.items()])
    if corpus.checksums:
        with suppress(InputError):  # They are absent or damaged.
            (scores := Scores.load(folder)).stored("speeches")
            return scores
    shutil.rmtree(folder, ignore_errors=True)
    return evidence_score(source, model=instrument, role=role, out=folder, **options)


@contextmanager
def _hardware(
    device: str, precision: str, jobs: int | None, scheduler: Scheduler | None
) -> Iterator[Hardware]:
    with cluster(scheduler):
        yield choose_hardware(device, precision, jobs)


def _paired(sides: list[_Side], chosen: Choice, run: dict[str, Any]) -> pd.DataFrame:
    results = [side.speeches if isinstance(side.speeches, Result) else None for side in sides]
    key: list[str] = next((result.run["speech_key"] for result in results if result), [])
    wanted = [*chosen.headers, *key]
    legacy, both = (
        speech_table(side.speeches, result, wanted) for side, result in zip(sides, results, strict=True)
    )
    speeches, dropped = pair_speeches(legacy, both, key, chosen)
    for table, result in zip((legacy, both), results, strict=True):
        run["inputs"] |= result.run["inputs"] if result else table.checksums
    run["dropped"] |= dropped
    return speeches
