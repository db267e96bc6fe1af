"""glTF's materials. Expected values follow from its specification, and from closed forms."""

import numpy
import pytest

from gltf_files import BACK_FACES, SQUARE, UVS, Gltf, extensions, linear, pbr
from harness import SCENES, exact_bytes, read_image, run, write, write_image
from swatches import (AMBIENT, BLUE, FRONT, GREEN, QUAD, QUAD_WITH_MTL, QUARTERS, RED, WHITE,
                      channels_of, corners_of, middle_of, notes_on, picture)

COLOUR = [200, 128, 30]
LINEAR = [linear(level) for level in COLOUR]
NEAREST, CLAMP, MIRROR = 9728, 33071, 33648
UP = [[0, 0, 1]] * 4
# This wall shows the light that passes a model at z = 6, which is behind the eye.
SHADOW = f"{FRONT}dl 0,0,1 1\npl 0,0,0 0,0,1 255,255,255\nmesh m.glb 0,0,6"


def write_colour(route):
    file = Gltf()
    if route == "factor":
        return file.part(pbr(LINEAR + [1])).write()
    if route == "image":
        return file.part(pbr(baseColorTexture=file.texture([[COLOUR]]))).write()
    if route == "vertices":
        return file.part(COLOR_0=[LINEAR] * 4).write()
    if route == "short vertices":
        levels = numpy.rint(numpy.array([LINEAR + [1]] * 4) * 65535)
        return file.part(COLOR_0=file.accessor(levels, "u2", normalized=True)).write()
    if route == "glow":
        return file.part({**pbr([0, 0, 0, 1]), "emissiveFactor": [each / 4 for each in LINEAR],
                          **extensions(emissive_strength={"emissiveStrength": 4})}).write()
    if route == "glow image":
        return file.part({**pbr([0, 0, 0, 1]), "emissiveFactor": [1, 1, 1],
                          "emissiveTexture": file.texture([[COLOUR]])}).write()
    if route == "specular-glossiness":
        return file.part(extensions(pbrSpecularGlossiness={"diffuseFactor": LINEAR + [1]})).write()
    levels = " ".join(map(str, COLOUR))
    if route == "ply":
        return write("m.ply", "ply\nformat ascii 1.0\nelement vertex 3\n" + "".join(
            f"property float {axis}\n" for axis in "xyz") + "".join(
            f"property uchar {name}\n" for name in ("red", "green", "blue"))
            + "element face 1\nproperty list uchar int vertex_indices\nend_header\n"
            + f"-1 -1 0 {levels}\n3 -1 0 {levels}\n-1 3 0 {levels}\n3 0 1 2\n")
    write_image("c.png", numpy.array([[COLOUR]], "u1"))
    write("m.mtl", "newmtl paint\n" + (
        "map_Kd c.png" if route == "map_Kd" else "Kd " + " ".join(str(c / 255) for c in COLOUR)))
    return write("m.obj", QUAD_WITH_MTL)


@pytest.mark.parametrize("gamma", ["1", "2.2", "srgb"])
@pytest.mark.parametrize("route", ["factor", "image", "vertices", "short vertices", "glow",
                                   "glow image", "specular-glossiness", "Kd", "map_Kd", "ply"])
def test_one_colour_looks_the_same_by_every_route(route, gamma):
    assert corners_of(write_colour(route), "--gamma", gamma) == [COLOUR] * 4


def test_colours_multiply_as_linear_values_under_the_srgb_gamma():
    file = Gltf()
    file.part(pbr([0.5] * 3 + [1], baseColorTexture=file.texture([[COLOUR]])),
              COLOR_0=[[0.4] * 3] * 4)
    run(write("a.rt", f"{AMBIENT}mesh {file.write()}"), "--gamma", "srgb")
    assert read_image("a.exr")[20, 20] == pytest.approx(0.2 * numpy.array(LINEAR), rel=0.003)


def write_alpha_steps(route, **material):
    """Writes a red square whose alpha is 0.2 on the left and 0.8 on the right."""
    file = Gltf()
    if route == "image":
        image = file.texture([[RED + [51], RED + [204]]], magFilter=NEAREST)
        return file.part({**pbr(baseColorTexture=image), **material}).write()
    for x, alpha in ((-1, 0.2), (1, 0.8)):
        node = {"translation": [x, 0, 0]}
        if route == "factor":
            file.part({**pbr([1, 0, 0, alpha]), **material}, node=node)
        else:
            file.part({**pbr([1, 0, 0, 0.8]), **material}, node=node,
                      COLOR_0=[[1, 1, 1, alpha / 0.8]] * 4)
    return file.write()


