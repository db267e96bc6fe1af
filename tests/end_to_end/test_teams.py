"""Teams: their sizes, their reports, and jobs that lose some of them."""

import json
import os
import random
import shutil
import signal
import time
from pathlib import Path

import pytest

from harness import SHOWPIECE, exact_bytes, run, timings, write
from jobs import STATUS_AFTER_A_DEATH, TOLERANT, Job, inject, needs_tolerance, trials, wait_until
from movies import (alone, contents, expected_frames, put_fake_ffmpeg_on_path, scene_text,
                    write_scenes)

SLOW = ("--antialias", 24)
COUNT = 16
MOVIE = ("in/f###.rt", "-o", "out/###.png", *SLOW)
TURN = ("in/f001.rt", "-o", "out/###.png", *SLOW, "--turntable", COUNT)


@pytest.fixture(autouse=True)
def scenes(in_empty_folder):
    os.mkdir("out")
    write_scenes(range(1, COUNT + 1))


def expected_of(job):
    if job == MOVIE:
        return expected_frames(range(1, COUNT + 1), *SLOW)
    return {f"{frame:03}.png": alone(1, *TURN[3:], "--frames", frame)
            for frame in range(1, COUNT + 1)}


def frames_so_far():
    return sorted(int(path.stem) for path in Path("out").glob("[0-9]*.png"))


both_kinds = pytest.mark.parametrize("job", [MOVIE, TURN], ids=["scenes", "turntable"])


@both_kinds
@pytest.mark.parametrize("ranks, flags, teams", [
    (3, "--team-size 1", [0, 1, 2]),
    (5, "--team-size 2 --share-scene on", [0, 0, 1, 1, 2]),
    (4, "--team-size 2 --master-renders off --schedule cyclic", [None, 0, 1, 1]),
    (3, "--team-size 3 --threads 2", [0, 0, 0])])
def test_any_teams_give_the_same_files(job, ranks, flags, teams):
    report = timings(*job, *flags.split(), ranks=ranks)
    assert contents() == expected_of(job)
    assert [rank["team"] for rank in report["ranks"]] == teams
    pictures = report["pictures"]
    assert [picture["frame"] for picture in pictures] == list(range(1, COUNT + 1))
    assert {picture["team"] for picture in pictures} == set(teams) - {None}
    traced = [picture["phases"]["trace_s"] for picture in pictures]
    if job == TURN and set(teams) == {0}:
        # The frames overlap, so the last ones may be traced before an earlier one is written.
        assert traced[0] > 0 and min(traced) >= 0
        assert sum(traced) == pytest.approx(report["phases"]["trace_s"])
    else:
        assert min(traced) > 0
    assert sum(rank["pixels"] for rank in report["ranks"]) == COUNT * 64 * 36
    assert report["picture_checksum"] == timings(*job)["picture_checksum"]


def test_the_default_teams_follow_the_pictures_and_the_memory(monkeypatch):
    assert timings(*MOVIE[:3], ranks=4)["teams"] == 4
    assert timings(*MOVIE[:3], "--frames", "1-4", ranks=4)["teams"] == 2
    assert timings(*TURN[:3], "--turntable", COUNT, ranks=4)["teams"] == 1
    write("in/many.rt", "sp 0,0,-9 0.01 9,9,9\n" * 200_000)
    for number in range(1, COUNT + 1):
        write(f"in/f{number:03}.rt", scene_text(number) + "include many.rt\n")
    monkeypatch.setenv("SLURM_MEM_PER_NODE", "40")
    assert timings(*MOVIE[:3], "--frames", "1-8", ranks=4)["teams"] == 1


def test_frames_of_another_render_count_as_work_for_the_teams():
    run(*MOVIE[:3])
    assert timings(*MOVIE[:3], "--resume", "--samples", 2, ranks=4)["teams"] == 4


def test_the_timeline_shows_the_teams():
    run(*MOVIE, "--team-size", 2, "--trace", "t.json", ranks=4)
    events = json.load(open("t.json"))["traceEvents"]
    names = [event["args"]["name"] for event in events if event["name"] == "process_name"]
    assert [name[-6:] for name in names] == ["team 0", "team 0", "team 1", "team 1"]
    pictures = [event for event in events if event.get("cat") == "picture"]
    assert len(pictures) == COUNT and {event["pid"] for event in pictures} == {0, 2}
    assert {event["pid"] for event in events if event["name"] == "parse"} == {0, 2}


