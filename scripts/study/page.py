"""Writes the study as one self-contained HTML page, and saves its figures beside it."""

import base64
import json
import re
from html import escape
from pathlib import Path
from statistics import median

from matplotlib.figure import Figure

import plots
from results import Run, grouped

STYLE = """body { font: 16px/1.5 system-ui, sans-serif; max-width: 84em; margin: 2em auto;
padding: 0 1em; color: #222 } img { width: 100% } table { border-collapse: collapse; width: 100% }
th, td { padding: .2em .4em; font-size: 13px; text-align: right; border-bottom: 1px solid #ddd }
td { white-space: nowrap }
th:first-child, td:first-child { text-align: left }"""


def embedded(figure: Figure, path: Path, description: str) -> str:
    figure.savefig(path, dpi=110, metadata={"Software": None})
    data = base64.b64encode(path.read_bytes()).decode()
    return f'<img alt="{escape(description)}" src="data:image/png;base64,{data}">'


def table(runs: list[Run]) -> str:
    def line(tag: str, cells: list[object]) -> str:
        return "<tr>" + "".join(f"<{tag}>{escape(str(cell))}</{tag}>" for cell in cells) + "</tr>"

    lines = [line("th", ["Series", "Ranks", "Cores", "Picture", "Runs", "Seconds", "Range",
                         "Speed-up", "Efficiency", "Job seconds", "Job efficiency", "Teams",
                         "Load balance", "Communication", "Limited by", "Kind"])]
    for repeats in grouped(runs, lambda run: (run.series, run.cores)).values():
        first = repeats[0]
        seconds = [run.seconds for run in repeats]
        metrics = [median(run.report["efficiency"][name] for run in repeats)
                   for name in ("load_balance", "communication")]
        lines.append(line("td", [
            first.series, first.ranks, first.cores, first.resolution, len(repeats),
            f"{median(seconds):.4g}", f"{min(seconds):.4g}–{max(seconds):.4g}",
            f"{median(run.speed_up for run in repeats):.2f}",
            f"{median(run.efficiency for run in repeats):.1%}",
            f"{median(run.report['wall_s'] for run in repeats):.4g}",
            f"{median(run.job_efficiency for run in repeats):.1%}", first.report.get("teams", 1),
            *(f"{each:.1%}" for each in metrics), first.report["limiting_phase"], first.kind]))
    return "<table>\n" + "\n".join(lines) + "\n</table>"


def details(runs: list[Run], folder: Path) -> list[str]:
    """Returns the timeline and the maps of each series' traced run on the most cores."""
    sections = []
    traced = [run for run in runs if run.path.with_suffix(".trace.json").exists()]
    for series, members in grouped(traced, lambda run: run.series).items():
        run = max(members, key=lambda run: run.cores)
        trace = json.loads(run.path.with_suffix(".trace.json").read_bytes())
        name = re.sub("[^a-z0-9]+", "-", series)
        sections += [
            f"<h2>{escape(series)}: {run.ranks} ranks ({run.kind})</h2>",
            embedded(plots.timeline(run, trace), folder / f"timeline-{name}.png",
                     "When each rank traced and encoded")]
        # The maps of a movie's scenes would lie on top of each other.
        if len({picture["scene"] for picture in run.report.get("pictures", [])}) <= 1:
            sections.append(embedded(plots.maps(run, trace, folder / "picture.png"),
                                     folder / f"maps-{name}.png",
                                     "The picture by rank and by cost"))
    return sections or ["<p>Timelines need a NAME.trace.json, from --trace, beside NAME.json.</p>"]


def write_page(runs: list[Run], folder: Path) -> None:
    report = runs[0].report
    weak = len({run.resolution for run in runs}) > 1
    title = escape(f"{'Weak' if weak else 'Strong'} scaling of {Path(report['scene']).name}")
    notes = [f"{len(runs)} runs of mpitrace {report['version']} with {report['mpi_library']}.",
             "All runs of one picture size gave the same pixels.",
             "Seconds run from the first block to the closed file, and leave reading and building "
             "out. The job's figures include those, and start-up. Speed-up compares pixels a "
             f"second with the best series on {runs[0].base_cores} core(s). Points are medians, "
             "and bars span the repeats."]
    if any(run.kind == "oversubscribed" for run in runs):
        notes.append("Oversubscribed points had more threads than cores, and show no scaling.")
    if any(run.kind == "simulated" for run in runs):
        notes.append("Simulated points ran the real program under SimGrid, not on a real cluster.")
    parts = [f'<!DOCTYPE html><html lang="en"><meta charset="utf-8"><title>{title}</title>',
             f"<style>{STYLE}</style><h1>{title}</h1><p>{escape(' '.join(notes))}</p>",
             embedded(plots.scaling(runs), folder / "scaling.png", "Speed-up and efficiency"),
             table(runs), "<h2>Time in each phase</h2>",
             embedded(plots.phases(runs), folder / "phases.png", "Time in each phase"),
             *details(runs, folder), "</html>"]
    (folder / "study.html").write_text("\n".join(parts), encoding="utf-8", errors="replace")
