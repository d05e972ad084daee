"""The baseline that needs no labels: a language model, asked the protocol's question."""

from collections.abc import Sequence
from importlib.util import find_spec
from typing import Any

import numpy as np
import torch
import transformers
from transformers.models.auto.modeling_auto import MODEL_FOR_MASKED_LM_MAPPING_NAMES

from polscale.core.device import check_memory
from polscale.core.errors import FitError, InputError
from polscale.evidence.encoders import load_tokeniser, loading
from polscale.evidence.hardware import Hardware
from polscale.evidence.inference import length_batches
from polscale.evidence.tasks import Advance

REMEDY = "A gated model needs `hf auth login`. Name another with --llm, or pass --llm none."
CPU_BATCH_TOKENS, GPU_BATCH_TOKENS = 1_024, 8_192


def prompt(tokeniser: Any, protocol: str, sentence: str) -> str:
    """The text whose next token is the answer."""
    question = f'{protocol}\n\nSentence: "{sentence}"\n\n{protocol.splitlines()[0]} Answer Yes or No.'
    if tokeniser.chat_template is None:
        return f"{tokeniser.bos_token or ''}{question}\nAnswer:"
    # A model that would reason first has to answer at once.
    options = {"tokenize": False, "add_generation_prompt": True, "enable_thinking": False}
    return tokeniser.apply_chat_template([{"role": "user", "content": question}], **options)


def answer_tokens(tokeniser: Any, protocol: str) -> list[int]:
    """The tokens with which No and Yes begin at the end of a prompt."""
    start, space = prompt(tokeniser, protocol, "."), " " * (tokeniser.chat_template is None)
    texts = [f"{start}{space}No", f"{start}{space}Yes"]
    no, yes = tokeniser(texts, add_special_tokens=False)["input_ids"]
    for pair in zip(no, yes, strict=False):
        if pair[0] != pair[1]:
            return list(pair)
    raise InputError(f'"{tokeniser.name_or_path}" has no tokens for Yes and No. Name another with --llm.')


def load_llm(name: str, hardware: Hardware) -> Any:
    """On a GPU the weights take 4 bits, as in the study."""
    options: dict[str, Any] = {"dtype": hardware.dtype, "trust_remote_code": False, "use_kernels": False}
    if hardware.gpu and not (find_spec("bitsandbytes") and find_spec("accelerate")):
        raise InputError("The LLM baseline needs `pip install bitsandbytes accelerate`, or pass --llm none.")
    causal: Any = transformers.AutoModelForCausalLM
    with loading(name, REMEDY):
        if hardware.gpu:
            options["device_map"] = hardware.device
            options["quantization_config"] = transformers.BitsAndBytesConfig(
                load_in_4bit=True, bnb_4bit_quant_type="nf4", bnb_4bit_compute_dtype=hardware.dtype
            )
        else:
            with torch.device("meta"):
                config = transformers.AutoConfig.from_pretrained(name, trust_remote_code=False)
                size = causal.from_config(config, trust_remote_code=False).num_parameters()
            check_memory(size * hardware.dtype.itemsize, f"Asking {name}", "Name a smaller one with --llm.")
        model, report = causal.from_pretrained(name, output_loading_info=True, **options)
    if report["missing_keys"] or model.config.model_type in MODEL_FOR_MASKED_LM_MAPPING_NAMES:
        raise InputError(f'"{name}" is not a whole causal language model. Name another with --llm.')
    return model.eval()


def ask(
    name: str,
    protocol: str,
    texts: Sequence[str],
    max_length: int,
    hardware: Hardware,
    advance: Advance,
) -> np.ndarray:
    """For each sentence, the probability of Yes against No and whether it was cut short (sentences x 2)."""
    tokeniser, model = load_tokeniser(name, REMEDY), load_llm(name, hardware)
    no, yes = answer_tokens(tokeniser, protocol)

    def encode(text: str) -> list[int]:
        return tokeniser(text, add_special_tokens=False, verbose=False)["input_ids"]

    context = getattr(model.config, "max_position_embeddings", None) or 10**9
    # A cut sentence may come back from text a few tokens longer.
    room = min(max_length, context - len(encode(prompt(tokeniser, protocol, ""))) - 8)
    if room < 8:
        raise InputError(f'The protocol is too long for "{name}". Shorten it, or name another with --llm.')
    result, prompts = np.empty((len(texts), 2)), []
    for row, text in enumerate(texts):
        result[row, 1] = cut = len(ids := encode(text)) > room
        prompts.append(encode(prompt(tokeniser, protocol, tokeniser.decode(ids[:room]) if cut else text)))
    budget = GPU_BATCH_TOKENS if hardware.gpu else CPU_BATCH_TOKENS
    # Prompts of one length go together, so the last position is every prompt's own.
    for rows in length_batches(np.array([len(ids) for ids in prompts]), budget, padding=0):
        batch = torch.tensor([prompts[row] for row in rows], device=hardware.device)
        with torch.inference_mode():
            logits = model(input_ids=batch, logits_to_keep=1, use_cache=False).logits[:, -1].float()
        result[rows, 0] = (logits[:, yes] - logits[:, no]).sigmoid().cpu().numpy()
        advance(len(rows))
    if not np.isfinite(result).all():
        raise FitError(f"{name} gave scores that are not numbers. Try --precision float32.")
    return result
