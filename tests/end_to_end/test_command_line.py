"""Usage errors, warnings, --check and the printed summary."""

import os
import re
import signal
from pathlib import Path

import pytest

from harness import SCENES, SHOWPIECE, files_here, read_levels, run, write
from jobs import Job

ROOM = SCENES / "room.rt"

# The only light is inside the sphere.
ENCLOSED_LIGHT = """R 64 45 (resolution)
A 0.2  255,255,255 (Ambient light)
c 0,1.8,-1  0,-0.15,1 70 (Camera)
l 0,3.8,3.8  0.4   255,0,0 (Light)
pl 0,0.3,0  0,1,0  255,255,255 (Plane)
sp 0,3.5,3.8 1  255,255,255 (Sphere)
"""


@pytest.mark.parametrize("arguments, cause", [
    ([], "no scene"),
    (["absent.rt"], "absent.rt"),
    ([ROOM, "--thread", 2], "--threads"),
    ([ROOM, "--resolution", "0x5"], "--resolution"),
    ([ROOM, "--resolution", "999999x5"], "limit"),
    ([ROOM, "--crop", "1,1,5,0"], "its height"),
    ([ROOM, "--frames", "5-3"], "its last frame"),
    ([ROOM, "-aasamples", 2], "Tachyon"),
    ([ROOM, "-n", 2], "mpirun"),
    ([ROOM, "--camera", 2], "no camera 2"),
    ([ROOM, "--aov", "depth,alpha"], "--aov"),
    ([ROOM, "-o", "a.gif"], ".png"),
    ([ROOM, "-o", "a.ppm", "-o", "./a.ppm"], "twice"),
])
def test_bad_usage_is_reported_once_and_ends_all_ranks(arguments, cause):
    done = run(*arguments, ranks=3, status=2)
    assert done.stderr.count("error:") == 1 and cause in done.stderr
    assert files_here() == []


def test_a_bad_scene_is_reported_once():
    done = run(write("bad.rt", "C 0,0,0 0,0,1 70\nsp 0,0,0\n"), ranks=3, status=2)
    assert done.stderr.count("bad.rt:2:9: error:") == 1


def test_a_setting_for_another_format_gets_a_warning():
    assert "--light-scale is only for .dat" in run(ROOM, "--check", "--light-scale", 2).stderr
    scene = write("a.rt", "set transparency vmd\nA 1 9,9,9\nL 0,0,0 1\nC 0,0,0 0,0,1 70\n")
    assert "a.rt:1:5: warning: --transparency" in run(scene, "--resolution", "8x8").stderr
    model = write("a.obj", "v 0 0 0\nv 1 0 0\nv 0 1 0\nf 1 2 3\n")
    assert "only for .rt" in run(model, "--check", "--handedness", "right").stderr
    assert run(ROOM, "--check", "--handedness", "right", "--max-surfaces", 2).stderr == ""


def test_a_light_inside_a_sphere_leaves_grey_and_check_says_so():
    run(write("a.rt", ENCLOSED_LIGHT), "-o", "a.ppm")
    assert set(read_levels("a.ppm").flat) == {0, 51}
    assert re.search(r"a.rt:4:1: warning: .*inside.*a.rt:6", run("a.rt", "--check").stderr)


def test_check_finds_a_camera_that_sees_nothing_and_writes_no_file():
    scene = write("a.rt", "A 1 9,9,9\nL 0,0,0 1\nC 0,0,0 0,0,1 70\nsp 0,0,-5 1 9,9,9\n")
    assert "a.rt:3:1: warning: this camera sees nothing" in run(scene, "--check", ranks=2).stderr
    run(scene, "--check", "--strict", status=2)
    assert files_here() == ["a.rt"]


@pytest.mark.parametrize("scene", [path for path in sorted(SCENES.iterdir()) if path.is_file()],
                         ids=lambda path: path.name)
def test_shipped_scenes_are_clean(scene):
    assert run(scene, "--check", "--strict").stderr == ""


def test_format_overrides_the_extension():
    write("scene.txt", ROOM.read_text())
    assert "--format" in run("scene.txt", "--check", status=2).stderr
    run("scene.txt", "--check", "--format", "rt")


def test_the_table_has_a_row_for_each_rank_unless_quiet():
    scene = (SHOWPIECE, "--resolution", "64x64")
    assert re.findall(r"^ +(\d+) [^%\n]+$", run(*scene, ranks=3).stdout, re.M) == ["0", "1", "2"]
    assert run(*scene, "--quiet", ranks=3).stdout == ""


@pytest.mark.parametrize("flags", ["--trace a.rt", "-o sky.png", "--checkpoint a.rt --restart",
                                   "--checkpoint notes.txt --restart"])
def test_no_flag_destroys_a_file_of_the_user(flags):
    Path("sky.png").write_bytes((SCENES / "parts/dimple.png").read_bytes())
    write("a.rt", ENCLOSED_LIGHT + "bg sky.png\n")
    write("notes.txt", "notes to keep")
    before = {name: Path(name).read_bytes() for name in files_here()}
    assert "--restart" not in run("a.rt", *flags.split(), status=2).stderr
    assert {name: Path(name).read_bytes() for name in files_here()} == before


def test_a_signal_ends_a_check():
    os.mkfifo("a.rt")
    with Job("a.rt", "--check", ranks=0) as job, open("a.rt", "w"):
        job.signal(0, signal.SIGTERM)
        assert job.finish() == -signal.SIGTERM
