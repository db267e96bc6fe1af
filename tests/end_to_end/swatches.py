"""An orthographic view of a square, and a four-colour image that shows a texture's orientation."""

import numpy
import OpenImageIO

from harness import read_image, read_levels, run, write

RED, GREEN, BLUE, WHITE = QUARTERS = [[255, 0, 0], [0, 255, 0], [0, 0, 255], [255, 255, 255]]
FLAT = "R 40 40\nA 1 255,255,255\nC 0,0,-5 0,0,1 60 ortho=2\n"
QUAD = "v -1 -1 0\nv 1 -1 0\nv 1 1 0\nv -1 1 0\nvt 0 0\nvt 1 0\nvt 1 1\nvt 0 1\n"
QUAD_WITH_MTL = f"mtllib m.mtl\n{QUAD}usemtl paint\nf 1/1 2/2 3/3 4/4\n"
# A model's own axes hold in this view, which looks down its z axis and has no light.
FRONT = "R 40 40\nset handedness right\nC 0,0,5 0,0,-1 60 ortho=2\n"
AMBIENT = FRONT + "A 1 255,255,255\n"


def write_quarters(name):
    """Writes an image with red and green quarters above blue and white ones."""
    pixels = numpy.array(QUARTERS, "uint8").reshape(2, 2, 3).repeat(32, 0).repeat(32, 1)
    assert OpenImageIO.ImageBuf(pixels).write(name)


def picture(text, *flags):
    run(write("a.rt", text), "-o", "a.png", *flags)
    return read_levels("a.png")


def corners_of(model, *flags):
    """Returns the colours at the top left, top right, bottom left and bottom right."""
    return picture(f"{FLAT}mesh {model}", *flags)[[14, 14, 25, 25], [14, 25, 14, 25]].tolist()


def middle_of(text, *flags):
    return picture(text, *flags)[20, 20]


def notes_on(*arguments):
    """Returns the notes on input that --strict accepts."""
    printed = run(*arguments, "--check", "--strict").stdout
    return [line for line in printed.splitlines() if line.startswith("note: ")]


def assert_quarters(levels):
    assert abs(levels[[14, 14, 25, 25], [14, 25, 14, 25]] - QUARTERS).max() <= 3


def spec_of(path):
    return OpenImageIO.ImageInput.open(path).spec()


def channels_of(path):
    return dict(zip(spec_of(path).channelnames, read_image(path).transpose(2, 0, 1)))
