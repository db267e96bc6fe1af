"""Tachyon scenes against the pictures that Tachyon makes of them."""

from pathlib import Path

import numpy
import pytest

from harness import CORPUS, needs_corpus, read_levels, run, timings, write, write_image
from tachyon_scenes import (CAMERA, COLOURS, CORNERS, FLIPPED, FOG, GLASS, GRADIENT, NORMALS,
                            OCCLUSION, VERTICES, assert_agreement, ball, real_tachyon, scene,
                            texture)

PLACEMENT = "Center -0.6 0.4 -1 Rotate 0.2 0.1 0.3 Scale 2 -1.5 0.7"
AXES = "Uaxis 0.4 0 0.1 Vaxis 0 0.4 0.3"
VOLUME = ("ImageDef ::v Format RGB24 Resolution 3 2 2 Encoding Hex f00 00ff00 00f 0ff ff00ff ff0 "
          "000 fff 888 123456789 ffff80000000 0a5\n")


def textured(function):
    """Returns a ball and a wall behind the mirroring sphere, both with the TexFunc."""
    look = texture(more="Phong Metal 0.4 Phong_size 12").replace("TexFunc 0", f"TexFunc {function}")
    return f"Sphere Center -0.6 0.4 -1 Rad 0.9 {look}\nBox Min 2 -0.4 -2 Max 4 1.6 0 {look}"


