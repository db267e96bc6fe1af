"""OBJ's smoothing groups, and .mtl files. Expected values follow Wavefront's specifications."""

from pathlib import Path

import numpy
import pytest
from PIL import Image

from harness import read_levels, run, write, write_image
from swatches import (AMBIENT, BLUE, FRONT, GREEN, QUAD, QUAD_WITH_MTL, QUARTERS, RED, WHITE,
                      channels_of, corners_of, middle_of, notes_on, picture, write_quarters)

# These two faces meet along x = 0, at the slopes 2 and -2.
ROOF = "v -1 -1 -2\nv 0 -1 0\nv 0 1 0\nv -1 1 -2\nv 1 -1 -2\nv 1 1 -2\nvt 0 0\nvt 1 1\n"


def painted(statements, **images):
    """Writes a square with this material, and images whose halves have the two given pixels."""
    for name, halves in images.items():
        Image.fromarray(numpy.array([halves], "u1").repeat(20, 1)).save(f"{name}.png")
    write("m.mtl", f"newmtl paint\n{statements}\n")
    return "mesh " + write("m.obj", QUAD_WITH_MTL)


@pytest.mark.parametrize("height, first, second, pairs, is_smooth", [
    (2, "s 1", "", "", True), (2, "s on", "usemtl b", "", True), (2, "", "", "", False),
    (0.2, "", "", "", True), (0.2, "s off", "", "", False), (0.2, "s 0", "", "", False),
    (0.2, "s 1", "s 2", "", False), (0.2, "s 1", "s off", "", False), (0.2, "", "s 1", "", False),
    (0.2, "s 7", "s 2\ns 7", "", True), (0.2, "s off", "", "smooth=40", True),
    (2, "s 1", "", "smooth=40", False)])
def test_smoothing_groups(height, first, second, pairs, is_smooth):
    # The faces' texture coordinates differ along the ridge.
    write("m.obj", ROOF.replace("-2", f"-{height}")
          + f"{first}\nf 1/1 2/1 3/1 4/1\n{second}\nf 2/2 5/2 6/2 3/2\n")
    run(write("a.rt", f"{FRONT}mesh m.obj {pairs}"), "--aov", "normal")
    share = channels_of("a.exr")["N.X"][20, 20] / (height / numpy.hypot(1, height))
    assert share == pytest.approx(0 if is_smooth else 1, abs=0.04)


def test_normals_win_over_smoothing_groups():
    write("m.obj", QUAD + "vn 0.6 0 0.8\ns off\nf 1//1 2//1 3//1 4//1\n")
    assert middle_of(f"{FRONT}dl 0.6,0,0.8 1\nmesh m.obj")[0] == 255


@pytest.mark.parametrize("statements, mask", [
    ("map_d k.png", [51, 204]),
    ("map_d k.png", [BLUE + [51], BLUE + [204]]),
    ("map_d -imfchan g k.png", [[0, 51, 0, 9], [0, 204, 0, 9]]),
    ("map_d -mm 0.2 0.6 k.png", [0, 255]),
    ("d 0.8\nmap_d k.png", [64, 255])])
def test_map_d_covers_the_background_and_stops_the_light(statements, mask):
    model = painted(f"Kd 1 0 0\n{statements}", k=mask)
    seen = picture(f"{AMBIENT}bg 0,0,255\n{model}")[20, [10, 30]]
    assert seen.tolist() == [[51, 0, 204], [204, 0, 51]]
    wall = f"{FRONT}dl 0,0,1 1\npl 0,0,0 0,0,1 255,255,255\n{model} 0,0,6"
    assert list(picture(wall)[20, [10, 30], 0]) == [204, 51]


@pytest.mark.parametrize("statements, expected", [
    ("map_Kd k.png", [RED, GREEN]), ("map_Kd k.png\nmap_d k.png", [BLUE, GREEN]),
    ("map_Kd solid.png\nmap_d solid.png", [RED, GREEN]),
    ("Kd 0.6\nmap_Kd k.png", [[153, 0, 0], [0, 153, 0]])])
