"""`polscale evidence score`."""

from collections.abc import Sequence

from polscale.api.evidence.inputs import Corpus, open_corpus
from polscale.api.evidence.instrument import Instrument
from polscale.api.evidence.options import EVIDENCE_HELP, work_folder
from polscale.api.help import with_help
from polscale.api.result import Result, RunRecord, open_workspace
from polscale.api.summary import format_dropped
from polscale.core.errors import check_range
from polscale.core.executor import Scheduler, check_shared, cluster
from polscale.core.options import settings_of
from polscale.core.tables import PathLike
from polscale.evidence.hardware import Precision, choose_hardware
from polscale.evidence.scoring import score_corpus
from polscale.evidence.source import Unit
from polscale.evidence.texts import SCORE_COLUMNS, clear_of


class Scores(Result):
    """Tables `scores`, a row for each sentence, and `speeches`, where sentences belong to speeches."""

    def summary(self) -> str:
        run = self.run
        speeches = f" in {run['n_speeches']:,} speeches" if run["n_speeches"] else ""
        members = run["instrument"]["members"]
        lines = [
            f"{run['n_sentences']:,} sentences{speeches}, scored by {members} member{'s' * (members > 1)}",
            f"Mean score {run['mean_score']:.3f} (an index, not the share of sentences that are a yes)",
        ]
        if cut := run["n_truncated"]:
            lines.append(f"{cut:,} longer than a model reads, and scored on their start: see `truncated`")
        if not speeches:
            lines.append("For speech means, name the column that identifies a speech with --speech.")
        return "\n".join([*lines, "", format_dropped(run["dropped"])])


@with_help(EVIDENCE_HELP)
def evidence_score(
    source: Corpus,
    *,
    model: PathLike | Instrument,
    out: PathLike | None = None,
    overwrite: bool = False,
    text: str | None = None,
    unit: Unit = "auto",
    speech: Sequence[str] = (),
    role: Sequence[str] = (),
    where: Sequence[str] | None = None,
    shard_size: int | None = None,
    device: str = "auto",
    precision: Precision = "auto",
    jobs: int | None = None,
    scheduler: Scheduler | None = None,
) -> Scores:
    """Score sentences with an instrument, and average them by speech.

    The corpus is streamed. If the run is interrupted, the same command resumes it.

    Args:
        source: Parsed hearings, or a table of sentences or of speeches.
        model: The instrument, from `evidence train` or `evidence distill`.
        shard_size: Sentences held in memory at a time (default: 25,000, or 500,000 on a GPU).
    """
    record = RunRecord(settings_of(dict(locals())))
    check_range(1, shard_size=1 if shard_size is None else shard_size)
    with open_workspace(out, overwrite, source, model) as workspace:
        members = Instrument.load(model).ensemble
        record.settings["model"] = members.folder.parent
        corpus = open_corpus(source, text, unit, speech, role, where)
        with cluster(scheduler), work_folder(workspace, "score") as work, work_folder(workspace) as scratch:
            hardware = choose_hardware(device, precision, jobs)
            check_shared(members.folder, work)
            with record.timing("scoring"):
                tally = score_corpus(corpus, members, hardware, shard_size, work, scratch)
            run = record.finish(
                inputs=corpus.checksums,
                dropped=tally.dropped,
                instrument={"digest": members.digest, "members": len(members)},
                text=clear_of([corpus.text], SCORE_COLUMNS).get(corpus.text, corpus.text),
                speech_key=corpus.key,
                n_sentences=tally.n_sentences,
                n_speeches=tally.n_speeches,
                n_truncated=tally.n_truncated,
                mean_score=tally.score_sum / tally.n_sentences,
                **hardware.record(),
            )
            scores = Scores(tally.tables, run)
            if workspace is None:  # The work folder is about to go.
                return Scores({name: scores[name] for name in scores.tables}, run)
            return scores.commit(workspace)
