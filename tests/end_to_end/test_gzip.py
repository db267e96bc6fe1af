"""Scenes that are compressed with gzip."""

import gzip
import shutil
from pathlib import Path

import pytest

from harness import ROOT, SCENES, files_here, run, timings, write

ROOM = (SCENES / "room.rt").read_bytes()


def pack(name, contents):
    Path(name).write_bytes(gzip.compress(contents))
    return name


@pytest.mark.parametrize("extension", ["rt", "dat", "sff", "nff", "h"])
def test_every_format_gives_the_same_render(extension):
    shutil.copytree(ROOT / "tests/released/0.1.0", ".", dirs_exist_ok=True)
    plain = Path(f"scene.{extension}")
    packed = timings(pack(f"b.{extension}.gz", plain.read_bytes()), ranks=2)
    assert {"b.exr", "b.ppm"} < set(files_here())
    expected = timings(plain)
    for field in ("picture_checksum", "fingerprint"):
        assert packed[field] == expected[field]


def test_includes_models_and_joined_files_are_unpacked():
    model = b"v 0 0 0\nv 1 0 0\nv 0 1 0\nf 1 2 3\n"
    assert "1 shape" in run(pack("a.obj.GZ", model), "--check").stdout
    Path("part.rt.gz").write_bytes(gzip.compress(ROOM[:100]) + gzip.compress(ROOM[100:]))
    small = ("--resolution", "32x32")
    assert (timings(write("a.rt", "include part.rt.gz\n"), *small)["picture_checksum"]
            == timings(SCENES / "room.rt", *small)["picture_checksum"])


def test_an_error_has_its_line():
    assert "a.rt.gz:2:9: error:" in run(pack("a.rt.gz", b"C 0,0,0 0,0,1 70\nsp 0,0,0\n"),
                                        status=2).stderr


@pytest.mark.parametrize("damage, cause", [
    (lambda packed: packed[:-20], "cut short"),
    (lambda packed: packed[:-8] + bytes(4) + packed[-4:], "damaged"),
])
def test_a_damaged_file_is_refused(damage, cause):
    Path("a.rt.gz").write_bytes(damage(gzip.compress(ROOM)))
    assert cause in run("a.rt.gz", ranks=2, status=2).stderr


def test_a_small_file_that_unpacks_without_end_is_refused():
    Path("a.rt.gz").write_bytes(gzip.compress(b"\n" * 2**24) * 500)
    assert "limit of 100 times its size" in run("a.rt.gz", status=2).stderr
