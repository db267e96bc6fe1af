"""The scenes that the benchmark generates."""

import math
import random
from typing import Callable

from scene_files import Material, Point, Scene

PALE = Material((0.8, 0.8, 0.8))
COLOURS = [(0.8, 0.2, 0.2), (0.2, 0.4, 1), (0.8, 0.8, 0.8), (1, 0.8, 0.2)]


def moved(point: Point, direction: Point, distance: float) -> Point:
    scale = distance / math.hypot(*direction)
    return [p + d * scale for p, d in zip(point, direction)]


def room() -> Scene:
    scene = Scene((0, 2.2, -5.8), (0, 1.5, 0), 75, [(-1.5, 4.3, -2), (2.5, 4, -4)])
    scene.planes = [((0, 0, 0), (0, 1, 0), PALE), ((0, 5, 0), (0, -1, 0), PALE),
                    ((0, 0, 4), (0, 0, -1), PALE), ((-4, 0, 0), (1, 0, 0), Material(COLOURS[0])),
                    ((4, 0, 0), (-1, 0, 0), Material(COLOURS[1]))]
    scene.spheres = [((-1.7, 1, 1.2), 1, Material(COLOURS[1], 0.4, 0.5)),
                     ((1.6, 2, 1.5), 0.7, Material(COLOURS[3], 0, 0.5))]
    scene.rods = [((1.6, 0, 1.5), (1.6, 1.6, 1.5), 0.5, PALE),
                  ((-0.6, 0.35, -1.4), (1, 0.35, -0.4), 0.35, Material(COLOURS[0]))]
    return scene


def baubles() -> Scene:
    """Mirror balls on a spiral, which scatter the rays."""
    scene = Scene((0, 7, -13), (0, 2, 0), 45, [(9, 14, -6), (-8, 12, -9), (0, 15, 8)])
    scene.planes = [((0, 0, 0), (0, 1, 0), PALE)]
    for number in range(5000):
        # 2.399963 is the golden angle, which spreads the points evenly.
        angle, along = number * 2.399963, math.sqrt(number / 5000)
        centre = (5 * along * math.cos(angle), 6 - 5.8 * along, 5 * along * math.sin(angle))
        scene.spheres.append((centre, 0.075, Material(COLOURS[number % 4], 0.4, 0.5)))
    return scene


def molecule(shapes: int) -> Scene:
    """Chains of atoms and bonds that wander within a ball."""
    rng = random.Random(1)
    radius = 1.6 * shapes ** (1 / 3)
    scene = Scene((0, 0, -3.2 * radius), (0, 0, 0), 40,
                  [(4 * radius, 4 * radius, -5 * radius), (-3 * radius, 0, -5 * radius)])
    atom: Point = (radius, 0, 0)
    while len(scene.spheres) + len(scene.rods) < shapes:
        if len(scene.spheres) % 500 == 0:
            material = Material(rng.choice(COLOURS), 0, 0.3)
            direction = [rng.gauss(0, 1) for _ in range(3)]
            atom = moved((0, 0, 0), direction, radius * rng.random() ** (1 / 3))
        following = moved(atom, [rng.gauss(0, 1) for _ in range(3)], 1.5)
        scene.spheres.append((atom, 0.5, material))
        scene.rods.append((atom, following, 0.2, material))
        atom = following
    return scene


def terrain(triangles: int) -> Scene:
    cells = math.ceil(math.sqrt(triangles / 2))

    def ground(column: int, row: int) -> Point:
        x, z = 20 * column / cells - 10, 20 * row / cells - 10
        waves = (math.sin(2 ** n * 0.5 * x + n) * math.cos(2 ** n * 0.4 * z + 2 * n + x) / 2.2 ** n
                 for n in range(7))
        return (x, sum(waves), z)

    scene = Scene((0, 9, -14), (0, -1, -1), 50, [(30, 14, -10), (-10, 30, -20)])
    grass = Material((0.4, 0.6, 0.2))
    grid = [[ground(column, row) for column in range(cells + 1)] for row in range(cells + 1)]
    for near, far in zip(grid, grid[1:]):
        for a, b, c, d in zip(near, near[1:], far[1:], far):
            scene.triangles += [(a, b, c, grass), (a, c, d, grass)]
    return scene


def cloud(spheres: int) -> Scene:
    """Random spheres that fill a twentieth of a cube."""
    rng = random.Random(2)
    scene = Scene((1, 1.5, -3), (0, 0, 0), 50, [(4, 6, -5), (-5, 2, -4)])
    materials = [Material(colour, 0, 0.3) for colour in COLOURS]
    radius = 0.46 / spheres ** (1 / 3)
    scene.spheres = [([rng.uniform(-1, 1) for _ in range(3)], radius, materials[number % 4])
                     for number in range(spheres)]
    return scene


def rods_in_cloud(rods: int, spheres: int) -> Scene:
    """Thin rods that cross a cloud of spheres along its diagonals."""
    rng = random.Random(6)
    scene = cloud(spheres)
    del scene.lights[1:]
    for _ in range(rods):
        corner = [rng.choice((-1, 1)) for _ in range(3)]
        start, end = ([way * sign * rng.uniform(0.3, 1) for sign in corner] for way in (-1, 1))
        scene.rods.append((start, end, 0.002, PALE))
    return scene


def pipe(triangles: int) -> Scene:
    """A tube along a cube's diagonal, whose triangles run its whole length, as in CAD models."""
    facets = triangles // 2

    def rim(end: int, facet: int) -> Point:
        angle = math.tau * facet / facets
        # Three cosines a third of a turn apart trace a circle around the diagonal.
        return [end + 0.2 * math.cos(angle + axis * math.tau / 3) for axis in range(3)]

    scene = Scene((2, 1.5, -4), (0, 0, 0), 50, [(4, 6, -5), (-5, 2, -4)])
    for facet in range(facets):
        a, b, c, d = rim(-1, facet), rim(-1, facet + 1), rim(1, facet + 1), rim(1, facet)
        scene.triangles += [(a, b, c, PALE), (a, c, d, PALE)]
    return scene


def needles(count: int) -> Scene:
    """Thin rods between random points of a cube."""
    rng = random.Random(7)
    scene = Scene((1, 1.5, -3), (0, 0, 0), 50, [(4, 6, -5), (-5, 2, -4)])
    for number in range(count):
        start, end = ([rng.uniform(-1, 1) for _ in range(3)] for _ in range(2))
        scene.rods.append((start, end, 0.001, Material(COLOURS[number % 4])))
    return scene


# Each of these scenes comes with its generator's arguments.
FOR_PEERS: dict[Callable[..., Scene], tuple[int, ...]] = {
    room: (), baubles: (), molecule: (1_000_000,), terrain: (1_000_000,)}
CLOUD_SIZES = (10, 100, 1000, 10_000, 100_000, 1_000_000)
