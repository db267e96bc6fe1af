"""Measures mpitrace beside its peers and itself, and prints the ratios as Markdown tables."""

import argparse
import json
import os
import tempfile
import time
from pathlib import Path
from statistics import geometric_mean, median
from typing import Any, Callable, Iterable

import baseline
import large_scenes
import particle_targets
import programs
import race
import scenes
import targets
from comparison import check_same_work, on_one_core, table
from programs import Result, timings
from scene_files import WRITERS, Scene
from scene_folder import large_scene, own_scene

LESS_WORK = """Tachyon does not bend refracted rays, so glass costs it less. POV-Ray's time leaves
out its idling. Embree has the best of its call styles, coherence hints and build qualities."""
# This is the least lead in the geometric mean, and on any one scene.
MIN_LEAD_OVER_TACHYON = (14, 7)


def best_phases(repeats: int, scene: Path, size: str, *flags: object, ranks: int = 0) -> Any:
    reports = [timings(scene, size, *flags, ranks=ranks)["phases"] for _ in range(repeats)]
    return {phase: min(report[phase] for report in reports) for phase in reports[0]}


def against(peer: str, run: Callable[[], Result], scene: Path, side: int,
            options: argparse.Namespace, repeats: int) -> tuple[Result, Result]:
    """Returns our result and the peer's."""
    results = on_one_core(
        {"ours": lambda: programs.mpitrace_on_shared_core(scene, side, "--isa", options.isa),
         peer: run}, repeats)
    check_same_work(scene, results)
    return results["ours"], results[peer]


def peers(options: argparse.Namespace) -> None:
    side = options.side
    paths = options.scenes or [own_scene(generate, *counts, suffixes=WRITERS)
                               for generate, counts in scenes.FOR_PEERS.items()]

    def row(path: Path) -> list[object]:
        # Embree's time is already the best of many renders, and POV-Ray is slow.
        pairs = [against(peer, run, path, side, options, repeats) for peer, run, repeats in (
            ("Tachyon", lambda: programs.tachyon(path, side, "-shade_phong"), options.repeats),
            ("POV-Ray", lambda: programs.povray(path, side), 1),
            ("Embree", lambda: programs.embree(path, side), 1))]
        leads.append([theirs.trace_s / ours.trace_s for ours, theirs in pairs])
        return [path.stem, round(pairs[0][0].trace_s * 1e3), pairs[2][1].mode, *leads[-1]]

    def rows() -> Iterable[list[object]]:
        yield from map(row, paths)
        yield from race.summary(leads, [MIN_LEAD_OVER_TACHYON], 2)

    leads: list[list[float]] = []
    table(f"Each peer's trace time over ours, {side}x{side}",
          ["Scene", "Ours, ms", "Embree's calls", "Tachyon", "POV-Ray", "Embree"], rows())
    print(f"\nAll pictures agree, and Embree's ray counts are ours within 2%.\n{LESS_WORK}")


def tachyon(options: argparse.Namespace) -> None:
    def race_on(path: Path, repeats: int) -> list[object]:
        ours, theirs = against("Tachyon", lambda: programs.tachyon(path), path, 0, options, repeats)
        ratios.append(theirs.trace_s / ours.trace_s)
        return [path.stem, ours.trace_s * 1e3, ratios[-1], theirs.cpu_s / ours.cpu_s]

    def rows() -> Iterable[list[object]]:
        for path in options.tachyon_files:
            if programs.can_read(path):
                yield race_on(path, options.repeats)
        yield race_on(large_scene(large_scenes.atoms, 1_000_000), 1)
        yield ["geometric mean", "", geometric_mean(ratios), ""]

    ratios: list[float] = []
    table("Tachyon's processor time over ours on its own files",
          ["File", "Our trace ms", "Trace", "Start to exit"], rows())


def setup(options: argparse.Namespace) -> None:
    def row(generate: Callable[[int], Scene]) -> list[object]:
        name, scene = generate.__name__, own_scene(generate, 1_000_000)
        size = f"{options.side}x{options.side}"
        ours = best_phases(options.repeats, scene, size)
        threaded = best_phases(options.repeats, scene, "8x8", "--threads", 2)
        embree = programs.embree(scene, options.side)
        return [name, scene.stat().st_size / 1e6 / ours["parse_s"], round(ours["build_s"] * 1e3),
                ours["build_s"] / embree.build_s, ours["build_s"] / threaded["build_s"],
                embree.trace_s / ours["trace_s"]]

    table("A million shapes", ["Scene", "Read MB/s", "Build ms", "Build / Embree's",
                               "Gain from 2 threads", "Embree's trace / ours"],
          map(row, [scenes.molecule, scenes.terrain]))

    few, many = (best_phases(options.repeats, own_scene(scenes.cloud, count), "64x64")
                 for count in (200_000, 2_000_000))
    growth = (many["parse_s"] + many["build_s"]) / (few["parse_s"] + few["build_s"])
    print(f"\nThe set-up of two million spheres takes {growth:.1f} times that of 200,000.")


def parallel(options: argparse.Namespace) -> None:
    def row(name: str, scene: Path) -> list[object]:
        def trace_s(*flags: object, ranks: int = 0) -> float:
            return float(best_phases(options.repeats, scene, "1920x1080", *flags,
                                     ranks=ranks)["trace_s"])

        one = trace_s()
        return [name, trace_s("--isa", "scalar") / one, one / trace_s(ranks=2),
                one / trace_s("--threads", 2)]

    table("Speed-up at 1920x1080", ["Scene", "Widest over scalar", "2 ranks", "2 threads"],
          [row("showpiece", programs.ROOT / "scenes/showpiece.rt"),
           row("100,000 spheres", own_scene(scenes.cloud, 100_000))])


