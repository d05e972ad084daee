"""A member's folder. Anyone may have made it, so it is read as data: nothing in it is run or fetched."""

import json
import re
import shutil
import uuid
from pathlib import Path
from typing import Any

import torch
import transformers
from safetensors.torch import load_file
from transformers.models.auto.tokenization_auto import tokenizer_class_from_name

from polscale.core.errors import InputError, OutputError, listing
from polscale.evidence.encoders import build_classifier, loading, quiet_transformers
from polscale.evidence.hardware import Hardware
from polscale.evidence.members import WEIGHTS, holds, seal

# The settings with which a config has transformers import code, load a kernel or fetch another model.
ACTIVE_SETTING = re.compile(r"auto_map|_?(attn|experts)_implementation.*|(quantization|fusion)_config")
REMEDY = "Copy the instrument again, or train it again."


def load_member(folder: Path, hardware: Hardware) -> Any:
    """The model, ready for `freeze`.

    transformers is never shown the folder, in which it would look for adapters, pickles and code.
    """
    with loading(str(folder), REMEDY):
        settings = json.loads((folder / "config.json").read_bytes(), object_hook=_passive)
        config = transformers.AutoConfig.for_model(**settings)
        # Widening every weight, only for `freeze` to narrow most again, would be half the time of a load.
        for dtype in (torch.float16, torch.float32):
            model, absent = build_classifier(
                None, config, hardware, dtype, state_dict=load_file(folder / WEIGHTS)
            )
            if all(table.dtype != torch.float16 for table in model.buffers()):  # Those are made, not saved.
                break
    if absent:
        raise InputError(f'The weights of "{folder}" do not fit its config: they lack {listing(absent, 3)}.')
    model.name_or_path = str(folder)
    return model


def load_member_tokeniser(folder: Path) -> Any:
    """AutoTokenizer would call any class that the folder names, a model's loader included."""
    with loading(str(folder), REMEDY):
        name = json.loads((folder / "tokenizer_config.json").read_bytes())["tokenizer_class"]
        kind = tokenizer_class_from_name(name)
        if not (isinstance(kind, type) and issubclass(kind, transformers.PreTrainedTokenizerBase)):
            raise ValueError(f"{name} is not one of transformers' own tokenisers")
        return kind.from_pretrained(folder, local_files_only=True, trust_remote_code=False)


def save_member(model: Any, tokeniser: Any, folder: Path, key: str) -> None:
    """Write a folder that transformers opens as a float32 model. It appears only once it is whole."""
    # Half the disk, for a rounding far finer than the bfloat16 in which the member was trained.
    weights = {
        name: (weight.half() if weight.is_floating_point() else weight).cpu()
        for name, weight in model.state_dict().items()
    }
    unfinished = folder.with_name(f".{uuid.uuid4().hex}")  # Two workers may be saving the same member.
    try:
        unfinished.mkdir()  # Not its parents: if they are gone, so is the command that wanted it.
        with quiet_transformers():
            model.save_pretrained(unfinished, state_dict=weights)
            tokeniser.save_pretrained(unfinished)
        seal(unfinished, key)
        unfinished.rename(folder)
    except Exception as error:  # tokenizers raises a bare Exception, and safetensors its own kind.
        if not holds(folder, key):
            raise OutputError(
                f"{folder} cannot be written ({error}). Make room, then run the same command."
            ) from error
    finally:
        shutil.rmtree(unfinished, ignore_errors=True)


def _passive(settings: dict[str, Any]) -> dict[str, Any]:
    if any(settings.get(name) for name in ("backbone", "backbone_config")):
        raise ValueError("its config names another model")
    return {name: value for name, value in settings.items() if not ACTIVE_SETTING.fullmatch(name)}
