"""Interrupted runs and clusters give the tables of one plain run."""

import sys

import pandas as pd
import pytest

import polscale
from polscale.hearings import batches

FILES = 12


@pytest.fixture
def job(gpo, monkeypatch):
    """Relative paths, in batches of two, with a copy, a broken file and jacket numbers that repeat."""
    monkeypatch.setattr(batches, "BATCH_FILES", 2)
    monkeypatch.chdir(gpo.folder)
    (gpo.folder / "in").mkdir()
    for number in range(FILES):
        text = gpo.text(f"Ms. Thorn. Item {number % 11}. Go on.", "Mr. Reed. Yes.", "Mr. Nobody. No.")
        (gpo.folder / "in" / f"{number:02}.htm").write_text("" if number == 3 else text)
    (gpo.folder / "fixes.csv").write_text("speaker_label,bioguide_id\nMr. Reed,C000001\n")
    return {"source": "in", "members": gpo.members.name, "corrections": "fixes.csv", "jobs": 1}


def assert_same(result, reference):
    for name in reference.tables:
        pd.testing.assert_frame_equal(result[name], reference[name])
    for name in ("inputs", "dropped", "n_sentences", "roster_check", "unused_corrections"):
        assert result.run[name] == reference.run[name]


def replace_in(path, old, new):
    path.write_text(path.read_text().replace(old, new))


CHANGES = {
    "nothing": (lambda gpo, job: None, 4),
    "a transcript": (lambda gpo, job: replace_in(gpo.folder / "in/00.htm", "Go on", "Go up"), 6),
    "a new MODS file": (lambda gpo, job: (gpo.folder / "in/02.xml").write_text("<mods"), 6),
    "a cut checkpoint": (lambda gpo, job: next(gpo.folder.rglob("*.arrows")).write_bytes(b"cut"), 6),
    "the members": (lambda gpo, job: replace_in(gpo.members, '"R"', '"D"'), FILES),
    "the corrections": (lambda gpo, job: replace_in(gpo.folder / "fixes.csv", "C0", "F0"), FILES),
    "an option": (lambda gpo, job: job.update(prepared=True), FILES),
}


@pytest.mark.parametrize("name", CHANGES)
def test_a_second_try_redoes_only_what_is_unfinished_or_stale(gpo, job, monkeypatch, name):
    calls, parse_source = [], batches.parse_source

    def counted(source, options):
        calls.append(source)
        if len(calls) == 10:
            raise KeyboardInterrupt
        return parse_source(source, options)

    monkeypatch.setattr(batches, "parse_source", counted)
    with pytest.raises(KeyboardInterrupt):
        polscale.hearings_parse(**job, out="out")
    assert not (gpo.folder / "out").exists()
    change, redone = CHANGES[name]
    change(gpo, job)
    result = polscale.hearings_parse(**job, out="out")
    assert len(calls) - 10 == redone
    assert_same(result, polscale.hearings_parse(**job))
    assert not (gpo.folder / "out.partial").exists()


def test_a_cluster_gives_the_same_tables_though_a_worker_dies(job, scheduler):
    reference = polscale.hearings_parse(**job)
    assert_same(polscale.hearings_parse(**job, scheduler=scheduler.address), reference)
    with scheduler.kill_one_midway(after=2):
        result = polscale.hearings_parse(**job, scheduler=scheduler.address, out="out")
    assert_same(result, reference)


@pytest.mark.skipif(sys.platform != "linux", reason="other systems allow no such name")
def test_a_file_name_that_is_not_unicode_is_parsed_and_listed(gpo, job):
    (gpo.folder / "in/00.htm").rename(gpo.folder / "in/caf\udce9.htm")
    (gpo.folder / "in/caf\udce9.pdf").touch()
    sources = polscale.hearings_parse(**job, out="out").sources.set_index("file")
    assert sources["status"][r"in/caf\udce9.pdf"] == "skipped"
    assert sources["status"][r"in/caf\udce9.htm"] in ("parsed", "duplicate")
