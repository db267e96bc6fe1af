"""Tachyon scenes against the pictures that Tachyon makes of them."""

import subprocess

import pytest

from harness import CORPUS, fraction_within, needs_corpus, read_levels, run, timings, write

CAMERA = "Zoom 0.9 Aspectratio 1 Antialiasing 0 Raydepth 8"
POSE = "Center 0.3 1.5 -5 Viewdir 0 -0.2 1 Updir 0 1 0"
LIGHTS = """Directional_Light Direction 0.3 -1 0.6 Color 0.6 0.6 0.5
Light Center -3 4 -4 Rad 0.01 Color 0.4 0.4 0.5"""


def texture(colour="1 0.5 0.2", opacity=1, mirror=0, more=""):
    return (f"Texture Ambient 0.1 Diffuse 0.7 Specular {mirror} Opacity {opacity} {more} "
            f"Color {colour} TexFunc 0")


def ball(**look):
    return f"Sphere Center -0.6 0.4 -1 Rad 0.9 {texture(**look)}"


STILL_LIFE = f"""Plane Center 0 -0.5 0 Normal 0 1 0 {texture("0.9 0.9 0.9")}
Sphere Center 1 0.3 1 Rad 0.8 {texture("0.2 0.6 1", mirror=0.3)}"""
CORNERS = "V0 -2 0 0 V1 0 0 -2 V2 -0.5 2 0"
NORMALS = "N0 -0.5 0 -0.87 N1 0.3 0.3 -0.9 N2 -0.3 0.8 -0.52"
FLIPPED = "N0 0.5 0 0.87 N1 -0.3 -0.3 0.9 N2 0.3 -0.8 0.52"
VERTICES = """VertexArray Numverts 6
Coords -2 0 0  -2 1.5 0  -1 0 -1  -1 1.5 -1  0.4 0 -1  0.4 1.5 -0.6
Normals -0.8 0 -0.6  -0.6 0 -0.8  0 0 -1  0 0.6 -0.8  0.6 0 -0.8  0.8 0 -0.6"""
COLOURS = "Colors 1 0 0  0 1 0  0 0 1  1 1 0  0 1 1  1 0 1"
GRADIENT = "UpDir 0 1 0 TopVal {} BottomVal {} TopColor 0 0.2 1 BottomColor 1 0.9 0.6"
FOG = "Fog {} Start 2 End 9 Density 0.25 Color 0.7 0.8 0.9"
GLASS = ball(opacity=0.4, more="Phong Plastic 0.5 Phong_size 30")
OCCLUSION = "Full Ambient_Occlusion Ambient_Color 0.8 0.8 1 Rescale_Direct 0.3 Samples {}"


def scene(body=ball(more="Phong Plastic 0.5 Phong_size 30"), shader="Full", camera=CAMERA):
    return f"""Begin_Scene Resolution 320 240
Shader_Mode {shader} End_Shader_Mode
Camera {camera} {POSE} End_Camera
Background 0.1 0.2 0.3
{LIGHTS}
{STILL_LIFE}
{body}
End_Scene
"""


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


def both_pictures(path, *, sampled):
    subprocess.run(["tachyon-nox", path, "-format", "PPM", "-o", "tachyon.ppm", "-numthreads", "1",
                    *([] if sampled else ["-aasamples", "0"])], check=True, capture_output=True)
    run(path, "-o", "ours.tga", *([] if sampled else ["--samples", 1]))
    return read_levels("ours.tga"), read_levels("tachyon.ppm")


def gap_after_blur(ours, theirs):
    rows, columns = (side // 4 for side in ours.shape[:2])
    gaps = (ours - theirs)[:4 * rows, :4 * columns]
    return abs(gaps.reshape(rows, 4, columns, 4, 3).mean(axis=(1, 3))).mean()


@pytest.mark.parametrize("name", EXACT)
def test_each_feature_agrees(name):
    write("part.dat", ball() + "\n")
    assert fraction_within(*both_pictures(write("a.dat", EXACT[name]), sampled=False), 3) >= 0.99


@pytest.mark.parametrize("name", SAMPLED)
def test_each_sampled_feature_agrees(name):
    assert gap_after_blur(*both_pictures(write("a.dat", SAMPLED[name]), sampled=True)) <= 2


@needs_corpus
@pytest.mark.parametrize("name", [
    "820spheres", "attenuation", "balls", "dna", "janbadoutput", "lattice", "polycyl", "smallballs",
    "spotlight", "teapot", "tetra", "transtest", "trypsin4pti"])
def test_its_example_scenes_agree(name):
    ours, theirs = both_pictures(CORPUS / "tachyon" / f"{name}.dat", sampled=False)
    assert fraction_within(ours, theirs, 3) >= 0.99


@needs_corpus
@pytest.mark.parametrize("name", ["dna", "dnadof"])
def test_its_example_scenes_agree_when_sampled(name):
    assert gap_after_blur(*both_pictures(CORPUS / "tachyon" / f"{name}.dat", sampled=True)) <= 2


@pytest.mark.parametrize("text, named", [
    (scene("ScalarVol Min 0 0 0 Max 1 1 1 Dim 8 8 8 File v.raw " + texture()), ":9:1: "),
    (scene("Scape Res 30 30 Scale 8 8 Center 0 0 0 " + texture()), ":9:1: "),
    (scene(ball().replace("TexFunc 0", "TexFunc 1 Center 0 0 0 Rotate 0 0 0 Scale 1 1 1")), ":9:"),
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
