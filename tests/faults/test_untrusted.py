"""A result from a stranger runs no code and reaches no file outside it. A payload only makes a marker."""

import json
import pickle
import shutil
from pathlib import Path

import pyarrow as pa
import pyarrow.parquet as pq
import pytest

import polscale
from polscale import InputError
from polscale.api.r_host import columns

SAVED = Path(__file__).parents[1] / "saved" / "format-1"


@pytest.fixture
def marker(tmp_path):
    yield tmp_path / "marker"
    assert not (tmp_path / "marker").exists()


def forge(tmp_path, name, change):
    """A copy of a saved result, which `change(folder, run)` alters, with the sizes made to fit again."""
    folder = shutil.copytree(SAVED / name, tmp_path / "theirs")
    run = json.loads((folder / "run.json").read_text(encoding="utf-8"))
    change(folder, run)
    run["files"] = {file: (folder / file).stat().st_size for file in run["files"]}
    (folder / "run.json").write_text(json.dumps(run))
    return folder


def test_a_pickle_in_a_tables_types_or_metadata_stays_bytes(tmp_path, marker, shell):
    class Payload:
        def __reduce__(self):
            return Path.touch, (marker,)

    notes = {
        "ARROW:extension:name": "arrow.py_extension_type",
        "ARROW:extension:metadata": pickle.dumps(Payload()),
    }

    def change(folder, _):
        table = pq.read_table(folder / "terms.parquet")
        table = table.append_column(pa.field("odd", pa.float64(), metadata=notes), table["beta"])
        pq.write_table(
            table.replace_schema_metadata({"pandas": pickle.dumps(Payload())}), folder / "terms.parquet"
        )

    folder = forge(tmp_path, "wordfish", change)
    terms = polscale.load(folder)["terms"]
    assert terms["odd"].equals(terms["beta"])
    assert shell("export", folder, "--out", tmp_path / "tables").exit_code == 0


def test_no_metadata_reaches_r_at_any_depth():
    inner = pa.field("item", pa.int32(), metadata={"ARROW:extension:name": "arrow.r.vctrs", "r": "PAYLOAD"})
    nested = {
        "list": ([1], pa.list_(inner)),
        "fixed": ([1], pa.list_(inner, 1)),
        "struct": ({"item": 1}, pa.struct([inner])),
        "deep": ([{"item": 1}], pa.list_(pa.struct([inner]))),
        "map": ([("a", 1)], pa.map_(pa.string(), inner)),
    }
    schema = pa.schema([inner, *((name, kind) for name, (_, kind) in nested.items())], {"r": "PAYLOAD"})
    table = pa.Table.from_pylist([{"item": 1} | {name: value for name, (value, _) in nested.items()}], schema)
    stream = columns.to_r(table)
    assert b"PAYLOAD" not in stream
    assert pa.ipc.open_stream(stream).read_all().to_pylist() == table.to_pylist()


@pytest.mark.parametrize("kind", ["doctor", "os.system", "__class__", "Counts", "api", "PolscaleError"])
def test_the_kind_names_a_result_class_or_nothing(tmp_path, kind):
    with pytest.raises(InputError, match="which this polscale lacks"):
        polscale.load(forge(tmp_path, "wordfish", lambda _, run: run.update(kind=kind)))


@pytest.mark.parametrize("key", ["tables", "other_files", "files"])
@pytest.mark.parametrize("name", ["../mine", "{}/mine", "..\\mine", "C:mine", "..", ""])
def test_no_name_leads_out_of_the_folder(tmp_path, key, name):
    folder, name = forge(tmp_path, "wordfish", lambda *_: None), name.format(tmp_path)
    for mine in ("mine", "mine.parquet"):
        shutil.copyfile(folder / "terms.parquet", tmp_path / mine)
    run = json.loads((folder / "run.json").read_text())
    run[key] = run[key] | {name: run["files"]["terms.parquet"]} if key == "files" else [name]
    (folder / "run.json").write_text(json.dumps(run))
    with pytest.raises(InputError, match="outside the folder"):
        polscale.load(folder)


def test_a_link_leads_out_only_to_the_file_that_was_recorded(tmp_path):
    def move_out(folder, _=None):
        (folder / "terms.parquet").symlink_to((folder / "terms.parquet").rename(tmp_path / "annexed"))

    released = forge(tmp_path, "wordfish", move_out)  # It records sizes, and no checksums.
    assert len(polscale.load(released)["terms"]) == 24
    (tmp_path / "annexed").write_text("private")
    with pytest.raises(InputError, match="has changed"):
        polscale.load(released)

    move_out(polscale.load(SAVED / "wordfish").save(tmp_path / "ours").folder)
    assert len(polscale.load(tmp_path / "ours")["terms"]) == 24
    (tmp_path / "annexed").write_bytes(bytes((tmp_path / "annexed").stat().st_size))
    with pytest.raises(InputError, match="has changed"):
        polscale.load(tmp_path / "ours")


def test_a_report_is_never_written_through_a_link(tmp_path, marker, shell):
    page = marker.with_suffix(".html")
    folder = forge(tmp_path, "simulation", lambda folder, _: (folder / "report.html").symlink_to(page))
    assert shell("report", folder).exit_code == 0
    assert not page.exists()


def test_settings_are_shown_as_text_and_never_evaluated(tmp_path, marker):
    code, markup = f"score ~ I(open({str(marker)!r}, 'w'))", "<script>alert(1)</script><img src=x>"

    def change(_, run):
        run["settings"] |= {"formula": code, "weights": markup}
        run.update(
            finding=markup, notes=[markup], created=markup, dropped={markup: 1}, inputs={markup: markup}
        )

    result = polscale.load(forge(tmp_path, "regression", change))
    assert markup in result.summary()
    for page in (result.report().read_text(encoding="utf-8"), result.table("html")):
        assert "<script>al" not in page
        assert "<img src=x" not in page
