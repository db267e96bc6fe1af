"""MP4 files, as ffprobe and ffmpeg read them back."""

import json
import os
import shutil
import subprocess
from pathlib import Path

import numpy
import pytest

from harness import files_here, read_levels, run, timings, write
from movies import outcomes, put_fake_ffmpeg_on_path, scene_text, write_scenes


def stream_of(video):
    return json.loads(subprocess.check_output(
        ["ffprobe", "-v", "error", "-of", "json", "-show_streams", f"file:{video}"]))["streams"][0]


def decoded(video):
    stream = stream_of(video)
    data = subprocess.check_output(
        ["ffmpeg", "-v", "error", "-i", f"file:{video}", "-sws_flags", "accurate_rnd", "-f",
         "rawvideo", "-pix_fmt", "rgb24", "-"])
    return numpy.frombuffer(data, "uint8").reshape(-1, stream["height"], stream["width"], 3)


@pytest.mark.parametrize("size, even, flags", [
    ("128x72", (128, 72), []), ("127x71", (128, 72), ["--alpha"])])
def test_a_video_has_the_frames_in_a_form_that_browsers_play(size, even, flags):
    write_scenes([2, 9, 20])
    name = "-a $(b) 'c':%d#.mp4"
    run("in/f###.rt", f"--output={name}", "--resolution", size, "--fps", 12.5, *flags, ranks=2)
    assert files_here() == [name, "in"]
    stream = stream_of(name)
    assert (stream["codec_name"], stream["pix_fmt"]) == ("h264", "yuv420p")
    assert (stream["width"], stream["height"], stream["r_frame_rate"]) == (*even, "25/2")
    data = Path(name).read_bytes()
    assert data.index(b"moov") < data.index(b"mdat")
    run("in/f###.rt", "-o", "#.ppm", "--resolution", size, *flags)
    for frame, number in zip(decoded(name), [2, 9, 20], strict=True):
        expected = read_levels(f"{number}.ppm")
        assert abs(frame[:expected.shape[0], :expected.shape[1]] - expected).mean() < 2.5


def test_a_turntable_becomes_a_video_beside_its_frames():
    run(*write_scenes([1]), "--turntable", 9, "--frames", "1-9:2", "-o", "a.mp4", "-o", "#.png",
        "--team-size", 1, ranks=2)
    assert files_here() == ["1.png", "3.png", "5.png", "7.png", "9.png", "a.mp4", "in"]
    assert stream_of("a.mp4")["r_frame_rate"] == "30/1" and len(decoded("a.mp4")) == 5


def test_a_video_is_added_to_finished_frames_without_rendering():
    job = (*write_scenes([1, 2, 3]), "-o", "#.png", "--resume")
    run(*job)
    for fps in (5, 10):
        assert outcomes(timings(*job, "-o", "a.mp4", "--fps", fps)) == ["skipped"] * 3
        assert stream_of("a.mp4")["r_frame_rate"] == f"{fps}/1"
    assert files_here() == ["1.png", "2.png", "3.png", "a.mp4", "in", "timings.json"]


@pytest.mark.parametrize("flags", ["--camera all", "-o -", "--resolution 16386x2", "--frames 1:5"])
def test_what_a_video_cannot_be_is_refused_before_the_render(flags):
    run(*write_scenes([1]), "--turntable", 5, "-o", "a.mp4", *flags.split(), status=2)
    assert files_here() == ["in"]


def test_frames_of_another_size_are_fitted_with_a_note():
    scenes = [*write_scenes([1]), write("tall.rt", scene_text(2).replace("R 64 36", "R 31 90"))]
    assert "other sizes" in run(*scenes, "-o", "a.mp4").stdout
    assert decoded("a.mp4").shape == (2, 36, 64, 3)


def test_a_missing_ffmpeg_is_refused_before_the_render():
    done = run(*write_scenes([1, 2]), "-o", "a.mp4", status=2, env={**os.environ, "PATH": "in"})
    assert "ffmpeg" in done.stderr and files_here() == ["in"]


def test_the_frames_stay_until_the_video_is_whole(monkeypatch):
    scenes = write_scenes([1, 2, 3])
    job = (*scenes, "-o", "a.mp4", "--resume")
    write("a.mp4", "older")
    write(scenes[1], "banana")
    assert "no video" in run(*job, status=2).stdout
    write_scenes([2])
    put_fake_ffmpeg_on_path(monkeypatch, "exit 1")
    assert "a.mp4.frames" in run(*job, status=1).stderr
    put_fake_ffmpeg_on_path(monkeypatch, "kill -USR1 $PPID; exit 255")
    run(*job, status=75)
    assert len(os.listdir("a.mp4.frames")) == 3 and Path("a.mp4").read_text() == "older"
    shutil.rmtree("fake")
    assert outcomes(timings(*job)) == ["skipped"] * 3
    assert files_here() == ["a.mp4", "in", "timings.json"] and len(decoded("a.mp4")) == 3


def test_a_disk_that_fills_as_the_video_is_finished_keeps_the_frames(monkeypatch):
    job = (*write_scenes([1, 2, 3]), "--resume", "-o")
    run(*job, "whole.mp4")
    put_fake_ffmpeg_on_path(monkeypatch, f"""trap '' XFSZ
        exec prlimit --fsize={os.path.getsize("whole.mp4") - 100} {shutil.which("ffmpeg")} "$@" """)
    run(*job, "a.mp4", status=1)
    assert len(os.listdir("a.mp4.frames")) == 3 and not Path("a.mp4").exists()


both_kinds = pytest.mark.parametrize("scenes", [["in/f###.rt"], ["in/f001.rt", "--turntable", 3]])


@both_kinds
def test_resume_skips_a_video_with_the_pictures_beside_it(scenes):
    write_scenes([1, 2])
    job = (*scenes, "-o", "a.mp4", "-o", "#.ppm", "--resume")
    run(*job)
    # A job may be killed while it removes the frames.
    os.mkdir("a.mp4.frames")
    os.utime(write("a.mp4.frames/0002.png", ""), (0, 0))
    assert timings(*job)["rays"]["eye"] == 0 and "a.mp4.frames" not in files_here()
    os.remove("2.ppm")
    run(*job)
    assert Path("2.ppm").exists()


@both_kinds
def test_resume_skips_a_finished_video_until_anything_changes(scenes):
    write_scenes([1, 2])
    write("in/f001.rt", scene_text(1) + "include part.rt\n")
    write("in/part.rt", "")
    job = (*scenes, "-o", "a.mp4", "--resume")
    run(*job)
    for change, flags in [(lambda: write("in/part.rt", "# new"), []),
                          (lambda: write("in/f001.rt", scene_text(5)), []),
                          (lambda: None, ["--fps", 10])]:
        assert timings(*job)["rays"]["eye"] == 0
        change()
        assert timings(*job, *flags)["rays"]["eye"] > 0