def overheads(options: argparse.Namespace) -> None:
    def encoding_percent(program: Path, *outputs: str) -> float:
        def once() -> float:
            # Some file systems flush a file that replaces another, which would time the disk.
            for old in [*Path().glob("showpiece.*"), *Path().glob("ours.png")]:
                old.unlink()
            programs.output_of(program, programs.ROOT / "scenes/showpiece.rt", "--threads", 1,
                               *outputs, "--timings", "timings.json")
            report = json.loads(Path("timings.json").read_text())
            phases = report["phases"]
            return float(100 * (report["ranks"][0]["encode_s"] + phases["write_s"])
                         / sum(phases.values()))

        return median(once() for _ in range(options.repeats))

    def start_to_exit_ms(program: Path) -> float:
        start = time.perf_counter()
        programs.output_of(program, programs.ROOT / "scenes/racket-3.rt")
        return 1e3 * (time.perf_counter() - start)

    builds = [options.baseline or baseline.build(), programs.OURS]
    rounds = [[start_to_exit_ms(program) for program in builds] for _ in range(21)]
    table("Outputs and start-up", ["", "0.1.0", "Ours"], [
        ["The showpiece's default outputs, % of its run", *map(encoding_percent, builds)],
        ["A PNG file instead", *(encoding_percent(each, "-o", "ours.png") for each in builds)],
        ["A tiny scene without a launcher, ms from start to exit", *map(median, zip(*rounds))]])


def zbuffer(options: argparse.Namespace) -> None:
    def cell(count: int, *flags: str) -> str:
        phases = best_phases(options.repeats, own_scene(scenes.cloud, count),
                             f"{options.side}x{options.side}", "--renderer", *flags)
        return f"{phases['build_s'] * 1e3:.0f} + {phases['trace_s'] * 1e3:.0f}"

    table("Build + trace in ms", ["Spheres", "raycast", "zbuffer", "zbuffer, unsorted"],
          ([f"{count:,}", cell(count, "raycast"), cell(count, "zbuffer"),
            cell(count, "zbuffer", "--zbuffer-sort", "off")]
           for count in scenes.CLOUD_SIZES))


PARTS = {part.__name__: part for part in (
    race.race, peers, race.exports, tachyon, overheads, setup, parallel, zbuffer, targets.memory,
    targets.ranks, targets.loading, targets.tracing, targets.cliffs, targets.huge,
    particle_targets.particles, particle_targets.budgets, particle_targets.packing,
    particle_targets.billion)}
# These take tens of gigabytes of disk.
ONLY_ON_REQUEST = ("huge", "billion")


def main() -> None:
    parser = argparse.ArgumentParser(prog="scripts/benchmark.sh", description=__doc__)
    parser.add_argument("folder", nargs="?", type=Path,
                        help="holds NAME.nff, NAME.dat and NAME.pov for each scene to race the "
                             "peers on (default: generated scenes)")
    parser.add_argument("--tachyon", type=Path, metavar="FOLDER",
                        help="holds .dat files for both programs to render as they are")
    parser.add_argument("--vmd", type=Path, metavar="FOLDER",
                        help="holds VMD's .dat exports, for both to render at --side")
    parser.add_argument("--only", choices=PARTS, action="append",
                        help="may be repeated (default: all but huge and billion)")
    parser.add_argument("--side", type=int, default=1024, help="of the square pictures")
    parser.add_argument("--repeats", type=int, default=3)
    parser.add_argument("--keep", type=Path, metavar="FOLDER",
                        help="work in this folder, and reuse the scenes that were generated there")
    group = parser.add_argument_group("for some of the parts")
    group.add_argument("--baseline", type=Path, metavar="PROGRAM",
                       help="mpitrace 0.1.0 (default: built from the repository's history)")
    group.add_argument("--scale", type=float, default=1,
                       help="multiplies the numbers of shapes, for a trial; the targets are for 1")
    group.add_argument("--isa", default="auto", help="the instruction set of both builds")
    group.add_argument("--match", default="", metavar="TEXT",
                       help="in race, exports, tracing and cliffs, only the scenes with this in "
                            "their names")
    group.add_argument("--time-limit", type=float, default=10, metavar="SECONDS",
                       help="for 0.1.0 in cliffs (default: %(default)s)")
    group.add_argument("--pipe", action="store_true",
                       help="in huge, feed a pipe even if the disk would hold the file")
    options = parser.parse_args()
    options.baseline = options.baseline and options.baseline.resolve()
    options.scenes = options.folder and sorted(options.folder.resolve().glob("*.nff"))

    def dat_files(folder: Path | None) -> list[Path]:
        files = sorted(folder.resolve().glob("*.dat")) if folder else []
        if folder and not files:
            parser.error(f"{folder} holds no .dat files")
        return files

    options.tachyon_files, options.exports = dat_files(options.tachyon), dat_files(options.vmd)
    if options.folder and not options.scenes:
        parser.error(f"{options.folder} holds no .nff files")
    if options.repeats < 1 or options.side < 64:
        parser.error("--repeats must be at least 1, and --side at least 64")
    if not (options.scale > 0 and options.time_limit > 0):
        parser.error("--scale and --time-limit must be above 0")
    if options.baseline and not options.baseline.is_file():
        parser.error(f"{options.baseline} is not a file")
    with tempfile.TemporaryDirectory(prefix="mpitrace-benchmark-") as scratch:
        os.makedirs(options.keep or scratch, exist_ok=True)
        os.chdir(options.keep or scratch)
        for name in options.only or [name for name in PARTS if name not in ONLY_ON_REQUEST]:
            PARTS[name](options)


if __name__ == "__main__":
    main()
