"""Generates simulations' files, one plane of a jittered cubic lattice at a time."""

from typing import Iterator

import numpy
from numpy.random import default_rng

from text_columns import Array, integers, text, vectors

JITTER = 0.08
# The foam is a thickened gyroid that repeats this often across the lattice.
FOAM_PERIODS = 4
FOAM_THICKNESS = 0.45


def planes(side: int, is_foam: bool) -> Iterator[Array]:
    rng = default_rng(side)
    y, x = (grid.ravel() for grid in numpy.mgrid[:side, :side].astype("f4"))
    angle = 2 * numpy.pi * FOAM_PERIODS / side
    for z in range(side):
        points = numpy.stack([x, y, numpy.full_like(x, z)], axis=1)
        if is_foam:
            sines, cosines = numpy.sin(angle * points), numpy.cos(angle * points)
            level = (sines * numpy.roll(cosines, -1, axis=1)).sum(axis=1)
            points = points[abs(level) < FOAM_THICKNESS]
        yield points + (2 * JITTER * rng.random(points.shape, "f4") - JITTER)


def cloud(side: int, is_foam: bool = False) -> Iterator[bytes]:
    count = sum(map(len, planes(side, True))) if is_foam else side ** 3
    yield (f"ply\nformat binary_little_endian 1.0\nelement vertex {count}\n"
           "property float x\nproperty float y\nproperty float z\nend_header\n").encode()
    for points in planes(side, is_foam):
        yield points.astype("<f4").tobytes()


def dump(side: int) -> Iterator[bytes]:
    yield (f"ITEM: TIMESTEP\n0\nITEM: NUMBER OF ATOMS\n{side ** 3}\nITEM: BOX BOUNDS pp pp pp\n"
           + f"-0.5 {side - 0.5}\n" * 3 + "ITEM: ATOMS id type x y z\n").encode()
    for z, points in enumerate(planes(side, False)):
        ids = numpy.arange(len(points)) + z * len(points) + 1
        yield text(integers(ids), b" ", integers(ids % 2 + 1), b" ",
                   vectors(points.astype(float), b" "), b"\n")


def xyz(side: int) -> Iterator[bytes]:
    yield f"{side ** 3}\n\n".encode()
    for points in planes(side, False):
        yield text(b"Cu ", vectors(2.5 * points.astype(float), b" "), b"\n")
