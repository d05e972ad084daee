import pytest

from polscale import InputError
from polscale.core import device


@pytest.mark.parametrize(
    ("entry", "limit_file"),
    [("0::/job/step", "job/memory.max"), ("4:memory:/job/step", "memory/job/memory.limit_in_bytes")],
)
def test_a_batch_jobs_limit_counts_however_large_the_machine(tmp_path, monkeypatch, entry, limit_file):
    (tmp_path / "own").write_text(f"3:cpu:/other\n{entry}\n")
    limit = tmp_path / limit_file
    limit.parent.mkdir(parents=True)
    monkeypatch.setattr(device, "OWN_GROUPS", tmp_path / "own")
    monkeypatch.setattr(device, "ALL_GROUPS", tmp_path)
    limit.write_text("max\n")
    device.check_memory(50e6, "The fit", "Ask for more.")
    limit.write_text("40000000\n")
    with pytest.raises(InputError, match=r"The fit needs about 0\.1 GB and 0\.0 GB is free\. Ask for more"):
        device.check_memory(60e6, "The fit", "Ask for more.")
