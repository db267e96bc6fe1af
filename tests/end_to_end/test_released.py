"""Each release left its files in tests/released/. They are never edited, and must always open."""

import csv
import json
import shutil
import subprocess
from pathlib import Path

import pytest

from harness import BINARY, ROOT, read_image, run, timings
from particles import SMALL, pixels

# These are the rows in each release's checkpoint, and the flags with which its work goes on.
CHECKPOINTS = {"0.1.0": (80, ["--mip-maps", "off"]), "0.2.0": (128, [])}
RELEASES = sorted(folder.name for folder in (ROOT / "tests/released").iterdir())


@pytest.fixture(autouse=True, params=RELEASES)
def release(request, in_empty_folder):
    shutil.copytree(ROOT / "tests/released" / request.param, ".", dirs_exist_ok=True)
    return request.param


def fields(value, path=""):
    if isinstance(value, list):
        return fields(value[0], path)
    if isinstance(value, dict):
        return set().union(*(fields(each, f"{path}.{name}") for name, each in value.items()))
    return {path}


@pytest.mark.parametrize("extension", ["rt", "dat", "sff", "nff", "h"])
def test_its_scenes_read_without_a_warning(extension):
    assert run(f"scene.{extension}", "--check", "--strict").stderr == ""


def test_its_checkpoint_resumes_to_the_current_picture(release):
    rows, flags = CHECKPOINTS[release]
    report = timings("scene.rt", "-o", "a.exr", "-o", "a.png", "--resume", ranks=2)
    assert report["resumed_pixels"] == 24 * rows
    run("scene.rt", "-o", "b.exr", "-o", "b.png", *flags)
    for kind in ("exr", "png"):
        gaps = abs(read_image(f"a.{kind}") - read_image(f"b.{kind}")).max(axis=2)
        # A sphere mirrors checks on the horizon. In 0.1.0 too, moving the eye by a float's last
        # digit flips up to four pixels there, by up to 0.07.
        assert (gaps >= 0.01).sum() <= 2 and gaps.max() < 0.07


@pytest.mark.parametrize("release", RELEASES[1:], indirect=True)
def test_its_finished_frames_are_known_by_their_stamps(release):
    printed = run("scene.dat", "--turntable", 4, "-o", "f#.exr", "-o", "f#.png", "--resume").stdout
    assert "skipping 2 finished frames" in printed and "note" not in printed


@pytest.mark.parametrize("release", RELEASES[1:], indirect=True)
def test_its_packed_file_gives_the_picture_of_its_source(release):
    looks = ("--colour-by", "c_pe", *SMALL)
    assert pixels("melt.bricks", *looks) == pixels("melt.lammpstrj", "--frame", 2, *looks)


def test_its_timings_still_make_a_study():
    subprocess.run([ROOT / "scripts/study.sh", "--program", BINARY, "--report", "runs",
                    "--out", "out"], check=True)
    assert [row["ranks"] for row in csv.DictReader(Path("out/study.csv").open())] == ["1", "2"]


def test_its_timing_fields_are_still_written():
    assert fields(json.loads(Path("runs/1.json").read_text())) <= fields(
        timings("scene.rt", "--timings", "today.csv"))
    then, today = (next(csv.reader(Path(name).open())) for name in ("timings.csv", "today.csv"))
    assert today[:len(then)] == then
