"""Several scenes in one run: their names, bad ones among them, and what --resume skips."""

import gzip
import os
import resource
import shutil
import subprocess
from pathlib import Path

import numpy
import pytest

from harness import SCENES, files_here, read_image, run, timings, write, write_image
from jobs import inject
from movies import SET, alone, contents, expected_frames, outcomes, scene_text, write_scenes

PATTERN = "in/f###.rt"
OUT = ("-o", "out/###.png")


@pytest.fixture(autouse=True)
def output_folder(in_empty_folder):
    os.mkdir("out")


@pytest.mark.parametrize("ranks", [0, 3])
def test_scenes_of_any_format_are_frames_in_the_order_given(ranks):
    write("m.obj", "v 0 0 0\nv 1 0 0\nv 0 1 1\nf 1 2 3\n")
    Path("z.rt.gz").write_bytes(gzip.compress(scene_text(3).encode()))
    scenes = ["z.rt.gz", "m.obj", SCENES / "racket-1.rt", *write_scenes([1])]
    run(*scenes, "-o", "out/#.exr", "--resolution", "40x30", ranks=ranks)
    for frame, scene in enumerate(scenes, 1):
        run(scene, "-o", "one.exr", "--resolution", "40x30")
        assert Path(f"out/{frame}.exr").read_bytes() == Path("one.exr").read_bytes()


def test_a_pattern_gives_the_files_their_own_numbers():
    write_scenes([0, 7, 12, 1234])
    for decoy in ["in/f5.rt", "in/f00x.rt", "in/f008.rt.bak", "in/g009.rt"]:
        write(decoy, "")
    assert "in/f5.rt" in run(PATTERN, *OUT).stdout
    assert contents() == expected_frames([0, 7, 12, 1234])


def test_the_number_may_be_in_a_folders_name():
    for number in (2, 10):
        write_scenes([number], f"step{number}/a.rt")
    os.mkdir("step3")
    run("step#/a.rt", *OUT)
    assert contents() == expected_frames([2, 10])


def test_a_file_with_the_very_name_is_no_pattern():
    write_scenes([1], "in/f#.rt")
    write_scenes([2, 3], "in/f{}.rt")
    run("in/f#.rt", "-o", "out/#.png")
    assert contents() == {"#.png": alone(1)}


def test_frames_selects_every_step_th():
    write_scenes([1, 2, 3, 5, 8, 9, 11])
    run(PATTERN, *OUT, "--frames", "2-9:3")
    assert contents() == expected_frames([2, 5, 8])
    assert "frames 1-11" in run(PATTERN, *OUT, "--frames", "20-30", status=2).stderr
    assert "step" in run(PATTERN, *OUT, "--frames", "1-9:0", status=2).stderr


@pytest.mark.parametrize("flags, names", [
    ([], ["a#1.exr", "a#1.ppm", "b.exr", "b.ppm"]),
    (["-o", "{name}.png"], ["a#1.png", "b.png"]),
    (["-o", "{name}_##.png"], ["a#1_01.png", "b_02.png"]),
    (["-o", "x.png"], ["x-0001.png", "x-0002.png"]),
    (["-o", "#.png", "--camera", "all"], ["1-cam1.png", "2-cam1.png"]),
    (["-o", "{name}.png", "--turntable", 2],
     ["a#1-0001.png", "a#1-0002.png", "b-0001.png", "b-0002.png"]),
    (["--format", "rt", "-format", "PPM"], ["outfile.0000.ppm", "outfile.0001.ppm"])])
def test_names(flags, names):
    run(*write_scenes([1], "in/a#1.rt"), *write_scenes([2], "in/b.rt"), *flags, ranks=2)
    assert files_here() == sorted(["in", "out", *names])


def test_a_turntable_turns_through_the_scenes():
    write_scenes([1, 2, 3])
    assert "its own frame" in run(PATTERN, *OUT, "--turntable", 8).stdout
    for number in (1, 2, 3):
        assert contents()[f"00{number}.png"] == alone(number, "--turntable", 8, "--frames", number)


