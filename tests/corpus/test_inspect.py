import subprocess
import sys

import pandas as pd
import pytest

import polscale


@pytest.mark.filterwarnings("ignore")
@pytest.mark.parametrize("paragraphs", [False, True])
def test_its_numbers_are_those_of_ideal_fit(debate, small, paragraphs):
    options = small | {"period": "year", "where": ["speaker!=member 7"], "paragraphs": paragraphs}
    options |= {"ngrams": "1-2", "min_speakers": 4, "max_share": 0.8, "lemmas": "en"}
    found, fit = polscale.inspect(debate, **options), polscale.ideal_fit(debate, max_sweeps=2, **options)
    assert list(found.run["dropped"].items()) == list(fit.run["dropped"].items())
    assert found.run["dropped"]['documents that fail --where "speaker!=member 7"'] == 12
    sizes = ["period", "n_speakers", "n_documents", "n_terms", "n_tokens"]
    pd.testing.assert_frame_equal(found.periods[sizes], fit.periods[sizes], check_dtype=False)
    assert set(found.terms["term"]) == set(fit.term_parameters["term"])


@pytest.mark.parametrize("more", [{}, {"pool": "speaker"}, {"paragraphs": True, "where": "party=R"}])
def test_its_numbers_are_those_of_scale(debate, more):
    options = {"ngrams": "1-2", "min_count": 12} | more
    found, fit = (
        polscale.inspect(debate, **options),
        polscale.scale_wordfish(debate, engine="native", **options),
    )
    assert list(found.run["dropped"].items()) == list(fit.run["dropped"].items())
    assert dict(found.terms[["term", "count"]].values) == dict(fit.terms[["term", "count"]].values)
    assert found.periods["n_documents"].sum() == len(fit.positions)


def test_every_word_is_accounted_for(debate):
    found = polscale.inspect(debate, period="year", method="scale")
    assert found.run["read"]["n_words"] == 96 * 3 * 17
    assert found.run["dropped"] == {"numbers in the texts": 288, "stop words in the texts": 288}
    assert found.periods["n_tokens"].tolist() == [48 * 45] * 2
    gaps = polscale.inspect(debate.assign(period=pd.array([1, None] * 48))).periods
    assert gaps[["period", "n_documents"]].to_numpy().tolist() == [["1", 48], ["(none)", 48]]
    roles = found.columns.dropna(subset="role")
    assert roles["column"].tolist() == ["doc_id", "text", "speaker", "party", "date"]


def test_days_are_described_as_dates(debate):
    found = polscale.inspect(debate.assign(date=pd.to_datetime(debate["date"]).dt.date))
    assert found.columns.set_index("column").at["date", "kind"] == "dates"


def test_it_goes_on_where_the_fit_would_stop(debate):
    with pytest.raises(polscale.InputError) as refusal:
        polscale.ideal_fit(debate, period="year")
    found = polscale.inspect(debate, period="year")
    assert found.run["problems"][0] == str(refusal.value)
    assert found.periods["n_speakers_read"].tolist() == [8, 8]
    assert "before the thresholds" in str(found)
    assert "REFUSE" in str(polscale.inspect(pd.DataFrame({"text": ["", None]})))


def test_the_method_follows_the_options_and_the_corpus(debate):
    def method(source, **options):
        return polscale.inspect(source, **options).settings["method"]

    assert method(debate) == "scale"
    assert method(debate, min_share=0) == method(debate.assign(speaker=debate["party"])) == "ideal"
    with pytest.raises(polscale.InputError, match="--min-speeches is not an option of scale"):
        method(debate, min_count=2, min_speeches=2)


def test_the_command_loads_nothing_heavy(debate, tmp_path):
    debate.to_csv(tmp_path / "debate.csv", index=False)
    script = (
        "import sys; from polscale.cli import main; main(sys.argv[1:], standalone_mode=False); "
        "print({'torch', 'numba', 'matplotlib', 'sklearn'} & set(sys.modules))"
    )
    words = ["inspect", "debate.csv", "--method", "ideal", "--where", "party=R", "--where", "date<2000"]
    run = subprocess.run([sys.executable, "-c", script, *words], cwd=tmp_path, capture_output=True, text=True)
    assert '24 documents that fail --where "date<2000"' in run.stdout
    assert run.stdout.endswith("set()\n")
