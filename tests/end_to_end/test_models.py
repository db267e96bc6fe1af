"""OBJ, PLY, STL and glTF files, as exporters write them and people change them."""

import json
import struct
from pathlib import Path

import numpy
import pytest

from harness import CORPUS, SCENES, fraction_within, needs_corpus, read_image, run, timings, write
from swatches import (BLUE, FLAT, GREEN, QUAD, QUAD_WITH_MTL, RED, WHITE, assert_quarters,
                      channels_of, corners_of, picture, write_quarters)

STL = ("solid s\nfacet normal 0 0 1\nouter loop\nvertex -1 -1 0\nvertex 1 -1 0\nvertex -1 1 0\n"
       "endloop\nendfacet\nendsolid s\n")
PLY_FACES = "element face 2\nproperty list uchar int vertex_indices"


def write_gltf(nodes, **more):
    """Writes a view-filling triangle with the four-colour texture. Two file names have a space."""
    write_quarters("my q.png")
    Path("my m.bin").write_bytes(
        numpy.array([-1, 1, 0, -1, -3, 0, 3, 1, 0, 0, 0, 0, 2, 2, 0], "<f4"))
    write("m.gltf", "\ufeff" + json.dumps({
        "asset": {"version": "2.0"}, "scene": 0, "scenes": [{"nodes": [0]}], "nodes": nodes,
        "meshes": [{"primitives": [{"attributes": {"POSITION": 0, "TEXCOORD_0": 1},
                                    "material": 0}]}],
        "materials": [{"pbrMetallicRoughness": {"baseColorTexture": {"index": 0}}}],
        "textures": [{"source": 0}], "images": [{"uri": "my%20q.png"}],
        "buffers": [{"uri": "my%20m.bin", "byteLength": 60}],
        "bufferViews": [{"buffer": 0, "byteLength": 60}],
        "accessors": [{"bufferView": 0, "byteOffset": offset, "componentType": 5126, "count": 3,
                       "type": kind} for offset, kind in ((0, "VEC3"), (36, "VEC2"))], **more}))


def ply_text(faces, lists, form="ascii", vertices="-1 -1 0\n1 -1 0\n1 1 0\n-1 1 0\n"):
    return (f"ply\nformat {form} 1.0\nelement vertex 4\nproperty float x\nproperty float y\n"
            f"property float z\n{faces}\nend_header\n{vertices}{lists}")


@pytest.mark.parametrize("camera", [FLAT, FLAT.replace("-5 0,0,1", "5 0,0,-1")
                                    + "set handedness right\n"])
def test_a_model_brings_its_materials_from_its_own_folder(camera):
    Path("my models").mkdir()
    write_quarters("my models/q.png")
    write("my models/m.mtl", "newmtl paint\nKd 1 1 1\nmap_Kd q.png\n")
    write("my models/m.obj", QUAD_WITH_MTL)
    assert_quarters(picture(camera + 'mesh "my models/m.obj"'))


@pytest.mark.parametrize("change", [
    lambda text: "\ufeff" + text.replace("\n", "\r\n"),
    lambda text: text.replace("\n", "\n\t "),
    lambda text: text.replace(" 0\n", " 0 # a remark\n").replace("4/4", "4/4 # a quad"),
    lambda text: text.replace("4/4\n", "4/4\nf 1/1 2/2\nl 1 2\n"),
    lambda text: text.replace("paint", "paint #2"),
    lambda text: text.replace(" 0\n", " .0\n").replace("v 1", "v +1."),
    lambda text: text.replace("v 1 ", "v 1,0 "),
    lambda text: text.replace("v 1 1", "v 1 \\\n1").replace("2/2 ", "2/2\\\r\n"),
    lambda text: text.replace("v 1 1 0", "v 1 1 0 1 1 1 1").replace("v -1 1 0", "v -1 1 0 1"),
    lambda text: text.replace("mtllib m.mtl", 'mtllib "m.mtl"').replace("q.png", '"q.png"'),
    lambda text: text.replace("mtllib m.mtl\n", "") + "mtllib C:\\old\\gone.mtl m.mtl\n",
    lambda text: text.replace("map_Kd", "MAP_KD -blendu on -s 1 -mm 0 1"),
    lambda text: text.replace("q.png", "q.png  -bm 1 # wood").replace("paint", "DefaultMaterial"),
])
def test_obj_files_as_people_save_them(change):
    write_quarters("q.png")
    write("m.mtl", change("newmtl paint\nmap_Kd q.png\n"))
    write("m.obj", change(QUAD_WITH_MTL))
    assert_quarters(picture(FLAT + "mesh m.obj"))


