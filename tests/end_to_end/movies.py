"""Small movies, whose scenes differ in one sphere's place."""

import functools
import os
import tempfile
from pathlib import Path

from harness import run, write

SET = "R 64 36\nA 0.2 255,255,255\nC 0,2,-6 0,-1,6 50\nL 3,8,-4 0.8\npl 0,0,0 0,1,0 200,200,200\n"


def scene_text(number):
    return SET + f"sp {number / 10 - 1},1,0 2 255,0,0 reflect=0.3\n"


def write_scenes(numbers, name="in/f{:03}.rt"):
    Path(name).parent.mkdir(exist_ok=True)
    return [write(name.format(number), scene_text(number)) for number in numbers]


@functools.cache
def alone(number, *flags):
    """Returns the PNG file that the scene of that number gives in a run of its own."""
    with tempfile.TemporaryDirectory() as folder:
        run(write(Path(folder, "a.rt"), scene_text(number)), *flags, "-o", Path(folder, "a.png"))
        return next(Path(folder).glob("*.png")).read_bytes()


def contents(folder="out"):
    """Returns every file in the folder, the hidden ones too."""
    return {path.name: path.read_bytes() for path in Path(folder).iterdir()}


def expected_frames(numbers, *flags):
    return {f"{number:03}.png": alone(number, *flags) for number in numbers}


def put_fake_ffmpeg_on_path(monkeypatch, script):
    os.makedirs("fake", exist_ok=True)
    Path(write("fake/ffmpeg", f"#!/bin/sh\n{script}\n")).chmod(0o755)
    monkeypatch.setenv("PATH", f"{Path('fake').resolve()}:{os.environ['PATH']}")


def outcomes(report):
    return [picture["outcome"] for picture in report["pictures"]]
