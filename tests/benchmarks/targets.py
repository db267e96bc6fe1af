"""The parts of the benchmark that hold large and awkward scenes to targets, beside 0.1.0."""

import math
import os
import shutil
import threading
import time
from argparse import Namespace
from pathlib import Path
from typing import Callable, Iterable, Iterator

import baseline
import programs
import scenes
from comparison import best_of, check_same_work, table
from large_scenes import atoms, balls_and_sticks, binary_mesh, cubes, spheres, text_mesh
from programs import Result
from scene_folder import LargeScene, large_scene, own_scene, write

MILLION = 1_000_000
NAMES = {spheres: "spheres, .rt", atoms: "atoms, .dat", balls_and_sticks: "balls and sticks, .dat",
         binary_mesh: "smooth triangles, binary PLY", text_mesh: "smooth triangles, text PLY",
         cubes: "cubes, .rt"}
MAX_BYTES = {spheres: 64, atoms: 64, balls_and_sticks: 110, binary_mesh: 110, text_mesh: 110,
             cubes: 250}
MAX_EIGHT_RANKS_OVER_ONE = 1.2
MIN_SETUP_GAIN = 2
MIN_GAIN_FROM_TWO_THREADS = 1.75
MAX_SERIAL_PERCENT = 5
MAX_TRACE_OVER_BASELINE = 1.05
MAX_TRACE_OVER_EMBREE = 2
# 0.1.0 split long shapes only if a picture had this many rays for each shape.
OLD_RAYS_A_SHAPE = 32
# Eight million cubes would take 0.1.0 over a minute and 12 GB.
FEW_CUBES = 500_000
# These flags spare an export VMD's sampling and occlusion.
ONE_SAMPLE = ("--samples", 1, "--ao-samples", 0)


def scaled(count: int, options: Namespace) -> int:
    return max(round(count * float(options.scale)), min(count, 100))


def verdict(*conditions: bool) -> str:
    return "yes" if all(conditions) else "**no**"


def ours(options: Namespace, scene: Path, side: int, *flags: object) -> Result:
    return programs.mpitrace(scene, side, "--isa", options.isa, *flags)


def theirs(options: Namespace, scene: Path, side: int, *flags: object,
           time_limit_s: float = 120) -> Result:
    return baseline.run(options.baseline or baseline.build(), scene, side, "--isa", options.isa,
                        *flags, time_limit_s=time_limit_s)


def memory(options: Namespace) -> None:
    count, few_cubes = scaled(8 * MILLION, options), scaled(FEW_CUBES, options)

    def row(generate: LargeScene) -> list[object]:
        def bytes_a_shape(run: Callable[..., Result], shapes: int) -> float | str:
            result = run(options, large_scene(generate, shapes), options.side, *ONE_SAMPLE,
                         "--threads", 2)
            return result.failure or result.peak_bytes / shapes

        new = float(bytes_a_shape(ours, count))
        return [NAMES[generate], bytes_a_shape(theirs, few_cubes if generate is cubes else count),
                new, MAX_BYTES[generate], verdict(new <= MAX_BYTES[generate])]

    table(f"Peak bytes a shape from start to exit, {count:,} shapes, two threads",
          ["Shapes", "0.1.0", "Ours", "At most", "Met"], map(row, MAX_BYTES))
    print(f"\n0.1.0 is given only {few_cubes:,} cubes.")


def ranks(options: Namespace) -> None:
    count = scaled(8 * MILLION, options)

    def row(generate: LargeScene) -> list[object]:
        scene = large_scene(generate, count)
        old_one, old_eight, one, eight = (
            programs.peak_of_ranks(program, scene, options.side, number) / count
            for program in (options.baseline or baseline.build(), programs.OURS)
            for number in (1, 8))
        return [NAMES[generate], old_one, old_eight, one, eight, eight / one,
                MAX_EIGHT_RANKS_OVER_ONE, verdict(eight / one <= MAX_EIGHT_RANKS_OVER_ONE)]

    table(f"Peak bytes a shape on a node, {count:,} shapes",
          ["Shapes", "0.1.0, 1 rank", "0.1.0, 8 ranks", "1 rank", "8 ranks", "8 over 1", "At most",
           "Met"], map(row, [spheres]))
    print("\nEach figure is the greatest sampled sum of the ranks' proportional set sizes.")


