"""Textures and output channels: what they show, and that no division of the work changes them."""

import shutil
from pathlib import Path

import numpy
import OpenImageIO
import pytest

from harness import SCENES, exact_bytes, files_here, read_image, run, timings, write
from swatches import FLAT, QUAD, assert_quarters, channels_of, picture, spec_of, write_quarters

STUDIO = (SCENES / "studio.rt", "--resolution", "83x47", "--samples", 16)


@pytest.mark.parametrize("shape, image", [
    ("sq 0,0,0 0,0,-1 2", "q.png"), ("di 0,0,0 0,0,-1 2", "q.jpg"), ("sp 0,0,0 2", "q.exr"),
    ("pl -1,-1,0 0,0,-1 tiles=0.5", "q.png"), ("cy 0,0,0 0,1,0 2 2", "q.png"),
])
def test_a_texture_is_upright_and_unmirrored(shape, image):
    write_quarters(image)
    assert_quarters(picture(f"{FLAT}{shape} 255,255,255 texture={image}"))


def test_an_environment_image_is_seen_from_inside():
    write_quarters("q.png")
    assert_quarters(picture("R 40 40\nC 0,0,0 0,0,1 90\nbg q.png"))


def test_checker_squares_alternate():
    levels = picture(f"{FLAT}pl 0,0,0 0,0,1 255,0,0 checks=0,0,255 tiles=1")
    reds = levels[5::10, 5::10, 0] == 255
    assert (reds[1:] != reds[:-1]).all() and (reds[:, 1:] != reds[:, :-1]).all()


def test_a_bump_tilts_the_normal_by_its_slope():
    ramp = numpy.tile(numpy.arange(256, dtype="float32")[None, :, None] / 256, (4, 1, 3))
    assert OpenImageIO.ImageBuf(ramp).write("ramp.exr")
    run(write("a.rt", f"{FLAT}sq 0,0,0 0,0,-1 2 9,9,9 bump=ramp.exr relief=0.75"),
        "--aov", "normal")
    channels = channels_of("a.exr")
    assert [channels[f"N.{axis}"][20, 20] for axis in "XYZ"] == pytest.approx([-0.6, 0, -0.8], 0.01)


@pytest.mark.parametrize("line, source", [
    ("mesh {}", "knot.ply"), ("bg {}", "wood.jpg"), ("sp 0,0,0 1 9,9,9 bump={}", "dimple.png")])
@pytest.mark.parametrize("kept", [None, 0, 0.5])
def test_a_missing_or_damaged_file_is_an_error_at_its_line(line, source, kept):
    if kept is not None:
        data = (SCENES / "parts" / source).read_bytes()
        Path(source).write_bytes(data[:int(kept * len(data))])
    message = run(write("a.rt", FLAT + line.format(source)), status=2).stderr
    assert "a.rt:4:" in message and source in message
    assert "a.exr" not in files_here()


def test_a_png_has_all_its_bits_and_no_gamma():
    levels = numpy.linspace(0.1, 0.11, 40, dtype="float32").reshape(1, 40, 1)
    image = OpenImageIO.ImageBuf(levels.repeat(3, 2))
    image.specmod().attribute("oiio:ColorSpace", "Linear")
    assert image.write("t.png", "uint16") and b"gAMA" in Path("t.png").read_bytes()
    write("m.obj", QUAD + "f 1/1 2/2 3/3 4/4\n")
    run(write("a.rt", FLAT + "mesh m.obj 0,0,0 0,0,0 1 255,255,255 texture=t.png\n"),
        "--renderer", "flat", "--exr-type", "float")
    assert abs(read_image("a.exr")[20, 1:-1] - levels[0, 1:-1]).max() < 1e-4


def test_half_floats_clamp_at_their_maximum():
    run(write("a.rt", "R 2 2\nA 1e6 255,255,255\nC 0,0,0 0,0,1 9\npl 0,0,1 0,0,1 255,255,255\n"))
    assert (read_image("a.exr") == 65504).all()


def test_channels_hold_depth_normal_albedo_id_and_alpha():
    run(write("a.rt", "R 41 41\nA 0.5 255,255,255\nbg 9,9,9\nC 0,0,0 0,0,1 90\nsp 0,0,4 2 255,0,0\n"
              "cu 3,0,6 2 0,255,0"), "--aov", "depth,normal,albedo,id", "--alpha", "--samples", 16,
        "--exr-type", "float")
    channels = channels_of("a.exr")
    middle = {name: values[20, 20] for name, values in channels.items()}
    assert middle == pytest.approx({"R": 0.5, "G": 0, "B": 0, "A": 1, "Z": 3, "N.X": 0, "N.Y": 0,
                                    "N.Z": -1, "albedo.R": 1, "albedo.G": 0, "albedo.B": 0,
                                    "id": middle["id"]}, abs=0.01)
    assert channels["Z"][20, 30:36] == pytest.approx(5)
    assert (channels["A"][0, 0], channels["R"][0, 0], channels["Z"][0, 0]) == (0, 0, numpy.inf)
    assert ((0 < channels["A"]) & (channels["A"] < 1)).any()
    assert channels["Z"][numpy.isfinite(channels["Z"])].max() <= 7
    assert len(numpy.unique(channels["id"])) == 3


