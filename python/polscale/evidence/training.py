"""Fine-tuning one model."""

import ctypes
import math
import sys
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from typing import Any

import numpy as np
import torch
from threadpoolctl import ThreadpoolController

from polscale.core.errors import FitError
from polscale.evidence.encoders import Tokens
from polscale.evidence.hardware import Hardware
from polscale.evidence.inference import length_batches, log_odds
from polscale.evidence.recipe import Recipe
from polscale.evidence.tasks import Advance

WARMUP_SHARE = 0.1
WEIGHT_DECAY = 0.01
# Length predicts many labels, so batches are sorted by it only within short runs of a shuffled order.
SORTED_BATCHES = 12
# A batch of long sentences is taken in pieces, which bounds memory and leaves the gradient as it is.
CPU_PIECE_TOKENS, CPU_PIECE_PADDING, GPU_PIECE_TOKENS = 2_048, 256, 8_192
# A few thousand sentences touch little of a vocabulary this large, and updating all of it is slow.
FROZEN_EMBEDDING_SIZE = 10_000_000
RELEASE_STEPS = 20
# oneDNN's compiled kernels and their buffers.
KERNEL_BYTES = 0.25e9


@dataclass(frozen=True)
class Examples:
    """Sentences, the probability of a yes that each should get, and each one's weight in the loss."""

    tokens: Tokens
    targets: np.ndarray
    weights: np.ndarray


def class_weights(targets: np.ndarray, weighting: str) -> np.ndarray:
    """Weights that average one. `balanced` gives yes and no the same total."""
    if weighting == "none":
        return np.ones(len(targets))
    yes, no = targets > 0.5, targets < 0.5
    decided = yes.sum() + no.sum()
    return np.select([yes, no], [decided / (2 * yes.sum()), decided / (2 * no.sum())], 1.0)