@pytest.mark.parametrize("arguments, message", [
    (["a/x.rt", "b/x.rt"], "a/x.rt and b/x.rt would both be written to x.exr"),
    (["a/x.rt", "b/x.rt", "-o", "out/{name}.png"], "out/x.png"),
    (["a/f#.rt", *OUT], "both frame 1"),
    (["a/g#.rt", *OUT], "no such file"),
    (["a/x.rt", "b/x.rt", "-o", "-"], "one picture"),
    (["a/x.rt", "b/x.rt", "-o", "absent/#.png"], "does not exist"),
    (["a/x.rt", "b/x.rt", *OUT, "--trace", "b/x.rt"], "part of the scene"),
    (["a/x.rt", "x.png"], "outputs follow -o")])
def test_refused_before_any_is_rendered(arguments, message):
    for name in ["a/x.rt", "b/x.rt", "a/f1.rt", "a/f01.rt"]:
        write_scenes([1], name)
    assert message in run(*arguments, status=2).stderr
    assert files_here() == ["a", "b", "out"] and not contents()


@pytest.mark.parametrize("ranks, flags", [(0, []), (3, []), (4, ["--team-size", 2])])
def test_bad_scenes_are_reported_once_and_the_rest_are_rendered(ranks, flags):
    scenes = write_scenes(range(1, 9))
    write(scenes[0], SET + "sp 0,0,0 banana 1,1,1\n")
    os.remove(scenes[4])
    errors = run(*scenes, *OUT, *flags, ranks=ranks, status=2).stderr
    assert errors.count("in/f001.rt:6") == errors.count("cannot read in/f005.rt") == 1
    assert "2 of 8 scenes could not be rendered:\n  in/f001.rt\n  in/f005.rt\n" in errors
    assert contents() == expected_frames([2, 3, 4, 6, 7, 8])
    assert "2 of 8" in run(*scenes, "--check", ranks=ranks, status=2).stderr
    assert "in/f001.rt\n" in run(*scenes, *OUT, "--time-limit", 0, status=75).stderr


def test_what_all_scenes_have_in_common_is_said_once():
    for scene in write_scenes(range(1, 6)):
        write(scene, Path(scene).read_text() + "teapot 1\n")
    done = run(PATTERN, *OUT, "--skip-unknown", "--pivot", "0,0,0", "--progress", "lines", ranks=2)
    assert done.stderr.count("warning") == done.stdout.count("--pivot") == 1
    assert "4 more scenes" in done.stdout and done.stdout.count("100%") == 1


def test_notes_that_differ_in_numbers_are_all_shown_for_one_scene_and_then_counted():
    for number in 1, 2, 3:
        write(f"{number}.xyz", f"x y z a\n0 0 0 0\n1 0 0 {number}\n")
    done = run("1.xyz", "2.xyz", "3.xyz", "-o", "{name}.png", "--resolution", "16x9",
               "--colour-by", "a", "--radius", "7:1,8:1,1")
    assert all(words in done.stdout for words in ("'7'", "'8'", "2 more scenes"))


def edit_unnoticeably(path, old, new):
    """Changes a file but not its size or time."""
    before = os.stat(path)
    Path(path).write_bytes(Path(path).read_bytes().replace(old, new))
    os.utime(path, ns=(before.st_atime_ns, before.st_mtime_ns))


