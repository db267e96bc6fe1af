"""A run starts in any environment, with or without a launcher.

MPITRACE_TRIALS sets the number of overlapping runs without a launcher.
"""

import itertools
import os
import re
import resource
import subprocess
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import pytest

from harness import BINARY, MPIRUN, SCENES, files_here, run, timings
from jobs import VERSION, inject

TINY = (SCENES / "room.rt", "--resolution", "16x16")
MIB = 2 ** 20


@pytest.mark.parametrize("names", [6000, 1], ids=["their own outputs", "one output"])
def test_runs_without_a_launcher_may_overlap(names):
    runs = int(os.environ.get("MPITRACE_TRIALS", 120))
    with ThreadPoolExecutor(6) as pool:
        list(pool.map(lambda number: run(*TINY, "-o", f"{number % names}.ppm"), range(runs)))
    assert len(files_here()) == min(runs, names)
    assert len({Path(name).read_bytes() for name in files_here()}) == 1


@pytest.mark.parametrize("variables", [
    {},
    {"SLURM_STEP_ID": "0", "SLURM_STEP_NUM_TASKS": "1", "SLURM_JOB_ID": "7", "SLURM_JOBID": "7",
     "SLURM_NODELIST": "n1", "PMIX_RANK": "0"}])
def test_a_run_without_a_launcher_needs_no_working_mpi(variables):
    broken = {"OMPI_MCA_pml": "absent", "MPIR_CVAR_CH4_NETMOD": "absent", "TMPDIR": "/proc/absent"}
    assert run(*TINY, env={**os.environ, **variables, **broken}).stderr == ""


def test_a_task_that_srun_has_not_joined_to_the_others_says_so(monkeypatch):
    monkeypatch.setenv("SLURM_STEP_NUM_TASKS", "4")
    assert "--mpi=pmix" in run(*TINY).stdout
    assert "--mpi=pmix" in run(*TINY, "--quiet").stderr
    assert "--mpi" not in run(*TINY, ranks=1).stdout


def test_a_process_of_another_librarys_mpirun_says_that_it_is_alone():
    is_open_mpi = "Open MPI" in timings(*TINY)["mpi_library"]
    others = {"MPI_LOCALNRANKS" if is_open_mpi else "OMPI_COMM_WORLD_SIZE": "2"}
    assert "own mpirun" in run(*TINY, env={**os.environ, **others}).stdout


def test_any_limit_on_address_space_gives_a_picture_or_a_message():
    def status_under(limit):
        done = run(*TINY, "--threads", 2, status=None,
                   preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_AS, (limit, limit)))
        if done.returncode == 1:
            assert re.fullmatch("mpitrace: error: (out of memory|cannot start a thread.*)\n",
                                done.stderr)
            assert files_here() == []
        assert "terminate" not in done.stderr
        return done.returncode

    # `least` is the lowest limit at which the program starts. Below it, the loader has no room for
    # the libraries, or their constructors fail.
    least = next(limit for limit in itertools.count(8 * MIB, MIB) if status_under(limit) == 1)
    for limit in range(least - MIB, least, MIB // 32):
        status_under(limit)
    for limit in itertools.count(least, MIB):
        if (status := status_under(limit)) != 1:
            break
    assert status == 0


@pytest.mark.skipif("HYDRA" in VERSION, reason="the settings are Open MPI's")
def test_ucx_is_told_that_two_threads_use_it():
    settings = {"OMPI_MCA_pml": "ucx", "OMPI_MCA_pml_ucx_tls": "any", "UCX_TLS": "self,sm",
                "OMPI_MCA_pml_ucx_devices": "any", "OMPI_MCA_osc": "sm"}
    printed = run(*TINY, ranks=2, env={**inject(), **settings}).stderr
    modes = re.findall("UCX thread mode: (.*)", printed)
    assert len(modes) >= 2 and "single" not in modes


def test_ranks_render_without_heartbeats_if_asked(monkeypatch):
    monkeypatch.setenv("MPITRACE_HEARTBEAT", "off")
    assert sum(rank["pixels"] for rank in timings(*TINY, ranks=3)["ranks"]) == 16 * 16


def test_ranks_must_agree_on_heartbeats():
    done = subprocess.run([MPIRUN, "-n", "1", "env", "MPITRACE_HEARTBEAT=off", BINARY, *TINY, ":",
                           "-n", "1", BINARY], capture_output=True, text=True, timeout=120)
    assert done.returncode == 1 and "only some ranks have a heartbeat" in done.stderr


def test_peak_memory_is_not_that_of_the_parent():
    ballast = b"x" * (400 * MIB)
    assert MIB < timings(*TINY)["ranks"][0]["peak_rss_bytes"] < len(ballast) / 2
