"""The defaults and the help of the options that the `scale` functions share."""

from collections.abc import Callable
from inspect import cleandoc
from typing import Any, Final, Literal, TypeAlias, TypeVar

from polscale.scaling.prepare import MIN_COUNT

Dispersion: TypeAlias = Literal["poisson", "quasipoisson"]
Function = TypeVar("Function", bound=Callable[..., Any])

LEMMAS: Final = "en"
STOPWORDS: Final = ("english",)
NGRAMS: Final = "1"
ENGINE: Final = "auto"
DISPERSION: Final = "poisson"
SEED: Final = 0

HELP = f"""
        source: A table of texts, a long table of counts (doc, feature, count), or a quanteda corpus,
            tokens or dfm in an .rds file. In Python, also a data frame, a sparse matrix or `Counts`.
        out: The folder for the result.
        overwrite: Replace an earlier result in that folder.
        text: The column of texts, if it is not called text.
        id: The column of document ids, if it is not called doc_id.
        documents: A table of further variables of the documents, matched by id.
        pool: Join the documents that share a value of this column, such as speaker. May be repeated.
        low: A document at the low end of the scale, by its id, or a group of them, as in party=Labour.
        high: The same for the high end.
        lemmas: The language in which to reduce words to their lemmas, or none.
        stopwords: A stop list (english, congress or none) or a file of words. May be repeated.
        ngrams: The lengths of the runs of words to count, such as 1 or 1-2.
        min_count: Drop terms with fewer occurrences. By default {MIN_COUNT} for texts; counts stay whole.
        min_documents: Drop terms that fewer documents use.
        engine: r is quanteda and lda; native needs no R and is much faster; auto takes R for a small
            problem if it is installed.
        dispersion: With quasipoisson, standard errors allow for words that come in bursts.
        bootstrap: Take the positions' standard errors from this many refits, such as 200.
        tolerance: Native Wordfish stops only when no position moves by more than this in a sweep.
        seed: The seed of all random draws.
        jobs: The number of cores to use. By default all.
        scheduler: A Dask scheduler's address or file, to run the topic fits and --bootstrap on its cluster.
"""


def with_shared_help(function: Function) -> Function:
    """Add to a docstring's `Args:` the entries above that the function takes."""
    lines, wanted = [], False
    for line in HELP.strip("\n").splitlines():
        if not line.startswith(" " * 12):
            wanted = line.split(":")[0].strip() in function.__annotations__
        lines += [line.removeprefix(" " * 4)] * wanted
    function.__doc__ = "\n".join([cleandoc(function.__doc__ or ""), *lines])
    return function
