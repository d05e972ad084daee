"""What the R package adds to a fit: senate-114/bigrams as a dfm, beside the same counts in Python."""

import statistics
import subprocess
import tempfile
from pathlib import Path

import pandas as pd
from measure import DATA, RSCRIPT, Cost, timed

import polscale
from polscale.corpus.read import read_corpus

REPEATS = 5


def main() -> None:
    source = DATA / "senate-114" / "bigrams"
    if RSCRIPT is None or not source.is_dir():
        print("Skipped: this needs R and senate-114/bigrams.")
        return
    corpus = read_corpus(source)
    counts = polscale.Counts(corpus.content.matrix, corpus.content.terms, corpus.documents.frame)

    with tempfile.TemporaryDirectory() as folder:
        cells = counts.matrix.tocoo()
        pd.DataFrame({"i": cells.row + 1, "j": cells.col + 1, "x": cells.data}).to_parquet(f"{folder}/cells")
        pd.DataFrame({"term": counts.terms}).to_parquet(f"{folder}/terms")
        counts.documents.to_parquet(f"{folder}/documents")
        command = [RSCRIPT, str(Path(__file__).with_name("fit_dfm.R")), folder]
        with subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE, text=True) as r:
            # In turns, so that both meet the same load. The first turn loads the libraries.
            turns = [(timed(polscale.ideal_fit, counts, jobs=1), _fit_in_r(r)) for _ in range(REPEATS + 1)]

    for (fit, in_python), (estimates, in_r, outside) in turns[1:]:
        same = estimates == fit.ideal_points["estimate"].tolist()
        print(f"Python {in_python}; R {in_r}, of which {outside:.2f} s wall in crossing; identical: {same}")
    ratio = statistics.median(in_r.cpu / in_python.cpu for (_, in_python), (_, in_r, _) in turns[1:])
    print(f"R over Python, CPU time: {ratio:.3f}")


def _fit_in_r(r: subprocess.Popen[str]) -> tuple[list[float], Cost, float]:
    """The estimates, the call's cost, and the seconds of it that were spent outside the fit."""
    assert r.stdin and r.stdout
    print("fit", file=r.stdin, flush=True)
    wall, cpu, inside, *estimates = map(float, r.stdout.readline().split())
    return estimates, Cost(wall, cpu), wall - inside


if __name__ == "__main__":
    main()
