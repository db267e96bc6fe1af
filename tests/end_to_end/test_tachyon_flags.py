"""Tachyon's command line, against Tachyon's own results for the same words."""

import gzip
import os
import subprocess
from pathlib import Path

import pytest
from PIL import Image

from harness import BUILD, SCENES, files_here, fraction_within, read_image, read_levels, run, write
from tachyon_scenes import (CAMERA, CORNERS, FLIPPED, FOG, GLASS, NORMALS, OCCLUSION,
                            assert_agreement, ball, real_tachyon, scene, texture)

STAND_IN = BUILD / "libexec/mpitrace/tachyon"
SHINY = scene(ball(more="Phong Plastic 0.9 Phong_size 12"))
SMOOTH = CAMERA.replace("Antialiasing 0", "Antialiasing 7")
# Fog by depth and by distance differ most in a wide view.
WIDE = CAMERA.replace("0.9", "0.5")
INSIDE_OUT = scene(f"STri {CORNERS} {NORMALS} {texture()}")
CAMERAS = "0 -0.2 1  0 1 0  0.3 1.5 -5\n1 -0.3 1  0.1 1 0  -4 2 -4\n0 -1 -0.2  1 0 0  0 6 1\n"


def tachyon(*arguments, status=0):
    done = subprocess.run([STAND_IN, *map(str, arguments)], capture_output=True, text=True,
                          timeout=300)
    assert done.returncode == status, done.stdout + done.stderr
    return done


def both_pictures(flags):
    words = ["a.dat", *flags.split(), "-format", "PPM", "-o"]
    real_tachyon(*words, "theirs.ppm")
    tachyon(*words, "ours.ppm")
    return read_levels("ours.ppm"), read_levels("theirs.ppm")


@pytest.mark.parametrize("flags, text", [
    ("-raydepth 1", scene(GLASS)),
    ("-raydepth 0", scene(GLASS)),
    ("-fullshade", scene(shader="Medium")),
    ("-fullshade", scene(shader="Lowest")),
    ("-mediumshade", scene()),
    ("-mediumshade", scene(shader=OCCLUSION.format(4))),
    ("-mediumshade -auto_skylight 0.6", scene()),
    ("-lowshade", scene()),
    ("-fullshade -lowestshade", scene()),
    ("-rescale_lights 0.4", scene()),
    ("-auto_skylight 0.7 -skylight_samples 0", scene()),
    ("-shade_phong", SHINY),
    ("-shade_blinn_fast", SHINY),
    ("-shade_nullphong", SHINY),
    ("-shade_nullphong -shade_blinn -raydepth 1", SHINY),
    ("-trans_max_surfaces 1", scene(GLASS, "Full Trans_VMD")),
    ("-trans_max_surfaces 0", scene(GLASS)),
    ("-trans_orig", scene(GLASS, "Full Trans_VMD")),
    ("-trans_vmd", scene(GLASS, "Full Trans_Raster3D")),
    ("-trans_raster3d", scene(GLASS, "Full Trans_VMD")),
    ("-trans_raster3d -trans_vmd", scene(GLASS)),
    ("-trans_raster3d -trans_orig -trans_vmd", scene(GLASS)),
    ("-shadow_filter_off", scene(GLASS)),
    ("-shadow_filter_on", scene(GLASS, "Full Shadow_Filter_Off")),
    ("-fog_vmd", scene(FOG.format("Exp2"), camera=WIDE)),
    ("-fog_normal", scene(FOG.format("Exp2"), "Full Fog_VMD", WIDE)),
    ("-normalfixup flip", INSIDE_OUT),
    ("-normalfixup flip", scene(f"STri {CORNERS} {FLIPPED} {texture()}")),
    ("-normalfixup guess", INSIDE_OUT),
    ("-aasamples 0", scene(shader="Lowest", camera=SMOOTH).replace("320 240", "40 30")),
], ids=lambda value: value if value.startswith("-") else "")
def test_each_flag_changes_the_picture_as_in_tachyon(flags, text):
    write("a.dat", text)
    ours, theirs = both_pictures(flags)
    assert_agreement(ours, theirs)
    tachyon("a.dat", "-o", "plain.tga")
    assert fraction_within(read_levels("plain.tga"), theirs, 3) < 0.99


