"""The study's figures."""

from pathlib import Path
from statistics import median
from typing import Any, Callable, Optional

import matplotlib
import numpy
from matplotlib.collections import LineCollection
from matplotlib.colors import LogNorm
from matplotlib.figure import Figure
from matplotlib.image import imread
from matplotlib.lines import Line2D

from results import PHASES, Run, grouped

matplotlib.rcParams.update({"text.parse_math": False, "axes.spines.top": False,
                            "axes.spines.right": False, "legend.frameon": False})
MARKERS = {"measured": "o", "oversubscribed": "X", "simulated": "D"}


def plot_against_cores(axes: Any, runs: list[Run], value: Callable[[Run], Optional[float]]) -> None:
    """Plots each series' medians, with bars from the minimum to the maximum."""
    for number, (series, members) in enumerate(grouped(runs, lambda run: run.series).items()):
        colour = f"C{number}"
        line = []
        for cores, repeats in grouped(members, lambda run: run.cores).items():
            values = [each for run in repeats if (each := value(run)) is not None]
            if values:
                line.append((cores, median(values)))
                axes.vlines(cores, min(values), max(values), color=colour)
                kind = repeats[0].kind
                axes.plot(*line[-1], MARKERS[kind], color=colour,
                          markerfacecolor=colour if kind == "measured" else "white", zorder=3)
        if line:
            axes.plot(*zip(*line), color=colour, label=series)
    counts = sorted({run.cores for run in runs})
    axes.set_xscale("log", base=2)
    axes.set_xticks(counts, map(str, counts))
    axes.minorticks_off()
    axes.set_xlabel("cores")
    axes.grid(alpha=0.25)


def scaling(runs: list[Run]) -> Figure:
    figure = Figure((14, 4), layout="constrained")
    speed_up, efficiency, job_efficiency, serial = figure.subplots(1, 4)
    counts = sorted({run.cores for run in runs})
    speed_up.plot(counts, counts, ":", color="grey", label="ideal")
    speed_up.set_yscale("log", base=2)
    speed_up.set_yticks(counts, map(str, counts))
    plot_against_cores(speed_up, runs, lambda run: run.speed_up)
    speed_up.set_title("Speed-up")
    marker_legend = [Line2D([], [], marker=MARKERS[kind], linestyle="", color="grey", label=kind,
                            markerfacecolor="grey" if kind == "measured" else "white")
                     for kind in sorted({run.kind for run in runs})]
    speed_up.legend(handles=speed_up.get_legend_handles_labels()[0] + marker_legend)
    plot_against_cores(efficiency, runs, lambda run: 100 * run.efficiency)
    plot_against_cores(job_efficiency, runs, lambda run: 100 * run.job_efficiency)
    top = max(105, efficiency.get_ylim()[1], job_efficiency.get_ylim()[1])
    for axes, title in [(efficiency, "the trace"), (job_efficiency, "the whole job")]:
        axes.axhline(100, linestyle=":", color="grey")
        axes.set(title=f"Efficiency of {title} (%)", ylim=(0, top))
    plot_against_cores(serial, runs, lambda run: run.karp_flatt)
    serial.set_title("Karp–Flatt serial fraction")
    return figure


def phases(runs: list[Run]) -> Figure:
    points = grouped(runs, lambda run: f"{run.series}: {run.cores}"
                     + (" (oversubscribed)" if run.kind == "oversubscribed" else ""))
    figure = Figure((12, 1.2 + 0.28 * len(points)), layout="constrained")
    axes = figure.subplots()
    seconds = numpy.array([[median(run.report["phases"][f"{phase}_s"] for run in repeats)
                            for phase in PHASES] for repeats in points.values()])
    totals = seconds.sum(axis=1)
    percents = 100 * seconds / totals[:, None]
    for number, phase in enumerate(PHASES):
        bars = axes.barh(list(points), percents[:, number], left=percents[:, :number].sum(axis=1),
                         label=phase)
    axes.bar_label(bars, [f"{total:.4g} s" for total in totals], padding=4)
    axes.set(xlabel="share of the time (%)", xlim=(0, 108), ylim=(len(points) - 0.5, -0.5))
    axes.legend(ncols=len(PHASES), loc="lower center", bbox_to_anchor=(0.5, 1))
    return figure