@pytest.mark.parametrize("faults", [{}, {"attributes": "none"}])
def test_resume_renders_just_what_has_changed(faults, monkeypatch):
    for name, value in inject(**faults).items():
        monkeypatch.setenv(name, value)
    scenes = write_scenes(range(1, 8))
    write("in/part.rt", "sp 2,1,0 1 0,255,0\n")
    write(scenes[1], scene_text(2) + "include part.rt\n")
    write_image("in/skin.png", numpy.full((2, 2, 3), 99, "uint8"))
    write(scenes[2], SET + "sp 0,1,0 2 255,255,255 texture=skin.png\n")
    job = (PATTERN, "-o", "out/###.ppm", "--resume")
    run(*job[:-1])
    assert outcomes(timings(*job, ranks=2)) == ["skipped"] * 7

    edit_unnoticeably(scenes[0], b"255,0,0", b"0,255,0")
    edit_unnoticeably("in/part.rt", b"0,255,0", b"0,0,255")
    write_image("in/skin.png", numpy.full((2, 2, 3), 9, "uint8"))
    os.remove("out/004.ppm")
    os.truncate("out/005.ppm", 99)
    os.utime(scenes[5])
    assert outcomes(timings(*job, ranks=2)) == ["rendered"] * 5 + ["skipped"] * 2
    assert outcomes(timings(*job, "--frames", "6-7")) == ["skipped"] * 2
    assert outcomes(timings(*job, "--depth", 1)) == ["rendered"] * 7


def test_resume_skips_a_lone_still_and_keeps_its_timing_fields():
    scene, = write_scenes([1])
    rendered = timings(scene, "--samples", 2)
    made = os.stat("f001.exr")
    shutil.move("in", "moved")
    skipped = timings("moved/f001.rt", "--resume", "--samples", "2", ranks=2)
    assert outcomes(skipped) == ["skipped"] and skipped["resumed_pixels"] == 64 * 36
    for field in ("settings", "inputs", "fingerprint", "picture_checksum", "complete"):
        assert skipped[field] == rendered[field]
    assert os.stat("f001.exr").st_ino == made.st_ino
    assert outcomes(timings("moved/f001.rt", "--samples", 2)) == ["rendered"]
    assert files_here() == ["f001.exr", "f001.ppm", "moved", "out", "timings.json"]


def test_a_skipped_scene_is_not_parsed():
    job = (write("a.rt", scene_text(1) + "teapot 1\n"), "--skip-unknown", "--resume")
    assert "teapot" in run(*job).stderr
    assert run(*job).stderr == ""


def test_resume_notices_a_file_that_was_missing():
    job = (write("m.obj", "mtllib m.mtl\nusemtl red\nv 0 0 0\nv 1 0 0\nv 0 1 1\nf 1 2 3\n"),
           "--resolution", "32x32", "-o", "m.png", "--resume")
    run(*job)
    grey = read_image("m.png")
    assert outcomes(timings(*job)) == ["skipped"]
    write("m.mtl", "newmtl red\nKd 1 0 0\n")
    run(*job)
    assert (read_image("m.png") != grey).any()


def test_resume_in_a_copy_of_the_project_looks_at_the_copys_files():
    write("part.dat", "Background 0 0 1\n")
    os.mkdir("in")
    write("in/a.dat", "Begin_Scene\nResolution 8 8\nCamera Zoom 1 Aspectratio 1 Antialiasing 0 "
          "Raydepth 2 Center 0 0 0 Viewdir 0 0 1 Updir 0 1 0 End_Camera\nInclude part.dat\n"
          "End_Scene\n")
    job = ("in/a.dat", "-o", "a.ppm", "--resume")
    run(*job)
    os.mkdir("copy")
    subprocess.run(["cp", "-a", "in", "part.dat", "a.ppm", "copy"], check=True)
    write("copy/part.dat", "Background 1 0 0\n")
    run(*job, cwd="copy")
    assert (read_image("copy/a.ppm") == [1, 0, 0]).all()


def test_resume_keeps_no_picture_in_another_format():
    job = (*write_scenes([1]), "--format", "rt", "-o", "a.img", "--resume", "-format")
    run(*job, "BMP")
    run(*job, "PNG")
    assert Path("a.img").read_bytes().startswith(b"\x89PNG")


def test_a_clash_that_shows_only_in_a_scene_makes_it_a_bad_one():
    write("a.rt", scene_text(1) + "set turntable 2\n")
    write("a-0002.rt", scene_text(2))
    done = run("a.rt", "a-0002.rt", "-o", "out/{name}.png", ranks=2, status=2)
    assert "both be written to out/a-0002.png" in done.stderr
    assert contents() == {"a-0002.png": alone(2)}


