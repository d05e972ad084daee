"""Transcripts a batch at a time: what a worker is given, and what an interrupted run keeps."""

import json
from collections.abc import Iterator
from datetime import date
from functools import partial
from pathlib import Path

import pyarrow as pa

from polscale.core.checkpoints import digest
from polscale.core.executor import run_tasks
from polscale.core.store import to_json, whole_file
from polscale.hearings.sources import Source, checksums_of
from polscale.hearings.tables import Counts
from polscale.hearings.transcript import Options, Parsed, parse_source

# About half a second of work.
BATCH_FILES = 32
# Starting a worker and giving it the member files takes as long as parsing this many transcripts.
FILES_PER_WORKER = 100


def parse_sources(
    sources: list[Source], options: Options, checkpoints: Path | None, workers: int
) -> Iterator[Parsed]:
    """Each transcript's rows, in order. Batches wait in `checkpoints` however far ahead the workers run."""
    batches = [sources[start : start + BATCH_FILES] for start in range(0, len(sources), BATCH_FILES)]
    workers = min(workers, len(sources) // FILES_PER_WORKER + 1)
    for batch in run_tasks(partial(_parse_batch, options, checkpoints), batches, workers):
        yield from _load(batch) if isinstance(batch, Path) else batch


def _parse_batch(options: Options, checkpoints: Path | None, sources: list[Source]) -> list[Parsed] | Path:
    path = checkpoints and checkpoints / f"{digest(source.name for source in sources)}.arrows"
    if path and path.exists() and [old.checksums for old in _load(path)] == list(map(checksums_of, sources)):
        return path
    batch = [parse_source(source, options) for source in sources]
    if path is None or not any(parsed.hearing for parsed in batch):
        return batch
    _save(batch, path)
    return path


def _save(batch: list[Parsed], path: Path) -> None:
    """Three Arrow streams in one file: a line of JSON for each transcript, the turns, and the sentences."""
    facts = [
        vars(parsed) | {"counts": vars(parsed.counts), "turns": None, "sentences": None} for parsed in batch
    ]
    tables = (
        pa.table({"facts": list(map(to_json, facts))}),
        pa.concat_tables(parsed.turns for parsed in batch),
        pa.concat_tables(parsed.sentences for parsed in batch),
    )
    options = pa.ipc.IpcWriteOptions(compression="lz4", use_threads=False)
    with whole_file(path) as unfinished, pa.OSFile(str(unfinished), "wb") as file:
        for table in tables:
            with pa.ipc.new_stream(file, table.schema, options=options) as stream:
                stream.write_table(table.combine_chunks())


def _load(path: Path) -> Iterator[Parsed]:
    options = pa.ipc.IpcReadOptions(use_threads=False)
    with pa.OSFile(str(path)) as file:
        facts, turns, sentences = (pa.ipc.open_stream(file, options=options).read_all() for _ in range(3))
    for line in facts["facts"].to_pylist():
        parsed = Parsed(**(saved := json.loads(line)))
        parsed.counts = Counts(**saved["counts"])
        n_turns, n_sentences = parsed.hearing["n_turns"] if parsed.hearing else 0, parsed.counts.n_sentences
        parsed.turns, turns = turns.slice(0, n_turns), turns.slice(n_turns)
        parsed.sentences, sentences = sentences.slice(0, n_sentences), sentences.slice(n_sentences)
        if parsed.hearing and parsed.hearing["date"]:
            parsed.hearing["date"] = date.fromisoformat(parsed.hearing["date"])
        yield parsed
