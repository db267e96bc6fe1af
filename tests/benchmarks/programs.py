"""Runs mpitrace and its peers on one core, and reads the trace time that each one reports."""

import json
import re
import subprocess
import time
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy
from numpy.typing import NDArray

ROOT = Path(__file__).resolve().parents[2]
BUILD = ROOT / "build"


@dataclass
class Result:
    trace_s: float
    picture: Path
    # These keep their defaults unless the program reports them.
    rays: int = 0
    build_s: float = 0
    mode: str = ""
    # The time from the program's start to its exit.
    wall_s: float = 0


def output_of(*command: object) -> str:
    done = subprocess.run([str(word) for word in command], stdin=subprocess.DEVNULL, text=True,
                          stdout=subprocess.PIPE, stderr=subprocess.STDOUT, errors="replace")
    if done.returncode != 0:
        raise SystemExit(f"{command[0]} failed:\n{done.stdout[-2000:]}")
    return done.stdout


def find_number(pattern: str, text: str) -> float:
    found = re.search(pattern, text, re.S)
    if not found:
        raise SystemExit(f"found no /{pattern}/ in:\n{text[-2000:]}")
    return float(found[1])


def can_read(scene: Path) -> bool:
    """Returns whether mpitrace supports every feature that the file uses."""
    return subprocess.run([BUILD / "mpitrace", scene, "--check"],
                          capture_output=True).returncode == 0


def timings(scene: Path, size: str, *flags: object, ranks: int = 0,
            picture: str = "ours.ppm") -> Any:
    """Runs mpitrace and returns its timings. A rank has one thread unless `flags` set more."""
    launcher = ["mpirun", "-n", ranks] if ranks else []
    output_of(*launcher, BUILD / "mpitrace", scene, *(["--resolution", size] if size else []),
              *([] if "--threads" in flags else ["--threads", 1]), *flags,
              "-o", picture, "--timings", "timings.json")
    return json.loads(Path("timings.json").read_text())


def mpitrace(scene: Path, side: int = 0, isa: str = "auto") -> Result:
    """Renders a square picture, or at the file's own resolution if `side` is 0."""
    start = time.perf_counter()
    report = timings(scene, f"{side}x{side}" if side else "", "--isa", isa, picture=f"{isa}.ppm")
    rank = report["ranks"][0]
    return Result(report["phases"]["trace_s"], Path(f"{isa}.ppm"), rank["rays"],
                  report["phases"]["build_s"], rank["isa"], time.perf_counter() - start)


def tachyon(scene: Path, side: int = 0) -> Result:
    start = time.perf_counter()
    text = output_of("tachyon-nox", scene.with_suffix(".dat"), "-numthreads", 1,
                     *(["-res", side, side, "-shade_phong"] if side else []),
                     "-format", "PPM", "-o", "tachyon.ppm")
    return Result(find_number(r"Ray Tracing Time:\s*([\d.]+)", text), Path("tachyon.ppm"),
                  wall_s=time.perf_counter() - start)


def povray(scene: Path, side: int) -> Result:
    # POV-Ray may read only below the current folder, and accepts no spaces in a file name.
    Path("scene.pov").write_bytes(scene.with_suffix(".pov").read_bytes())
    text = output_of("povray", "scene.pov", f"+W{side}", f"+H{side}", "-A", "-D", "+WT1", "+FP",
                     "+Opovray.ppm")
    return Result(find_number(r"Trace Time:.*?([\d.]+) CPU-seconds", text), Path("povray.ppm"))


def embree(scene: Path, side: int) -> Result:
    text = output_of(BUILD / "tests/benchmarks/embree_peer", scene, side, "embree.ppm")
    return Result(picture=Path("embree.ppm"), **json.loads(text))


def correlation(one: Path, other: Path) -> float:
    """Returns the correlation of two PPM files' coarse gradients, which shading changes little."""

    def gradients(path: Path) -> NDArray[numpy.float64]:
        data = path.read_bytes()
        width, height = map(int, re.sub(rb"#.*", b"", data[:500]).split()[1:3])
        levels = numpy.frombuffer(data[-3 * width * height:], numpy.uint8)
        cropped = levels.reshape(height, width, 3)[:height // 8 * 8, :width // 8 * 8]
        coarse = cropped.reshape(height // 8, 8, width // 8, 8, 3).mean(axis=(1, 3))
        return numpy.concatenate([numpy.diff(coarse, axis=axis).ravel() for axis in (0, 1)])

    return float(numpy.corrcoef(gradients(one), gradients(other))[0, 1])
