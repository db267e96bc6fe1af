"""--pack, and pictures of packed files."""

import gzip
import shlex
import signal
from pathlib import Path

import numpy
import pytest

from harness import ROOT, files_here, read_image, run, timings, write
from jobs import Job, fail_on_a_small_disk, inject, wait_until
from particles import (SIDE, SMALL, dump_frame, foam, lattice, melting, pixels, positions_in,
                       read_packed, write_ply)

STAGE = ("A 0.4 255,255,255\nC 70,55,-50 -5,-4,3 50\nL 0,90,-30 0.7\nset samples 2\n"
         "set ao-samples 4\nR 128 72\npl 0,-2,0 0,1,0 200,200,200 reflect=0.5\n")


def foam_dump(side=48):
    points = foam(side)
    return dump_frame(points, c_pe=numpy.round(numpy.sin(points[:, 0] / 5), 3))


def packed_bytes(*arguments, ranks=0):
    run(*arguments, "--pack", "packed.bricks", ranks=ranks)
    return Path("packed.bricks").read_bytes()


@pytest.mark.parametrize("name", ["a.dump", "a.dump.gz", "a.ply", "bare.xyz"])
def test_the_bytes_depend_on_neither_ranks_nor_memory(name):
    points = numpy.vstack([foam(60), lattice(30, jitter=0), [[5, 5, 5]] * 3000, [[1e6, 0, 0]]])
    text = dump_frame(lattice(15)) + dump_frame(points) + dump_frame(lattice(15))
    write("a.dump", text)
    Path("a.dump.gz").write_bytes(gzip.compress(text.encode(), 1))
    write_ply("a.ply", points, heat=numpy.arange(len(points), dtype="f4"))
    numpy.savetxt("bare.xyz", points, "%.4f", header="x y z")
    flags = (name, "--keep", "all", *(("--frame", 2) if "dump" in name else ()))
    alone = packed_bytes(*flags, "--threads", 1)
    found = positions_in(read_packed("packed.bricks")[1])
    assert numpy.allclose(numpy.sort(found, axis=0), numpy.sort(points, axis=0), atol=1e-4)
    assert packed_bytes(*flags, "--memory", "1M") == alone
    assert packed_bytes(*flags, ranks=3) == alone
    assert packed_bytes(*flags, "--memory", "2M", ranks=7) == alone
    assert [each for each in files_here() if each.startswith(".") or "bricks" in each] == [
        "packed.bricks"]


@pytest.mark.parametrize("looks", [
    (),
    ("--colour-by", "c_pe", "--select", "c_pe>0.3 and y<30", "--radius", "1:0.4,2:0.7", "--cell"),
    ("--select", "x>10", "--ortho", "--view", "0,0", "--radius", 0.9, "--isa", "scalar")])
def test_packed_and_unpacked_give_the_same_bits(looks):
    write("a.dump", foam_dump())
    run("a.dump", "--keep", "c_pe", "--pack", "a.bricks", ranks=2)
    expected = pixels("a.dump", *looks, *SIDE)
    assert pixels("a.bricks", *looks, *SIDE) == expected
    assert pixels("a.bricks", *looks, *SIDE, "--memory", "300K", "--threads", 2) == expected
    assert pixels("a.bricks", *looks, *SIDE, "--memory", "1M", "--schedule", "cyclic",
                  ranks=3) == expected


def test_a_later_frame_keeps_the_first_frames_looks():
    write("a.dump", "".join(melting(3)))
    looks = ("--frame", 3, "--colour-by", "c_pe", "--select", "z<3")
    run("a.dump", *looks, "--pack", "a.bricks")
    for flags in looks, looks[:4]:
        assert pixels("a.bricks", *flags, *SMALL) == pixels("a.dump", *flags, *SMALL)
    assert "only frame 3" in run("a.bricks", "--frame", 1, status=2).stderr
    assert "--keep" in run("a.bricks", "--colour-by", "id", status=2).stderr