@pytest.mark.parametrize("route", ["image", "factor", "vertices"])
@pytest.mark.parametrize("material, coverage", [
    ({}, [1, 1]), ({"alphaMode": "BLEND"}, [0.2, 0.8]), ({"alphaMode": "MASK"}, [0, 1]),
    ({"alphaMode": "MASK", "alphaCutoff": 0.1}, [1, 1]),
    ({"alphaMode": "MASK", "alphaCutoff": 0.9}, [0, 0])])
def test_alpha_covers_the_background_and_stops_the_light(route, material, coverage):
    write_alpha_steps(route, **material)
    seen = picture(f"{AMBIENT}bg 0,0,255\nmesh m.glb")[20, [10, 30]]
    assert abs(seen - [[255 * each, 0, 255 * (1 - each)] for each in coverage]).max() < 1
    assert abs(picture(SHADOW)[20, [10, 30], 1] - 255 * (1 - numpy.array(coverage))).max() < 1
    run(write("a.rt", f"{AMBIENT}mesh m.glb"), "--alpha")
    assert read_image("a.exr")[20, [10, 30], 3] == pytest.approx(coverage, abs=0.002)


@pytest.mark.parametrize("renderer", ["whitted", "raycast", "zbuffer", "flat"])
def test_a_cut_out_is_not_there_for_any_renderer_or_channel(renderer):
    write_alpha_steps("image", alphaMode="MASK")
    layers = "".join(f"mesh m.glb 0,0,{-z / 10}\n" for z in range(20))
    run(write("a.rt", f"{AMBIENT}pl 0,0,-3 0,0,1 0,255,0\n{layers}".replace(" ortho=2", "")),
        "--aov", "depth", "--renderer", renderer)
    channels = channels_of("a.exr")
    assert list(channels["G"][20, [18, 22]]) == [1, 0]
    assert channels["Z"][20, [18, 22]] == pytest.approx([8, 5])


def test_blended_layers_go_on_beyond_the_depth():
    write_alpha_steps("image", alphaMode="BLEND")
    layers = "".join(f"mesh m.glb 0,0,{-z / 10}\n" for z in range(12))
    rest = 0.8 ** 12
    assert picture(f"{AMBIENT}bg 0,0,255\n{layers}")[20, 10] == pytest.approx(
        [255 * (1 - rest), 0, 255 * rest], abs=1)


def test_blended_layers_leave_the_depth_to_a_mirror_behind_them():
    file = Gltf().part(pbr(LINEAR + [1], 1, 0))
    for z in range(1, 7):
        file.part({**pbr([1, 1, 1, 0]), "alphaMode": "BLEND", "doubleSided": True},
                  node={"translation": [0, 0, z / 10]})
    scene = f"{FRONT}bg 255,255,255\nmesh {file.write()}"
    assert list(middle_of(scene, "--depth", 2)) == COLOUR
    assert not middle_of(scene, "--depth", 1).any()


def test_transmit_makes_glass_of_a_metal():
    model = Gltf().part(pbr(metallic=1, roughness=0)).write()
    assert list(middle_of(f"{FRONT}bg 100,100,100\nmesh {model} transmit=0.9")) == [90] * 3


@pytest.mark.parametrize("gamma", [1, "srgb"])
def test_a_volumes_colour_is_the_same_under_any_gamma(gamma):
    glass = {**pbr(roughness=0), **extensions(
        transmission={"transmissionFactor": 1}, ior={"ior": 1},
        volume={"thicknessFactor": 1, "attenuationDistance": 1, "attenuationColor": LINEAR})}
    file = Gltf().part(glass).part(glass, BACK_FACES, {"translation": [0, 0, -1]})
    # Without a gamma, two sRGB values are multiplied, which is only near their product's.
    assert middle_of(f"{FRONT}bg 255,255,255\nmesh {file.write()}", "--gamma", gamma) == (
        pytest.approx(COLOUR, abs=1 if gamma == "srgb" else 9))


