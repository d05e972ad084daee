#!/usr/bin/env bash
# Install what `make dist` built, and the last commit through git, each in a clean environment outside the
# checkout. Run the demo from each without R and with it, then the R tarball against that Python.
set -euo pipefail
checkout=$(cd "$(dirname "$0")/.." && pwd)
python=$(command -v "$PYTHON")
r_bin=$(dirname "$RSCRIPT")
scratch=$(mktemp -d)
trap 'rm -rf "$scratch"' EXIT
cd "$scratch"
unset R_HOME R_LIBS PYTHONPATH RETICULATE_PYTHON

mkdir library
"$r_bin/R" CMD INSTALL --library=library "$checkout"/dist/r/polscale_*.tar.gz

# Whatever R the machine has, a PATH that holds only these has none.
mkdir no-r
ln -s "$(command -v sh)" "$(command -v uname)" no-r

for source in "$checkout"/dist/polscale-*.whl "git+file://$checkout"; do
  echo "== $source, without R"
  "$python" -m venv --clear env
  env/bin/pip install --quiet "$source"
  PATH="$scratch/no-r" env/bin/polscale doctor | tee doctor.txt
  grep -Eq '^MISSING +R ' doctor.txt
  PATH="$scratch/no-r" env/bin/polscale demo --quiet --out without-r --overwrite

  echo "== $source, with R"
  PATH="$PATH:$r_bin" env/bin/pip install --quiet "polscale[r]"  # The extra of the one just installed.
  PATH="$PATH:$r_bin" env/bin/polscale doctor | tee doctor.txt
  grep -Eq '^ok +R: lda ' doctor.txt
  if grep -Eq '^MISSING +the bridge' doctor.txt; then exit 1; fi
  PATH="$PATH:$r_bin" env/bin/polscale demo --quiet --out with-r --overwrite
  cmp {with,without}-r/ideal/ideal_points.parquet
  test -s with-r/ideal/report.html -a -s with-r/scale/report.html

  echo "== $source, from the R tarball"
  R_LIBS=library RETICULATE_PYTHON="$scratch/env/bin/python" "$RSCRIPT" - <<'R'
library(polscale)
fit <- textmodel_tvtbip(ideal_simulate(gap = "widening"), topics = 10, quiet = TRUE)
stopifnot(
  startsWith(normalizePath(find.package("polscale")), getwd()),
  startsWith(normalizePath(reticulate::import("polscale")$`__file__`), getwd()),
  all.equal(coef(fit), coef(read_polscale("with-r/ideal")), tolerance = 1e-4)
)
textmodel_topicscale(quanteda::data_corpus_inaugural, topics = 4, rounds = 2, engine = "r", wordfish_engine = "native")
R
done
echo "Every install works."
