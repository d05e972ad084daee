"""The defaults and the help of the options that the `scale` functions share."""

from typing import Final, Literal, TypeAlias

from polscale.api.corpora import English
from polscale.scaling.prepare import MIN_COUNT

Dispersion: TypeAlias = Literal["poisson", "quasipoisson"]

ENGLISH: Final = English("en", ("english",))
NGRAMS: Final = "1"
MIN_DOCUMENTS: Final = 1
ENGINE: Final = "auto"
DISPERSION: Final = "poisson"
SEED: Final = 0

HELP = {
    "pool": "Join the documents that share a value of this column, such as speaker. May be repeated.",
    "low": "A document at the low end of the scale, by its id, or a group of them, as in party=Labour.",
    "high": "The same for the high end.",
    "min_count": f"Drop terms with fewer occurrences. By default {MIN_COUNT} for texts; counts stay whole.",
    "min_documents": "Drop terms that fewer documents use.",
    "engine": """r is quanteda and lda; native needs no R and is much faster; auto takes R for a small problem
        if it is installed.""",
    "dispersion": "With quasipoisson, standard errors allow for words that come in bursts.",
    "bootstrap": "Take the positions' standard errors from this many refits, such as 200.",
    "tolerance": "Native Wordfish stops only when no position moves by more than this in a sweep.",
    "scheduler": "A Dask scheduler's address or file, to run the topic fits and --bootstrap on its cluster.",
}