def test_a_lone_sheet_that_faces_away_is_named():
    model = Gltf().part(faces=BACK_FACES).write()
    assert "face away" in run(model, "--resolution", "40x40", "--strict").stdout
    assert notes_on(model, "--view", "180,0") == []


def test_a_small_bright_subject_on_a_dark_floor_is_not_overexposed():
    def subject_on(floor):
        file = Gltf().part(pbr([floor] * 3 + [1]))
        file.part(pbr(LINEAR + [1]), node={"translation": [0, 0, 0.01], "scale": [0.2] * 3})
        run(file.write(), "--view", "0,0", "--resolution", "40x40", "-o", "a.exr")
        return read_image("a.exr")[20, 20, 0]

    assert subject_on(0.8) <= subject_on(0.005) < 1


def test_faces_back_to_back_each_show_their_own_side():
    file = Gltf()
    for colour, faces in ((GREEN, BACK_FACES), (RED, BACK_FACES[::-1])):
        image = file.texture([[colour + [200]]])
        file.part({**pbr(baseColorTexture=image), "alphaMode": "MASK"}, faces)
    assert corners_of(file.write()) == [RED] * 4
    assert corners_of("m.glb 0,0,0 0,180,0") == [GREEN] * 4


@pytest.mark.parametrize("axis", ["wrapS", "wrapT"])
@pytest.mark.parametrize("wrap, expected", [
    (10497, "rgrgrg"), (CLAMP, "rrrggg"), (MIRROR, "grrggr")])
def test_a_samplers_wrapping(axis, wrap, expected):
    file = Gltf()
    image = file.texture([[RED, GREEN]] if axis == "wrapS" else [[RED], [GREEN]],
                         magFilter=NEAREST, **{axis: wrap})
    file.part(pbr(baseColorTexture=image), TEXCOORD_0=numpy.array(UVS) * 3 - 1)
    levels = picture(f"{AMBIENT}mesh {file.write()}")
    line = (levels[20] if axis == "wrapS" else levels[:, 20])[[1, 10, 15, 24, 30, 38]]
    assert line.tolist() == [RED if letter == "r" else GREEN for letter in expected]


def test_a_clamped_image_is_interpolated_but_not_across_its_edge():
    file = Gltf()
    file.part(pbr(baseColorTexture=file.texture([[[0] * 3, WHITE]], wrapS=CLAMP)))
    expected = numpy.clip((numpy.arange(40) + 0.5) / 20 - 0.5, 0, 1) * 255
    assert picture(f"{AMBIENT}mesh {file.write()}")[20, :, 0] == pytest.approx(expected, abs=1)


@pytest.mark.parametrize("info, expected", [
    ({"texCoord": 1}, [GREEN, RED, WHITE, BLUE]),
    ({"texCoord": 2}, [BLUE, WHITE, RED, GREEN]),
    ({"extensions": {"KHR_texture_transform": {"texCoord": 1, "offset": [0, 0.5]}}},
     [WHITE, BLUE, GREEN, RED])])
def test_each_image_has_its_own_coordinates_and_transform(info, expected):
    file = Gltf()
    glow = file.texture([QUARTERS[:2], QUARTERS[2:]], magFilter=NEAREST)
    material = {**pbr(baseColorTexture=file.texture([[[0] * 3]])), "emissiveFactor": [1, 1, 1],
                "emissiveTexture": {**glow, **info}}
    file.part(material, TEXCOORD_1=[[1 - u, v] for u, v in UVS],
              TEXCOORD_2=[[u, 1 - v] for u, v in UVS])
    assert corners_of(file.write()) == expected


def normal_at_middle(scene):
    run(write("a.rt", scene), "--aov", "normal")
    return [channels_of("a.exr")[f"N.{axis}"][20, 20] for axis in "XYZ"]


@pytest.mark.parametrize("instances", [1, 60_000])
@pytest.mark.parametrize("attributes, node, scale, expected", [
    ({}, {}, 1, [0.6, 0.2]),
    ({}, {}, 0.5, [0.3, 0.1]),
    ({"TEXCOORD_0": [[1 - u, v] for u, v in UVS]}, {}, 1, [-0.6, 0.2]),
    ({"TEXCOORD_0": [[v, 1 - u] for u, v in UVS]}, {}, 1, [0.2, -0.6]),
    ({"TANGENT": [[0, 1, 0, 1]] * 4}, {}, 1, [-0.2, 0.6]),
    ({"TANGENT": [[1, 0, 0, -1]] * 4}, {}, 1, [0.6, -0.2]),
    ({"TANGENT": [[1, 0, 0, 1]] * 4}, {"scale": [-1, 1, 1]}, 1, [-0.6, 0.2])])
