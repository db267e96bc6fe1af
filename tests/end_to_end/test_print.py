"""The formats for print, as OpenImageIO and Pillow read them."""

import io
import os
import struct
from pathlib import Path

import numpy
import OpenImageIO
import pytest
from PIL import Image, ImageCms

from harness import SHOWPIECE, files_here, read_image, read_levels, run, timings

# The width is no multiple of 4 or 8, and the height none of 8 or 16.
SMALL = (SHOWPIECE, "--resolution", "97x75")
NEW = ["a.bmp", "a.jpg", "a.tif"]


def outputs(*names):
    return [word for name in names for word in ("-o", name)]


def spec_of(name):
    return OpenImageIO.ImageInput.open(name).spec()


def levels_as_stored(name):
    """Returns the values with straight alpha, which OpenImageIO would otherwise multiply in."""
    config = OpenImageIO.ImageSpec()
    config.attribute("oiio:UnassociatedAlpha", 1)
    return OpenImageIO.ImageInput.open(name, config).read_image()


@pytest.mark.parametrize("name", ["a.bmp", "a.tif", "a.TIFF"])
@pytest.mark.parametrize("alpha", ["off", "on"])
def test_lossless_formats_hold_the_same_pixels(name, alpha):
    run(*SMALL, "--alpha", alpha, *outputs(name, "a.png"), ranks=3)
    expected = numpy.array(Image.open("a.png"))
    assert expected.shape == (75, 97, 4 if alpha == "on" else 3)
    assert numpy.array_equal(numpy.array(Image.open(name)), expected)
    assert numpy.array_equal(numpy.rint(levels_as_stored(name) * 255), expected)


@pytest.mark.parametrize("size", ["97x75", "1x1", "8x200", "4100x9"])
def test_a_jpeg_is_what_one_pass_of_an_encoder_gives(size):
    run(SHOWPIECE, "--resolution", size, *outputs("a.jpeg", "a.ppm"), ranks=3)
    Image.open("a.ppm").save("whole.jpg", quality=95, subsampling=0)
    assert Image.open("a.jpeg").tobytes() == Image.open("whole.jpg").tobytes()
    assert numpy.array_equal(read_levels("a.jpeg"), read_levels("whole.jpg"))


@pytest.mark.parametrize("gamma", ["1", "2.2", "srgb"])
def test_sixteen_bits_round_the_exact_values(gamma):
    run(*SMALL, "--bits", 16, "--gamma", gamma, "--exr-type", "float",
        *outputs("a.exr", "a.png", "a.ppm", "a.tif"), ranks=2)
    exact = read_image("a.exr").astype(float).clip(0, 1)
    if gamma == "srgb":
        exact = numpy.where(exact <= 0.0031308, exact * 12.92, 1.055 * exact ** (1 / 2.4) - 0.055)
    else:
        exact **= 1 / float(gamma)
    for name in ("a.png", "a.ppm", "a.tif"):
        assert spec_of(name).format == OpenImageIO.UINT16
        # OpenImageIO reads some of a PPM file's values one level too low.
        assert abs(read_image(name) - exact).max() * 65535 <= (1.52 if name == "a.ppm" else 0.52)
    header, samples = Path("a.ppm").read_bytes().split(b"65535\n", 1)
    assert header == b"P6\n97 75\n"
    assert (numpy.frombuffer(samples, ">u2") == numpy.rint(read_image("a.png") * 65535).flat).all()


def test_sixteen_bits_have_straight_alpha():
    run(*SMALL, "--bits", 16, "--alpha", "--gamma", 1, "--samples", 4, "--exr-type", "float",
        *outputs("a.exr", "a.png", "a.tif"))
    exact = read_image("a.exr")
    alpha = exact[..., 3:]
    assert ((alpha > 0) & (alpha < 1)).any()
    straight = numpy.dstack([exact[..., :3] / numpy.where(alpha > 0, alpha, numpy.inf), alpha])
    for name in ("a.png", "a.tif"):
        assert abs(levels_as_stored(name) - straight.clip(0, 1)).max() * 65535 <= 0.52


