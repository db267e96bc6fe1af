"""Public scenes against pictures and counts from other programs."""

import re

import pytest

from harness import CORPUS, fraction_within, needs_corpus, parse_ap, read_levels, run, timings

pytestmark = needs_corpus


def rt_files(folder):
    scenes = sorted((CORPUS / "rt" / folder).glob("*.rt"))
    return pytest.mark.parametrize("scene", scenes, ids=[scene.stem for scene in scenes])


def error_lines(done):
    return [int(line) for line in re.findall(r"\.rt:(\d+):\d+: error: \w", done.stderr)]


@rt_files("valid")
def test_valid_scenes_match_an_independent_tracer(scene):
    run(scene, "--resolution", "160x90", "-o", "out.ppm")
    expected = CORPUS / "rt" / "expected" / f"{scene.stem}.png"
    assert read_levels("out.ppm").shape == (90, 160, 3)
    if expected.exists():
        assert fraction_within(read_levels("out.ppm"), read_levels(expected), 2) >= 0.99


@rt_files("extended")
def test_scenes_with_private_extensions_render_or_name_a_line(scene):
    done = run(scene, "--resolution", "32x18", "-o", "out.ppm", status=None)
    assert done.returncode == (2 if error_lines(done) else 0), done.stderr


@pytest.mark.parametrize("name, lines", [
    ("VictorTennekes__testscenes_error", [4]),
    ("rodrigo-br__tests_invalid_2", [11, 12, 13]),
    ("rodrigo-br__tests_invalid_3", [6, 8, 14]),
])
def test_invalid_scenes_are_refused_at_their_lines(name, lines):
    assert error_lines(run(CORPUS / "rt" / "invalid" / f"{name}.rt", status=2)) == lines


@pytest.mark.parametrize("picture", ["test1.ap", "test2.generated.ap", "test3.generated.ap"])
def test_contest_scenes_match_their_pictures(picture):
    folder = CORPUS / "minray"
    ours = parse_ap(run(folder / f"{picture[:5]}.h", "-o", "-").stdout)
    gaps = abs(ours - parse_ap((folder / picture).read_text()))
    assert (gaps <= 1).mean() >= 0.998
    assert gaps.max() <= 10


# The counts are from Eric Haines' Standard Procedural Databases, for 513x513 eye rays.
@pytest.mark.parametrize("name, counts", [
    ("balls", [263169, 175095, 0, 954368]),
    ("gears", [245086, 304643, 207564, 2246955]),
    ("mount", [173125, 354769, 354769, 412922]),
    ("rings", [263169, 315236, 0, 1085002]),
    ("teapot", [161120, 225248, 0, 407656]),
    ("tetra", [49788, 0, 0, 46112]),
    ("tree", [169836, 0, 0, 1097419]),
])
def test_ray_counts_match_the_published_ones(name, counts):
    rays = timings(CORPUS / "spd" / f"{name}.nff", "--resolution", "513x513", "-o", "o.ppm")["rays"]
    ours = [rays[kind] for kind in ("eye_hits", "reflect", "refract", "shadow")]
    assert ours == pytest.approx(counts, rel=0.05 if name == "gears" else 0.01)
