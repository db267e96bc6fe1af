"""Generates the scenes of the race with OSPRay and Embree, as a .rt file and as raw arrays."""

import math
from dataclasses import dataclass, field
from pathlib import Path
from typing import Iterator

import numpy
from numpy.random import default_rng

from large_scenes import RT_COLOURS, directions, pieces, points_in_ball, unit
from scene_folder import write
from text_columns import Array, decimals, text, vectors

LIGHTS = unit(numpy.array([(4, 6, -5), (-5, 2, -4)]))
LIGHT_STRENGTH, AMBIENT, DEGREES = 0.35, 0.3, 40
BACKGROUND, MESH_COLOUR = (51, 102, 153), (204, 204, 204)


def no_rows(columns: int) -> Array:
    return numpy.empty((0, columns))


@dataclass
class RaceScene:
    # The camera frames the ball of this radius around the origin.
    reach: float
    # A sphere is a centre and a radius, and a stick is two of those.
    spheres: Array = field(default_factory=lambda: no_rows(4))
    sticks: Array = field(default_factory=lambda: no_rows(8))
    # A vertex is a position and a normal.
    vertices: Array = field(default_factory=lambda: no_rows(6))
    triangles: Array = field(default_factory=lambda: no_rows(3))
    opacity: float = 1
    # An instance of the triangles is a position, and degrees about x, then y, then z.
    instances: Array = field(default_factory=lambda: no_rows(6))

    def __post_init__(self) -> None:
        self.forward = unit(numpy.array([-1.4, -1.8, 3.4]))
        self.eye = -self.forward * self.reach / math.sin(math.radians(DEGREES / 2))
        rng = default_rng(0)
        self.sphere_colours = rng.integers(len(RT_COLOURS), size=len(self.spheres))
        self.stick_colours = rng.integers(len(RT_COLOURS), size=len(self.sticks))


def with_radii(centres: Array, radii: Array | float) -> Array:
    return numpy.column_stack([centres, numpy.broadcast_to(radii, len(centres))])


