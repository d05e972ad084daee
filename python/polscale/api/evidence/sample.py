"""`polscale evidence sample`."""

import re
from collections.abc import Sequence
from functools import partial

import numpy as np
import pandas as pd

from polscale.api.evidence.inputs import Corpus, open_corpus
from polscale.api.evidence.options import EVIDENCE_HELP, keep_files, work_folder
from polscale.api.help import with_help
from polscale.api.result import Result, RunRecord, open_workspace
from polscale.api.summary import format_dropped, format_table
from polscale.core.checkpoints import digest
from polscale.core.errors import InputError, check_range
from polscale.core.options import settings_of, several
from polscale.core.tables import PathLike, Table, column_key
from polscale.evidence.sampling import draw_sentences
from polscale.evidence.sheets import read_protocol, write_sheet
from polscale.evidence.source import Source, Unit
from polscale.evidence.texts import SCORE_COLUMNS, clear_of, plain_text

LARGEST_SAMPLE = 100_000


class CodingSample(Result):
    """Tables `sample` and `strata`, and in `files` a spreadsheet for each coder."""

    def summary(self) -> str:
        strata = self["strata"]
        lines = [
            f"{strata['n_sampled'].sum():,} of {strata['n_sentences'].sum():,} sentences, to be coded in "
            + ", ".join(self.files),
            format_table(strata.head(20), 5),
            "Give each coder a copy of their sheet. Filled in, the sheets are labels for `evidence train`.",
        ]
        return "\n".join([*lines, "", format_dropped(self.run["dropped"])])


@with_help(EVIDENCE_HELP)
def evidence_sample(
    source: Corpus,
    *,
    out: PathLike | None = None,
    overwrite: bool = False,
    size: int = 1_000,
    coder: Sequence[str] = ("coder1", "coder2"),
    by: Sequence[str] = (),
    seam: int | None = None,
    protocol: PathLike | None = None,
    speaker: str | None = None,
    text: str | None = None,
    unit: Unit = "auto",
    speech: Sequence[str] = (),
    role: Sequence[str] = (),
    where: Sequence[str] | None = None,
    seed: int = 0,
) -> CodingSample:
    """Draw sentences at random, with known probabilities, into a spreadsheet for each coder.

    Args:
        source: Parsed hearings, scores, or a table of sentences or of speeches.
        size: How many sentences to draw. Every coder gets all of them.
        coder: A coder's name; repeat for each.
        by: Draw equally many from each value of this column; repeat to cross columns.
        seam: The first Congress of the modern era, such as 115. Draws equally from the eras, which are
            named legacy and modern.
        protocol: A text file with your own coding rules, their question first (default: ours, for empirical
            sentences).
        speaker: The column of speakers (default: speaker).
        seed: The seed of the draw.
    """
    record = RunRecord(settings_of(dict(locals())))
    check_range(1, LARGEST_SAMPLE, size=size)
    check_range(0, seed=seed)
    coders, rules = _check_coders(several(coder)), read_protocol(protocol)
    strata_columns = [*several(by), *(["era"] if seam is not None else [])]
    with open_workspace(out, overwrite, source, protocol) as workspace, work_folder(workspace) as work:
        corpus = open_corpus(source, text, unit, speech, role, where)
        prepare = partial(_prepare, corpus=corpus, speaker=speaker, seam=seam)
        sample, strata, dropped = draw_sentences(corpus, size, strata_columns, seed, prepare)
        batch = digest([*sample["text"], *sample["row"]])[:6]
        sample.insert(0, "sample_id", [f"s{batch}-{number}" for number in range(1, len(sample) + 1)])
        files = {f"{name}.xlsx": work / f"{name}.xlsx" for name in coders}
        for name, path in zip(coders, files.values(), strict=True):
            write_sheet(path, _sheet(sample, name, corpus.key), rules)
        run = record.finish(inputs=corpus.checksums, dropped=dropped, protocol=rules, key=corpus.key)
        return keep_files(CodingSample({"sample": sample, "strata": strata}, run, files), workspace)


def _check_coders(names: list[str]) -> list[str]:
    """A coder's name becomes a file name."""
    names = [name.strip() for name in names]
    if odd := [name for name in names if not re.fullmatch(r"\w[\w .'-]{0,60}", name)]:
        raise InputError(f'--coder "{odd[0]}" cannot name a file. Use letters, digits and spaces.')
    if not names or len(set(map(column_key, names))) < len(names):
        raise InputError("Name each coder once with --coder.")
    return names


def _prepare(frame: pd.DataFrame, corpus: Source, speaker: str | None, seam: int | None) -> pd.DataFrame:
    """Name the columns as labels name them, and leave out any scores."""
    table = Table(frame, corpus.name)
    ours = {"text": plain_text(frame[corpus.text])}
    taken = [corpus.text, *(name for name in SCORE_COLUMNS if name in frame)]
    if header := table.optional(speaker, "speaker", "speaker"):
        ours["speaker"] = table.labels(header)
        taken.append(header)
    if seam is not None:
        congress = table.numbers(table.require("congress"))
        ours["era"] = pd.Series(np.where(congress < seam, "legacy", "modern")).where(congress.notna())
    rest = frame.drop(columns=taken)
    return pd.concat([pd.DataFrame(ours), rest.rename(columns=clear_of(rest.columns, ours))], axis="columns")


def _sheet(sample: pd.DataFrame, coder: str, key: list[str]) -> pd.DataFrame:
    """What a coder sees, then what training and `regress --gold` need: ids, speaker, era and probability."""
    needed = {*map(column_key, key), "row", "sentence", "speaker", "era", "stratum", "probability"}
    is_id = re.compile(r"(?i)(.*[\s_.-])?id").fullmatch
    hidden = [name for name in sample.columns[2:] if column_key(name) in needed or is_id(name)]
    return pd.concat(
        [sample[["sample_id", "text"]].assign(label=None, note=None, coder=coder), sample[hidden]],
        axis="columns",
    )
