"""An instrument from a stranger, whose run.json has been made to match. Its code would leave a marker."""

import json
import shutil
import socket

import pandas as pd
import pytest
import torch

import polscale
from polscale.core.tables import checksum

TEXTS = ["The data.", "We hope."]
REMOTE = dict.fromkeys(("AutoConfig", "AutoModel", "AutoModelForSequenceClassification"), "planted.Planted")


class Touch:
    def __init__(self, marker):
        self.marker = marker

    def __reduce__(self):
        return self.marker.touch, ()


@pytest.fixture
def forge(instrument, tmp_path, monkeypatch):
    """Copies the instrument with code and pickles in its first member, then lets a test change more."""
    marker, calls = tmp_path / "marker", []
    for owner, name in (socket.socket, "connect"), (socket, "getaddrinfo"), (torch, "load"):
        monkeypatch.setattr(owner, name, lambda *given, **_: calls.append(given) or pytest.fail(str(given)))
    monkeypatch.setattr("builtins.input", lambda _: "y")  # Someone who agrees to whatever is asked.

    def make(config=(), tokeniser=(), member=None, without=None):
        root = shutil.copytree(instrument.folder, tmp_path / "forged")
        folder = root / "members" / instrument.members["member"][0]
        (folder / "planted.py").write_text(f"open({str(marker)!r}, 'w')\nclass Planted: ...\n")
        (folder / "chat_template.jinja").write_text("{{ raise_exception('rendered') }}")
        (folder / "adapter_config.json").write_text('{"base_model_name_or_path": "nobody/nothing"}')
        for name in ("pytorch_model.bin", "adapter_model.bin"):
            torch.save(Touch(marker), folder / name)
        for name, changes in ("config.json", config), ("tokenizer_config.json", tokeniser):
            (folder / name).write_text(json.dumps(json.loads((folder / name).read_text()) | dict(changes)))
        if without:
            (folder / without).unlink()
        if member:
            table = instrument.members.replace(folder.name, member)
            table.to_parquet(root / "members.parquet")
        files = {p.relative_to(root).as_posix(): p for p in root.rglob("*.*") if p.name != "run.json"}
        listed = {
            "files": {name: path.stat().st_size for name, path in files.items()},
            "checksums": {name: checksum(path) for name, path in files.items()},
        }
        (root / "run.json").write_text(json.dumps(instrument.run | listed))
        return polscale.load(root)

    yield make
    assert not marker.exists() and not calls


@pytest.mark.parametrize(
    "changes",
    [
        {
            "config": {"auto_map": REMOTE},
            "tokeniser": {"auto_map": {"AutoTokenizer": ["planted.Planted"] * 2}},
        },
        {"config": dict.fromkeys(["attn_implementation", "_attn_implementation"], "nobody/kernel")},
        {"config": {"transformers_weights": "adapter_model.bin", "_name_or_path": "nobody/nothing"}},
        {"config": {"quantization_config": {"quant_method": "mxfp4"}}},
    ],
)
def test_what_a_folder_asks_to_run_is_ignored(changes, forge, instrument):
    pd.testing.assert_frame_equal(forge(**changes).predict(TEXTS), instrument.predict(TEXTS))


@pytest.mark.parametrize(
    ("changes", "message"),
    [
        ({"config": {"model_type": "planted", "auto_map": REMOTE}}, "cannot be loaded"),
        ({"config": {"backbone": "nobody/nothing"}}, "names another model"),
        (
            {
                "config": {"model_type": "planted", "auto_map": REMOTE},
                "tokeniser": {"tokenizer_class": "AutoModel"},
            },
            "cannot be loaded",
        ),
        ({"tokeniser": {"tokenizer_class": "AutoModel"}}, "own tokenisers"),
        ({"without": "model.safetensors"}, "is missing"),
        ({"member": ".."}, "which is not in"),
        ({"member": "nobody/nothing"}, "which is not in"),
    ],
)
def test_what_cannot_be_read_as_data_is_refused(changes, message, forge):
    with pytest.raises(polscale.InputError, match=message):
        forge(**changes).predict(TEXTS)


def test_a_member_outside_the_folder_is_refused(forge, instrument):
    elsewhere = instrument.files["members"] / instrument.members["member"][0]
    with pytest.raises(polscale.InputError, match="which is not in"):
        forge(member=str(elsewhere)).predict(TEXTS)
