"""Meshes, images and channels: what they show, and that no sharing of the work changes it."""

import json
import shutil
from pathlib import Path

import numpy
import OpenImageIO
import pytest

from harness import (CORPUS, SCENES, exact_bytes, files_here, needs_corpus, read_image, read_levels,
                     run, share_within, timings, write)

RED, GREEN, BLUE, WHITE = QUARTERS = [[255, 0, 0], [0, 255, 0], [0, 0, 255], [255, 255, 255]]
FLAT = "R 40 40\nA 1 255,255,255\nC 0,0,-5 0,0,1 60 ortho=2\n"
QUAD = "v -1 -1 0\nv 1 -1 0\nv 1 1 0\nv -1 1 0\nvt 0 0\nvt 1 0\nvt 1 1\nvt 0 1\n"
STUDIO = (SCENES / "studio.rt", "--resolution", "83x47", "--samples", 16)


def write_quarters(name):
    """Red and green, over blue and white."""
    pixels = numpy.array(QUARTERS, "uint8").reshape(2, 2, 3).repeat(32, 0).repeat(32, 1)
    assert OpenImageIO.ImageBuf(pixels).write(name)


def picture(text, *flags):
    run(write("a.rt", text), "-o", "a.png", *flags)
    return read_levels("a.png")


def assert_quarters(levels):
    assert abs(levels[[14, 14, 25, 25], [14, 25, 14, 25]] - QUARTERS).max() <= 3


def spec_of(path):
    return OpenImageIO.ImageInput.open(path).spec()


def channels_of(path):
    return dict(zip(spec_of(path).channelnames, read_image(path).transpose(2, 0, 1)))


@pytest.mark.parametrize("shape, image", [
    ("sq 0,0,0 0,0,-1 2", "q.png"), ("di 0,0,0 0,0,-1 2", "q.jpg"), ("sp 0,0,0 2", "q.exr"),
    ("pl -1,-1,0 0,0,-1 tiles=0.5", "q.png"), ("cy 0,0,0 0,1,0 2 2", "q.png"),
])
def test_an_image_lies_upright_and_unmirrored(shape, image):
    write_quarters(image)
    assert_quarters(picture(f"{FLAT}{shape} 255,255,255 texture={image}"))


def test_an_environment_image_is_seen_from_inside():
    write_quarters("q.png")
    assert_quarters(picture("R 40 40\nC 0,0,0 0,0,1 90\nbg q.png"))


def test_checks_alternate():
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


@pytest.mark.parametrize("camera", [FLAT, FLAT.replace("-5 0,0,1", "5 0,0,-1")
                                    + "set handedness right\n"])
def test_a_model_brings_its_materials_from_its_own_folder(camera):
    Path("my models").mkdir()
    write_quarters("my models/q.png")
    write("my models/m.mtl", "newmtl paint\nKd 1 1 1\nmap_Kd q.png\n")
    write("my models/m.obj", f"mtllib m.mtl\n{QUAD}usemtl paint\nf 1/1 2/2 3/3 4/4\n")
    assert_quarters(picture(camera + 'mesh "my models/m.obj"'))


@pytest.mark.parametrize("change", [
    lambda text: "\ufeff" + text.replace("\n", "\r\n"),
    lambda text: text.replace("\n", "\n\t "),
    lambda text: text.replace(" 0\n", " 0 # a remark\n").replace("4/4", "4/4 # a quad"),
    lambda text: text.replace("4/4\n", "4/4\nf 1/1 2/2\nl 1 2\n"),
    lambda text: text.replace("paint", "paint #2"),
])
def test_obj_files_as_people_save_them(change):
    write_quarters("q.png")
    write("m.mtl", change("newmtl paint\nmap_Kd q.png\n"))
    write("m.obj", change(f"mtllib m.mtl\n{QUAD}usemtl paint\nf 1/1 2/2 3/3 4/4\n"))
    assert_quarters(picture(FLAT + "mesh m.obj"))


def test_a_ply_file_may_have_empty_faces():
    write("m.ply", "ply\nformat ascii 1.0\nelement vertex 3\nproperty float x\nproperty float y\n"
          "property float z\nelement face 2\nproperty list uchar int vertex_indices\nend_header\n"
          "-1 -1 0\n1 -1 0\n-1 1 0\n0\n3 0 1 2\n")
    assert (picture(FLAT + "mesh m.ply") > 0).mean() == pytest.approx(0.5, abs=0.02)


def test_a_gltf_file_names_its_image_by_uri():
    write_quarters("my q.png")
    Path("m.bin").write_bytes(numpy.array([-1, 1, 0, -1, -3, 0, 3, 1, 0, 0, 0, 0, 2, 2, 0], "<f4"))
    write("m.gltf", json.dumps({
        "asset": {"version": "2.0"}, "scene": 0, "scenes": [{"nodes": [0]}], "nodes": [{"mesh": 0}],
        "meshes": [{"primitives": [{"attributes": {"POSITION": 0, "TEXCOORD_0": 1},
                                    "material": 0}]}],
        "materials": [{"pbrMetallicRoughness": {"baseColorTexture": {"index": 0}}}],
        "textures": [{"source": 0}], "images": [{"uri": "my%20q.png"}],
        "buffers": [{"uri": "m.bin", "byteLength": 60}],
        "bufferViews": [{"buffer": 0, "byteLength": 60}],
        "accessors": [{"bufferView": 0, "byteOffset": offset, "componentType": 5126, "count": 3,
                       "type": kind} for offset, kind in ((0, "VEC3"), (36, "VEC2"))]}))
    assert_quarters(picture(FLAT + "mesh m.gltf"))


