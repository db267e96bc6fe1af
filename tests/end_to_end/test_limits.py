"""Input past a limit is refused in little memory, and memory that runs out ends every rank."""

import base64
import gzip
import json
import os
import resource
import struct
import subprocess
import zlib
from pathlib import Path

import pytest
from PIL import Image

from harness import BINARY, MPIRUN, files_here, run, write

CAMERA = "A 1 9,9,9\nL 0,0,0 1\nC 0,0,-5 0,0,1 70\n"
SPHERE = "sp 0,0,0 1 9,9,9\n"
TACHYON = "Begin_Scene\n"
MIB = 2 ** 20


def includes(levels, each, keyword="include", last=SPHERE):
    """Writes `levels` files that include the next `each` times, and returns the first include."""
    for level in range(levels):
        write(f"{level}.part", f"{keyword} {level + 1}.part\n" * each)
    write(f"{levels}.part", last)
    return f"{keyword} 0.part\n"


def with_background(width, height, rows=b""):
    """Writes a scene whose background is a PNG of one bit a pixel."""
    records = [b"IHDR" + struct.pack(">IIBBBBB", width, height, 1, 0, 0, 0, 0),
               b"IDAT" + zlib.compress(rows), b"IEND"]
    Path("a.png").write_bytes(b"\x89PNG\r\n\x1a\n" + b"".join(
        struct.pack(">I", len(each) - 4) + each + struct.pack(">I", zlib.crc32(each))
        for each in records))
    return write("a.rt", CAMERA + "bg a.png\n")


def gltf(triangles, nodes, shares_vertices=False):
    data = struct.pack("<9f", 0, 0, 0, 1, 0, 0, 0, 1, 0) * triangles + bytes([0, 1, 2]) * triangles
    uri = "data:application/octet-stream;base64," + base64.b64encode(data).decode()
    part = {"attributes": {"POSITION": 0}, **({"indices": 1} if shares_vertices else {})}
    return write("a.gltf", json.dumps({
        "asset": {"version": "2.0"}, "scenes": [{"nodes": list(range(nodes))}],
        "nodes": [{"mesh": 0}] * nodes,
        "meshes": [{"primitives": [part]}],
        "buffers": [{"uri": uri, "byteLength": len(data)}],
        "bufferViews": [{"buffer": 0, "byteLength": len(data)}],
        "accessors": [{"bufferView": 0, "componentType": 5126, "type": "VEC3",
                       "count": 3 * triangles},
                      {"bufferView": 0, "byteOffset": 36 * triangles, "componentType": 5121,
                       "type": "SCALAR", "count": 3 * triangles}]}))


def gltf_tree(children):
    return write("a.gltf", json.dumps({"asset": {"version": "2.0"}, "scenes": [{"nodes": [0]}],
                                       "nodes": [{"children": each} for each in children] + [{}]}))


def model_with_many_iors(materials, iors):
    write("a.mtl", "".join(f"newmtl m{i}\nNs {i + 1}\nKs 1 1 1\n" for i in range(materials)))
    write("a.obj", "mtllib a.mtl\nv 0 0 0\nv 1 0 0\nv 0 1 0\n"
          + "".join(f"usemtl m{i}\nf 1 2 3\n" for i in range(materials)))
    return write("a.rt", CAMERA + "".join(f"mesh a.obj ior={1 + i / iors}\n"
                                          for i in range(iors)))


def sparse(name, size):
    with open(name, "ab") as file:
        file.truncate(size)
    return name


def naming_zeros(scene, text, name):
    return write(scene, f"{text} {sparse(name, 3 << 30)}\n")


def sparse_in_memory(name, size):
    """Links to a file that is larger than most file systems allow."""
    descriptor = os.memfd_create(name)
    os.truncate(descriptor, size)
    os.symlink(f"/proc/{os.getpid()}/fd/{descriptor}", name)
    return name