@pytest.mark.parametrize("text", [
    ply_text(PLY_FACES, "0\n4 0 1 2 3"),
    "\ufeff" + ply_text(PLY_FACES, "3 0 1 2\n3 0 2.0 3\n").replace("\n", "\r\n\r\n  "),
    ply_text("element tristrips 1\nproperty list int int vertex_indices", "7 1 2 0 3 -1 0 1\n"),
    ply_text(f"element camera 1\nproperty float zoom\n{PLY_FACES}", "nan\n3 0 1 2\n3 0 2 3\n"),
], ids=range(4))
def test_ply_files_as_people_save_them(text):
    assert corners_of(write("m.ply", text)) == [WHITE] * 4


@pytest.mark.parametrize("order, form", [("<", "little"), (">", "big")])
@pytest.mark.parametrize("line_end", ["\n", "\r\n"])
def test_a_binary_ply_file_may_start_with_a_line_feed(order, form, line_end):
    header = ply_text(PLY_FACES, "", f"binary_{form}_endian", "").replace(
        "element vertex", "element mark 1\nproperty uchar value\nelement vertex")
    Path("m.ply").write_bytes(header.replace("\n", line_end).encode() + struct.pack(
        order + "B12fB3iB3i", 10, -1, -1, 0, 1, -1, 0, 1, 1, 0, -1, 1, 0, 3, 0, 1, 2, 3, 0, 2, 3))
    assert (picture(FLAT + "mesh m.ply") == 255).all()


@pytest.mark.parametrize("header, first, second", [
    ("property uchar red\nproperty uchar green\nproperty uchar blue", "0 0 255", "0 255 0"),
    ("property list uchar float texcoord\ncomment TextureFile my q.png", "6" + " .25 .25" * 3,
     "6" + " .75 .75" * 3)])
def test_ply_faces_have_their_own_colours_and_uvs(header, first, second):
    write_quarters("my q.png")
    write("m.ply", ply_text(f"{PLY_FACES}\n{header}", f"3 0 1 2 {first}\n3 0 2 3 {second}\n"))
    assert corners_of("m.ply")[::3] == [GREEN, BLUE]


def test_opacity_goes_into_alpha_unless_the_mesh_line_overrides_it():
    write("m.mtl", "newmtl film\nKd 1 0 0\nKe 0 1 0\nd 0.25\n")
    write("m.obj", f"mtllib m.mtl\n{QUAD}usemtl film\nf 1 2 3 4\n")
    for pairs, expected in (("", [0.25, 0.25, 0, 0.25]), ("transmit=0 emit=0", [1, 0, 0, 1])):
        run(write("a.rt", f"{FLAT}bg 0,0,255\nmesh m.obj {pairs}"), "--alpha")
        assert list(read_image("a.exr")[9, 20]) == expected


def test_instances_look_like_copies():
    def knots(count):
        near = [f"{3 * i - 3},0,{i} {40 * i},{70 * i},10 0.{3 + i} 255,{90 * i},0"
                for i in range(3)]
        hidden = [f"{i},1e3,-1e3" for i in range(count - 3)]
        return picture("R 160 90\nA 0.2 255,255,255\nC 0,1,-8 0,0,1 70\nL 4,9,-9 0.8\n"
                       "pl 0,-2,0 0,1,0 200,200,200\n" + "".join(
                           f'mesh "{SCENES}/parts/knot.ply" {transform} reflect=0.2\n'
                           for transform in near + hidden), "--depth", 2)

    assert fraction_within(knots(3), knots(40), 2) > 0.995