def test_a_colour_images_alpha_counts_only_as_map_d(statements, expected):
    model = painted(statements, k=[RED + [0], GREEN + [255]], solid=[RED + [255], GREEN + [255]])
    assert picture(f"{AMBIENT}bg 0,0,255\n{model}")[20, [10, 30]].tolist() == expected


@pytest.mark.parametrize("pairs", ["transmit=0", "tint=255,0,0", "transmit=1 ior=2 fresnel=1"])
def test_pairs_leave_a_cut_out_clear(pairs):
    model = painted("map_d k.png", k=[0, 255])
    assert list(picture(f"{AMBIENT}pl 0,0,-1 0,0,1 0,0,255\n{model} {pairs}")[20, 10]) == BLUE


def test_clear_texels_do_not_darken_a_distant_cut_out():
    Image.fromarray(numpy.array([[GREEN + [255], [0] * 4] * 32], "u1")).save("k.png")
    model = painted("map_Kd k.png\nmap_d k.png")
    assert middle_of(f"{AMBIENT}{model} tiles=19") == pytest.approx([0, 127.5, 0], abs=1)


def test_images_without_coordinates_are_named():
    painted("map_Kd k.png", k=[RED, GREEN])
    [note] = notes_on(write("m.obj", f"mtllib m.mtl\n{QUAD}usemtl paint\nf 1 2 3 4\n"))
    assert "lack the texture coordinates" in note


@pytest.mark.parametrize("statements, expected", [
    ("map_Kd -clamp on -o 0.5 q.png", [GREEN, GREEN, WHITE, WHITE]),
    ("map_Kd q.png -o 0.5", [GREEN, RED, WHITE, BLUE]),
    ("Kd 0\nKe 1 1 1\nmap_Ke -s 1 -1 q.png", [BLUE, WHITE, RED, GREEN]),
    ("Kd 0\nmap_Ke q.png", QUARTERS),
    ("Kd 0\nKe 1 0 0\nmap_Ke q.png", [RED, [0] * 3, [0] * 3, RED])])
def test_images_of_colour_and_glow(statements, expected):
    write_quarters("q.png")
    painted(statements)
    assert corners_of("m.obj") == expected


@pytest.mark.parametrize("statement, expected", [
    ("norm", [0.6, 0.2]), ("map_Bump -bm 0.5", [0.3, 0.1])])
def test_a_normal_map_may_be_named_as_a_bump_map(statement, expected):
    run(write("a.rt", FRONT + painted(f"{statement} n.png", n=[[204, 153, 255]] * 2)), "--aov",
        "normal")
    x, y, z = (channels_of("a.exr")[f"N.{axis}"][20, 20] for axis in "XYZ")
    assert [x / z, y / z] == pytest.approx(expected, abs=0.003)


def test_bm_multiplies_the_bumps():
    write_image("ramp.png", numpy.arange(256, dtype="u1").reshape(1, 256, 1))
    run(write("a.rt", FRONT + painted("bump -bm 30 ramp.png")), "--aov", "normal")
    channels = channels_of("a.exr")
    assert channels["N.X"][20, 20] / channels["N.Z"][20, 20] == pytest.approx(-0.3, abs=0.01)


@pytest.mark.parametrize("statements, expected", [
    ("illum 0", [51, 0, 0]), ("illum 1", [20, 0, 0]), ("illum 2", [20, 41, 20]),
    ("illum 2\nmap_Ks k.png", [20, 41, 0]), ("illum 3", [20, 41, 71]), ("illum 4", [20, 41, 20])])
def test_illumination_models(statements, expected):
    model = painted(f"Kd .2 0 0\nKs 0 .4 .2\nNs 9\n{statements}", k=[GREEN] * 2)
    assert list(middle_of(f"{FRONT}dl 0,0,1 0.4\nbg 0,0,255\n{model}")) == expected


def test_map_ns_multiplies_the_exponent():
    row = picture(f"{FRONT}dl 0.6,0,0.8 1\n"
                  + painted("Kd 0\nKs 1\nNs 10\nmap_Ns n.png", n=[51, 255]))
    assert row[20, [10, 30], 0] == pytest.approx([255 * 0.8 ** 2, 255 * 0.8 ** 10], abs=1)