def shuffled_batches(lengths: np.ndarray, size: int, random: np.random.Generator) -> list[np.ndarray]:
    """One epoch's batches, each of sentences of like length."""
    order = random.permutation(len(lengths))
    order = order[np.lexsort((lengths[order], np.arange(len(order)) // (size * SORTED_BATCHES)))]
    return [order[start : start + size] for start in random.permutation(range(0, len(order), size))]


@contextmanager
def seeded(seed: int, hardware: Hardware) -> Iterator[None]:
    """Seed a new head and dropout, and leave the caller's random state as it was."""
    with torch.random.fork_rng([torch.device(hardware.device)] if hardware.gpu else []):
        torch.manual_seed(seed)
        yield


def fine_tune(
    model: Any, examples: Examples, recipe: Recipe, hardware: Hardware, seed: int, advance: Advance
) -> None:
    """Train in place with AdamW, a linear warm-up and a linear decay. `advance` follows each step."""
    random = np.random.default_rng(seed)
    count, lengths = len(examples.targets), examples.tokens.lengths
    steps, peak = recipe.steps(count), recipe.rate(model.config.hidden_size)
    warmup = math.ceil(WARMUP_SHARE * steps)
    epochs = (shuffled_batches(lengths, recipe.batch_size, random) for _ in range(recipe.passes(count)))
    update = _updater(model, examples, recipe.batch_size, hardware)
    for step, rows in enumerate(rows for epoch in epochs for rows in epoch):
        loss = update(rows, peak * min((step + 1) / warmup, (steps - step) / max(1, steps - warmup)))
        if (step % 20 == 0 or step == steps - 1) and not loss.isfinite():
            raise FitError(
                f"Training {model.name_or_path} diverged. Lower --learning-rate, or try --precision float32."
            )
        if step % RELEASE_STEPS == 0:
            release_memory()
        advance(1)
    model.zero_grad()


def seconds_per_step(model: Any, examples: Examples, recipe: Recipe, hardware: Hardware) -> float:
    """Time a step on sentences of average length, at a learning rate of zero."""
    lengths = examples.tokens.lengths
    rows = np.argsort(abs(lengths - lengths.mean()))[: recipe.batch_size]
    update = _updater(model, examples, recipe.batch_size, hardware)
    for _ in range(2):  # The first step also allocates the optimiser.
        start = time.perf_counter()
        update(rows, 0.0).item()
    return time.perf_counter() - start


def memory_needed(model: Any, tokens: Tokens, recipe: Recipe, hardware: Hardware) -> float:
    """The bytes that training on a CPU adds to a process, at the batch of the longest sentences."""
    config, size = model.config, model.get_input_embeddings().weight.numel()
    frozen = size if size >= FROZEN_EMBEDDING_SIZE else 0
    # float32 weights, gradients and AdamW's two moments, and 16-bit copies of the first two.
    weights = 20 * (model.num_parameters() - frozen) + 4 * frozen
    # What a layer keeps for the backward pass, activations and attention, fitted to measured peaks.
    longest, heads = np.sort(tokens.lengths)[-recipe.batch_size :], getattr(config, "num_attention_heads", 0)
    layer = max(
        len(rows) * longest[rows[0]] * (100 * config.hidden_size + 16 * heads * longest[rows[0]])
        for rows in length_batches(longest, CPU_PIECE_TOKENS, CPU_PIECE_PADDING)
    )
    share = 1 if hardware.precision == "float32" else 0.6
    return weights + share * config.num_hidden_layers * layer + KERNEL_BYTES


def release_memory() -> None:
    """Batches of ever-changing shape leave holes in glibc's heap, which it keeps until it is asked."""
    if sys.platform == "linux" and hasattr(library := ctypes.CDLL(None), "malloc_trim"):
        library.malloc_trim(0)


def _same_on_any_cores(model: Any) -> None:
    """Run LayerNorm's backward pass on one thread.

    It alone sums its gradient thread by thread, and training magnifies the difference in rounding.
    """
    pools, threads = ThreadpoolController().select(user_api="openmp").lib_controllers, torch.get_num_threads()

    def use(count: int) -> None:
        for pool in pools:  # torch.set_num_threads would also empty the kernel caches.
            pool.set_num_threads(count)

    def mark(module: Any, inputs: Any, output: torch.Tensor) -> None:
        if output.grad_fn is not None:
            output.grad_fn.register_prehook(lambda _: use(1))
            output.grad_fn.register_hook(lambda *_: use(threads))

    for module in model.modules():
        if isinstance(module, torch.nn.LayerNorm):
            module.register_forward_hook(mark)


def _updater(
    model: Any, examples: Examples, batch_size: int, hardware: Hardware
) -> Callable[[np.ndarray, float], torch.Tensor]:
    """A function that takes one step on the given rows at the given rate, and returns the loss."""
    model.to(hardware.device).train()
    if not hardware.gpu:
        _same_on_any_cores(model)
    embeddings = model.get_input_embeddings()
    embeddings.requires_grad_(embeddings.weight.numel() < FROZEN_EMBEDDING_SIZE)
    learned = [weight for weight in model.parameters() if weight.requires_grad]
    groups = [
        {"params": [weight for weight in learned if weight.ndim > 1], "weight_decay": WEIGHT_DECAY},
        {"params": [weight for weight in learned if weight.ndim <= 1], "weight_decay": 0.0},
    ]
    optimiser = torch.optim.AdamW(groups, eps=1e-6, fused=True)
    scaler = torch.amp.GradScaler(enabled=hardware.precision == "float16")
    targets, weights = (
        torch.tensor(values, dtype=torch.float32, device=hardware.device)
        for values in (examples.targets, examples.weights)
    )
    budget, padding = (GPU_PIECE_TOKENS,) * 2 if hardware.gpu else (CPU_PIECE_TOKENS, CPU_PIECE_PADDING)

    def update(rows: np.ndarray, rate: float) -> torch.Tensor:
        optimiser.zero_grad()
        total = torch.zeros((), device=hardware.device)
        for piece in length_batches(examples.tokens.lengths[rows], budget, padding):
            some = rows[piece]
            with hardware.autocast():
                logits = model(**examples.tokens.batch(some, hardware.device)).logits
            loss = torch.nn.functional.binary_cross_entropy_with_logits(
                log_odds(logits), targets[some], weights[some], reduction="sum"
            )
            scaler.scale(loss / batch_size).backward()
            total += loss.detach()
        scaler.unscale_(optimiser)
        torch.nn.utils.clip_grad_norm_(learned, 1.0)
        for group in optimiser.param_groups:
            group["lr"] = rate
        scaler.step(optimiser)
        scaler.update()
        return total

    return update
