"""--resume reuses saved work only if it comes from the same scene and settings."""

import json
import os
import re
import shutil
import subprocess
from pathlib import Path

import pytest

from harness import BINARY, ROOT, SHOWPIECE, files_here, read_levels, run, timings, write
from jobs import inject

BALL = "R 24 16\nA 0.2 255,255,255\nL 3,8,-4 0.8\nC 0,2,-6 0,-1,6 50\nsp 1,1,0 2 {}\n"
TURN = ("a.rt", "--turntable", 3)
# This makes glibc pick the mathematical functions of a processor without FMA.
OTHER_PROCESSOR = {**os.environ, "GLIBC_TUNABLES": "glibc.cpu.hwcaps=-AVX2,-FMA,-FMA4"}
# 0.1.0 made these frames from tests/released/0.1.0/scene.rt, with OLD_TURN and --frames 1-2.
OLD_FRAMES = Path(__file__).with_name("frames-0.1.0")
OLD_TURN = ("scene.rt", "--resolution", "12x8", "--turntable", 4)


def outputs(kinds, name="f#"):
    return [word for kind in kinds.split() for word in ("-o", f"{name}.{kind}")]


def resume(*arguments, **options):
    """Returns the number of frames skipped, and what was printed."""
    done = run(*arguments, "--resume", **options)
    skipped = re.search(r"skipping (\d+)", done.stdout)
    return int(skipped[1]) if skipped else 0, done.stdout + done.stderr


@pytest.mark.parametrize("attributes", ["kept", "none"])
@pytest.mark.parametrize("colour, flags", [("0,0,255", []), ("255,0,0", ["--renderer", "flat"])])
def test_no_file_of_a_frame_stays_from_an_earlier_render(attributes, colour, flags):
    env = inject(attributes=attributes)
    write("a.rt", BALL.format("255,0,0"))
    run(*TURN, *outputs("exr ppm ap"), env=env)
    write("a.rt", BALL.format(colour))
    os.utime("a.rt", (0, 0))
    run(*TURN, *flags, *outputs("exr"), env=env)
    assert resume(*TURN, *flags, *outputs("exr ppm ap"), env=env)[0] == 0
    run(*TURN, *flags, *outputs("ppm ap", "expected#"))
    for name in ("2.ppm", "2.ap"):
        assert Path("f" + name).read_bytes() == Path("expected" + name).read_bytes()
    skipped, printed = resume(*TURN, *flags, *outputs("exr ppm ap"), env=env)
    assert skipped == 3 and "could not be checked" not in printed


@pytest.mark.parametrize("kind", ["ppm", "ap", "png", "tga"])
def test_frames_of_other_flags_are_rendered_again_in_every_format(kind):
    write("a.rt", BALL.format("255,0,0"))
    run(*TURN, *outputs(kind), "--renderer", "flat")
    assert resume(*TURN, *outputs(kind))[0] == 0
    os.replace(f"f1.{kind}", f"f2.{kind}")
    assert resume(*TURN, *outputs(kind))[0] == 1


@pytest.mark.parametrize("kind", ["exr", "png", "tga"])
def test_frame_12_is_not_taken_for_frame_1(kind):
    turn = (write("a.rt", BALL.format("255,0,0")), "--turntable", 12, *outputs(kind))
    run(*turn)
    os.replace(f"f12.{kind}", f"f1.{kind}")
    assert resume(*turn)[0] == 10


def test_a_ppm_that_was_rewritten_in_place_loses_its_stamp():
    write("a.rt", BALL.format("255,0,0"))
    run(*TURN, *outputs("exr ppm"))
    expected = Path("f1.ppm").read_bytes()
    shutil.copyfile("f2.ppm", "f1.ppm")
    skipped, printed = resume(*TURN, *outputs("exr ppm"))
    assert skipped == 2 and "1 frame must be rendered again" in printed
    assert Path("f1.ppm").read_bytes() == expected


def test_frames_with_no_stamp_are_judged_by_age_with_a_note():
    write("a.rt", BALL.format("255,0,0"))
    run(*TURN, *outputs("ppm"), env=inject(attributes="none"))
    os.utime("f2.ppm", (0, 0))
    skipped, printed = resume(*TURN, *outputs("ppm"))
    assert skipped == 2 and "the scene and the settings of 2 frames" in printed


def test_finished_cameras_that_another_job_has_replaced_are_rendered_again():
    scene = (SHOWPIECE, "--resolution", "32x8", "--camera", "all", *outputs("exr ppm", "a"))
    run(*scene, "--time-limit", 0, status=75)
    expected = Path("a-cam1.ppm").read_bytes()
    run(*scene[:3], "--depth", 1, "-o", "a-cam1.ppm")
    assert "rendered again" in run(*scene, "--resume").stdout
    assert Path("a-cam1.ppm").read_bytes() == expected


