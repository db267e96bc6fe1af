"""Schedules, the shared scene, the timeline and scaling studies."""

import csv
import json
import random
import subprocess
from pathlib import Path

import pytest

from harness import BINARY, BUILD, ROOT, SHOWPIECE, exact_bytes, run, timings, write
from movies import write_scenes

SMALL = (SHOWPIECE, "--resolution", "203x131")


@pytest.mark.parametrize("schedule", ["static", "cyclic"])
@pytest.mark.parametrize("flags", [[], ["--exr-compression", "piz", "--block-rows", 3]])
def test_schedules_give_the_same_pixels(schedule, flags):
    expected = exact_bytes(*SMALL, *flags)
    assert exact_bytes(*SMALL, *flags, "--schedule", schedule, ranks=5) == expected


def test_few_rows_are_split_among_many_ranks_and_assembled_on_workers():
    ranks = timings(SHOWPIECE, "--resolution", "2000x4", "--antialias", 4,
                    "--master-renders", "off", ranks=7)["ranks"]
    assert all(rank["blocks"] > 0 for rank in ranks[1:])
    assert ranks[0]["encode_s"] == 0 < sum(rank["encode_s"] for rank in ranks)


@pytest.mark.parametrize("flags, shared", [([], True), (["--share-scene", "off"], False)])
def test_a_node_shares_a_large_scene(flags, shared):
    rng = random.Random(1)
    spheres = (f"sp {rng.random()},{rng.random()},{rng.random()} 0.01 9,99,255\n"
               for _ in range(40_000))
    scene = (write("a.rt", "C .5,.5,-1 0,0,1 60\nL 3,3,-3 1\n" + "".join(spheres)),
             "--resolution", "99x99")
    assert exact_bytes(*scene, *flags, "--timings", "t.json", ranks=3) == exact_bytes(*scene)
    assert [rank["shares_scene"] for rank in json.load(open("t.json"))["ranks"]] == [shared] * 3


def test_ranks_take_copies_where_there_is_no_shared_memory(monkeypatch):
    monkeypatch.setenv("OMPI_MCA_osc_sm_backing_directory", "/absent")
    ranks = timings(*SMALL, "--share-scene", "on", "--camera", "all", ranks=3)["ranks"]
    assert not any(rank["shares_scene"] for rank in ranks)


def test_the_timeline_holds_every_pixel_once_and_no_overlap():
    run(*SMALL, "--trace", "t.json", "--threads", 2, ranks=3)
    trace = json.load(open("t.json"))
    slices = sorted((event for event in trace["traceEvents"] if event["ph"] == "X"),
                    key=lambda event: (event["tid"], event["ts"], event["dur"]))
    assert sum(each["args"]["pixels"] for each in slices if each["cat"] == "block") == 203 * 131
    # The key "patches" is the timeline file's released name for the list of tasks.
    assert sum(width * height for _, _, width, height, _, _ in trace["patches"]) == 203 * 131
    assert {each["pid"] for each in slices if each["name"] == "build"} == {0, 1, 2}
    for one, following in zip(slices, slices[1:]):
        assert one["tid"] != following["tid"] or one["ts"] + one["dur"] <= following["ts"]


def study(*arguments, status=0):
    done = subprocess.run([ROOT / "scripts/study.sh", "--program", BINARY, *map(str, arguments)],
                          capture_output=True, text=True, timeout=600)
    assert done.returncode == status, done.stdout + done.stderr
    return done


def rows_of(folder):
    return list(csv.DictReader(Path(folder, "study.csv").open()))


