"""Launches those runs of a study whose timing files are not in its folder yet."""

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

# SimGrid must not time the computation, because mpitrace itself advances each host's simulated
# clock for its work and its messages.
SIMULATION = ["smpi/simulate-computation:no", "smpi/privatization:no", "smpi/test:0",
              "network/model:CM02", "contexts/stack-size:1024"]
WITHIN_A_NODE = 'loopback_bw="40Gbps" loopback_lat="0.5us"'

# Without these variables, Open MPI 4 and 5 refuse more ranks than cores. A flag would not do, since
# MPICH has none for this.
OVERSUBSCRIBE = {"OMPI_MCA_rmaps_base_oversubscribe": "1",
                 "PRTE_MCA_rmaps_default_mapping_policy": ":oversubscribe"}
# In a shell that srun has started, a launcher would otherwise wait for that shell's step to end.
OVERLAP = {"SLURM_OVERLAP": "1"} if "SLURM_STEP_ID" in os.environ else {}


def execute(command: Sequence[object], **environment: str) -> None:
    words = [str(word) for word in command]
    done = subprocess.run(words, env={**OVERSUBSCRIBE, **OVERLAP, **os.environ, **environment},
                          stdin=subprocess.DEVNULL, capture_output=True, text=True,
                          errors="replace")
    if done.returncode != 0:
        error_type = UsageError if done.returncode == 2 else StudyError
        raise error_type(f"{shlex.join(words)} failed:\n{(done.stdout + done.stderr)[-3000:]}")


def clear_folder(folder: Path) -> None:
    shutil.rmtree(folder, ignore_errors=True)
    folder.mkdir()


def render_alone(options: argparse.Namespace, picture: Path, *flags: str) -> Any:
    """Renders without a launcher, and returns the timings."""
    with tempfile.TemporaryDirectory() as scratch:
        timings = Path(scratch, "timings.json")
        size = ["--resolution", options.resolution] if options.resolution else []
        execute([options.program, *options.scenes, *size, *options.flags, *flags, "-o", picture,
                 "--checkpoint-every", "off", "--timings", timings])
        return json.loads(timings.read_text())


def claim_folder(options: argparse.Namespace, preview: Any) -> None:
    """Records the study's plan, and refuses a folder that holds another scene or other flags."""
    plan = {name: getattr(options, name) for name in
            ("flags", "weak", "simulate", "work", "gigabits", "microseconds", "launcher")}
    plan["scene"] = preview["fingerprint"]
    plan["inputs"] = preview.get("inputs")
    if options.node_ranks > 1:
        plan["node-ranks"] = options.node_ranks
    if options.weak:
        plan["fewest cores"] = fewest_cores(options)
    path = options.out / "plan.txt"
    earlier = json.loads(path.read_text()) if path.exists() else plan
    if plan["inputs"] and not earlier.get("inputs"):
        print(f"study: note: the scene of {options.out}, which is from mpitrace 0.1.0, could not "
              "be checked", file=sys.stderr)
        earlier.update(scene=plan["scene"], inputs=plan["inputs"])
    for name in [*plan, "node-ranks"]:
        if earlier.get(name) != plan.get(name):
            raise UsageError(f"the study in {options.out} differs in {name}; give another --out")
    path.write_text(json.dumps(plan))


def fewest_cores(options: argparse.Namespace) -> int:
    return min(map(int, options.ranks)) * min(map(int, options.threads))


def run_simulated(options: argparse.Namespace, ranks: int, flags: list[object], rays: int) -> None:
    module = options.program.with_name("mpitrace_simulated.so").resolve()
    if not module.exists():
        raise UsageError(f"there is no {module}; build with -DMPITRACE_SIMULATOR=ON")
    with tempfile.TemporaryDirectory() as scratch:
        platform = Path(scratch, "platform.xml")
        nodes = math.ceil(ranks / options.node_ranks)
        # A message between nodes crosses two links, so each link has half the latency.
        platform.write_text(
            '<?xml version="1.0"?>\n<!DOCTYPE platform SYSTEM "https://simgrid.org/simgrid.dtd">\n'
            f'<platform version="4.1"><cluster id="cluster" prefix="node" suffix="" '
            f'radical="0-{nodes - 1}" speed="1Gf" core="{options.node_ranks}" '
            f'bw="{options.gigabits}Gbps" lat="{options.microseconds / 2}us" '
            f'{WITHIN_A_NODE}/></platform>\n')
        hosts = Path(scratch, "hosts")
        hosts.write_text("".join(f"node{rank // options.node_ranks}\n" for rank in range(ranks)))
        execute(["smpirun", "-np", ranks, "-platform", platform, "-hostfile", hosts,
                 *(f"--cfg={setting}" for setting in SIMULATION), module, *flags],
                MPITRACE_SIMULATED_SECONDS_PER_RAY=repr(options.work / rays))


def run_study(options: argparse.Namespace) -> list[Path]:
    """Makes the missing runs, and returns the paths of all the study's timing files."""
    if not options.ranks:
        most = 64 if options.simulate else len(os.sched_getaffinity(0))
        options.ranks = [str(2 ** power) for power in range(most.bit_length())]
    folder = options.out / "runs"
    folder.mkdir(exist_ok=True)
    # The pictures get a folder of their own, since an animation or several cameras make many files.
    picture = folder / "pictures/picture.exr"
    clear_folder(picture.parent)
    # A coarse render gives the scene's resolution and fingerprint.
    preview = render_alone(options, picture, "--fast", "16", "--exr-compression", "none")
    claim_folder(options, preview)
    width, height = map(int, preview["settings"]["resolution"].split("x"))
    frame = preview.get("pictures", [{}])[0].get("frame")
    render_alone(options, picture.with_suffix(".png"),
                 *([] if frame is None else ["--frames", str(frame)]), "--resolution",
                 f"640x{max(1, min(2000, round(640 * height / width)))}")
    min(picture.parent.glob("*.png")).replace(options.out / "picture.png")
    rays = (sum(rank["rays"] for rank in render_alone(options, picture)["ranks"])
            if options.work else 1)

    # Repeats are the outermost loop, so that a drift in the machine's speed affects all points
    # alike.
    runs = list(itertools.product(range(1, options.repeats + 1), map(int, options.ranks),
                                  map(int, options.threads), options.schedules, options.block_rows))
    paths = []
    for number, (repeat, ranks, threads, schedule, rows) in enumerate(runs, 1):
        path = folder / f"n{ranks}-t{threads}-{schedule}-{rows}-{repeat}.json"
        paths.append(path)
        if path.exists() and json.loads(path.read_text())["complete"]:
            continue
        print(f"run {number} of {len(runs)}: {path.stem}", flush=True)
        growth = math.sqrt(ranks * threads / fewest_cores(options)) if options.weak else 1
        flags = [*options.scenes, *options.flags, "--threads", threads, "--schedule", schedule,
                 "--resolution", f"{round(width * growth)}x{round(height * growth)}",
                 "--block-rows", rows, "-o", picture, "--checkpoint-every", "off", "--quiet",
                 "--timings", path]
        if repeat == 1:
            flags += ["--trace", path.with_suffix(".trace.json")]
        # Replacing a large file from the previous run would add to the measured time.
        clear_folder(picture.parent)
        if options.simulate:
            run_simulated(options, ranks, flags, rays)
        else:
            execute([*shlex.split(options.launcher), "-n", ranks, options.program, *flags])
    shutil.rmtree(picture.parent)
    return paths
