# `make demo` and `make test` do their own set-up. CRAN=no skips the one R package that only CRAN has.
BIN := .venv/bin
CONDA ?= $(firstword $(foreach tool,micromamba mamba conda,$(shell command -v $(tool) 2>/dev/null)))
PYTHON ?= python3
CRAN ?= yes
RSCRIPT = $(if $(wildcard $(BIN)/Rscript),$(CURDIR)/$(BIN)/Rscript,$(shell command -v Rscript 2>/dev/null))
R = $(subst /Rscript,/R,$(RSCRIPT))
R_LIBRARY := $(CURDIR)/.venv/lib/R/library
R_SOURCES := DESCRIPTION NAMESPACE LICENSE R man $(wildcard R/*.R man/*.Rd)
# A system's R has to be shown the library in .venv. An R that is not there, or lacks a package, is skipped.
WITH_LIBRARY = R_LIBS="$(R_LIBRARY)$${R_LIBS:+:$$R_LIBS}"
r_has = $(WITH_LIBRARY) "$(RSCRIPT)" -e 'for (p in commandArgs(TRUE)) find.package(p)' $(1) >/dev/null 2>&1
WITH_PYTHON = OMP_NUM_THREADS=1 RETICULATE_PYTHON="$(CURDIR)/$(BIN)/python"
R_IMPORTS := arrow generics png reticulate

.PHONY: setup demo test test-python test-r test-slow test-install lint lint-r dist dist-r check-r reference bench

setup: .venv/.r-package

.venv/.created: environment.yml
ifeq ($(CONDA),)
	$(PYTHON) -m venv .venv
else
	"$(CONDA)" env $(if $(wildcard .venv/conda-meta),update,create --yes) --quiet \
		--prefix "$(CURDIR)/.venv" --file environment.yml
endif
	touch $@

.venv/.installed: .venv/.created pyproject.toml
	$(BIN)/python -m pip install --quiet --editable ".[dev,cluster$(if $(RSCRIPT),$(comma)r)]"
	touch $@

comma := ,

# Without CRAN the native engines still do everything, so a failure here does not stop the set-up.
.venv/.cran: .venv/.installed
	-$(if $(RSCRIPT),PATH="$(CURDIR)/$(BIN):$$PATH" "$(RSCRIPT)" bridge/install.R && touch $@)

.venv/.r-package: .venv/.installed $(R_SOURCES) | $(if $(filter yes,$(CRAN)),.venv/.cran)
	@if $(call r_has,$(R_IMPORTS)); then \
		echo "Installing the R package" && mkdir -p "$(R_LIBRARY)" && \
		$(WITH_LIBRARY) "$(R)" CMD INSTALL --library="$(R_LIBRARY)" . && touch $@; \
	else echo "The R package is not installed: it needs R with $(R_IMPORTS)."; fi

demo: setup
	$(BIN)/polscale demo --out runs/demo --overwrite

test: test-python test-r

test-python: setup
	OMP_NUM_THREADS=1 $(BIN)/python -m pytest --numprocesses 2

test-r: setup
	@if $(call r_has,polscale quanteda testthat); then \
		cd tests && OMP_NUM_THREADS=1 $(WITH_LIBRARY) "$(RSCRIPT)" -e \
			'testthat::test_dir("testthat", package = "polscale", load_package = "installed", reporter = "check")'; \
	else echo "The R tests are skipped: they need R with polscale, quanteda and testthat."; fi

test-slow: setup
	$(BIN)/python -m pytest -m slow

lint: setup lint-r
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports

lint-r: setup
	@if $(call r_has,lintr); then \
		"$(RSCRIPT)" -e 'found <- Filter(length, lapply(commandArgs(TRUE), lintr::lint_dir))' \
			-e 'for (lints in found) print(lints); quit(status = length(found) > 0)' \
			R bridge benchmarks tests vignettes; \
	else echo "The R code is not linted: that needs R with lintr."; fi

dist: dist-r
	$(BIN)/python -m build --wheel

# Built from a copy of the package's own files, since R CMD build would first walk all of .venv.
dist-r: setup
	rm -rf dist/r && mkdir -p dist/r/polscale/tests
	cp -R DESCRIPTION NAMESPACE LICENSE R man vignettes dist/r/polscale
	cp -R tests/testthat.R tests/testthat dist/r/polscale/tests
	cd dist/r && $(WITH_PYTHON) "$(R)" CMD build polscale

check-r: dist-r
	cd dist/r && $(WITH_PYTHON) "$(R)" CMD check --no-manual polscale_*.tar.gz
	! grep '^Status:.*WARNING' dist/r/polscale.Rcheck/00check.log

test-install: dist
	PYTHON="$(PYTHON)" RSCRIPT="$(RSCRIPT)" bash tests/install.sh

reference: setup
	$(BIN)/python docs/make_reference.py

bench: setup
	$(BIN)/python -m pip install --quiet --requirement benchmarks/requirements.txt
	for script in benchmarks/bench_*.py; do $(BIN)/python $$script || exit; done
