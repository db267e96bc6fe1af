"""Writes small glTF files."""

import base64
import io
import json
import struct
from pathlib import Path

import numpy
from PIL import Image

SQUARE = [[-1, -1, 0], [1, -1, 0], [1, 1, 0], [-1, 1, 0]]
UVS = [[0, 1], [1, 1], [1, 0], [0, 0]]
FRONT_FACES = [0, 1, 2, 0, 2, 3]
BACK_FACES = FRONT_FACES[::-1]
COMPONENT_TYPES = {"i1": 5120, "u1": 5121, "i2": 5122, "u2": 5123, "u4": 5125, "f4": 5126}
TYPES = {1: "SCALAR", 2: "VEC2", 3: "VEC3", 4: "VEC4", 16: "MAT4"}


def linear(level):
    """Returns the linear value of an 8-bit level, by IEC 61966-2-1."""
    return level / 255 / 12.92 if level <= 10 else ((level / 255 + 0.055) / 1.055) ** 2.4


def pbr(colour=(1, 1, 1, 1), metallic=0, roughness=1, **images):
    return {"pbrMetallicRoughness": {"baseColorFactor": list(colour), "metallicFactor": metallic,
                                     "roughnessFactor": roughness, **images}}


def extensions(**named):
    return {"extensions": {f"KHR_materials_{name}": value for name, value in named.items()}}


class Gltf:
    def __init__(self):
        self.root = {"asset": {"version": "2.0"}, "scenes": [{"nodes": []}]}
        self.data = b""

    def add(self, kind, **entry):
        self.root.setdefault(kind, []).append(entry)
        return len(self.root[kind]) - 1

    def view(self, data, **more):
        offset = len(self.data)
        self.data += data + bytes(-len(data) % 4)
        return self.add("bufferViews", buffer=0, byteOffset=offset, byteLength=len(data), **more)

    def accessor(self, values, kind="f4", **more):
        array = numpy.array(values, kind).reshape(len(values), -1)
        return self.add("accessors", bufferView=self.view(array.tobytes()), count=len(array),
                        componentType=COMPONENT_TYPES[kind], type=TYPES[array.shape[1]], **more)

    def texture(self, rows, **sampler):
        """Returns a textureInfo for rows of 8-bit pixels."""
        file = io.BytesIO()
        Image.fromarray(numpy.array(rows, "u1")).save(file, "png")
        image = self.add("images", bufferView=self.view(file.getvalue()), mimeType="image/png")
        return {"index": self.add("textures", source=image,
                                  sampler=self.add("samplers", **sampler))}

    def part(self, material=None, faces=FRONT_FACES, node=None, more=None, **attributes):
        """Adds a node with a square that fills the view. An attribute is values or an accessor."""
        attributes = {name: each if isinstance(each, int) else self.accessor(each)
                      for name,
                      each in {"POSITION": SQUARE, "TEXCOORD_0": UVS, **attributes}.items()
                      if each is not None}
        primitive = {"attributes": attributes, **(more or {})}
        if faces is not None:
            primitive["indices"] = self.accessor(faces, "u4")
        if material is not None:
            primitive["material"] = self.add("materials", **material)
        mesh = self.add("meshes", primitives=[primitive])
        self.root["scenes"][0]["nodes"].append(self.add("nodes", mesh=mesh, **(node or {})))
        return self

    def write(self, name="m.glb"):
        buffer = {"byteLength": len(self.data)}
        if name.endswith(".gltf"):
            buffer["uri"] = "data:application/gltf-buffer;base64," + base64.b64encode(
                self.data).decode()
        text = json.dumps({**self.root, "buffers": [buffer]}).encode()
        if name.endswith(".glb"):
            text += b" " * (-len(text) % 4)
            text = (struct.pack("<4sIII4s", b"glTF", 2, 28 + len(text) + len(self.data), len(text),
                                b"JSON") + text + struct.pack("<I4s", len(self.data), b"BIN")
                    + self.data)
        Path(name).write_bytes(text)
        return name