def test_a_thousand_instances_share_their_triangles():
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


@pytest.mark.parametrize("options, expected", [
    ("-o 0.5", [GREEN, RED, WHITE, BLUE]), ("-s 1 -1 1", [BLUE, WHITE, RED, GREEN]),
    ("-s 0.25 0.25 -o 0.625 0.625", [GREEN] * 4)])
def test_an_mtl_file_scales_and_moves_its_image(options, expected):
    write_quarters("q.png")
    write("m.mtl", f"newmtl paint\nmap_Kd {options} q.png\n")
    assert corners_of(write("m.obj", QUAD_WITH_MTL)) == expected


@pytest.mark.parametrize("colour, material, expected", [
    ("", "Kd .2", [51, 51, 51]), (" 1 0.2 0", "Kd 1 1 1", [255, 51, 0]),
    (" 255 51 0", "Kd 1 1 1", [255, 51, 0])])
def test_an_obj_files_colours(colour, material, expected):
    write("m.mtl", f"newmtl paint\n{material}\n")
    text = QUAD_WITH_MTL.replace("1 0\nv", f"1 0{colour}\nv", 4)
    assert corners_of(write("m.obj", text)) == [expected] * 4


@pytest.mark.parametrize("name, text, cause", [
    ("m.obj", QUAD + "v 1 2\n", "line 9: a vertex takes three numbers"),
    ("m.obj", QUAD + "f 1 2 x\n", "line 9: 'x' is not the number of a vertex"),
    ("m.obj", QUAD + "f 1 2 5\n", "line 9: there is no 'v' number 5"),
    ("m.obj", QUAD + "f 1/1 2/7 3/3\n", "line 9: there is no 'vt' number 7"),
    ("m.stl", "\0" * 80 + "\2" + "\0" * 70, "announces 2 faces, but holds 1"),
    ("m.obj", QUAD + "f" + " 1 2 3" * 3334, "limit of 10000"),
    ("m.obj", QUAD_WITH_MTL, "m.mtl: line 2: Kd takes one number or three"),
    ("m.stl", STL[:-11], "cut off"),
    ("m.stl", STL + STL[:40], "cut off"),
    ("m.stl", STL.replace("endloop", "vertex 1 1 0\nendloop"), "line 7: 'endloop' should come"),
    ("m.stl", STL.replace("vertex 1 -1 0\n", ""), "line 6: 'vertex' should come"),
    ("m.stl", STL.replace("vertex 1 -1 0", "vertex 1 x 0"), "line 5: a vertex takes three"),
    ("m.stl", STL + STL.replace("facet n", "facte n"), "line 16: this face has no 'facet'"),
    ("m.ply", ply_text(PLY_FACES, "3 0 1 2\n3 0 2 4\n"), "a vertex that is not there"),
    ("m.ply", ply_text(PLY_FACES, "3 0 1 2 3\n"), "line 14: more numbers"),
    ("m.ply", ply_text(PLY_FACES, "3 0 1 2\n"), "less than its header says"),
    ("m.ply", ply_text(PLY_FACES, "3 0 1 2\n" * 3), "line 16: the header announces fewer"),
    ("m.ply", ply_text(PLY_FACES.replace("indices", "list"), "0\n0\n"), "vertex_indices"),
], ids=range(18))
def test_an_error_in_a_model_is_named(name, text, cause):
    write("m.mtl", "newmtl paint\nKd 1 0\n")
    assert cause in run(write(name, text), status=2).stderr


def test_an_mtl_file_finds_its_images_beside_it_and_applies_only_after_usemtl():
    Path("looks").mkdir()
    write_quarters("looks/q.png")
    write("looks/m.mtl", "newmtl paint\nmap_Kd q.png\nnewmtl unused\nKd 0 0 0\n")
    write("m.obj", f"mtllib looks/m.mtl\n{QUAD}f 1 2 3\nusemtl paint\nf 1/1 3/3 4/4\n")
    assert corners_of("m.obj")[::3] == [RED, WHITE]


