"""Scoring a corpus shard by shard, into Parquet parts of sentence scores and speech means."""

import shutil
from collections import Counter
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from itertools import islice
from pathlib import Path

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from polscale.core.batches import regroup
from polscale.core.checkpoints import digest, recall, remember
from polscale.core.progress import log, progress
from polscale.core.store import read_stored, write_table
from polscale.evidence.hardware import Hardware
from polscale.evidence.members import Members, MemberScores, ScoringTask, distinct
from polscale.evidence.source import Source
from polscale.evidence.speeches import SpeechMeans
from polscale.evidence.tasks import run_all
from polscale.evidence.texts import SCORE_COLUMNS, clear_of

# Every member is loaded again for each shard, so a shard must keep one busy for far longer than that takes.
CPU_SHARD, GPU_SHARD = 25_000, 500_000
SPEECHES_PER_PART = 20_000


@dataclass
class Tally:
    """What a run wrote, and its counts."""

    tables: dict[str, Path]
    n_sentences: int = 0
    n_truncated: int = 0
    n_speeches: int = 0
    score_sum: float = 0
    dropped: Counter[str] = field(default_factory=Counter)


@dataclass(frozen=True)
class Shard:
    """Rows of the corpus, set aside in a file. `key` stands for all that their scores depend on."""

    file: Path
    key: str
    n_sentences: int
    n_distinct: int


def score_corpus(
    source: Source, members: Members, hardware: Hardware, shard_size: int | None, work: Path, scratch: Path
) -> Tally:
    """Write the tables under `scratch`. Shards and members that an earlier run left in `work` are kept."""
    size = shard_size or (GPU_SHARD if hardware.gpu else CPU_SHARD)
    shards = list(_set_aside(source, size, [members.identity, hardware.identity], scratch))
    if not (total := sum(shard.n_sentences for shard in shards)):
        raise source.nothing_found()
    # Read now, since the input may be saved again in the hours that scoring takes.
    speeches = list(_set_speeches_aside(source, scratch))
    log.info(
        f"Scoring {total:,} sentences with {len(members)} member{'s' * (len(members) > 1)} ({hardware})."
    )
    tally, means = Tally({"scores": scratch / "scores"}), SpeechMeans(source)
    scored = (_with_scores(*shard, means) for shard in _score(shards, source, members, hardware, work))
    for part in _write_parts(scored, tally.tables["scores"]):
        tally.n_sentences += len(part) - part["score"].null_count
        tally.n_truncated += pc.sum(part["truncated"]).as_py()
        tally.score_sum += pc.sum(part["score"]).as_py() or 0
        tally.dropped["rows with no text, which have no score"] += part["score"].null_count
        if total > len(part):
            log.info(f"Scored {tally.n_sentences:,} of {total:,} sentences")
    tally.dropped.update(source.dropped)
    if source.key:
        tally.tables["speeches"] = scratch / "speeches"
        parts = regroup(means.tables(map(_take_back, speeches)), SPEECHES_PER_PART)
        for part in _write_parts(parts, tally.tables["speeches"]):
            tally.n_speeches += len(part) - part["score"].null_count
            tally.dropped["speeches with no sentence, which have no mean"] += part["score"].null_count
        tally.dropped["sentences with no speech id, which are in no mean"] += means.n_unplaced
        if not tally.tables["speeches"].exists():
            del tally.tables["speeches"]
    return tally


def _set_aside(source: Source, size: int, identity: list[str], scratch: Path) -> Iterator[Shard]:
    """Read and split the corpus once. However many shards a cluster has in hand, none waits in memory."""
    for number, rows in enumerate(regroup(source.sentences(), size)):
        texts, file = source.texts(rows).dropna(), scratch / f"shard-{number}.parquet"
        write_table(rows, file)
        yield Shard(file, digest([*identity, *texts.tolist()]), len(texts), texts.nunique())


def _set_speeches_aside(source: Source, scratch: Path) -> Iterator[Path]:
    rows = source.speech_rows() if source.has_speech_rows else ()
    for number, part in enumerate(regroup(rows, SPEECHES_PER_PART)):
        write_table(part, file := scratch / f"speeches-{number}.parquet")
        yield file


def _take_back(file: Path) -> pa.Table:
    rows = read_stored(file)
    file.unlink()
    return rows


def _score(
    shards: list[Shard], source: Source, members: Members, hardware: Hardware, work: Path
) -> Iterator[tuple[pa.Table, pd.Series, np.ndarray]]:
    """Each shard's rows, their texts, and the SCORE_COLUMNS of those that have one."""
    missing = {shard.key: shard for shard in reversed(shards) if recall(work, [shard.key]) is None}
    todo = [shard for shard in shards if missing.get(shard.key) is shard]  # Of equal shards, the first.
    if done := sum(shard.key not in missing for shard in shards):
        log.info(f"Resuming: {done:,} of {len(shards):,} shards are already scored.")
    teams = members.teams(len(todo))

    def tasks() -> Iterator[ScoringTask]:
        for shard in todo:
            sentences = distinct(source.texts(read_stored(shard.file)).dropna())[1]
            (work / shard.key).mkdir(exist_ok=True)
            yield from (ScoringTask(team, sentences, work / shard.key) for team in teams)

    with progress("Scoring", sum(shard.n_distinct for shard in todo) * len(members)) as advance:
        results = run_all(tasks(), hardware, advance)
        for shard in shards:
            rows = read_stored(shard.file)
            texts = source.texts(rows)
            if (values := recall(work, [shard.key])) is None:
                scores = MemberScores.join(islice(results, len(teams)), distinct(texts.dropna())[0])
                remember(work, [shard.key], values := scores.columns().to_numpy(float))
            shutil.rmtree(work / shard.key, ignore_errors=True)
            shard.file.unlink()
            yield rows, texts, values


def _with_scores(shard: pa.Table, texts: pd.Series, scores: np.ndarray, means: SpeechMeans) -> pa.Table:
    values = np.full((len(texts), len(SCORE_COLUMNS)), np.nan)
    values[texts.notna()] = scores
    score, spread, truncated = values.T
    means.add(shard, score, texts)
    shard = shard.rename_columns(clear_of(shard.schema.names, SCORE_COLUMNS))
    for name, column in zip(SCORE_COLUMNS, (score, spread, truncated == 1), strict=True):
        shard = shard.append_column(name, pa.array(column, from_pandas=True))
    return shard


def _write_parts(tables: Iterable[pa.Table], folder: Path) -> Iterator[pa.Table]:
    for number, table in enumerate(tables):
        write_table(table, folder / f"part-{number:06}.parquet")
        yield table
