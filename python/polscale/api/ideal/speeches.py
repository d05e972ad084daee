"""The first stage of `ideal fit`, which `inspect` runs too: from a corpus to each period's counts."""

import warnings
from dataclasses import asdict, dataclass, fields, replace
from typing import Any, Final

from polscale.api.corpora import English, Refuse, choose_wording, refuse_at_once
from polscale.corpus.corpus import Corpus
from polscale.corpus.wording import Wording
from polscale.ideal.design import Design, read_design
from polscale.ideal.prepare import PAPER, Filters, Period, prepare_periods

ENGLISH: Final = English("none", ("english", "congress"))
NGRAMS: Final = 2
TOPICS: Final = 25

HELP = {
    "speaker": 'The column of speakers, if not "speaker".',
    "party": """The column of parties, if not "party". It orients and describes the scale and never enters
        the fit.""",
    "period": """The column of periods, if not "period"; or year, quarter or congress, to take periods from
        the dates. Without one, the corpus is one period.""",
    "date": 'The column of dates, if not "date".',
    "min_speeches": f"Keep speakers with this many speeches in a period ({PAPER.min_speeches} for texts).",
    "min_speakers": f"Keep terms that this many speakers use in a period ({PAPER.min_speakers} for texts).",
    "min_share": f"Keep terms in at least this share of a period's speeches ({PAPER.min_share} for texts).",
    "max_share": f"Keep terms in at most this share of a period's speeches ({PAPER.max_share} for texts).",
    "log_counts": "Fit round(log(1 + count)) instead of the counts.",
}


@dataclass
class Prepared:
    design: Design
    wording: Wording
    periods: list[Period]


def prepare_speeches(
    corpus: Corpus, settings: dict[str, Any], topics: int, refuse: Refuse = refuse_at_once
) -> Prepared:
    """`settings` is given the thresholds and wording that were used."""
    columns = (settings[option] for option in ("speaker", "party", "period", "date"))
    design = replace(read_design(corpus.documents, *columns), parents=corpus.parents)
    chosen = {threshold.name: settings[threshold.name] for threshold in fields(Filters)}
    filters = (Filters() if corpus.counted else PAPER).overridden(**chosen)
    wording = choose_wording(corpus, settings, ENGLISH, refuse)
    if corpus.counted and (wording.ngrams != [NGRAMS] or settings["stopwords"] != list(ENGLISH.stopwords)):
        warnings.warn(
            "The input is already counts, so --stopwords and --ngrams are not applied.", stacklevel=3
        )
    settings |= asdict(filters) | {"ngrams": None if corpus.counted else wording.ngrams}
    periods = prepare_periods(
        corpus,
        design,
        wording,
        filters=filters,
        log_counts=settings["log_counts"],
        topics=topics,
        jobs=settings["jobs"],
        refuse=refuse,
    )
    return Prepared(design, wording, periods)