@pytest.fixture
def saved_render():
    """Leaves a checkpoint of a scene that reads a file of every kind."""
    shutil.copytree(ROOT / "tests/released/0.1.0", "in")
    write("in/a.rt", "include scene.rt\nmesh b.obj\nmesh c.gltf\n")
    write("in/b.obj", "mtllib b.mtl\nusemtl m\nv 0 0 0\nv 1 0 0\nv 0 1 0\nf 1 2 3\n")
    write("in/b.mtl", "newmtl m\nKd 1 0 0\n")
    Path("in/c.bin").write_bytes(bytes(14) + b"\x80\x3f" + bytes(14) + b"\x80\x3f" + bytes(4))
    write("in/c.gltf", json.dumps({
        "asset": {"version": "2.0"}, "scenes": [{"nodes": [0]}], "nodes": [{"mesh": 0}],
        "meshes": [{"primitives": [{"attributes": {"POSITION": 0}}]}],
        "buffers": [{"uri": "c.bin", "byteLength": 36}],
        "bufferViews": [{"buffer": 0, "byteLength": 36}],
        "accessors": [{"bufferView": 0, "componentType": 5126, "type": "VEC3", "count": 3}]}))
    run("in/a.rt", "--samples", 32, "--threads", 1, "--time-limit", 0, status=75)


@pytest.mark.parametrize("name", "a.rt part.rt part.obj dimple.png b.mtl c.gltf c.bin".split())
def test_a_change_to_any_input_is_another_scene(name, saved_render):
    with Path("in", name).open("ab") as file:
        file.write(b"\n")
    assert "another scene" in run("in/a.rt", "--samples", 32, "--resume", status=2).stderr


def test_a_scene_may_move_and_a_flag_may_repeat_a_default(saved_render):
    os.rename("in", "other")
    os.rename("other/a.rt", "other/renamed.rt")
    assert timings(Path("other/renamed.rt").resolve(), "--samples", 32, "--depth", 5, "--resume",
                   *outputs("exr ppm", "a"))["resumed_pixels"] > 0


def test_the_path_to_the_scene_does_not_matter():
    os.mkdir("real")
    os.symlink("real", "link")
    write("real/part.rt", BALL.format("9,9,9"))
    write("outside.rt", "")
    write("real/a.rt", f'include "{Path.cwd()}/link/part.rt"\ninclude ../outside.rt\n')
    paths = ["real/a.rt", "./link/a.rt", Path.cwd() / "link/a.rt", Path.cwd() / "real/a.rt"]
    assert len({timings(path)["inputs"] for path in paths}) == 1


def test_a_turntable_resumes_on_another_processor():
    turn = (SHOWPIECE, "--resolution", "16x9", "--turntable", 997, "--gamma", 2.2,
            "--exr-type", "float", "--samples", 1)
    run(*turn, "-o", "f###.exr", "--time-limit", 0, status=75)
    run(*turn, "-o", "f###.exr", "--resume", env=OTHER_PROCESSOR)
    run(*turn, "-o", "g###.exr")
    for frame in Path().glob("g*"):
        assert frame.read_bytes() == Path("f" + frame.name[1:]).read_bytes()


def test_the_program_calls_no_function_that_libm_picks_by_processor():
    symbols = subprocess.run(["nm", "--dynamic", "--undefined-only", BINARY], check=True,
                             capture_output=True, text=True).stdout
    inexact = r"a?(sin|cos|tan)h?|sincos|atan2|exp(2|10|m1)?|log(2|10|1p)?|pow|cbrt|hypot|erfc?"
    assert "malloc" in symbols and not re.search(rf" ({inexact})[fl]?(@|$)", symbols, re.M)


@pytest.fixture
def old_frames():
    shutil.copytree(ROOT / "tests/released/0.1.0", ".", dirs_exist_ok=True)
    shutil.copytree(OLD_FRAMES, ".", dirs_exist_ok=True, copy_function=shutil.copyfile)


@pytest.mark.parametrize("kinds, unchecked", [
    ("exr ppm", "the scene of"), ("png exr", "the scene of"), ("png", "the scene and the settings"),
    ("tga", "the scene and the settings"), ("ppm", "the scene and the settings")])
def test_frames_of_the_first_release_are_reused_with_a_note(kinds, unchecked, old_frames):
    skipped, printed = resume(*OLD_TURN, *outputs(kinds), "--strict")
    assert skipped == 2 and f"note: {unchecked}" in printed
    assert "--mip-maps off" in printed and ("drew many models" in printed) == (kinds != "ppm")
    for kind in kinds.split():
        assert Path(f"f2.{kind}").read_bytes() == (OLD_FRAMES / f"f2.{kind}").read_bytes()
        assert read_levels(f"f4.{kind}").shape == (8, 12, 3)


@pytest.mark.parametrize("kinds, flags", [
    ("exr ppm", "--depth 4"), ("png exr", "--turntable 5"), ("png", "--resolution 8x12"),
    ("tga", "--resolution 8x12")])
def test_first_release_frames_with_other_settings_are_not_reused(kinds, flags, old_frames):
    assert resume(*OLD_TURN, *outputs(kinds), *flags.split())[0] == 0


@pytest.mark.parametrize("scene_time, exr_time", [(101, 101), (0, 200)])
def test_a_first_release_ppm_older_than_its_exr_is_not_reused(scene_time, exr_time, old_frames):
    for path in Path().glob("*.*"):
        os.utime(path, (scene_time, scene_time))
    os.utime("f1.ppm", (100, 100))
    os.utime("f1.exr", (exr_time, exr_time))
    assert resume(*OLD_TURN, *outputs("exr ppm"))[0] == 1


def test_a_checkpoint_of_the_first_release_needs_its_settings_and_gets_a_note(old_frames):
    render = ("scene.rt", *outputs("exr png", "a"), "--resume", "--strict")
    assert "depth 5, not 4" in run(*render, "--depth", 4, status=2).stderr
    assert "note: the scene of a.exr.checkpoint" in run(*render, "--quiet").stderr
    assert "a.exr.checkpoint" not in files_here()
