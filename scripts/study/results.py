"""Reads timing files, and derives speed-up, efficiency and the Karp-Flatt serial fraction."""

import csv
import json
import sys
from collections import defaultdict
from dataclasses import dataclass
from pathlib import Path
from statistics import median
from typing import Any, Callable, Iterable, Optional, TypeVar

from errors import StudyError, UsageError

PHASES = ["startup", "parse", "broadcast", "build", "trace", "write"]
# Runs' checksums compare only if these settings agree too. No fingerprint covers output-formats,
# and those of release 0.1.0 hash only the parsed scene.
ENCODING = ["camera", "gamma", "exr-type", "exr-compression", "output-formats"]
Key = TypeVar("Key")


@dataclass
class Run:
    path: Path
    report: Any
    # load_runs() sets these. base_cores is the study's smallest core count, on which the fastest
    # series has a speed-up of base_cores. Other speed-ups are in proportion to the pixel rate.
    speed_up: float = 0
    # This is the same for the whole job, from its start to its report.
    job_speed_up: float = 0
    base_cores: int = 1

    @property
    def ranks(self) -> int:
        return len(self.report["ranks"])

    @property
    def threads(self) -> int:
        return int(max(rank["threads"] for rank in self.report["ranks"]))

    @property
    def cores(self) -> int:
        """Counts the threads, and one core for a master that does not render."""
        return sum(max(1, rank["threads"]) for rank in self.report["ranks"])

    @property
    def resolution(self) -> str:
        return str(self.report["settings"]["resolution"])

    @property
    def size(self) -> tuple[int, int]:
        width, height = self.resolution.split("x")
        return int(width), int(height)

    @property
    def seconds(self) -> float:
        return float(self.report["frame_s"])

    @property
    def pixel_rate(self) -> float:
        return self.size[0] * self.size[1] / self.seconds

    @property
    def efficiency(self) -> float:
        return self.speed_up / self.cores

    @property
    def job_pixel_rate(self) -> float:
        return self.size[0] * self.size[1] / float(self.report["wall_s"])

    @property
    def job_efficiency(self) -> float:
        return self.job_speed_up / self.cores

    @property
    def karp_flatt(self) -> Optional[float]:
        ratio = self.cores / self.base_cores
        if ratio <= 1:
            return None
        return (self.base_cores / self.speed_up - 1 / ratio) / (1 - 1 / ratio)

    @property
    def kind(self) -> str:
        """Says how far the time can be trusted: measured, oversubscribed or simulated."""
        caveats = (name for name in ("simulated", "oversubscribed") if self.report[name])
        return next(caveats, "measured")

    @property
    def series(self) -> str:
        """Names the curve that the run is plotted on: its options other than the rank count."""
        settings = self.report["settings"]
        parts = [settings["schedule"]]
        if settings["block-rows"] != "auto":
            parts.append(f"{settings['block-rows']} rows")
        if settings.get("team-size", "auto") != "auto":
            parts.append(f"teams of {settings['team-size']}")
        if self.threads > 1:
            parts.append(f"{self.threads} threads")
        if self.report["simulated"]:
            parts.append("simulated")
        return ", ".join(parts)

    def row(self) -> dict[str, object]:
        """Returns the run's line of study.csv. pop_ marks the POP project's efficiency metrics."""
        report = self.report
        return {
            "ranks": self.ranks, "threads": self.threads, "cores": self.cores,
            "schedule": report["settings"]["schedule"],
            "block_rows": report["settings"]["block-rows"], "resolution": self.resolution,
            "seconds": self.seconds, "speed_up": self.speed_up, "efficiency": self.efficiency,
            "karp_flatt": self.karp_flatt,
            **{f"pop_{name}": value for name, value in report["efficiency"].items()},
            **{f"{phase}_s": report["phases"][f"{phase}_s"] for phase in PHASES},
            **{name: report[name] for name in ("wall_s", "limiting_phase", "oversubscribed",
                                               "simulated", "picture_checksum", "scene")},
            "file": self.path.name, "job_speed_up": self.job_speed_up,
            "job_efficiency": self.job_efficiency, "teams": report.get("teams", 1)}


def grouped(runs: Iterable[Run], key: Callable[[Run], Key]) -> dict[Key, list[Run]]:
    groups = defaultdict(list)
    for run in runs:
        groups[key(run)].append(run)
    return groups


def read_run(path: Path) -> Optional[Run]:
    try:
        run = Run(path, json.loads(path.read_bytes()), speed_up=1)
        if "traceEvents" in run.report:
            return None
        # row() is called so that a missing field raises its error here.
        if run.report["complete"] and run.report["resumed_pixels"] == 0 and run.row():
            return run
        print(f"study: {path} is left out: it is not of a whole render", file=sys.stderr)
        return None
    except (ValueError, KeyError, TypeError) as error:
        raise UsageError(f"{path} is no .json timings file of mpitrace: {error!r}") from None


def check_pixels(runs: list[Run]) -> None:
    # Timing files of 0.1.0 have no "inputs" and another kind of fingerprint, so they are compared
    # only with each other.
    for first, *others in grouped(
            runs, lambda run: (run.resolution, "inputs" in run.report)).values():
        for other in others:
            ours, theirs = first.report, other.report
            if ours["fingerprint"] != theirs["fingerprint"] or any(
                    ours["settings"][name] != theirs["settings"][name] for name in ENCODING):
                raise UsageError(f"{first.path} and {other.path} are of other scenes or settings")
            if ours["picture_checksum"] != theirs["picture_checksum"]:
                raise StudyError(f"the pixels of {first.path} and {other.path} differ")


def load_runs(paths: list[Path]) -> list[Run]:
    for path in paths:
        if not path.exists():
            raise StudyError(f"there is no file or folder {path}")
    files = [file for path in paths for file in (sorted(path.rglob("*.json")) if path.is_dir()
                                                 else [path])]
    runs = [run for file in files
            if not file.name.endswith(".trace.json") and (run := read_run(file))]
    if not runs:
        raise UsageError("there are no timing files of whole renders to report on")
    check_pixels(runs)
    for alike in grouped(runs, lambda run: bool(run.report["simulated"])).values():
        fewest = min(run.cores for run in alike)
        bases = grouped((run for run in alike if run.cores == fewest), lambda run: run.series)
        base_rate = max(median(run.pixel_rate for run in each) for each in bases.values())
        job_rate = max(median(run.job_pixel_rate for run in each) for each in bases.values())
        for run in alike:
            run.job_speed_up = fewest * run.job_pixel_rate / job_rate
            run.base_cores = fewest
            run.speed_up = fewest * run.pixel_rate / base_rate
    return sorted(runs, key=lambda run: (run.series, run.cores, run.path))


def write_csv(runs: list[Run], path: Path) -> None:
    def escape_formula(value: object) -> object:
        is_formula = isinstance(value, str) and value.startswith(tuple("=+-@\t\r"))
        return f"'{value}" if is_formula else value

    with path.open("w", newline="", encoding="utf-8", errors="replace") as file:
        writer = csv.writer(file)
        writer.writerow(runs[0].row())
        writer.writerows(map(escape_formula, run.row().values()) for run in runs)