def test_a_normal_map_is_in_tangent_space(attributes, node, scale, expected, instances):
    file = Gltf()
    image = {**file.texture([[[204, 153, 255]]]), "scale": scale}
    file.part({"normalTexture": image}, node=node, NORMAL=UP, **attributes).write()
    models = "mesh m.glb\n" + "mesh m.glb 9,9,9\n" * (instances - 1)
    expected = numpy.array(expected + [1]) / numpy.linalg.norm(expected + [1])
    assert normal_at_middle(FRONT + models) == pytest.approx(expected, abs=0.003)
    # A left-handed scene turns z around, and nothing else.
    left = "R 40 40\nC 0,0,-5 0,0,1 60 ortho=2\n"
    assert normal_at_middle(left + models) == pytest.approx(expected * [1, 1, -1], abs=0.003)


def test_occlusion_dims_only_the_ambient_light():
    file = Gltf()
    file.part({"occlusionTexture": {**file.texture([[[51, 255, 255]]]), "strength": 0.5}}).write()
    assert middle_of(f"{AMBIENT}mesh m.glb")[0] == 153
    assert middle_of(f"{FRONT}dl 0,0,1 1\nmesh m.glb")[0] == 255


@pytest.mark.parametrize("metallic, roughness", [(0, 51), (255, 51), (102, 153), (255, 0)])
def test_roughness_and_metal_look_the_same_from_an_image_as_from_factors(metallic, roughness):
    scene = f"{FRONT}A 0.1 255,255,255\nL 0.3,0,2 0.3\nbg 0,90,200\nmesh m.glb"
    Gltf().part(pbr(LINEAR + [1], metallic / 255, roughness / 255)).write()
    expected = picture(scene)
    file = Gltf()
    image = file.texture([[[7, roughness, metallic]]])
    file.part(pbr(LINEAR + [1], 1, 1, metallicRoughnessTexture=image)).write()
    assert abs(picture(scene) - expected).max() <= 1 and expected.std(axis=(0, 1)).max() > 1


@pytest.mark.parametrize("metallic, roughness, pairs, expected", [
    (1, 0, "", COLOUR), (1, 1, "", [0] * 3), (0, 0, "", [0] * 3), (1, 0, "reflect=0.2", [51] * 3)])
def test_a_smooth_metal_is_a_mirror_of_its_colour(metallic, roughness, pairs, expected):
    Gltf().part(pbr(LINEAR + [1], metallic, roughness)).write()
    assert list(middle_of(f"{FRONT}bg 255,255,255\nmesh m.glb {pairs}")) == expected


def test_an_unlit_surface_shows_its_colour_in_any_light():
    Gltf().part({**pbr(LINEAR + [1], 1, 0), "emissiveFactor": [1, 1, 1],
                 **extensions(unlit={})}).write()
    for light in ("", "A 1 255,255,255\ndl 0,0,1 1\n"):
        assert list(middle_of(f"{FRONT}{light}mesh m.glb")) == COLOUR


@pytest.mark.parametrize("ior", [1, 1.5, 3])
def test_glass_filters_what_fresnels_reflection_leaves(ior):
    Gltf().part({**pbr(LINEAR + [1], roughness=0),
                 **extensions(transmission={"transmissionFactor": 1}, ior={"ior": ior})}).write()
    passing = 1 - ((ior - 1) / (ior + 1)) ** 2
    assert middle_of(f"{AMBIENT}pl 0,0,-1 0,0,1 255,255,255\nmesh m.glb") == pytest.approx(
        numpy.array(COLOUR) * passing, abs=1)
    assert list(middle_of(SHADOW)) == COLOUR