def loading(options: Namespace) -> None:
    def best(scene: Path) -> dict[str, Result]:
        return best_of({"0.1.0": lambda: theirs(options, scene, 64, *ONE_SAMPLE),
                        "one": lambda: ours(options, scene, 64, *ONE_SAMPLE),
                        "two": lambda: ours(options, scene, 64, *ONE_SAMPLE, "--threads", 2)},
                       options.repeats, at_least_s=2, key=lambda result: result.setup_s)

    # The processor time of a tiny scene is that of starting the program.
    tiny = best(own_scene(scenes.room))["one"]
    start_cpu_s = tiny.cpu_until_trace_s - tiny.setup_s

    def row(generate: LargeScene, count: int) -> list[object]:
        old, one, two = best(large_scene(generate, count)).values()
        gain, threads_gain = old.setup_s / one.setup_s, one.setup_s / two.setup_s
        work_s = two.cpu_until_trace_s - start_cpu_s
        serial_percent = 100 * (2 * two.setup_s - work_s) / work_s
        return [f"{count:,} {NAMES[generate]}", old.failure or round(old.setup_s * 1e3),
                round(one.setup_s * 1e3), round(two.setup_s * 1e3),
                gain, verdict(gain >= MIN_SETUP_GAIN),
                threads_gain, verdict(threads_gain >= MIN_GAIN_FROM_TWO_THREADS),
                serial_percent, verdict(serial_percent < MAX_SERIAL_PERCENT),
                100 * (2 / threads_gain - 1)]

    table("Reading plus building",
          ["Scene", "0.1.0, ms", "1 thread, ms", "2 threads, ms",
           f"Gain over 0.1.0 (≥ {MIN_SETUP_GAIN})", "Met",
           f"Gain from 2 threads (≥ {MIN_GAIN_FROM_TWO_THREADS})", "Met",
           f"Serial % (< {MAX_SERIAL_PERCENT})", "Met", "Serial % by Amdahl's law"],
          (row(generate, scaled(millions * MILLION, options))
           for generate, millions in ((atoms, 1), (spheres, 8), (binary_mesh, 1), (text_mesh, 1))))
    print("\nThe serial part is the time for which one of two cores idles, over the processor time."
          "\nAmdahl's law also counts what the threads lose by sharing caches and memory.")


def traced_scenes(options: Namespace) -> Iterator[tuple[Path, int, tuple[object, ...]]]:
    """Yields every scene of the other parts, with its picture's side and its flags."""
    side = options.side
    for path in options.scenes or []:
        yield path, side, ()
    for path in filter(programs.can_read, options.tachyon_files):
        yield path, 0, ()
    yield programs.ROOT / "scenes/showpiece.rt", side, ()
    for generate, counts in scenes.FOR_PEERS.items():
        yield own_scene(generate, *(scaled(count, options) for count in counts)), side, ()
    for count in sorted({scaled(count, options) for count in scenes.CLOUD_SIZES}):
        yield own_scene(scenes.cloud, count), side, ()
        yield own_scene(scenes.cloud, count), side, ("--renderer", "zbuffer")
    yield large_scene(atoms, scaled(MILLION, options)), 0, ()
    for large, count in ((text_mesh, MILLION), (cubes, FEW_CUBES), (spheres, 8 * MILLION),
                         (atoms, 8 * MILLION), (balls_and_sticks, 8 * MILLION),
                         (binary_mesh, 8 * MILLION)):
        yield large_scene(large, scaled(count, options)), side, ONE_SAMPLE


