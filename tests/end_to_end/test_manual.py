"""Runs the manual's commands against an installed mpitrace, on small stand-ins for users' files."""

import gzip
import os
import re
import shutil
import subprocess
from pathlib import Path

import MDAnalysis
import numpy
import pytest

from gltf_files import Gltf
from harness import MPIRUN, ROOT, SCENES, run, write
from movies import scene_text
from particles import dump_frame, lattice

PAGES = sorted([ROOT / "README.md", *(ROOT / "docs").rglob("*.md")])
# These install packages, build, or take many minutes.
TOO_SLOW = re.compile(
    r"(cmake|micromamba|module|scripts/(run|test|benchmark)\.sh)\b|.* --simulate ")
# The manual names these flags of CMake, the launchers, oiiotool, UCX and the benchmark.
OTHER_PROGRAMS_FLAGS = set("""--build --install --parallel --prefix --mca --with-ft --mem --mpi
    --pty --ch --colorconvert --enable-mt --only --tachyon --vmd""".split())

# Each of these stands before the real program on PATH, and shrinks the job.
WRAPPERS = {
    "mpitrace": r'''
        words=()
        while (($#)); do
          case $1 in
            --resolution) shift ;;
            --turntable) words+=("$1" 3) && shift ;;
            *) words+=("$1") ;;
          esac
          shift
        done
        exec "$PREFIX/bin/mpitrace" "${words[@]}" --resolution 32x18''',
    "mpirun": '[[ $1 != -n ]] || set -- -n $(($2 > 2 ? 2 : $2)) "${@:3}"; exec "$MPIRUN" "$@"',
    "mpitrace-study": 'exec "$PREFIX/bin/mpitrace-study" --program "$MPITRACE" --repeats 1 "$@"',
    "lmp": 'exec "$LMP" -var cells 6 "$@"',
    # slurm_jobs.py tests the scripts under a real SLURM.
    "sbatch": '''
        while [[ $1 == -* ]]; do shift 2; done
        export SLURM_JOB_ID=1 SLURM_NTASKS=2 SLURM_JOB_NUM_NODES=1 SLURM_JOB_CPUS_PER_NODE=2
        REPEATS=1 exec bash "$@"''',
    "srun": 'while [[ $1 == -* ]]; do shift; done; unset "${!SLURM_@}"; exec mpirun -n 2 "$@"',
}

DAT = """Begin_Scene Resolution 32 18
Camera Zoom 1 Aspectratio 1 Antialiasing 0 Raydepth 4 Center 0 0 -3 Viewdir 0 0 1 Updir 0 1 0
End_Camera
Directional_Light Direction 0 -1 1 Color 1 1 1
Sphere Center 0 0 0 Rad 1 Texture Ambient 0.1 Diffuse 0.9 Specular 0 Opacity 1 Color 1 0 0 TexFunc 0
End_Scene
"""


def blocks_of(page, language):
    return re.findall(rf"^```{language}\n(.*?)^```", page.read_text(), re.M | re.S)


def commands_of(page):
    lines = "".join(blocks_of(page, "sh")).replace("\\\n", "").splitlines()
    return [line for line in lines if not TOO_SLOW.match(line)]


@pytest.fixture(scope="module")
def environment(prefix, tmp_path_factory):
    wrappers = tmp_path_factory.mktemp("wrappers")
    for name, script in WRAPPERS.items():
        Path(write(wrappers / name, f"#!/usr/bin/env bash\n{script}\n")).chmod(0o755)
    return {**os.environ, "PATH": f"{wrappers}:{os.environ['PATH']}", "PREFIX": prefix,
            "MPIRUN": shutil.which(MPIRUN), "LMP": shutil.which("lmp"),
            "MPITRACE": wrappers / "mpitrace", "MPITRACE_DATA": prefix / "share/mpitrace"}


