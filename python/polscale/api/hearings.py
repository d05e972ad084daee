"""Hearing transcripts to attributed sentences."""

import hashlib
from contextlib import nullcontext
from pathlib import Path
from typing import Any

import pandas as pd

from polscale.api.help import with_help
from polscale.api.result import Result, RunRecord, open_workspace
from polscale.api.summary import format_dropped, format_table
from polscale.core.errors import InputError, flag, listing
from polscale.core.executor import Scheduler, check_shared, cluster, count_jobs
from polscale.core.formats import is_table
from polscale.core.formats.part import split_sheet
from polscale.core.options import settings_of
from polscale.core.progress import advancing, progress
from polscale.core.store import Workspace
from polscale.core.store.files import writing
from polscale.core.tables import PathLike, TableSource, as_paths, read_table
from polscale.hearings.batches import parse_sources
from polscale.hearings.collect import collect
from polscale.hearings.corrections import read_corrections
from polscale.hearings.own_speakers import ONLY_A_SURNAME
from polscale.hearings.own_turns import join_own_turns
from polscale.hearings.sources import find_sources
from polscale.hearings.tables import NO_MAJORITY, Counts
from polscale.hearings.transcript import Options
from polscale.members.download import download_members
from polscale.members.read import member_files, read_legislators


class Hearings(Result):
    """Parsed hearings: `hearings`, `turns`, `sentences`, `coverage`, `unresolved` and `sources`."""

    def summary(self) -> str:
        coverage, hearings = self["coverage"], self["hearings"]
        roles = ", ".join(
            f"{coverage[role].sum():,} {role}" for role in ("member", "witness", "staff", "unknown")
        )
        parts = [
            f"{len(hearings):,} hearings, {hearings['n_turns'].sum():,} turns, "
            f"{self.run['n_sentences']:,} sentences\nSpoken turns: {roles}",
            self._coverage(),
            self._unresolved(),
            self._problems(),
            format_dropped(self.run["dropped"]),
        ]
        if unsure := self.run.get("roster_check", {}).get(NO_MAJORITY):
            parts.append(
                f"The member files do not show who held the chamber on the days of {unsure:,} turns.\n"
                "Their minority status is the printed roster's, or missing. For newer files, run "
                "`polscale hearings members --refresh`."
            )
        if unused := self.run["unused_corrections"]:
            parts.append(
                f"Corrections that fit no turn, or no member sitting that day: row {listing(unused)}"
            )
        return "\n\n".join(filter(None, parts))

    def _coverage(self) -> str:
        counts = self["coverage"].drop(columns="chamber").groupby("congress").sum()
        possible = counts["member"] + counts["unknown"]
        table = pd.DataFrame({"turns": counts["turns"], "member or unknown": possible})
        table["% with id"] = 100 * counts["identified"] / possible
        table["% with minority status"] = 100 * counts["with_minority"] / possible
        hint = "" if self.settings["members"] else "\nPass --members for ids, parties and seniority."
        return f"Coverage\n{format_table(table.reset_index(), 1)}{hint}" if len(table) else ""

    def _unresolved(self) -> str:
        counts = self["unresolved"].groupby(["speaker_label", "reason"])["turns"].sum().nlargest(8)
        title = (
            "Commonest unresolved labels (all are in the unresolved table; settle them with --corrections)"
        )
        hint = "\nIf the table holds no witnesses, pass --all-members. Otherwise give it a role column."
        hint *= bool((self["unresolved"]["reason"] == ONLY_A_SURNAME).any())
        return f"{title}\n{format_table(counts.reset_index())}{hint}" if len(counts) else ""

    def _problems(self) -> str:
        if "sources" not in self.tables:
            return ""
        files = self["sources"]
        bad = files[files["problem"].notna() & (files["status"] != "skipped")]
        lines = [
            f"  {file}: {problem}" for file, problem in zip(bad["file"][:10], bad["problem"], strict=False)
        ]
        if lines:
            lines.insert(0, f"Problems with {len(bad):,} of the files (all are in the sources table)")
        if silent := (files["status"] == "no speech").sum():
            lines.append(f"No speech is printed in {silent:,} of the hearings.")
        return "\n".join(lines)


