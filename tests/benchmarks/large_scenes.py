"""Generates the files of scenes with millions of shapes, piece by piece."""

import math
from typing import Iterator

import numpy
from numpy.random import Generator, default_rng

from text_columns import Array, integers, joined, text, vectors

# A piece of this many shapes stays in the processor's cache while it is formatted.
PIECE = 8000
RT_COLOURS = numpy.array([b"204,51,51", b"51,102,255", b"204,204,204", b"255,204,51"])

# These are hydrogen, carbon, nitrogen, oxygen and sulphur, with VMD's radii and colours.
ABUNDANCES = (0.49, 0.32, 0.085, 0.1, 0.005)
RADII = (1.2, 1.7, 1.55, 1.52, 1.8)
TEXTURES = numpy.array([
    b"Texture\n  Ambient 0 Diffuse 0.65 Specular 0 Opacity 1\n"
    b"  Phong Plastic 0.5 Phong_size 40 Color %s TexFunc 0\n\n" % colour
    for colour in (b"1 1 1", b"0.25 0.75 0.75", b"0 0 1", b"1 0 0", b"1 1 0")])
VMD_HEADER = b"""Begin_Scene
Resolution 512 512
Shader_Mode Full
  Trans_VMD
  Fog_VMD
  Ambient_Occlusion
    Ambient_Color 0.8 0.8 0.8
    Rescale_Direct 0.3
    Samples 12
End_Shader_Mode
Camera
  Zoom 1.30254
  Aspectratio 1
  Antialiasing 12
  Raydepth 50
  Center  0 0 -3.2
  Viewdir -0 -0 3.2
  Updir   0 1 -0
End_Camera
Directional_Light Direction 0.1 -0.1 1 Color 1 1 1
Directional_Light Direction -1 -2 0.5 Color 1 1 1

Background 1 1 1
"""


def pieces(count: int) -> Iterator[Array]:
    return (numpy.arange(first, min(first + PIECE, count)) for first in range(0, count, PIECE))


def unit(directions: Array) -> Array:
    return numpy.asarray(directions / numpy.linalg.norm(directions, axis=-1, keepdims=True))


def directions(rng: Generator, count: int) -> Array:
    return unit(rng.normal(size=(count, 3)))


def points_in_ball(rng: Generator, count: int) -> Array:
    return numpy.asarray(directions(rng, count) * numpy.cbrt(rng.random((count, 1))))


def rt_header(reach: float) -> bytes:
    """Frames and lights what lies within `reach` of the origin along each axis."""
    return (f"A 0.2 255,255,255\nbg 51,102,153\n"
            f"c {1.4 * reach:g},{1.8 * reach:g},{-3.4 * reach:g} -1.4,-1.9,3.4 50\n"
            "dl 4,6,-5 0.45\ndl -5,2,-4 0.45\n").encode()


def lattice(count: int, keyword: bytes, size: bytes, turned: bool) -> Iterator[bytes]:
    rng = default_rng(4)
    side = math.ceil(count ** (1 / 3))
    yield rt_header(side / 2)
    for numbers in pieces(count):
        cells = numpy.array(numpy.unravel_index(numbers, (side, side, side))).T
        centres = cells - side / 2 + rng.uniform(0.35, 0.65, cells.shape)
        place = vectors(centres, b",")
        if turned:
            place = joined(place, b" ", vectors(directions(rng, len(numbers)), b","))
        yield text(keyword + b" ", place, b" %s " % size, rng.choice(RT_COLOURS, len(numbers)),
                   b"\n")


def spheres(count: int) -> Iterator[bytes]:
    """A .rt file of spheres on a jittered lattice."""
    return lattice(count, b"sp", b"0.8", turned=False)


def cubes(count: int) -> Iterator[bytes]:
    """A .rt file of cubes on a jittered lattice, each turned its own way."""
    return lattice(count, b"cu", b"0.6", turned=True)


def vmd_spheres(centres: Array, elements: Array, scale: float) -> bytes:
    radii = numpy.array([b"%g" % (radius * scale) for radius in RADII])
    return text(b"Sphere \n  Center ", vectors(centres, b" "), b" \n   Rad ", radii[elements],
                b" \n", TEXTURES[elements])


