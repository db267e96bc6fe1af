"""Runs the built program as a user does, and reads its files with OpenImageIO."""

import json
import os
import shutil
import subprocess
from pathlib import Path

import numpy
import OpenImageIO
import pytest

ROOT = Path(__file__).resolve().parents[2]
SCENES = ROOT / "scenes"
SHOWPIECE = SCENES / "showpiece.rt"
BUILD = Path(os.environ.get("MPITRACE_BUILD", ROOT / "build")).resolve()
BINARY = BUILD / "mpitrace"
MPIRUN = os.environ.get("MPITRACE_MPIRUN", "mpirun")
CORPUS = Path(os.environ.get("MPITRACE_CORPUS", "no-corpus")).resolve()

needs_corpus = pytest.mark.skipif(not CORPUS.is_dir(), reason="MPITRACE_CORPUS names no folder")

# The scripts under test must find the same launcher on PATH.
os.environ["PATH"] = f"{Path(shutil.which(MPIRUN)).parent}:{os.environ['PATH']}"
os.environ.update(
    OMPI_ALLOW_RUN_AS_ROOT="1",
    OMPI_ALLOW_RUN_AS_ROOT_CONFIRM="1",
    OMPI_MCA_rmaps_base_oversubscribe="1",
    OMPI_MCA_orte_execute_quiet="1",
    OMPI_MCA_odls_base_sigkill_timeout="0",
    PRTE_MCA_rmaps_default_mapping_policy=":oversubscribe",
)


def command(*arguments, ranks=0, wrapper=()):
    launcher = [MPIRUN, "-n", ranks] if ranks else []
    return [str(word) for word in [*launcher, *wrapper, BINARY, *arguments]]


def run(*arguments, ranks=0, status=0, **options):
    """Runs mpitrace, under mpirun if `ranks` is given, and asserts `status` unless it is None."""
    done = subprocess.run(command(*arguments, ranks=ranks), capture_output=True, text=True,
                          errors="replace", timeout=300, stdin=subprocess.DEVNULL, **options)
    assert status is None or done.returncode == status, done.stdout + done.stderr
    return done


def exact_bytes(*arguments, ranks=0):
    """Renders to an EXR file of 32-bit floats, and returns its bytes."""
    run(*arguments, "-o", "exact.exr", "--exr-type", "float", ranks=ranks)
    return Path("exact.exr").read_bytes()


def timings(*arguments, ranks=0):
    run(*arguments, "--timings", "timings.json", ranks=ranks)
    return json.loads(Path("timings.json").read_text())


def read_image(path):
    """Returns an array indexed by row, column and channel. Integer formats are scaled to [0, 1]."""
    source = OpenImageIO.ImageInput.open(str(path))
    assert source, OpenImageIO.geterror()
    pixels = source.read_image("float")
    assert pixels is not None, source.geterror()
    return pixels


def read_levels(path):
    """Returns the red, green and blue channels as levels from 0 to 255."""
    return numpy.rint(read_image(path)[..., :3] * 255)


def write_image(path, levels, **attributes):
    """Writes an array of 8-bit or 16-bit levels, indexed as read_image()'s is."""
    height, width, channels = levels.shape
    spec = OpenImageIO.ImageSpec(width, height, channels, str(levels.dtype))
    for name, value in attributes.items():
        spec.attribute(name, value)
    sink = OpenImageIO.ImageOutput.create(str(path))
    assert sink.open(str(path), spec) and sink.write_image(levels) and sink.close(), sink.geterror()


def parse_ap(text):
    width, height, *values = map(int, text.split())
    return numpy.array(values).reshape(height, width, 3)


def fraction_within(levels, expected, tolerance):
    """Returns the fraction of pixels whose channels are all within `tolerance` of `expected`."""
    return (abs(levels - expected).max(axis=2) <= tolerance).mean()


def write(name, text):
    Path(name).write_text(text)
    return name


def files_here():
    return sorted(os.listdir())
