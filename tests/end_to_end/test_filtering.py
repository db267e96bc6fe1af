"""MIP maps and the shadow terminator, against closed forms and supersampled pictures."""

import numpy
import pytest

from harness import read_levels, run, write, write_image
from swatches import FRONT, QUAD, notes_on, picture

LIT = "R 96 72\nA 1 255,255,255\n"
FLOOR = "pl 0,0,0 0,1,0 255,255,255 texture=checks.png\n"


def write_checks(side=64, square=1):
    rows, columns = numpy.mgrid[:side, :side] // square
    write_image("checks.png", ((rows + columns) % 2 * 255).astype("u1")[..., None])


@pytest.mark.parametrize("side", [64, 50, 37])
@pytest.mark.parametrize("shape", [
    "pl 0,0,0 0,0,1", "pl 0,0,0 0,1,-0.2", "sp 0,0,3 6", "cy 0,0,3 0,1,0 5 9", "cu 0,0,2 4"])
def test_fine_checks_average_to_grey(shape, side):
    write_checks(side)
    scene = f"{FRONT}A 1 255,255,255\n".replace("0,0,5 0,0,-1", "0,0,-25 0,0,1")
    scene += f"{shape} 255,255,255 texture=checks.png tiles=31"
    assert abs(picture(scene) - 127.5).max() < 4
    assert picture(scene, "--mip-maps", "off").std() > 20


@pytest.mark.parametrize("shapes", [
    "",
    "sq 0,1,4 0,0,1 9 0,0,0 reflect=1",
    "sp 0,1.5,3 2.6 0,0,0 reflect=1",
    "cy 0,1,3 0,1,0 2 2 0,0,0 reflect=1",
    "sp 0,1.5,2 2 0,0,0 transmit=1 ior=1.5",
    "mesh ball.obj 0,0.3,3 0,0,0 0,0,0 fit=2.4 reflect=1 smooth=80"], ids=range(6))
def test_one_sample_is_near_the_mean_over_its_pixel(shapes):
    write_checks(64, 8)
    rings = numpy.mgrid[0:numpy.pi:13j, 0:2 * numpy.pi:25j].reshape(2, -1).T
    write("ball.obj", "".join(
        [f"v {numpy.sin(a) * numpy.cos(b)} {numpy.cos(a)} {numpy.sin(a) * numpy.sin(b)}\n"
         for a, b in rings]
        + [f"f {i} {i + 1} {i + 26} {i + 25}\n" for i in range(1, 300) if i % 25]))
    scene = f"{LIT}bg 128,128,128\nC 0,2,0 0,-0.3,1 60\n{FLOOR}{shapes}"
    truth = picture(scene, "--mip-maps", "off", "--antialias", 16)
    error, unfiltered = (numpy.sqrt(((picture(scene, *flags) - truth) ** 2).mean())
                         for flags in ([], ["--mip-maps", "off"]))
    assert error < 0.45 * unfiltered
    # A plain grey would have this error.
    assert error < 0.5 * truth.std()


def test_an_instance_is_filtered_as_its_copy_is():
    write_checks(64, 4)
    write("m.obj", QUAD + "f 1/1 2/2 3/3 4/4\n")
    scene = f"{LIT}C 0,2,0 0,-0.3,1 60\nmesh m.obj 0,0,9 90,0,0 8 texture=checks.png tiles=5\n"
    assert abs(picture(scene + "mesh m.obj 0,-99,0\n" * 60_000) - picture(scene)).max() <= 2


def test_bumps_too_fine_to_see_leave_a_surface_even():
    write_checks(64, 2)
    levels = picture(f"{FRONT}dl 0.6,0,0.8 1\npl 0,0,0 0,0,1 255,255,255 bump=checks.png tiles=7.3")
    assert abs(levels - 204).max() <= 2


def test_mip_maps_without_images_get_a_note():
    [note] = notes_on(write("a.rt", LIT + "C 0,0,0 0,0,1 60\nL 0,0,0 1\nsp 0,0,3 1 9,9,9"),
                      "--mip-maps", "on")
    assert "--mip-maps has no effect" in note


ANGLES = (numpy.arange(8) + 0.5) * numpy.pi / 4


def write_prism():
    """Writes eight faces around the y axis, with the normals of a cylinder."""
    write("m.obj",
          "".join(f"v {numpy.sin(a)} {y} {numpy.cos(a)}\n" for y in (-2, 2) for a in ANGLES)
          + "s 1\n"
          + "".join(f"f {i + 1} {(i + 1) % 8 + 1} {(i + 1) % 8 + 9} {i + 9}\n" for i in range(8)))


@pytest.mark.parametrize("instances", [1, 10_000])
@pytest.mark.parametrize("light", ["dl 1,0,-0.02", "dl 1,0,-0.3", "dl 1,0.5,0.7", "L 30,0,-5"])
def test_a_coarse_smooth_mesh_casts_no_shadow_on_itself(light, instances):
    write_prism()
    scene = f"{FRONT}{light} 1\nmesh m.obj 0,0,0 0,0,0 0.9\n"
    scene += "mesh m.obj 0,-999,0\n" * (instances - 1)
    assert abs(picture(scene) - picture(scene, "--shadows", "off")).max() <= 1


def test_what_lies_on_a_coarse_smooth_mesh_keeps_its_shadow():
    write_prism()
    levels = picture(f"{FRONT}dl 1,0,1 1\nmesh m.obj\nsq 0.05,0,0.97 0,0,1 0.1 255,255,255")
    assert levels[20, 19, 0] == 0 and levels[30, 19, 0] > 150


def test_a_dat_file_keeps_the_hard_edge_that_tachyon_has():
    def corner(i, y):
        return f"{numpy.sin(ANGLES[i % 8])} {y} {numpy.cos(ANGLES[i % 8])}"

    text = ("Begin_Scene Resolution 40 40 Camera Projection Orthographic Zoom 0.5 Aspectratio 1 "
            "Antialiasing 0 Raydepth 2 Center 0 0 5 Viewdir 0 0 -1 Updir 0 1 0 End_Camera "
            "Directional_Light Direction -1 0 0.02 Color 1 1 1 ")
    for i in range(8):
        for corners in (((i, -2), (i + 1, -2), (i + 1, 2)), ((i, -2), (i + 1, 2), (i, 2))):
            text += "STri " + "".join(f"V{k} {corner(*each)} " for k, each in enumerate(corners))
            text += "".join(f"N{k} {corner(each[0], 0)} " for k, each in enumerate(corners))
            text += "Texture Ambient 0 Diffuse 1 Specular 0 Opacity 1 Color 1 1 1 TexFunc 0 "
    run(write("a.dat", text + "End_Scene"), "-o", "a.png")
    row = read_levels("a.png")[20, :, 0]
    assert not row[14:26].any() and row.max() > 150