@pytest.mark.parametrize("title, announced, mark, expected", [
    (b"solid", 0, 0, WHITE), (b"", 1, 0x8000 | 31 << 5, GREEN),
    (b"COLOR=\xff\0\0\xff", 1, 0x8000, RED), (b"COLOR=\xff\0\0\xff", 1, 31 << 5, GREEN)])
def test_binary_stl_files_and_their_colours(title, announced, mark, expected):
    Path("m.stl").write_bytes(struct.pack("<80sI12fH", title, announced, 0, 0, 1, -1, -1, 0,
                                          3, -1, 0, -1, 3, 0, mark) + b"\n")
    assert corners_of("m.stl") == [expected] * 4


@pytest.mark.parametrize("encoding", ["utf-8", "latin-1"])
def test_a_gltf_file_with_a_faulty_skin_is_drawn_without_it(encoding):
    write_gltf([{"mesh": 0, "skin": 0}, {}], skins=[{"joints": [1]}], meshes=[{"primitives": [
        {"attributes": {"POSITION": 0, "TEXCOORD_0": 1, "JOINTS_0": 0, "WEIGHTS_0": 0},
         "material": 0}]}])
    model = Path("m.gltf")
    model.write_bytes(model.read_bytes().replace(b"{}", '{"name": "pi\xe9"}'.encode(encoding)))
    assert corners_of("m.gltf") == [RED, GREEN, BLUE, WHITE]
    assert "a skin is left out" in run("m.gltf", "--check", "--strict").stdout


@pytest.mark.parametrize("old, new, cause", [
    ('"asset"', '"extensionsRequired": ["EXT_texture_webp"], "asset"', "'EXT_texture_webp'"),
    ("5126", "5124", "unknown componentType 5124"),
    ('"2.0"', '"1.0"', "it is glTF '1.0', and only 2.0 is read"),
    ('"byteOffset": 36', '"byteOffset": 40', "reaches beyond buffer view 0"),
    ('"buffer": 0,', '"buffer": 0, "byteOffset": 4,',
     "ends at byte 64, but its buffer has only 60"),
    ("my%20m.bin", "data:;base64,AA*A", "a letter that base64 lacks"),
    ("my%20m.bin", "gone.bin", "cannot read gone.bin"),
    ('3, "type": "VEC2"', '2, "type": "VEC2"', "one value for each vertex"),
    ('"POSITION": 0', '"POSITION": 7e89', "an accessor that is not there"),
    ('"attributes"', '"other"', "no sound glTF"),
    ('"nodes": [0]', '\n"nodes": [0,]', "line 2, column 13")])
def test_gltf_that_would_be_misread_is_refused(old, new, cause):
    write_gltf([{"mesh": 0}])
    assert cause in run(write("m.gltf", Path("m.gltf").read_text().replace(old, new)),
                        status=2).stderr


def test_an_undefined_material_is_a_warning():
    write("m.mtl", "newmtl other\n")
    assert "'paint' is in no .mtl file" in run(write("m.obj", QUAD_WITH_MTL), "--check").stderr


@pytest.mark.parametrize("text", [
    STL, STL.upper(), "\ufeff\r\n" + STL.replace("\n", "\r\n"), STL.replace("\n", " "),
    STL.replace(" s\n", " my facet and vertex\n"), STL.replace("0 0 1", "-1.#IND nan 0"),
    STL.replace(" normal 0 0 1", ""), STL.replace("-1 ", "-1,0 "),
    STL.replace("loop\n", "loop\n# vertex 9 9 9\n"),
    STL.replace("-1", "1") + "the next part\n" + STL], ids=range(10))
def test_stl_files_as_people_save_them(text):
    write("m.stl", text)
    assert (picture(FLAT + "mesh m.stl") > 0).mean() == pytest.approx(0.5, abs=0.02)


@pytest.mark.parametrize("nodes, expected", [
    ([{"mesh": 0}], [RED, GREEN, BLUE, WHITE]),
    ([{"mesh": 0, "scale": [-1, 1, 1]}], [GREEN, RED, WHITE, BLUE]),
    # The mesh is mirrored first, and then turned a quarter turn to the left.
    ([{"children": [1], "rotation": [0, 0, 0.5 ** 0.5, 0.5 ** 0.5]},
      {"mesh": 0, "scale": [-1, 1, 1]}], [RED, BLUE, GREEN, WHITE]),
])
def test_gltf_nodes_transform_their_meshes(nodes, expected):
    write_gltf(nodes)
    assert corners_of("m.gltf") == expected


