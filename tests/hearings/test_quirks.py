"""One test for each way in which real transcripts stray from `    Mr. Name. Words`."""

from datetime import date

import pytest

OPENING = (
    "Ms. Thorn. We will come to order, and we will count all of the fish in all of the ponds, one by one."
)
LONG = "We have counted the fish in the ponds of the county for a number of years now and do so still. " * 3
WITNESS = "\n           STATEMENT OF OTTO STONE, KEEPER, CITY POND\n"


def names(turns):
    return turns["speaker"].fillna("-").tolist()


@pytest.mark.parametrize(
    ("label", "speaker"),
    [
        *(
            (f"{title} Thorn.", "Ada Thorn")
            for title in ("Chairman", "Chair", "Co-chair", "Representative", "Dr.")
        ),
        ("The Chair.", "Ada Thorn"),
        ("Mr. Marsh [presiding].", "Ben Marsh"),
        ("Mr. Marsh. [Presiding]", "Ben Marsh"),
        ("Mr. Marsh. [Presiding.]", "Ben Marsh"),
        ("Mr. Marsh [continuing].", "Ben Marsh"),
        ("Mr. MARSH.", "Ben Marsh"),
        ("Mr. Marsh:", "Ben Marsh"),
        ("Mr Marsh.", "Ben Marsh"),
        ("ChairwomanThorn.", "Ada Thorn"),
        ("Mr. Reed of Maine.", "Finn Reed"),
        ("Mr. Carl Reed.", "Carl Reed"),
        ("Ms. Van Pelt.", "Dora Van Pelt"),
        ("Miss Munoz-Rios.", "Gina Muñoz-Ríos"),
        ("Mr. Lark.", "Hugh Lark"),
        ("Mr. Guest.", "Ivan Guest"),
        ("Mr. Marsch.", "Ben Marsh"),
    ],
)
def test_forms_of_a_label(gpo, label, speaker):
    turn = gpo.turns(OPENING, f"{label} Fish are few.").iloc[1]
    assert (turn["role"], turn["speaker"], turn["text"]) == ("member", speaker, "Fish are few.")


def test_a_senator_is_not_the_witness_called_mister(gpo):
    text = gpo.text("Senator Thorn. Begin.", WITNESS, "Mr. Stone. Yes.", "Senator Stone. Why?")
    turns = gpo.parse(
        text.replace("[House", "[Senate").replace("Representative", "Senator"), members=None
    ).turns
    assert turns["role"].tolist() == ["member", "witness", "member"]


def test_the_chairman_leads_the_full_committee_while_another_presides(gpo):
    turns = gpo.turns("Mr. Marsh. Begin.", "The Chairman. Thank you.", presiding="Ben Marsh")
    assert names(turns) == ["Ben Marsh", "Ada Thorn"]


def test_a_shared_surname_is_nobody_unless_the_chair_calls_on_one(gpo):
    turns = gpo.turns(
        OPENING, "Mr. Reed. One.", "Ms. Thorn. The gentleman from Maine is recognized.", "Mr. Reed. Two."
    )
    assert names(turns)[1::2] == ["-", "Finn Reed"]
    assert turns["reason"][1] == "several members have this name"


def test_a_witness_with_a_members_surname(gpo):
    apart = gpo.turns(
        OPENING, WITNESS, "Mr. Stone. Hello.", "Mr. Stone of New York. Why?", "Mr. Stone. Because."
    )
    assert names(apart)[1:] == ["Otto Stone", "Eli Stone", "Otto Stone"]
    alike = gpo.turns(OPENING, WITNESS, "Mr. Stone. Hello.", "Ms. Thorn. Go on.", "Mr. Stone. Who am I?")
    assert alike["role"].tolist() == ["member", "witness", "member", "unknown"]


def test_clerks_voices_staff_and_interpreters(gpo):
    turns = gpo.turns(
        OPENING,
        "The Clerk. Two ayes.",
        "Voices. Aye.",
        "Ms. Quill. Page two.",
        WITNESS.replace("STONE", "WEBB"),
        "Mr. Webb. [Through interpreter.] Good day.",
    )
    assert turns["role"].tolist() == ["member", "staff", "unknown", "staff", "witness"]
    assert turns["text"][4] == "Good day."


