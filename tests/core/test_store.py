import json
import os
from pathlib import Path

import pandas as pd
import pytest

import polscale
from polscale import InputError, OutputError, Result
from polscale.api.result import open_workspace
from polscale.core.store import Workspace, whole_file, write_table

TABLE = pd.DataFrame({"name": ["NA", "Zoë"], "n": pd.array([3_000_000_000, None])})


def test_a_result_comes_back_as_it_was_saved(tmp_path):
    Result({"people": TABLE}, {"settings": {"seed": 1}}).save(tmp_path / "a")
    polscale.load(tmp_path / "a").save(tmp_path / "b")
    loaded = polscale.load(tmp_path / "b")
    pd.testing.assert_frame_equal(loaded.people, TABLE)
    assert loaded.settings == {"seed": 1}
    assert sorted(path.name for path in tmp_path.iterdir()) == ["a", "b"]


def test_overwrite_is_needed_and_replaces_only_a_result(tmp_path):
    result = Result({"people": TABLE}, {})
    result.save(tmp_path / "a")
    with pytest.raises(OutputError, match="--overwrite"):
        result.save(tmp_path / "a")
    Result({"others": TABLE}, {}).save(tmp_path / "a", overwrite=True)
    assert polscale.load(tmp_path / "a").tables == ["others"]
    (tmp_path / "a" / "thesis.tex").write_text("mine")
    with pytest.raises(OutputError, match=r"thesis\.tex"):
        result.save(tmp_path / "a", overwrite=True)
    assert (tmp_path / "a" / "thesis.tex").read_text() == "mine"


def test_one_command_at_a_time(tmp_path):
    with Workspace(tmp_path / "a"), pytest.raises(OutputError, match="Another"), Workspace(tmp_path / "a"):
        pass
    assert not list(tmp_path.iterdir())


def test_checkpoints_outlive_a_failure_and_belong_to_their_inputs(tmp_path):
    with pytest.raises(KeyboardInterrupt), Workspace(tmp_path / "a") as workspace:
        (workspace.checkpoints("these inputs") / "piece").write_text("done")
        raise KeyboardInterrupt
    with Workspace(tmp_path / "a") as workspace:
        assert (workspace.checkpoints("these inputs") / "piece").exists()
        assert not (workspace.checkpoints("other inputs") / "piece").exists()


def test_a_worker_that_outlasts_its_command_leaves_nothing_in_the_way(tmp_path):
    with Workspace(tmp_path / "a") as workspace:
        folder = workspace.checkpoints()
    with pytest.raises(OutputError):
        write_table(TABLE, folder / "late.parquet")
    assert not any(tmp_path.iterdir())


def test_a_damaged_or_newer_result_is_refused(tmp_path):
    Result({"people": TABLE}, {}).save(tmp_path / "a")
    (tmp_path / "a" / "people.parquet").write_bytes(b"PAR1")
    with pytest.raises(InputError, match="damaged"):
        polscale.load(tmp_path / "a")
    (tmp_path / "a" / "run.json").write_text(json.dumps({"format_version": 99, "files": {}}))
    with pytest.raises(InputError, match="newer"):
        polscale.load(tmp_path / "a")


def test_an_open_result_never_shows_the_tables_of_the_one_that_replaced_it(tmp_path):
    Result({"people": TABLE}, {}).save(tmp_path / "a")
    opened = polscale.load(tmp_path / "a")
    Result({"people": TABLE.assign(name=["NB", "Zoë"])}, {}).save(tmp_path / "a", overwrite=True)
    with pytest.raises(InputError, match="overwritten"):
        opened["people"]


@pytest.fixture
def saved(tmp_path):
    """A result with a table, a table in parts and another file."""
    for number in range(2):
        write_table(TABLE, tmp_path / "parts" / f"part-{number}.parquet")
    (tmp_path / "sheet.txt").write_text("blank")
    tables, files = {"people": TABLE, "parts": tmp_path / "parts"}, {"sheet.txt": tmp_path / "sheet.txt"}
    return Result(tables, {"settings": {"seed": 1}}, files).save(tmp_path / "a").folder


def edit(folder, **changes):
    run = json.loads((folder / "run.json").read_text()) | changes
    (folder / "run.json").write_text(json.dumps({key: value for key, value in run.items() if value != ...}))