def with_jpeg_that_declares(side):
    Image.new("RGB", (8, 8)).save("a.jpg")
    data = Path("a.jpg").read_bytes()
    Path("a.jpg").write_bytes(data.replace(b"\x08\0\x08\0\x08", struct.pack(">BHH", 8, side, side)))
    return write("a.rt", CAMERA + "bg a.jpg\n")


def gzip_bomb(name):
    Path(name).write_bytes(gzip.compress(b"\n" * MIB) * 1100)
    return name


def packed_file_with_description_of(size):
    write("a.bricks", "mpitrace bricks\n")
    with open("a.bricks", "ab") as file:
        file.write(struct.pack("<IIQ", 1, size, 0))
        file.truncate(2 * size)
    return "a.bricks"


def with_particles(pairs):
    write("a.xyz", "0 0 0\n")
    return write("a.rt", f"{CAMERA}particles a.xyz {pairs}\n")


# Each entry has a function that writes a scene, and a text that its refusal must contain.
OVER_LIMIT = {
    "picture": (lambda: write("a.rt", CAMERA + "R 65537 9\n"), "65536"),
    "depth": (lambda: write("a.rt", CAMERA + "set depth 257\n"), "256"),
    "samples": (lambda: write("a.dat", TACHYON + "Camera Zoom 1 Aspectratio 1 Antialiasing 9e9\n"),
                "6553"),
    "grid of samples": (lambda: write("a.sff", "antialias 65\n" * 99), "64"),
    "numbers": (lambda: write("a.rt", CAMERA + "sp 1e16,0,0 1 9,9,9\n" * 99), "1e+15"),
    "corners": (lambda: write("a.nff", "p 2000000000\n" * 99), "10000"),
    "vertices": (lambda: write("a.dat", TACHYON + "VertexArray Numverts 3e9\n" * 99), "2000000000"),
    "word": (lambda: write("a.rt", CAMERA + "x" * 70_000), "65536"),
    "text": (lambda: sparse_in_memory("a.rt", (1 << 50) + 1), "1 PiB"),
    "declared vertices": (lambda: write("a.dat", TACHYON + "VertexArray Numverts 2e9 Coords 1 2"),
                          "is missing"),
    "model's file": (lambda: sparse("a.glb", 5 << 30), "4 GiB"),
    "zeros as a model": (lambda: sparse("a.gltf", 3 << 30), "no sound glTF"),
    "unfinished download": (lambda: sparse(write("a.gltf", '{"asset": '), 300 << 20),
                            "no sound glTF"),
    "zeros as an image": (lambda: naming_zeros("a.rt", CAMERA + "bg", "a.png"), "no PNG"),
    "zeros as materials": (lambda: naming_zeros("a.obj", "v 0 0 0\nusemtl m\nf 1 1 1\nmtllib",
                                                "a.mtl"), "binary"),
    "nesting": (lambda: write("a.rt", CAMERA + includes(40, 2)), "32"),
    "cycle": (lambda: write("a.rt", CAMERA + "include a.rt\n" * 99), "includes itself"),
    "includes": (lambda: write("a.rt", CAMERA + includes(12, 10)), "20000 times"),
    "included text": (lambda: write("a.rt", CAMERA + includes(4, 10, last=SPHERE * 9999)), "MiB"),
    "Tachyon's includes": (lambda: write("a.dat", TACHYON + includes(12, 10, "Include", "")),
                           "20000 times"),
    "image's side": (lambda: with_background(40_000, 1), "32768"),
    "image's pixels": (lambda: with_background(30_000, 30_000), "250000000"),
    "model's faces": (lambda: gltf(100_000, 43_000), "4294967295"),
    "model's vertices": (lambda: write("a.ply", "ply\nformat ascii 1.0\nelement vertex 5e9\n"
                                                "end_header\n"), "4294967295"),
    "model's memory": (lambda: gltf(100_000, 42_000, shares_vertices=True), "more memory than"),
    "models' materials": (lambda: model_with_many_iors(1000, 100_000), "16777215"),
    "model's nodes": (lambda: gltf_tree([[i + 1] for i in range(100_000)]), "1000"),
    "model's shared nodes": (lambda: gltf_tree([[i + 1] * 2 for i in range(40)]), "two parents"),
    "model's JSON": (lambda: write("a.gltf", '{"extras": ' + "[" * 1_000_000), "1000"),
    "declared faces": (lambda: write("a.ply", "ply\nformat ascii 1.0\nelement vertex 4000000000\n"
                                              "property float x\nend_header\n"), "less than"),
    "declared pixels": (lambda: with_jpeg_that_declares(15_000), "cut short"),
    "gzip": (lambda: gzip_bomb("a.nff.gz"), "limit"),
    "particles": (lambda: write("a.xyz", "2e12\n\nC 0 0 0\n"), "1000000000000"),
    "columns": (lambda: write("a.xyz", "1 " * 5000), "4096"),
    "columns of all frames": (lambda: write("a.xyz", "0\nProperties=pos:R:3:a:R:4000\n" * 9 + (
        "1\nProperties=pos:R:3:a:R:4000\n" + "0 " * 4003 + "\n") * 2600), "10000000"),
    "types": (lambda: write("a.xyz", "x y z type\n" + "".join(
        f"0 0 0 {i}\n" for i in range(101_000))), "100000"),
    "comparisons": (lambda: with_particles(f'select="{" or ".join(["x>0"] * 1001)}"'), "1000"),
    "packed file's description": (lambda: packed_file_with_description_of(3 << 30), "256 MiB"),
}