def test_the_density_is_stored():
    run(*SMALL, "--dpi", 600, *outputs(*NEW, "a.png", "a.exr"))
    for name in (*NEW, "a.png"):
        assert Image.open(name).info["dpi"] == pytest.approx((600, 600), abs=0.02)
    for name in (*NEW, "a.png", "a.exr"):
        spec = spec_of(name)
        per_inch = {"m": 0.0254, "meter": 0.0254, "cm": 2.54}.get(spec["ResolutionUnit"], 1)
        assert spec["XResolution"] * per_inch == pytest.approx(600, abs=0.02)


def test_no_density_is_made_up():
    run(*SMALL, *outputs(*NEW, "a.png"))
    assert not any(any(Image.open(name).info.get("dpi", ())) for name in (*NEW, "a.png"))


@pytest.mark.parametrize("gamma, grey_in_srgb", [("1", 128), ("srgb", 128), ("1.8", 146)])
def test_the_colour_tag_follows_the_gamma(gamma, grey_in_srgb):
    run(*SMALL, "--gamma", gamma, *outputs(*NEW, "a.png"))
    is_srgb = grey_in_srgb == 128
    png = Image.open("a.png").info
    assert ("srgb" in png) == is_srgb
    assert png["gamma"] == pytest.approx(1 / (2.2 if is_srgb else 1.8), abs=1e-5)

    space, green_gamma = struct.unpack_from("<4s40xI", Path("a.bmp").read_bytes(), 70)
    assert space == b"BGRs" if is_srgb else (space, green_gamma) == (bytes(4), round(1.8 * 65536))

    # (128 / 255)^1.8 is 0.289, which sRGB encodes as 146.
    for name in ("a.jpg", "a.tif"):
        profile = ImageCms.ImageCmsProfile(io.BytesIO(Image.open(name).info["icc_profile"]))
        assert ("sRGB" in ImageCms.getProfileDescription(profile)) == is_srgb
        grey = ImageCms.profileToProfile(Image.new("RGB", (1, 1), (128,) * 3), profile,
                                         ImageCms.createProfile("sRGB"))
        assert grey.getpixel((0, 0)) == pytest.approx((grey_in_srgb,) * 3, abs=1)


def test_the_bytes_depend_on_neither_ranks_nor_a_stop():
    slow = (SHOWPIECE, "--resolution", "333x250", "--samples", 8, "--bits", 16, *outputs(*NEW))
    run(*slow, "--block-rows", 1, "--schedule", "cyclic", ranks=3)
    expected = [Path(name).read_bytes() for name in NEW]
    run(*slow, "--time-limit", 0, "--threads", 1, status=75)
    assert timings(*slow, "--resume", ranks=2)["resumed_pixels"] > 0
    assert [Path(name).read_bytes() for name in NEW] == expected


@pytest.mark.parametrize("extension", ["bmp", "jpg", "tif", "ppm"])
def test_resume_skips_whole_frames_and_renders_cut_ones(extension):
    movie = (*SMALL, "--turntable", 3, "--bits", 16, "-o", f"f#.{extension}", "--resume")
    run(*movie)
    second = Path(f"f2.{extension}")
    whole = second.read_bytes()
    os.truncate(second, len(whole) - 1)
    assert "skipping 2 finished frames" in run(*movie).stdout
    assert second.read_bytes() == whole


@pytest.mark.parametrize("size, name, cause", [("65501x8", "a.jpg", "65500"),
                                               ("40000x40000", "a.bmp", "4 GiB")])
def test_a_picture_too_large_for_its_format_is_refused(size, name, cause):
    assert cause in run(SHOWPIECE, "--resolution", size, "-o", name, ranks=2, status=2).stderr
    assert files_here() == []


def test_a_poster_takes_little_memory_on_the_master():
    report = timings(SHOWPIECE, "--resolution", "8000x8000", "--renderer", "flat", "--samples", 1,
                     "--bits", 16, "--master-renders", "off", "--preview", "p.png", *outputs(*NEW),
                     ranks=3)
    # The picture has 192 MB at 8 bits.
    assert report["ranks"][0]["peak_rss_bytes"] < 130e6
    assert report["ranks"][0]["encode_s"] == 0 < report["ranks"][1]["encode_s"]