def test_the_header_has_the_camera_and_the_settings():
    run(write("a.rt", "R 40 20\nC 1,2,3 1,0,0 90"), "--samples", 4)
    spec = spec_of("a.exr")
    assert spec.getattribute("mpitrace:samples") == "4"
    x, y, _, w = numpy.array([5, 3, 1, 1]) @ numpy.reshape(spec.getattribute("worldToNDC"), (4, 4))
    assert (x / w, y / w) == pytest.approx((0.75, 0.25))


@pytest.mark.parametrize("flags", ["", "--adaptive 0.02", "--samples 1 --fast 3",
                                   "--exr-compression piz"])
def test_a_crop_is_that_part_of_the_picture(flags):
    common = (*STUDIO, *flags.split(), "--aov", "depth,normal")
    run(*common, "-o", "whole.exr", "-o", "whole.png")
    run(*common, "--crop", "13,7,45,33", "-o", "part.exr", "-o", "part.png", ranks=2)
    for kind in ("exr", "png"):
        assert (read_image(f"part.{kind}") == read_image(f"whole.{kind}")[7:40, 13:58]).all()
    spec = spec_of("part.exr")
    assert (spec.x, spec.y, spec.full_width, spec.full_height) == (13, 7, 83, 47)


def test_png_and_tga_hold_the_same_straight_alpha():
    run(write("a.rt", FLAT + "sp 0,0,0 1.5 255,128,0"), "--alpha", "--samples", 16,
        "-o", "a.png", "-o", "a.tga", "-o", "a.exr")
    assert read_image("a.png")[..., 3] == pytest.approx(read_image("a.exr")[..., 3], abs=0.01)
    assert read_image("a.tga") == pytest.approx(read_image("a.exr"), abs=0.01)


EVERY_FEATURE = {
    "studio": (*STUDIO, "--aov", "depth,normal,albedo,id", "--alpha"),
    "adaptive": (*STUDIO, "--adaptive", 0.02, "--aov", "normal", "--alpha"),
    "instances": (SCENES / "crowd.rt", "--resolution", "64x40", "--samples", 3, "--frames", 7),
    "tachyon": (SCENES / "helix.dat", "--resolution", "90x50"),
}


def feature_bytes(name, *flags, ranks=0):
    if name != "instances":
        return exact_bytes(*EVERY_FEATURE[name], *flags, ranks=ranks)
    run(*EVERY_FEATURE[name], *flags, "-o", "f#.exr", "--exr-type", "float", ranks=ranks)
    return Path("f7.exr").read_bytes()


@pytest.mark.parametrize("name", EVERY_FEATURE)
def test_ranks_and_threads_change_no_bit(name):
    expected = feature_bytes(name, "--threads", 1)
    assert feature_bytes(name, "--block-rows", 3, "--threads", 2, "--share-scene", "on",
                         ranks=3) == expected


@pytest.mark.parametrize("isa, cpu_flag", [("scalar", ""), ("sse4", "sse4_2"), ("avx2", "avx2"),
                                           ("avx512", "avx512bw")])
@pytest.mark.parametrize("name", EVERY_FEATURE)
def test_instruction_sets_change_no_bit(name, isa, cpu_flag):
    if cpu_flag not in Path("/proc/cpuinfo").read_text():
        pytest.skip(f"this processor lacks {isa}")
    assert feature_bytes(name, "--isa", isa) == feature_bytes(name, "--threads", 1)


def test_a_resumed_picture_has_the_same_bits_unless_an_image_changed():
    shutil.copytree(SCENES, "scenes")
    job = ("scenes/studio.rt", "--resolution", "160x160", "--samples", 16, "--adaptive", 0.01,
           "--aov", "depth", "--exr-type", "float")
    expected = exact_bytes(*job[:-2])
    run(*job, "-o", "a.exr", "--time-limit", 0.001, status=75)
    shutil.copy("scenes/parts/marble.jpg", "scenes/parts/wood.jpg")
    run(*job, "-o", "a.exr", "--resume", status=2)
    shutil.copy(SCENES / "parts/wood.jpg", "scenes/parts")
    assert timings(*job, "-o", "a.exr", "--resume", ranks=2)["resumed_pixels"] > 0
    assert Path("a.exr").read_bytes() == expected
