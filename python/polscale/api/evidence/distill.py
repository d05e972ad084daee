"""`polscale evidence distill`."""

import heapq
from collections.abc import Sequence

from polscale.api.evidence.inputs import Corpus, as_result, open_corpus
from polscale.api.evidence.instrument import Instrument, evaluate
from polscale.api.evidence.options import EVIDENCE_HELP, keep_files, model_names, work_folder
from polscale.api.help import with_help
from polscale.api.result import RunRecord, open_workspace
from polscale.core.errors import check_range
from polscale.core.executor import Scheduler, check_shared, cluster
from polscale.core.options import settings_of
from polscale.core.progress import log
from polscale.core.tables import PathLike
from polscale.evidence.distillation import (
    FEWEST_SENTENCES,
    MOST_SENTENCES,
    draw_speeches,
    fidelity,
    hold_out_unseen,
)
from polscale.evidence.ensemble import train_members
from polscale.evidence.fits import check_encoders
from polscale.evidence.hardware import Precision, choose_hardware
from polscale.evidence.recipe import SMALL_ENCODER, Grid, Recipe
from polscale.evidence.source import Unit


@with_help(EVIDENCE_HELP)
def evidence_distill(
    source: Corpus,
    *,
    model: PathLike | Instrument,
    out: PathLike | None = None,
    overwrite: bool = False,
    size: int = 20_000,
    holdout: float = 0.2,
    student: str = SMALL_ENCODER,
    text: str | None = None,
    unit: Unit = "auto",
    speech: Sequence[str] = (),
    role: Sequence[str] = (),
    where: Sequence[str] | None = None,
    epochs: int = 4,
    learning_rate: float | None = None,
    batch_size: int = 16,
    max_length: int = 512,
    seed: int = 0,
    device: str = "auto",
    precision: Precision = "auto",
    jobs: int | None = None,
    scheduler: Scheduler | None = None,
) -> Instrument:
    """Teach one small encoder an instrument's scores on your corpus. The result is a much faster instrument.

    If the run is interrupted, the same command resumes it.

    Args:
        source: Parsed hearings, or a table of sentences or of speeches. Given this instrument's scores
            instead, it does not score them again.
        model: The instrument to learn from.
        size: Sentences for the instrument to score, drawn as whole speeches.
        holdout: The share of them, in whole hearings or speeches, on which the student is tested.
        student: The small encoder: a Hugging Face name or a folder.
        epochs: Passes over the sentences.
        seed: The seed of the draw, the split and the student.
    """
    record = RunRecord(settings_of(dict(locals())))
    recipe = Recipe(epochs, learning_rate, batch_size, max_length)
    grid = Grid((*model_names(student),), ("none",), 1)
    check_range(FEWEST_SENTENCES, MOST_SENTENCES, size=size)
    check_range(0.01, 0.9, holdout=holdout)
    check_range(0, seed=seed)
    teacher = Instrument.load(model)
    ensemble = teacher.ensemble
    record.settings["model"] = ensemble.folder.parent
    with open_workspace(out, overwrite, source, model, *grid.encoders) as workspace:
        earlier = as_result(source)
        scored = earlier is not None and earlier.run.get("instrument", {}).get("digest") == ensemble.digest
        corpus = open_corpus(source, text, unit, speech, role, where)
        sentences = draw_speeches(corpus, size, seed, scored)
        held, held_out_by = hold_out_unseen(sentences, holdout, seed)
        texts = sentences["text"].tolist()
        with cluster(scheduler), work_folder(workspace, "distill") as work:
            hardware = choose_hardware(device, precision, jobs)
            check_shared(ensemble.folder, work)
            if not scored:
                check_encoders(grid.encoders, heapq.nlargest(batch_size, texts, key=len), recipe, hardware)
                log.info(f"Scoring {len(texts):,} sentences with the instrument's {len(ensemble)} members.")
                with record.timing("teacher"):
                    sentences["score"] = ensemble.score(texts, hardware, work, "Scoring").columns()["score"]
            taught = sentences[~held].drop_duplicates("text")
            with record.timing("training"):
                lessons = taught["text"].tolist(), taught["score"].to_numpy()
                members = train_members(grid, *lessons, recipe, hardware, seed, work)
            with record.timing("evaluation"):
                answers = members.score(sentences["text"][held].tolist(), hardware, work).probabilities[:, 0]
                tables = evaluate(members, teacher["labels"], hardware, seed, work)
            tables["agreement"] = teacher["agreement"]
            tables["fidelity"] = fidelity(sentences[held].assign(student=answers))
            run = record.finish(
                inputs=corpus.checksums,
                dropped={
                    "repeats of a sentence already taught": int((~held).sum()) - len(taught),
                    **corpus.dropped,
                },
                teacher={"digest": ensemble.digest, "members": len(ensemble), "settings": teacher.settings},
                coders=teacher.run["coders"],
                disagreements=teacher.run["disagreements"],
                n_taught=len(taught),
                held_out_by=held_out_by,
                **hardware.record(),
            )
            return keep_files(Instrument(tables, run, {"members": members.folder}), workspace)
