"""Runs a scaling study of mpitrace, or reports on timing files, as a CSV and one HTML page."""

import argparse
import re
import sys
from pathlib import Path
from typing import Callable

from errors import StudyError
from launch import run_study
from page import write_page
from results import load_runs, write_csv


def list_of(pattern: str, example: str) -> Callable[[str], list[str]]:
    def parse(text: str) -> list[str]:
        items = [item.strip() for item in text.split(",")]
        if not all(re.fullmatch(pattern, item) for item in items):
            raise argparse.ArgumentTypeError(f"must be like {example}")
        return list(dict.fromkeys(items))

    return parse


def make_parser() -> argparse.ArgumentParser:
    count = "[1-9][0-9]*"
    parser = argparse.ArgumentParser(prog="mpitrace-study", description=__doc__,
                                     epilog="Flags after -- go to mpitrace.", allow_abbrev=False)
    add = parser.add_argument
    add("scenes", nargs="*", type=Path, metavar="SCENE",
        help="several, or a name with ####, are a movie")
    add("--report", nargs="+", type=Path, metavar="PATH",
        help="run nothing, and report on these timing files or folders of them")
    add("--out", type=Path, metavar="FOLDER",
        help="default: SCENE-study, or the folder reported on")
    add("--ranks", type=list_of(count, "1,2,4"), help="default: 1, 2, 4... up to the cores")
    add("--threads", type=list_of(count, "1,2,4"), default=["1"], help="of each rank (default 1)")
    add("--schedules", type=list_of("dynamic|cyclic|static", "dynamic,cyclic,static"),
        default=["dynamic"], help="default: dynamic")
    add("--block-rows", type=list_of(f"auto|{count}", "auto,1,16"), default=["auto"],
        help="scanlines in a block (default auto)")
    add("--repeats", type=int, default=3, help="of each run (default 3)")
    add("--resolution", metavar="WxH", help="with --weak, that of the fewest cores")
    add("--weak", action="store_true", help="grow the picture with the cores")
    add("--program", type=Path, default=Path(__file__).resolve().parents[2] / "build/mpitrace",
        help="the mpitrace to run")
    add("--launcher", default="mpirun --bind-to none",
        help="is followed by -n RANKS (default: %(default)s)")
    add("--simulate", action="store_true",
        help="run on a cluster that SimGrid simulates; through scripts/study.sh only")
    add("--work", type=float, default=0, metavar="SECONDS",
        help="simulated: make the run's rays, in all its pictures, take one core this much longer")
    add("--node-ranks", type=int, default=1, metavar="N",
        help="simulated: ranks on each node (default 1)")
    add("--gigabits", type=float, default=10, help="simulated: each link's speed (default 10)")
    add("--microseconds", type=float, default=5, help="simulated: latency (default 5)")
    return parser


def parse_options() -> argparse.Namespace:
    words = sys.argv[1:]
    end = words.index("--") if "--" in words else len(words)
    parser = make_parser()
    options, unknown = parser.parse_known_args(words[:end])
    if unknown:
        parser.error(f"unknown arguments: {' '.join(unknown)}; mpitrace's own flags go after --")
    options.flags = words[end + 1:]
    if bool(options.scenes) == bool(options.report):
        parser.error("give either scenes or --report")
    if options.repeats < 1 or options.gigabits <= 0 or min(options.work, options.microseconds) < 0:
        parser.error("--repeats, --work, --gigabits and --microseconds must be positive")
    if options.work and not options.simulate:
        parser.error("--work needs --simulate")
    if options.simulate and options.threads != ["1"]:
        parser.error("a simulated rank has one thread")
    if options.node_ranks < 1 or (options.node_ranks > 1 and not options.simulate):
        parser.error("--node-ranks must be positive, and needs --simulate")
    if not options.out and options.scenes:
        options.out = Path(options.scenes[0].stem + "-study")
    if not options.out:
        options.out = options.report[0] if options.report[0].is_dir() else Path()
    return options


def main() -> None:
    options = parse_options()
    try:
        options.out.mkdir(parents=True, exist_ok=True)
        runs = load_runs(options.report or run_study(options))
        write_csv(runs, options.out / "study.csv")
        write_page(runs, options.out)
    except (StudyError, OSError) as error:
        print(f"study: error: {error}", file=sys.stderr)
        sys.exit(getattr(error, "status", 1))
    except KeyboardInterrupt:
        print("study: interrupted; the same command continues it", file=sys.stderr)
        sys.exit(130)
    print(f"wrote {options.out / 'study.csv'} and {options.out / 'study.html'}")


if __name__ == "__main__":
    main()
