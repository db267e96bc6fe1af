"""Generates scenes into the current folder, unless an earlier run has left them there."""

from functools import cache
from pathlib import Path
from typing import Callable, Iterable, Iterator

import large_scenes
from scene_files import WRITERS, Scene

LargeScene = Callable[[int], Iterator[bytes]]


def write(path: Path, pieces: Iterable[bytes]) -> None:
    with path.open("wb") as file:
        file.writelines(pieces)


def kept(name: str, pieces: Callable[[], Iterable[bytes]]) -> Path:
    path = Path(name)
    if not path.exists():
        # An interrupted run must not leave a part of a scene under the scene's name.
        unfinished = Path(name + ".part")
        write(unfinished, pieces())
        unfinished.rename(path)
    return path


def stem(generate: Callable[..., object], *counts: int) -> str:
    return "-".join([*generate.__name__.split("_"), *map(str, counts)])


def own_scene(generate: Callable[..., Scene], *counts: int,
              suffixes: Iterable[str] = (".rt",)) -> Path:
    """Writes `generate(*counts)` in each of the formats, and returns the .rt file."""
    name, scene = stem(generate, *counts), cache(lambda: generate(*counts))
    for suffix in suffixes:
        kept(name + suffix, lambda: (f"{line}\n".encode() for line in WRITERS[suffix](scene())))
    return Path(name + ".rt")


def large_scene(generate: LargeScene, shapes: int) -> Path:
    """Returns the file to render, which for a model is a .rt file that shows it."""
    path = kept(stem(generate, shapes) + large_scenes.SUFFIXES[generate], lambda: generate(shapes))
    if path.suffix == ".ply":
        return kept(path.stem + ".rt", lambda: large_scenes.showing_model(path.name))
    return path
