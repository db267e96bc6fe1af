"""A job across several hosts, which network namespaces stand in for."""

import json
import subprocess
from pathlib import Path

import pytest

from harness import BINARY, ROOT, SHOWPIECE, exact_bytes

SKIP_STATUS = 77


def test_three_hosts_over_tcp_with_the_scene_on_the_first_alone():
    Path("private").mkdir()
    scene = Path("private/a.rt").resolve()
    scene.write_text(SHOWPIECE.read_text().replace("include", "#"))
    flags = ["--resolution", "320x180", "--exr-type", "float", "--share-scene", "on"]
    done = subprocess.run([ROOT / "tests/clusters/three_hosts.sh", scene.parent, "-n", "6", BINARY,
                           scene, *flags, "-o", "a.exr", "--timings", "t.json"],
                          capture_output=True, text=True, timeout=300, stdin=subprocess.DEVNULL)
    if done.returncode == SKIP_STATUS:
        pytest.skip(done.stderr)
    assert done.returncode == 0, done.stdout + done.stderr
    assert Path("a.exr").read_bytes() == exact_bytes(scene, *flags)
    ranks = json.load(open("t.json"))["ranks"]
    assert {rank["host"] for rank in ranks if rank["pixels"] > 0} == {"host1", "host2", "host3"}
    assert all(rank["shares_scene"] for rank in ranks)
