"""Several jobs in one folder: output locks, leases and file permissions."""

import fcntl
import os
import signal
import stat
import struct
from pathlib import Path

import pytest

from harness import SCENES, SHOWPIECE, files_here, run, write
from jobs import Job, inject, wait_until

ROOM = (SCENES / "room.rt", "--resolution", "16x9")
# This render lasts until it is stopped, and never saves a checkpoint.
ENDLESS = (SHOWPIECE, "--resolution", "160x90", "--samples", 16, "--turntable", 9999,
           "--threads", 1, "--frames", "1-5000", "-o", "f##.ppm", "--checkpoint-every", "off")


@pytest.mark.parametrize("locks", ["shared", "local"])
def test_a_second_job_is_locked_out_of_an_animations_frames(locks):
    env = inject(locks=locks)
    os.symlink("f02.ppm", "link.ppm")
    with Job(*ENDLESS, ranks=0, env=env) as job:
        wait_until(Path("f02.ppm").exists)
        finished = Path("f02.ppm").read_bytes()
        others = [Job(*ROOM, *flags.split(), ranks=0, env=env) for flags in [
            "--turntable 2 -o f##.ppm", "--turntable 9 --frames 2 -o f0#.ppm --restart",
            "-o link.ppm", "--turntable 9999 --frames 5000-5001 -o ./f#.ppm"]]
        for other in others:
            assert other.finish() == 2
            assert f"another job is writing it (process {job.process.pid} on" in other.output
        run(*ROOM, "--turntable", 9999, "--frames", "5001-5002", "-o", "f##.ppm", env=env)
        assert job.process.poll() is None
    assert Path("f02.ppm").read_bytes() == finished and not Path("f5000.ppm").exists()


def test_a_job_suspended_past_its_lease_does_no_harm():
    env = inject(locks="local")
    slow = (SHOWPIECE, "--resolution", "480x270", "--antialias", 6, "--threads", 1)
    with Job(*slow, "-o", "a.ppm", "--checkpoint-every", 0, ranks=0, env=env) as job:
        wait_until(Path("a.ppm.checkpoint").exists)
        job.signal(0, signal.SIGSTOP)
        lock, = Path().glob(".*.lock")
        os.utime(lock, (0, 0))
        run(*ROOM, "-o", "a.ppm", "--restart", env=env)
        job.signal(0, signal.SIGCONT)
        assert job.finish() == 1 and "another job has taken it over" in job.output
    run(*ROOM, "-o", "expected.ppm")
    assert files_here() == ["a.ppm", "expected.ppm"]
    assert Path("a.ppm").read_bytes() == Path("expected.ppm").read_bytes()


@pytest.mark.parametrize("lease_from", [0, 2 ** 33], ids=["run out", "from a wrong clock"])
def test_what_a_killed_job_left_on_another_node_is_cleared(lease_from):
    for name, text in [(".mpitrace.far-1-2.lock", "process 1 on far\0a.ppm\0"),
                       (".a.ppm.0.far-1-2.part", ""), (".a.ppm.part", ""),
                       (".mpitrace.far-3-4.lock", "process 3 on far\0b.ppm\0")]:
        os.utime(write(name, text), (lease_from, lease_from))
    run(*ROOM, "-o", "a.ppm")
    assert files_here() == [".mpitrace.far-3-4.lock", "a.ppm"]


def test_a_running_job_of_the_first_release_is_left_alone():
    with open(".room.ppm.part", "w") as part:
        fcntl.flock(part, fcntl.LOCK_EX)
        assert "another job" in run(*ROOM, status=2).stderr
    assert files_here() == [".room.ppm.part"]


def acl(project_group):
    """Returns an ACL as Linux stores it: owner, group, a second group, mask and others."""
    # Each entry is a tag, permission bits and a group id.
    entries = [(1, 6, -1), (4, 4, -1), (8, 6, project_group), (16, 6, -1), (32, 0, -1)]
    return struct.pack("<I", 2) + b"".join(struct.pack("<HHi", *entry) for entry in entries)


def test_new_files_take_the_folders_default_acl():
    os.setxattr(".", "system.posix_acl_default", acl(1234))
    flags = ("-o", "a.exr", "--timings", "t.json")
    run(SHOWPIECE, *flags, "--time-limit", 0, status=75, umask=0o077)
    assert os.getxattr("a.exr.checkpoint", "system.posix_acl_access") == acl(1234)
    run(*ROOM, *flags, "--restart", umask=0o077)
    for name in ("a.exr", "t.json"):
        assert os.getxattr(name, "system.posix_acl_access") == acl(1234)


def test_a_replaced_file_keeps_its_permissions():
    run(*ROOM, umask=0o027)
    assert stat.S_IMODE(os.stat("room.ppm").st_mode) == 0o640
    os.chmod("room.ppm", 0o606)
    os.setxattr("room.exr", "system.posix_acl_access", acl(4321))
    run(*ROOM, umask=0o077)
    assert stat.S_IMODE(os.stat("room.ppm").st_mode) == 0o606
    assert os.getxattr("room.exr", "system.posix_acl_access") == acl(4321)


@pytest.mark.parametrize("frame, status", [(1, 2), (3, 1)])
def test_running_out_of_inodes_is_bad_usage_only_at_the_start(frame, status):
    done = run(*ROOM, "--turntable", 4, "-o", "f#.ppm", status=status, env=inject(inodes=frame))
    assert f"cannot write f{frame}.ppm: No space left" in done.stderr
    assert files_here() == [f"f{number}.ppm" for number in range(1, frame)]
