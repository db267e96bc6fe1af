"""The parts of the benchmark that race OSPRay, Embree and Tachyon, with the rivals on one core."""

import subprocess
from argparse import Namespace
from contextlib import ExitStack
from pathlib import Path
from statistics import geometric_mean
from typing import Callable, Iterable

import baseline
import programs
import race_scenes
from comparison import check_same_work, on_one_core, table
from programs import Result
from race_scenes import RaceScene
from targets import verdict

# Each scene is rendered at these sides, with so many occlusion rays.
DIRECT, OCCLUDED = (1024, 0), (512, 16)
FRAMES: dict[Callable[[], RaceScene], list[tuple[int, int]]] = {
    race_scenes.protein: [DIRECT, OCCLUDED], race_scenes.lattice: [DIRECT, OCCLUDED],
    race_scenes.balls_and_sticks: [DIRECT, OCCLUDED], race_scenes.mesh: [OCCLUDED],
    race_scenes.instances: [OCCLUDED], race_scenes.shells: [(512, 0)]}
# This is the mean difference of blurred pictures, in levels of 255.
MAX_DIFFERENCE = 1
# Each pair is the least lead in the geometric mean, and on any one scene.
MIN_LEADS = {"OSPRay": (3.5, 1.8), "Embree": (2.3, 1.1), "exports": (10, 3)}
# An export is left out if Tachyon takes less, and is made smaller if Tachyon would take more.
MIN_TACHYON_S, MAX_TACHYON_S = 1, 12


class Peer:
    """A peer's process, which has built the scene, and renders it on demand."""

    def __init__(self, name: str, folder: Path, stack: ExitStack):
        self.picture = Path(f"{name}.ppm")
        self.process = stack.enter_context(subprocess.Popen(
            [programs.BUILD / f"tests/benchmarks/{name.lower()}_renderer", folder, self.picture],
            stdin=subprocess.PIPE, stdout=subprocess.PIPE, text=True))

    def render(self, side: int, occlusion_rays: int) -> Result:
        assert self.process.stdin and self.process.stdout
        print(side, occlusion_rays, file=self.process.stdin, flush=True)
        if not (answer := self.process.stdout.readline().split()):
            raise SystemExit(f"{self.process.args!r} failed")
        return Result(float(answer[0]), self.picture, int(answer[1]))


def summary(leads: list[list[float]], targets: list[tuple[float, float]],
            blanks: int) -> Iterable[list[object]]:
    """Yields the rows that sum up the columns of `leads`, the first of which have targets."""
    means = [geometric_mean(column) for column in zip(*leads)]
    worst = [min(column) for column in zip(*leads)]
    padding = [""] * blanks
    yield ["geometric mean", *padding, *means]
    yield ["worst", *padding, *worst]
    yield ["met", *padding, *(f"{verdict(mean >= target[0], least >= target[1])} {target}"
                              for mean, least, target in zip(means, worst, targets))]


def race(options: Namespace) -> None:
    builds = {"ours": programs.OURS, "0.1.0": options.baseline or baseline.build()}

    def row(folder: Path, peers: dict[str, Peer], side: int, occlusion_rays: int) -> list[object]:
        def build(name: str) -> Callable[[], Result]:
            return lambda: programs.mpitrace_on_shared_core(
                folder / "scene.rt", side, "--isa", options.isa, "--ao-samples", occlusion_rays,
                picture=f"{name}.ppm", program=builds[name])

        def frame(peer: Peer) -> Callable[[], Result]:
            return lambda: peer.render(side, occlusion_rays)

        results = on_one_core({name: build(name) for name in builds}
                              | {name: frame(peer) for name, peer in peers.items()},
                              options.repeats)
        check_same_work(folder, results)
        ours = results["ours"]
        difference = max(programs.difference(ours.picture, results[name].picture) for name in peers)
        if difference > MAX_DIFFERENCE:
            raise SystemExit(f"the pictures of {folder} differ by {difference:.2f} of 255")
        leads.append([results[peer].trace_s / results[name].trace_s
                      for name in builds for peer in peers])
        return [folder.name.removeprefix("race-") + (", AO" if occlusion_rays else ""),
                round(ours.trace_s * 1e3), difference, *leads[-1]]

    def rows() -> Iterable[list[object]]:
        for generate, frames in FRAMES.items():
            folder = Path("race-" + generate.__name__.replace("_", "-"))
            if options.match not in folder.name:
                continue
            if not (folder / "scene.rt").exists():
                race_scenes.save(generate(), folder)
            with ExitStack() as stack, programs.one_core():
                peers = {name: Peer(name, folder, stack) for name in ("OSPRay", "Embree")}
                for side, occlusion_rays in frames:
                    # The first frame also builds the scene, and chooses Embree's call styles.
                    for peer in peers.values():
                        peer.render(side, occlusion_rays)
                    yield row(folder, peers, side, occlusion_rays)
        yield from summary(leads, [MIN_LEADS["OSPRay"], MIN_LEADS["Embree"]], 2)

    leads: list[list[float]] = []
    table("Each peer's trace time over ours",
          ["Scene", "Ours, ms", "Pictures differ by", "OSPRay", "Embree", "OSPRay / 0.1.0",
           "Embree / 0.1.0"], rows())


def exports(options: Namespace) -> None:
    def rows() -> Iterable[list[object]]:
        for path in options.exports:
            if options.match not in path.name or not programs.can_read(path):
                continue
            side = options.side
            estimate_s = 64 * programs.tachyon(path, side // 8).trace_s
            while estimate_s > MAX_TACHYON_S:
                side, estimate_s = side // 2, estimate_s / 4
            results = on_one_core(
                {"ours": lambda: programs.mpitrace_on_shared_core(path, side, "--isa", options.isa),
                 "Tachyon": lambda: programs.tachyon(path, side)}, 1)
            ours, theirs = results.values()
            if theirs.cpu_s < MIN_TACHYON_S:
                continue
            # A picture that is all but blank correlates with nothing.
            if programs.difference(ours.picture, theirs.picture) > MAX_DIFFERENCE:
                check_same_work(path, results)
            leads.append([theirs.cpu_s / ours.cpu_s])
            yield [path.stem, side, round(ours.cpu_s * 1e3), *leads[-1]]
        yield from summary(leads, [MIN_LEADS["exports"]], 2)

    leads: list[list[float]] = []
    if options.exports:
        table("Tachyon's processor time over ours on VMD's exports, from start to exit",
              ["Export", "Side", "Ours, ms", "Tachyon"], rows())
