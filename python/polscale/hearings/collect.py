"""Gathering parsed files into tables, without holding their turns in memory."""

from collections import Counter
from collections.abc import Iterable
from contextlib import closing
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.parquet as pq

from polscale.core.errors import InputError
from polscale.core.tables import to_frame
from polscale.hearings.tables import FILES, HEARINGS, SENTENCES, TURNS, Counts
from polscale.hearings.transcript import Parsed

# However few rows a table has, holding it takes some 20 kB.
ROW_GROUP_BYTES, TABLE_BYTES = 8_000_000, 20_000


class TableSink:
    """Rows on their way to a Parquet file or, with no path, to a data frame."""

    def __init__(self, schema: pa.Schema, path: Path | None) -> None:
        self._schema, self._path = schema, path
        labels = [name for name in schema.names if name != "text"]
        options = {"compression": "zstd", "use_dictionary": labels, "write_statistics": labels}
        self._writer = pq.ParquetWriter(path, schema, **options) if path else None
        self._held, self._bytes = [schema.empty_table()], 0

    def add(self, rows: pa.Table) -> None:
        self._held.append(rows)
        self._bytes += rows["text"].nbytes + TABLE_BYTES
        if self._writer and self._bytes > ROW_GROUP_BYTES:
            self._writer.write_table(pa.concat_tables(self._held))
            self._held, self._bytes = [self._schema.empty_table()], 0

    def finish(self) -> pd.DataFrame | Path:
        rows = pa.concat_tables(self._held)
        if not (self._writer and self._path):
            return to_frame(rows)
        self._writer.write_table(rows)
        return self._path

    def close(self) -> None:
        if self._writer:
            writer, self._writer = self._writer, None
            try:
                writer.close()
            finally:
                writer.is_open = False  # Or after a failed write it tries again when collected, noisily.


class Tally:
    """Counts of turns by Congress and role, and of the labels that got no one."""

    def __init__(self) -> None:
        self._coverage: dict[tuple[Any, Any], Counter[str]] = {}
        self._unresolved: Counter[tuple[Any, ...]] = Counter()

    def add(self, turns: pa.Table) -> None:
        keys = ["congress", "chamber", "role", "bioguide_id", "minority", "reason", "hearing_id"]
        keys += ["speaker_label", "prepared"]
        numbered = turns.select(keys).append_column("row", pa.array(np.arange(len(turns))))
        groups = numbered.group_by(keys, use_threads=False).aggregate([("row", "count"), ("row", "min")])
        columns = groups.sort_by("row_min").select([*keys, "row_count"]).columns
        rows = zip(*(column.to_pylist() for column in columns), strict=True)
        for congress, chamber, role, key, minority, reason, hearing, label, prepared, count in rows:
            if not prepared:
                counts = self._coverage.setdefault((congress, chamber), Counter())
                counts.update({"turns": count, role: count})
                counts.update(identified=count * bool(key), with_minority=count * (minority is not None))
            if reason:
                self._unresolved[hearing, congress, label, reason] += count

    def tables(self) -> dict[str, pd.DataFrame]:
        counted = ["turns", "member", "witness", "staff", "unknown", "identified", "with_minority"]
        rows = [(*key, *(counts[name] for name in counted)) for key, counts in self._coverage.items()]
        coverage = pd.DataFrame(rows, columns=["congress", "chamber", *counted])
        coverage = coverage.astype(dict.fromkeys(counted, "int64"))
        coverage["coverage"] = coverage["identified"] / (coverage["member"] + coverage["unknown"])
        unresolved = pd.DataFrame(
            [(*key, count) for key, count in self._unresolved.most_common()],
            columns=["hearing_id", "congress", "speaker_label", "reason", "turns"],
        )
        kinds = {"congress": "Int64"}
        coverage = coverage.astype(kinds).sort_values(["congress", "chamber"], ignore_index=True)
        return {"coverage": coverage, "unresolved": unresolved.astype(kinds | {"turns": "int64"})}


def collect(
    transcripts: Iterable[Parsed], skipped: list[str], folder: Path | None
) -> tuple[dict[str, pd.DataFrame | Path], Counts]:
    """The result's tables. Turns and sentences are files in `folder`, if there is one."""
    catalogue, tally = _Catalogue(), Tally()
    with (
        closing(TableSink(TURNS, folder and folder / "turns.parquet")) as turns,
        closing(TableSink(SENTENCES, folder and folder / "sentences.parquet")) as sentences,
    ):
        for parsed in filter(catalogue.admit, transcripts):
            turns.add(parsed.turns)
            sentences.add(parsed.sentences)
            tally.add(parsed.turns)
        if not catalogue.hearings:
            file, problem = (catalogue.files[0][name] for name in ("file", "problem"))
            raise InputError(f"No file could be parsed as a GPO hearing transcript. {file}: {problem}.")
        for name in skipped:
            catalogue.skip(name)
        tables = {
            "hearings": to_frame(pa.Table.from_pylist(list(catalogue.hearings.values()), HEARINGS)),
            "turns": turns.finish(),
            "sentences": sentences.finish(),
            **tally.tables(),
            "sources": to_frame(pa.Table.from_pylist(catalogue.files, FILES)),
        }
    return tables, catalogue.counts


class _Catalogue:
    """The rows of `hearings` and `sources`."""

    def __init__(self) -> None:
        self.hearings: dict[str, dict[str, Any]] = {}
        self.files: list[dict[str, Any]] = []
        self.counts = Counts()
        self._ids: dict[str, str] = {}

    def skip(self, name: str) -> None:
        self.files.append({"file": name, "status": "skipped", "problem": "it is not .htm, .html or .txt"})
        self.counts.dropped["files of other kinds"] += 1

    def admit(self, parsed: Parsed) -> bool:
        """Whether a file holds a hearing not seen before, which then gets an id of its own."""
        row = {"file": parsed.file, "problem": parsed.problem, "sha256": next(iter(parsed.checksums), None)}
        self.files.append(row)
        if parsed.hearing is None:
            row["status"] = "failed"
            self.counts.dropped["files that could not be parsed"] += 1
            return False
        if parsed.fingerprint in self._ids:
            row |= {"status": "duplicate", "hearing_id": self._ids[parsed.fingerprint]}
            self.counts.dropped["files that repeat another"] += 1
            return False
        if (key := parsed.hearing["hearing_id"]) in self.hearings:
            key = f"{key}-{parsed.fingerprint[:6]}"  # Errata and further volumes can share a jacket number.
            parsed.turns, parsed.sentences = (
                table.set_column(0, "hearing_id", pa.array([key] * len(table), pa.large_string()))
                for table in (parsed.turns, parsed.sentences)
            )
        row |= {"status": "parsed" if parsed.hearing["n_sittings"] else "no speech", "hearing_id": key}
        self._ids[parsed.fingerprint], self.hearings[key] = key, parsed.hearing | {"hearing_id": key}
        self.counts.add(parsed.counts)
        return True