def test_each_scene_may_have_a_folder_of_its_own():
    scenes = write_scenes(range(100))
    for scene in scenes:
        Path("out", Path(scene).stem).mkdir()
    hard_limit = resource.getrlimit(resource.RLIMIT_NOFILE)[1]
    run(*scenes, "-o", "out/{name}/a.png", "--checkpoint", "saved",
        preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_NOFILE, (50, hard_limit)))
    assert contents("out/f099") == {"a.png": alone(99)}


def test_a_report_may_not_replace_a_scenes_image():
    write_image("skin.png", numpy.full((2, 2, 3), 99, "uint8"))
    before = Path("skin.png").read_bytes()
    scene = write("a.rt", SET + "sp 0,1,0 2 255,255,255 texture=skin.png\n")
    done = run(scene, *write_scenes([1]), *OUT, "--preview", "skin.png", status=2)
    assert "part of the scene" in done.stderr and Path("skin.png").read_bytes() == before


def test_a_flags_value_may_read_like_a_scenes_name():
    scenes = write_scenes(range(1, 21), "{}")
    run(*scenes, "--format", "rt", "--samples", 4, *OUT, ranks=2)
    assert contents() == expected_frames(range(1, 21), "--samples", 4)


@pytest.mark.parametrize("arguments, words", [
    ("s1.rt s10.rt s2.rt -o #.png", "s10.rt comes before s2.rt"),
    ("s2.rt s3.rt --frames 1 -o #.png", "counts s2.rt as frame 1"),
    ("s#.rt -o #.png", "leaves out compressed files, such as s4.rt.gz"),
    ("s1.rt -o {name}.png", "{name} in {name}.png is only text"),
    ("s1.rt -o ###.png", "#s in ###.png are only text"),
    ("s*.rt", "#### stands for"),
    ("s2.rt s1.rt --frames 1-2 -o #.png", None),
    ("s1.rt s2.rt --frames 1-2 -o #.png", None)])
def test_names_that_may_mislead_get_a_message(arguments, words):
    write_scenes([1, 2, 3, 10], "s{}.rt")
    write("s4.rt.gz", "")
    done = run(*arguments.split(), "--quiet", status=2 if "*" in arguments else 0)
    assert words in done.stderr if words else done.stderr == ""


def test_a_damaged_manifest_counts_for_nothing():
    job = (*write_scenes([1]), "-o", "a.png", "--resume")
    run(*job)
    name = "user.mpitrace.manifest"
    text = os.getxattr("a.png", name)
    for length in range(0, len(text), 23):
        os.setxattr("a.png", name, os.getxattr("a.png", name)[:length])
        assert outcomes(timings(*job)) == ["rendered"]


def test_each_long_picture_has_a_checkpoint_named_after_it():
    flags = ("--antialias", 20, "--resolution", "64x160")
    write_scenes([1, 2])
    # With more threads, a slow one could hold up the first strip until all others are done.
    job = (PATTERN, *OUT, *flags, "--team-size", 1, "--threads", 1)
    run(*job, "--time-limit", 0, status=75)
    assert list(contents()) == ["001.png.checkpoint"]
    assert "--resume" in run(*job, status=2).stderr
    assert timings(*job, "--resume", ranks=2)["resumed_pixels"] > 0
    assert contents() == expected_frames([1, 2], *flags)

    run(*job, "--time-limit", 0, "--checkpoint", "saved", status=75)
    assert Path("saved.001.png.checkpoint").exists()
    write("in/f001.rt", scene_text(3))
    assert "set aside" in run(*job, "--resume", "--checkpoint", "saved").stdout
    assert contents()["001.png"] == alone(3, *flags)


def test_100_000_frames_at_4k_are_admitted():
    job = (*write_scenes([1]), "--resolution", "3840x2160", "--turntable", 100_000, *OUT)
    run(*job, "--time-limit", 0, "--timings", "t.csv", status=75)
    header, row = (line.split(",") for line in Path("t.csv").read_text().splitlines())
    assert int(row[header.index("peak_rss_bytes")]) < 300e6
