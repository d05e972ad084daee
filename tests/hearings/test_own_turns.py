import pandas as pd
import pytest

import polscale


def ids(gpo, *rows, columns=None, **options):
    table = pd.DataFrame(rows, columns=["speaker", "text"]).assign(date="2017-03-01", **columns or {})
    return (
        polscale.hearings_parse(table, members=gpo.members, **options)
        .turns["bioguide_id"]
        .fillna("-")
        .tolist()
    )


def test_a_users_own_turns(gpo):
    speakers = ["Mr. Reed of Iowa", "STONE, Eli", "Mr. Reed", "Secretary Marsh", "A000001", *["Mr. Lark"] * 2]
    table = pd.DataFrame({"Who": speakers, "date": ["2017-03-01"] * 6 + ["2021-03-01"], "note": range(7)})
    table["Text"] = ["One. Two.", *["Yes."] * 4, " ", "Late."]
    result = polscale.hearings_parse(table, speaker="Who", members=gpo.members, out=gpo.folder / "out")
    assert " ".join(result.turns["bioguide_id"].fillna("-")) == "C000001 E000001 - - A000001 -"
    assert result.turns["note"].tolist() == [0, 1, 2, 3, 4, 6]
    assert (len(result.sentences), result.run["dropped"]) == (7, {"rows with no text": 1})
    assert "7 sentences" in result.summary()
    assert "--all-members" in result.summary()


@pytest.mark.parametrize(
    ("before", "label", "words", "is_member"),
    [
        ("Our next witness.", "Mr. Marsh", "Thank you for having me.", False),
        ("Our next witness.", "Chairman Marsh", "The Board has met.", False),
        ("Welcome back, Congressman Marsh.", "Mr. Marsh", "It is good to be back.", False),
        ("Go ahead.", "Mr. Marsh", "I yield back.", False),
        ("Go ahead.", "Mr. Benito Marsh", "Thank you.", False),
        ("Go ahead.", "Mr. Ben Marsh", "Thank you.", True),
        ("Go ahead.", "Representative Marsh", "Thank you.", True),
        ("I recognize the gentleman from Texas.", "Mr. Marsh", "Thank you.", True),
        ("Go ahead.", "Chairman Marsh", "The committee will come to order.", True),
        ("Congressman Marsh.", "Mr. Marsh", "I yield back.", True),
    ],
)
def test_a_surname_alone_makes_nobody_a_member(gpo, before, label, words, is_member):
    assert ids(gpo, ("The Clerk", before), (label, words))[1] == ("B000001" if is_member else "-")


def test_the_user_can_vouch_for_a_surname(gpo):
    rows = [("Mr. Marsh", "Yes.")] * 2
    assert ids(gpo, *rows, columns={"role": ["Member", "panelist"]}) == ["B000001", "-"]
    assert ids(gpo, *rows, columns={"party": ["Republican", "D"]}) == ["B000001", "-"]
    assert ids(gpo, *rows, columns={"state": ["Texas", None]}) == ["B000001", "-"]
    assert ids(gpo, *rows, columns={"role": [None, "witness"]}, all_members=True) == ["B000001", "-"]


@pytest.mark.slow
def test_real_witnesses_stay_witnesses_without_their_role(data):
    truth = polscale.hearings_parse(data / "hearings" / "transcripts", members=data / "members").turns
    bare = truth[["hearing_id", "chamber", "date", "speaker_label", "text"]]
    found = polscale.hearings_parse(bare, members=data / "members").turns["bioguide_id"]
    shares = found.notna().groupby(truth["role"]).agg(["sum", "mean"])
    print(shares)
    assert shares.loc["witness", "mean"] < 0.001
    assert shares.loc["member", "mean"] > 0.75
