"""What is trained and how: the study's grid, the quick one, and the settings of one fit."""

import math
from collections.abc import Sequence
from dataclasses import dataclass

from polscale.core.errors import InputError, check_range, listing

STUDY_ENCODERS = ("FacebookAI/roberta-base", "microsoft/deberta-v3-base", "answerdotai/ModernBERT-base")
SMALL_ENCODER = "sentence-transformers/all-MiniLM-L6-v2"
STUDY_LLM = "meta-llama/Meta-Llama-3-8B-Instruct"
WEIGHTINGS = ("none", "balanced")
STUDY_SEEDS = 5

FEWEST_EPOCHS, MOST_EPOCHS, FEWEST_STEPS = 2, 10, 200
# Limits, far above any study's needs, that catch a slip of the keyboard before it costs a week.
LARGEST_GRID, MOST_FOLDS = 1_000, 1_000
LONGEST_INPUT, LARGEST_BATCH, LONGEST_TRAINING = 32_768, 65_536, 1_000


@dataclass(frozen=True)
class Recipe:
    epochs: int | None
    learning_rate: float | None
    batch_size: int
    max_length: int

    def __post_init__(self) -> None:
        check_range(1, LARGEST_BATCH, batch_size=self.batch_size)
        check_range(1, LONGEST_TRAINING, epochs=1 if self.epochs is None else self.epochs)
        check_range(8, LONGEST_INPUT, max_length=self.max_length)
        if self.learning_rate is not None:
            check_range(1e-9, 1, learning_rate=self.learning_rate)

    def passes(self, sentences: int) -> int:
        """The epochs. Few labels get more of them, since a short fine-tune often fails to start."""
        enough = math.ceil(FEWEST_STEPS / math.ceil(sentences / self.batch_size))
        return self.epochs or min(MOST_EPOCHS, max(FEWEST_EPOCHS, enough))

    def steps(self, sentences: int) -> int:
        return self.passes(sentences) * math.ceil(sentences / self.batch_size)

    def rate(self, width: int) -> float:
        """The peak learning rate. Narrow encoders need a higher one, and wide ones diverge under it."""
        return self.learning_rate or min(4e-5 * (768 / width) ** 1.5, 3e-3)


@dataclass(frozen=True)
class Grid:
    encoders: tuple[str, ...]
    weightings: tuple[str, ...]
    seeds: int


def choose_grid(encoders: Sequence[str], weightings: Sequence[str], seeds: int | None, quick: bool) -> Grid:
    """The study's grid or the quick one, with whatever the user chose in its place."""
    weightings = [weighting.strip().lower() for weighting in weightings]
    if unknown := set(weightings) - set(WEIGHTINGS):
        raise InputError(f"--weighting must be none or balanced; it is {listing(unknown)}.")
    grid = Grid(
        tuple(dict.fromkeys(encoders)) or ((SMALL_ENCODER,) if quick else STUDY_ENCODERS),
        tuple(dict.fromkeys(weightings)) or WEIGHTINGS,
        (1 if quick else STUDY_SEEDS) if seeds is None else seeds,
    )
    if (size := len(grid.encoders) * len(grid.weightings) * grid.seeds) > LARGEST_GRID:
        raise InputError(
            f"The encoders, weightings and seeds make {size:,} models, and the limit is {LARGEST_GRID:,}."
        )
    return grid
