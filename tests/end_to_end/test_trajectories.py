"""Trajectories as movies."""

import gzip
import json
import subprocess
from pathlib import Path

import pytest

from harness import ROOT, command, files_here, read_levels, run, timings, write
from movies import contents, outcomes
from particles import SMALL, dump_frame, lattice, melting, pixels

LOOKS = ("--colour-by", "c_pe", *SMALL)


def frames_of(*arguments, ranks=0, folder="out"):
    Path(folder).mkdir(exist_ok=True)
    run(*arguments, "-o", f"{folder}/#.ppm", ranks=ranks)
    return contents(folder)


def test_a_frame_is_the_same_alone_in_parts_and_in_teams():
    write("a.dump", "".join(melting(6)))
    whole = frames_of("a.dump", *LOOKS)
    assert len(set(whole.values())) == 6
    assert frames_of("a.dump", *LOOKS, ranks=4, folder="teams") == whole
    assert frames_of("a.dump", *LOOKS, "--frames", "3-9:2", "--team-size", 2, ranks=4,
                     folder="part") == {name: whole[name] for name in ("3.ppm", "5.ppm")}
    run("a.dump", *LOOKS, "--frame", 4, "-o", "still.ppm")
    assert Path("still.ppm").read_bytes() == whole["4.ppm"]
    run("a.dump", *LOOKS, "--frames", "2-3")
    assert {"a-0002.exr", "a-0003.ppm"} < set(files_here())


def test_the_first_frame_decides_framing_radius_and_colours():
    points = lattice(3)
    first = dump_frame(points, c_pe=range(27))
    # The second frame has a particle more, which is far away and has an extreme value.
    write("a.dump", first + dump_frame([*points, [-900, 0, 0]], 1, c_pe=[*range(27), 1e6]))
    frames = frames_of("a.dump", *LOOKS)
    assert abs(read_levels("out/1.ppm") - read_levels("out/2.ppm")).mean() < 0.05
    assert frames["1.ppm"] == frames_of(write("b.dump", first), *LOOKS, folder="first")["1.ppm"]


def test_a_numbered_series_of_files_is_one_trajectory():
    frames = melting(3)
    for number, text in enumerate(frames, 1):
        write(f"dump.{number}", text)
    whole = frames_of(write("a.dump", "".join(frames)), *LOOKS)
    assert frames_of("dump.#", *LOOKS, "--frames", "2-3", ranks=2, folder="series") == {
        name: whole[name] for name in ("2.ppm", "3.ppm")}
    run("dump.#", *LOOKS, "-o", "{name}.ppm")
    run("dump.3", *LOOKS, "-o", "alone.ppm")
    assert Path("dump.3.ppm").read_bytes() == Path("alone.ppm").read_bytes() != whole["3.ppm"]


@pytest.mark.parametrize("scene, output", [
    ("a.dump", "f#.png"), ("a.dump.gz", "f#.png"), ("a.rt", "f#.png"), ("a.dump", "a.mp4")])
def test_resuming_a_trajectory_that_has_grown_renders_only_what_is_new(scene, output):
    def resume(text):
        write("a.dump", text)
        Path("a.dump.gz").write_bytes(gzip.compress(text.encode()))
        return outcomes(timings(scene, *LOOKS, "-o", output, "--resume", ranks=2))

    write("a.rt", "A 0.3 255,255,255\nC 2,2,-15 0,0,1 40\ndl 1,1,-1 1\nparticles a.dump\n")
    frames = melting(5)
    assert resume(frames[0]) == ["rendered"]
    assert resume("".join(frames[:3]) + frames[3][:-200]) == ["skipped", "rendered", "rendered"]
    assert resume("".join(frames)) == ["skipped"] * 3 + ["rendered"] * 2
    assert set(resume("".join(frames))) == {"skipped"}
    frames[2] = frames[3]
    assert resume("".join(frames)) == ["skipped"] * 2 + ["rendered"] + ["skipped"] * 2
    assert resume("".join(frames[1:])) == ["rendered"] * 4


def test_a_frame_that_is_cut_short_anywhere_is_left_out():
    first, second = (dump_frame(lattice(2, seed) + 0.0001, c_a=[1.2345] * 8) for seed in (1, 2))
    for size in [*range(1, 130, 7), len(second) - 9, len(second) - 2]:
        done = run(write("a.dump", first + second[:size]), "--check")
        assert "frame 2 of a.dump is cut short" in done.stderr, size
    packed = gzip.compress((first + second).encode(), compresslevel=0)
    Path("a.dump.gz").write_bytes(packed[:-40])
    assert "frame 2 of a.dump.gz is cut short" in run("a.dump.gz", "--check").stderr
    run("a.dump", "--strict", "--check", status=2)


def test_a_bad_frame_gets_its_line_and_spoils_no_other():
    frames = melting(3, side=2)
    lines = "".join(frames).splitlines(keepends=True)
    lines[29] = "4 1 0.5 oops 1 2\n"
    done = run(write("a.dump", "".join(lines)), *SMALL, "-o", "f#.png", ranks=2, status=2)
    assert "line 30: 'oops' is no number" in done.stderr and "a.dump, frame 2" in done.stderr
    assert files_here() == ["a.dump", "f1.png", "f3.png"]