@pytest.mark.parametrize("pairs, tilt", [("", 0), ("smooth=0", 1), ("smooth=20", 1)])
def test_parts_are_smoothed_across_their_seam(pairs, tilt):
    write("m.mtl", "newmtl a\nKd 1 0 0\nnewmtl b\nKd 0 1 0\n")
    write("m.obj", "mtllib m.mtl\nv -1 -1 -.3\nv 0 -1 0\nv 0 1 0\nv -1 1 -.3\nv 1 -1 -.3\n"
          "v 1 1 -.3\nusemtl a\nf 1 2 3 4\nusemtl b\nf 2 5 6 3\n")
    run(write("a.rt", f"{FLAT}mesh m.obj {pairs}"), "--aov", "normal")
    slope = 0.3 / numpy.hypot(1, 0.3)
    assert channels_of("a.exr")["N.X"][20, 20] == pytest.approx(tilt * slope, abs=0.01)


@pytest.mark.parametrize("transform, expected", [
    ({"offset": [0.5, 0]}, [GREEN, RED, WHITE, BLUE]),
    ({"scale": [1, -1]}, [BLUE, WHITE, RED, GREEN]),
    # By the matrix of KHR_texture_transform, this maps (u, v) to (v, 1 - u).
    ({"rotation": numpy.pi / 2, "offset": [0, 1]}, [BLUE, RED, WHITE, GREEN])])
def test_a_gltf_texture_transform_moves_the_image(transform, expected):
    texture = {"index": 0, "extensions": {"KHR_texture_transform": transform}}
    write_gltf([{"mesh": 0}], extensionsUsed=["KHR_texture_transform"],
               materials=[{"pbrMetallicRoughness": {"baseColorTexture": texture}}])
    assert corners_of("m.gltf") == expected


def test_instances_with_two_smooth_angles_look_like_two_copies_of_the_file():
    Path("copy.ply").write_bytes((SCENES / "parts" / "knot.ply").read_bytes())

    def knots(second):
        # The hidden instances are so many that the triangles are shared, and not copied.
        places = ["0,0,0"] + [f"{i},1e3,-1e3" for i in range(40)]
        return picture("R 160 90\nA 0.2 255,255,255\nC 0,0,-5 0,0,1 60\nL 4,9,-9 0.8\n" + "".join(
            f'mesh "{SCENES}/parts/knot.ply" {place} fit=2 smooth=80\n'
            f'mesh {second} {place.replace("0,0,0", "0,-1.5,0")} fit=2 smooth=0\n'
            for place in places))

    assert (knots(f'"{SCENES}/parts/knot.ply"') == knots("copy.ply")).all()


@pytest.mark.parametrize("name", ["m.obj", "m.ply", "m.stl"])
def test_a_model_far_from_its_origin_keeps_its_shape(name):
    def normals(east, north):
        a, b, c = (f"{east + x:.3f} {y} {north + z:.3f}\n"
                   for x, y, z in ((-.6, 0, .23), (.554, .1, .424), (.23, .9, -.1)))
        write("m.obj", f"v {a}v {b}v {c}f 1 2 3\n")
        write("m.ply", ply_text(PLY_FACES, "3 0 1 2\n0\n", vertices=a + b + c + c).replace(
            "float", "double"))
        write("m.stl", f"solid\nfacet outer loop vertex {a}vertex {b}vertex {c}endloop endsolid\n")
        run(name, "--resolution", "40x40", "--aov", "normal")
        return numpy.stack([channels_of("m.exr")[f"N.{axis}"] for axis in "XYZ"], -1)

    home = normals(0, 0)
    assert home.any(-1).mean() > 0.1
    assert fraction_within(normals(512345, 5412345) * 255, home * 255, 1) > 0.99