@pytest.mark.parametrize("kind", OVER_LIMIT)
def test_a_refusal_is_brief_and_takes_little_memory(kind):
    make, limit = OVER_LIMIT[kind]
    scene = make()
    message = run(scene, status=2, preexec_fn=lambda: resource.setrlimit(
        resource.RLIMIT_DATA, (1024 * MIB, 1024 * MIB))).stderr
    assert limit in message and (scene in message or ".part:" in message)
    assert len(message.splitlines()) <= 6 and len(message) < 1000


@pytest.mark.parametrize("name, head, filler, tail", [
    ("a.rt", CAMERA, "# " + "x " * 500 + "\n", SPHERE),
    ("a.dat", TACHYON + "Camera End_Camera Sphere Center 0 0 5 ", " " * 1000,
     "Rad 1 Texture Ambient 1 Diffuse 0 Specular 0 Opacity 1 Color 1 1 1 TexFunc 0 End_Scene")],
    ids=["comments", "one line"])
def test_a_text_larger_than_memory_is_read(name, head, filler, tail):
    megabyte = gzip.compress(filler.encode() * 1000)
    Path(name).write_bytes(gzip.compress(head.encode()) + megabyte * 400
                           + gzip.compress(tail.encode()))
    done = run(name, "--check", "--threads", "2", preexec_fn=lambda: resource.setrlimit(
        resource.RLIMIT_DATA, (256 * MIB, 256 * MIB)))
    assert ": 1 shape," in done.stdout


def test_a_million_unclosed_comments_are_one_error():
    assert run(write("a.h", "/* " * 1_000_000), status=2).stderr.count("never closed") == 1


@pytest.mark.parametrize("poor_ranks", ["0", "1", "0|1|2"])
def test_running_out_of_memory_ends_every_rank(poor_ranks):
    # The image takes 512 MB in the scene, and each rank needs its own copy.
    side = 8000
    with_background(side, side, bytes((side // 8 + 1) * side))
    limited = f'case ${{PMIX_RANK:-$PMI_RANK}} in {poor_ranks}) ulimit -d 480000 ;; esac; exec "$@"'
    done = subprocess.run([MPIRUN, "-n", "3", "sh", "-c", limited, "-", BINARY, "a.rt",
                           "--share-scene", "off"], capture_output=True, text=True, timeout=120)
    assert done.returncode == 1 and done.stderr.count("out of memory") == 1
    assert files_here() == ["a.png", "a.rt"]
