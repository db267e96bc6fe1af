"""Measures mpitrace beside its peers and itself, and prints the ratios as Markdown tables."""

import argparse
import os
import tempfile
import time
from pathlib import Path
from statistics import geometric_mean
from typing import Any, Callable, Iterable

import programs
import scenes
from programs import Result, timings
from scene_files import WRITERS, write, write_as_vmd

# Pictures of one view correlate above 0.8 whatever the shading, or above 0.6 if only one refracts.
# Pictures of different views correlate at about 0.
MIN_CORRELATION = 0.5
LESS_WORK = """Tachyon does not bend refracted rays, so glass costs it less. POV-Ray's time leaves
out its idling. Embree has the best of its call styles, coherence hints and build qualities."""


def table(title: str, heading: list[str], rows: Iterable[list[object]]) -> None:
    def cell(value: object) -> str:
        return f"{value:.{0 if value >= 100 else 2}f}" if isinstance(value, float) else str(value)

    print(f"\n## {title}\n\n| {' | '.join(heading)} |\n{'| --- ' * len(heading)}|")
    for row in rows:
        print(f"| {' | '.join(map(cell, row))} |", flush=True)


def best_of(runs: dict[str, Callable[[], Result]], repeats: int) -> dict[str, Result]:
    """Returns each program's fastest result. Interleaving spreads the machine's drift over all."""
    rounds = [{name: run() for name, run in runs.items()} for _ in range(repeats)]
    return {name: min((each[name] for each in rounds), key=lambda result: result.trace_s)
            for name in runs}


def best_phases(repeats: int, scene: Path, size: str, *flags: object, ranks: int = 0) -> Any:
    reports = [timings(scene, size, *flags, ranks=ranks)["phases"] for _ in range(repeats)]
    return {phase: min(report[phase] for report in reports) for phase in reports[0]}


def own_scene(name: str, suffixes: Iterable[str] = (".rt",)) -> Path:
    """Generates a named scene, or a cloud of that many spheres, unless its files exist."""
    missing = [path for suffix in suffixes if not (path := Path(name + suffix)).exists()]
    if missing:
        scene = scenes.cloud(int(name)) if name.isdigit() else scenes.FOR_PEERS[name]()
        for path in missing:
            write(scene, path)
    return Path(name + ".rt")


def check_pictures(scene: Path, results: dict[str, Result]) -> None:
    for name, result in results.items():
        likeness = programs.correlation(results["ours"].picture, result.picture)
        # This form also rejects NaN, which a blank picture gives.
        if not likeness >= MIN_CORRELATION:
            raise SystemExit(f"{name}'s picture of {scene} is not ours: likeness {likeness:.2f}")


def race(scene: Path, options: argparse.Namespace) -> dict[str, Result]:
    side = options.side
    runs = {"ours": lambda: programs.mpitrace(scene, side),
            "Tachyon": lambda: programs.tachyon(scene, side),
            "POV-Ray": lambda: programs.povray(scene, side),
            "Embree": lambda: programs.embree(scene, side)}
    if "avx2" in Path("/proc/cpuinfo").read_text():
        runs["avx2"] = lambda: programs.mpitrace(scene, side, "avx2")
    results = best_of(runs, options.repeats)
    check_pictures(scene, results)
    if abs(results["Embree"].rays / results["ours"].rays - 1) > 0.02:
        raise SystemExit(f"Embree traced {results['Embree'].rays} rays of {scene}, "
                         f"and we {results['ours'].rays}")
    return results


def peers(options: argparse.Namespace) -> None:
    paths = options.scenes or [own_scene(name, WRITERS) for name in scenes.FOR_PEERS]

    def rows() -> Iterable[list[object]]:
        all_ratios = []
        for path in paths:
            results = race(path, options)
            ours = results["ours"]
            ratios = [results[peer].trace_s / ours.trace_s
                      for peer in ("Tachyon", "POV-Ray", "Embree")]
            ratios.append(results["Tachyon"].trace_s / results.get("avx2", ours).trace_s)
            all_ratios.append(ratios)
            yield [path.stem, ours.mode, round(ours.build_s * 1e3), round(ours.trace_s * 1e3),
                   *ratios, results["Embree"].mode]
        yield ["geometric mean", "", "", "", *map(geometric_mean, zip(*all_ratios)), ""]
        yield ["worst", "", "", "", *map(min, zip(*all_ratios)), ""]

    table(f"Each peer's trace time over ours, one core, {options.side}x{options.side}",
          ["Scene", "Ours", "Build ms", "Trace ms", "Tachyon", "POV-Ray", "Embree",
           "Tachyon / avx2", "Embree's mode"], rows())
    print(f"\nAll pictures agree, and Embree's ray counts are ours within 2%.\n{LESS_WORK}")