@pytest.mark.parametrize("flags, text", [
    ("-aasamples 40", scene(shader="Lowest").replace("320 240", "16 12")),
    ("-add_skylight 0.5 -skylight_samples 24", scene(camera=SMOOTH)),
    ("-add_skylight 0.5 -res 80 60", scene(camera=SMOOTH)),
    ("-add_skylight 0.4 -rescale_lights 0.2 -skylight_samples 24", scene(camera=SMOOTH)),
    ("-auto_skylight 0.7 -add_skylight 0.1 -rescale_lights 0.9 -skylight_samples 24",
     scene(camera=SMOOTH)),
    ("-fullshade", scene(shader=OCCLUSION.format(24).replace("Full", "Medium"), camera=SMOOTH)),
], ids=lambda value: value if value.startswith("-") else "")
def test_each_sampled_flag_changes_the_picture_as_in_tachyon(flags, text):
    write("a.dat", text)
    ours, theirs = both_pictures(flags)
    assert_agreement(ours, theirs, sampled=True)
    tachyon("a.dat", "-res", theirs.shape[1], theirs.shape[0], "-o", "plain.tga")
    assert fraction_within(read_levels("plain.tga"), theirs, 3) < 0.99


@pytest.mark.parametrize("flags", [
    "-res 200 90", "-res 200.0 90", "-rescale_lights 1.5", "-skylight_samples 8", "-aasamples -1",
    "-clamp -nobounding -boundthresh 4 -numthreads 3 +V -V -normalfixup off", "-raydepth 1000",
    "-res -1 -1"])
def test_other_flags_give_tachyons_picture(flags):
    write("a.dat", scene())
    assert_agreement(*both_pictures(flags))


def test_the_listed_spelling_of_radial_fog_works_too():
    write("a.dat", scene(FOG.format("Exp2"), "Full Fog_VMD", WIDE))
    real_tachyon("a.dat", "-fog_normal", "-o", "theirs.tga")
    tachyon("a.dat", "-fog_radial", "-o", "ours.tga")
    assert_agreement(read_levels("ours.tga"), read_levels("theirs.tga"))


def test_every_flag_that_tachyon_lists_is_known():
    def flags(text):
        return {line.split()[0] for line in text.splitlines() if line[:3] in ("  -", "  +")}

    theirs = flags(subprocess.run(["tachyon-nox"], capture_output=True, text=True).stdout)
    refused = {"-normalize", "-gamma", "-spaceball", "-spaceballport"}
    assert len(theirs) > 35 and theirs - refused <= flags(tachyon("-help").stdout)
    assert tachyon(status=2).stdout == tachyon("-help").stdout
    assert tachyon("-version").stdout.startswith("0.99") and "mpitrace" in tachyon("-banner").stdout


@pytest.mark.parametrize("flags", [
    "", "-format TARGA", "-format Targa", "-format bmp", "-format PNG", "-format PPM",
    "-format PPM48", "-format JPEG", "-format TGA", "-o a.dat.tga -format TARGA",
    "-o first.tga -o last.tga", "-nosave", "-format PNG -o /dev/null"])
def test_files_get_tachyons_names_and_formats(flags):
    write("a.dat", scene())
    for folder in ("ours", "theirs"):
        os.mkdir(folder)
    real_tachyon("../a.dat", *flags.split(), cwd="theirs")
    subprocess.run([STAND_IN, *flags.split(), "../a.dat"], cwd="ours", check=True)
    assert os.listdir("ours") == os.listdir("theirs")
    for name in os.listdir("ours"):
        assert Image.open(f"ours/{name}").format == Image.open(f"theirs/{name}").format
        assert_agreement(read_levels(f"ours/{name}"), read_levels(f"theirs/{name}"),
                         sampled="JPEG" in flags)


def test_ppm48_has_sixteen_bits():
    write("a.dat", scene())
    real_tachyon("a.dat", "-format", "PPM48", "-o", "theirs.ppm")
    tachyon("a.dat", "-format", "ppm48", "-o", "ours.ppm")
    assert fraction_within(read_image("ours.ppm"), read_image("theirs.ppm"), 20 / 65535) >= 0.98


def test_the_format_does_not_follow_the_name():
    write("scene", scene())
    assert "-format decides" in tachyon("scene", "-o", "a#.png").stdout
    assert Image.open("a#.png").format == "TGA"
    run("scene", "-format", "PNG", "-o", "b.exr", ranks=2)
    assert Image.open("b.exr").format == "PNG"


def test_nff_stays_nff_and_anything_else_is_a_dat():
    Path("STAR.NFF.gz").write_bytes(gzip.compress((SCENES / "star.nff").read_bytes()))
    run("STAR.NFF.gz", "-mediumshade", "-res", 64, 48)
    run(SCENES / "star.nff", "--shadows", "off", "--resolution", "64x48", "-o", "own.tga")
    assert Path("outfile.tga").read_bytes() == Path("own.tga").read_bytes()
    tachyon(write("a.rt", scene()), "--check")


def test_our_own_flags_work_in_the_mode_and_win():
    tachyon(write("a.dat", scene()), "--resolution", "20x10", "--alpha", "-res", 5, 5,
            "--output", "a.tif")
    assert files_here() == ["a.dat", "a.tif"] and read_image("a.tif").shape == (10, 20, 4)


