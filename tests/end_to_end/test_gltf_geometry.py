"""glTF's arrays, nodes and rest pose. Expected values follow from its specification."""

import subprocess
from pathlib import Path

import numpy
import pytest

from gltf_files import BACK_FACES, FRONT_FACES, SQUARE, UVS, Gltf, pbr
from harness import run, write
from swatches import (AMBIENT, BLUE, FRONT, GREEN, QUAD, QUARTERS, RED, WHITE, channels_of,
                      corners_of, middle_of, notes_on, picture)

SMALL = numpy.array(SQUARE) / 4


def quarters(file):
    return pbr(baseColorTexture=file.texture([QUARTERS[:2], QUARTERS[2:]], magFilter=9728))


def extent_of(file):
    """Returns the least and the greatest x and y that the model covers."""
    rows, columns = picture(f"{AMBIENT}mesh {file.write()}").any(axis=2).nonzero()
    return [columns.min() / 20 - 1, (columns.max() + 1) / 20 - 1,
            1 - (rows.max() + 1) / 20, 1 - rows.min() / 20]


@pytest.mark.parametrize("name", ["m.glb", "m.gltf"])
@pytest.mark.parametrize("kind, full", [("i1", 127), ("u1", 255), ("i2", 32767), ("u2", 65535)])
def test_normalized_attributes(name, kind, full):
    file = Gltf()
    file.part(quarters(file), node={"translation": [-1, -1, 0], "scale": [2, 2, 2]},
              POSITION=file.accessor(numpy.maximum(SQUARE, 0) * full, kind, normalized=True),
              TEXCOORD_0=file.accessor(numpy.array(UVS) * full, kind, normalized=True))
    assert corners_of(file.write(name)) == QUARTERS


def test_quantized_attributes_are_scaled_by_the_node_and_the_texture_transform():
    file = Gltf()
    file.root["extensionsRequired"] = ["KHR_mesh_quantization", "KHR_texture_transform"]
    material = quarters(file)
    material["pbrMetallicRoughness"]["baseColorTexture"]["extensions"] = {
        "KHR_texture_transform": {"scale": [1 / 4095] * 2}}
    file.part(material, node={"scale": [1e-3] * 3},
              POSITION=file.accessor(numpy.array(SQUARE) * 1000, "i2"),
              TEXCOORD_0=file.accessor(numpy.array(UVS) * 4095, "u2"))
    assert corners_of(file.write()) == QUARTERS and notes_on("m.glb") == []


def test_interleaved_attributes():
    file = Gltf()
    view = file.view(numpy.hstack([UVS, SQUARE]).astype("f4").tobytes(), byteStride=20)
    uvs, points = (file.add("accessors", bufferView=view, byteOffset=offset, componentType=5126,
                            count=4, type=kind) for offset, kind in ((0, "VEC2"), (8, "VEC3")))
    assert corners_of(file.part(quarters(file), POSITION=points,
                                TEXCOORD_0=uvs).write()) == QUARTERS


@pytest.mark.parametrize("has_base", [True, False])
def test_a_sparse_accessor(has_base):
    file = Gltf()
    points = file.accessor(SMALL * [[0], [1], [0], [1]] if has_base else SMALL, sparse={
        "count": 2, "indices": {"bufferView": file.view(bytes([0, 2])), "componentType": 5121},
        "values": {"bufferView": file.view(numpy.array([[-.5, -.25, 0], [.25, .75, 0]],
                                                       "f4").tobytes())}})
    if not has_base:
        del file.root["accessors"][points]["bufferView"]
    expected = [-.5, .25, -.25, .75]
    assert extent_of(file.part({"doubleSided": True}, POSITION=points)) == pytest.approx(
        expected, abs=0.16)


@pytest.mark.parametrize("mode, faces", [(5, [0, 1, 3, 2]), (5, [0, 0, 0, 1, 3, 2]), (6, None)])
def test_strips_and_fans_face_the_front(mode, faces):
    file = Gltf()
    assert corners_of(file.part(quarters(file), faces, more={"mode": mode}).write()) == QUARTERS
    assert notes_on("m.glb") == []


