"""Jobs that run in the background, to be signalled."""

import contextlib
import os
import resource
import signal
import subprocess
import time
from pathlib import Path

import pytest

from harness import BUILD, MPIRUN, command, run

VERSION = subprocess.run([MPIRUN, "--version"], capture_output=True, text=True).stdout
# TOLERANT holds the launcher options of docs/surviving.md, which let a job outlive a rank.
# STATUS_AFTER_A_DEATH is the job's exit status under those options once a worker is killed.
if "HYDRA" in VERSION:
    TOLERANT, STATUS_AFTER_A_DEATH = [], None
elif "(Open MPI) 5" in VERSION:
    TOLERANT = ("--with-ft ulfm --mca pml ob1 --mca btl self,sm,tcp "
                "--mca async_mpi_finalize 1").split()
    STATUS_AFTER_A_DEATH = 0
else:
    TOLERANT, STATUS_AFTER_A_DEATH = ["--mca", "orte_abort_on_non_zero_status", "0"], 137
needs_tolerance = pytest.mark.skipif(not TOLERANT, reason="this launcher ends a job on any death")


def trials(usual):
    """Repeats a test with `usual` seeds, or with as many as MPITRACE_TRIALS says."""
    return pytest.mark.parametrize("seed", range(int(os.environ.get("MPITRACE_TRIALS", usual))))


def inject(**faults):
    """Returns an environment that injects the given faults, which tests/faults/faults.cpp lists."""
    variables = {f"FAULT_{name.upper()}": str(getattr(value, "value", value))
                 for name, value in faults.items()}
    return {**os.environ, **variables, "LD_PRELOAD": str(BUILD / "tests/libfaults.so")}


def wait_until(condition, seconds=120):
    deadline = time.monotonic() + seconds
    while not (result := condition()):
        assert time.monotonic() < deadline, "it never happened"
        time.sleep(0.005)
    return result


def descendants(pid):
    with contextlib.suppress(OSError):
        for children in Path(f"/proc/{pid}/task").glob("*/children"):
            for child in map(int, children.read_text().split()):
                yield child
                yield from descendants(child)


class Job:
    def __init__(self, *arguments, ranks, launch_options=(), wrapper=(), env=None):
        words = command(*arguments, ranks=ranks, wrapper=wrapper)
        self.process = subprocess.Popen([words[0], *launch_options, *words[1:]], text=True,
                                        stdin=subprocess.DEVNULL, stdout=subprocess.PIPE,
                                        stderr=subprocess.STDOUT, env=env)
        self.ranks = ranks

    def __enter__(self):
        return self

    def __exit__(self, *_):
        if self.process.poll() is None:
            for pid in [*descendants(self.process.pid), self.process.pid]:
                with contextlib.suppress(ProcessLookupError):
                    os.kill(pid, signal.SIGKILL)
            self.process.wait()

    def pid_of(self, rank):
        if not self.ranks:
            return self.process.pid
        for pid in descendants(self.process.pid):
            with contextlib.suppress(OSError):
                variables = Path(f"/proc/{pid}/environ").read_text(errors="replace").split("\0")
                if {f"PMIX_RANK={rank}", f"PMI_RANK={rank}"} & set(variables):
                    return pid
        return None

    def signal(self, rank, number):
        """Signals the rank, and returns whether it was still running."""
        with contextlib.suppress(ProcessLookupError):
            if pid := self.pid_of(rank):
                os.kill(pid, number)
                return True
        return False

    def finish(self):
        self.output = self.process.communicate(timeout=120)[0]
        return self.process.returncode

    def await_end_of_ranks(self):
        """Waits for the ranks alone: Open MPI 4's launcher may hang if one died in MPI_Init."""
        wait_until(lambda: not any(map(self.pid_of, range(self.ranks))))
        with contextlib.suppress(subprocess.TimeoutExpired):
            self.process.communicate(timeout=5)


def fail_on_a_small_disk(max_bytes, *arguments):
    """Runs mpitrace under a file size limit, expects status 1, and returns its standard error."""
    return run(*arguments, status=1, preexec_fn=lambda: resource.setrlimit(
        resource.RLIMIT_FSIZE, (max_bytes, max_bytes))).stderr
