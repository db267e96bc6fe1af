"""A job across several hosts, which network namespaces stand in for."""

import json
import subprocess
from pathlib import Path

import pytest

from harness import BINARY, ROOT, SHOWPIECE, exact_bytes, run, write
from movies import contents, expected_frames, write_scenes
from particles import SIDE, dump_frame, foam

SKIP_STATUS = 77


def run_on_three_hosts(*arguments, status=0):
    """Runs six ranks, of which only the first two see what the folder `private` holds."""
    done = subprocess.run([ROOT / "tests/clusters/three_hosts.sh", Path("private").resolve(), "-n",
                           "6", BINARY, *map(str, arguments), "--timings", "t.json"],
                          capture_output=True, text=True, timeout=300, stdin=subprocess.DEVNULL)
    if done.returncode == SKIP_STATUS:
        pytest.skip(done.stderr)
    assert done.returncode == status, done.stdout + done.stderr
    return done.stdout + done.stderr


@pytest.mark.parametrize("hidden, size, teams", [
    (None, "auto", 6), (None, 3, 2), ("scenes", "auto", 1), ("include", 2, 1), ("outputs", 1, 1)])
def test_leaders_read_and_write_only_in_shared_folders(hidden, size, teams):
    Path("private").mkdir()
    folder = Path("private" if hidden == "scenes" else "in").resolve()
    part = Path("private" if hidden == "include" else ".", "part.rt").resolve()
    part.write_text("")
    for scene in write_scenes(range(1, 25), f"{folder}/f{{:03}}.rt"):
        write(scene, Path(scene).read_text() + f'include "{part}"\n')
    out = Path("private" if hidden == "outputs" else "out").resolve()
    out.mkdir(exist_ok=True)
    printed = run_on_three_hosts(folder / "f###.rt", "-o", out / "###.png", "--team-size", size,
                                 "--share-scene", "on")
    assert contents(out) == expected_frames(range(1, 25))
    assert json.load(open("t.json"))["teams"] == teams
    assert ("does not share rank 0's folder" in printed) == (hidden is not None)


def test_three_hosts_over_tcp_with_the_scene_on_the_first_alone():
    Path("private").mkdir()
    scene = Path("private/a.rt").resolve()
    scene.write_text(SHOWPIECE.read_text().replace("include", "#"))
    flags = ["--resolution", "320x180", "--exr-type", "float", "--share-scene", "on"]
    run_on_three_hosts(scene, *flags, "-o", "a.exr")
    assert Path("a.exr").read_bytes() == exact_bytes(scene, *flags)
    ranks = json.load(open("t.json"))["ranks"]
    assert {rank["host"] for rank in ranks if rank["pixels"] > 0} == {"host1", "host2", "host3"}
    assert all(rank["shares_scene"] for rank in ranks)


def test_three_hosts_pack_and_render_with_the_bits_of_one():
    Path("private").mkdir()
    source, packed = Path("a.dump").resolve(), Path("a.bricks").resolve()
    source.write_text(dump_frame(foam(50)))
    run_on_three_hosts(source, "--pack", packed, "--memory", "1M")
    run(source, "--pack", "private/a.bricks")
    assert packed.read_bytes() == Path("private/a.bricks").read_bytes()
    for scene in (source, ), (packed, "--memory", "1M"):
        run_on_three_hosts(*scene, *SIDE, "--exr-type", "float", "--schedule", "cyclic",
                           "-o", "a.exr")
        assert Path("a.exr").read_bytes() == exact_bytes(source, *SIDE)
    hidden = Path("private/a.bricks").resolve()
    assert "shared folder" in run_on_three_hosts(hidden, *SIDE, status=2)
    assert "does not share" in run_on_three_hosts(source, "--pack", hidden, status=2)