def test_draco():
    write("q.obj", QUAD + "f 1/4 2/3 3/2\nf 1/4 3/2 4/1\n")
    subprocess.run(["draco_encoder", "-i", "q.obj", "-o", "q.drc"], check=True, capture_output=True)
    file = Gltf()
    file.root["extensionsRequired"] = ["KHR_draco_mesh_compression"]
    data = Path("q.drc").read_bytes()
    compressed = {"bufferView": file.view(data), "attributes": {"POSITION": 0, "TEXCOORD_0": 1}}
    file.part(quarters(file), more={"extensions": {"KHR_draco_mesh_compression": compressed}})
    for accessor in file.root["accessors"]:
        del accessor["bufferView"]
    assert corners_of(file.write()) == QUARTERS
    # After a header of 11 bytes and the kind of traversal come the counts, in 7 bits to a byte.
    whole = file.data
    file.data = whole[:13] + b"\xff\xff\xff\x7f" + whole[17:]
    assert f"too short for {2 ** 28 - 1} faces" in run(file.write(), status=2).stderr
    file.data = whole
    file.root["bufferViews"][0]["byteLength"] = len(data) // 2
    assert "Draco data is damaged" in run(file.write(), status=2).stderr


def test_faces_without_normals_are_flat():
    points = [[-1, -1, -.3], [0, -1, 0], [0, 1, 0], [-1, 1, -.3], [1, -1, -.3], [1, 1, -.3]]
    file = Gltf().part(faces=FRONT_FACES + [1, 4, 5, 1, 5, 2], POSITION=points, TEXCOORD_0=None)
    run(write("a.rt", f"{FRONT}mesh {file.write()}"), "--aov", "normal")
    slope = 0.3 / numpy.hypot(1, 0.3)
    assert channels_of("a.exr")["N.X"][20, 19:21] == pytest.approx([-slope, slope], abs=0.002)


@pytest.mark.parametrize("instances", [1, 60_000])
@pytest.mark.parametrize("faces, material, node, normal, pairs, is_seen", [
    (FRONT_FACES, {}, {}, 1, "", True),
    (BACK_FACES, {}, {}, -1, "", False),
    (BACK_FACES, None, {}, -1, "", False),
    (BACK_FACES, {"doubleSided": True}, {}, -1, "", True),
    # The winding decides, and not the normals. A mirroring node keeps the side.
    (FRONT_FACES, {}, {}, -1, "", True),
    (BACK_FACES, {}, {}, 1, "", False),
    (FRONT_FACES, {}, {"scale": [-1, 1, 1]}, 1, "", True),
    (FRONT_FACES, {}, {"scale": [1, 1, -1]}, 1, "", False),
    (BACK_FACES, {}, {}, -1, "transmit=0.001", True)])
def test_single_sided_faces(faces, material, node, normal, pairs, is_seen, instances):
    Gltf().part(material, faces, node, NORMAL=[[0, 0, normal]] * 4).write()
    hidden = f"mesh m.glb 9,9,9 {pairs}\n" * (instances - 1)
    assert list(middle_of(f"{AMBIENT}mesh m.glb {pairs}\n{hidden}")) == [255 * is_seen] * 3


@pytest.mark.parametrize("alpha", [{}, {"alphaMode": "BLEND", **pbr([1, 1, 1, 0.8])}])
@pytest.mark.parametrize("faces, is_dark", [(FRONT_FACES, True), (BACK_FACES, False)])
def test_a_single_sided_face_stops_the_light_that_meets_its_front(faces, is_dark, alpha):
    Gltf().part(alpha, faces, {"translation": [0, 0, 6]}).write()
    level = middle_of(f"{FRONT}dl 0,0,1 1\npl 0,0,0 0,0,1 255,255,255\nmesh m.glb")[0]
    assert level == (255 if not is_dark else 51 if alpha else 0)


