"""Writes particle files, and reads packed ones as docs/packed-files.md describes them."""

import json
import struct
from pathlib import Path

import numpy

from harness import run

SMALL = ("--resolution", "96x54", "--samples", "2")
SIDE = ("--resolution", "160x120", "--samples", "2")


def read_packed(path):
    """Returns the description, and each column's values."""
    data = Path(path).read_bytes()
    magic, version, length, _ = struct.unpack("<16sIIQ", data[:32])
    assert (magic, version) == (b"mpitrace bricks\n", 1)
    header = json.loads(data[32:32 + length])
    width = len(header["columns"])
    rows = numpy.frombuffer(data, "<u4", offset=32 + length + header["bricks"] * (16 + 16 * width))
    columns = {}
    for column, values in zip(header["columns"], rows.reshape(header["particles"], width).T):
        labels = dict(column["labels"])
        columns[column["name"]] = {
            "real": lambda: values.view("<f4").astype(float) + column["offset"],
            "integer": lambda: values.view("<i4"),
            "label": lambda: numpy.array([labels[value] for value in values]),
        }[column["kind"]]()
    return header, columns


def atoms_of(*arguments):
    """Returns the description and the columns of the frame that the arguments name."""
    run(*arguments, "--keep", "all", "--pack", "atoms.bricks")
    return read_packed("atoms.bricks")


def positions_in(columns):
    return numpy.stack([columns[axis] for axis in "xyz"], axis=1)


def lattice(side, seed=1, jitter=0.1):
    points = numpy.mgrid[:side, :side, :side].reshape(3, -1).T.astype(float)
    return points + numpy.random.default_rng(seed).uniform(-jitter, jitter, points.shape)


def foam(side):
    points = lattice(side)
    angles = points * 4 * numpy.pi / side
    return points[abs((numpy.sin(angles) * numpy.roll(numpy.cos(angles), 1, 1)).sum(1)) < 0.5]


def dump_frame(points, step=0, **columns):
    """Returns a frame of a LAMMPS dump, with two types unless `columns` has its own."""
    ids = numpy.arange(len(points)) + 1
    columns = {"id": ids, "type": ids % 2 + 1, **dict(zip("xyz", numpy.round(points, 4).T)),
               **columns}
    words = [map(str, numpy.asarray(each).tolist()) for each in columns.values()]
    lines = map(" ".join, zip(*words))
    return (f"ITEM: TIMESTEP\n{step}\nITEM: NUMBER OF ATOMS\n{len(points)}\n"
            "ITEM: BOX BOUNDS pp pp pp\n" + "-1 9\n" * 3 + f"ITEM: ATOMS {' '.join(columns)}\n"
            + "".join(line + "\n" for line in lines))


def melting(frames, side=5):
    """Returns the frames of a crystal that expands and heats up."""
    return [dump_frame(lattice(side, frame, 0.03 * frame) * (1 + frame / 20), frame,
                       c_pe=numpy.arange(side ** 3) % 7 + frame) for frame in range(1, frames + 1)]


def write_ply(path, points, form="binary_little_endian", position="f4", **columns):
    names = {"f4": "float", "f8": "double", "u1": "uchar", "i4": "int"}
    order = ">" if form == "binary_big_endian" else "<"
    columns = {**dict(zip("xyz", points.astype(position).T)), **columns}
    rows = numpy.rec.fromarrays(columns.values(), [
        (name, order + values.dtype.str[1:]) for name, values in columns.items()])
    header = (f"ply\nformat {form} 1.0\nelement vertex {len(points)}\n"
              + "".join(f"property {names[values.dtype.str[1:]]} {name}\n"
                        for name, values in columns.items()) + "end_header\n")
    text = "".join(" ".join(map(str, row)) + "\n" for row in rows) if form == "ascii" else ""
    Path(path).write_bytes(header.encode() + (text.encode() or rows.tobytes()))
    return path


def pixels(*arguments, ranks=0):
    """Returns the checksum of a picture's floats, with all its channels."""
    run(*arguments, "-o", "exact.exr", "--exr-type", "float", "--aov", "depth,normal,id",
        "--timings", "exact.json", ranks=ranks)
    return json.loads(Path("exact.json").read_text())["picture_checksum"]
