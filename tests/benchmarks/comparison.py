"""Runs programs against each other, checks that they did the same work, and prints tables."""

import time
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from typing import Callable, Iterable

import programs
from programs import Result

# Pictures of one view correlate above 0.8 whatever the shading, or above 0.6 if only one refracts.
# Pictures of different views correlate at about 0.
MIN_CORRELATION = 0.5


def table(title: str, heading: list[str], rows: Iterable[list[object]]) -> None:
    def cell(value: object) -> str:
        return f"{value:.{0 if value >= 100 else 2}f}" if isinstance(value, float) else str(value)

    print(f"\n## {title}\n\n| {' | '.join(heading)} |\n{'| --- ' * len(heading)}|")
    for row in rows:
        print(f"| {' | '.join(map(cell, row))} |", flush=True)


def best_of(runs: dict[str, Callable[[], Result]], repeats: int, at_least_s: float = 0,
            key: Callable[[Result], float] = lambda result: result.trace_s) -> dict[str, Result]:
    """Returns each program's fastest result. Interleaving spreads the machine's drift over all.

    Rounds go on for `at_least_s`, as short runs are the noisiest. A failure is not repeated.
    """
    end = time.perf_counter() + at_least_s
    best = {name: run() for name, run in runs.items()}
    rounds = 1
    while rounds < repeats or time.perf_counter() < end:
        for name, run in runs.items():
            if not best[name].failure:
                best[name] = min(best[name], run(), key=key)
        rounds += 1
    return best


def on_one_core(runs: dict[str, Callable[[], Result]], repeats: int) -> dict[str, Result]:
    """Returns each program's median result, from at least `repeats` runs.

    The programs run over and over until the last is done. They take turns on the core every few
    milliseconds, so the machine's drift hits all alike.
    """
    results: dict[str, list[Result]] = {name: [] for name in runs}
    unfinished = set(runs)

    def repeat(name: str) -> Result:
        try:
            while unfinished:
                results[name].append(runs[name]())
                if len(results[name]) == repeats:
                    unfinished.discard(name)
        finally:
            unfinished.clear()
        return sorted(results[name], key=lambda each: each.trace_s)[len(results[name]) // 2]

    with programs.one_core(), ThreadPoolExecutor(len(runs)) as pool:
        medians = [pool.submit(repeat, name) for name in runs]
        for median in medians:
            # A program that fails stops the others, perhaps before they have any result.
            if isinstance(failure := median.exception(), SystemExit):
                raise failure
        return {name: median.result() for name, median in zip(runs, medians)}


def check_same_work(scene: Path, results: dict[str, Result]) -> None:
    ours = results["ours"]
    for name, result in results.items():
        if result.failure:
            continue
        likeness = programs.correlation(ours.picture, result.picture)
        # This form also rejects NaN, which a blank picture gives.
        if not likeness >= MIN_CORRELATION:
            raise SystemExit(f"{name}'s picture of {scene} is not ours: likeness {likeness:.2f}")
    if "Embree" in results and abs(results["Embree"].rays / ours.rays - 1) > 0.02:
        raise SystemExit(f"Embree traced {results['Embree'].rays} rays of {scene}, "
                         f"and we {ours.rays}")
