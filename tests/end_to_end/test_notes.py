"""A flag that has no effect gets a note, which names what it would need."""

import pytest

from harness import SCENES, exact_bytes, run, write
from tachyon_scenes import FOG, GLASS, ball, scene


def export(shader="Medium", body=ball()):
    """Returns a scene with no ambient light and no mirror, as with VMD's default material."""
    text = scene(body, shader).replace("Ambient 0.1", "Ambient 0").replace("320 240", "40 30")
    return text.replace("Specular 0.3", "Specular 0")


def notes(*arguments):
    done = run(*arguments, "--strict")
    assert done.stderr == ""
    return [line for line in done.stdout.splitlines() if "has no effect" in line]


@pytest.mark.parametrize("flags, needs", [
    ("--ao-samples 8", ["--shadows on", "--sky-light"]),
    ("--shadows on --ao-samples 8", ["--sky-light"]),
    ("--sky-light 0.8", ["--shadows on"]),
    ("--sky-light 0.8 --renderer raycast", ["brighten", "raycast"]),
    ("--shadows on --ao-distance 2 --sky-light 0", ["--ao-samples", "--sky-light"]),
    ("--adaptive 0.01", ["--samples"]),
    ("--seed 3", ["--samples"]),
    ("--light-samples 4", ["soft"]),
    ("--depth 3", ["reflects"]),
    ("--highlights phong", ["highlight"]),
    ("--zbuffer-sort on", ["--renderer zbuffer"]),
    ("--lights camera", ["--turntable"]),
    ("--pivot 0,0,0", ["--turntable"]),
    ("--transparency vmd", ["opacity"]),
    ("--max-surfaces 1", ["opacity"]),
    ("--planar-fog", ["no fog"]),
    ("--normal-fixup flip", ["normals"]),
    ("--renderer flat --light-scale 2", ["flat"]),
    ("-add_skylight 0.5", ["-add_skylight", "-fullshade"]),
    ("-skylight_samples 8", ["-auto_skylight"]),
    ("-rescale_lights 2", ["--light-scale"]),
    ("--bits 16 -o a.jpg -o a.png -o a.exr", ["on a.jpg:", "TIFF"]),
    ("--bits 16 -o a.exr", ["on a.exr:"]),
    ("--dpi 300 -o a.tga -o a.png", ["on a.tga:"]),
    ("-auto_skylight 0.7", ["dim the lights", "-fullshade"]),
    ("--samples 8 --antialias 2", ["--samples has", "--antialias"]),
    ("-format PNG --output a.tif", ["-format has"]),
    ("--gamma 2.2 -o a.exr", ["a.exr"]),
    ("--exr-type float -o a.png", ["EXR"]),
])
def test_the_note_names_what_is_missing(flags, needs):
    note, = notes(write("a.dat", export()), *flags.split())
    assert all(each in note for each in needs)


@pytest.mark.parametrize("text, before, flags", [
    (export(), "--shadows on --sky-light 0.8", "--ao-samples 3"),
    (export("Full"), "", "--sky-light 0.8"),
    (export("Full", GLASS), "", "--transparency both"),
    (export("Full", GLASS), "", "--max-surfaces 1"),
    (export("Full", GLASS), "", "--highlights phong"),
    (export(body=FOG.format("Exp")), "", "--planar-fog"),
    (export(), "--samples 4", "--seed 3"),
], ids=lambda value: value if value.startswith("-") else "")
def test_a_flag_that_works_gets_none(text, before, flags):
    words = (write("a.dat", text), *before.split())
    assert notes(*words, *flags.split()) == []
    assert exact_bytes(*words) != exact_bytes(*words, *flags.split())


def test_a_format_without_alpha_and_a_printf_pattern_get_one():
    said = run(write("a.dat", export()), "--alpha", "--turntable", 1, "-o", "%d.jpg").stdout
    assert "background black in %d.jpg" in said and "#### stands for" in said


def test_a_set_line_gets_one_too_and_quiet_shows_it():
    write("a.rt", (SCENES / "room.rt").read_text() + "set ao-distance 2\n")
    assert "--ao-distance has no effect" in run("a.rt", "--check", "--strict", "-q").stderr


@pytest.mark.parametrize("path", [path for path in sorted(SCENES.iterdir()) if path.is_file()],
                         ids=lambda path: path.name)
def test_shipped_scenes_get_none(path):
    assert notes(path, "--check") == []
