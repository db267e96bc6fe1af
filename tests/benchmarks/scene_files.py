"""Writes one scene in the formats of mpitrace, Tachyon and POV-Ray."""

import math
from dataclasses import dataclass, field
from typing import Iterator, Sequence

Point = Sequence[float]
AMBIENT = 0.2
SKY = (0.2, 0.4, 0.6)


@dataclass(frozen=True)
class Material:
    colour: Point
    mirror: float = 0
    highlight: float = 0


@dataclass
class Scene:
    eye: Point
    target: Point
    degrees: float
    lights: list[Point]
    spheres: list[tuple[Point, float, Material]] = field(default_factory=list)
    # A rod is a cylinder that is open at both ends.
    rods: list[tuple[Point, Point, float, Material]] = field(default_factory=list)
    triangles: list[tuple[Point, Point, Point, Material]] = field(default_factory=list)
    planes: list[tuple[Point, Point, Material]] = field(default_factory=list)

    @property
    def view_direction(self) -> Point:
        return vector_from_to(self.eye, self.target)

    @property
    def brightness(self) -> float:
        return 0.9 / len(self.lights)

    def materials(self) -> dict[Material, str]:
        used = dict.fromkeys([each[2] for each in self.spheres] + [each[3] for each in self.rods]
                             + [each[3] for each in self.triangles]
                             + [each[2] for each in self.planes])
        return {material: f"m{number}" for number, material in enumerate(used)}


def vector_from_to(start: Point, end: Point) -> Point:
    return [b - a for a, b in zip(start, end)]


def commas(point: Point) -> str:
    return "%.7g,%.7g,%.7g" % tuple(point)


def spaces(point: Point) -> str:
    return "%.7g %.7g %.7g" % tuple(point)


def rt_lines(scene: Scene) -> Iterator[str]:
    def levels(colour: Point) -> str:
        return commas([round(255 * part) for part in colour])

    looks = {material: levels(material.colour) for material in scene.materials()}
    for material, name in scene.materials().items():
        if material.mirror or material.highlight:
            looks[material] += f" material={name}"
            yield f"material {name} reflect={material.mirror} specular={material.highlight}"
    yield f"A {AMBIENT} 255,255,255\nbg {levels(SKY)}"
    yield f"c {commas(scene.eye)} {commas(scene.view_direction)} {scene.degrees}"
    for light in scene.lights:
        yield f"l {commas(light)} {scene.brightness}"
    for centre, radius, material in scene.spheres:
        yield f"sp {commas(centre)} {2 * radius:.7g} {looks[material]}"
    for start, end, radius, material in scene.rods:
        yield (f"cy {commas(start)} {commas(vector_from_to(start, end))} {2 * radius:.7g} "
               f"{math.dist(start, end):.7g} {looks[material]}")
    for a, b, c, material in scene.triangles:
        yield f"tr {commas(a)} {commas(b)} {commas(c)} {looks[material]}"
    for point, normal, material in scene.planes:
        yield f"pl {commas(point)} {commas(normal)} {looks[material]}"


def tachyon_lines(scene: Scene) -> Iterator[str]:
    names = scene.materials()
    zoom = 0.5 / math.tan(math.radians(scene.degrees / 2))
    yield (f"BEGIN_SCENE RESOLUTION 512 512\nCAMERA ZOOM {zoom} ASPECTRATIO 1 ANTIALIASING 0 "
           f"RAYDEPTH 5 CENTER {spaces(scene.eye)} "
           f"VIEWDIR {spaces(scene.view_direction)} UPDIR 0 1 0 "
           f"END_CAMERA\nBACKGROUND {spaces(SKY)}")
    for light in scene.lights:
        yield f"LIGHT CENTER {spaces(light)} RAD 0 COLOR {spaces([scene.brightness] * 3)}"
    for material, name in names.items():
        yield (f"TEXDEF {name} AMBIENT {AMBIENT} DIFFUSE 1 SPECULAR {material.mirror} OPACITY 1 "
               f"PHONG PLASTIC {material.highlight} PHONG_SIZE 32 COLOR {spaces(material.colour)} "
               "TEXFUNC 0")
    for centre, radius, material in scene.spheres:
        yield f"SPHERE CENTER {spaces(centre)} RAD {radius:.7g} {names[material]}"
    for start, end, radius, material in scene.rods:
        yield f"FCYLINDER BASE {spaces(start)} APEX {spaces(end)} RAD {radius} {names[material]}"
    for a, b, c, material in scene.triangles:
        yield f"TRI V0 {spaces(a)} V1 {spaces(b)} V2 {spaces(c)} {names[material]}"
    for point, normal, material in scene.planes:
        yield f"PLANE CENTER {spaces(point)} NORMAL {spaces(normal)} {names[material]}"
    yield "END_SCENE"


def povray_lines(scene: Scene) -> Iterator[str]:
    looks = {material: f"texture{{{name}}}" for material, name in scene.materials().items()}
    yield "#version 3.1;\nglobal_settings{max_trace_level 5 adc_bailout 0}"
    yield f"background{{rgb<{commas(SKY)}>}}"
    yield (f"camera{{location<{commas(scene.eye)}> right x up y angle {scene.degrees} "
           f"look_at<{commas(scene.target)}>}}")
    for light in scene.lights:
        yield f"light_source{{<{commas(light)}> rgb {scene.brightness}}}"
    for material, name in scene.materials().items():
        yield (f"#declare {name}=texture{{pigment{{rgb<{commas(material.colour)}>}} "
               f"finish{{ambient {AMBIENT} diffuse 1 reflection {material.mirror} "
               f"phong {material.highlight} phong_size 32}}}}")
    for centre, radius, material in scene.spheres:
        yield f"sphere{{<{commas(centre)}>,{radius:.7g} {looks[material]}}}"
    for start, end, radius, material in scene.rods:
        yield f"cylinder{{<{commas(start)}>,<{commas(end)}>,{radius} open {looks[material]}}}"
    # A mesh is POV-Ray's fast form for many triangles.
    for shared in {triangle[-1] for triangle in scene.triangles}:
        yield "mesh{"
        for a, b, c, material in scene.triangles:
            if material == shared:
                yield f"triangle{{<{commas(a)}>,<{commas(b)}>,<{commas(c)}>}}"
        yield looks[shared] + "}"
    for point, normal, material in scene.planes:
        yield f"plane{{<{commas(normal)}>,0 translate<{commas(point)}> {looks[material]}}}"


WRITERS = {".rt": rt_lines, ".dat": tachyon_lines, ".pov": povray_lines}
