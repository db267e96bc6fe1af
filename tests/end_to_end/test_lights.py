"""--lights: whether an animation's lights stay in the world or go with the camera."""

import math
from pathlib import Path

import pytest

from harness import exact_bytes, fraction_within, read_levels, run, timings, write
from tachyon_scenes import assert_agreement, real_tachyon, texture

TURNTABLE = ("--turntable", 4, "--pivot", "0,0,0")


def export(camera_turn=0, light_turn=0, radius=0):
    """Returns a scene whose camera and lights are turned about y by these many degrees."""
    def turned(degrees, x, y, z):
        cos, sin = math.cos(math.radians(degrees)), math.sin(math.radians(degrees))
        return f"{x * cos + z * sin:.7f} {y} {z * cos - x * sin:.7f}"

    look = texture(more="Phong Plastic 0.5 Phong_size 30")
    return f"""Begin_Scene Resolution 200 150
Camera Zoom 1 Aspectratio 1 Antialiasing 0 Raydepth 4 Center {turned(camera_turn, 0, 1, -5)}
  Viewdir {turned(camera_turn, 0, -0.2, 1)} Updir 0 1 0 End_Camera
Directional_Light Direction {turned(light_turn, 0.1, -0.3, 1)} Color 0.5 0.5 0.5
Light Center {turned(light_turn, 1.5, 1, -1.5)} Rad {radius} Color 0.4 0.2 0.2
SpotLight Center {turned(light_turn, -3, 2, -3)} Rad 0 Direction {turned(light_turn, 1, -0.6, 1)}
  Falloff_Start 10 Falloff_End 20 Color 0.2 0.5 0.2
Sphere Center -0.7 0 0.3 Rad 1 {look}
Sphere Center 1 0.2 -0.4 Rad 0.6 {look}
Plane Center 0 -1 0 Normal 0 1 0 {look}
End_Scene
"""


@pytest.mark.parametrize("flags, follow", [([], True), (["--lights", "world"], False)])
def test_a_turntable_agrees_with_tachyon(flags, follow):
    run(write("a.dat", export()), *TURNTABLE, *flags, "-o", "f#.ppm", ranks=2)
    for frame in (1, 2, 3, 4):
        degrees = 90 * (frame - 1)
        real_tachyon(write("b.dat", export(degrees, degrees * follow)), "-o", "theirs.tga")
        assert_agreement(read_levels(f"f{frame}.ppm"), read_levels("theirs.tga"))


def test_other_formats_keep_their_lights_unless_told():
    # A sphere that is lit from the camera looks the same from every side.
    write("a.rt", "R 64 64\nL 1,2,-5 0.9\nsp 0,0,0 2 255,255,255\n"
                  "keyframe 1 0,0,-5 0,0,0 50\nkeyframe 2 3,0,4 0,0,0 50\n")
    run("a.rt", "-o", "world#.ppm")
    run("a.rt", "-o", "camera#.ppm", "--lights", "camera")
    assert Path("camera1.ppm").read_bytes() == Path("world1.ppm").read_bytes()
    assert fraction_within(read_levels("camera2.ppm"), read_levels("camera1.ppm"), 1) > 0.995
    assert read_levels("world2.ppm").mean() < read_levels("world1.ppm").mean() / 4


def test_a_frame_alone_has_the_same_bits():
    words = (write("a.dat", export()), *TURNTABLE, "--exr-type", "float", "-o")
    run(*words, "all#.exr", ranks=3)
    run(*words, "one#.exr", "--frames", 3, "--isa", "scalar")
    assert Path("one3.exr").read_bytes() == Path("all3.exr").read_bytes()


def test_a_lights_sphere_is_not_left_behind_in_silence():
    run(write("a.dat", export()), *TURNTABLE, "-o", "bare#.ppm")
    done = run(write("a.dat", export(radius=0.2)), *TURNTABLE, "-o", "f#.ppm", "--strict")
    assert "spheres that show them are left out" in done.stdout
    assert Path("f2.ppm").read_bytes() == Path("bare2.ppm").read_bytes()


def test_a_still_is_the_same_render_either_way():
    write("a.dat", export())
    assert exact_bytes("a.dat") == exact_bytes("a.dat", "--lights", "world")


def test_a_turntable_that_was_begun_with_fixed_lights_resumes_with_them():
    words = (write("a.dat", export()), *TURNTABLE, "--samples", 16, "--threads", 1, "-o")
    run(*words, "whole#.png", "--lights", "world")
    run(*words, "f#.png", "--lights", "world", "--time-limit", 0, status=75)
    assert "lights world, not camera" in run(*words, "f#.png", "--resume", "--lights", "camera",
                                             status=2).stderr
    assert timings(*words, "f#.png", "--resume")["resumed_pixels"] > 0
    assert Path("f3.png").read_bytes() == Path("whole3.png").read_bytes()
    # A requeued job finds the frames and no checkpoint.
    again = run(*words, "f#.png", "--resume").stdout
    assert "--lights world" in again and "skipping 4" in again
    assert "skipping" not in run(*words, "f#.png", "--resume", "--lights", "camera").stdout
    again = run(*words, "f#.png", "--resume").stdout
    assert "--lights world" not in again and "skipping 4" in again


def test_frames_that_were_begun_with_two_earlier_defaults_resume_with_both():
    scene = export().replace(
        "Camera", "Shader_Mode Full Trans_Raster3D Trans_VMD End_Shader_Mode Camera", 1)
    words = (write("a.dat", scene), *TURNTABLE, "-o", "f#.exr")
    run(*words, "--lights", "world", "--transparency", "vmd", "--frames", "1-2")
    printed = run(*words, "--resume").stdout
    assert all(part in printed for part in ("--lights world", "--transparency vmd", "skipping 2"))