def test_map_ns_without_ns_is_blenders_roughness():
    row = picture(f"{FRONT}dl 0,0,1 1\n" + painted("Kd 0\nKs .5\nmap_Ns n.png", n=[0, 255]))
    assert row[20, 10, 0] > 100 and row[20, 30, 0] == 0


def test_a_mirror_alone_keeps_its_colour():
    run(painted("Kd .8 .1 .1\nKs .5\nillum 3").split()[1], "--view", "0,-20", "--resolution",
        "40x40", "-o", "a.png")
    red, green, _ = read_levels("a.png")[20, 20]
    assert red > 2 * green


def test_a_metal_image_makes_a_mirror():
    model = painted("Kd 1 .2 0\nPr 0\nmap_Pm m.png", m=[0, 255])
    assert picture(f"{FRONT}bg 255,255,255\n{model}")[20, [10, 30]].tolist() == [[0] * 3,
                                                                                 [255, 51, 0]]


@pytest.mark.parametrize("illum, passing", [(6, 1), (7, 1 - 1 / 9)])
def test_glass_has_its_filter_and_its_index(illum, passing):
    model = painted(f"Kd 0\nillum {illum}\nNi 2\nTf 1 .2 0")
    assert middle_of(f"{AMBIENT}pl 0,0,-1 0,0,1 255,255,255\n{model}") == pytest.approx(
        [255 * passing, 51 * passing, 0], abs=1)


def test_one_note_names_all_that_is_left_out():
    painted("Ka 1 1 1\nPc 0\nPs 0.5\ndisp d.png\nrefl -type sphere r.png\nNi x\nTf .5 .5 .5\n")
    write("m.obj", QUAD_WITH_MTL + "f 1 2\nf 1 2 2\nl 1 2\nl 2 3\np 1\n")
    [note] = notes_on("m.obj")
    for thing in ("'Ps'", "'disp'", "'refl'", "malformed 'Ni'", "'Tf'", "lines", "points",
                  "2 faces"):
        assert note.count(thing) == 1, thing
    assert "Ka" not in note and "Pc" not in note


def test_what_an_exporter_always_writes_gets_no_note():
    painted("Ns 250\nKa 1 1 1\nKd .8 .8 .8\nKs .5 .5 .5\nKe 0 0 0\nNi 1.45\nd 1\nTf 1 1 1\nillum 2")
    assert notes_on("m.obj") == []


def test_a_substituted_mtl_file_is_named():
    painted("Kd 1 0 0")
    write("m.obj", QUAD_WITH_MTL.replace("m.mtl", "old.mtl"))
    assert notes_on("m.obj") == ["note: m.obj: old.mtl is missing, so m.mtl is read in its place"]
    assert corners_of("m.obj") == [RED] * 4


def test_an_image_that_the_first_release_did_not_read_may_be_missing():
    painted("Kd 1 0 0\nKe 1 1 1\nmap_Ke gone.png\nmap_d gone.dds")
    assert len(notes_on("m.obj")) == 2 and corners_of("m.obj") == [RED] * 4
    painted("Kd 1 0 0\nmap_Kd gone.tga")
    assert "warning: 'gone.tga' is left out" in run("m.obj", "--check").stderr


def test_names_may_be_in_another_letter_case():
    Path("Model/Maps").mkdir(parents=True)
    write_quarters("Model/Maps/Quarters.png")
    write("Model/Paint.MTL", "newmtl paint\nmap_Kd maps\\QUARTERS.PNG\n")
    write("Model/M.obj", QUAD_WITH_MTL.replace("m.mtl", "paint.mtl"))
    assert corners_of("model/m.OBJ") == QUARTERS and notes_on("Model/M.obj") == []
    write("Model/Maps/quarters.png", "This one comes second.")
    [note] = notes_on("Model/M.obj")
    assert "Quarters.png is taken" in note and "quarters.png is not" in note
