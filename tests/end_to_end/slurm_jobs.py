"""Tests the job scripts under sbatch. This file runs inside tests/clusters/with_slurm.sh."""

import csv
import json
import os
import pty
import select
import shutil
import subprocess
from pathlib import Path

import pytest

from harness import BINARY, ROOT, SHOWPIECE, run
from jobs import wait_until
from movies import contents, expected_frames, write_scenes

SCENE = "my scenes/a scene.rt"
SMALL = ("--resolution", "320x180")
launchers = pytest.mark.parametrize("launcher", ["srun", "mpirun"])


@pytest.fixture(autouse=True)
def scene_with_spaces(in_empty_folder):
    Path(SCENE).parent.mkdir()
    # The includes are commented out, since the copy lies away from the scene's parts.
    Path(SCENE).write_text(SHOWPIECE.read_text().replace("include", "#"))


def slurm(*words, **options):
    return subprocess.run([str(word) for word in words], check=True, stdout=subprocess.PIPE,
                          text=True, **options).stdout.strip()


def submit(script, options, launcher, *arguments):
    return slurm("sbatch", "--parsable", "--output", "job.log", *options.split(),
                 ROOT / "slurm" / script, SCENE, *arguments,
                 env={**os.environ, "MPITRACE": str(BINARY), "LAUNCHER": launcher})


def state(job):
    return slurm("squeue", "--noheader", "--states", "all", "--format", "%T", "--jobs", job)


def finish(job):
    wait_until(lambda: state(job) in ("COMPLETED", "FAILED"), 300)
    assert state(job) == "COMPLETED", Path("job.log").read_text()


def assert_right_picture(*flags):
    run(SCENE, *flags, "-o", "expected.exr")
    assert Path("a scene.exr").read_bytes() == Path("expected.exr").read_bytes()


@pytest.mark.parametrize("launcher, ranks", [("srun", 64), ("mpirun", 8)])
def test_a_rank_for_each_core(launcher, ranks):
    finish(submit("per-core.sbatch", f"--nodes 4 --ntasks {ranks}", launcher, *SMALL,
                  "--timings", "t.json"))
    assert [rank["threads"] for rank in json.load(open("t.json"))["ranks"][1:]] == [1] * (ranks - 1)
    assert_right_picture(*SMALL)


@launchers
def test_a_rank_for_each_node(launcher):
    finish(submit("per-node.sbatch", "--nodes 3 --cpus-per-task 5", launcher, *SMALL,
                  "--timings", "t.json"))
    assert [rank["threads"] for rank in json.load(open("t.json"))["ranks"]] == [5, 5, 5]
    assert_right_picture(*SMALL)


@launchers
def test_a_signalled_job_requeues_itself_and_finishes(launcher):
    flags = (*SMALL, "--antialias", 16)
    job = submit("preemptible.sbatch", "--nodes 2 --ntasks 4", launcher, *flags,
                 "--checkpoint-every", 0.1, "--timings", "t.json")
    checkpoint = Path("a scene.exr.checkpoint")
    wait_until(lambda: checkpoint.exists() and checkpoint.stat().st_size > 5000)
    slurm("scancel", "--batch", "--signal", "USR1", job)
    wait_until(lambda: state(job) not in ("RUNNING", "COMPLETING"))
    assert state(job) == "PENDING", Path("job.log").read_text()
    finish(job)
    assert json.load(open("t.json"))["resumed_pixels"] > 0
    assert_right_picture(*flags)


@launchers
def test_a_movie_requeues_itself_and_finishes(launcher):
    write_scenes(range(1, 25))
    os.mkdir("out")
    job = slurm("sbatch", "--parsable", "--output", "job.log", "--nodes", 2, "--ntasks", 4,
                ROOT / "slurm/movie.sbatch", "in/f###.rt", "--antialias", 32, "-o", "out/###.png",
                "-o", "a.mp4", env={**os.environ, "MPITRACE": str(BINARY), "LAUNCHER": launcher})
    wait_until(Path("out/001.png").exists)
    slurm("scancel", "--batch", "--signal", "USR1", job)
    finish(job)
    log = Path("job.log").read_text()
    assert "in 4 teams" in log and "requeueing" in log and "finished frame" in log
    assert contents() == expected_frames(range(1, 25), "--antialias", 32)
    assert Path("a.mp4").stat().st_size > 0 and not Path("a.mp4.frames").exists()


@launchers
def test_a_study_feeds_the_report(launcher, monkeypatch):
    monkeypatch.setenv("REPEATS", "1")
    finish(submit("study.sbatch", "--nodes 2 --ntasks 3", launcher, *SMALL))
    slurm(ROOT / "scripts/study.sh", "--report", "a scene-study", "--out", "report")
    assert [row["ranks"] for row in csv.DictReader(open("report/study.csv"))] == ["1", "2", "3"]
    other = submit("study.sbatch", "--ntasks 1", launcher, *SMALL, "--samples", 2)
    wait_until(lambda: state(other) in ("COMPLETED", "FAILED"), 300)
    assert state(other) == "FAILED" and "other flags" in Path("job.log").read_text()


