"""An instrument's saved members, and their scores for a list of sentences."""

from collections.abc import Iterable, Mapping, Sequence
from contextlib import nullcontext
from dataclasses import dataclass, field
from functools import cache, cached_property
from pathlib import Path
from typing import NamedTuple, Self

import numpy as np
import pandas as pd

from polscale.core.checkpoints import digest, recall, remember
from polscale.core.errors import InputError
from polscale.core.executor import on_cluster
from polscale.core.progress import progress
from polscale.core.tables import checksum
from polscale.evidence.hardware import Hardware
from polscale.evidence.tasks import Advance, run_all, unwatched

WEIGHTS = "model.safetensors"
# Hidden, so that it stays out of the finished instrument.
SEAL = ".seal"
# Until a cluster has this many tasks, each member of each shard is one.
ENOUGH_TASKS = 256


class Member(NamedTuple):
    folder: Path
    max_length: int
    identity: str
    modified: int  # when its weights were written


@dataclass(frozen=True)
class MemberScores:
    probabilities: np.ndarray  # sentences x members
    truncated: np.ndarray  # whether any member saw only the start of the sentence

    @classmethod
    def join(cls, parts: Iterable["MemberScores"], rows: np.ndarray) -> Self:
        """Several teams' scores side by side, at these rows."""
        parts = list(parts)
        truncated = np.any([part.truncated for part in parts], axis=0)
        return cls(np.hstack([part.probabilities for part in parts])[rows], truncated[rows])

    def columns(self) -> pd.DataFrame:
        """The mean and the members' standard deviation, which one member does not have."""
        values = self.probabilities
        spread = values.std(axis=1, ddof=1, dtype=np.float64) if values.shape[1] > 1 else np.nan
        mean = values.mean(axis=1, dtype=np.float64)
        return pd.DataFrame({"score": mean, "score_sd": spread, "truncated": self.truncated})


@dataclass(frozen=True)
class ScoringTask:
    """Members of one encoder score distinct sentences, with one model in memory at a time."""

    team: list[Member]
    sentences: list[str]
    checkpoints: Path | None

    @property
    def size(self) -> int:
        return len(self.team) * len(self.sentences)

    def run(self, hardware: Hardware, advance: Advance) -> MemberScores:
        from polscale.evidence import encoders, inference, saved

        @cache
        def tokens() -> encoders.Tokens:
            tokeniser = saved.load_member_tokeniser(self.team[0].folder)
            return encoders.tokenise(tokeniser, self.sentences, self.team[0].max_length)

        def score(member: Member) -> np.ndarray:
            model = inference.freeze(saved.load_member(member.folder, hardware), hardware)
            if (member.folder / WEIGHTS).stat().st_mtime_ns != member.modified:
                raise InputError(f"{member.folder} was replaced while it was scoring. Run the command again.")
            return np.array([inference.probabilities(model, tokens(), hardware, advance), tokens().truncated])

        text, results = digest(self.sentences), []
        for member in self.team:
            key = [text, member.identity, hardware.identity]
            if (values := recall(self.checkpoints, key)) is None:
                values = score(member)
                # A worker may outlast its command, and must not bring that command's folder back.
                if self.checkpoints and self.checkpoints.is_dir():
                    remember(self.checkpoints, key, values)
            else:
                advance(len(self.sentences))
            results.append(values)
        return MemberScores(np.column_stack([values[0] for values in results]), results[0][1] == 1)


@dataclass(frozen=True)
class Members:
    """`table` has a row for each member, and `folder` a model under each one's name.

    `known` has the checksums of files that have just been read, which need not be read again.
    """

    table: pd.DataFrame
    folder: Path
    known: Mapping[Path, str] = field(default_factory=dict)

    def __len__(self) -> int:
        return len(self.table)

    @property
    def digest(self) -> str:
        """The name of these weights, by which results say what scored them."""
        return digest(self.table["sha256"].tolist())

    @property
    def identity(self) -> str:
        """Changes with anything that the scores depend on, configs and tokenisers included."""
        return digest(member.identity for group in self.by_encoder for member in group)

    @cached_property
    def by_encoder(self) -> list[list[Member]]:
        """The members in order, once their weights are checked, in runs that share a tokeniser."""
        runs = (self.table["encoder"] != self.table["encoder"].shift()).cumsum()
        return [
            [self._checked(row.member, row.sha256, int(row.max_length)) for row in run.itertuples()]
            for _, run in self.table.groupby(runs.to_numpy())
        ]

    def teams(self, shards: int) -> list[list[Member]]:
        """The members of each of a shard's tasks. A larger team tokenises less, and scores the same."""
        size = max(1, shards * len(self) // ENOUGH_TASKS) if on_cluster() else len(self)
        return [run[start : start + size] for run in self.by_encoder for start in range(0, len(run), size)]

    def score(
        self,
        texts: Sequence[str],
        hardware: Hardware,
        checkpoints: Path | None = None,
        bar: str | None = None,
    ) -> MemberScores:
        """Score each distinct text once. `bar` is the title of a progress bar."""
        rows, sentences = distinct(pd.Series(texts, dtype="str"))
        if not sentences:
            return MemberScores(np.empty((0, len(self)), np.float32), np.empty(0, bool))
        tasks = [ScoringTask(team, sentences, checkpoints) for team in self.teams(1)]
        with progress(bar, len(sentences) * len(self)) if bar else nullcontext(unwatched) as advance:
            return MemberScores.join(run_all(tasks, hardware, advance), rows)

    def _checked(self, name: str, sha256: str, max_length: int) -> Member:
        folder = self.folder.absolute() / name
        if name == ".." or name != Path(name).name or not folder.is_dir():
            raise InputError(f'The instrument names a member "{name}", which is not in {self.folder}.')
        files = fingerprints(folder, self.known)
        if files.get(WEIGHTS) != sha256:
            raise InputError(f"{folder / WEIGHTS} is missing or has changed. Copy or train it again.")
        identity = digest([max_length, *files.items()])
        return Member(folder, max_length, identity, (folder / WEIGHTS).stat().st_mtime_ns)


def distinct(texts: pd.Series) -> tuple[np.ndarray, list[str]]:
    """Each text's place among the distinct ones, and those."""
    rows, sentences = pd.factorize(texts)
    return rows, sentences.tolist()


def fingerprints(folder: Path, known: Mapping[Path, str] | None = None) -> dict[str, str]:
    """The checksum of each of a member's files."""
    files = filter(Path.is_file, sorted(folder.glob("[!.]*")))
    return {file.name: (known or {}).get(file) or checksum(file) for file in files}


def seal(folder: Path, key: str) -> None:
    """Mark a new member as made from what `key` stands for."""
    (folder / SEAL).write_text(digest([key, *fingerprints(folder).items()]), encoding="ascii")


def holds(folder: Path, key: str) -> bool:
    """Whether `folder` is whole, and was sealed with this key."""
    mark = folder / SEAL
    return mark.is_file() and mark.read_bytes() == digest([key, *fingerprints(folder).items()]).encode()