@pytest.fixture(scope="module")
def users_files(tmp_path_factory):
    folder = tmp_path_factory.mktemp("files")
    for name in "scenes", "slurm", "scripts/gallery":
        shutil.copytree(ROOT / name, folder / name)
    for name in "frames", "out":
        (folder / name).mkdir()
    write(folder / "scene.rt", scene_text(1))
    for name in "scene", "figure", "frames/f0000", "frames/f0100", "frames/f0101":
        write(folder / f"{name}.dat", DAT)
    (folder / "scene.dat.gz").write_bytes(gzip.compress(DAT.encode()))
    shutil.copy(ROOT / "tests/released/0.1.0/a.exr.checkpoint", folder / "figure.exr.checkpoint")

    write(folder / "model.obj", "v 0 0 0\nv 1 0 0\nv 0 1 0\nf 1 2 3\n")
    write(folder / "part.stl", "solid\nfacet normal 0 -1 0\nouter loop\nvertex 0 0 0\n"
          "vertex 1 0 0\nvertex 0 0 1\nendloop\nendfacet\nendsolid\n")
    Gltf().part().write(str(folder / "model.glb"))

    frames = [dump_frame(5 * lattice(4, step), step, c_pe=numpy.linspace(-7, -4, 64))
              for step in range(2)]
    write(folder / "dump.lammpstrj", "".join(frames))
    write(folder / "huge.dump", frames[0])
    columns = "id type_symbol label_comp_id label_asym_id Cartn_x Cartn_y Cartn_z".split()
    write(folder / "4hhb.cif", "data_a\nloop_\n" + "".join(f"_atom_site.{c}\n" for c in columns)
          + "1 C VAL A 0 0 0\n2 N VAL B 2 0 0\n3 O HOH C 4 0 0\n")
    write(folder / "system.gro", "title\n2\n    1ALA     CA    1   0.100   0.100   0.100\n"
          "    2SOL     OW    2   0.400   0.100   0.100\n   1.0   1.0   1.0\n")
    MDAnalysis.Universe(str(folder / "system.gro")).atoms.write(str(folder / "run.xtc"))
    return folder


def run_as_typed(commands, environment):
    for command in commands:
        done = subprocess.run(["bash", "-c", command], env=environment, text=True, timeout=300,
                              stdin=subprocess.DEVNULL, capture_output=True)
        assert done.returncode == 0 and "warning:" not in done.stderr, (
            f"{command}\n{done.stdout}{done.stderr}")


@pytest.mark.parametrize("page", filter(commands_of, PAGES), ids=lambda page: page.stem)
def test_a_pages_commands_succeed_in_their_order(page, environment, users_files):
    shutil.copytree(users_files, ".", dirs_exist_ok=True)
    run_as_typed(commands_of(page), environment)


def test_the_man_pages_examples_succeed(environment, users_files):
    shutil.copytree(users_files, ".", dirs_exist_ok=True)
    text = subprocess.run(["man", "mpitrace"], check=True, stdout=subprocess.PIPE, text=True,
                          env={**os.environ, "MANPATH": environment["PREFIX"] / "share/man",
                               "MANWIDTH": "200"}).stdout
    examples = re.findall(r"^ +\$ (.*)", text, re.M)
    assert examples
    run_as_typed(examples, environment)


@pytest.mark.parametrize("page, language, name", [
    ("rt.md", "rt", "a.rt"), ("sff.md", "sff", "a.sff"), ("contest.md", "c", "a.h")])
def test_the_sample_scenes_are_clean(page, language, name):
    [scene] = blocks_of(ROOT / "docs" / page, language)
    run(write(name, scene), "--check", "--strict")


def test_the_readme_shows_the_report_that_a_run_prints():
    def wording(text):
        lines = text[text.index("wrote"):].splitlines()
        # A row of the table names its machine, and any phase may be the longest.
        return [re.sub(r"[\d.]+|the \w+ phase", "N", line).split() for line in lines
                if not re.match(r" *\d+ ", line)]

    [shown] = blocks_of(ROOT / "README.md", "text")
    printed = run(SCENES / "showpiece.rt", "--resolution", "96x54", ranks=2).stdout
    assert wording(shown) == wording(printed)


def test_every_choice_that_help_offers_is_taken():
    offers = re.findall(r"(--[a-z-]+) ([a-z0-9]+(?:\|[a-z0-9]+)+)\s", run("--help").stdout)
    assert len(offers) > 20
    write("a.rt", scene_text(1))
    for flag, choices in offers:
        # These two depend on the file and the processor.
        for choice in choices.split("|") if flag not in ("--format", "--isa") else []:
            run("a.rt", flag, choice, "--check")


def test_the_manual_has_every_flag_and_no_other(prefix):
    def flags(text):
        return set(re.findall(r"(?<![\w-])--[a-z][a-z-]+", text))

    ours = flags(run("--help").stdout)
    study = flags(subprocess.check_output([prefix / "bin/mpitrace-study", "--help"], text=True))
    manual = flags("".join(page.read_text() for page in PAGES))
    man_page = flags((prefix / "share/man/man1/mpitrace.1").read_text().replace("\\", ""))
    assert ours <= manual and manual | man_page <= ours | study | OTHER_PROGRAMS_FLAGS


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.stem)
def test_its_links_lead_somewhere(page):
    for path, anchor in re.findall(r"\]\((?!https:)([^)#]*)#?([^)]*)\)", page.read_text()):
        target = page.parent / path if path else page
        assert target.exists(), path
        if anchor:
            headings = re.findall(r"^#+ (.*)", target.read_text().lower(), re.M)
            assert anchor in [re.sub(r"[^\w -]", "", each).replace(" ", "-") for each in headings]
