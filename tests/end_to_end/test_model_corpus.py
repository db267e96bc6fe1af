"""The corpus' small cases with known pixels, and Khronos' test models."""

import csv

import numpy
import pytest

from harness import CORPUS, needs_corpus, read_image, read_levels, run, write
from swatches import picture

pytestmark = needs_corpus
CASES = CORPUS / "cases"


def alone(model, *flags):
    run(model, "--resolution", "240x180", "--alpha", "--strict", "-o", "a.png", *flags)
    return read_levels("a.png"), read_image("a.png")[..., 3] == 1


def khronos(name):
    return CORPUS / "gltf" / name / f"{name}.gltf"


def test_each_known_pixel():
    rows = list(csv.DictReader((CASES / "pixels.tsv").open(), delimiter="\t"))
    assert rows
    for row in rows:
        run(CASES / row["input"], "-o", "a.png")
        assert read_levels("a.png")[int(row["y"]), int(row["x"])] == pytest.approx(
            [int(level) for level in row["right"].split(",")], abs=int(row["tolerance"])), row


def test_a_distant_texture_is_its_mean():
    run(CASES / "distant-texture.rt", "-o", "a.png")
    assert abs(read_levels("a.png")[62:80] - 128).max() <= 10


@pytest.mark.parametrize("name", ["subsampled-410.jpg", "stray-bytes.jpg"])
def test_odd_jpeg_files_are_textures(name):
    assert picture(f'R 8 8\nA 1 9,9,9\nL 0,0,0 1\nC 0,0,0 0,0,1 60\npl 0,0,1 0,0,1 255,255,255 '
                   f'texture="{CASES / name}"', "--strict").any()


def test_up_z_stands_a_part_upright():
    _, covered = alone(CASES / "z-up-spire.stl", "--up", "z")
    assert covered.any(axis=1).sum() > 1.5 * covered.any(axis=0).sum()


def test_a_dark_model_alone_is_bright_enough_to_judge():
    levels, covered = alone(CORPUS / "meshes" / "spider.obj")
    # The background's brightest channel is 36.
    assert numpy.median(levels.max(axis=2)[covered]) > 2 * 36


def test_a_bright_model_alone_keeps_its_shading():
    levels, covered = alone(CORPUS / "meshes" / "Wuson.ply")
    assert (levels.min(axis=2)[covered] == 255).mean() < 0.25


def is_mostly(levels, channel):
    others = numpy.delete(levels, channel, axis=-1).max(axis=-1)
    return levels[..., channel] > others + 60


def test_the_texture_settings_show_no_red_cross():
    levels, _ = alone(khronos("TextureSettingsTest"), "--view", "0,0")
    assert not is_mostly(levels, 0).any() and is_mostly(levels, 1).sum() > 500


def test_the_texture_transforms_show_three_ticks():
    run(write("a.rt",
              f'R 330 220\nset handedness right\nA 1 255,255,255\nC 0,0,5 0,0,-1 40 ortho=3.3\n'
              f'mesh "{khronos("TextureTransformTest")}"'), "-o", "a.png")
    # The tiles of the top row show the green, blue and cyan quarters of their image.
    tiles = read_levels("a.png")[12, [15, 125, 235]]
    assert (tiles > 128).tolist() == [[False, True, False], [False, False, True],
                                      [False, True, True]]
