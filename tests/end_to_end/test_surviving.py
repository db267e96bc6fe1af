"""Checkpoints, stop signals and lost ranks.

MPITRACE_TRIALS repeats the tests of killed and frozen ranks.
"""

import json
import os
import random
import signal
import time
from pathlib import Path

import pytest

from harness import SCENES, SHOWPIECE, files_here, run, timings, write
from jobs import (STATUS_AFTER_A_DEATH, TOLERANT, Job, fail_on_a_small_disk, needs_tolerance,
                  trials, wait_until)

SIZE = 480 * 270
SCENE = (SHOWPIECE, "--resolution", "480x270", "--antialias", 6, "--exr-type", "float")
RENDER = (*SCENE, "-o", "a.exr")
SAVING = (*RENDER, "--checkpoint-every", 0.02)
CHECKPOINT = Path("a.exr.checkpoint")


@pytest.fixture(scope="module")
def expected(tmp_path_factory):
    path = tmp_path_factory.mktemp("expected") / "a.exr"
    run(*SCENE, "-o", path)
    return path.read_bytes()


def await_saved_strips():
    wait_until(lambda: CHECKPOINT.exists() and CHECKPOINT.stat().st_size > 5000)


def resume(expected, *flags, ranks=0):
    report = timings(*RENDER, "--resume", *flags, ranks=ranks)
    assert Path("a.exr").read_bytes() == expected
    assert files_here() == ["a.exr", "timings.json"]
    assert report["resumed_pixels"] + sum(rank["pixels"] for rank in report["ranks"]) == SIZE
    return report


def test_an_interrupt_does_not_wait_for_the_scene():
    os.mkfifo("pipe.rt")
    with Job("pipe.rt", ranks=0) as job, open("pipe.rt", "w"):
        job.signal(0, signal.SIGINT)
        assert job.finish() == -signal.SIGINT


@trials(5)
def test_a_killed_job_resumes_on_other_ranks(seed, expected):
    rng = random.Random(seed)
    ranks = rng.randint(1, 4)
    schedule = rng.choice(["dynamic", "static", "cyclic"])
    with Job(*SAVING, "--schedule", schedule, ranks=ranks) as job:
        wait_until(lambda: job.pid_of(ranks - 1))
        time.sleep(rng.uniform(0, 1.2))
        job.signal(rng.randrange(ranks), signal.SIGKILL)
        job.await_end_of_ranks()
    assert not Path("a.exr").exists() or Path("a.exr").read_bytes() == expected
    resume(expected, "--block-rows", rng.choice(["auto", 3]), ranks=rng.randint(0, 5))


@pytest.mark.parametrize("ranks, rank, number", [
    (0, 0, signal.SIGINT), (0, 0, signal.SIGTERM), (3, 0, signal.SIGUSR1), (3, 2, signal.SIGUSR1)])
def test_a_signal_saves_and_exits_75(ranks, rank, number, expected):
    with Job(*SAVING, ranks=ranks) as job:
        await_saved_strips()
        job.signal(rank, number)
        assert job.finish() == 75 and "--resume" in job.output
    assert files_here() == [CHECKPOINT.name]
    assert resume(expected, ranks=2)["resumed_pixels"] > 0


def test_jobs_under_a_time_limit_finish_the_picture_between_them(expected):
    statuses = []
    while 0 not in statuses and len(statuses) < 40:
        statuses.append(run(*RENDER, "--resume", "--time-limit", 0.2, status=None).returncode)
    assert set(statuses[:-1]) == {75} and Path("a.exr").read_bytes() == expected


def test_resuming_skips_the_cameras_that_are_done():
    scene = (SHOWPIECE, "--resolution", "300x200", "--antialias", 4, "--camera", "all")
    run(*scene, "-o", "whole.ppm")
    while not Path("a-cam1.ppm").exists():
        run(*scene, "-o", "a.ppm", "--resume", "--time-limit", 0, "--threads", 1, status=75)
    assert timings(*scene, "-o", "a.ppm", "--resume")["ranks"][0]["pixels"] <= 300 * 200
    for number in (1, 2):
        assert (Path(f"a-cam{number}.ppm").read_bytes()
                == Path(f"whole-cam{number}.ppm").read_bytes())