def test_our_own_outputs_take_tachyons_numbering():
    tachyon(write("a.dat", scene()), "-camfile", write("a.cam", CAMERAS), "--output", "f%02d.tif")
    assert files_here() == ["a.cam", "a.dat", "f00.tif", "f01.tif", "f02.tif"]


def test_nothing_changes_outside_the_mode():
    run(write("a.dat", scene()), "-o", "-clamp.png", "-o", "b.ppm")
    assert Image.open("-clamp.png").format == "PNG" and Image.open("b.ppm").format == "PPM"


@pytest.mark.parametrize("flags, cause", [
    ("-normalize", "-normalize"), ("-gamma 2.2", "-gamma"), ("-spaceball", "-spaceball"),
    ("-spaceballport /dev/ttyS0", "-spaceballport"), ("-format RGB", "RGB"),
    ("-format psd48", "PSD48"), ("-res 10", "-res must be followed by W H"),
    ("-aasamples many", "-aasamples must be a number"), ("-aasamples 99999", "limit"),
    ("-normalfixup maybe", "-normalfixup must be one of"), ("-clamp -fast", "unknown flag '-fast'"),
    ("-camfile absent.cam", "absent.cam"), ("-camfile a.dat", "a.dat:1:1"),
    ("-camfile a.cam -o %s%n.tga", "%04d"), ("-camfile short.cam", "short.cam:1:"),
    ("-camfile a.cam --frames 2-3", "frames 0 to 2"),
])
def test_what_is_refused_is_named(flags, cause):
    files = [write("a.cam", CAMERAS), write("a.dat", scene()), write("short.cam", CAMERAS[:20])]
    done = run("a.dat", *flags.split(), ranks=2, status=2)
    assert done.stderr.count("error:") == 1 and cause in done.stderr
    assert files_here() == files


@pytest.mark.parametrize("flags, names", [
    ("", ["cam.0000.tga", "cam.0001.tga", "cam.0002.tga"]),
    ("-format PPM -o f%d#%%.ppm", ["f0#%.ppm", "f1#%.ppm", "f2#%.ppm"]),
])
def test_a_camera_file_gives_tachyons_frames(flags, names):
    write("a.dat", scene())
    # After a last line's end, Tachyon would render that line again.
    write("a.cam", CAMERAS.strip())
    os.mkdir("theirs")
    real_tachyon("../a.dat", "-camfile", "../a.cam", *flags.split(), cwd="theirs")
    run("a.dat", "-camfile", write("a.cam", CAMERAS), *flags.split(), ranks=2)
    assert sorted(os.listdir("theirs")) == names
    assert files_here() == ["a.cam", "a.dat", *names, "theirs"]
    for name in names:
        assert_agreement(read_levels(name), read_levels(f"theirs/{name}"))


def test_other_files_are_sought_in_the_current_folder_first():
    os.mkdir("elsewhere")
    write("elsewhere/a.dat", scene("Include part.dat"))
    write("elsewhere/part.dat", "")
    write("part.dat", ball())
    real_tachyon("elsewhere/a.dat", "-o", "theirs.tga")
    tachyon("elsewhere/a.dat", "-o", "ours.tga")
    assert_agreement(read_levels("ours.tga"), read_levels("theirs.tga"))


def test_a_checkpoint_is_never_in_the_way():
    slow = ("-aasamples", 15, "-res", 640, 480, "-numthreads", 1)
    write("a.dat", scene())
    tachyon("a.dat", *slow, "--time-limit", 0, status=75)
    saved = Path("outfile.tga.checkpoint").read_bytes()
    assert "resuming" in tachyon("a.dat", *slow).stdout
    Path("outfile.tga.checkpoint").write_bytes(saved)
    assert "set aside" in tachyon("a.dat").stdout
    assert Path("outfile.tga.checkpoint.old").read_bytes() == saved


def test_a_stopped_camera_path_keeps_its_frames():
    words = (write("a.dat", scene()), "-camfile", write("a.cam", CAMERAS), "-aasamples", 15)
    tachyon(*words, "--frames", 0)
    tachyon(*words, "-numthreads", 1, "--time-limit", 0, "--resume", status=75)
    assert "skipping 1 finished frame" in tachyon(*words).stdout
    assert "skipping" not in tachyon(*words).stdout


def test_a_render_that_succeeds_leaves_standard_error_empty():
    done = tachyon(write("a.dat", scene("Sphere Center 0 0 0 Rad 1 absent")), "-fog_vmd")
    assert done.stderr == "" and "warning" in done.stdout and "no fog" in done.stdout