def test_mirrors_glass_shadows_and_instances_cross_all_bricks():
    write("a.dump", foam_dump(36))
    run("a.dump", "--pack", "a.bricks")
    for name in "dump", "bricks":
        write(f"{name}.rt", STAGE + f"particles a.{name} reflect=0.4\n"
              f"particles a.{name} 0,0,0.01 reflect=0.4 checks=0,0,0\n"
              f"particles a.{name} 38,0,0 0,30,0 0.5 select=type==1 transmit=0.6 shadow=0.3\n")
    expected = pixels("dump.rt")
    assert pixels("bricks.rt", "--memory", "400K", "--threads", 1) == expected
    assert pixels("bricks.rt", "--memory", "2M", ranks=3) == expected


def test_the_timings_say_what_was_read_built_and_evicted():
    run(write_ply("a.ply", lattice(100)), "--pack", "a.bricks")
    bricks = read_packed("a.bricks")[0]["bricks"]
    flags = ("a.bricks", *SIDE, "--radius", 0.9, "--threads", 1)
    whole = timings(*flags)["bricks"]
    assert 0 < whole["read"] == whole["built"] < 0.6 * bricks and whole["evicted"] == 0
    assert whole["read_bytes"] < 0.6 * Path("a.bricks").stat().st_size
    report = timings(*flags, "--memory", f"{whole['built_bytes'] // 4}B", ranks=2)
    assert report["bricks"]["evicted"] > 0.7 * whole["built"]
    assert sum(rank["bricks"]["built"] for rank in report["ranks"]) == report["bricks"]["built"]
    assert "at least --memory 1M" in run(*flags, "--memory", "10K", status=2).stderr


def test_a_source_beyond_the_budget_is_refused_with_a_command_that_works():
    write_ply("it's big.ply", lattice(40))
    message = run("it's big.ply", "--memory", "1M", "--select", "x<9", ranks=2, status=2).stderr
    suggested = shlex.split(message.split("render that: mpitrace ")[1].splitlines()[0])
    assert suggested == ["it's big.ply", "--select", "x<9", "--pack", "it's big.bricks"]
    run(*suggested, "--memory", "1M")
    run("it's big.bricks", "--memory", "1M", *SMALL)


def test_damage_is_an_error_and_leaves_no_picture():
    run(write_ply("a.ply", lattice(14)), "--pack", "a.bricks")
    data = Path("a.bricks").read_bytes()
    table = data.index(b"}}\n") + 3
    for offset in 3, 16, 21, 25, 200, table, table + 9, table + 20, len(data) // 2, len(data) - 1:
        Path("b.bricks").write_bytes(data[:offset] + bytes([data[offset] ^ 4]) + data[offset + 1:])
        done = run("b.bricks", *SMALL, "--radius", 0.2, "-o", "b.png", ranks=2 * (offset > table),
                   status=2)
        assert "b.bricks" in done.stderr and not Path("b.png").exists()
        run("b.bricks", "--check", status=2)
    Path("b.bricks").write_bytes(data[:-1])
    assert "damaged" in run("b.bricks", "--check", status=2).stderr


def test_a_packed_file_is_known_by_its_header():
    run(write_ply("a.ply", lattice(14)), "--pack", "a.bricks")
    run("a.bricks", *SMALL, "-o", "a.png")
    Path("a.bricks").write_bytes(Path("a.bricks").read_bytes()[:-4] + b"junk")
    assert "skipping" in run("a.bricks", *SMALL, "-o", "a.png", "--resume").stdout
    run(write_ply("a.ply", lattice(14, 2)), "--pack", "a.bricks")
    assert "skipping" not in run("a.bricks", *SMALL, "-o", "a.png", "--resume").stdout


