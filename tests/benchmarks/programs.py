"""Runs mpitrace and its peers, and reads the times and the memory that each one takes."""

import json
import os
import re
import subprocess
import tempfile
import time
from concurrent.futures import ThreadPoolExecutor, wait
from contextlib import contextmanager, suppress
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any, Iterator, Sequence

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
    # The processor time from the program's start to its exit.
    cpu_s: float = 0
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


def run(*command: object) -> tuple[str, float]:
    """Returns a program's output, and its processor time from start to exit."""
    words, start = [str(word) for word in command], time.perf_counter()
    with tempfile.TemporaryFile("w+", errors="replace") as log:
        process = subprocess.Popen(words, stdin=subprocess.DEVNULL, stdout=log, stderr=log)
        _, status, usage = os.wait4(process.pid, 0)
        process.returncode = os.waitstatus_to_exitcode(status)
        log.seek(0)
        output = log.read()
    if process.returncode != 0:
        raise Failure(words, process.returncode, output, time.perf_counter() - start)
    return output, usage.ru_utime + usage.ru_stime


def output_of(*command: object) -> str:
    return run(*command)[0]


@contextmanager
def one_core() -> Iterator[None]:
    """Binds the threads and programs that are started meanwhile to the same core."""
    cores = os.sched_getaffinity(0)
    os.sched_setaffinity(0, {max(cores)})
    try:
        yield
    finally:
        os.sched_setaffinity(0, cores)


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
    # A child's peak memory starts at its parent's, so the small GNU time is made the parent.
    report = timings(scene, f"{side}x{side}" if side else "", *flags, picture=picture,
                     program=["time", "--format=%M", "--output=peak.txt", *program])
    phases, rank = report["phases"], report["ranks"][0]
    return Result(phases["trace_s"], Path(picture), rank["rays"], phases["build_s"], rank["isa"],
                  cpu_s=rank["process_cpu_s"],
                  setup_s=phases["parse_s"] + phases["broadcast_s"] + phases["build_s"],
                  cpu_until_trace_s=rank["process_cpu_s"] - rank["cpu_s"],
                  peak_bytes=1024 * int(Path("peak.txt").read_text()))


def mpitrace_on_shared_core(scene: Path, side: int, *flags: object, picture: str = "ours.ppm",
                            program: Path = OURS) -> Result:
    """Renders as mpitrace() does, and gives processor times. Tracing includes writing the file."""
    report = Path(picture).with_suffix(".json")
    _, cpu_s = run(program, scene, *(["--resolution", f"{side}x{side}"] if side else []), *flags,
                   "--threads", 1, "-o", picture, "--timings", report)
    rank = json.loads(report.read_text())["ranks"][0]
    return Result(rank["cpu_s"], Path(picture), rank["rays"], mode=rank["isa"], cpu_s=cpu_s)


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


def tachyon(scene: Path, side: int = 0, *flags: object) -> Result:
    """Tachyon reports wall-clock time, so its trace is timed as the excess over a tiny picture."""

    def render(side: int, picture: str) -> Result:
        _, cpu_s = run("tachyon-nox", scene.with_suffix(".dat"), "-numthreads", 1, *flags,
                       *(["-res", side, side] if side else []), "-format", "PPM", "-o", picture)
        return Result(0, Path(picture), cpu_s=cpu_s)

    tiny, whole = render(2, "tiny.ppm"), render(side, "tachyon.ppm")
    return replace(whole, trace_s=whole.cpu_s - tiny.cpu_s)


def povray(scene: Path, side: int) -> Result:
    # POV-Ray may read only below the current folder, and accepts no spaces in a file name.
    Path("scene.pov").write_bytes(scene.with_suffix(".pov").read_bytes())
    text = output_of("povray", "scene.pov", f"+W{side}", f"+H{side}", "-A", "-D", "+WT1", "+FP",
                     "+Opovray.ppm")
    return Result(find_number(r"Trace Time:.*?([\d.]+) CPU-seconds", text), Path("povray.ppm"))


def embree(scene: Path, side: int) -> Result:
    text = output_of(BUILD / "tests/benchmarks/embree_peer", scene, side, "embree.ppm")
    return Result(picture=Path("embree.ppm"), **json.loads(text))


def blurred(path: Path) -> NDArray[numpy.float64]:
    """Returns the means of a PPM file's squares of 8 by 8 pixels."""
    data = path.read_bytes()
    width, height = map(int, re.sub(rb"#.*", b"", data[:500]).split()[1:3])
    levels = numpy.frombuffer(data[-3 * width * height:], numpy.uint8)
    cropped = levels.reshape(height, width, 3)[:height // 8 * 8, :width // 8 * 8]
    return numpy.asarray(cropped.reshape(height // 8, 8, width // 8, 8, 3).mean(axis=(1, 3)))


def difference(one: Path, other: Path) -> float:
    return float(numpy.abs(blurred(one) - blurred(other)).mean())


def correlation(one: Path, other: Path) -> float:
    """Returns the correlation of two PPM files' coarse gradients, which shading changes little."""

    def gradients(path: Path) -> NDArray[numpy.float64]:
        return numpy.concatenate([numpy.diff(blurred(path), axis=axis).ravel() for axis in (0, 1)])

    return float(numpy.corrcoef(gradients(one), gradients(other))[0, 1])
