"""The long commands, on the tiny inputs of tests/saved, and what must hold of each after any fault."""

import json
import os
import re
import shlex
import shutil
import subprocess
import sys
from dataclasses import dataclass, field
from functools import cached_property
from pathlib import Path
from types import SimpleNamespace

import pandas as pd
import pytest

import polscale

SAVED = Path(__file__).parents[1] / "saved" / "format-1"


@dataclass
class Command:
    """`words` read `input.csv` or `input/`, a copy of `source`. Each of `changes` gives another result."""

    words: str
    source: str | None
    changes: list[str]
    resumes: bool = True
    out: str = "out"


INSERT = """
    [The prepared statement of Mr. Stone follows:]

  Prepared Statement of Hon. Eli Stone, a Representative in Congress
                       From the State of New York

    The agency has counted the fish in every pond of the state, and the
count has fallen each year.
                                 ______

    Chairman Thorn. We are adjourned."""
FEW = "--ngrams 1 --max-share 1 --min-speakers 2 --min-speeches 1"
SCALE = "input.csv --low party=D --high party=R --jobs 1"
TORCH = "--precision float32 --jobs 1"
TRAINING = f"--epochs 1 --learning-rate 0.02 --batch-size 32 {TORCH}"
ENCODER = next((SAVED / "legacy" / "members").iterdir())
COMMANDS = {
    "ideal fit": Command(
        f"ideal fit input.csv --topics 2,3 --bootstrap 20 --max-sweeps 6 {FEW} --jobs 1",
        "inputs/speeches.csv",
        [
            "--seed 1",
            "--no-damp",
            "--log-counts",
            "--max-sweeps 4",
            "--low R --high D",
            "--where speaker!=Ada",
        ],
    ),
    "ideal simulate": Command(
        "ideal simulate --periods 2 --speakers 10 --speeches 60 --terms 30 --topics 2",
        None,
        ["--seed 1"],
        resumes=False,
    ),
    "ideal predict": Command(
        f"ideal predict input.csv --model '{SAVED}/ideal' --jobs 1", "inputs/new.csv", ["--on 99"], False
    ),
    "scale wordfish": Command(
        f"scale wordfish {SCALE} --engine native --bootstrap 50",
        "inputs/speeches.csv",
        ["--seed 1", "--bootstrap 60", "--low party=R --high party=D", "--where speaker!=Ada"],
    ),
    "scale fit": Command(
        f"scale fit {SCALE} --engine native --topics 2-4 --sweeps 5 --rounds 3",
        "inputs/speeches.csv",
        ["--seed 1", "--sweeps 4", "--alpha 0.5", "--holdout 0.3", "--shuffle", "--no-supervised"],
    ),
    "hearings parse": Command(
        f"hearings parse input --members '{SAVED}/inputs/legislators-current.json' --jobs 1",
        "inputs/hearing.htm",
        ["--prepared"],
    ),
    "evidence train": Command(
        f"evidence train input.csv --encoder '{ENCODER}' --seeds 1 {TRAINING}",
        "inputs/labels.csv",
        ["--seed 1", "--epochs 2", "--holdout 0.4", "--max-length 8", "--ties drop"],
    ),
    "evidence compare": Command(
        f"evidence compare input.csv --encoder '{ENCODER}' --weighting none --folds 2 --repeats 1 {TRAINING}",
        "inputs/labels.csv",
        ["--seed 1", "--epochs 2", "--folds 3"],
    ),
    "evidence score": Command(
        f"evidence score input.csv --model '{SAVED}/instrument' --speech speech_id --shard-size 80 {TORCH}",
        "inputs/turns.csv",
        [f"--model '{SAVED}/student'", "--where congress>112"],
    ),
    "evidence distill": Command(
        f"evidence distill input.csv --model '{SAVED}/instrument' --student '{ENCODER}' {TRAINING}",
        "inputs/turns.csv",
        ["--seed 1", f"--model '{SAVED}/legacy'", "--size 150"],
    ),
    "evidence regress": Command(
        f"evidence regress '{SAVED}/scores' --draws 99", None, ["--min-words 7"], False
    ),
    "export": Command(f"export '{SAVED}/topics' --overwrite", None, [], False),
    "export xlsx": Command(f"export '{SAVED}/wordfish' --overwrite", None, [], False, "out.xlsx"),
    "report": Command(f"report '{SAVED}/wordfish-prediction'", None, [], False, "out.html"),
}


def pytest_generate_tests(metafunc):
    if "trial" in metafunc.fixturenames and not any(metafunc.definition.iter_markers("parametrize")):
        metafunc.parametrize("trial", COMMANDS, indirect=True)


