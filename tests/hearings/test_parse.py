import gzip
import zipfile
from datetime import date

import pandas as pd
import pytest

import polscale
from polscale.hearings import sources

TURNS = ("Ms. Thorn. Begin. Now.", "Mr. Reed. Which am I?", "Mr. Nobody. Hello.")
MODS = """<mods xmlns="http://www.loc.gov/mods/v3"><extension><accessId>CHRG-115hhrg12345v2</accessId>
<jacketId>12-345</jacketId><witness>Nobody, Ned, Keeper</witness></extension></mods>"""


def test_the_text_and_not_the_name_says_what_a_hearing_is(gpo):
    file = gpo.folder / "CHRG-109shrg99999.txt"
    file.write_text(gpo.text(*TURNS))
    result = polscale.hearings_parse(file)
    expected = [
        "CHRG-115hhrg12345",
        115,
        "house",
        "HSII",
        date(2017, 3, 1),
        "COUNTING FISH",
        "Subcommittee on Ponds",
    ]
    assert result.hearings.iloc[0, :7].tolist() == expected
    assert result.sentences.iloc[:3, 1:].values.tolist() == [
        [1, 1, "Begin."],
        [1, 2, "Now."],
        [2, 1, "Which am I?"],
    ]


def test_copies_count_once_and_bad_files_stop_nothing(gpo, shell):
    folder, text = gpo.folder / "in", gpo.text(*TURNS)
    folder.mkdir()
    (folder / "a.htm.gz").write_bytes(gzip.compress(text.encode()))
    (folder / "b.txt").write_text(text.replace("\n", "\r\n"), encoding="utf-16")
    (folder / "c.txt.gz").write_bytes(gzip.compress(text.encode())[:99])
    (folder / "d.txt").write_text("A shopping list")
    with zipfile.ZipFile(folder / "e.zip", "w") as archive:
        archive.writestr("x/other.htm", gpo.text("Mr. Marsh. Other words."))
    (folder / "f.zip").write_text("not a zip")
    run = shell("hearings", "parse", folder, "--members", gpo.members, "--out", gpo.folder / "out")
    assert "Problems with 3 of the files" in run.stdout
    assert "Mr. Nobody" in run.stdout
    result = polscale.load(gpo.folder / "out")
    assert result.sources["status"].tolist() == [
        "parsed",
        "duplicate",
        "failed",
        "failed",
        "parsed",
        "failed",
    ]
    assert result.turns.groupby("hearing_id").size().tolist() == [3, 1]
    pd.testing.assert_frame_equal(result.turns, polscale.hearings_parse(folder, members=gpo.members).turns)


def test_nothing_readable_is_one_message_and_no_folder(gpo, shell):
    (gpo.folder / "a.txt").write_text("")
    run = shell("hearings", "parse", gpo.folder / "a.txt", "--out", gpo.folder / "out")
    assert (run.exit_code, "it is empty" in run.stderr) == (1, True)
    assert not list(gpo.folder.glob("out*"))


def test_mods_gives_the_id_and_witnesses_unless_it_is_anothers(gpo):
    (gpo.folder / "hearing.mods.xml").write_text(MODS)
    turn = gpo.turns(*TURNS).iloc[2]
    assert (turn["hearing_id"], turn["role"]) == ("CHRG-115hhrg12345v2", "witness")
    (gpo.folder / "hearing.mods.xml").write_text(MODS.replace("12-345", "54-321"))
    assert gpo.turns(*TURNS)["role"][2] == "unknown"


def test_the_narrowest_correction_wins(gpo):
    fixes = gpo.folder / "fixes.csv"
    fixes.write_text(
        "Speaker Label;hearing_id;bioguide_id;role\nMr. Reed;;C000001;\nmr reed;CHRG-115hhrg12345;F000001;\n"
        "Mr. Nobody;;;Staff\nMs. Thorn;;;\n"
    )
    result = gpo.parse(gpo.text(*TURNS), corrections=fixes)
    assert result.turns["role"].tolist() == ["member", "member", "staff"]
    assert result.turns.loc[1, ["speaker", "minority", "basis"]].tolist() == ["Finn Reed", True, "correction"]
    assert result.run["unused_corrections"] == [1]
    with pytest.raises(polscale.InputError, match="row 1: X000009 is not in the member files"):
        gpo.parse("", corrections=pd.DataFrame({"speaker_label": ["Mr. Reed"], "bioguide_id": ["X000009"]}))


def test_limits_are_met_without_unpacking(gpo, monkeypatch):
    text = gpo.text(*TURNS)
    with zipfile.ZipFile(gpo.folder / "all.zip", "w", zipfile.ZIP_DEFLATED) as archive:
        archive.writestr("a.txt", text)
        archive.writestr("b.txt", text * 2)
        archive.writestr("c.txt.gz", gzip.compress(text.encode() * 2))
    monkeypatch.setattr(sources, "MAX_BYTES", len(text))
    problems = polscale.hearings_parse(gpo.folder / "all.zip").sources["problem"].fillna("")
    assert problems.str.contains("larger than").tolist() == [False, True, True]
    for limit, words in (("MAX_FILES", "over 2 files"), ("MAX_ZIP_BYTES", "unpacks to over")):
        monkeypatch.setattr(sources, limit, 2)
        with pytest.raises(polscale.InputError, match=words):
            polscale.hearings_parse(gpo.folder / "all.zip")


def test_a_majority_that_nothing_shows_is_the_rosters_and_is_counted(gpo):
    gpo.members.write_text(gpo.members.read_text().replace("2019-01-03", "2029-01-03"))
    text = gpo.text("Ms. Thorn. One.", "Mr. Stone. Two.", "Mr. Guest. Three.", day="MONDAY, MARCH 1, 2027")
    result = gpo.parse(text.replace("115 Con", "120 Con").replace("FIFTEENTH", "TWENTIETH"))
    assert result.turns["minority"].tolist() == [False, True, pd.NA]
    assert result.run["roster_check"] == {"majority unknown": 3}
    assert "who held the chamber on the days of 3 turns" in result.summary()


@pytest.mark.parametrize(
    ("jacket", "label", "speaker"),
    [
        ("114shrg24175", "The Chairman", "John Thune"),
        ("118hhrg52955", "Mr. Johnson of Louisiana", "Mike Johnson"),
        ("118hhrg57219", "Mr. Lee", "Robert M. Lee"),
        ("116hhrg36796", "Miss Gonzalez-Colon", "Jenniffer González-Colón"),
    ],
)
def test_real_transcripts(data, jacket, label, speaker):
    [file] = (data / "hearings" / "transcripts").glob(f"CHRG-{jacket}.*")
    turns = polscale.hearings_parse(file, members=data / "members").turns
    assert set(turns["speaker"][turns["speaker_label"] == label]) == {speaker}


@pytest.mark.slow
def test_all_real_transcripts_in_parallel(data, tmp_path):
    source = data / "hearings" / "transcripts"
    result = polscale.hearings_parse(source, members=data / "members", out=tmp_path / "out", jobs=2)
    assert result.sources["status"].value_counts().to_dict().get("duplicate") == 9
    assert "failed" not in set(result.sources["status"])
    counts = result.coverage.groupby([result.coverage["congress"] > 114, "chamber"]).sum(numeric_only=True)
    assert (counts["identified"] / (counts["member"] + counts["unknown"])).min() >= 0.97
