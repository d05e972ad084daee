import numpy as np
import pandas as pd
import pytest

LEFT = ["wages", "unions", "schools", "clinics", "renters", "pensions", "nurses", "buses"]
RIGHT = ["taxes", "markets", "borders", "farms", "troops", "debts", "firms", "churches"]


@pytest.fixture(scope="session")
def debate():
    """Eight speakers in two years. Each speech has three paragraphs, and words that lean with the party."""
    rng, rows = np.random.default_rng(0), []
    for number in range(96):
        speaker = number % 8
        weights = np.repeat([1, 3] if speaker % 2 else [3, 1], 8) * rng.gamma(4, size=16)
        parts = [rng.choice(LEFT + RIGHT, 15, p=weights / weights.sum()) for _ in range(3)]
        rows.append(
            {
                "doc_id": f"s{number}",
                "speaker": f"Member {speaker}",
                "party": ["D", "Republican"][speaker % 2],
                "date": f"{1999 + number // 48}-06-01",
                "text": "\n\n".join(f"The 12 {' '.join(part)}." for part in parts),
            }
        )
    return pd.DataFrame(rows)


@pytest.fixture(scope="session")
def small():
    """Options with which `ideal fit` takes the debate."""
    return {"topics": 2, "ngrams": 1, "min_speeches": 2, "min_speakers": 2, "max_share": 1, "jobs": 1}
