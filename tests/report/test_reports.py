import html
import re
from pathlib import Path

import pandas as pd
import pytest

import polscale
from polscale import InputError, OutputError
from polscale.report.pages.methods import describe


@pytest.fixture
def wordfish(scale, shell, tmp_path):
    """Runs a fit from the shell into tmp_path / "fit"."""
    cells = scale.counts.matrix.tocoo()
    long = {
        "doc": [f"d{row}" for row in cells.row],
        "feature": [f"w{n}" for n in cells.col],
        "count": cells.data,
    }
    pd.DataFrame(long).to_csv(tmp_path / "counts.csv", index=False)
    words = ["scale", "wordfish", tmp_path / "counts.csv", "--engine", "native", "--out", tmp_path / "fit"]
    return lambda *more: shell(*words, *more)


def methods_of(path):
    return html.unescape(path.read_text(encoding="utf-8").split("<h2>Methods</h2>")[1].split("</main>")[0])


def test_a_fit_writes_its_report_which_goes_when_the_fit_is_replaced(wordfish, shell, tmp_path):
    report = tmp_path / "fit" / "report.html"
    assert wordfish().output.endswith(f"Report: {report.resolve()}\n")
    assert "We placed 40 documents" in methods_of(report)
    assert "Pass --overwrite" in wordfish().output
    assert wordfish("--overwrite", "--no-report").exit_code == 0
    assert not report.exists()
    assert (
        shell("plot", tmp_path / "fit", "--figure", "words", "--file", tmp_path / "words.pdf").exit_code == 0
    )
    assert (tmp_path / "words.pdf").read_bytes().startswith(b"%PDF")


def test_a_fault_in_the_report_does_not_lose_the_fit(wordfish, tmp_path, monkeypatch):
    monkeypatch.setattr("polscale.report.pages.render", lambda *_: 1 / 0)
    run = wordfish()
    assert run.exit_code == 0
    assert "the report could not be written" in run.output
    assert len(polscale.load(tmp_path / "fit").positions) == 40
    assert not list((tmp_path / "fit").glob("*report*"))


def test_a_report_replaces_only_a_report(ideal, tmp_path, monkeypatch):
    monkeypatch.setattr("tempfile.tempdir", str(tmp_path))
    path = ideal.simulation.report()
    assert path.is_relative_to(tmp_path.resolve())
    assert ideal.simulation.report(path) == path
    path.write_text("<p>My own page</p>")
    with pytest.raises(OutputError, match="is not a polscale report"):
        ideal.simulation.report(path)
    with pytest.raises(InputError, match=r"must end in \.html"):
        ideal.simulation.report(tmp_path / "speeches.csv")
    assert path.read_text() == "<p>My own page</p>"


def test_a_folder_with_no_result_is_refused(shell, tmp_path):
    run = shell("report", tmp_path)
    assert run.exit_code == 1
    assert "is not a polscale result" in run.output
    assert not list(tmp_path.iterdir())


def test_the_methods_follow_the_settings(ideal, scale):
    from polscale.report.pages.methods import describe

    (words,), cited = describe([ideal.fit])
    assert f"20 speakers from {len(ideal.fit.documents):,} speeches in 3 periods" in words
    assert "damped" in words
    assert [work.split(",")[0] for work in cited[:2]] == ["Hofmarcher", "Vafa"]
    changed = {"damp": False, "min_speakers": 7, "log_counts": True, "seed": 42}
    tables = {name: ideal.fit.stored(name) for name in ideal.fit.tables}
    (words,), _ = describe(
        [polscale.IdealPoints(tables, ideal.fit.run | {"settings": ideal.fit.settings | changed})]
    )
    assert "damped" not in words
    assert all(part in words for part in ("at least 7 speakers", "log(1 + count)", "seed 42"))
    (words, _), cited = describe([scale.fit, scale.prediction])
    assert all(
        part in words for part in ("3 rounds of 5 sweeps", "Of 2 to 4 topics", "Address 1989 at the high")
    )
    assert [work.split(",")[0] for work in cited[:3]] == ["Blei", "Diaf", "Slapin"]


def test_stops_without_results_are_left_out(study, shell, tmp_path):
    page = tmp_path / "page.html"
    assert shell("report", study.folder / "regress", study.folder / "hearings", "--file", page).exit_code == 0
    titles = re.findall("<h2>(.*)</h2>", page.read_text(encoding="utf-8"))
    assert titles == ["1. The corpus", "2. The regression", "The record", "Methods"]
    assert "committee x Congress fixed effects and errors clustered by member" in methods_of(page)


def test_the_methods_paragraph_tells_of_filters_paragraphs_and_language():
    speeches = pd.read_csv(Path(__file__).parents[1] / "saved" / "format-1" / "inputs" / "speeches.csv")
    speeches["text"] += "\n\n" + speeches["text"]
    few = {"topics": 2, "ngrams": 1, "max_share": 1, "min_speakers": 2, "min_speeches": 1, "jobs": 1}
    fit = polscale.ideal_fit(speeches, where="period = 99", paragraphs=True, language="de", **few)
    [paragraph], _ = describe([fit])
    for words in ("from 48 paragraphs", "rows with period = 99", "Texts, in German, were"):
        assert words in paragraph