def protein(atoms: int = 1_000_000) -> RaceScene:
    """Atoms at a protein's density, in lumps of 2,000 that are scattered in a ball."""
    rng = default_rng(1)
    radius = 30 * (atoms / 2000) ** (1 / 3)
    lumps = radius * points_in_ball(rng, atoms // 2000)
    centres = lumps.repeat(2000, axis=0) + 18 * points_in_ball(rng, atoms)
    return RaceScene(radius + 18, with_radii(centres, rng.uniform(1.2, 1.8, atoms)))


def lattice() -> RaceScene:
    """Eight million spheres on a jittered lattice."""
    cells = numpy.indices((200, 200, 200)).reshape(3, -1).T - 100
    return RaceScene(95, with_radii(cells + default_rng(2).uniform(0.3, 0.7, cells.shape), 0.4))


def balls_and_sticks() -> RaceScene:
    """A thousand chains of 500 atoms, which wander within a ball."""
    rng = default_rng(3)
    steps = 1.5 * directions(rng, 500_000).reshape(-1, 500, 3)
    ends = 150 * points_in_ball(rng, len(steps))[:, None] + steps.cumsum(axis=1)
    starts, ends = (ends - steps).reshape(-1, 3), ends.reshape(-1, 3)
    return RaceScene(170, with_radii(starts, 0.5),
                     numpy.hstack([with_radii(starts, 0.2), with_radii(ends, 0.2)]))


def bumpy_ball(triangles: int, bumps: float, height: float) -> tuple[Array, Array]:
    """Returns the vertices and triangles of a ball of radius 1, made from a cube's six grids."""
    cells = round(math.sqrt(triangles / 12))
    steps = numpy.tan(numpy.linspace(-1, 1, cells + 1) * math.pi / 4).round(12)
    u, v = (each.ravel() for each in numpy.meshgrid(steps, steps, indexing="ij"))
    face = numpy.column_stack([u, v, numpy.ones(len(u))])
    points = numpy.vstack([numpy.roll(face * (side, 1, side), axis, axis=1)
                           for axis in range(3) for side in (1, -1)])
    grids = numpy.arange(len(points)).reshape(6, cells + 1, cells + 1)
    a, b, c, d = grids[:, :-1, :-1], grids[:, 1:, :-1], grids[:, 1:, 1:], grids[:, :-1, 1:]
    corners = numpy.stack([a, b, c, a, c, d], axis=-1).reshape(-1, 3)

    def radius(toward: Array) -> Array:
        waves = numpy.sin(bumps * unit(toward) + (1, 2, 3))
        return numpy.asarray(1 + height * waves.prod(axis=1, keepdims=True))

    positions = unit(points) * radius(points)
    slopes = numpy.hstack([radius(positions + step) - radius(positions - step)
                           for step in numpy.eye(3) * 1e-6]) / 2e-6
    return numpy.hstack([positions, unit(unit(points) - slopes)]), corners


def mesh() -> RaceScene:
    vertices, triangles = bumpy_ball(1_000_000, 12, 0.15)
    return RaceScene(1.1, vertices=vertices, triangles=triangles)


def instances() -> RaceScene:
    """A thousand turned copies of 10,000 triangles, on a jittered lattice."""
    rng = default_rng(4)
    vertices, triangles = bumpy_ball(10_000, 6, 0.25)
    cells = numpy.indices((10, 10, 10)).reshape(3, -1).T - 4.5
    places = 2.6 * (cells + rng.uniform(-0.15, 0.15, cells.shape))
    return RaceScene(20, vertices=vertices, triangles=triangles,
                     instances=numpy.hstack([places, rng.integers(360, size=cells.shape)]))


def shells() -> RaceScene:
    """Ten nested shells of 20,000 triangles, each a tenth opaque, over 100,000 atoms."""
    core = protein(100_000)
    vertices, triangles = bumpy_ball(20_000, 6, 0.03)
    radii = core.reach * numpy.linspace(1, 1.45, 10)
    return RaceScene(
        radii[-1], core.spheres, opacity=0.1,
        vertices=numpy.vstack([vertices * (radius, radius, radius, 1, 1, 1) for radius in radii]),
        triangles=numpy.vstack([triangles + shell * len(vertices) for shell in range(10)]))


def commas(values: Array | tuple[int, ...]) -> str:
    return ",".join(f"{value:.7g}" for value in values)


def rt_file(scene: RaceScene) -> Iterator[bytes]:
    lines = ["set handedness right", "set depth 64", f"A {AMBIENT} 255,255,255",
             f"bg {commas(BACKGROUND)}", f"C {commas(scene.eye)} {commas(scene.forward)} {DEGREES}",
             *(f"dl {commas(toward)} {LIGHT_STRENGTH}" for toward in LIGHTS)]
    look = f"1 {commas(MESH_COLOUR)}"
    if (opacity := scene.opacity) < 1:
        look += f" diffuse={opacity} transmit={1 - opacity} shadow={opacity}"
    if len(scene.triangles):
        lines += [f"mesh mesh.ply {commas(place[:3])} {commas(place[3:])} {look}"
                  for place in (scene.instances if len(scene.instances) else numpy.zeros((1, 6)))]
    yield "\n".join([*lines, ""]).encode()
    for some in pieces(len(scene.spheres)):
        spheres = scene.spheres[some]
        yield text(b"sp ", vectors(spheres[:, :3], b","), b" ", decimals(2 * spheres[:, 3]), b" ",
                   RT_COLOURS[scene.sphere_colours[some]], b"\n")
    for some in pieces(len(scene.sticks)):
        start, end = scene.sticks[some, :4], scene.sticks[some, 4:]
        axis = (end - start)[:, :3]
        yield text(b"cy ", vectors((start + end)[:, :3] / 2, b","), b" ", vectors(axis, b","), b" ",
                   decimals(2 * start[:, 3]), b" ", decimals(numpy.linalg.norm(axis, axis=1)), b" ",
                   RT_COLOURS[scene.stick_colours[some]], b"\n")


def ply_file(scene: RaceScene) -> Iterator[bytes]:
    yield "\n".join(["ply", "format binary_little_endian 1.0",
                     f"element vertex {len(scene.vertices)}",
                     *(f"property float {name}" for name in ("x", "y", "z", "nx", "ny", "nz")),
                     f"element face {len(scene.triangles)}",
                     "property list uchar int vertex_indices", "end_header\n"]).encode()
    yield scene.vertices.astype("<f4").tobytes()
    yield numpy.insert(scene.triangles.astype("<i4").view(numpy.uint8), 0, 3, axis=1).tobytes()


def affine_map(instance: Array) -> Array:
    """Returns the images of the three axes, and then the position."""
    axes = numpy.eye(3)
    for axis, angle in enumerate(numpy.radians(instance[3:])):
        cosine, sine = math.cos(angle), math.sin(angle)
        about_x = numpy.array([(1, 0, 0), (0, cosine, sine), (0, -sine, cosine)])
        axes = axes @ numpy.roll(about_x, axis, axis=(0, 1))
    return numpy.vstack([axes, instance[:3]])


def save(scene: RaceScene, folder: Path) -> None:
    """Writes scene.rt for mpitrace, and for the peers the arrays that race/race_scene.h reads."""
    folder.mkdir(exist_ok=True)
    floats = {
        "view": numpy.hstack([scene.eye, scene.forward, DEGREES, *LIGHTS, LIGHT_STRENGTH, AMBIENT,
                              numpy.array(BACKGROUND + MESH_COLOUR) / 255, scene.opacity]),
        "palette": numpy.array([colour.split(b",") for colour in RT_COLOURS], int) / 255,
        "spheres": scene.spheres, "sticks": scene.sticks,
        "vertices": scene.vertices[:, :3], "normals": scene.vertices[:, 3:],
        "instances": numpy.array([affine_map(each) for each in scene.instances])}
    for name, array in floats.items():
        array.astype("f4").tofile(folder / name)
    scene.triangles.astype("u4").tofile(folder / "triangles")
    scene.sphere_colours.astype("u1").tofile(folder / "sphere_colours")
    scene.stick_colours.astype("u1").tofile(folder / "stick_colours")
    write(folder / "mesh.ply", ply_file(scene))
    # This comes last, since it marks the folder as complete.
    write(folder / "scene.part", rt_file(scene))
    (folder / "scene.part").rename(folder / "scene.rt")
