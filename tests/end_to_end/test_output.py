"""Image files and timings files: their names, their contents, and failures to write them."""

import csv
import resource
from pathlib import Path

import numpy
import pytest

from harness import (SCENES, SHOWPIECE, files_here, parse_ap, read_image, read_levels, run,
                     timings, write)
from jobs import fail_on_a_small_disk

SMALL = (SHOWPIECE, "--resolution", "97x75")


def test_default_names_follow_the_scene():
    run(*SMALL, ranks=2)
    assert files_here() == ["showpiece.exr", "showpiece.ppm"]


@pytest.mark.parametrize("gamma", [1, 2.2])
def test_all_formats_hold_the_same_picture(gamma):
    run(*SMALL, "--gamma", gamma, "--exr-type", "float",
        "-o", "a.exr", "-o", "a.ppm", "-o", "a.png", "-o", "a.ap", ranks=3)
    exact = read_image("a.exr")
    assert exact.shape == (75, 97, 3) and exact.max() > 1
    assert abs(read_levels("a.ppm") - exact.clip(0, 1) ** (1 / gamma) * 255).max() <= 0.501
    assert (read_levels("a.png") == read_levels("a.ppm")).all()
    assert (parse_ap(Path("a.ap").read_text()) == numpy.trunc(exact * 255)).all()


@pytest.mark.parametrize("compression", ["none", "zips", "zip", "piz"])
def test_exr_compression_loses_nothing(compression):
    run(*SMALL, "--exr-type", "float", "--exr-compression", "none", "-o", "plain.exr")
    run(*SMALL, "--exr-type", "float", "--exr-compression", compression, "-o", "float.exr")
    run(*SMALL, "--exr-compression", compression, "-o", "half.exr")
    assert (read_image("float.exr") == read_image("plain.exr")).all()
    assert (read_image("half.exr") == read_image("plain.exr").astype(numpy.float16)).all()


def test_ap_on_standard_output_is_not_clamped():
    done = run(SCENES / "lanterns.h", "--resolution", "64x64", "-o", "-", ranks=2)
    assert parse_ap(done.stdout).max() == int(1.3 * 255)


def test_no_report_runs_into_the_picture_under_open_mpi_5(monkeypatch):
    job = (SCENES / "lanterns.h", "--resolution", "8x8", "-o", "-")
    usual = run(*job)
    monkeypatch.setenv("PRTE_LAUNCHED", "1")
    done = run(*job)
    assert done.stdout == usual.stdout and "Mrays" in usual.stderr
    assert done.stderr.startswith("note: no report") and done.stderr.count("\n") == 1


def test_each_camera_gets_its_own_files():
    run(*SMALL, "--camera", "all", "-o", "all.png", ranks=2)
    run(*SMALL, "--camera", 2, "-o", "second.png")
    assert files_here() == ["all-cam1.png", "all-cam2.png", "second.png"]
    assert (read_image("all-cam2.png") == read_image("second.png")).all()
    assert (read_image("all-cam1.png") != read_image("second.png")).any()


@pytest.mark.parametrize("flag, path", [("-o", "absent/a.ppm"), ("--timings", "absent/a.json")])
def test_an_unwritable_path_is_refused_before_the_render(flag, path):
    done = run(SHOWPIECE, "--resolution", "60000x60000", flag, path, ranks=2, status=2)
    assert done.stderr.count(f"cannot write {path}") == 1
    assert files_here() == []


@pytest.mark.parametrize("name", ["a.ppm", "a.exr", "a.png", "a.bmp", "a.jpg", "a.tif"])
def test_a_failed_write_leaves_the_older_file(name):
    write(name, "older")
    assert f"cannot write {name}" in fail_on_a_small_disk(
        100_000, SHOWPIECE, "--resolution", "2400x1600", "--renderer", "raycast", "-o", name)
    assert files_here() == [name] and Path(name).read_text() == "older"


def test_timings_account_for_every_pixel_and_ray():
    report = timings(*SMALL, "--master-renders", "off", "--timings", "t.csv", ranks=4)
    ranks, rays = report["ranks"], report["rays"]
    assert report["schema"] == 1
    assert {"parse_s", "broadcast_s", "build_s", "trace_s", "write_s"} <= set(report["phases"])
    assert [rank["pixels"] > 0 for rank in ranks] == [False, True, True, True]
    assert sum(rank["pixels"] for rank in ranks) == rays["eye"] == 97 * 75
    assert sum(rank["rays"] for rank in ranks) == sum(rays.values()) - rays["eye_hits"]
    rows = list(csv.DictReader(Path("t.csv").open()))
    assert [int(row["rays"]) for row in rows] == [rank["rays"] for rank in ranks]
    assert (rows[0]["complete"], rows[0]["picture_checksum"]) == ("true",
                                                                  report["picture_checksum"])


def test_a_scenes_name_stays_text_in_reports():
    name = write('=a,"b".rt', (SCENES / "racket-1.rt").read_text())
    assert timings(name, "--timings", "t.csv")["scene"] == name
    assert next(csv.DictReader(Path("t.csv").open()))["scene"] == "'" + name


def test_a_tall_exr_takes_no_fresh_pages_for_each_scanline():
    before = resource.getrusage(resource.RUSAGE_CHILDREN).ru_minflt
    run(SCENES / "room.rt", "--resolution", "1x65536", "-o", "a.exr", "--threads", 2)
    assert resource.getrusage(resource.RUSAGE_CHILDREN).ru_minflt - before < 65536
