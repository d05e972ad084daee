import datetime
import os
import subprocess
import sys

import pandas as pd
import pytest

import polscale_bridge
from polscale import InputError
from polscale.corpus.read import read_corpus

pytest.importorskip("rpy2")

MAKE = r"""
suppressMessages(library(quanteda))
texts <- c("Se\u00e1n" = "The D\u00e1il sat, New York.", empty = "", "NA" = "the d\u00e1il rose")
x <- corpus(texts, docvars = data.frame(
  party = factor(c("Sinn F\u00e9in", NA, "FF")), day = as.Date("2010-01-31") + 0:2, year = c(1L, NA, 3L)
))
attr(x, "docvars")$tags <- list(c("a", "b"), character(), "c")
words <- tokens_remove(tokens_compound(tokens(x), phrase("New York")), "sat", padding = TRUE)
saveRDS(x, "corpus.rds")
saveRDS(words, "tokens.rds")
saveRDS(dfm(words), "dfm.rds")
saveRDS(tokens(c(more = "Rose again")), "tokens2.rds")
saveRDS(dfm(tokens(c(more = "Rose again"))), "dfm2.rds")
saveRDS(data.frame(text = "a"), "frame.rds")
"""


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    folder = tmp_path_factory.mktemp("rds") / 'Dáil "x"); stop("'
    folder.mkdir()
    (folder / "make.R").write_text(MAKE)
    environment = os.environ | {"LC_ALL": "C.UTF-8"}
    subprocess.run([polscale_bridge.find_r().rscript, "make.R"], cwd=folder, env=environment, check=True)
    return folder


@pytest.mark.parametrize("kind", ["corpus", "tokens", "dfm"])
def test_names_and_docvars_survive(folder, kind):
    frame = read_corpus(folder / f"{kind}.rds").documents.frame
    assert frame["doc_id"].tolist() == ["Seán", "empty", "NA"]
    assert frame.iloc[0].tolist() == ["Seán", "Sinn Féin", datetime.date(2010, 1, 31), 1, "a, b"]
    assert frame.loc[1, ["party", "year"]].isna().all()
    assert isinstance(frame["party"].dtype, pd.CategoricalDtype)


def test_tokens_keep_their_compounds_and_lose_pads_and_punctuation(folder):
    corpus = read_corpus([folder / "tokens.rds", folder / "tokens2.rds"])
    tokens = corpus.content
    assert " ".join(tokens.words[tokens.ids]) == "The Dáil New_York the dáil rose Rose again"
    assert tokens.offsets.tolist() == [0, 3, 3, 6, 8]
    assert corpus.dropped == {"pads and punctuation in the tokens": 3}


def test_dfms_are_stacked_over_their_joint_terms(folder):
    corpus = read_corpus([folder / "dfm.rds", folder / "dfm2.rds"])
    counts = pd.DataFrame(corpus.content.matrix.toarray(), columns=corpus.content.terms)
    assert counts.columns.tolist() == ["the", "dáil", ",", "new_york", ".", "rose", "again"]
    assert counts["rose"].tolist() == [0, 0, 1, 1]
    assert counts.sum(axis="columns").tolist() == [5, 0, 3, 2]
    assert corpus.dropped == {"pads in the dfm": 1}


def test_accents_survive_a_c_locale(folder):
    script = "import sys; from polscale.corpus.read import read_corpus as r; c = r(sys.argv[1]); "
    script += "print(ascii([c.content[0], *c.documents.frame.iloc[0, :2]]))"
    command = [sys.executable, "-c", script, folder / "corpus.rds"]
    run = subprocess.run(
        command, env=os.environ | {"LC_ALL": "C"}, capture_output=True, text=True, check=True
    )
    assert run.stdout.strip() == ascii(["The Dáil sat, New York.", "Seán", "Sinn Féin"])


@pytest.mark.parametrize(
    ("names", "message"),
    [
        (["frame.rds"], "holds a data.frame and not a quanteda"),
        (["cut.rds"], "not a whole file written by saveRDS"),
        (["dfm.rds", "tokens2.rds"], "different kinds"),
        (["dfm.rds", "make.R"], "one kind of input"),
    ],
)
def test_other_files_are_refused(folder, names, message):
    (folder / "cut.rds").write_bytes((folder / "dfm.rds").read_bytes()[:200])
    with pytest.raises(InputError, match=message):
        read_corpus([folder / name for name in names])


def test_a_real_dfm_has_the_counts_that_quanteda_reports(data):
    corpus = read_corpus(data / "corpora" / "irishbudget2010_dfm.rds")
    matrix = corpus.content.matrix
    assert (matrix.shape, matrix.sum(), matrix.nnz) == ((14, 5140), 54_419, 13_543)
