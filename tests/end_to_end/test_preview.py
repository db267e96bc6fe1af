"""--preview, during a render and from a checkpoint."""

import shutil
import signal
from pathlib import Path

import numpy
import pytest
from PIL import Image

from harness import ROOT, SHOWPIECE, files_here, run
from jobs import Job, wait_until

SLOW = (SHOWPIECE, "--resolution", "1030x400", "--samples", 4, "--threads", 1)


def load(name):
    return numpy.array(Image.open(name)).astype(int)


def finished_rows(name="p.png"):
    return load(name)[:, 0, 3] == 255


def assert_shows(picture, reduction, tolerance=1):
    """Checks the preview's finished rows against a box filter of the picture."""
    expected = numpy.array(Image.open(picture).convert("RGB").reduce(reduction))
    preview = load("p.png")
    assert preview.shape[:2] == expected.shape[:2] and finished_rows().any()
    assert abs(preview[..., :3] - expected)[finished_rows()].mean() <= tolerance


@pytest.mark.parametrize("flags", [
    "-o a.exr", "-o a.exr --exr-compression piz --exr-type float --aov depth,id", "-o a.png",
    "-o a.png --bits 16 --alpha", "-o a.ppm --bits 16", "-o a.tga --alpha", "-o a.bmp", "-o a.jpg",
    "-o a.tif", "-o a.tif --bits 16 --crop 5,7,1025,300", "-o a.ap --gamma 1"])
def test_it_shows_the_picture_from_every_format(flags):
    words = (SHOWPIECE, "--resolution", "1030x400", "--samples", 1, *flags.split())
    run(*words, "--preview", "p.png", ranks=2)
    run(*words, "--bits", 8, "-o", "plain.ppm")
    assert finished_rows().all()
    assert_shows("plain.ppm", 3)


def test_a_tall_picture_is_sampled():
    run(SHOWPIECE, "--resolution", "200x20480", "--renderer", "flat", "-o", "a.png",
        "--preview", "p.png")
    assert finished_rows().all()
    assert_shows("a.png", 40, tolerance=2)


def test_it_grows_while_the_job_runs():
    with Job(*SLOW, "--samples", 256, "-o", "a.png", "--preview", "p.png", ranks=0) as job:
        rows = wait_until(lambda: Path("p.png").exists() and finished_rows().sum())
        wait_until(lambda: finished_rows().sum() > rows)
        job.signal(0, signal.SIGUSR1)
        assert job.finish() == 75
    assert not finished_rows().all()


@pytest.mark.parametrize("words, status", [
    (["a.exr.checkpoint"], 0), (["--checkpoint", "a.exr.checkpoint"], 0),
    ([*SLOW, "-o", "a.exr"], 2)])
def test_a_stopped_jobs_checkpoint_gives_one_and_stays_whole(words, status):
    run(*SLOW, "-o", "whole.ppm")
    run(*SLOW, "-o", "a.exr", "--time-limit", 0, status=75)
    saved = Path("a.exr.checkpoint").read_bytes()
    run(*words, "--preview", "p.png", ranks=2, status=status)
    assert not finished_rows().all() and Path("a.exr.checkpoint").read_bytes() == saved
    assert_shows("whole.ppm", 3, tolerance=3)
    assert files_here() == ["a.exr.checkpoint", "p.png", "whole.ppm"]

    run(*SLOW, "-o", "a.exr", "--resume", "--preview", "p.png")
    assert finished_rows().all()
    assert_shows("whole.ppm", 3)


def test_a_checkpoint_of_the_first_release_gives_one():
    shutil.copytree(ROOT / "tests/released/0.1.0", ".", dirs_exist_ok=True)
    run("a.exr.checkpoint", "--preview", "p.png")
    run("scene.rt", "-o", "whole.ppm")
    assert finished_rows().sum() * load("p.png").shape[1] == 24 * 80
    assert_shows("whole.ppm", 1)


def test_an_animation_ends_on_its_last_frame():
    for _ in ("rendered", "skipped"):
        run(SHOWPIECE, "--resolution", "90x50", "--turntable", 4, "-o", "f#.png", "--resume",
            "--preview", "p.png", ranks=3)
        assert numpy.array_equal(load("p.png")[..., :3], load("f4.png"))


@pytest.mark.parametrize("words, cause", [
    ([SHOWPIECE, "--preview", "p.jpg"], ".png"),
    ([SHOWPIECE, "-o", "p.png", "--preview", "p.png"], "twice"),
    ([SHOWPIECE, "--turntable", 3, "-o", "p#.png", "--preview", "./p2.png"], "twice"),
    ([SHOWPIECE, "--preview", "absent/p.png"], "cannot write"),
    ([SHOWPIECE, "-o", "-", "--preview", "p.png"], "-o -"),
    (["a.exr.checkpoint", "--resume"], "is a checkpoint"),
    (["absent.checkpoint", "--preview", "p.png"], "absent.checkpoint"),
    (["--checkpoint", SHOWPIECE, "--preview", "p.png"], "no checkpoint"),
])
def test_bad_usage_is_refused(words, cause):
    assert cause in run(*words, status=2).stderr
    assert files_here() == []
