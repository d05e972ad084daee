"""An encoder that is known to train, and one fit of it. Models are loaded only where the fits run."""

import hashlib
import re
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING, Any

import numpy as np

from polscale.core.checkpoints import digest
from polscale.core.device import check_memory
from polscale.core.executor import check_shared, on_worker
from polscale.core.progress import log
from polscale.evidence.hardware import Hardware
from polscale.evidence.recipe import WEIGHTINGS, Recipe
from polscale.evidence.tasks import Advance

if TYPE_CHECKING:
    from polscale.evidence.encoders import Tokens


@dataclass(frozen=True)
class Encoder:
    """A pretrained model, with the sentences in its tokens.

    `slug` is a file name. `identity` changes with the weights, the config, the tokens and the hardware.
    """

    name: str
    location: str
    slug: str
    identity: str
    tokeniser: Any
    tokens: "Tokens"
    max_length: int
    width: int
    n_weights: int
    step_seconds: float


@dataclass(frozen=True)
class Fit:
    """An encoder fine-tuned on `rows`. It depends on its own `seeds` alone, not on what was fitted before."""

    encoder: Encoder
    rows: np.ndarray
    targets: np.ndarray
    weighting: str
    seeds: tuple[int, ...]
    recipe: Recipe

    @property
    def steps(self) -> int:
        return self.recipe.steps(len(self.rows))

    @property
    def seconds(self) -> float:
        return self.steps * self.encoder.step_seconds

    @cached_property
    def key(self) -> str:
        lessons = [self.rows, self.targets[self.rows]]
        return digest([self.encoder.identity, *lessons, self.weighting, self.seeds, self.recipe])

    def train(self, hardware: Hardware, advance: Advance) -> Any:
        from polscale.evidence import encoders, training

        entropy = np.random.SeedSequence([*self.seeds, WEIGHTINGS.index(self.weighting)])
        seed, targets = int(entropy.generate_state(1)[0]), self.targets[self.rows]
        tokens = self.encoder.tokens.take(self.rows)
        examples = training.Examples(tokens, targets, training.class_weights(targets, self.weighting))
        with training.seeded(seed, hardware):
            model = encoders.load_classifier(self.encoder.location, hardware, tokens.pad_id)
            training.fine_tune(model, examples, self.recipe, hardware, seed, advance)
        return model


def locate(name: str) -> str:
    """A model's name on the hub, or its folder by a path that works on every worker."""
    if not Path(name).is_dir():
        return name
    check_shared(folder := Path(name).absolute())
    return str(folder)


def check_encoders(
    names: Sequence[str], texts: Sequence[str], recipe: Recipe, hardware: Hardware
) -> list[Encoder]:
    """Load and try each encoder, so that none fails hours into a run."""
    locations = [locate(name) for name in names]
    # A wrong name fails before any large download.
    tokenisers = [on_worker(_tokeniser, location) for location in locations]
    encoders = []
    for name, location, tokeniser in zip(names, locations, tokenisers, strict=True):
        log.info(f"Checking {name}")
        encoders.append(on_worker(_try, name, location, tokeniser, texts, recipe, hardware))
    return encoders


def _tokeniser(location: str) -> Any:
    from polscale.evidence.encoders import load_tokeniser

    return load_tokeniser(location)


def _try(
    name: str, location: str, tokeniser: Any, texts: Sequence[str], recipe: Recipe, hardware: Hardware
) -> Encoder:
    from polscale.evidence import encoders, training

    remedy = "Try --precision float32, or another encoder."
    with hardware.running(), training.seeded(0, hardware), encoders.loading(name, remedy):
        model = encoders.load_classifier(location, hardware, tokeniser.pad_token_id)
        length = tokeniser.model_max_length = encoders.longest_input(model, tokeniser, recipe.max_length)
        tokens = encoders.tokenise(tokeniser, texts, length)
        if not hardware.gpu:
            needed = training.memory_needed(model, tokens, recipe, hardware)
            check_memory(needed, f"Training {name}", "Lower --max-length or --batch-size, or try --quick.")
        weights, config = encoders.weights_digest(model), model.config.to_json_string()
        trial = training.Examples(tokens, np.zeros(len(texts)), np.ones(len(texts)))
        seconds = training.seconds_per_step(model, trial, recipe, hardware)
    # Two folders may have the same name, or hold the same weights with different tokenisers.
    mark = hashlib.sha256(f"{name}{weights}".encode() + tokens.ids.tobytes()).hexdigest()
    slug = re.sub(r"[^\w-]+", "-", Path(name).name).strip("-") + "-" + mark[:6]
    identity = digest([mark, config, tokens.lengths, hardware.identity])
    width, size = model.config.hidden_size, model.num_parameters()
    return Encoder(name, location, slug, identity, tokeniser, tokens, length, width, size, seconds)
