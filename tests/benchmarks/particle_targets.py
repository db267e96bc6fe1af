"""The parts of the benchmark that hold particle files and packed files to their targets."""

import importlib
import json
import sys
from argparse import Namespace
from pathlib import Path
from typing import Any

import particle_files
import programs
from comparison import table
from scene_folder import kept
from targets import verdict

MIN_MEGABYTES_A_SECOND = 250
MAX_PEAK_BYTES = 48
MAX_QUARTER_OVER_WHOLE = 3
MAX_BILLION_OVER_TEN_MILLION = 4
MIN_PACKING_EFFICIENCY = 0.8
BILLION_BUDGET = 4 << 30
# These are the sides of cubes of about ten million, 64 million and a billion particles.
SMALL, MEDIUM, HUGE = 216, 400, 1000


def side_for(side: int, options: Namespace) -> int:
    return max(int(round(side * options.scale ** (1 / 3))), 20)


def cloud(side: int, is_foam: bool = False) -> Path:
    return kept(f"{'foam' if is_foam else 'solid'}-{side}.ply",
                lambda: particle_files.cloud(side, is_foam))


def dump(side: int) -> Path:
    return kept(f"solid-{side}.lammpstrj", lambda: particle_files.dump(side))


def report_of(*arguments: object) -> Any:
    programs.output_of(programs.OURS, *arguments, "--timings", "timings.json")
    return json.loads(Path("timings.json").read_text())


def packed(source: Path) -> Path:
    path = source.with_suffix(".bricks")
    if not path.exists():
        report_of(source, "--pack", path)
    return path


def render(options: Namespace, scene: Path, *flags: object) -> Any:
    """Returns the report of the run that takes the least processor time."""
    return min((report_of(scene, "-o", "ours.ppm", "--checkpoint-every", "off", *flags)
                for _ in range(options.repeats)), key=processor_s)


def processor_s(report: Any) -> float:
    return float(sum(rank["process_cpu_s"] for rank in report["ranks"]))


def peak_bytes(report: Any) -> int:
    return int(sum(rank["peak_rss_bytes"] for rank in report["ranks"]))


def particles(options: Namespace) -> None:
    side = side_for(SMALL, options)

    def row(path: Path) -> list[object]:
        runs = [programs.mpitrace(path, 64) for _ in range(options.repeats)]
        read_s = min(run.setup_s - run.build_s for run in runs)
        speed, peak = path.stat().st_size / 1e6 / read_s, runs[0].peak_bytes / side ** 3
        return [path.suffix, f"{speed:.0f}", f"{side ** 3 / 1e6 / read_s:.1f}", f"{peak:.1f}",
                verdict(speed >= MIN_MEGABYTES_A_SECOND, peak <= MAX_PEAK_BYTES)]

    table(f"Reading {side ** 3:,} particles on one thread",
          ["File", "MB/s", "Million particles/s", "Peak bytes a particle", "Met"],
          map(row, [dump(side), kept(f"solid-{side}.xyz", lambda: particle_files.xyz(side))]))


def budgets(options: Namespace) -> None:
    def row(source: Path) -> list[object]:
        scene = packed(source)
        whole = render(options, scene)
        reached = whole["bricks"]["built_bytes"]
        quarter = render(options, scene, "--memory", f"{reached // 4}B")
        if quarter["picture_checksum"] != whole["picture_checksum"]:
            raise SystemExit(f"the budget has changed the picture of {scene}")
        ratio = processor_s(quarter) / processor_s(whole)
        return [source.stem, f"{reached / 2 ** 20:.0f}", whole["bricks"]["built"],
                quarter["bricks"]["built"], f"{processor_s(whole):.1f}", f"{ratio:.2f}",
                verdict(ratio <= MAX_QUARTER_OVER_WHOLE)]

    table("A budget of a quarter of what the rays reach",
          ["Particles", "Reached, MiB", "Bricks built", "With a quarter", "Processor s", "Ratio",
           "Met"],
          (row(cloud(side_for(side, options), is_foam))
           for side in (SMALL, MEDIUM) for is_foam in (False, True)))


def packing(options: Namespace) -> None:
    sys.path.append(str(programs.ROOT / "scripts/study"))
    launch = importlib.import_module("launch")
    cluster = Namespace(program=programs.OURS, node_ranks=1, gigabits=10, microseconds=5, work=0)

    def wall_s(source: Path, ranks: int) -> float:
        Path("simulated.bricks").unlink(missing_ok=True)
        launch.run_simulated(cluster, ranks, [source, "--pack", "simulated.bricks", "--timings",
                                              "timings.json"], 1)
        return float(json.loads(Path("timings.json").read_text())["wall_s"])

    def row(source: Path) -> list[object]:
        times = [(wall_s(source, 1), wall_s(source, 64)) for _ in range(options.repeats)]
        one, many = min(pair[0] for pair in times), min(pair[1] for pair in times)
        return [source.name, f"{one:.2f}", f"{many:.3f}", f"{one / many / 64:.0%}",
                verdict(one / many / 64 >= MIN_PACKING_EFFICIENCY)]

    table("Packing on simulated ranks, each a node on 10 Gbit/s",
          ["Source", "1 rank, s", "64 ranks, s", "Efficiency", "Met"],
          (row(source) for side in (SMALL, MEDIUM)
           for source in (dump(side_for(side, options)), cloud(side_for(side, options)))))


def billion(options: Namespace) -> None:
    budget = ("--memory", f"{BILLION_BUDGET}B")
    source = cloud(side_for(HUGE, options))
    packing_run = report_of(source, "--pack", source.with_suffix(".bricks"), *budget)
    print(f"Packing {source} took {packing_run['wall_s']:.0f} s and "
          f"{peak_bytes(packing_run) / 2 ** 30:.2f} GiB. "
          f"Met: {verdict(peak_bytes(packing_run) <= BILLION_BUDGET)}\n")

    def row(zoom: float) -> list[object]:
        small, huge = (render(options, packed(each), "--zoom", zoom, *budget)
                       for each in (cloud(side_for(SMALL, options)), source))
        ratio = processor_s(huge) / processor_s(small)
        return [zoom, f"{huge['rays']['eye_hits'] / huge['rays']['eye']:.0%}",
                f"{processor_s(small):.1f}", f"{processor_s(huge):.1f}", f"{ratio:.2f}",
                f"{huge['bricks']['read_bytes'] / packing_run['packed_bytes']:.1%}",
                f"{peak_bytes(huge) / 2 ** 30:.2f}",
                verdict(ratio <= MAX_BILLION_OVER_TEN_MILLION, peak_bytes(huge) <= BILLION_BUDGET)]

    table("A billion particles beside ten million, both packed",
          ["Zoom", "Frame filled", "Ten million, s", "A billion, s", "Ratio", "File read",
           "Peak GiB", "Met"], map(row, (1, 2.5)))