def test_a_transmission_image_varies_the_glass_and_its_shadow():
    file = Gltf()
    image = file.texture([[[0, 255, 255], [255, 0, 0]]], magFilter=NEAREST)
    file.part({**pbr(roughness=0), **extensions(ior={"ior": 1}, transmission={
        "transmissionFactor": 0.8, "transmissionTexture": image})}).write()
    assert picture(f"{AMBIENT}bg 0,0,255\nmesh m.glb")[20, [10, 30]].tolist() == [WHITE,
                                                                                  [51, 51, 255]]
    assert list(picture(SHADOW)[20, [10, 30], 0]) == [0, 204]


@pytest.mark.parametrize("volume", [{}, {"thicknessFactor": 1}])
def test_only_a_volume_bends_the_ray(volume):
    file = Gltf()
    glass = extensions(transmission={"transmissionFactor": 1}, ior={"ior": 1.5}, volume=volume)
    file.part({**pbr(roughness=0), **glass}, POSITION=numpy.array(SQUARE) * 2).write()
    # The wall glows where x is over 0. The middle ray meets the glass at 45 degrees.
    row = picture(f"{FRONT}sq 5,0,-2 0,0,1 10 255,255,255 emit=1\nmesh m.glb 0,0,0 0,45,0")[20, :,
                                                                                            0]
    slope = numpy.tan(numpy.pi / 4 - numpy.arcsin(0.5 ** 0.5 / 1.5)) if volume else 0
    assert (row < 128).sum() / 20 - 1 == pytest.approx(2 * slope / (1 + slope), abs=0.05)


def test_what_a_material_does_not_get_is_noted():
    file = Gltf()
    images = [{**file.texture([[WHITE]]), "texCoord": each} for each in range(3)]
    file.root["images"].append({"uri": "gone.png"})
    file.part({**pbr(baseColorTexture=images[0]), "normalTexture": images[1],
               "occlusionTexture": images[2], "emissiveFactor": [1, 1, 1],
               "emissiveTexture": {"index": file.add("textures", source=3)},
               **extensions(transmission={"transmissionFactor": 0.5})})
    notes = "\n".join(notes_on(file.write()))
    for thing in ("gone.png", "'occlusionTexture' on a third set", "rough glass",
                  "lacks the texture coordinates"):
        assert notes.count(thing) == 1, thing


def test_all_of_it_gives_the_same_bits_on_any_kernel_and_ranks():
    random = numpy.random.default_rng(5)
    file = Gltf()
    for number in range(24):
        def image():
            return {**file.texture(random.integers(0, 256, (37, 64, 4)),
                                   wrapS=[CLAMP, MIRROR][number % 2],
                                   magFilter=NEAREST + number % 3 % 2),
                    "texCoord": int(random.integers(2))}

        material = {**pbr(metallic=number % 2, roughness=0.5, baseColorTexture=image(),
                          metallicRoughnessTexture=image()),
                    "normalTexture": image(), "occlusionTexture": image(),
                    "emissiveTexture": image(),
                    "emissiveFactor": [0.01] * 3, "doubleSided": number % 4 == 0,
                    "alphaMode": ["OPAQUE", "MASK", "BLEND"][number % 3],
                    **extensions(transmission={"transmissionFactor": number % 5 / 4},
                                 volume={"thicknessFactor": number % 2})}
        file.part(material, node={"translation": list(random.normal(size=3)),
                                  "rotation": list(random.normal(size=4))},
                  NORMAL=random.normal(UP, 0.3), TEXCOORD_1=random.normal(0, 3, (4, 2)),
                  COLOR_0=random.uniform(0.6, 1, (4, 4)))
    write("q.obj", QUAD + "f 1/1 2/2 3/3 4/4\n")
    scene = write("a.rt", f"""R 61 43\nA 0.3 255,255,255\nC 0,1,-6 0,0,1 60\nL 3,5,-4 0.7 radius=0.5
        set samples 2\nset light-samples 2\nset ao-samples 4\nset depth 3
        pl 0,-2,0 0,1,0 255,255,255 texture="{SCENES}/parts/wood.jpg" reflect=0.2
        sp 2,0,0 2 255,255,255 bump="{SCENES}/parts/dimple.png" tiles=9 reflect=0.5
        mesh {file.write()}\n""" + "".join(
        f'mesh "{SCENES}/parts/knot.ply" {i - 9},-2,3 fit=1 reflect=0.3\n' for i in range(20)))
    expected = exact_bytes(scene, "--isa", "scalar", "--threads", 1)
    assert exact_bytes(scene) == expected and exact_bytes(scene, ranks=3) == expected
