"""Writes the generated files of scenes/: a model, three images, a crowd and a molecule."""

import math
import random
from pathlib import Path

import numpy
from matplotlib.image import imsave
from numpy.typing import NDArray

Array = NDArray[numpy.float64]
SCENES = Path(__file__).resolve().parents[2] / "scenes"
PARTS = SCENES / "parts"


def unit(vectors: Array) -> Array:
    return numpy.asarray(vectors / numpy.linalg.norm(vectors, axis=-1, keepdims=True))


def write_knot(along: int = 240, around: int = 24) -> None:
    """Writes a tube around a trefoil knot."""
    t = numpy.linspace(0, 2 * math.pi, along, endpoint=False)
    spine = numpy.stack([numpy.sin(t) + 2 * numpy.sin(2 * t), 2 * numpy.cos(2 * t) - numpy.cos(t),
                         -1.2 * numpy.sin(3 * t)], axis=1)
    tangent = unit(numpy.roll(spine, -1, 0) - numpy.roll(spine, 1, 0))
    side = unit(numpy.cross(tangent, [0, 0, 1]))
    angle = numpy.linspace(0, 2 * math.pi, around, endpoint=False)[:, None]
    normals = (side[:, None] * numpy.cos(angle)
               + numpy.cross(tangent, side)[:, None] * numpy.sin(angle))
    vertices = numpy.concatenate([spine[:, None] + 0.62 * normals, normals], axis=2)
    grid = numpy.arange(along * around).reshape(along, around)
    quads = numpy.stack([numpy.roll(grid, step, (0, 1))
                         for step in ((0, 0), (0, -1), (-1, -1), (-1, 0))], axis=2).reshape(-1, 4)
    header = ["ply", "format binary_little_endian 1.0", f"element vertex {grid.size}",
              *(f"property float {name}" for name in "x y z nx ny nz".split()),
              f"element face {grid.size}", "property list ushort ushort vertex_indices",
              "end_header\n"]
    (PARTS / "knot.ply").write_bytes("\n".join(header).encode() + vertices.astype("<f4").tobytes()
                                     + numpy.insert(quads, 0, 4, axis=1).astype("<u2").tobytes())


def noise(seed: int, roughness: float, side: int = 512) -> Array:
    """Returns tileable noise with a power-law spectrum and a standard deviation of 1."""
    frequency = numpy.hypot(*numpy.meshgrid(*[numpy.fft.fftfreq(side, 1 / side)] * 2))
    white = numpy.fft.fft2(numpy.random.RandomState(seed).normal(size=(side, side)))
    field = numpy.fft.ifft2(white * (frequency > 0) / (2 + frequency) ** (3 - roughness)).real
    return numpy.asarray(field / field.std())


def save_ramp(name: str, fraction: Array, low: list[float], high: list[float]) -> None:
    pixels = numpy.array(low) + fraction.clip(0, 1)[..., None] * numpy.subtract(high, low)
    imsave(PARTS / name, pixels, pil_kwargs={"quality": 90} if name.endswith("jpg") else {})


def write_images() -> None:
    across = numpy.linspace(0, 2 * math.pi, 512, endpoint=False)
    grain = (14 * across / (2 * math.pi) + 0.45 * noise(1, 0)) % 1
    save_ramp("wood.jpg", 0.7 * grain ** 2 + 0.06 * noise(2, 2.5) + 0.1,
              [0.62, 0.42, 0.24], [0.3, 0.16, 0.08])
    veins = abs(numpy.sin(across[:, None] + across + 1.1 * noise(3, 0.9))) ** 0.35
    save_ramp("marble.jpg", veins, [0.02, 0.16, 0.2], [0.93, 0.95, 0.92])
    x, y = numpy.meshgrid(*[numpy.linspace(-1, 1, 64)] * 2)
    save_ramp("dimple.png", (x * x + y * y) / 0.8, [0, 0, 0], [1, 1, 1])


def write_crowd() -> None:
    rng = random.Random(4)
    colours = ["235,235,230"] * 5 + ["225,70,45", "245,180,50", "40,120,170"]
    lines = [f"mesh knot.ply {x * 1.3 + z % 2 * 0.65:.2f},0,{z * 1.3:.1f} "
             f"0,{rng.randint(-50, 50)},0 {rng.choice(colours)} fit=1 material=glaze\n"
             for z in range(25) for x in range(-20, 20)]
    (PARTS / "crowd.rt").write_text("".join(lines))


def write_helix(pairs: int = 24) -> None:
    """Writes a double helix of spheres that resembles DNA, but is not a real structure."""
    lines = []
    for pair in range(pairs):
        height = 0.34 * (pair - (pairs - 1) / 2)
        ends = [numpy.array([height, math.cos(angle), math.sin(angle)])
                for angle in (pair * 0.6, pair * 0.6 + 2.4)]
        for strand, (end, other) in enumerate((ends, ends[::-1])):
            base = "base" + "ATGC"[(pair * pair // 3 % 2) * 2 + (pair // 2 + strand) % 2]
            beads = [(end, 0.27, "sugar"), (end * 1.15 + [0.17 - 0.15 * height, 0, 0], 0.2, "link"),
                     *((end + (other - end) * t, 0.19, base) for t in (0.16, 0.3, 0.43))]
            lines += [f"Sphere Center {x:.3f} {y:.3f} {z:.3f} Rad {radius} {name}\n"
                      for (x, y, z), radius, name in beads]
    (PARTS / "helix-atoms.dat").write_text("".join(lines))


if __name__ == "__main__":
    write_knot()
    write_images()
    write_crowd()
    write_helix()
