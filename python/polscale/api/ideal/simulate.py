"""Making a corpus whose truth is known."""

from collections.abc import Sequence
from typing import Literal

import numpy as np
import pandas as pd

from polscale.api.help import with_help
from polscale.api.ideal.results import Simulation
from polscale.api.result import RunRecord, open_workspace
from polscale.core.device import check_memory
from polscale.core.errors import InputError, check_range
from polscale.core.options import settings_of
from polscale.core.tables import PathLike
from polscale.ideal.simulate import simulate


@with_help()
def ideal_simulate(
    *,
    out: PathLike | None = None,
    overwrite: bool = False,
    gap: Literal["none", "constant", "widening"] = "constant",
    gap_size: float = 4.0,
    periods: int = 4,
    speakers: int = 100,
    speeches: int = 6000,
    terms: int = 2000,
    topics: int = 10,
    words: float = 50.0,
    parties: str | Sequence[float] = "50,50",
    polarity: float = 1.0,
    drift: float = 0.05,
    shrink: float = 1.0,
    burstiness: float = 0.0,
    specialization: float = 0.0,
    seed: int = 0,
) -> Simulation:
    """Simulate a legislature's speeches as counts that `ideal fit` reads, with the true ideal points.

    Args:
        out: The folder for the corpus and its truth.
        gap: How the gap between the parties runs. A widening one grows evenly from a quarter of its size.
        gap_size: The gap between the outermost parties, in SDs of the positions within a party.
        periods: The number of periods.
        speakers: The number of speakers.
        speeches: The number of speeches in the first period.
        terms: The number of terms in use in a period.
        topics: The number of topics.
        words: The mean number of terms in a speech.
        parties: The parties' relative sizes, from left to right.
        polarity: The SD of the terms' polarity.
        drift: The share of the vocabulary that is replaced in each period.
        shrink: The number of speeches in the last period over that in the first.
        burstiness: How many more times, on average, a speech repeats a term that it has used.
        specialization: How much speakers differ in their topics: the SD of the log of their interest in one.
    """
    record = RunRecord(settings_of(locals()))
    check_range(1, periods=periods, topics=topics, words=words)
    check_range(2, speakers=speakers, terms=terms)
    check_range(0, gap_size=gap_size, burstiness=burstiness, seed=seed, shrink=shrink)
    check_range(0, 10, polarity=polarity, specialization=specialization)
    check_range(0, 0.9, drift=drift)
    if (first := {"none": 0, "constant": gap_size, "widening": gap_size / 4}.get(gap)) is None:
        raise InputError(f'--gap is none, constant or widening; it is "{gap}".')
    sizes = np.linspace(speeches, speeches * shrink, periods).round().astype(int)
    if sizes.min() < speakers:
        raise InputError(
            f"{sizes.min()} speeches are too few for {speakers} speakers. Raise --speeches or --shrink."
        )
    shares = pd.to_numeric(parties.split(",") if isinstance(parties, str) else list(parties), errors="coerce")
    if not (len(shares) and (shares > 0).all()):
        raise InputError(f'--parties takes positive sizes, as in 80,20; it is "{parties}".')
    needed = 60 * words * sizes.sum() + 40 * topics * terms * (1 + drift * periods)
    check_memory(needed, "This simulation", "Lower --speeches or --periods.")

    with open_workspace(out, overwrite) as workspace:
        legislature = simulate(
            gaps=np.linspace(first, gap_size if gap == "widening" else first, periods).tolist(),
            speeches=sizes.tolist(),
            speakers=speakers,
            terms=terms,
            topics=topics,
            words=words,
            party_shares=shares.tolist(),
            polarity=polarity,
            drift=drift,
            burstiness=burstiness,
            specialization=specialization,
            seed=seed,
        )
        counts = legislature.counts.take(legislature.counts.lengths > 0)
        cells = counts.matrix.tocoo()
        documents = counts.documents.assign(doc_id=np.arange(1, len(counts.documents) + 1))
        long = {
            "doc_id": cells.row + 1,
            "feature": pd.Categorical.from_codes(cells.col, counts.terms),
            "count": cells.data,
        }
        tables = {
            "counts": pd.DataFrame(long, copy=False),
            "documents": documents[["doc_id", "period", "speaker", "party"]],
            "truth": legislature.ideal_points,
        }
        dropped = {"speeches that came out empty": int(sizes.sum()) - len(documents)}
        return Simulation(tables, record.finish(inputs={}, dropped=dropped)).commit(workspace)