def test_a_study_continues_and_checks_its_pixels():
    scene = write("<b>.rt", SHOWPIECE.read_text().replace("include", "#"))
    plan = (scene, "--resolution", "160x90", "--ranks", "1,3", "--schedules", "dynamic,static",
            "--repeats", 2, "--out", "my study")
    study(*plan)
    assert len(rows_of("my study")) == 8
    page = Path("my study/study.html").read_text()
    assert "&lt;b&gt;.rt" in page and "<b>.rt" not in page and "http" not in page[:2000]

    first, *others = sorted(Path("my study/runs").glob("*[0-9].json"))
    times = [path.stat().st_mtime_ns for path in others]
    first.unlink()
    study(*plan)
    assert first.exists() and [path.stat().st_mtime_ns for path in others] == times
    assert "--out" in study(*plan, "--", "--depth", 2, status=2).stderr

    # A study that 0.1.0 began has other fingerprints, and no inputs.
    for path, field in [(Path("my study/plan.txt"), "scene"), (others[0], "fingerprint")]:
        stored = {**json.loads(path.read_text()), field: "0"}
        del stored["inputs"]
        path.write_text(json.dumps(stored))
    assert "could not be checked" in study(*plan).stderr

    first.write_text(json.dumps({**json.loads(first.read_text()), "picture_checksum": "0"}))
    assert "differ" in study("--report", "my study/runs", "--out", "again", status=1).stderr


def test_a_study_names_a_misplaced_flag_and_a_missing_folder():
    assert "go after --" in study("a.rt", "--samples", 4, status=2).stderr
    assert "no file or folder gone" in study("--report", "gone", status=1).stderr


def test_a_study_of_an_animation():
    study(SHOWPIECE, "--resolution", "32x18", "--ranks", "1,2", "--repeats", 1, "--out", "out",
          "--", "--turntable", 2, "--samples", 1)
    assert len(rows_of("out")) == 2 and not list(Path("out").rglob("*.exr"))


def test_a_report_on_timing_files_has_the_textbook_figures():
    report = timings(*SMALL)
    Path("runs").mkdir()
    for ranks, seconds in [(1, 10), (4, 4)]:
        write(f"runs/{ranks}.json", json.dumps({
            **report, "frame_s": seconds, "wall_s": seconds + 2,
            "ranks": [{**report["ranks"][0], "threads": 1}] * ranks}))
    study("--report", "runs", "--out", "out")
    last = rows_of("out")[-1]
    assert [float(last[name]) for name in ("speed_up", "efficiency", "karp_flatt")] == (
        pytest.approx([2.5, 0.625, 0.2]))
    assert float(last["job_efficiency"]) == pytest.approx(12 / 6 / 4)


@pytest.mark.skipif(not (BUILD / "mpitrace_simulated.so").exists(), reason="built without SimGrid")
def test_a_simulated_weak_study():
    # A rank needs many tasks. With few, the efficiency depends on who gets the last expensive
    # one, and so on the host's timing.
    study(SHOWPIECE, "--simulate", "--weak", "--work", 5, "--resolution", "256x144",
          "--ranks", "1,49", "--repeats", 1, "--out", "out")
    one, many = rows_of("out")
    assert many["resolution"] == "1792x1008" and many["simulated"] == "True"
    assert float(one["seconds"]) == pytest.approx(5, rel=0.05)
    assert 0.8 < float(many["efficiency"]) < 1.05


@pytest.mark.skipif(not (BUILD / "mpitrace_simulated.so").exists(), reason="built without SimGrid")
@pytest.mark.parametrize("flags, teams", [([], 8), (["--team-size", 4], 2)])
def test_a_simulated_study_of_a_movie(flags, teams):
    write_scenes(range(1, 33))
    study("in/f###.rt", "--simulate", "--work", 64, "--ranks", "1,8", "--node-ranks", 4,
          "--resolution", "256x144", "--repeats", 1, "--out", "out",
          "--", "--share-scene", "on", *flags)
    one, many = rows_of("out")
    assert int(many["teams"]) == teams and float(one["wall_s"]) == pytest.approx(64, rel=0.05)
    assert 0.8 < float(many["job_efficiency"]) < 1.05
    ranks = json.load(open("out/runs/" + many["file"]))["ranks"]
    assert [rank["host"] for rank in ranks] == ["node0"] * 4 + ["node1"] * 4
    assert "Job efficiency" in Path("out/study.html").read_text()
