"""What the evidence commands share: their options' help, and places to work."""

import shutil
import tempfile
import weakref
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any, TypeVar

from polscale.api.result import Result
from polscale.core.filters import WHERE_HELP
from polscale.core.options import several
from polscale.core.store import Workspace

Kind = TypeVar("Kind", bound=Result)

EVIDENCE_HELP = {
    "text": "The column of text (default: text).",
    "label": "A coder's column; repeat for each coder (default: label, or columns named like coder1).",
    "positive": """A value that means yes; repeat for each. Other values then mean no. Not needed for 0/1,
        yes/no or TRUE/FALSE.""",
    "speaker": "The column of speakers, whose sentences stay on one side of a split (default: speaker).",
    "era": "The column of eras (default: era).",
    "adjudicated": "A column whose filled cells overrule the coders (default: adjudicated).",
    "ties": "Where coders split evenly: train on half a yes, take the first coder's call, or drop it.",
    "encoder": """A Hugging Face name or a folder; repeat for each (default: roberta-base, deberta-v3-base
        and ModernBERT-base).""",
    "weighting": "A class weighting, none or balanced; repeat for each (default: both).",
    "epochs": "Passes over the sentences (default: 2, or up to 10 where that makes under 200 steps).",
    "learning_rate": "The peak learning rate (default: 4e-5 for a base-size encoder, more for a narrower).",
    "batch_size": "Sentences in each training step.",
    "max_length": "The most tokens of a sentence that a model reads.",
    "unit": "What a row of a table is. auto takes rows for speeches if over a fifth hold several sentences.",
    "speech": """A column that says which speech a sentence is from; repeat for each (default: hearing_id
        and turn, else speech_id, else doc_id).""",
    "role": "Keep only speeches with this role, such as member; repeat for each.",
    "where": WHERE_HELP,
    "precision": "The number format of matrix products. auto takes 16 bits where the hardware has them.",
    "jobs": "CPU threads for each model (default: all the cores of this machine, or of each worker).",
}


def model_names(value: Any) -> list[str]:
    return [str(Path(name).expanduser()) if name.startswith("~") else name for name in several(value)]


@contextmanager
def work_folder(workspace: Workspace | None, *identity: Any) -> Iterator[Path]:
    """A folder in the workspace or, with no `out`, for this call. With an identity, a later run finds it."""
    if workspace is not None:
        yield workspace.checkpoints(*identity) if identity else workspace.scratch()
    else:
        with tempfile.TemporaryDirectory(prefix="polscale-", ignore_cleanup_errors=True) as folder:
            yield Path(folder)


def keep_files(result: Kind, workspace: Workspace | None) -> Kind:
    """Commit a result whose files are in the work folder. With no `out`, they last as long as it does."""
    if workspace is None:
        home = tempfile.mkdtemp(prefix="polscale-")
        weakref.finalize(result, shutil.rmtree, home, ignore_errors=True)
        result.files = {name: Path(shutil.move(path, home)) for name, path in result.files.items()}
    return result.commit(workspace)
