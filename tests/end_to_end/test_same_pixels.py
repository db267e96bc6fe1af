"""No division of the work may change a single bit of the picture."""

import pytest

from harness import SCENES, SHOWPIECE, exact_bytes

SMALL = (SHOWPIECE, "--resolution", "203x131")


@pytest.mark.parametrize("ranks", [1, 2, 3, 7, 64])
def test_rank_counts(ranks):
    assert exact_bytes(*SMALL, ranks=ranks) == exact_bytes(*SMALL, "--threads", 1)


@pytest.mark.parametrize("flags", [
    "--threads 5",
    "--block-rows 1",
    "--block-rows 7 --threads 3",
    "--block-rows 1000",
    "--master-renders off",
    "--isa scalar",
])
def test_parallel_flags(flags):
    assert exact_bytes(*SMALL, *flags.split(), ranks=3) == exact_bytes(*SMALL)


@pytest.mark.parametrize("compression", ["none", "zip", "piz"])
def test_blocks_that_cut_compressed_chunks(compression):
    scene = (*SMALL, "--exr-compression", compression)
    assert exact_bytes(*scene, "--block-rows", 5, ranks=3) == exact_bytes(*scene)


def test_more_ranks_than_rows():
    scene = (SHOWPIECE, "--resolution", "40x2")
    assert exact_bytes(*scene, ranks=5) == exact_bytes(*scene)


@pytest.mark.parametrize("arguments", [
    "still-life.sff", "still-life.sff --fast 3", "lanterns.h", "star.nff", "racket-3.rt",
    "shapes.rt --renderer zbuffer", "shapes.rt --renderer raycast", "shapes.rt --renderer flat",
])
def test_every_format_and_renderer(arguments):
    name, *flags = arguments.split()
    scene = (SCENES / name, *flags, "--resolution", "101x67")
    assert exact_bytes(*scene, ranks=3) == exact_bytes(*scene, "--isa", "scalar")