def tracing(options: Namespace) -> None:
    def row(scene: Path, side: int, flags: tuple[object, ...]) -> list[object]:
        results = best_of({"ours": lambda: ours(options, scene, side, *flags),
                           "0.1.0": lambda: theirs(options, scene, side, *flags)},
                          options.repeats, at_least_s=1)
        check_same_work(scene, results)
        new, old = results.values()
        name = scene.name + (", z-buffer" if "zbuffer" in flags else "")
        if old.failure:
            return [name, new.mode, old.failure, new.trace_s * 1e3, "", ""]
        ratio = new.trace_s / old.trace_s
        return [name, new.mode, old.trace_s * 1e3, new.trace_s * 1e3, ratio,
                verdict(ratio <= MAX_TRACE_OVER_BASELINE)]

    table("Trace time beside 0.1.0, one core",
          ["Scene", "Kernel", "0.1.0, ms", "Ours, ms",
           f"Over 0.1.0 (≤ {MAX_TRACE_OVER_BASELINE})", "Met"],
          (row(*case) for case in traced_scenes(options) if options.match in case[0].name))


def cliffs(options: Namespace) -> None:
    def side_for(shapes: int, share_of_threshold: float) -> int:
        return max(64, round(math.sqrt(share_of_threshold * OLD_RAYS_A_SHAPE * shapes)))

    def cases() -> Iterable[tuple[Path, int]]:
        rods = scaled(1000, options)
        side = side_for(scaled(250_000, options) + rods, 1.01)
        for count in 245_000, 250_000:
            yield own_scene(scenes.rods_in_cloud, rods, scaled(count, options)), side
        for generate, count in (scenes.pipe, 4000), (scenes.needles, 10_000):
            count = scaled(count, options)
            for share in 0.9, 1.1:
                yield own_scene(generate, count), side_for(count, share)

    def row(scene: Path, side: int) -> list[object]:
        results = best_of(
            {"ours": lambda: ours(options, scene, side),
             "0.1.0": lambda: theirs(options, scene, side, time_limit_s=options.time_limit)},
            options.repeats, at_least_s=1)
        # The peer's time is already the best of many renders.
        results["Embree"] = programs.embree(scene, side)
        check_same_work(scene, results)
        new, old, embree = results.values()
        over_old, over_embree = new.trace_s / old.trace_s, new.trace_s / embree.trace_s
        return [scene.stem, side, old.failure or old.trace_s * 1e3, embree.trace_s * 1e3,
                new.trace_s * 1e3, new.build_s * 1e3, "" if old.failure else over_old, over_embree,
                verdict(over_old <= MAX_TRACE_OVER_BASELINE, over_embree <= MAX_TRACE_OVER_EMBREE)]

    table("Long diagonal shapes on either side of 0.1.0's thresholds, one core",
          ["Scene", "Side", "0.1.0, ms", "Embree, ms", "Ours, ms", "Our build, ms",
           f"Over 0.1.0 (≤ {MAX_TRACE_OVER_BASELINE})", f"Over Embree (≤ {MAX_TRACE_OVER_EMBREE})",
           "Met"], (row(*case) for case in cases() if options.match in case[0].name))


def huge(options: Namespace) -> None:
    count = scaled(200 * MILLION, options)
    scene = Path("huge.rt")
    scene.unlink(missing_ok=True)
    # A sphere's line takes under 50 bytes.
    piped = options.pipe or shutil.disk_usage(".").free < 50 * count
    try:
        if piped:
            os.mkfifo(scene)
            threading.Thread(target=write, args=(scene, spheres(count)), daemon=True).start()
        else:
            write(scene, spheres(count))
        start = time.perf_counter()
        new = ours(options, scene, options.side, "--threads", len(os.sched_getaffinity(0)))
        wall_s = time.perf_counter() - start
    finally:
        scene.unlink(missing_ok=True)
    table(f"{count:,} spheres on all cores",
          ["From", "Reading, s", "Build, s", "Trace, s", "Start to exit, s", "Peak GiB",
           "Bytes a sphere"],
          [["a pipe" if piped else "a file", new.setup_s - new.build_s, new.build_s, new.trace_s,
            wall_s, new.peak_bytes / 2 ** 30, new.peak_bytes / count]])