@pytest.mark.parametrize("flags", [[], ["--master-renders", "off"], ["--camera", "all"]])
def test_leaders_deal_one_pictures_blocks_on(flags):
    scene = (SHOWPIECE, "--resolution", "640x40", "--antialias", 3, "--exr-type", "float", *flags)
    report = timings(*scene, "-o", "out/a.exr", "--team-size", 3, ranks=7)
    assert report["teams"] == 3 and all(report["ranks"][rank]["blocks"] > 0 for rank in (4, 5))
    os.mkdir("one")
    run(*scene, "-o", "one/a.exr")
    assert contents() == contents("one")


@pytest.mark.parametrize("rank", [2, 3])
def test_one_picture_outlives_a_leader_or_its_member(rank):
    scene = (SHOWPIECE, "--resolution", "480x270", "--antialias", 8)
    with Job(*scene, "-o", "a.exr", "--exr-type", "float", "--team-size", 2, "--worker-timeout",
             0.6, "--checkpoint-every", 0.02, "--timings", "t.json", ranks=4) as job:
        wait_until(Path("a.exr.checkpoint").exists)
        assert job.signal(rank, signal.SIGSTOP)
        assert job.finish() == 0, job.output
    assert [each["rank"] for each in json.load(open("t.json"))["ranks"] if each["lost"]] == [rank]
    assert Path("a.exr").read_bytes() == exact_bytes(*scene)


@both_kinds
@trials(3)
def test_a_killed_job_resumes_on_other_ranks(job, seed):
    rng = random.Random(seed)
    ranks = rng.randint(2, 4)
    with Job(*job, "--team-size", rng.randint(1, 2), "--checkpoint-every", rng.choice([0, 10]),
             ranks=ranks) as running:
        wait_until(frames_so_far)
        time.sleep(rng.uniform(0, 0.4))
        running.signal(rng.randrange(ranks), signal.SIGKILL)
        running.await_end_of_ranks()
    before = frames_so_far()
    assert job == MOVIE or before == list(range(1, len(before) + 1))
    report = timings(*job, "--resume", "--team-size", rng.choice(["auto", 1, 2]),
                     ranks=rng.randint(0, 5))
    assert contents() == expected_of(job)
    assert report["resumed_pixels"] >= len(before) * 64 * 36


@both_kinds
@pytest.mark.parametrize("rank", [0, 2, 3])
def test_a_signal_to_any_rank_stops_all_teams(job, rank):
    with Job(*job, "--team-size", 2, ranks=4) as running:
        wait_until(frames_so_far)
        running.signal(rank, signal.SIGUSR1)
        assert running.finish() == 75 and "--resume" in running.output
    run(*job, "--resume")
    assert contents() == expected_of(job)


def test_an_animations_checkpoint_of_other_settings_is_refused():
    job = (*TURN[:3], "--turntable", 4, "--team-size", 1)
    run(*job, "--samples", 2048, "--time-limit", 0, ranks=2, status=75)
    before = contents()
    assert "with samples 2048, not 1" in run(*job, "--resume", ranks=2, status=2).stderr
    assert contents() == before


def test_a_frame_that_ends_early_waits_for_the_earlier_ones_and_is_not_lost():
    with Job(*TURN, "--team-size", 1, "--worker-timeout", "off", ranks=2) as job:
        wait_until(frames_so_far)
        job.signal(1, signal.SIGSTOP)
        wait_until(lambda: len(list(Path("out").glob(".*.whole"))) >= 3)
    before = frames_so_far()
    assert before == list(range(1, len(before) + 1))
    assert timings(*TURN, "--resume")["resumed_pixels"] >= (len(before) + 3) * 64 * 36
    assert contents() == expected_of(TURN)


@both_kinds
@pytest.mark.parametrize("ranks, size, frozen", [
    (2, 1, [1]), (4, 2, [2, 3]), (4, 2, [2]), (4, 2, [3]), (4, 2, [1, 2])])
def test_a_job_finishes_with_ranks_frozen(job, ranks, size, frozen):
    with Job(*job, "--team-size", size, "--worker-timeout", 0.6, "--checkpoint-every", 0,
             ranks=ranks) as running:
        wait_until(frames_so_far)
        assert all(running.signal(rank, signal.SIGSTOP) for rank in frozen)
        assert running.finish() == 0, running.output
    assert contents() == expected_of(job)


