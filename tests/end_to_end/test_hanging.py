"""A job ends by itself, whenever a rank freezes or dies."""

import json
import os
import random
import signal
from pathlib import Path

import pytest

from harness import SCENES, SHOWPIECE, files_here, run, write
from jobs import TOLERANT, Job, inject, needs_tolerance, trials

SMALL = ("--resolution", "64x36", "--share-scene", "on", "-o", "a.ppm")


@pytest.mark.parametrize("call, rank, first", [
    ("MPI_Comm_split_type", 1, []),
    ("MPI_Win_allocate_shared", 2, []),
    ("MPI_Win_allocate_shared", 0, []),
    # A window is freed during a job only to make room for a larger scene.
    ("MPI_Win_free", 1, ["--team-size", 3, SCENES / "room.rt"])])
def test_a_rank_that_freezes_in_a_blocking_call_ends_the_job(call, rank, first):
    with Job(*first, SHOWPIECE, *SMALL, "--worker-timeout", 1, ranks=3,
             env=inject(rank=rank, signal=signal.SIGSTOP, call=call)) as job:
        assert job.finish() == 1
    assert "another rank may be frozen or dead" in job.output


@pytest.mark.parametrize("call", ["MPI_Win_free", "MPI_Finalize"])
def test_a_rank_that_freezes_during_shutdown_does_no_harm(call):
    # Without a timeout nobody aborts, so the rank must wake each time: it frees two windows.
    with Job(SHOWPIECE, *SMALL, "--worker-timeout", "off", ranks=3,
             env=inject(rank=1, signal=signal.SIGSTOP, call=call)) as job:
        assert job.finish() == 0
    assert files_here() == ["a.ppm"]


@needs_tolerance
def test_a_tolerant_launcher_ends_if_a_rank_dies_during_shutdown():
    with Job(SHOWPIECE, *SMALL, ranks=3, launch_options=TOLERANT,
             env=inject(rank=1, signal=signal.SIGKILL, call="MPI_Finalize")) as job:
        job.finish()
    assert files_here() == ["a.ppm"]


def lose_a_worker_before_the_build(job, number):
    # open() returns once the master reads the pipe, so all ranks have started but none has built.
    with open("pipe.rt", "w") as pipe:
        assert job.signal(2, number)
        pipe.write(f'include "{SHOWPIECE}"\n')


@pytest.mark.parametrize("number, options", [(signal.SIGSTOP, []), (signal.SIGKILL, TOLERANT)])
def test_a_worker_lost_in_set_up_is_named(number, options):
    if number == signal.SIGKILL and not options:
        pytest.skip("this launcher ends a job on any death")
    os.mkfifo("pipe.rt")
    with Job("pipe.rt", *SMALL, "--worker-timeout", 1, ranks=3, launch_options=options) as job:
        lose_a_worker_before_the_build(job, number)
        assert job.finish() != 0
    assert "was lost during set-up" in job.output
    assert number == signal.SIGKILL or "rank 2 was lost" in job.output


@pytest.mark.parametrize("rank", [0, 1])
def test_a_signal_ends_a_set_up_that_would_wait_for_ever(rank):
    os.mkfifo("pipe.rt")
    with Job("pipe.rt", *SMALL, "--worker-timeout", "off", ranks=3) as job:
        lose_a_worker_before_the_build(job, signal.SIGSTOP)
        job.signal(rank, signal.SIGUSR1)
        assert job.finish() == 75
    assert "rank 2 was lost during set-up" in job.output


def test_a_signal_ends_a_set_up_without_heartbeats(monkeypatch):
    monkeypatch.setenv("MPITRACE_HEARTBEAT", "off")
    os.mkfifo("pipe.rt")
    with Job("pipe.rt", *SMALL, ranks=3) as job:
        lose_a_worker_before_the_build(job, signal.SIGSTOP)
        job.signal(0, signal.SIGUSR1)
        assert job.finish() == 75


@pytest.fixture(scope="module")
def cloud(tmp_path_factory):
    """Returns a slow-to-build scene's arguments, picture, set-up time and total time."""
    folder = tmp_path_factory.mktemp("cloud")
    rng = random.Random(1)
    scene = write(folder / "cloud.rt", "C .5,.5,-1 0,0,1 60\nL 3,3,-3 1\nA .2 9,9,9\n" + "".join(
        f"sp {rng.random()},{rng.random()},{rng.random()} 0.005 9,99,255\n"
        for _ in range(100_000)))
    render = (scene, "--resolution", "400x400", "--antialias", 2)
    run(*render, "-o", folder / "a.ppm", "--timings", folder / "t.json", ranks=4)
    report = json.loads((folder / "t.json").read_text())
    phases = report["phases"]
    return (render, (folder / "a.ppm").read_bytes(),
            phases["parse_s"] + phases["broadcast_s"] + phases["build_s"],
            report["wall_s"] - phases["startup_s"])


@trials(4)
def test_a_fault_at_any_moment_gives_the_picture_or_an_error(seed, cloud):
    render, expected, set_up, total = cloud
    rng = random.Random(seed)
    moment = rng.uniform(0, set_up) if seed % 2 == 0 else rng.uniform(set_up, 1.5 * total)
    number = rng.choice([signal.SIGSTOP, signal.SIGKILL])
    options = rng.choice([[], TOLERANT])
    with Job(*render, "-o", "a.ppm", "--worker-timeout", 1, ranks=4, launch_options=options,
             env=inject(rank=rng.randrange(4), signal=number, seconds=moment)) as job:
        status = job.finish()
    print(f"{number.name} after {moment:.3f} s under {options}: status {status}\n{job.output}")
    if Path("a.ppm").exists():
        assert Path("a.ppm").read_bytes() == expected
    else:
        # If the launcher ends the job because a rank died, only the launcher prints a message.
        assert status != 0
        assert "mpitrace: error" in job.output or number == signal.SIGKILL and not options
    run(*render, "-o", "a.ppm", "--resume")
    assert files_here() == ["a.ppm"] and Path("a.ppm").read_bytes() == expected
