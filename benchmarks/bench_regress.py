"""`evidence regress` beside the bare pyfixest calls, and the seam test's bootstrap beside both.

Everything runs on one thread, on simulated speeches, and ratios are of CPU seconds.
"""

import os

os.environ.update({f"{name}_NUM_THREADS": "1" for name in ("OMP", "MKL", "OPENBLAS", "NUMBA", "RAYON")})

import sys
import tempfile
import warnings
from pathlib import Path

import pandas as pd
from measure import POLSCALE, timed, timed_process

import polscale
from polscale.evidence.drift.seam import seam_test


def prepared(speeches: pd.DataFrame) -> pd.DataFrame:
    """Integer codes, made outside the peer's time."""
    keys = {
        "member": ["speaker"],
        "panel": ["chamber", "committee"],
        "cell": ["chamber", "committee", "congress"],
        "side": ["party", "congress"],
    }
    codes = {name: speeches.groupby(columns).ngroup() for name, columns in keys.items()}
    numbers = speeches[["score", "minority", "congress", "length"]]
    return numbers.assign(republican=(speeches["party"] == "R").astype(int), **codes)


def bare_pyfixest(data: pd.DataFrame, control: str = "") -> pd.DataFrame:
    """The minority term of the same six models and 14 Congresses, with no bootstrap."""
    import pyfixest as pf

    def feols(rows: pd.DataFrame, terms: str, effects: str, cluster: str = "member") -> pd.Series:
        formula = f"score ~ minority {terms} {control and '+ ' + control} | {effects}"
        return pf.feols(formula, rows, vcov={"CRV1": cluster}, lean=True).tidy().loc["minority"]

    with warnings.catch_warnings(action="ignore"):
        fits = [
            feols(data, "", "cell"),
            feols(data, "+ republican", "cell"),
            feols(data, "", "cell + member"),
            feols(data, "", "panel + congress"),
            feols(data, "", "cell", "side"),
            feols(data, "+ republican", "cell", "side"),
            *(feols(rows, "", "cell") for _, rows in data.groupby("congress")),
        ]
    return pd.DataFrame(fits)[["Estimate", "Std. Error"]]


def compare(speeches: pd.DataFrame, control: str = "") -> float:
    theirs, peer = timed(bare_pyfixest, prepared(speeches), control)
    result, cost = timed(polscale.evidence_regress, speeches, control=control or ())
    ours = pd.concat([result.coefficients.query("term == 'minority'"), result.by_congress])
    gap = abs(ours[["estimate", "std_error"]].to_numpy() - theirs.to_numpy()).max()
    print(f"{len(speeches):,} speeches{control and ', with a continuous control'}")
    print(f"  regress {cost}; pyfixest {peer}; ratio {cost.cpu / peer.cpu:.2f}; largest difference {gap:.0e}")
    return cost.cpu


def main() -> None:
    from cases import scored_speeches

    small, large = scored_speeches(10_000), scored_speeches(1_000_000)
    bare_pyfixest(prepared(small))  # Neither side's imports are in these times.
    polscale.evidence_regress(small)
    compare(small)
    table_seconds = compare(large)
    compare(large, "length")

    pairs = large.assign(
        member=large["speaker"].astype("category"), both=large["score"], legacy=large["length"]
    )
    _, cost = timed(seam_test, pairs, 115, 2_000, 0)
    print(f"Seam test with 2,000 draws: {cost}; {cost.cpu / table_seconds:.2f} of one regression table")

    with tempfile.TemporaryDirectory() as folder:
        for speeches in (small, large):
            path = Path(folder) / f"{len(speeches)}.parquet"
            speeches.to_parquet(path)
            ours = timed_process(POLSCALE, "evidence", "regress", path, "--out", path.with_suffix(""))
            peer = timed_process(sys.executable, __file__, path)
            print(f"From the shell, {len(speeches):,} speeches: regress {ours}; a pyfixest script {peer}")


if __name__ == "__main__":
    if sys.argv[1:]:
        bare_pyfixest(prepared(pd.read_parquet(sys.argv[1])))
    else:
        main()
