"""Images in the forms that programs save, against Pillow's reading of them."""

import io
import struct
from pathlib import Path

import numpy
import pytest
from PIL import Image

from harness import run, write
from swatches import FLAT, QUAD_WITH_MTL, notes_on, picture

ROWS, COLUMNS = numpy.mgrid[:40, :40]
PIXELS = numpy.stack([ROWS * 6, COLUMNS // 5 * 30, 250 - 3 * (ROWS + COLUMNS), COLUMNS * 6],
                     2).astype("u1")


def saved(mode, kind, **options):
    file = io.BytesIO()
    Image.fromarray(PIXELS).convert("RGB" if "A" not in mode else "RGBA").convert(mode).save(
        file, kind, **options)
    return file.getvalue()


def bmp(bits, compression, data, palette=b"", masks=(), height=40):
    header = struct.pack("<IiiHHI20x", 108 if len(masks) == 4 else 40, 40, height, 1, bits,
                         compression)
    header += struct.pack(f"<{len(masks)}I", *masks) + bytes(52 * (len(masks) == 4)) + palette
    return struct.pack("<2sI4xI", b"BM", 14 + len(header) + len(data), 14
                       + len(header)) + header + data


def assert_shown(name, data, reference=None, tolerance=0):
    """Asserts that a square with the image, and its alpha, over blue looks as Pillow expects."""
    Path(name).write_bytes(data)
    pixels = numpy.array(Image.open(io.BytesIO(reference or data)).convert("RGBA"), float)
    alpha = pixels[..., 3:] / 255
    write("m.mtl", f"newmtl paint\nmap_Kd {name}\n"
          + (f"map_d {name}\n" if alpha.min() < 1 else ""))
    levels = picture(f"{FLAT}bg 0,0,255\nmesh {write('m.obj', QUAD_WITH_MTL)}")
    assert abs(levels - (pixels[..., :3] * alpha
                         + [0, 0, 255] * (1 - alpha))).max() <= tolerance + 0.7


@pytest.mark.parametrize("options", [{}, {"compression": "tga_rle", "orientation": 1}])
@pytest.mark.parametrize("mode", ["L", "LA", "P", "RGB", "RGBA"])
def test_tga(mode, options):
    assert_shown("i.tga", saved(mode, "tga", **options))


def test_tga_of_16_bits_and_with_unused_alpha():
    header = struct.pack("<2xB9xHH", 2, 40, 40)
    words = ((ROWS % 32 << 10) + (COLUMNS % 32 << 5) + 9).astype("<u2").tobytes()
    assert_shown("i.tga", header + bytes([16, 0]) + words, bmp(16, 0, words), 1)
    unused = header + bytes([32, 8]) + (PIXELS * [1, 1, 1, 0]).astype("u1").tobytes()
    assert_shown("i.tga", unused, bmp(24, 0, PIXELS[..., :3].tobytes()))


PALETTE = PIXELS[range(0, 32, 2), range(0, 32, 2)].tobytes()


@pytest.mark.parametrize("data", [
    *(saved(mode, "bmp") for mode in ("1", "L", "P", "RGB")),
    bmp(4, 0, bytes(range(200)) * 4, PALETTE),
    bmp(24, 0, PIXELS[..., :3].tobytes(), height=-40),
    bmp(16, 3, (ROWS * 1601 + COLUMNS * 37).astype("<u2").tobytes(), masks=(0xf800, 0x7e0, 0x1f)),
    bmp(32, 3, PIXELS.tobytes(), masks=(0xff0000, 0xff00, 0xff, 0xff000000)),
    bmp(8, 1, b"\x25\x07\0\3\1\2\3\0\0\0" * 40 + b"\0\1", PALETTE + bytes(960)),
    bmp(4, 2, b"\x24\x7a\0\4\x12\x34\0\0" * 40 + b"\0\1", PALETTE)], ids=range(10))
def test_bmp(data):
    assert_shown("i.bmp", data, tolerance=1)


@pytest.mark.parametrize("mode", ["P", "LA", "RGBA"])
def test_png(mode):
    assert_shown("i.png", saved(mode, "png", **({"transparency": 40} if mode == "P" else {})))


JPEG = saved("RGB", "jpeg", subsampling=0)


@pytest.mark.parametrize("data", [
    JPEG.replace(b"\xff\xda", b"stray\xff\xda"), JPEG[:-2], JPEG[:-2] + b"junk" + JPEG[-2:],
    JPEG.replace(b"JFIF\0\1", b"JFIF\0\2")], ids=range(4))
def test_a_jpeg_file_with_a_harmless_fault(data):
    assert_shown("i.jpg", data, JPEG, 1)
    assert notes_on("m.obj") == []


def test_a_jpeg_file_with_rare_subsampling():
    # In 4:1:0, a group has eight blocks of brightness. Those of 4:2:2 and 4:2:0 files have fewer,
    # so this file is put together here: its blocks are all one grey.
    tables = JPEG[:JPEG.index(b"\xff\xda") + 14].replace(b"\3\1\x11\0", b"\3\1\x42\0")
    bits = ("001010" * 8 + "0000" * 2) * 6
    assert_shown("i.jpg", tables + int(bits, 2).to_bytes(len(bits) // 8, "big") + b"\xff\xd9")


def test_a_damaged_jpeg_file_is_named_and_one_that_is_cut_short_refused():
    write("m.mtl", "newmtl paint\nmap_Kd i.jpg\n")
    Path("i.jpg").write_bytes(JPEG[:-100] + b"\xff\xd9")
    [note] = notes_on(write("m.obj", QUAD_WITH_MTL))
    assert "i.jpg is damaged" in note
    Path("i.jpg").write_bytes(JPEG[:-100])
    assert "it is cut short" in run("m.obj", status=2).stderr


@pytest.mark.parametrize("kind", ["tga", "bmp", "ppm"])
def test_a_rt_file_takes_these_formats_too(kind):
    Path(f"i.{kind}").write_bytes(saved("RGB", kind))
    assert (picture(f"{FLAT}sq 0,0,0 0,0,-1 2 255,255,255 texture=i.{kind}")
            == PIXELS[..., :3]).all()
