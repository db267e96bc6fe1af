"""Makes the runs of a study that its folder does not hold yet."""

import argparse
import itertools
import json
import math
import os
import shlex
import shutil
import subprocess
import sys
import tempfile
from pathlib import Path
from typing import Any, Sequence

from errors import StudyError, UsageError

# The program itself charges every host, the master's too, for its work and its messages.
SIMULATION = ["smpi/simulate-computation:no", "smpi/privatization:no", "smpi/test:0",
              "network/model:CM02", "contexts/stack-size:1024"]


# Open MPI 4 and 5 otherwise refuse more ranks than cores. MPICH knows no flag for it.
OVERSUBSCRIBE = {"OMPI_MCA_rmaps_base_oversubscribe": "1",
                 "PRTE_MCA_rmaps_default_mapping_policy": ":oversubscribe"}


def execute(command: Sequence[object], **environment: str) -> None:
    words = [str(word) for word in command]
    done = subprocess.run(words, env={**OVERSUBSCRIBE, **os.environ, **environment}, text=True,
                          stdin=subprocess.DEVNULL, capture_output=True, errors="replace")
    if done.returncode != 0:
        kind = UsageError if done.returncode == 2 else StudyError
        raise kind(f"{shlex.join(words)} failed:\n{(done.stdout + done.stderr)[-3000:]}")


def empty(folder: Path) -> None:
    shutil.rmtree(folder, ignore_errors=True)
    folder.mkdir()


def probe(options: argparse.Namespace, picture: Path, *flags: str) -> Any:
    """The timings of a render without a launcher."""
    with tempfile.TemporaryDirectory() as scratch:
        timings = Path(scratch, "timings.json")
        size = ["--resolution", options.resolution] if options.resolution else []
        execute([options.program, options.scene, *size, *options.flags, *flags, "-o", picture,
                 "--checkpoint-every", "off", "--timings", timings])
        return json.loads(timings.read_text())


def claim_folder(options: argparse.Namespace, sketch: Any) -> None:
    """Keeps runs of another scene or other flags out of the study."""
    plan = {name: getattr(options, name) for name in
            ("flags", "weak", "simulate", "work", "gigabits", "microseconds", "launcher")}
    plan["scene"] = sketch["fingerprint"]
    plan["inputs"] = sketch.get("inputs")
    if options.weak:
        plan["fewest cores"] = fewest_cores(options)
    path = options.out / "plan.txt"
    earlier = json.loads(path.read_text()) if path.exists() else plan
    if plan["inputs"] and not earlier.get("inputs"):
        print(f"study: note: the scene of {options.out}, which is from mpitrace 0.1.0, could not "
              "be checked", file=sys.stderr)
        earlier.update(scene=plan["scene"], inputs=plan["inputs"])
    for name, value in plan.items():
        if earlier.get(name) != value:
            raise UsageError(f"the study in {options.out} differs in {name}; give another --out")
    path.write_text(json.dumps(plan))


def fewest_cores(options: argparse.Namespace) -> int:
    return min(map(int, options.ranks)) * min(map(int, options.threads))


def simulated(options: argparse.Namespace, ranks: int, flags: list[object], rays: int) -> None:
    module = options.program.with_name("mpitrace_simulated.so").resolve()
    if not module.exists():
        raise UsageError(f"there is no {module}; build with -DMPITRACE_SIMULATOR=ON")
    with tempfile.TemporaryDirectory() as scratch:
        platform = Path(scratch, "platform.xml")
        platform.write_text(
            '<?xml version="1.0"?>\n<!DOCTYPE platform SYSTEM "https://simgrid.org/simgrid.dtd">\n'
            f'<platform version="4.1"><cluster id="cluster" prefix="node" suffix="" '
            f'radical="0-{ranks - 1}" speed="1Gf" bw="{options.gigabits}Gbps" '
            f'lat="{options.microseconds / 2}us"/></platform>\n')
        hosts = Path(scratch, "hosts")
        hosts.write_text("".join(f"node{rank}\n" for rank in range(ranks)))
        execute(["smpirun", "-np", ranks, "-platform", platform, "-hostfile", hosts,
                 *(f"--cfg={setting}" for setting in SIMULATION), module, *flags],
                MPITRACE_SIMULATED_SECONDS_PER_RAY=repr(options.work / rays))


def run_study(options: argparse.Namespace) -> list[Path]:
    """Returns the timing files."""
    if not options.ranks:
        most = 64 if options.simulate else len(os.sched_getaffinity(0))
        options.ranks = [str(2 ** power) for power in range(most.bit_length())]
    folder = options.out / "runs"
    folder.mkdir(exist_ok=True)
    # An animation or several cameras make many files of that name.
    picture = folder / "pictures/picture.exr"
    empty(picture.parent)
    sketch = probe(options, picture, "--fast", "16", "--exr-compression", "none")
    claim_folder(options, sketch)
    width, height = map(int, sketch["settings"]["resolution"].split("x"))
    probe(options, picture.with_suffix(".png"), "--resolution",
          f"640x{max(1, min(2000, round(640 * height / width)))}")
    min(picture.parent.glob("*.png")).replace(options.out / "picture.png")
    rays = sum(rank["rays"] for rank in probe(options, picture)["ranks"]) if options.work else 1

    # Repeats come last, so that a drift in the machine's speed falls on all points alike.
    plan = list(itertools.product(range(1, options.repeats + 1), map(int, options.ranks),
                                  map(int, options.threads), options.schedules, options.block_rows))
    paths = []
    for number, (repeat, ranks, threads, schedule, rows) in enumerate(plan, 1):
        path = folder / f"n{ranks}-t{threads}-{schedule}-{rows}-{repeat}.json"
        paths.append(path)
        if path.exists() and json.loads(path.read_text())["complete"]:
            continue
        print(f"run {number} of {len(plan)}: {path.stem}", flush=True)
        growth = math.sqrt(ranks * threads / fewest_cores(options)) if options.weak else 1
        flags = [options.scene, *options.flags, "--threads", threads, "--schedule", schedule,
                 "--resolution", f"{round(width * growth)}x{round(height * growth)}",
                 "--block-rows", rows, "-o", picture, "--checkpoint-every", "off", "--quiet",
                 "--timings", path]
        if repeat == 1:
            flags += ["--trace", path.with_suffix(".trace.json")]
        # Replacing a large file takes a time of its own.
        empty(picture.parent)
        if options.simulate:
            simulated(options, ranks, flags, rays)
        else:
            execute([*shlex.split(options.launcher), "-n", ranks, options.program, *flags])
    shutil.rmtree(picture.parent)
    return paths
