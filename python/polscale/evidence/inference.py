"""One trained model's probabilities, fast: no padding to speak of, and weights laid out once."""

from typing import Any

import numpy as np
import torch

from polscale.core.errors import FitError
from polscale.evidence.encoders import Tokens
from polscale.evidence.hardware import Hardware
from polscale.evidence.tasks import Advance, unwatched

# A CPU is fastest while a batch's activations stay in its cache; a GPU needs enough work to fill it.
CPU_BATCH_TOKENS, GPU_BATCH_TOKENS = 768, 32_768


class FrozenLinear(torch.nn.Module):
    """A linear layer for inference, cast once and, where oneDNN runs, packed once for its kernels."""

    def __init__(self, layer: torch.nn.Linear, dtype: torch.dtype, packed: bool) -> None:
        super().__init__()
        self.packed = packed
        weight = layer.weight.detach().to(dtype)
        self.weight = torch.ops.mkldnn._reorder_linear_weight(weight, CPU_BATCH_TOKENS) if packed else weight
        self.bias = None if layer.bias is None else layer.bias.detach().to(dtype)

    def forward(self, inputs: torch.Tensor) -> torch.Tensor:
        inputs = inputs.to(self.weight.dtype)
        if self.packed:
            return torch.ops.mkldnn._linear_pointwise(inputs, self.weight, self.bias, "none", [], "")
        with torch.autocast(inputs.device.type, enabled=False):
            return torch.nn.functional.linear(inputs, self.weight, self.bias)


def freeze(model: Any, hardware: Hardware) -> Any:
    """Ready a model for `probabilities`, in place.

    Only the encoder's linear layers, where the time goes, lose precision. The residual stream and the head
    stay in float32, so rounding does not build up over layers and logits do not tie.
    """
    model.eval().to(hardware.device)
    packed = (
        not hardware.gpu
        and torch.backends.mkldnn.is_available()
        and torch.cpu._is_avx2_supported()
        and (hardware.precision == "float32" or torch.ops.mkldnn._is_mkldnn_bf16_supported())
    )
    body = set(model.base_model.modules())
    for parent in [module for module in model.modules() if not isinstance(module, torch.nn.Linear)]:
        for name, child in parent.named_children():
            if type(child) is torch.nn.Linear:
                dtype = hardware.dtype if child in body else torch.float32
                setattr(parent, name, FrozenLinear(child, dtype, packed))
    return model.float()


def length_batches(lengths: np.ndarray, budget: int, padding: int) -> list[np.ndarray]:
    """Rows in batches of at most `budget` tokens and `padding` pads, longest first."""
    order = np.argsort(-lengths, kind="stable")
    batches, start = [], 0
    while start < len(order):
        longest = lengths[order[start]]
        rows = order[start : start + max(1, budget // longest)]
        rows = rows[np.cumsum(longest - lengths[rows]) <= padding]
        batches.append(rows)
        start += len(rows)
    return batches


def log_odds(logits: torch.Tensor) -> torch.Tensor:
    return logits[:, 1].float() - logits[:, 0].float()


def probabilities(model: Any, tokens: Tokens, hardware: Hardware, advance: Advance = unwatched) -> np.ndarray:
    """Each sentence's probability of a yes, from a frozen model."""
    result = np.empty(len(tokens), np.float32)
    if not len(tokens):
        return result
    budget = GPU_BATCH_TOKENS if hardware.gpu else CPU_BATCH_TOKENS
    batches, odds = length_batches(tokens.lengths, budget, budget // 24), []
    with torch.inference_mode(), hardware.autocast():
        for rows in batches:
            odds.append(log_odds(model(**tokens.batch(rows, hardware.device)).logits))
            advance(len(rows))
    result[np.concatenate(batches)] = torch.cat(odds).sigmoid().cpu().numpy()
    if not np.isfinite(result).all():
        raise FitError(f"{model.name_or_path} gave scores that are not numbers. Try --precision float32.")
    return result