@pytest.fixture(autouse=True)
def named_files(in_empty_folder):
    write("part.dat", ball() + "\n")
    write("two.tpoly", "3\n0 0 0\n1 0 0\n0 1 0\n\n3\n1 0 0\n1 1 1\n0 1 0\n")
    # An odd size shows how the MIP levels are rounded.
    y, x = numpy.mgrid[:21, :38]
    levels = numpy.dstack([x * 6, y * 12, (x // 5 + y // 4) % 2 * 255]).astype(numpy.uint8)
    for name in ("map.ppm", "map.jpg", "map.png"):
        write_image(name, levels)
    write_image("map.tga", levels, compression="none", **{"targa:version": 1})


EXACT = {
    "orthographic": scene(camera="Projection Orthographic " + CAMERA.replace("0.9", "0.25")),
    "aspect_ratio": scene(camera=CAMERA.replace("Aspectratio 1", "Aspectratio 1.5")),
    "depth_1": scene(GLASS, camera=CAMERA.replace("Raydepth 8", "Raydepth 1")),
    "depth_2": scene(GLASS, camera=CAMERA.replace("Raydepth 8", "Raydepth 2")),
    "medium_shader": scene(shader="Medium"),
    "low_shader": scene(shader="Low"),
    "lowest_shader": scene(shader="Lowest"),
    "opacity": scene(GLASS),
    "trans_vmd": scene(GLASS, "Full Trans_VMD"),
    "trans_raster3d": scene(GLASS, "Full Trans_Raster3D"),
    "trans_max_surfaces": scene(GLASS, "Full Trans_VMD Trans_Max_Surfaces 1"),
    "no_shadow_filter": scene(GLASS, "Full Shadow_Filter_Off"),
    "transmode_r3d": scene(ball(opacity=0.3, more="TransMode R3D"), "Medium Trans_VMD"),
    "outline": scene(ball(more="Outline 2 Outline_Width 0.9")),
    "metal": scene(ball(more="Phong Metal 0.8 Phong_size 12")),
    "linear_fog": scene(GLASS + "\n" + FOG.format("Linear")),
    "exponential_fog": scene(ball() + "\n" + FOG.format("Exp")),
    "squared_fog": scene(ball() + "\n" + FOG.format("Exp2")),
    "fog_vmd": scene(ball() + "\n" + FOG.format("Exp2"), "Medium Trans_VMD Fog_VMD"),
    "sky_sphere": scene("Background_Gradient Sky_Sphere " + GRADIENT.format(0.3, -0.1)),
    "sky_plane": scene("Background_Gradient Sky_Ortho_Plane " + GRADIENT.format(3, 0),
                       camera="Projection Orthographic " + CAMERA.replace("0.9", "0.15"))
    .replace("Plane Center 0 -0.5 0 Normal 0 1 0", "Sphere Center -1 0 0 Rad 1"),
    "endless_cylinder": scene(f"Cylinder Center -1 0 0 Axis 0.3 1 0.2 Rad 0.4 {texture()}"),
    "open_cylinder": scene(f"FCylinder Base -1 1 -2 Apex -1 0.3 0 Rad 0.5 {texture()}"),
    "ring": scene(f"Ring Center -1 0.7 -1 Normal 0.2 0.5 -1 Inner 0.4 Outer 1 {texture()}"),
    # A cube, since Tachyon gives other boxes wrong normals near their ends.
    "box": scene(f"Box Min -2 -0.4 -1 Max -0.7 0.9 0.3 {texture()}"),
    "smooth_triangle": scene(f"STri {CORNERS} {NORMALS} {texture()}"),
    "flipped_normals": scene(f"STri {CORNERS} {FLIPPED} {texture()}"),
    "no_normal": scene("STri V0 0 0 0 V1 0 0 0 V2 1 1 1 N0 -nan -nan -nan N1 nan nan nan N2 0 0 1 "
                       + texture()),
    "coloured_triangle": scene(
        f"VCSTri {CORNERS} {NORMALS} C0 1 0 0 C1 0 1 0 C2 0 0 1 "
        "Ambient 0.1 Diffuse 0.7 Specular 0 Opacity 1 VCST"),
    "vertex_mesh": scene(f"{VERTICES} {texture()} TriMesh 2  0 1 2  3 5 4 End_VertexArray"),
    "coloured_strip": scene(
        f"{VERTICES} {COLOURS} {texture('1 1 1')} TriStrip 6  0 1 2 3 4 5 End_VertexArray"),
    "clip_group_that_cuts_nothing": scene(
        f"Light Center 0 2 0 Rad 0.5 Color 0.2 0.2 0.2 "
        f"Start_ClipGroup NumPlanes 1  1 0 0 10 {ball()} End_ClipGroup"),
    "clip_group": scene(
        f"Start_ClipGroup NumPlanes 2  0 1 0 0.8  0.6 0 -0.8 0.9 {ball()} End_ClipGroup"),
    "named_texture": scene(texture().replace("Texture", "TexDef clay")
                           + " TexAlias mud clay Sphere Center -1 0.4 0 Rad 0.9 mud"),
    "both_transparencies": scene(GLASS, "Full Trans_VMD Trans_Raster3D"),
    "trans_orig_resets": scene(GLASS, "Full Trans_Raster3D Trans_Orig Trans_VMD"),
    "solid_checker": scene(textured(f"1 {PLACEMENT}")),
    "cylindrical_checker": scene(textured("6 " + PLACEMENT.replace("-1 ", "-1.03 "))),
    "cylindrical_image": scene(textured(f"7 map.ppm {PLACEMENT}")),
    "spherical_image": scene(textured(f"8 map.ppm {PLACEMENT}")),
    "planar_image": scene(textured(f"9 map.ppm {PLACEMENT} {AXES}")),
    "jpeg_image": scene(textured(f"8 map.jpg {PLACEMENT}")),
    "tga_image": scene(textured(f"8 map.tga {PLACEMENT}")),
    "image_in_low_shader": scene(textured(f"8 map.ppm {PLACEMENT}"), "Low"),
    "image_in_lowest_shader": scene(textured(f"8 map.ppm {PLACEMENT}"), "Lowest"),
    "volume_image": scene(VOLUME + textured(f"10 ::v {PLACEMENT} {AXES} Waxis 0.2 0.5 0")),
    "volume_as_planar_image": scene(VOLUME + textured(f"9 ::v {PLACEMENT} {AXES}")),
    "missing_image": scene(textured(f"8 absent.ppm {PLACEMENT}")),
    "undefined_texture": scene("Sphere Center -1 0.4 0 Rad 0.9 absent"),
    "vertex_array_without_texture": scene(f"{VERTICES} TriMesh 2  0 1 2  3 5 4 End_VertexArray"),
    "vertex_colours_over_a_checker": scene(
        f"{VERTICES} {COLOURS} {texture().replace('TexFunc 0', 'TexFunc 1 ' + PLACEMENT)} "
        "TriStrip 6  0 1 2 3 4 5 End_VertexArray"),
    "triangle_file": scene(
        f"TPolyFile Scale 2 1.5 1 Rot 20 30 10 Center -2 0 -1 File two.tpoly {texture()}"),
    "include": scene("Include part.dat"),
    "any_case_and_wrapping": scene().swapcase().replace(" ", "\n"),
}

SAMPLED = {
    "antialiasing": scene(camera=CAMERA.replace("Antialiasing 0", "Antialiasing 12")),
    "depth_of_field": scene(camera="Projection Perspective_DoF FocalLength 1 Aperture 0.03 "
                            + CAMERA.replace("Antialiasing 0", "Antialiasing 63")),
    "ambient_occlusion": scene(shader=OCCLUSION.format(32),
                               camera=CAMERA.replace("Antialiasing 0", "Antialiasing 15")),
    "occlusion_through_glass": scene(GLASS, OCCLUSION.format(32) + " Trans_VMD",
                                     CAMERA.replace("Antialiasing 0", "Antialiasing 15")),
}


def compare(path, *, sampled, depth=None):
    # Tachyon looks for a scene's other files in the current folder.
    path = Path(path).resolve()
    real_tachyon(path, "-format", "PPM", "-o", Path("tachyon.ppm").resolve(),
                 *([] if sampled else ["-aasamples", 0]), *(["-raydepth", depth] if depth else []),
                 cwd=path.parent)
    run(path, "-o", "ours.tga", *([] if sampled else ["--samples", 1]),
        *(["--depth", depth] if depth else []))
    assert_agreement(read_levels("ours.tga"), read_levels("tachyon.ppm"), sampled=sampled)


@pytest.mark.parametrize("name", EXACT)
def test_each_feature_agrees(name):
    compare(write("a.dat", EXACT[name]), sampled=False)


@pytest.mark.parametrize("name", SAMPLED)
def test_each_sampled_feature_agrees(name):
    compare(write("a.dat", SAMPLED[name]), sampled=True)


@needs_corpus
@pytest.mark.parametrize("name", [
    "820spheres", "attenuation", "balls", "dna", "janbadoutput", "lattice", "polycyl", "smallballs",
    "spotlight", "teapot", "tetra", "transtest", "trypsin4pti", "clipplanes", "fog"])
def test_its_example_scenes_agree(name):
    compare(CORPUS / "tachyon" / f"{name}.dat", sampled=False)


@needs_corpus
@pytest.mark.parametrize("name", ["dna", "dnadof"])
def test_its_example_scenes_agree_when_sampled(name):
    compare(CORPUS / "tachyon" / f"{name}.dat", sampled=True)


@needs_corpus
@pytest.mark.parametrize("name", ["2balls", "imagedef", "lame"])
def test_its_textured_scenes_agree(name):
    compare(CORPUS / "tachyon-textures" / f"{name}.dat", sampled=False)


# Debian's Tachyon cannot read dof.dat.
@needs_corpus
@pytest.mark.parametrize("name", sorted(
    path.stem for path in CORPUS.glob("vmd/*.dat") if path.stem != "dof") or ["none"])
def test_the_exports_of_vmd_agree(name):
    path = CORPUS / "vmd" / f"{name}.dat"
    compare(path, sampled=True)
    if "Ambient_Occlusion" not in path.read_text():
        # Deep between mirroring atoms, rounding decides where a ray goes.
        compare(path, sampled=False, depth=8 if name == "mat_RTChrome_vdw" else 50)


def test_each_included_file_finds_its_own_image():
    look = "Texture Ambient 1 Diffuse 0 Specular 0 Opacity 1 Color 1 1 1 TexFunc 8 m.ppm"
    for folder, x, colour in (("a", -2, (255, 0, 0)), ("b", 2.5, (0, 255, 0))):
        Path(folder).mkdir()
        write_image(f"{folder}/m.ppm", numpy.uint8([[colour]]))
        write(f"{folder}/i.dat", f"Sphere Center {x} 1 0 Rad 0.5 {look}\n")
    run(write("a.dat", scene("Include a/i.dat Include b/i.dat")), "-o", "a.ppm")
    assert {(255, 0, 0), (0, 255, 0)} <= set(map(tuple, read_levels("a.ppm").reshape(-1, 3)))


def test_a_render_that_was_begun_with_one_transparency_mode_resumes_with_it():
    words = (write("a.dat", EXACT["both_transparencies"]), "--samples", 16, "--threads", 1, "-o")
    run(*words, "whole.ppm", "--transparency", "raster3d")
    run(*words, "a.ppm", "--transparency", "raster3d", "--time-limit", 0, status=75)
    assert "--transparency raster3d" in run(*words, "a.ppm", "--resume").stdout
    assert Path("a.ppm").read_bytes() == Path("whole.ppm").read_bytes()


def test_a_png_image_lies_as_a_tga_image_does():
    for kind in ("png", "tga"):
        run(write("a.dat", scene(textured(f"8 map.{kind} {PLACEMENT}"))), "-o", f"{kind}.ppm")
    assert Path("png.ppm").read_bytes() == Path("tga.ppm").read_bytes()


@pytest.mark.parametrize("name, cause", [("missing_image", "no image 'absent.ppm'"),
                                         ("undefined_texture", "no texture 'absent'"),
                                         ("vertex_array_without_texture", "no Texture")])
def test_a_default_comes_with_a_warning(name, cause):
    assert cause in run(write("a.dat", EXACT[name]), "--check").stderr
    run("a.dat", "--check", "--strict", status=2)


@pytest.mark.parametrize("body, cause", [
    (VOLUME.replace(" 0a5", ""), "hexadecimal"),
    (VOLUME.replace("0a5", "0g5"), "hexadecimal"),
    (VOLUME.replace("3 2 2", "30000 30000 30000"), "limit"),
    (VOLUME.replace("RGB24", "RGBA32"), "RGB24"),
    (textured(f"8 part.dat {PLACEMENT}"), "no PNG, JPEG"),
])
def test_a_bad_image_is_one_error(body, cause):
    refusal = run(write("a.dat", scene(body)), status=2).stderr
    assert refusal.count("error:") == 1 and cause in refusal


@pytest.mark.parametrize("statement", [
    "ScalarVol Min 0 0 0 Max 1 1 1 Dim 8 8 8 File box " + texture(),
    "TexDef light Ambient 1 Diffuse 0 Specular 0 Opacity 1 Color 1 1 1 TexFunc 0 "
    "Scape Res 30 30 Scale 8 8 Center 0 0 0 light",
    "MGFFile sphere",
    "TPolyFile Scale 1 1 1 Rot 0 0 0 Center 0 0 0 File absent " + texture(),
    "ImageDef ::v Format RGBA32 Resolution 1 1 1 Encoding Hex ffffffff",
    "VolumeDef ::v Format R8 Resolution 4 4 4 Encoding Hex 00 ff",
])
def test_what_is_skipped_leaves_no_trace(statement):
    run(write("a.dat", scene(ball())), "-o", "plain.ppm")
    run(write("a.dat", scene(f"{statement}\n{ball()}")), "--skip-unknown", "-o", "skipped.ppm")
    assert Path("skipped.ppm").read_bytes() == Path("plain.ppm").read_bytes()


@pytest.mark.parametrize("text, named", [
    (scene("ScalarVol Min 0 0 0 Max 1 1 1 Dim 8 8 8 File v.raw " + texture()), ":9:1: "),
    (scene("Scape Res 30 30 Scale 8 8 Center 0 0 0 " + texture()), ":9:1: "),
    (scene(ball().replace("TexFunc 0", "TexFunc 3 Center 0 0 0 Rotate 0 0 0 Scale 1 1 1")), ":9:"),
    (scene(camera="Projection Fisheye " + CAMERA), ":3:19: "),
])
def test_what_is_left_out_is_named(text, named):
    refusal = run(write("a.dat", text), status=2).stderr
    assert f"a.dat{named}" in refusal and "not supported" in refusal
    assert "warning" in run("a.dat", "--skip-unknown").stderr


def test_no_occlusion_rays_means_none():
    def shadow_rays(shader, *flags):
        return timings(write("a.dat", scene(shader=shader)), *flags)["rays"]["shadow"]

    assert shadow_rays(OCCLUSION.format(4), "--ao-samples", 0) == shadow_rays("Full")
    assert shadow_rays(OCCLUSION.format(0)) == shadow_rays("Full")