def test_a_skin_blends_its_joints_and_ignores_its_node():
    file = Gltf()
    lowered = numpy.identity(4)
    lowered[3, 1] = -0.5
    leaf = file.add("nodes", translation=[0, 0.25, 0])
    joints = [file.add("nodes", translation=[0.5, 0.25, 0], children=[leaf]), leaf]
    skin = file.add("skins", joints=joints, inverseBindMatrices=file.accessor(
        [numpy.identity(4).ravel(), lowered.ravel()]))
    # The first joint moves by (0.5, 0.25) and the second by (0.5, 0). The top corners take the
    # first alone, from a second set; the bottom ones take a fifth of it.
    file.part(node={"skin": skin, "translation": [-9, 0, 0]}, POSITION=SMALL,
              JOINTS_0=file.accessor([[0, 1, 0, 0]] * 4, "u1"),
              WEIGHTS_0=file.accessor([[51, 204, 0, 0]] * 2 + [[0] * 4] * 2, "u1", normalized=True),
              JOINTS_1=file.accessor([[0] * 4] * 4, "u2"),
              WEIGHTS_1=[[0] * 4] * 2 + [[0, 0, 0, 1]] * 2)
    assert extent_of(file) == pytest.approx([0.25, 0.75, -0.2, 0.5])


@pytest.mark.parametrize("node, expected", [
    ({}, [0, 0.5, -0.25, 0.25]), ({"weights": [0, -0.5]}, [-0.25, 0.25, -0.75, -0.25])])
def test_morph_targets_have_their_default_weights(node, expected):
    file = Gltf()
    targets = [{"POSITION": file.accessor([move] * 4)} for move in ([1, 0, 0], [0, 1, 0])]
    file.part(node=node, POSITION=SMALL, more={"targets": targets})
    file.root["meshes"][0]["weights"] = [0.25, 0]
    assert extent_of(file) == pytest.approx(expected)


def test_a_node_may_hold_many_instances():
    file = Gltf()
    arrays = {"TRANSLATION": file.accessor([[-0.5, 0, 0], [0.5, 0, 0]]),
              "SCALE": file.accessor([[1, 1, 1], [1, 2, 1]])}
    file.part(POSITION=SMALL, node={"translation": [0, 0.25, 0], "extensions": {
        "EXT_mesh_gpu_instancing": {"attributes": arrays}}})
    assert extent_of(file) == pytest.approx([-0.75, 0.75, -0.25, 0.75])


def test_the_chosen_scene_is_drawn_or_else_all_nodes():
    file = Gltf().part(pbr([1, 0, 0, 1])).part(pbr([0, 0, 1, 1]), node={"translation": [0, 0, 1]})
    file.root.update(scenes=[{"nodes": [1]}, {"nodes": [0]}], scene=1)
    assert corners_of(file.write()) == [RED] * 4
    del file.root["scenes"], file.root["scene"]
    assert corners_of(file.write()) == [BLUE] * 4


def test_one_note_names_all_that_is_left_out():
    file = Gltf()
    for _ in range(2):
        file.part({"extensions": {"KHR_materials_sheen": {}}}, FRONT_FACES + [0, 1, 9, 0, 0, 1])
    file.part(more={"mode": 1}).part(more={"mode": 0}, node={"scale": "large"})
    file.part({**pbr([0, 1, 0, 1]), "alphaMode": "HASHED", "doubleSided": 1},
              node={"translation": [0, 0, 1]})
    file.root.update(animations=[{}], cameras=[{}], extensionsUsed=["KHR_lights_punctual"])
    [note] = notes_on(file.write())
    for thing in ("KHR_materials_sheen", "KHR_lights_punctual", "animations", "cameras", "lines",
                  "points", "2 faces with a missing vertex", "2 faces with no area", "'HASHED'",
                  "'doubleSided'"):
        assert note.count(thing) == 1, thing
    assert corners_of("m.glb") == [GREEN] * 4


def test_many_primitives_may_share_all_the_vertices():
    file = Gltf()
    points = file.accessor(numpy.vstack([SQUARE, numpy.zeros((500_000, 3))]))
    file.part(POSITION=points, TEXCOORD_0=None)
    file.root["meshes"][0]["primitives"] *= 20_000
    assert "40000 shapes" in run(file.write(), "--check").stdout


@pytest.mark.parametrize("cut", [11, 19, 100, -30])
def test_a_glb_file_that_is_cut_off_is_refused(cut):
    path = Path(Gltf().part().write())
    assert corners_of(path) == [WHITE] * 4
    path.write_bytes(path.read_bytes()[:cut])
    assert "it is cut off" in run(path, status=2).stderr