def tachyon(options: argparse.Namespace) -> None:
    def race_on(path: Path, repeats: int) -> list[object]:
        results = best_of({"ours": lambda: programs.mpitrace(path),
                           "Tachyon": lambda: programs.tachyon(path)}, repeats)
        check_pictures(path, results)
        ours, theirs = results.values()
        ratios.append(theirs.trace_s / ours.trace_s)
        return [path.stem, ours.trace_s * 1e3, ratios[-1], theirs.wall_s / ours.wall_s]

    def rows() -> Iterable[list[object]]:
        for path in options.tachyon_files:
            if programs.can_read(path):
                yield race_on(path, options.repeats)
        yield race_on(write_as_vmd(scenes.protein(), Path("million-atoms.dat")), 1)
        yield ["geometric mean", "", geometric_mean(ratios), ""]

    ratios: list[float] = []
    table("Tachyon's time over ours on its own files, one core",
          ["File", "Our trace ms", "Trace", "Start to exit"], rows())


def setup(options: argparse.Namespace) -> None:
    def row(name: str) -> list[object]:
        scene = own_scene(name)
        size = f"{options.side}x{options.side}"
        ours = best_phases(options.repeats, scene, size)
        threaded = best_phases(options.repeats, scene, "8x8", "--threads", 2)
        embree = programs.embree(scene, options.side)
        return [name, scene.stat().st_size / 1e6 / ours["parse_s"], round(ours["build_s"] * 1e3),
                ours["build_s"] / embree.build_s, ours["build_s"] / threaded["build_s"],
                embree.trace_s / ours["trace_s"]]

    table("A million shapes", ["Scene", "Read MB/s", "Build ms", "Build / Embree's",
                               "Gain from 2 threads", "Embree's trace / ours"],
          map(row, ["molecule", "terrain"]))

    few, many = (best_phases(options.repeats, own_scene(name), "64x64")
                 for name in ("200000", "2000000"))
    ranks = timings(own_scene("2000000"), "64x64", ranks=2)["ranks"]
    table("Two million spheres", ["Peak bytes a sphere", "Set-up time over 200,000 spheres'"],
          [[max(rank["peak_rss_bytes"] for rank in ranks) / 2e6,
            (many["parse_s"] + many["build_s"]) / (few["parse_s"] + few["build_s"])]])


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
           row("100,000 spheres", own_scene("100000"))])

    def start_to_exit() -> float:
        start = time.perf_counter()
        programs.output_of(programs.BUILD / "mpitrace", programs.ROOT / "scenes/racket-3.rt")
        return time.perf_counter() - start

    print(f"\nA small scene without a launcher: {min(start_to_exit() for _ in range(5)):.3f} s")


def zbuffer(options: argparse.Namespace) -> None:
    def cell(count: int, *flags: str) -> str:
        phases = best_phases(options.repeats, own_scene(str(count)),
                             f"{options.side}x{options.side}", "--renderer", *flags)
        return f"{phases['build_s'] * 1e3:.0f} + {phases['trace_s'] * 1e3:.0f}"

    table("Build + trace in ms", ["Spheres", "raycast", "zbuffer", "zbuffer, unsorted"],
          ([f"{count:,}", cell(count, "raycast"), cell(count, "zbuffer"),
            cell(count, "zbuffer", "--zbuffer-sort", "off")]
           for count in (10, 100, 1000, 10_000, 100_000, 1_000_000)))


PARTS = {part.__name__: part for part in (peers, tachyon, setup, parallel, zbuffer)}


def main() -> None:
    parser = argparse.ArgumentParser(prog="scripts/benchmark.sh", description=__doc__)
    parser.add_argument("folder", nargs="?", type=Path,
                        help="holds NAME.nff, NAME.dat and NAME.pov for each scene to race the "
                             "peers on (default: generated scenes)")
    parser.add_argument("--tachyon", type=Path, metavar="FOLDER",
                        help="holds .dat files for both programs to render as they are")
    parser.add_argument("--only", choices=PARTS, action="append", help="may be repeated")
    parser.add_argument("--side", type=int, default=1024, help="of the square pictures")
    parser.add_argument("--repeats", type=int, default=3)
    options = parser.parse_args()
    options.scenes = options.folder and sorted(options.folder.resolve().glob("*.nff"))
    options.tachyon_files = []
    if options.tachyon:
        options.tachyon_files = sorted(options.tachyon.resolve().glob("*.dat"))
    if options.tachyon and not options.tachyon_files:
        parser.error(f"{options.tachyon} holds no .dat files")
    if options.folder and not options.scenes:
        parser.error(f"{options.folder} holds no .nff files")
    if options.repeats < 1 or options.side < 64:
        parser.error("--repeats must be at least 1, and --side at least 64")
    with tempfile.TemporaryDirectory(prefix="mpitrace-benchmark-") as scratch:
        os.chdir(scratch)
        for name in options.only or PARTS:
            PARTS[name](options)


if __name__ == "__main__":
    main()
