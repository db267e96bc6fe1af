"""The files that cmake --install copies work from any folder."""

import subprocess
from pathlib import Path

import pytest
from PIL import Image

from harness import MPIRUN, ROOT, read_levels, run


def output_of(*words):
    return subprocess.run([str(word) for word in words], check=True, stdout=subprocess.PIPE,
                          text=True, timeout=300).stdout


def test_it_renders_its_scenes_under_mpirun(prefix):
    output_of(MPIRUN, "-n", 2, prefix / "bin/mpitrace", prefix / "share/mpitrace/scenes/studio.rt",
              "--resolution", "32x18")
    assert read_levels("studio.ppm").std() > 10


def test_its_module_finds_the_program_the_launcher_the_scenes_and_the_man_page(prefix):
    script = """set -e
        source /usr/share/modules/init/bash
        module use "$1"
        module load "$2"
        mpirun -n 2 mpitrace "$MPITRACE_DATA/scenes/room.rt" --resolution 32x18
        man -w mpitrace-study >/dev/null
        man -w mpitrace
        module unload mpitrace
        [[ $PATH != *"$3"* && -z ${MPITRACE_DATA:-} ]]"""
    module = run("--version").stdout.strip().replace(" ", "/")
    report = output_of("env", "PATH=/usr/bin:/bin", "bash", "-c", script, "-",
                       prefix / "share/modulefiles", module, prefix)
    assert "on 2 ranks" in report and report.endswith(f"{prefix}/share/man/man1/mpitrace.1\n")


def test_the_link_stands_in_for_tachyon_from_a_folder_of_its_own(prefix, monkeypatch):
    assert [path.relative_to(prefix) for path in prefix.rglob("tachyon")] == [
        Path("libexec/mpitrace/tachyon")]
    monkeypatch.setenv("PATH", str(prefix / "libexec/mpitrace"), prepend=":")
    report = output_of("tachyon", ROOT / "tests/released/0.1.0/scene.dat", "-o", "picture")
    assert "on 1 rank" in report and Image.open("picture").format == "TGA"


def test_the_manual_finds_the_scenes(prefix):
    assert (prefix / "share/doc/mpitrace/docs/../scenes/room.rt").is_file()


def test_it_runs_a_study(prefix):
    output_of(prefix / "bin/mpitrace-study", prefix / "share/mpitrace/scenes/room.rt",
              "--resolution", "32x18", "--ranks", "1,2", "--repeats", 1,
              "--launcher", f"{MPIRUN} --bind-to none")
    assert len(Path("room-study/study.csv").read_text().splitlines()) == 3


@pytest.mark.parametrize("previous, word, expected", [
    ("a.rt", "--res", ["--resolution", "--resume", "--restart"]),
    ("--schedule", "", ["dynamic", "cyclic", "static"]),
    ("--output", "", []),
])
def test_completion(prefix, previous, word, expected):
    script = 'source "$1"; _mpitrace "${@:2}"; echo "${COMPREPLY[@]}"'
    offered = output_of("bash", "-c", script, "-",
                        prefix / "share/bash-completion/completions/mpitrace",
                        prefix / "bin/mpitrace", word, previous)
    assert offered.split() == expected