@pytest.mark.parametrize("name", ["people.parquet", "parts.parquet/part-1.parquet", "sheet.txt"])
def test_damage_that_keeps_a_files_size_is_found_and_never_copied(saved, name):
    data = bytearray((saved / name).read_bytes())
    data[len(data) // 20] ^= 1
    (saved / name).write_bytes(data)
    result = polscale.load(saved)
    with pytest.raises(InputError, match=f"damaged: {name}"):
        result["people"], result["parts"], result.file("sheet.txt")
    with pytest.raises(InputError, match=f"damaged: {name}"):
        result.save(saved.with_name("b"))
    assert not list(saved.parent.glob("b*"))


def test_an_unreadable_table_with_no_checksum_is_called_damaged(saved):
    edit(saved, checksums=...)
    (saved / "people.parquet").write_bytes(bytes((saved / "people.parquet").stat().st_size))
    with pytest.raises(InputError, match=r"people\.parquet is damaged"):
        polscale.load(saved)["people"]


def test_a_stray_part_is_not_read_as_more_rows(saved):
    assert len(polscale.load(saved)["parts"]) == 4
    write_table(TABLE, saved / "parts.parquet" / "part-1 (conflicted copy).parquet")
    with pytest.raises(InputError, match="conflicted copy"):
        polscale.load(saved)


@pytest.mark.parametrize("key", ["format_version", "kind", "tables", "other_files", "files"])
@pytest.mark.parametrize("value", [..., None, "1", 1.5, [[]], {"people.parquet": None}])
def test_a_malformed_record_gets_a_message(saved, key, value):
    edit(saved, **{key: value})
    with pytest.raises(InputError):
        polscale.load(saved)


@pytest.mark.parametrize(
    ("key", "value"), [("seed", "1"), ("alpha", None), ("damp", "false"), ("encoder", 3), ("model", [])]
)
def test_a_setting_of_the_wrong_type_is_named(saved, key, value):
    edit(saved, settings={key: value})
    with pytest.raises(InputError, match=f'the setting "{key}" is of the wrong type'):
        polscale.load(saved)


@pytest.mark.parametrize("text", [b"", b"[]", b'{"kind": ', b"\xff\x00\x80", b"[" * 100_000], ids=len)
def test_a_record_that_is_not_json_gets_a_message_and_is_not_overwritten(saved, text):
    (saved / "run.json").write_bytes(text)
    with pytest.raises(InputError, match=r"run\.json"):
        polscale.load(saved)
    with pytest.raises(OutputError, match="did not write"):
        Result({}, {}).save(saved, overwrite=True)


def test_a_record_saved_by_an_editor_opens_and_names_what_was_deleted(saved):
    edit(saved, settings={})
    (saved / "run.json").write_text((saved / "run.json").read_text(), encoding="utf-8-sig")
    with pytest.raises(InputError, match=r'^The result\'s run\.json has no "seed"'):
        polscale.load(saved).settings["seed"]


def test_a_file_name_that_is_not_unicode_is_recorded(tmp_path):
    inputs = {os.fsdecode(b"caf\xe9.csv"): "0"}
    assert Result({}, {"inputs": inputs}).save(tmp_path / "a").run["inputs"] == inputs


def test_a_change_to_one_result_never_reaches_its_copy(saved):
    copy = polscale.load(saved).save(saved.with_name("b"))
    (saved / "sheet.txt").write_text("coded")
    assert copy.file("sheet.txt").read_text() == "blank"


def test_overwrite_spares_a_sheet_filled_in_where_it_was_and_a_link(saved):
    (saved / "mine").symlink_to(saved.parent / "parts")
    (saved / "sheet.txt").write_text("coded")
    with pytest.raises(OutputError, match=r"mine, sheet\.txt"):
        Result({}, {}).save(saved, overwrite=True)


def test_a_result_can_be_saved_over_itself_and_through_a_link(saved):
    (link := saved.with_name("latest")).symlink_to(saved)
    polscale.load(saved).save(link, overwrite=True)
    assert link.is_symlink()
    assert len(polscale.load(saved)["parts"]) == 4


def test_an_input_is_never_overwritten(saved):
    for source in (saved, [str(saved / "people.parquet")], polscale.load(saved)):
        with pytest.raises(OutputError, match="input"), open_workspace(saved, True, TABLE, None, source):
            pass


@pytest.mark.parametrize("theirs", ["a.partial", "a.partial/checkpoints/mine", "a.partial/result/mine"])
def test_a_users_own_partial_is_left_alone(tmp_path, theirs):
    (tmp_path / theirs).parent.mkdir(parents=True, exist_ok=True)
    (tmp_path / theirs).write_text("mine")
    with pytest.raises(OutputError, match="in the way"):
        Result({}, {}).save(tmp_path / "a")
    assert [path for path in tmp_path.rglob("*") if path.is_file()] == [tmp_path / theirs]


def test_a_users_file_in_our_partial_outlives_the_commit(tmp_path):
    with Workspace(tmp_path / "a") as workspace:
        (workspace.partial / "notes.txt").write_text("mine")
        Result({}, {}).commit(workspace)
    assert (tmp_path / "a.partial" / "notes.txt").read_text() == "mine"


def test_a_folder_that_cannot_be_replaced_is_refused_before_the_work(saved, monkeypatch):
    monkeypatch.chdir(saved)
    for out, problem in (
        (".", "current folder"),
        ("../sheet.txt", "is a file"),
        ("../sheet.txt/a", "written"),
    ):
        with pytest.raises(OutputError, match=problem), Workspace(out, overwrite=True):
            pass
    monkeypatch.chdir(saved.parent)
    monkeypatch.setattr(os, "access", lambda *_: False)  # Permissions would not bind root.
    with pytest.raises(OutputError, match="read-only"), Workspace(saved, overwrite=True):
        pass
    assert not list(saved.parent.glob("*.partial"))


def test_two_writers_of_one_file_never_share_a_name(tmp_path):
    with whole_file(tmp_path / "a") as first:
        first.write_text("slow")
        with whole_file(tmp_path / "a") as second:
            assert first != second
            second.write_text("quick")
    assert [path.read_text() for path in tmp_path.iterdir()] == ["quick"]


def test_every_file_is_on_the_disk_before_it_takes_its_name(tmp_path, monkeypatch):
    synced = {}
    monkeypatch.setattr(os, "fsync", lambda file: synced.update({os.fstat(file).st_ino: target.exists()}))
    write_table(TABLE, target := tmp_path / "b.parquet")
    Result({"people": TABLE}, {}).save(target := tmp_path / "a")
    written = [Path(tmp_path, name) for name in ("b.parquet", "a", "a/run.json", "a/people.parquet")]
    assert [synced[path.stat().st_ino] for path in written] == [False] * 4