def timeline(run: Run, trace: Any) -> Figure:
    figure = Figure((12, min(6, 1.6 + 0.2 * run.ranks)), layout="constrained")
    axes = figure.subplots()
    slices = [event for event in trace["traceEvents"] if event["ph"] == "X"]
    # Teams read and build between their traces, so their timeline shows the whole job.
    has_teams = any(event["cat"] == "picture" for event in slices)
    start = 0 if has_teams else min(event["ts"] for event in slices if event["name"] == "trace")
    thickness = max(0.3, min(12, 300 / run.ranks))
    kinds = {"block": ["#1f77b4", "#7fb8e0"], "encode": ["#ff7f0e"]}
    if has_teams:
        kinds.update(parse=["#d62728"], build=["#2ca02c"])
    for kind, colours in kinds.items():
        lines = [[((event["ts"] + part - start) / 1e6, event["pid"]) for part in (0, event["dur"])]
                 for event in slices if kind in (event["cat"], event["name"])]
        axes.add_collection(LineCollection(lines, colors=colours, linewidths=thickness))
    axes.legend(handles=[Line2D([], [], color=colours[0], linewidth=6, label=kind)
                         for kind, colours in kinds.items()],
                ncols=len(kinds), loc="lower center", bbox_to_anchor=(0.5, 1))
    axes.set(xlabel=f"seconds from the {'start' if has_teams else 'first block'}", ylabel="rank",
             xlim=(0, run.report["wall_s"] if has_teams else run.seconds),
             ylim=(run.ranks - 0.5, -0.5))
    axes.yaxis.get_major_locator().set_params(integer=True)
    return figure


def maps(run: Run, trace: Any, picture: Path) -> Figure:
    """Colours the picture by the rank that traced each task, and by the cost of its pixels."""
    width, height = run.size
    scale = min(1, 1000 / max(width, height))
    ranks = numpy.zeros((int(height * scale) + 1, int(width * scale) + 1))
    costs = numpy.full_like(ranks, numpy.nan)
    # The key "patches" is the timeline file's released name for the list of tasks.
    for x, y, columns, rows, rank, seconds in trace["patches"]:
        area = (slice(int(y * scale), int((y + rows) * scale) + 1),
                slice(int(x * scale), int((x + columns) * scale) + 1))
        ranks[area] = rank
        costs[area] = max(1e-3, 1e6 * seconds / (columns * rows))

    figure = Figure((12, max(1.5, min(8, 0.6 + 5 * height / width))), layout="constrained")
    extent = (0, width, height, 0)
    lowest, highest = numpy.nanpercentile(costs, [1, 99])
    layers = [("rank", ranks, {"cmap": "turbo", "vmin": 0, "vmax": max(1, run.ranks - 1)}),
              ("µs a pixel", costs, {"cmap": "inferno", "norm": LogNorm(lowest, highest * 1.01)})]
    for axes, (label, values, style) in zip(figure.subplots(1, 2), layers):
        drawn = axes.imshow(values, extent=extent, interpolation="nearest", **style)
        if picture.exists():
            axes.imshow(imread(picture).mean(axis=2), extent=extent, cmap="gray", alpha=0.35)
        bar = figure.colorbar(drawn, ax=axes, label=label, shrink=0.85, format="%.4g")
        bar.minorticks_off()
        bar.set_ticks(numpy.unique(numpy.linspace(0, run.ranks - 1, 5).round()) if label == "rank"
                      else numpy.geomspace(lowest, highest, 4))
        axes.set_axis_off()
    return figure
