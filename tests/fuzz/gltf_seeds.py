"""Writes the scene fuzzer's first inputs for gltf or glb to ./corpus, and the files they need."""

import base64
import json
import struct
import sys
from pathlib import Path

DATA = (struct.pack("<12f", -1, -1, 0, 1, -1, 0, 1, 1, 0.5, -1, 1, 0)
        + bytes([0, 1, 2, 0, 2, 3, 0, 0])
        + bytes([0, 255, 0, 128, 255, 255, 9, 0] * 2) + bytes(16)
        + struct.pack("<16f", *(i % 5 == 0 for i in range(16))) + b"P6 2 1 255 abcxyz\0\0\0")
VIEWS = [{"buffer": 0, "byteOffset": offset, "byteLength": length}
         for offset, length in [(0, 48), (48, 6), (56, 16), (72, 16), (88, 64), (152, 17)]]
ACCESSORS = [{"bufferView": view, "count": count, "type": kind, "componentType": code,
              "normalized": view == 2} for view, (count, kind, code) in enumerate(
    [(4, "VEC3", 5126), (6, "SCALAR", 5121), *[(4, "VEC4", 5121)] * 2, (1, "MAT4", 5126)])]
SPARSE = {"count": 4, "type": "VEC3", "componentType": 5126, "sparse": {
    "count": 2, "indices": {"bufferView": 1, "componentType": 5121}, "values": {"bufferView": 0}}}
IMAGE = {"index": 0, "texCoord": 1, "scale": 2, "strength": 0.5}
MOVED = {"index": 1, "extensions": {"KHR_texture_transform": {
    "offset": [0.5, 1], "scale": [9, 70], "rotation": 1, "texCoord": 0}}}
MATERIALS = [
    {"pbrMetallicRoughness": {"baseColorFactor": [1, 0.5, 0, 0.5], "baseColorTexture": MOVED,
                              "metallicRoughnessTexture": IMAGE, "roughnessFactor": 0.1},
     "normalTexture": IMAGE, "occlusionTexture": IMAGE, "alphaMode": "BLEND", "doubleSided": True},
    {"alphaMode": "MASK", "alphaCutoff": 0.3, "emissiveFactor": [1, 0, 1], "emissiveTexture": MOVED,
     "extensions": {"KHR_materials_emissive_strength": {"emissiveStrength": 3},
                    "KHR_materials_pbrSpecularGlossiness": {
                        "diffuseTexture": IMAGE, "specularGlossinessTexture": IMAGE}}},
    {"pbrMetallicRoughness": {"metallicFactor": 0}, "extensions": {
        "KHR_materials_transmission": {"transmissionFactor": 1, "transmissionTexture": MOVED},
        "KHR_materials_ior": {"ior": 1.3},
        "KHR_materials_volume": {"thicknessFactor": 1, "attenuationDistance": 2,
                                 "attenuationColor": [1, 0.5, 0]}}}]
NODES = [
    [{"children": [1], "matrix": [-1, 0, 0, 0, 0, 1, 0, 0, 0, 0, 1, 0, 0, 0, 2, 1]}, {"mesh": 0}],
    [{"mesh": 0, "skin": 0}, {"rotation": [0, 0.1, 0, 1], "scale": [1, 2, 1]}],
    [{"mesh": 0, "weights": [1], "translation": [1, 2, 3], "extensions": {
        "EXT_mesh_gpu_instancing": {"attributes": {"TRANSLATION": 0, "ROTATION": 2}}}}]]
ATTRIBUTES = {"POSITION": 0, "NORMAL": 0, "TANGENT": 2, "COLOR_0": 2, "TEXCOORD_0": 0,
              "TEXCOORD_1": 2, "JOINTS_0": 3, "WEIGHTS_0": 2}


def gltf_file(number: int, kind: str) -> bytes:
    uris = ["data.bin", "data:;base64," + base64.b64encode(DATA).decode()]
    text = json.dumps({
        "asset": {"version": "2.0"}, "scene": 0, "scenes": [{"nodes": [0]}], "nodes": NODES[number],
        "extensionsRequired": ["KHR_mesh_quantization"],
        "meshes": [{"weights": [0.5], "primitives": [
            {"attributes": ATTRIBUTES, "indices": 1, "material": 0, "mode": 4 + number,
             "targets": [{"POSITION": 5}]}]}],
        "skins": [{"joints": [1], "inverseBindMatrices": 4}], "materials": [MATERIALS[number]],
        "textures": [{"source": 0, "sampler": 0}, {"source": 1}],
        "samplers": [{"wrapS": 33071, "wrapT": 33648, "magFilter": 9728}],
        "images": [{"bufferView": 5}, {"uri": "parts/tiny.tga"}],
        "accessors": [*ACCESSORS, SPARSE], "bufferViews": VIEWS,
        "buffers": [{"uri": uris[number % 2]} if kind == "gltf" else {}],
    }, separators=(",", ":")).encode()
    if kind == "gltf":
        return text
    return (struct.pack("<4sIII4s", b"glTF", 2, 28 + len(text) + len(DATA), len(text), b"JSON")
            + text + struct.pack("<I4s", len(DATA), b"BIN") + DATA)


Path("data.bin").write_bytes(DATA)
for seed in range(len(NODES)):
    Path(f"corpus/seed{seed}").write_bytes(gltf_file(seed, sys.argv[1]))
