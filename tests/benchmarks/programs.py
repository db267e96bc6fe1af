"""Runs mpitrace and its peers, and reads the times and the memory that each one takes."""

import json
import os
import re
import subprocess
import time
from concurrent.futures import ThreadPoolExecutor, wait
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path
from typing import Any, Sequence

import numpy
from numpy.typing import NDArray

ROOT = Path(__file__).resolve().parents[2]
BUILD = Path(os.environ.get("MPITRACE_BUILD", ROOT / "build")).resolve()
OURS = BUILD / "mpitrace"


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
    # The time of reading plus building, and the processor time from the start to their end.
    setup_s: float = 0
    cpu_until_trace_s: float = 0
    peak_bytes: int = 0
    # Why there is no picture, if there is none.
    failure: str = ""


class Failure(SystemExit):
    """Ends the benchmark with the program's last output, unless it is caught."""

    def __init__(self, command: list[str], status: int, output: str, wall_s: float):
        super().__init__(f"{' '.join(command)} failed:\n{output[-2000:]}")
        self.status, self.output, self.wall_s = status, output, wall_s


def output_of(*command: object) -> str:
    words, start = [str(word) for word in command], time.perf_counter()
    done = subprocess.run(words, stdin=subprocess.DEVNULL, text=True, stdout=subprocess.PIPE,
                          stderr=subprocess.STDOUT, errors="replace")
    if done.returncode != 0:
        raise Failure(words, done.returncode, done.stdout, time.perf_counter() - start)
    return done.stdout


def find_number(pattern: str, text: str) -> float:
    found = re.search(pattern, text, re.S)
    if not found:
        raise SystemExit(f"found no /{pattern}/ in:\n{text[-2000:]}")
    return float(found[1])


def can_read(scene: Path) -> bool:
    """Returns whether mpitrace supports every feature that the file uses."""
    return subprocess.run([OURS, scene, "--check"], capture_output=True).returncode == 0


def timings(scene: Path, size: str, *flags: object, ranks: int = 0, picture: str = "ours.ppm",
            program: Sequence[object] = (OURS,)) -> Any:
    """Runs mpitrace and returns its timings. A rank has one thread unless `flags` set more."""
    launcher = ["mpirun", "--oversubscribe", "-n", ranks] if ranks else []
    output_of(*launcher, *program, scene, *(["--resolution", size] if size else []),
              *([] if "--threads" in flags else ["--threads", 1]), *flags,
              "-o", picture, "--checkpoint-every", "off", "--timings", "timings.json")
    return json.loads(Path("timings.json").read_text())


def mpitrace(scene: Path, side: int = 0, *flags: object, picture: str = "ours.ppm",
             program: Sequence[object] = (OURS,)) -> Result:
    """Renders a square picture, or at the file's own resolution if `side` is 0."""
    start = time.perf_counter()
    # A child's peak memory starts at its parent's, so the small GNU time is made the parent.
    report = timings(scene, f"{side}x{side}" if side else "", *flags, picture=picture,
                     program=["time", "--format=%M", "--output=peak.txt", *program])
    phases, rank = report["phases"], report["ranks"][0]
    return Result(phases["trace_s"], Path(picture), rank["rays"], phases["build_s"], rank["isa"],
                  wall_s=time.perf_counter() - start,
                  setup_s=phases["parse_s"] + phases["broadcast_s"] + phases["build_s"],
                  cpu_until_trace_s=rank["process_cpu_s"] - rank["cpu_s"],
                  peak_bytes=1024 * int(Path("peak.txt").read_text()))


def peak_of_ranks(program: Path, scene: Path, side: int, ranks: int) -> float:
    """Returns the greatest sampled memory of all ranks, in which a shared page counts once."""
    pids = Path("ranks.txt")
    pids.write_text("")

    def total_bytes() -> float:
        kibibytes = 0
        for pid in pids.read_text().split():
            with suppress(FileNotFoundError, ProcessLookupError):
                sizes = Path(f"/proc/{pid}/smaps_rollup").read_text()
                kibibytes += sum(map(int, re.findall(r"^Pss:\s*(\d+)", sizes, re.M)))
        return 1024 * kibibytes

    peak = 0.0
    with ThreadPoolExecutor() as pool:
        job = pool.submit(timings, scene, f"{side}x{side}", ranks=ranks,
                          program=["sh", "-c", f'echo $$ >>{pids}; exec "$0" "$@"', program])
        while not wait([job], timeout=0.005).done:
            # A sum can count a page twice if a rank unmaps it meanwhile, so a second must confirm.
            if (total := total_bytes()) > peak:
                peak = max(peak, min(total, total_bytes()))
        job.result()
    return peak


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