def test_frames_deep_in_a_gzip_file_are_read_without_those_before():
    frames = melting(24, side=22)
    data = "".join(frames).encode()
    Path("a.dump").write_bytes(data)
    Path("a.dump.gz").write_bytes(gzip.compress(data[:3_000_001], 1)
                                  + gzip.compress(data[3_000_001:], 1))
    flags = ("--resolution", "32x18", "--samples", 1)
    # A shell's counts of input take in those of the children that it has waited for.
    counted = subprocess.run(
        ["sh", "-c", '"$@" && cat /proc/$$/io', "sh",
         *command("a.dump.gz", *flags, "-q", "-o", "z#.ppm")],
        check=True, text=True, capture_output=True).stdout
    assert int(counted.split()[1]) < 5 * Path("a.dump.gz").stat().st_size
    for name, picture in frames_of("a.dump", *flags).items():
        assert Path("z" + name).read_bytes() == picture


def test_a_camera_path_and_a_trajectory_move_together():
    write("a.dump", "".join(melting(3)))
    stage = "R 64 36\nA 0.3 255,255,255\ndl 1,1,-1 1\n" + "".join(
        f"keyframe {frame} {frame},2,-15 2,2,0 40\n" for frame in (1, 4))
    movie = frames_of(write("a.rt", stage + "particles a.dump cell=on\n"))
    for frame, shown in (2, 2), (4, 3):
        still = write("b.rt", stage + f"particles a.dump cell=on frame={shown}\n")
        assert frames_of(still, folder=f"b{frame}")[f"{frame}.ppm"] == movie[f"{frame}.ppm"]


def test_what_lammps_has_written_becomes_a_video():
    subprocess.run(["lmp", "-in", ROOT / "scripts/gallery/indent.lmp", "-var", "cells", "6"],
                   check=True, capture_output=True)
    run("indent.lammpstrj", "--colour-by", "c_csym", *SMALL, "-o", "movie.mp4", ranks=3)
    command = "ffprobe -v error -count_frames -show_streams -of json movie.mp4"
    probed = subprocess.run(command.split(), check=True, capture_output=True).stdout
    assert json.loads(probed)["streams"][0]["nb_read_frames"] == "9"


def test_defects_that_appear_later_stay_in_the_picture():
    points = lattice(5, jitter=0)
    write("a.dump", dump_frame(points, c_defect=[1] + [0] * 124)
          + dump_frame(points, 1, c_defect=[1] * 125))
    flags = ("--frame", 2, *SMALL)
    assert (pixels("a.dump", "--select", "c_defect>0.5 and x<3", *flags)
            == pixels("a.dump", "--select", "x<3", *flags))
    assert "no particle" in run("a.dump", "--select", "c_defect>2", *flags).stderr


def test_a_run_that_starts_empty_is_framed_on_its_first_particles():
    frames = melting(2)
    write("late.dump", dump_frame(lattice(0), c_pe=[]) * 2 + "".join(frames))
    write("a.dump", "".join(frames))
    flags = (*LOOKS, "--samples", 1, "--ao-samples", 0)
    late = frames_of("late.dump", *flags, ranks=2)
    expected = frames_of("a.dump", *flags, folder="a")
    assert [late["3.ppm"], late["4.ppm"]] == [expected["1.ppm"], expected["2.ppm"]]
    assert read_levels("out/1.ppm").std(axis=(0, 1)).max() == 0
    for frame in 3, 4:
        run("late.dump", "--frame", frame, "--keep", "c_pe", "--pack", "a.bricks", ranks=2)
        assert pixels("a.bricks", *flags) == pixels("late.dump", "--frame", frame, *flags)


def test_a_series_may_have_empty_files():
    empty, frames = dump_frame(lattice(0), c_pe=[]), melting(2)
    for number, text in enumerate([empty, frames[0], empty, frames[1]], 1):
        write(f"dump.{number}", text)
    whole = frames_of(write("a.dump", empty + frames[0] + empty + frames[1]), *LOOKS)
    assert frames_of("dump.#", *LOOKS, ranks=2, folder="series") == whole


@pytest.mark.parametrize("scene", ["a.dump", "dump.#"])
def test_teams_leave_room_for_later_frames_that_are_larger(scene):
    frames = [dump_frame(lattice(side)) for side in (2, 30, 30, 30)]
    for number, text in enumerate(frames, 1):
        write(f"dump.{number}", text)
    write("a.dump", "".join(frames))
    assert timings(scene, *SMALL, "-o", "#.ppm", "--memory", "3M", ranks=4)["teams"] == 1


def test_a_long_selection_with_blanks_around_it_resumes():
    write("a.dump", dump_frame(lattice(5)))
    selection = " " + " or ".join(f"id=={number}" for number in range(1, 1999, 2))
    job = ("a.dump", "--select", selection, "--resolution", "320x180", "--turntable", 2,
           "-o", "#.exr", "--resume")
    run(*job, "--time-limit", 0, status=75)
    assert timings(*job)["resumed_pixels"] > 0
    assert "skipping 2" in run(*job).stdout


def test_a_colour_range_that_misses_all_values_gets_a_note():
    job = (write("a.dump", melting(1)[0]), *LOOKS, "--check", "--colour-range")
    assert "from 1 to 7, which is all outside" in run(*job, "-7,-4").stdout
    assert "outside" not in run(*job, "9,6").stdout


def test_a_legend_cannot_replace_its_source():
    text = dump_frame(lattice(2))
    run(write("a.svg", text), "--format", "lammps", "--legend", "a.svg", status=2)
    assert Path("a.svg").read_text() == text