def test_turntables_and_checkpoints_work_as_ever():
    run(write("a.dump", foam_dump(30)), "--pack", "a.bricks")
    flags = ("--turntable", 3, "--resolution", "320x180")
    run("a.dump", *flags, "-o", "a#.ppm")
    packed = ("a.bricks", *flags, "-o", "b#.ppm", "--memory", "1M")
    run(*packed, "--time-limit", 0, ranks=2, status=75)
    assert timings(*packed, "--resume", "--team-size", 1, ranks=3)["resumed_pixels"] > 0
    for frame in "123":
        assert Path(f"a{frame}.ppm").read_bytes() == Path(f"b{frame}.ppm").read_bytes()


def test_a_frozen_ranks_blocks_go_to_others():
    run(write("a.dump", foam_dump(30)), "--pack", "a.bricks")
    flags = ("--resolution", "480x270", "--samples", 64, "--zoom", 2)
    run("a.dump", *flags, "-o", "a.ppm")
    with Job("a.bricks", *flags, "-o", "b.ppm", "--schedule", "cyclic", "--worker-timeout", 2,
             "--checkpoint-every", 0.02, ranks=3) as job:
        wait_until(Path("b.ppm.checkpoint").exists)
        assert job.signal(2, signal.SIGSTOP)
        assert job.finish() == 0
    assert "rank 2 " in job.output
    assert Path("a.ppm").read_bytes() == Path("b.ppm").read_bytes()


@pytest.mark.parametrize("ranks", [0, 3])
def test_a_failed_packing_leaves_the_older_file(ranks):
    lines = foam_dump().splitlines(keepends=True)
    write("a.dump", "".join(lines))
    write("bad.dump", "".join(lines[:30000] + ["1 1 2 3\n"] + lines[30001:]))
    write("a.bricks", "older")
    done = run("bad.dump", "--pack", "a.bricks", ranks=ranks, status=2)
    assert done.stderr.count("line 30001: expected a particle's 6 columns, but there are 4") == 1
    job, max_bytes = ("a.dump", "--pack", "a.bricks"), 200_000
    assert "cannot write" in (
        run(*job, ranks=ranks, status=1, env=inject(file_bytes=max_bytes)).stderr if ranks
        else fail_on_a_small_disk(max_bytes, *job))
    run("a.dump", "--pack", "a.dump", ranks=ranks, status=2)
    assert files_here() == ["a.bricks", "a.dump", "bad.dump"]
    assert Path("a.bricks").read_text() == "older"


def test_a_long_path_is_packed_on_several_ranks():
    folder = Path("a" * 200)
    folder.mkdir()
    run(write("a.dump", dump_frame(lattice(4))), "--pack", folder / "a.bricks", ranks=2)
    assert (folder / "a.bricks").read_bytes() == packed_bytes("a.dump")


def test_packing_warns_of_a_last_frame_that_is_cut_short():
    job = (write("a.dump", "".join(melting(3))[:-200]), "--frame", "last", "--pack", "a.bricks")
    run(*job, "--strict", status=2)
    assert "frame 3 of a.dump is cut short" in run(*job, ranks=2).stderr


def test_the_file_of_format_1_opens_whole():
    path = ROOT / "tests/released/0.2.0/ions.bricks"
    # It is the second frame of a cube of 3 by 3 by 3 ions, 2 apart, in which vx counts quarters.
    write("a.rt", "R 3 3\nset handedness right\nA 1 255,255,255\nC 2.5,2,9 0,0,-1 60 ortho=6\n"
          f'particles "{path}" radius=0.5 select="vx>=4.75 or id==1"\n')
    run("a.rt", "--aov", "depth", "-o", "a.exr")
    picture = read_image("a.exr")
    assert numpy.allclose(picture[::-1, :, 3].ravel(), [8.5] + [4.5] * 8)
    sodium, chlorine = [171, 92, 242], [31, 240, 31]
    assert numpy.allclose(255 * picture[::-1, :, :3].reshape(9, 3),
                          [sodium, chlorine] * 4 + [sodium], atol=0.2)
