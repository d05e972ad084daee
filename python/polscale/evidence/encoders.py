"""Loading Hugging Face encoders, and tokenising for them. No code from a model's folder is ever run."""

import hashlib
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from itertools import chain
from typing import Any

import numpy as np
import torch
import transformers
from transformers.models.auto.modeling_auto import MODEL_FOR_SEQUENCE_CLASSIFICATION_MAPPING

from polscale.core.errors import InputError, listing
from polscale.evidence.hardware import Hardware

TOKENISER_CHUNK = 2_000
# A tokeniser works through all of a text before it cuts it, so a huge one is cut first, generously.
CHARACTERS_PER_TOKEN = 64


@dataclass(frozen=True)
class Tokens:
    """Sentences as token ids, end to end."""

    ids: np.ndarray
    starts: np.ndarray
    lengths: np.ndarray
    truncated: np.ndarray
    pad_id: int

    def __len__(self) -> int:
        return len(self.lengths)

    def take(self, rows: np.ndarray) -> "Tokens":
        return Tokens(self.ids, self.starts[rows], self.lengths[rows], self.truncated[rows], self.pad_id)

    def batch(self, rows: np.ndarray, device: str) -> dict[str, torch.Tensor]:
        """A model's arguments. Sentences of one length need no mask, which lets the fastest attention run."""
        steps = np.arange(self.lengths[rows].max())
        real = steps < self.lengths[rows, None]
        ids = np.where(real, self.ids.take(self.starts[rows, None] + steps, mode="clip"), self.pad_id)
        arrays = {"input_ids": ids} if real.all() else {"input_ids": ids, "attention_mask": real}
        return {
            name: torch.from_numpy(array.astype(np.int64)).to(device, non_blocking=True)
            for name, array in arrays.items()
        }


def tokenise(tokeniser: Any, texts: Sequence[str], max_length: int) -> Tokens:
    def encode(some: Sequence[str], length: int) -> list[list[int]]:
        extras = {"return_attention_mask": False, "return_token_type_ids": False}
        return tokeniser([text[:most] for text in some], truncation=True, max_length=length, **extras)[
            "input_ids"
        ]

    most = CHARACTERS_PER_TOKEN * max_length
    pieces = [np.empty(0, np.int32)]
    sizes: list[int] = []
    for start in range(0, len(texts), TOKENISER_CHUNK):
        chunk = texts[start : start + TOKENISER_CHUNK]
        rows = encode(chunk, max_length + 1)  # The spare token shows which sentences do not fit.
        sizes += map(len, rows)
        for position, row in enumerate(rows):
            if len(row) > max_length:
                rows[position] = encode([chunk[position]], max_length)[0]
        pieces.append(np.fromiter(chain.from_iterable(rows), np.int32))
    needed = np.array(sizes, np.int64)
    lengths = np.minimum(needed, max_length)
    starts = np.cumsum(lengths) - lengths
    truncated = (needed > max_length) | (np.fromiter(map(len, texts), np.int64) > most)
    return Tokens(np.concatenate(pieces), starts, lengths, truncated, tokeniser.pad_token_id)


@contextmanager
def quiet_transformers() -> Iterator[None]:
    """Hold back its bar for every file read, and its report on the new head that we expect."""
    logs = transformers.logging
    verbosity, bars = logs.get_verbosity(), logs.is_progress_bar_enabled()
    logs.set_verbosity_error()
    logs.disable_progress_bar()
    try:
        yield
    finally:
        logs.set_verbosity(verbosity)
        if bars:
            logs.enable_progress_bar()


@contextmanager
def loading(name: str, remedy: str = "") -> Iterator[None]:
    """Turn a failure to load into one message. The hub, the file formats and torch each raise their own."""
    try:
        with quiet_transformers():
            yield
    except (InputError, torch.OutOfMemoryError):  # `Hardware.running` explains a full GPU.
        raise
    except Exception as error:
        cause = " ".join(str(error).split())[:300].rstrip(".")
        remedy = remedy or "Give a Hugging Face name that this machine can reach, or a folder with the model."
        raise InputError(f'The model "{name}" cannot be loaded ({cause}). {remedy}') from error


def load_tokeniser(name: str, remedy: str = "") -> Any:
    with loading(name, remedy):
        tokeniser = transformers.AutoTokenizer.from_pretrained(name, trust_remote_code=False)
    # Given no vocabulary file, transformers builds a tokeniser to which every word is unknown.
    if len(tokeniser) <= len(tokeniser.all_special_ids) + 2:
        raise InputError(f'The model "{name}" has no tokeniser. Save the tokeniser in the same folder.')
    if tokeniser.pad_token is None:
        tokeniser.pad_token = tokeniser.eos_token
    return tokeniser


def load_classifier(name: str, hardware: Hardware, pad_id: int) -> Any:
    """A pretrained encoder with a two-way head, which may be new."""
    with loading(name):
        config = transformers.AutoConfig.from_pretrained(name, trust_remote_code=False)
        config.update({"id2label": {0: "no", 1: "yes"}, "label2id": {"no": 0, "yes": 1}})
        if getattr(config, "pad_token_id", None) is None:
            config.pad_token_id = pad_id
        # AdamW turns weights that are stored in 16 bits, as DeBERTaV3's are, into NaN.
        model, new = build_classifier(name, config, hardware, torch.float32, ignore_mismatched_sizes=True)
    body = f"{model.base_model_prefix}."
    if absent := [key for key in new if key.startswith(body) and "pooler" not in key]:
        raise InputError(f'The weights of "{name}" do not fit its config: they lack {listing(absent, 3)}.')
    return model


def build_classifier(
    name: str | None, config: Any, hardware: Hardware, dtype: torch.dtype, **options: Any
) -> tuple[Any, list[str]]:
    """The model, on the CPU, and the names of the weights that had to be drawn at random."""
    if type(config) not in MODEL_FOR_SEQUENCE_CLASSIFICATION_MAPPING:
        raise ValueError(f"a {config.model_type} model cannot classify sentences")
    kind: Any = MODEL_FOR_SEQUENCE_CLASSIFICATION_MAPPING[type(config)]
    model, report = kind.from_pretrained(
        name,
        config=config,
        dtype=dtype,
        # On a CPU, plain attention is the faster one at the length of a sentence.
        attn_implementation="sdpa" if hardware.gpu and kind._supports_sdpa else "eager",
        use_kernels=False,  # They are code from the hub.
        output_loading_info=True,
        **options,
    )
    return model, [*report["missing_keys"], *(key for key, *_ in report["mismatched_keys"])]


def longest_input(model: Any, tokeniser: Any, max_length: int) -> int:
    """The most tokens that the model is given: `max_length`, or fewer if it has fewer positions."""
    positions = getattr(model.config, "max_position_embeddings", None) or max_length
    table = getattr(getattr(model.base_model, "embeddings", None), "position_embeddings", None)
    if getattr(table, "padding_idx", None) is not None:
        positions -= table.padding_idx + 1  # type: ignore[union-attr]  # RoBERTa counts on from its padding.
    return int(min(max_length, tokeniser.model_max_length, positions))


def weights_digest(model: Any) -> str:
    """Tells apart two models that have had the same name."""
    digest = hashlib.sha256()
    for weight in model.state_dict().values():
        digest.update(weight.detach().cpu().contiguous().numpy().data)
    return digest.hexdigest()
