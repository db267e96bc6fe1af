"""Pieces of Tachyon scenes, and the two measures of agreement with Tachyon's pictures."""

import subprocess

from harness import fraction_within

CAMERA = "Zoom 0.9 Aspectratio 1 Antialiasing 0 Raydepth 8"
POSE = "Center 0.3 1.5 -5 Viewdir 0 -0.2 1 Updir 0 1 0"
LIGHTS = """Directional_Light Direction 0.3 -1 0.6 Color 0.6 0.6 0.5
Light Center -3 4 -4 Rad 0.01 Color 0.4 0.4 0.5"""


def texture(colour="1 0.5 0.2", opacity=1, mirror=0, more=""):
    return (f"Texture Ambient 0.1 Diffuse 0.7 Specular {mirror} Opacity {opacity} {more} "
            f"Color {colour} TexFunc 0")


def ball(**look):
    return f"Sphere Center -0.6 0.4 -1 Rad 0.9 {texture(**look)}"


STILL_LIFE = f"""Plane Center 0 -0.5 0 Normal 0 1 0 {texture("0.9 0.9 0.9")}
Sphere Center 1 0.3 1 Rad 0.8 {texture("0.2 0.6 1", mirror=0.3)}"""
CORNERS = "V0 -2 0 0 V1 0 0 -2 V2 -0.5 2 0"
NORMALS = "N0 -0.5 0 -0.87 N1 0.3 0.3 -0.9 N2 -0.3 0.8 -0.52"
FLIPPED = "N0 0.5 0 0.87 N1 -0.3 -0.3 0.9 N2 0.3 -0.8 0.52"
VERTICES = """VertexArray Numverts 6
Coords -2 0 0  -2 1.5 0  -1 0 -1  -1 1.5 -1  0.4 0 -1  0.4 1.5 -0.6
Normals -0.8 0 -0.6  -0.6 0 -0.8  0 0 -1  0 0.6 -0.8  0.6 0 -0.8  0.8 0 -0.6"""
COLOURS = "Colors 1 0 0  0 1 0  0 0 1  1 1 0  0 1 1  1 0 1"
GRADIENT = "UpDir 0 1 0 TopVal {} BottomVal {} TopColor 0 0.2 1 BottomColor 1 0.9 0.6"
FOG = "Fog {} Start 2 End 9 Density 0.25 Color 0.7 0.8 0.9"
GLASS = ball(opacity=0.4, more="Phong Plastic 0.5 Phong_size 30")
OCCLUSION = "Full Ambient_Occlusion Ambient_Color 0.8 0.8 1 Rescale_Direct 0.3 Samples {}"


def scene(body=ball(more="Phong Plastic 0.5 Phong_size 30"), shader="Full", camera=CAMERA):
    return f"""Begin_Scene Resolution 320 240
Shader_Mode {shader} End_Shader_Mode
Camera {camera} {POSE} End_Camera
Background 0.1 0.2 0.3
{LIGHTS}
{STILL_LIFE}
{body}
End_Scene
"""


def real_tachyon(*arguments, **options):
    done = subprocess.run(["tachyon-nox", *map(str, arguments), "-numthreads", "1"], check=True,
                          capture_output=True, text=True, **options)
    assert "Aborting" not in done.stdout, done.stdout


def gap_after_blur(ours, theirs):
    rows, columns = (side // 4 for side in ours.shape[:2])
    gaps = (ours - theirs)[:4 * rows, :4 * columns]
    return abs(gaps.reshape(rows, 4, columns, 4, 3).mean(axis=(1, 3))).mean()


def assert_agreement(ours, theirs, *, sampled=False):
    assert ours.shape == theirs.shape
    if sampled:
        assert gap_after_blur(ours, theirs) <= 2
    else:
        assert fraction_within(ours, theirs, 3) >= 0.99