def test_a_team_that_hangs_in_a_blocking_call_is_lost_alone():
    with Job(*MOVIE, "--team-size", 2, "--share-scene", "on", "--worker-timeout", 0.6, ranks=4,
             env=inject(rank=3, signal=signal.SIGSTOP, call="MPI_Win_allocate_shared")) as job:
        assert job.finish() == 0 and "team 1" in job.output
    assert contents() == expected_of(MOVIE)


@both_kinds
def test_a_team_that_wakes_up_again_does_no_harm(job):
    with Job(*job, "--team-size", 1, "--worker-timeout", 0.2, "--checkpoint-every", 0,
             ranks=2) as running:
        wait_until(frames_so_far)
        running.signal(1, signal.SIGSTOP)
        time.sleep(0.6)
        running.signal(1, signal.SIGCONT)
        assert running.finish() == 0 and "is lost" in running.output
    assert contents() == expected_of(job)


@both_kinds
@pytest.mark.parametrize("suffix", [".checkpoint", ".part"])
def test_a_team_that_wakes_after_the_last_picture_leaves_no_file(job, suffix, monkeypatch):
    put_fake_ffmpeg_on_path(monkeypatch, "touch encoding; until [ -e go ]; do sleep 0.02; done; "
                                         f'exec {shutil.which("ffmpeg")} "$@"')
    # Open MPI puts its own folder first on PATH, and the real ffmpeg may be there.
    with Job(*job, "-o", "a.mp4", "--team-size", 1, "--worker-timeout", 0.6, "--checkpoint-every",
             0, ranks=2, wrapper=["env", "PATH=" + os.environ["PATH"]],
             env=inject(rank=1, signal=signal.SIGSTOP, call=suffix)) as running:
        wait_until(Path("encoding").exists)
        assert running.signal(1, signal.SIGCONT)
        time.sleep(1)
        write("go", "")
        assert running.finish() == 0 and "is lost" in running.output
    assert sorted(contents()) == sorted(expected_of(job))


@both_kinds
def test_a_team_that_wakes_while_another_has_its_pictures_leaves_them_alone(job):
    flags = ("--antialias", 64, "--resolution", "128x72", "--frames", "1-3")
    with Job(*job, *flags, "--team-size", 1, "--worker-timeout", 0.2, "--checkpoint-every", 0.3,
             ranks=2) as running:
        wait_until(lambda: list(Path("out").glob(".002.png.*.part")))
        running.signal(1, signal.SIGSTOP)
        wait_until(Path("out/002.png.checkpoint").exists)
        running.signal(1, signal.SIGCONT)
        assert running.finish() == 0, running.output
    assert sorted(contents()) == ["001.png", "002.png", "003.png"]


def test_a_frozen_team_does_not_keep_a_scenes_further_pictures():
    job = ("in/f###.rt", "--frames", "1-4", "-o", "out/{name}.png", "--turntable", 4, *SLOW)
    with Job(*job, "--team-size", 1, "--worker-timeout", 0.4, ranks=2) as running:
        wait_until(Path("out/f002-0001.png").exists)
        running.signal(1, signal.SIGSTOP)
        assert running.finish() == 0, running.output
    assert len(contents()) == 16


def test_a_signal_stops_a_job_whose_leader_hangs_in_reading():
    os.mkfifo("stuck.rt")
    with Job("in/f001.rt", "stuck.rt", "-o", "out/###.png", "--team-size", 1, ranks=2) as job:
        wait_until(frames_so_far)
        job.signal(0, signal.SIGUSR1)
        assert job.finish() == 75, job.output


@needs_tolerance
def test_a_movie_outlives_a_killed_leader():
    with Job(*MOVIE, "--worker-timeout", 1, "--team-size", 1, ranks=3,
             launch_options=TOLERANT) as job:
        wait_until(frames_so_far)
        assert job.signal(2, signal.SIGKILL)
        assert job.finish() == STATUS_AFTER_A_DEATH
    assert contents() == expected_of(MOVIE)


def test_a_failure_to_write_stops_all_teams():
    done = run("in/f###.rt", "-o", "out/f#.png", "--team-size", 1, ranks=3, status=None,
               env=inject(inodes=3))
    assert done.returncode != 0 and done.stderr.count("cannot write out/f3.png") == 1