def test_what_only_looks_like_a_label(gpo):
    turns = gpo.turns(
        OPENING,
        "Mr. Chairman, I agree.",
        "    I turn now to a friend of long standing on this committee, \nMr. Marsh. He is here.",
        "Mr. Marsh.",
        "Mr. Marsh. Thank you.",
    )
    assert names(turns) == ["Ada Thorn", "Ben Marsh"]
    assert turns["text"][0].endswith("Mr. Marsh. He is here. Mr. Marsh.")


def test_inserts_headings_and_written_questions_are_not_speech(gpo):
    text = gpo.text(
        OPENING,
        "\n                          the cost of nets\n",
        "Nets are dear. [Laughter.] Very dear.",
        "[The prepared statement of Ms. Thorn follows:]",
        gpo.small(LONG),
        "Mr. Marsh. Thank you.",
        "[Whereupon, at 11 a.m., the committee was adjourned.]",
        "\n                  QUESTIONS SUBMITTED BY MR. MARSH\n",
        "Mr. Marsh. How many?",
    )
    result = gpo.parse(text)
    assert result.turns["text"].tolist() == [OPENING[11:] + " Nets are dear. Very dear.", "Thank you."]
    assert result.run["dropped"]["prepared statements and other inserts"] == 1
    kept = gpo.parse(text, prepared=True).turns
    assert kept["prepared"].tolist() == [False, True, False]
    assert (kept["speaker"][1], kept["text"][1]) == ("Ada Thorn", LONG.strip())


@pytest.mark.parametrize("line_end", ["\n", None], ids=["stripped", "padded"])
def test_an_editors_trailing_spaces_change_nothing(gpo, line_end):
    insert = (
        "[The prepared statement of Ms. Thorn follows:]",
        gpo.small(LONG),
        gpo.small(f"Mr. Lark. {LONG}"),
    )
    text = gpo.text(OPENING, *insert, f"Mr. Marsh. {LONG}", "well-\nknown.")
    edited = text.replace(" \n", line_end) if line_end else text.replace("\n", " \n")
    assert names(gpo.parse(text).turns) == ["Ada Thorn", "Ben Marsh"]
    assert gpo.parse(edited).turns.equals(gpo.parse(text).turns)


def test_each_sitting_has_its_day_and_a_stub_has_no_turns(gpo):
    second = gpo.sitting("THURSDAY, MAY 4, 2017", "Ben Marsh")
    recess = "[Whereupon, at noon, the committee was adjourned.]"
    turns = gpo.turns(OPENING, recess, second, "The Chairman. Again.")
    assert turns["date"].tolist() == [date(2017, 3, 1), date(2017, 5, 4)]
    assert names(turns) == ["Ada Thorn", "Ben Marsh"]
    for stub in (gpo.text(), gpo.text().split("C O N T")[0]):
        result = gpo.parse(stub)
        assert (len(result.turns), result.sources["status"][0]) == (0, "no speech")
        assert "1 hearings" in result.summary()


def test_typesetters_marks_go_and_a_less_than_sign_stays(gpo):
    turns = gpo.turns(
        "Ms. Thorn. Under <5 fish\x1a were",
        "\n[[Page 4]]\n\nleft.",
        "<bullet> R&D <greek-l>helps.",
        "\n[GRAPHIC] [TIFF OMITTED] T1234.001\n",
    )
    assert turns["text"].tolist() == ["Under <5 fish were left. R&D helps."]


def test_the_roster_alone_gives_minority_status(gpo):
    labels = ["Mr. Marsh", "Mr. Reed of Iowa", "Mr. Stone", "Ms. Munoz-Rios", "Mr. Guest"]
    text = gpo.text(OPENING, *(f"{label}. Yes." for label in labels))
    alone, joined = gpo.parse(text, members=None).turns, gpo.parse(text).turns
    assert set(alone["role"]) == {"member"}
    assert alone["minority"][:5].tolist() == joined["minority"][:5].tolist() == [False] * 3 + [True] * 2
    assert alone["minority"].isna()[5]
    assert joined["on_committee"].tolist() == [True] * 5 + [False]
    assert (joined["chair"].idxmax(), joined["ranking_member"].idxmax()) == (0, 3)
    assert joined.loc[4, ["party", "state", "gender", "seniority"]].tolist() == ["D", "PR", "F", 2]


def test_a_roster_that_names_only_the_chair(gpo):
    turns = gpo.turns(OPENING, "Mr. Stone. Yes.", roster="                     ADA THORN, Ohio, Chairman")
    assert turns["bioguide_id"].tolist() == ["A000001", "E000001"]