@with_help()
def hearings_parse(
    source: TableSource,
    *,
    out: PathLike | None = None,
    overwrite: bool = False,
    members: PathLike | None = None,
    corrections: TableSource | None = None,
    prepared: bool = False,
    speaker: str | None = None,
    date: str | None = None,
    text: str | None = None,
    hearing: str | None = None,
    all_members: bool = False,
    jobs: int | None = None,
    scheduler: Scheduler | None = None,
) -> Hearings:
    """Turn GPO hearing transcripts into tables of hearings, attributed turns and sentences.

    An interrupted run resumes where it stopped.

    Args:
        source: Transcripts (.htm or .txt, gzipped or not), folders or zips of them; or a table of turns
            with a speaker, a date and a text.
        out: The folder for the result. With one, turns are written as they come and not held in memory.
        members: A folder of congress-legislators files and Voteview's member table, or one such file.
            `polscale hearings members` downloads them. Without it, only the printed rosters are used.
        corrections: A table that says who a speaker_label is, by bioguide_id or role, everywhere or in one
            congress, hearing_id or turn.
        prepared: Keep prepared statements too, as turns marked in the column `prepared`.
        speaker: In a table of turns, the column of speakers (default: speaker).
        date: In a table of turns, the column of dates (default: date).
        text: In a table of turns, the column of texts (default: text).
        hearing: In a table of turns, the column of hearing ids (default: hearing_id, or else the date).
        all_members: In a table of turns, take every speaker with no role for a member, as in floor debate.
    """
    record = RunRecord(settings_of(locals()))
    if corrections is not None and not as_paths(corrections):
        record.settings["corrections"] = "a data frame"
    columns = {"speaker": speaker, "date": date, "text": text, "hearing": hearing}
    workers, paths = count_jobs(jobs), _transcript_paths(source)
    if paths and (
        given := [name for name, value in (columns | {"all_members": all_members}).items() if value]
    ):
        raise InputError(f"{flag(given[0])} is for a table of turns, and the input is transcripts.")
    with open_workspace(out, overwrite, source, members, corrections) as workspace:
        inputs = member_files(members) if members is not None else {}
        files = tuple((str(Path(name).absolute()), checksum) for name, checksum in inputs.items())
        legislators, fixes = read_legislators(files), {}
        if corrections is not None:
            table = read_table(corrections)
            fixes, inputs = read_corrections(table, legislators), inputs | table.checksums
        tables: dict[str, Any]
        if paths:
            with cluster(scheduler):
                tables, counts = _parse_transcripts(
                    paths, Options(files, fixes, prepared), workspace, workers
                )
            digest = hashlib.sha256("".join(tables["sources"]["sha256"].dropna()).encode())
            inputs = inputs | {listing(paths, 3): digest.hexdigest()}
        else:
            table = read_table(source)
            tables, counts = join_own_turns(table, columns, all_members, legislators, fixes)
            inputs = inputs | table.checksums
        if legislators.skipped:
            counts.dropped["rows of the member files with no id, name or seat"] = legislators.skipped
        rows = {item.row for items in fixes.values() for item in items}
        run = record.finish(
            inputs=inputs,
            dropped=dict(counts.dropped.most_common()),
            unused_corrections=sorted(rows.difference(counts.corrections_used)),
            n_sentences=counts.n_sentences,
            roster_check=dict(counts.roster_check),
        )
        return Hearings(tables, run).commit(workspace)


def hearings_members(
    *, folder: PathLike | None = None, refresh: bool = False, mirror: str | None = None
) -> Path:
    """Download the member files, and give the folder to pass as --members.

    Args:
        folder: Where to keep them (default: your cache folder).
        refresh: Download them again, even if they are there.
        mirror: An address that serves the same three files, in place of their publishers.
    """
    return download_members(Path(folder).expanduser() if folder else None, mirror, refresh)


def _transcript_paths(source: TableSource) -> list[Path]:
    """The paths of the transcripts, or none if the input is a table of turns."""
    paths = as_paths(source) or []
    tables = [path for path in paths if is_table(split_sheet(path)[0])]
    if 0 < len(tables) < len(paths):
        raise InputError(f"{tables[0]} is a table and the other inputs are not. Parse them in separate runs.")
    return [] if tables else paths


def _parse_transcripts(
    paths: list[Path], options: Options, workspace: Workspace | None, workers: int
) -> tuple[dict[str, pd.DataFrame | Path], Counts]:
    sources, skipped = find_sources(paths)
    # Each batch checks its own transcripts, so that a change to one costs only that batch.
    identity = options.member_files, list(options.corrections.items()), options.prepared
    checkpoints = workspace.checkpoints("hearings", *identity) if workspace else None
    # A shell's `*` may name thousands of files, and asking about each would take minutes.
    samples = [*paths[:: len(paths) // 10 + 1], paths[-1]]
    check_shared(*samples, *(Path(name) for name, _ in options.member_files), *filter(None, [checkpoints]))
    with progress("Parsing", len(sources)) as advance, writing(workspace.out) if workspace else nullcontext():
        transcripts = advancing(parse_sources(sources, options, checkpoints, workers), advance)
        return collect(transcripts, skipped, workspace.scratch() if workspace else None)