def test_opacity_goes_into_alpha_and_pairs_win_over_it():
    write("m.mtl", "newmtl film\nKd 1 0 0\nKe 0 1 0\nd 0.25\n")
    write("m.obj", f"mtllib m.mtl\n{QUAD}usemtl film\nf 1 2 3 4\n")
    for pairs, expected in (("", [0.25, 0.25, 0, 0.25]), ("transmit=0 emit=0", [1, 0, 0, 1])):
        run(write("a.rt", f"{FLAT}bg 0,0,255\nmesh m.obj {pairs}"), "--alpha")
        assert list(read_image("a.exr")[9, 20]) == expected


def test_placements_look_like_copies():
    def knots(count):
        near = [f"{3 * i - 3},0,{i} {40 * i},{70 * i},10 0.{3 + i} 255,{90 * i},0"
                for i in range(3)]
        hidden = [f"{i},1e3,-1e3" for i in range(count - 3)]
        return picture("R 160 90\nA 0.2 255,255,255\nC 0,1,-8 0,0,1 70\nL 4,9,-9 0.8\n"
                       "pl 0,-2,0 0,1,0 200,200,200\n" + "".join(
                           f'mesh "{SCENES}/parts/knot.ply" {place} reflect=0.2\n'
                           for place in near + hidden), "--depth", 2)

    assert share_within(knots(3), knots(40), 2) > 0.995


def test_a_thousand_placements_share_their_triangles():
    side = 224
    points = [f"v {x} {x * z % 7} {z}\n" for z in range(side + 1) for x in range(side + 1)]
    corners = (z * (side + 1) + x + 1 for z in range(side) for x in range(side))
    write("m.obj", "".join(points + [f"f {a} {a + 1} {a + side + 2} {a + side + 1}\n"
                                     for a in corners]))
    report = timings(write("a.rt", "R 64 64\nA 1 9,9,9\nL 0,99,0 1\nC 0,9,-9 0,-1,1 60\n" + "".join(
        f"mesh m.obj {i % 40 - 20},0,{i // 40} fit=0.9\n" for i in range(1000))))
    assert report["rays"]["eye_hits"] > 1000
    assert report["ranks"][0]["peak_rss_bytes"] < 200 * 2 ** 20


@needs_corpus
@pytest.mark.parametrize("name", [
    "BoxTextured.glb", "Spider_ascii.stl", "Spider_binary.stl", "Wuson.ply", "WusonOBJ.obj",
    "cube_binary.ply", "cube_with_vertexcolors.obj", "spider.obj"])
def test_a_model_alone_is_framed(name):
    run(CORPUS / "meshes" / name, "--resolution", "120x90", "--alpha", "-o", "a.png")
    covered = read_image("a.png")[..., 3] > 0
    assert not covered[[0, -1]].any() and not covered[:, [0, -1]].any()
    assert max(covered.any(axis=0).mean(), covered.any(axis=1).mean()) > 0.5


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


def test_a_model_may_have_a_byte_order_mark():
    text = ("ply\nformat ascii 1.0\nelement vertex 3\nproperty float x\nproperty float y\n"
            "property float z\nelement face 1\nproperty list uchar int vertex_indices\n"
            "end_header\n0 0 0\n1 0 0\n0 1 0\n3 0 1 2\n")
    assert exact_bytes(write("a.ply", "\ufeff" + text), "--resolution", "9x9") == exact_bytes(
        write("a.ply", text), "--resolution", "9x9")


def test_half_floats_stop_at_their_largest():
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
    "placements": (SCENES / "crowd.rt", "--resolution", "64x40", "--samples", 3, "--frames", 7),
    "tachyon": (SCENES / "helix.dat", "--resolution", "90x50"),
}


def feature_bytes(name, *flags, ranks=0):
    if name != "placements":
        return exact_bytes(*EVERY_FEATURE[name], *flags, ranks=ranks)
    run(*EVERY_FEATURE[name], *flags, "-o", "f#.exr", "--exr-type", "float", ranks=ranks)
    return Path("f7.exr").read_bytes()


@pytest.mark.parametrize("name", EVERY_FEATURE)
def test_ranks_threads_and_instruction_sets_change_no_bit(name):
    expected = feature_bytes(name, "--threads", 1)
    assert feature_bytes(name, "--block-rows", 3, "--threads", 2, "--share-scene", "on",
                         ranks=3) == expected
    for isa, sign in (("scalar", ""), ("sse4", "sse4_2"), ("avx2", "avx2")):
        if sign in Path("/proc/cpuinfo").read_text():
            assert feature_bytes(name, "--isa", isa) == expected, isa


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
