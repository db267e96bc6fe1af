"""Turntables and keyframed cameras."""

import os
import signal
from pathlib import Path

import pytest

from harness import SHOWPIECE, files_here, fraction_within, read_levels, run, timings, write
from jobs import TOLERANT, Job, needs_tolerance, wait_until

OBJECTS = """R 96 54
A 0.2 255,255,255
L 3,8,-4 0.8
pl 0,0,0 0,1,0 200,200,200
sp 1,1,0 2 255,0,0 reflect=0.3
cu -1,0.5,1 1 0,0,255
"""
TURN = (SHOWPIECE, "--resolution", "160x90", "--samples", 8, "--turntable", 12)


def frames(folder="."):
    return {path.name: path.read_bytes() for path in Path(folder).glob("f*.exr")}


def expected_frames():
    os.mkdir("expected")
    run(*TURN, "-o", "expected/f##.exr")
    return frames("expected")


def assert_same_view(frame, camera):
    run(write("still.rt", OBJECTS + camera), "-o", "still.png")
    assert fraction_within(read_levels(frame), read_levels("still.png"), 1) > 0.99


def test_a_turntable_goes_once_around_its_pivot():
    run(write("a.rt", OBJECTS + "C 0,2,-6 0,-1,6 50"), "--turntable", 4, "--pivot", "0,0,0",
        "-o", "a.png")
    assert files_here() == [f"a-000{frame}.png" for frame in (1, 2, 3, 4)] + ["a.rt"]
    assert_same_view("a-0001.png", "C 0,2,-6 0,-1,6 50")
    assert_same_view("a-0003.png", "C 0,2,6 0,-1,-6 50")


def test_a_hash_in_the_scenes_name_is_literal():
    run(write("take#2.rt", OBJECTS + "C 0,2,-6 0,-1,6 50"), "--turntable", 4, "--frames", 3)
    assert files_here() == ["take#2-0003.exr", "take#2-0003.ppm", "take#2.rt"]


def test_a_later_frame_that_cannot_be_written_is_refused_at_the_start():
    os.mkdir("f12.exr")
    assert "f12.exr" in run(*TURN, "-o", "f##.exr", status=2).stderr
    assert files_here() == ["f12.exr"]


def test_a_camera_passes_through_its_keyframes():
    run(write("a.rt", OBJECTS + "keyframe 10 -4,2,-6 0,1,0 40\nkeyframe 14 4,2,-6 0,1,0 60"),
        "-o", "###.png")
    assert_same_view("010.png", "C -4,2,-6 4,-1,6 40")
    assert_same_view("012.png", "C 0,2,-6 0,-1,6 50")
    assert_same_view("014.png", "C 4,2,-6 -4,-1,6 60")


@pytest.mark.parametrize("flags", ["", "--schedule static", "--schedule cyclic --block-rows 5"])
def test_a_frame_does_not_depend_on_the_range_or_the_ranks(flags):
    run(*TURN, "-o", "f##.exr", "--frames", "1-7", *flags.split(), ranks=3)
    run(*TURN, "-o", "f##.exr", "--frames", "8-12")
    assert frames() == expected_frames()


@pytest.mark.parametrize("kind", ["exr", "png", "tga", "ppm"])
def test_resume_skips_finished_frames(kind):
    job = (*TURN, "-o", f"f##.{kind}", "--resume")
    run(*job, "--frames", "2-9")
    os.remove(f"f05.{kind}")
    assert timings(*job, ranks=2)["resumed_pixels"] == 7 * 160 * 90
    assert timings(*job)["rays"]["eye"] == 0


@pytest.mark.parametrize("kind", ["exr", "png", "tga", "ppm", "ap"])
def test_resume_renders_truncated_frames_again(kind):
    job = (*TURN, "-o", f"f##.{kind}", "--resume", "--frames", "1-4", "--crop", "5,7,150,80",
           "--alpha", "on")
    run(*job)
    complete = {path: path.read_bytes() for path in sorted(Path().glob("f*"))}
    for path, fraction in zip(complete, [0, 0.5, 1]):
        os.truncate(path, int(fraction * (len(complete[path]) - 1)))
    assert timings(*job)["resumed_pixels"] == 150 * 80
    assert all(path.read_bytes() == data for path, data in complete.items())


def test_resume_renders_frames_of_other_settings_again():
    run(*TURN, "-o", "f##.exr", "--depth", 1)
    run(*TURN, "-o", "f##.exr", "--resume")
    assert frames() == expected_frames()


@pytest.mark.parametrize("number", [signal.SIGKILL, signal.SIGUSR1])
def test_a_stopped_animation_resumes(number):
    with Job(*TURN, "-o", "f##.exr", "--checkpoint-every", 0, "--threads", 1, ranks=0) as job:
        wait_until(Path("f03.exr").exists)
        job.signal(0, number)
        assert job.finish() != 0
    run(*TURN, "-o", "f##.exr", "--resume", ranks=2)
    assert files_here() == [f"f{frame:02}.exr" for frame in range(1, 13)]
    assert frames() == expected_frames()


@needs_tolerance
def test_an_animation_outlives_a_worker():
    with Job(*TURN, "-o", "f##.exr", "--worker-timeout", 2, ranks=3,
             launch_options=TOLERANT) as job:
        wait_until(Path("f02.exr").exists)
        assert job.signal(1, signal.SIGKILL)
        job.finish()
    assert frames() == expected_frames()
