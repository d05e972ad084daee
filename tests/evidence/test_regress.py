"""The regression against R's fixest, a bootstrap by brute force, and planted truths."""

import shutil
import subprocess
import sys
import warnings
from pathlib import Path

import numpy as np
import pandas as pd
import pytest

import polscale
from polscale import InputError
from polscale.core.tables import Table
from polscale.evidence.regression.inference import WEBB_WEIGHTS, cluster_leverage, wild_test
from polscale.evidence.regression.least_squares import Design, fit
from polscale.evidence.regression.models import MODELS, Estimator, Study
from polscale.evidence.regression.speeches import Selection, select_speeches

# Whether Democrats were the minority, in the House and the Senate of the 105th to the 118th Congress.
OUT_OF_POWER = np.array([[sign == "R" for sign in row] for row in ("RRRRRDDRRRRDDR", "RRDRRDDDDRRRDD")])
QUICK = {"draws": 199}


def simulate(seed=0, size=3000, members=240, congresses=14, minority=0.0, party=0.0, shock=0.0):
    """Members of unequal talkativeness, each with a level, a chamber, two committees and a career."""
    random = np.random.default_rng(seed)
    talk = random.lognormal(0, 0.7, members)
    member = random.choice(members, size, p=talk / talk.sum())
    senate, democrat = (member % 4 == 3).astype(int), (member // 4 % 2)
    period = (random.integers(congresses, size=members)[member] + random.integers(6, size=size)) % congresses
    committee = (random.integers(4, size=members)[member] + random.integers(2, size=size)) % 4
    status = OUT_OF_POWER[senate, period] == democrat
    score = 0.3 + minority * status + party * democrat + random.normal(0, 0.1, size)
    score += random.normal(0, 0.04, members)[member] + random.normal(0, 0.02, (members, 14))[member, period]
    score += random.normal(0, 0.03, (2, 4))[senate, committee] + 0.005 * period
    score += random.normal(0, shock, (2, 14))[democrat, period]
    return pd.DataFrame(
        {
            "score": score,
            "minority": status.astype(int),
            "committee": np.array(["Budget", "Judiciary", "Rules", "Veterans"])[committee],
            "congress": 105 + period,
            "chamber": np.array(["house", "senate"])[senate],
            "speaker": np.char.add("Member ", member.astype(str)),
            "party": np.array(["R", "D"])[democrat],
        }
    )


def gaps(result):
    return result.coefficients.query("term == 'minority'").set_index("model")


@pytest.fixture(scope="module")
def speeches():
    """With gaps in the committees and parties, and singletons of each kind."""
    frame, random = simulate(minority=0.03, party=0.02), np.random.default_rng(1)
    frame.loc[:29, "committee"] = None
    frame.loc[30:49, "party"] = None
    frame.loc[50:54, "committee"] = [f"Select {number}" for number in range(5)]
    frame.loc[55:59, "speaker"] = [f"Guest {number}" for number in range(5)]
    # Once the guest has gone, the other speech of this cell is alone too.
    frame.loc[59:60, ["committee", "congress", "chamber"]] = ["Aging", 110, "house"]
    return frame.assign(
        n_words=random.integers(1, 300, len(frame)),
        tenure=random.normal(10, 4, len(frame)),
        region=random.choice(["east", "north", "west"], len(frame)),
        chair=random.random(len(frame)) < 0.1,
    )


@pytest.fixture(scope="module")
def result(speeches):
    return polscale.evidence_regress(speeches, **QUICK)


def test_estimates_errors_and_counts_equal_fixest(speeches, result, tmp_path):
    rscript = shutil.which("Rscript", path=Path(sys.executable).parent) or shutil.which("Rscript")
    if not rscript or subprocess.run([rscript, "-e", "library(fixest)"], capture_output=True).returncode:
        pytest.skip("R's fixest is not installed")
    own = "score ~ minority * tenure + log(n_words) | speaker + committee^congress"
    options = {"control": ["tenure", "region"], "weights": "n_words", "min_words": 20, "chairs": False}
    cases = {
        "plain": (result, "", "one", "TRUE"),
        "options": (
            polscale.evidence_regress(speeches, formula=own, **options, **QUICK),
            "+ tenure + region",
            "n_words",
            "n_words >= 20 & chair == 'False'",
        ),
        "pooled": (
            polscale.evidence_regress(
                speeches, formula="score ~ minority + tenure", weights="n_words", **QUICK
            ),
            "",
            "n_words",
            "!is.na(cell)",
        ),
    }
    formulas = {
        "study": ("minority {} | cell", "speaker"),
        "party": ("minority + party {} | cell", "speaker"),
        "member": ("minority {} | cell + speaker", "speaker"),
        "additive": ("minority {} | panel + congress", "speaker"),
        "party_congress": ("minority {} | cell", "side"),
        "party_congress_party": ("minority + party {} | cell", "side"),
    }
    rows = [
        (case, model, "score ~ " + terms.format(more), cluster, weights, subset)
        for case, (_, more, weights, subset) in cases.items()
        for model, (terms, cluster) in formulas.items()
    ]
    rows += [
        ("options", "formula", own.replace("committee^", "panel^"), "speaker", *cases["options"][2:]),
        ("pooled", "formula", "score ~ minority + tenure", "speaker", *cases["pooled"][2:]),
        *(
            (c, "each", "score ~ minority | cell", "speaker", "one", f"congress == {c}")
            for c in range(105, 119)
        ),
    ]
    paths = [tmp_path / name for name in ("speeches.csv", "models.csv", "out.csv")]
    speeches.to_csv(paths[0], index=False)
    pd.DataFrame(rows, columns=["case", "model", "formula", "cluster", "weights", "subset"]).to_csv(paths[1])
    subprocess.run([rscript, Path(__file__).with_name("test_regress_fixest.R"), *paths], check=True)
    reference = pd.read_csv(paths[2])

    for (case, model), theirs in reference.query("model != 'each'").groupby(["case", "model"]):
        ours = cases[case][0].coefficients.merge(cases[case][0].models).query("model == @model")
        for column in ("estimate", "std_error", "n_speeches", "r_squared"):
            np.testing.assert_allclose(ours[column], theirs[column], rtol=1e-7, err_msg=f"{case} {model}")
        by_t = (ours["inference"] == "t").to_numpy()
        for column in ("p_value", "conf_low"):
            np.testing.assert_allclose(ours[column][by_t], theirs[column][by_t], rtol=1e-5)
    columns = ["estimate", "std_error", "n_speeches"]
    np.testing.assert_allclose(result.by_congress[columns], reference.query("model == 'each'")[columns], 1e-7)


def test_every_speech_is_used_or_counted(speeches, result):
    dropped, models = result.run["dropped"], result.models.set_index("model")
    assert dropped["speeches with no committee"] == 30
    assert dropped["speeches alone in their committee and Congress"] >= 5
    assert models.loc["study", "n_speeches"] + sum(dropped.values()) == len(speeches)
    assert (models[["n_speeches", "n_singletons", "n_incomplete"]].sum(axis=1) == len(speeches) - 30).all()
    assert "party also leaves out 20 speeches without a party" in str(result)
    cells = speeches.groupby(["chamber", "committee", "congress"])["score"]
    assert models.loc["study", "n_cells"] == (cells.size() > 1).sum()
    majority = speeches[(cells.transform("size") > 1) & (speeches["minority"] == 0)]
    assert models.loc["study", "baseline_mean"] == pytest.approx(majority["score"].mean())
    assert list(result.coefficients.iloc[0, :2]) == ["study", "minority"]
    assert list(result.by_congress["minority_party"][[0, 5, 7]]) == ["D", "R", "D, R"]


def test_a_party_effect_is_not_called_a_minority_effect():
    result = polscale.evidence_regress(simulate(size=8000, party=0.15), **QUICK)
    rows = gaps(result)
    assert rows.loc["study", "conf_low"] > 0
    assert (rows.loc[["party", "member"], "conf_low"] < 0).all()
    assert "no effect of minority status apart from party" in result.run["finding"]


def test_a_switcher_does_not_pass_for_a_change_of_control():
    frame = simulate(congresses=2, party=0.05)
    switched = (frame["speaker"] == frame["speaker"].mode()[0]) & (frame["congress"] == 106)
    frame.loc[switched, "minority"] = 1 - frame["minority"]
    frame.loc[switched, "party"] = "I"
    result = polscale.evidence_regress(frame, **QUICK)
    assert "minority and party cannot be told apart" in result.run["finding"]
    assert gaps(result).loc[["party", "member"], "estimate"].isna().all()
    assert gaps(result).loc["party_congress", "note"] == "too few Congresses for an interval"
    assert "not identified" in result.table()


def test_split_chambers_and_unknown_parties_are_said_plainly():
    frame = simulate(size=9000)
    split = polscale.evidence_regress(frame[frame["congress"].isin([112, 113])], **QUICK)
    assert "never changes within a chamber" in split.run["finding"]
    unknown = polscale.evidence_regress(frame[frame["congress"] < 107].drop(columns="party"), **QUICK)
    assert "cannot be told apart" in unknown.run["finding"]
    assert gaps(unknown).loc["party", "note"] == "no speech has a party"


def test_terms_that_are_not_identified_are_named(speeches):
    frame = speeches.assign(double=2 * speeches["tenure"], year=1787 + 2 * speeches["congress"], same=0.1)
    result = polscale.evidence_regress(
        frame, control=["tenure", "double", "year", "same", "n_words"], **QUICK
    )
    study = result.coefficients.query("model == 'study'").set_index("term")
    assert list(study.index[study["note"] == "not identified"]) == ["tenure", "double", "year", "same"]
    assert result.run["notes"][0].endswith("party_congress_party: tenure, double, year, same.")
    plain = polscale.evidence_regress(frame, control=["tenure", "n_words"], **QUICK)
    assert study.loc["minority", "std_error"] == pytest.approx(gaps(plain).loc["study", "std_error"])


def test_few_clusters_take_the_bootstrap_or_are_refused():
    few = gaps(polscale.evidence_regress(simulate(members=16, size=800), **QUICK))
    assert few.loc["study", "inference"] == "wild bootstrap"
    with pytest.raises(InputError, match="There are 5 clusters"):
        polscale.evidence_regress(simulate(members=5, size=900, congresses=2))
    frame = simulate()
    lone = frame.assign(minority=frame["speaker"] == frame["speaker"].mode()[0])
    assert gaps(polscale.evidence_regress(lone, **QUICK)).loc["study", "inference"] == "none"


def test_leverage_equals_that_of_the_hat_matrix():
    random, n = np.random.default_rng(0), 120
    x, cells, y = random.normal(size=(n, 2)), random.integers(15, size=n), random.normal(size=n)
    clusters, weights = np.arange(n) % 9, random.random(n) + 0.2
    _, leverage = cluster_leverage(fit(Design(y, 0 * y, x, cells[:, None], clusters, weights, np.ones(n))), 0)
    full = np.sqrt(weights)[:, None] * np.column_stack([x, np.eye(15)[cells]])
    parts = np.linalg.pinv(full)[0] * (clusters == np.arange(9)[:, None])
    expected = (parts @ full @ np.linalg.pinv(full) * parts).sum(axis=1) / (parts**2).sum(axis=1)
    np.testing.assert_allclose(leverage, expected)


def test_an_interval_is_widened_only_where_members_dominate_their_cells():
    frame = simulate(size=6000)
    spread_thin = gaps(polscale.evidence_regress(frame.assign(committee="Rules", chamber="house"), **QUICK))
    assert spread_thin.loc["study", "inference"] == "t"
    study = gaps(polscale.evidence_regress(frame, **QUICK)).loc["study"]
    assert study["inference"] == "widened t"
    assert 2.05 < (study["conf_high"] - study["estimate"]) / study["std_error"] < 2.4


def test_wild_bootstrap_equals_refitting_every_draw():
    random, n = np.random.default_rng(0), 150
    x, effects = random.normal(size=(n, 2)), random.integers(6, size=(n, 2))
    clusters, weights, y = np.arange(n) % 9, random.random(n) + 0.2, random.normal(size=n)
    multipliers = random.choice(WEBB_WEIGHTS, (300, 9))
    test = wild_test(fit(Design(y, 0 * y, x, effects, clusters, weights, np.ones(n, int))), 0, multipliers)
    root = np.sqrt(weights)
    full = root[:, None] * np.column_stack([x, np.eye(6)[effects[:, 0]], np.eye(6)[effects[:, 1]]])
    inverse = np.linalg.pinv(full)

    def t_size(outcome):
        residuals = outcome - full @ (inverse @ outcome)
        return abs(inverse[0] @ outcome) / np.linalg.norm(np.bincount(clusters, inverse[0] * residuals))

    for null in (-0.2, 0, 0.1, 0.3):
        outcome = root * (y - null * x[:, 0])
        residuals = outcome - full[:, 1:] @ np.linalg.lstsq(full[:, 1:], outcome)[0]
        larger = sum(t_size(residuals * draw[clusters]) >= t_size(outcome) for draw in multipliers)
        assert test(null) == pytest.approx((1 + larger) / 301)


def test_a_file_as_people_save_it_gives_the_same_result(speeches, result, tmp_path, shell):
    odd = speeches.index % 2 == 1
    frame = speeches.assign(
        minority=speeches["minority"].map({1: "Minority ", 0: "FALSE"}),
        congress=speeches["congress"].astype(str) + np.where(odd, "th", ""),
        chamber=speeches["chamber"].mask(odd, speeches["chamber"].str[0].str.upper() + "."),
        party=speeches["party"].mask(odd, speeches["party"].map({"D": "Democrat", "R": "rep"})),
        speaker=speeches["speaker"].mask(odd, speeches["speaker"].str.upper()),
    )
    path = tmp_path / "speeches.csv"
    frame.rename(columns=str.title).to_csv(path, sep=";", decimal=",", na_rep="NA", index=False)
    run = shell("evidence", "regress", path, "--out", tmp_path / "out", "--draws", 199)
    assert "minority members' speeches score" in run.output
    saved = polscale.load(tmp_path / "out")
    pd.testing.assert_frame_equal(saved.coefficients, result.coefficients)
    assert (tmp_path / "out" / "table.tex").read_text() == saved.table("latex") == result.table("latex")


def test_a_filter_equals_filtering_first(speeches, tmp_path):
    speeches.to_csv(tmp_path / "in.csv", index=False)
    result = polscale.evidence_regress(tmp_path / "in.csv", where=["region!=east", "congress>=107"], **QUICK)
    plain = polscale.evidence_regress(speeches.query("region != 'east' and congress >= 107"), **QUICK)
    pd.testing.assert_frame_equal(result.coefficients, plain.coefficients)
    assert result.models["n_speeches"][0] + sum(result.run["dropped"].values()) == len(speeches)


def test_a_member_may_be_called_na(speeches, result):
    frame = speeches.replace({"speaker": {"Member 1": "NA", "Member 2": "null"}})
    pd.testing.assert_frame_equal(polscale.evidence_regress(frame, **QUICK).models, result.models)


def test_an_id_separates_namesakes(speeches, result):
    frame = speeches.assign(bioguide_id=speeches["speaker"], speaker="Smith")
    pd.testing.assert_frame_equal(polscale.evidence_regress(frame, **QUICK).models, result.models)


def test_names_and_cells_in_a_formula_stay_text(speeches, tmp_path):
    name, level = "a|b ~ c+d^exit()", f"{{open({str(tmp_path / 'ran')!r}, 'w')}}"
    frame = speeches.rename(columns={"tenure": name}).replace({"region": {"west": level}})
    own = f"score ~ I(2 * `{name}`) + i(region) | cell"
    terms = polscale.evidence_regress(frame, formula=own, **QUICK).coefficients.query("model == 'formula'")
    assert list(terms["term"]) == [f"I(2 * `{name}`)", "region::north", f"region::{level}"]
    assert not list(tmp_path.iterdir())


@pytest.mark.parametrize(
    "terms",
    ["i(region)", "i(region, ref='west'):minority", "i(congress, minority, ref=110)", "i(region, party)"],
)
def test_i_equals_pyfixests(speeches, terms):
    import pyfixest

    frame, own = speeches.dropna(), f"score ~ {terms} | member"
    ours = polscale.evidence_regress(frame, formula=own, **QUICK).coefficients.query("model == 'formula'")
    ours = ours.set_index("term")["estimate"]
    with warnings.catch_warnings(action="ignore"):
        theirs = pyfixest.feols(own.replace("| member", "| speaker"), frame).coef()
    assert set(theirs.index) <= set(ours.index) and ours.notna().any()
    np.testing.assert_allclose(ours.dropna(), theirs[ours.dropna().index], rtol=1e-6)


def test_a_column_name_stays_text(speeches):
    name = r"<b>50% of \input{x} | exit()"
    result = polscale.evidence_regress(speeches.rename(columns={"tenure": name}), control=name, **QUICK)
    assert name in set(result.coefficients["term"])
    assert "&lt;b&gt;50%" in result.table("html")
    assert r"50\% of \textbackslash{}input\{x\}" in result.table("latex")
    assert r"\<b\>50% of \\input{x} \| exit()" in result.table("markdown")


@pytest.mark.parametrize(
    ("change", "options", "message"),
    [
        ({"minority": "perhaps"}, [], 'row 1: "perhaps" is not yes or no'),
        ({"minority": 1}, [], "is by the minority"),
        ({"congress": "first"}, [], "is not the number of a Congress"),
        ({"score": np.inf}, [], "is infinite"),
        ({"score": 0.5}, [], "the same score"),
        ({"committee": None}, [], "3,000 speeches with no committee"),
        ({"n_words": -1}, ["--weights", "n_words"], "cannot be negative"),
        ({"chair": None}, ["--no-chairs"], 'its column "chair" is empty'),
        ({}, ["--control", "age"], 'no column "age"; it has score, minority'),
        ({}, ["--committee", "speaker", "--congress", "minority"], "is not identified"),
        ({}, ["--formula", "score ~ minority | tenure ~ region"], "one least-squares model"),
        ({}, ["--formula", "score ~ minority + age"], "age"),
        ({}, ["--formula", "score ~ minority | age"], '"age" is not a column'),
        ({}, ["--formula", "score ~ member:cell"], "and may have 2,000"),
        ({}, ["--where", "party=Whig"], 'is never "Whig"'),
        ({}, ["--label", "coder1"], "--gold, which was not given"),
    ],
)
def test_bad_input_gets_one_message_and_no_folder(speeches, tmp_path, shell, change, options, message):
    speeches.assign(**change).to_csv(tmp_path / "in.csv", index=False)
    run = shell(
        "evidence", "regress", tmp_path / "in.csv", "--out", tmp_path / "out", "--draws", 99, *options
    )
    assert run.exit_code != 0
    assert message in run.output
    assert [path.name for path in tmp_path.iterdir()] == ["in.csv"]


def replicate(names, **design):
    """The minority term of some models, in each of 1,000 simulated corpora."""
    rows = []
    for seed in range(1000):
        speeches = select_speeches(Table(simulate(seed, **design), ""), Selection())
        study = Study(speeches, Estimator(399, seed))
        rows += [{"model": model.name, **study.fit(model)[0][0]} for model in MODELS if model.name in names]
    return pd.DataFrame(rows)


@pytest.mark.slow
@pytest.mark.parametrize(
    ("names", "design"),
    [
        (["study", "party", "member", "additive"], {"minority": 0.02}),
        (["party", "member"], {"party": 0.05}),
        (["party_congress", "party_congress_party"], {"minority": 0.02, "shock": 0.03}),
        (["study"], {"minority": 0.02, "members": 16, "size": 800}),
    ],
    ids=["planted", "party alone", "shocks to a party in a Congress", "few members"],
)
def test_intervals_cover_the_truth(names, design):
    truth = design.get("minority", 0)
    for name, rows in replicate(names, **design).groupby("model"):
        given = rows[rows["inference"] != "none"]
        coverage = ((given["conf_low"] <= truth) & (truth <= given["conf_high"])).mean()
        print(f"{name}: mean {rows['estimate'].mean():.4f}, coverage {coverage:.3f} of {len(given)}")
        assert len(given) > 950
        assert 0.93 <= coverage <= 0.97
        assert abs(rows["estimate"].mean() - truth) < 4 * rows["estimate"].sem()