def atoms(count: int) -> Iterator[bytes]:
    """VMD's export of atoms in globules of 2,000 that form a shell, as a virus's coat does."""
    rng = default_rng(3)
    globules = math.ceil(count / 2000)
    scale = 1 / (11 * math.sqrt(globules))
    yield VMD_HEADER
    for numbers in pieces(count):
        globule = numbers // 2000
        # 2.399963 is the golden angle, which spreads the globules evenly.
        height, angle = 1 - (2 * globule + 1) / globules, globule * 2.399963
        ring = numpy.sqrt(1 - height * height)
        centres = numpy.stack([ring * numpy.cos(angle), height, ring * numpy.sin(angle)], axis=1)
        yield vmd_spheres(centres + 19 * scale * points_in_ball(rng, len(numbers)),
                          rng.choice(len(RADII), len(numbers), p=ABUNDANCES), scale)
    yield b"End_Scene \n"


def balls_and_sticks(count: int) -> Iterator[bytes]:
    """VMD's export of chains of 500 atoms that wander within a ball. The sticks come last."""
    scale = 1 / (1.6 * count ** (1 / 3))

    def bonds() -> Iterator[tuple[Array, Array, Array]]:
        rng = default_rng(5)
        for numbers in pieces(count // 2):
            steps = 1.5 * scale * directions(rng, PIECE).reshape(-1, 500, 3)
            chains = points_in_ball(rng, len(steps))[:, None] + steps.cumsum(axis=1)
            starts, ends = (each.reshape(-1, 3)[:len(numbers)] for each in (chains - steps, chains))
            yield starts, ends, rng.choice(len(RADII), len(numbers), p=ABUNDANCES)

    yield VMD_HEADER
    for starts, _, elements in bonds():
        yield vmd_spheres(starts, elements, scale / 3)
    for starts, ends, elements in bonds():
        yield text(b"FCylinder\n  Base ", vectors(starts, b" "), b"\n  Apex ", vectors(ends, b" "),
                   b"\n  Rad %g\n" % (0.2 * scale), TEXTURES[elements])
    yield b"End_Scene \n"


def torus_points(around: Array, across: Array) -> Array:
    tube = (0.4 + 0.04 * numpy.sin(9 * around) * numpy.cos(7 * across)
            + 0.006 * numpy.sin(61 * around + 23 * across))
    ring = 1 + tube * numpy.cos(across)
    return numpy.stack([ring * numpy.cos(around), tube * numpy.sin(across),
                        ring * numpy.sin(around)], axis=1)


def torus(triangles: int, binary: bool) -> Iterator[bytes]:
    columns = math.ceil(math.sqrt(triangles / 5))
    rows = math.ceil(triangles / 2 / columns)
    vertices = rows * columns
    properties = ["x", "y", "z", "nx", "ny", "nz"] if binary else ["x", "y", "z"]
    yield "\n".join(["ply", f"format {'binary_little_endian' if binary else 'ascii'} 1.0",
                     f"element vertex {vertices}",
                     *(f"property float {name}" for name in properties),
                     f"element face {2 * vertices}", "property list uchar int vertex_indices",
                     "end_header\n"]).encode()
    for numbers in pieces(vertices):
        around, across = numbers // columns * math.tau / rows, numbers * math.tau / columns
        points = torus_points(around, across)
        if binary:
            normals = unit(numpy.cross(torus_points(around, across + 1e-6) - points,
                                       torus_points(around + 1e-6, across) - points))
            yield numpy.hstack([points, normals]).astype("<f4").tobytes()
        else:
            yield text(vectors(points, b" "), b"\n")
    for a in pieces(vertices):
        b = a - a % columns + (a + 1) % columns
        c, d = (b + columns) % vertices, (a + columns) % vertices
        corners = numpy.stack([a, b, c, a, c, d], axis=1).reshape(-1, 3)
        if binary:
            yield numpy.insert(corners.astype("<i4").view(numpy.uint8), 0, 3, axis=1).tobytes()
        else:
            first, second, third = map(integers, corners.T)
            yield text(b"3 ", first, b" ", second, b" ", third, b"\n")


def binary_mesh(triangles: int) -> Iterator[bytes]:
    """A binary PLY file of a rippled torus, with normals."""
    return torus(triangles, binary=True)


def text_mesh(triangles: int) -> Iterator[bytes]:
    """The same torus as text and without normals, as scans often come."""
    return torus(triangles, binary=False)


def showing_model(name: str) -> Iterator[bytes]:
    """A .rt file that frames and lights one of the meshes."""
    yield rt_header(0.8) + f"mesh {name} 0,0,0 0,0,0 1 204,204,204 specular=0.3\n".encode()


SUFFIXES = {spheres: ".rt", cubes: ".rt", atoms: ".dat", balls_and_sticks: ".dat",
            binary_mesh: ".ply", text_mesh: ".ply"}
