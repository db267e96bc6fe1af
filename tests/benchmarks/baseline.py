"""Builds release 0.1.0, and runs it within limits, since some scenes are too much for it."""

import math
import os
import tempfile
from pathlib import Path

import programs
from programs import BUILD, ROOT, Failure, Result, output_of

COMMIT = "b55a656"


def build() -> Path:
    """Returns the program, which is built from the repository's history on first use."""
    folder = BUILD / "release-0.1.0"
    program = folder / "mpitrace"
    if not program.exists():
        with tempfile.TemporaryDirectory(prefix="mpitrace-baseline-") as scratch:
            output_of("git", "-C", ROOT, "archive", "-o", f"{scratch}/source.tar", COMMIT)
            output_of("tar", "-C", scratch, "-xf", f"{scratch}/source.tar")
            output_of("cmake", "-S", scratch, "-B", f"{scratch}/build")
            output_of("cmake", "--build", f"{scratch}/build", "--target", "mpitrace",
                      "--parallel", len(os.sched_getaffinity(0)))
            output_of("install", "-D", f"{scratch}/build/mpitrace", program)
    return program


def run(program: Path, scene: Path, side: int, *flags: object, time_limit_s: float) -> Result:
    """Renders as programs.mpitrace does. A run that a limit ends has a `failure`."""
    available = 1024 * programs.find_number(r"MemAvailable:\s*(\d+)",
                                            Path("/proc/meminfo").read_text())
    limits = ["timeout", "--foreground", "--signal=KILL", time_limit_s,
              "prlimit", f"--data={0.9 * available:.0f}"]
    try:
        return programs.mpitrace(scene, side, *flags, program=[*limits, program],
                                 picture="baseline.ppm")
    except Failure as failure:
        if failure.wall_s >= time_limit_s:
            reason = f"over {time_limit_s:g} s"
        elif "out of memory" in failure.output:
            reason = "out of memory"
        elif failure.status == 2:
            reason = "refused"
        else:
            raise
        return Result(math.inf, Path(), failure=reason)