@launchers
def test_an_array_divides_the_frames(launcher):
    flags = (*SMALL, "--turntable", 10)
    job = submit("frames.sbatch", "--array 1-3 --ntasks 2", launcher, "3-9", *flags, "-o", "#.ppm")
    wait_until(lambda: set(state(job).split()) <= {"COMPLETED", "FAILED"}, 300)
    assert state(job).split() == ["COMPLETED"] * 3, Path("job.log").read_text()
    assert sorted(map(str, Path().glob("*.ppm"))) == [f"{frame}.ppm" for frame in range(3, 10)]
    run(SCENE, *flags, "--frames", 6, "-o", "expected#.ppm")
    assert Path("6.ppm").read_bytes() == Path("expected6.ppm").read_bytes()


@launchers
@pytest.mark.parametrize("script, options, arguments, pictures", [
    ("preemptible.sbatch", "", ["-o", "1.exr"], 1),
    ("frames.sbatch", "--array 1-2", ["1-2", "--turntable", 4, "-o", "#.exr"], 2)])
def test_a_preempted_job_is_requeued_and_finishes(launcher, script, options, arguments, pictures):
    flags = (*SMALL, "--antialias", 12)
    job = submit(script, f"--nodes 2 --ntasks 2 {options}", launcher, *arguments, *flags,
                 "--checkpoint-every", 0.1)
    wait_until(lambda: sum(path.stat().st_size > 5000
                           for path in Path().glob("*.checkpoint")) == pictures)
    slurm("srun", "--partition", "urgent", "--nodes", 4, "--exclusive", "true", timeout=120)
    wait_until(lambda: set(state(job).split()) <= {"COMPLETED", "FAILED"}, 300)
    log = Path("job.log").read_text()
    assert state(job).split() == ["COMPLETED"] * pictures, log
    assert "resuming from" in log
    run(SCENE, *flags, *(["--turntable", 4, "--frames", 1] if pictures > 1 else []),
        "-o", "expected#.exr")
    assert next(Path().glob("expected*")).read_bytes() == Path("1.exr").read_bytes()
    assert len(list(Path().glob("?.exr"))) == pictures and not list(Path().glob(".*"))


@pytest.mark.parametrize("script, options, frames", [
    ("per-core", "", []), ("per-node", "--nodes 1 -c 1", []), ("preemptible", "", []),
    ("frames", "--array 0-1", ["1-2", "--turntable", 2]), ("study", "", []), ("movie", "", [])])
def test_a_script_finds_the_program_beside_it(script, options, frames):
    checkout = Path("slurm/my checkout")
    shutil.copytree(ROOT / "slurm", checkout / "slurm")
    (checkout / "build").mkdir()
    (checkout / "build/mpitrace").symlink_to(BINARY)
    scene = shutil.copy(SCENE, Path("slurm/a.rt").resolve())
    job = slurm("sbatch", "--parsable", "--output", "job.log", "--ntasks", 1, *options.split(),
                checkout / f"slurm/{script}.sbatch", scene, *frames, "--resolution", "8x8",
                env={**os.environ, "MPITRACE": "", "REPEATS": "1"})
    wait_until(lambda: set(state(job).split()) <= {"COMPLETED", "FAILED"})
    assert set(state(job).split()) == {"COMPLETED"}, Path("job.log").read_text()
    assert list(Path().rglob("*.exr"))


def type_in_srun_shell(options, commands):
    keyboard, terminal = pty.openpty()
    shell = subprocess.Popen(["srun", *options.split(), "--pty", "bash", "--norc"], stdin=terminal,
                             stdout=terminal, stderr=terminal, env={**os.environ, "PS1": "ready"})
    # srun discards what is typed before the prompt.
    screen = b""
    while b"ready" not in screen:
        assert select.select([keyboard], [], [], 60)[0], screen
        screen += os.read(keyboard, 4096)
    os.write(keyboard, (" && ".join(commands) + "; exit\n").encode())
    assert shell.wait(60) == 0, os.read(keyboard, 65536).decode()


@pytest.mark.parametrize("options", ["--mpi none", "--mpi pmi2", "--mpi pmix", "--mpi pmix -n 3"])
def test_runs_with_and_without_a_launcher_work_in_an_srun_shell(options):
    render = f"'{BINARY}' '{SCENE}' --resolution 8x8 -q --timings"
    type_in_srun_shell(options, [
        "export SLURM_OVERLAP=1", f"{render} 1.json", f"{render} 2.json",
        f"srun --mpi pmix {render} 3.json", f"mpirun -n 2 {render} 4.json"])
    assert [len(json.load(open(f"{number}.json"))["ranks"]) for number in (1, 2, 3, 4)] == [
        1, 1, 3 if "-n 3" in options else 1, 2]


def test_a_study_does_not_wait_for_the_srun_shell_that_starts_it():
    type_in_srun_shell("--nodes 2 --ntasks 2", [
        f"'{ROOT}/scripts/study.sh' '{SCENE}' --program '{BINARY}' --resolution 8x8 --ranks 2 "
        "--repeats 1 --launcher 'srun --mpi pmix' --out study > study.log"])
    assert [row["ranks"] for row in csv.DictReader(open("study/study.csv"))][-1] == "2"


@pytest.mark.parametrize("kind", ["none", "pmi2"])
def test_tasks_that_mpi_cannot_join_suggest_pmix(kind):
    printed = slurm("srun", "--mpi", kind, "--ntasks", 2, BINARY, SCENE, "--resolution", "8x8")
    assert printed.count("--mpi=pmix") == 2