def test_the_time_limit_holds_between_cameras_of_one_strip():
    scene = (SHOWPIECE, "--resolution", "8x1", "--camera", "all", "-o", "a.ppm", "--resume")
    assert "the time limit" in run(*scene, "--time-limit", 0, status=75).stderr
    assert files_here() == ["a-cam1.ppm", "a-cam1.ppm.checkpoint"]
    assert timings(*scene, "--time-limit", 0)["rays"]["eye"] == 8
    assert files_here() == ["a-cam1.ppm", "a-cam2.ppm", "timings.json"]


def test_other_renders_neither_use_nor_overwrite_a_checkpoint():
    run(*RENDER, "--time-limit", 0, status=75)
    saved = CHECKPOINT.read_bytes()
    write("other.rt", SHOWPIECE.read_text().replace("include", "#"))
    assert "--resume" in run(*RENDER, status=2).stderr
    assert "depth 8, not 2" in run(*RENDER, "--resume", "--depth", 2, status=2).stderr
    assert "another scene" in run("other.rt", *RENDER[1:], "--resume", status=2).stderr
    assert CHECKPOINT.read_bytes() == saved
    run(SCENES / "racket-1.rt", "-o", "a.exr", "--restart")
    assert not CHECKPOINT.exists()


def test_a_second_job_cannot_corrupt_the_output(expected):
    with Job(*SAVING, ranks=0) as job:
        await_saved_strips()
        job.signal(0, signal.SIGSTOP)
        assert "another job" in run(SCENES / "room.rt", "-o", "a.exr", "--restart", status=2).stderr
        job.signal(0, signal.SIGCONT)
        assert job.finish() == 0
    assert Path("a.exr").read_bytes() == expected


def test_a_full_disk_keeps_what_was_saved(expected):
    assert "cannot write a.exr" in fail_on_a_small_disk(400_000, *SAVING)
    assert resume(expected)["resumed_pixels"] > 0


def lose_a_rank(seed, number, launch_options, *flags):
    rng = random.Random(seed)
    rank = rng.randint(1, 3)
    with Job(*SAVING, "--worker-timeout", 1, "--timings", "t.json", *flags, ranks=4,
             launch_options=launch_options) as job:
        await_saved_strips()
        time.sleep(rng.uniform(0, 0.1))
        assert job.signal(rank, number)
        status = job.finish()
    assert f"rank {rank} " in job.output, job.output
    assert [each["rank"] for each in json.load(open("t.json"))["ranks"] if each["lost"]] == [rank]
    return status


@trials(3)
def test_a_frozen_workers_blocks_go_to_others(seed, expected):
    schedule = ["dynamic", "static", "cyclic"][seed % 3]
    assert lose_a_rank(seed, signal.SIGSTOP, [], "--schedule", schedule) == 0
    assert Path("a.exr").read_bytes() == expected


@needs_tolerance
@trials(2)
def test_a_killed_workers_blocks_go_to_others(seed, expected):
    status = lose_a_rank(seed, signal.SIGKILL, TOLERANT)
    assert status == STATUS_AFTER_A_DEATH
    assert Path("a.exr").read_bytes() == expected


def test_the_master_renders_once_it_has_no_workers(expected):
    with Job(*SAVING, "--worker-timeout", 0.5, "--master-renders", "off", ranks=2) as job:
        await_saved_strips()
        job.signal(1, signal.SIGSTOP)
        assert job.finish() == 0
    assert Path("a.exr").read_bytes() == expected


def test_workers_end_the_job_when_the_master_dies(expected):
    with Job(*SAVING, "--worker-timeout", 1, ranks=3, launch_options=TOLERANT) as job:
        await_saved_strips()
        job.signal(0, signal.SIGKILL)
        assert job.finish() != 0
    resume(expected)


def test_an_expensive_block_is_not_taken_for_a_lost_rank():
    done = run(SHOWPIECE, "--resolution", "64x16", "--antialias", 64, "--isa", "scalar",
               "--worker-timeout", 0.5, "-o", "a.ppm", "--block-rows", 8, ranks=2)
    assert "lost" not in done.stdout + done.stderr