@dataclass
class Trial:
    """One command in a folder of its own."""

    command: Command
    ask: object
    root: Path
    known: dict = field(default_factory=dict)

    def __post_init__(self):
        self.folder, self.temporary = self.root / "work", self.root / "temporary"
        self.out = self.folder / self.command.out
        self.is_result = not self.command.words.startswith(("export", "report"))
        self.reset()

    def reset(self):
        for folder in (self.folder, self.temporary):
            shutil.rmtree(folder, ignore_errors=True)
            folder.mkdir()
        if (source := self.command.source) and source.endswith(".csv"):
            shutil.copyfile(SAVED / source, self.folder / "input.csv")
        elif source:
            (self.folder / "input").mkdir()
            for number in range(6):
                text = (SAVED / source).read_text().replace("ten percent.", f"{number} percent." + INSERT)
                (self.folder / "input" / f"{number}.htm").write_text(text)

    def edit_input(self):
        """Change some words, and keep the file's name, size and date."""
        path = self.folder / ("input.csv" if (self.folder / "input.csv").exists() else "input/3.htm")
        before = path.stat()
        path.write_bytes(path.read_bytes().replace(b" baax", b" kihx", 40).replace(b" data", b" hope", 40))
        os.utime(path, ns=(before.st_atime_ns, before.st_mtime_ns))

    def request(self, more="", **fault):
        words = self.command.words
        words += f" --{'file' if words.startswith('report') else 'out'} {self.command.out} --quiet"
        words += " --no-report" * (self.is_result and "simulate" not in words)
        place = {"folder": str(self.folder), "temporary": str(self.temporary)}
        return {"words": shlex.split(f"{words} {more}"), **place, **fault}

    def run(self, more="", **fault):
        """Whatever happens, there is no traceback, and no process outlives the command."""
        ran = SimpleNamespace(**self.ask(self.request(more, **fault)))
        assert "Traceback" not in ran.said, ran.said
        assert ran.survivors == []
        ran.message = [line for line in ran.said.splitlines() if line and not line.startswith("Warning: ")]
        return ran

    def finish(self, more=""):
        ran = self.run(more)
        assert ran.code == 0, ran.said
        self.assert_tidy()
        return ran

    def reference(self, more="", edited=False):
        """What an uninterrupted run in an empty folder does and gives. This empties the folder."""
        if (more, edited) not in self.known:
            self.reset()
            if edited:
                self.edit_input()
            ran = self.known[more, edited] = self.finish(more)
            ran.outcome = self.outcome()
        self.reset()
        return self.known[more, edited]

    @cached_property
    def commit_step(self):
        """The step at which all the work is done, and its result is first written."""
        return self.reference().steps.index(["os.mkdir", "out.partial/result"])

    def outcome(self):
        """All that a user would read, in a form that can be compared. None if there is nothing."""
        if self.out.suffix == ".xlsx" and self.out.exists():
            return {name: sheet.to_csv() for name, sheet in pd.read_excel(self.out, None).items()}
        if not self.is_result:
            paths = self.out.glob("[!.]*") if self.out.is_dir() else self.folder.glob(self.out.name)
            return {path.name: path.read_bytes() for path in paths} or None
        try:
            result = polscale.load(self.out)
        except polscale.InputError:
            assert not self.out.exists()
            return None
        tables = {name: result[name].drop(columns="seconds", errors="ignore") for name in result.tables}
        others = {
            name: result.run["checksums"][name] for name in result.run["files"] if "parquet" not in name
        }
        return {name: table.to_csv() for name, table in tables.items()} | others | result.run["dropped"]

    def checkpoints(self):
        seals = self.folder.glob("out.partial/checkpoints/**/.*.sha256")
        return [path for seal in seals if (path := seal.with_name(seal.stem[1:])).exists()]

    def assert_tidy(self, resumable=False):
        """Nothing is left but the inputs and the result, or else the checkpoints and their lock."""
        allowed = r"input.*|out(\.xlsx|\.html|/[^.][^/]*)*"
        allowed += r"|out\.partial(/lock|/checkpoints(?!.*\.tmp$).*)?" * resumable
        names = [path.relative_to(self.folder).as_posix() for path in self.folder.rglob("*")]
        assert [name for name in names if not re.fullmatch(allowed, name)] == []
        assert [path for path in self.temporary.iterdir() if "torchinductor" not in path.name] == []

    def assert_resumes(self, more=""):
        """The same command finishes the work, and computes no checkpoint again."""
        for litter in self.temporary.iterdir():  # No process can clear up after SIGKILL.
            shutil.rmtree(litter) if litter.is_dir() else litter.unlink()
        finished = {path.relative_to(self.folder).as_posix() for path in self.checkpoints()}
        ran = self.finish(more + " --overwrite" * (self.is_result and self.out.exists()))
        assert [name for event, name in ran.steps if event == "os.rename" and name in finished] == []
        assert self.outcome() == self.known[more, False].outcome


@pytest.fixture(scope="session")
def ask(tmp_path_factory):
    if sys.platform != "linux":
        pytest.skip("the faults are arranged with fork and prctl")
    single = dict.fromkeys(("OMP_NUM_THREADS", "MKL_NUM_THREADS", "OPENBLAS_NUM_THREADS"), "1")
    log = tmp_path_factory.mktemp("forker") / "log"
    with (
        log.open("w") as errors,
        subprocess.Popen(
            [sys.executable, "-P", Path(__file__).with_name("forker.py")],
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            stderr=errors,
            text=True,
            env=os.environ | single | {"TOKENIZERS_PARALLELISM": "false", "HF_HUB_OFFLINE": "1"},
        ) as forker,
    ):

        def send(request):
            print(json.dumps(request), file=forker.stdin, flush=True)
            return json.loads(forker.stdout.readline() or pytest.fail(log.read_text()[-3000:]))

        yield send


@pytest.fixture(scope="session")
def trials():
    return {}


@pytest.fixture
def trial(request, ask, trials, tmp_path_factory):
    if request.param not in trials:
        trial = trials[request.param] = Trial(COMMANDS[request.param], ask, tmp_path_factory.mktemp("trial"))
        ask(trial.request(rehearse=True))
    trials[request.param].reference()
    return trials[request.param]
