"""Particle files give the atoms that ASE and MDAnalysis find, and the picture of those atoms."""

import gzip
import io
import subprocess
from collections import namedtuple
from pathlib import Path

import ase.io
import MDAnalysis
import numpy
import pytest
from ase.data.colors import jmol_colors
from MDAnalysis.topology.guessers import guess_atom_element

from harness import CORPUS, fraction_within, needs_corpus, read_levels, run, write
from particles import atoms_of, dump_frame, lattice, positions_in, write_ply

FOLDER = CORPUS / "particles"
Atoms = namedtuple("Atoms", "positions elements cell", defaults=(None, None))
pytestmark = pytest.mark.filterwarnings("ignore")


def by_ase(path, **options):
    return [Atoms(atoms.positions, atoms.get_chemical_symbols(), atoms.cell[:])
            for atoms in ase.io.read(path, ":", **options)]


def dump_by_ase(path):
    frames = []
    for text in Path(path).read_text().split("ITEM: TIMESTEP\n")[1:]:
        # ASE needs types, and knows no ITEM: TIME.
        head, body = text.split("ITEM: TIME\n")[0].strip().split("ITEM: ATOMS")
        names, *lines = body.split("\n")
        # It takes an x without y and z for positions, so it is shown only the first whole set.
        suffix = next(each for each in ("", "u", "s", "su")
                      if {axis + each for axis in "xyz"} <= set(names.split()))
        names = "".join(" other" if name[0] in "xyz" and name[1:] != suffix else f" {name}"
                        for name in names.split())
        if "type" not in names.split():
            names, lines = " type" + names, ["1 " + line for line in lines]
        atoms = ase.io.read(io.StringIO("\n".join([f"ITEM: TIMESTEP\n{head}ITEM: ATOMS{names}",
                                                   *lines, ""])), format="lammps-dump-text")
        # ASE leaves the box's corner out of scaled positions.
        corner = ("s" in suffix) * atoms.get_celldisp().ravel()
        frames.append(Atoms(atoms.positions + corner, None, atoms.cell[:]))
    return frames


def by_mdanalysis(*paths, **options):
    universe = MDAnalysis.Universe(*map(str, paths), **options)
    elements = [(atom.type or guess_atom_element(atom.name)).capitalize()
                for atom in universe.atoms]
    return [Atoms(step.positions.copy(), elements, step.triclinic_dimensions)
            for step in universe.trajectory]


def gro_by_mdanalysis(path):
    lines = path.read_text().splitlines(keepends=True)
    size = int(lines[1]) + 3
    return [by_mdanalysis(write("one.gro", "".join(lines[first:first + size])))[0]
            for first in range(0, len(lines), size)]


def coordinates_by_mdanalysis(path):
    # MDAnalysis writes an index beside an XTC file.
    Path(path.name).write_bytes(path.read_bytes())
    reader = MDAnalysis.coordinates.core.reader(path.name)
    if path.name != "water.dcd":
        write("atoms.xyz", f"{reader.n_atoms}\n\n" + "C 0 0 0\n" * reader.n_atoms)
    return [Atoms(step.positions.copy(), None, step.triclinic_dimensions) for step in reader]


READERS = {
    "1npc.pdb.gz": by_mdanalysis, "4hhb.pdb": by_mdanalysis, "MOF-5.pdb": by_mdanalysis,
    "model.pdb": by_mdanalysis, "psfgen-output.pdb": by_mdanalysis, "short-atom.pdb": by_mdanalysis,
    "4hhb.cif": lambda path: by_mdanalysis(path.with_suffix(".pdb")),
    "detect_best_pos_repr.lammpstrj": dump_by_ase, "nacl.lammpstrj": dump_by_ase,
    "properties.lammpstrj": dump_by_ase,
    "extended.xyz": by_ase, "methane.xyz": by_ase, "trajectory.xyz": by_ase,
    "water.6.xyz.gz": by_ase, "lysozyme.gro": gro_by_mdanalysis, "ubiquitin.gro": gro_by_mdanalysis,
    **dict.fromkeys(["cell_shapes.xtc", "large_diff.xtc", "fixed-atoms.dcd", "water.dcd",
                     "mrmd_h2so4-32bit-be.dcd"], coordinates_by_mdanalysis),
}


def source_of(name):
    """Returns the file of the atoms, and the pairs that bring any coordinates."""
    if READERS[name] is not coordinates_by_mdanalysis:
        return FOLDER / name, {}
    atoms = FOLDER / "water.6.xyz.gz" if name == "water.dcd" else Path("atoms.xyz")
    return atoms, {"trajectory": FOLDER / name}


def assert_same_atoms(columns, expected):
    found = positions_in(columns)
    assert len(found) == len(expected.positions)
    tolerance = 1e-4 + 1e-6 * abs(found).max()
    # A direction that no lattice shares puts both in one order, but for near ties.
    keys = found @ [1, 0.6180339, 0.4142135]
    order = numpy.argsort(keys)
    matches = []
    for position in expected.positions:
        key = position @ [1, 0.6180339, 0.4142135]
        near = order[slice(*numpy.searchsorted(keys[order], [key - 3 * tolerance,
                                                             key + 3 * tolerance]))]
        matches.append(near[abs(found[near] - position).max(axis=1) <= tolerance][0])
    assert len(set(matches)) == len(numpy.unique(found, axis=0))
    if expected.elements:
        assert list(columns["element"][matches]) == list(expected.elements)


@needs_corpus
def test_the_table_has_the_whole_corpus():
    assert {path.name for path in FOLDER.iterdir()} == {*READERS, "truncated.gro", "CREDITS.md"}


@needs_corpus
@pytest.mark.parametrize("name", READERS)
def test_each_frame_has_the_independent_readers_atoms(name):
    frames = READERS[name](FOLDER / name)
    path, pairs = source_of(name)
    flags = [word for key, value in pairs.items() for word in (f"--{key}", value)]
    for number, expected in enumerate(frames, 1):
        header, columns = atoms_of(path, *flags, "--frame", number)
        assert_same_atoms(columns, expected)
        if expected.cell is not None and abs(expected.cell).max() > 1:
            assert numpy.allclose(header["cell"][:3], expected.cell, rtol=1e-5, atol=1e-3)
    refused = run(path, *flags, "--frame", len(frames) + 1, "--check", status=2)
    assert f"only {len(frames)} frame" in refused.stderr


@needs_corpus
@pytest.mark.parametrize("name", READERS)
def test_each_frame_looks_as_its_atoms_do_as_spheres(name):
    frames = READERS[name](FOLDER / name)
    path, pairs = source_of(name)
    low, high = frames[0].positions.min(axis=0), frames[0].positions.max(axis=0)
    size = max(high - low)
    x, y, z = (low + high) / 2 + [0.3 * size, 0.4 * size, 2 * size]
    stage = (f"R 120 90\nset handedness right\nA 0.3 255,255,255\nC {x},{y},{z} -3,-4,-20 50\n"
             "dl 1,2,3 0.7\n")
    radius = size / 30
    write("a.rt", stage + f'particles "{path}" radius={radius} '
          + " ".join(f'{key}="{value}"' for key, value in pairs.items())
          + ("" if frames[0].elements else " colour-by=none"))
    for number, atoms in enumerate(frames, 1):
        colours = [jmol_colors[ase.data.atomic_numbers[symbol]] for symbol in atoms.elements or []]
        write(f"b{number:03}.rt", stage + "".join(
            "sp {},{},{} ".format(*position) + f"{2 * radius} "
            + "{:.0f},{:.0f},{:.0f}\n".format(*255 * colour)
            for position, colour in zip(atoms.positions,
                                        colours or numpy.ones_like(atoms.positions))))
    run("a.rt", "-o", "a###.png")
    run("b###.rt", "-o", "b###.png")
    for number in range(1, len(frames) + 1):
        expected = read_levels(f"b{number:03}.png")
        assert number > 1 or (expected.max(axis=2) > 0).mean() > 0.002
        assert fraction_within(read_levels(f"a{number:03}.png"), expected, 2) > 0.998
    assert not Path(f"a{len(frames) + 1:03}.png").exists()


@needs_corpus
def test_a_file_without_a_whole_frame_is_refused():
    done = run(FOLDER / "truncated.gro", ranks=3, status=2)
    assert done.stderr.count("line 2 counts 1405 particles") == 1


def test_a_lammps_data_file_is_told_from_a_dump():
    write("a.data", "LAMMPS data file via write_data\n\n1 atoms\n")
    assert "write_dump" in run("a.data", "--format", "lammps", status=2).stderr


ATOM = "ATOM      1  C   UNK A   1       0.000   0.000   0.000  1.00  0.00           C"


@pytest.mark.parametrize("lines, is_doubtful", [
    (["MODEL     1", ATOM, ATOM, ""], True), (["HEADER    PROTEIN", ATOM, ""], True),
    ([ATOM, ATOM[:64]], True), ([ATOM, ATOM], False), ([ATOM, ATOM[:66], ""], False),
    (["MODEL     1", ATOM, "ENDMDL"], False), (["HEADER", ATOM, "END", ""], False),
    (["MODEL     1", ATOM, "MODEL     2", ATOM, ""], False)])
@pytest.mark.parametrize("line_end", ["\n", "\r\n"])
def test_a_pdb_file_that_may_be_cut_short_gets_a_warning(lines, is_doubtful, line_end):
    done = run(write("a.pdb", line_end.join(lines)), "--check")
    assert ("a.pdb may be cut short" in done.stderr) == is_doubtful


def test_a_gzip_file_that_lacks_only_its_checksum_loses_no_frame():
    Path("a.pdb.gz").write_bytes(gzip.compress(f"{ATOM}\nEND\n".encode())[:-7])
    warning = run("a.pdb.gz", "--check").stderr
    assert "may be cut short" in warning and "left out" not in warning


@needs_corpus
@pytest.mark.parametrize("extension", ["xtc", "dcd"])
def test_trajectories_of_a_protein_that_mdanalysis_has_written(extension):
    universe = MDAnalysis.Universe(str(FOLDER / "lysozyme.gro"))
    with MDAnalysis.Writer(f"written.{extension}", len(universe.atoms)) as writer:
        for scale in 1, 0.3, 4:
            universe.atoms.positions *= scale
            writer.write(universe.atoms)
    frames = by_mdanalysis(FOLDER / "lysozyme.gro", f"written.{extension}")
    for number, expected in enumerate(frames):
        _, columns = atoms_of(FOLDER / "lysozyme.gro", "--trajectory", f"written.{extension}",
                              "--frame", number + 1)
        assert_same_atoms(columns, expected)
    moving = (FOLDER / "lysozyme.gro", "--trajectory", f"written.{extension}", "--check")
    assert "only the positions" not in run(*moving, "--colour-by", "resid").stdout
    assert "every frame has the vx of the first" in run(*moving, "--colour-by", "vx").stdout
    wrong = run(FOLDER / "ubiquitin.gro", "--trajectory", f"written.{extension}", status=2)
    assert "1960 atoms" in wrong.stderr and "has 1405" in wrong.stderr


def test_all_that_lammps_writes_of_one_run_gives_the_same_atoms():
    styles = {"custom.dump": "custom 20 {} id type x y z", "scaled.dump": "atom 20 {}",
              "unwrapped.dump": "custom 20 {} zsu ysu xsu id type", "a.xyz": "xyz 20 {}"}
    write("in", "lattice fcc 0.8442\nregion box prism 1 5 0 4 -2 2 1 -0.5 0.75\ncreate_box 2 box\n"
          "create_atoms 1 box\nset type 1 type/fraction 2 0.3 1\nmass * 1\n"
          "velocity all create 1 1\npair_style soft 1.2\npair_coeff * * 1\nfix 1 all nve\n"
          "atom_modify sort 5 1.0\n"
          + "".join(f"dump d{i} all {style.format(name)}\n"
                    for i, (name, style) in enumerate(styles.items()))
          + "dump_modify d0 time yes units yes format float %.10g\nrun 40\n")
    subprocess.run(["lmp", "-in", "in"], check=True, capture_output=True)
    _, expected = atoms_of("custom.dump", "--frame", 3)
    order = numpy.argsort(expected["id"])
    header, scaled = atoms_of("scaled.dump", "--frame", 3)
    spacing = (4 / 0.8442) ** (1 / 3)
    assert numpy.allclose(numpy.array(header["cell"]) / spacing,
                          [[4, 0, 0], [1, 4, 0], [-0.5, 0.75, 4], [1, 0, -2]])
    _, unwrapped = atoms_of("unwrapped.dump", "--frame", 3)
    # LAMMPS writes DCD files in the order of the ids.
    universe = MDAnalysis.Universe.empty(len(order), trajectory=True)
    universe.atoms.positions = positions_in(expected)[order]
    universe.atoms.write("a.dcd")
    _, from_dcd = atoms_of("unwrapped.dump", "--trajectory", "a.dcd", "--frame", "last")
    for columns in scaled, unwrapped, from_dcd:
        own = numpy.argsort(columns["id"])
        assert list(columns["type"][own]) == list(expected["type"][order])
        cells = (positions_in(columns)[own] - positions_in(expected)[order]) @ numpy.linalg.inv(
            header["cell"][:3])
        assert numpy.allclose(cells, numpy.rint(cells) * (columns is unwrapped), atol=1e-4)
    _, columns = atoms_of("a.xyz", "--frame", 3)
    assert_same_atoms(columns, Atoms(positions_in(expected)))
    assert "element" not in columns and set(columns["type"]) == {"1", "2"}


@pytest.mark.parametrize("form", ["ascii", "binary_little_endian", "binary_big_endian"])
def test_a_point_cloud_keeps_its_digits_and_its_properties(form):
    points = lattice(4) / 10 + [450_000, 5_400_000, 300]
    heat = numpy.arange(64, dtype="f4")
    write_ply("a.ply", numpy.vstack([points, [numpy.nan] * 3]), form, "f8",
              heat=numpy.append(heat, heat[0]), red=numpy.full(65, 200, "u1"))
    assert "without a finite position" in run("a.ply", "--check").stderr
    _, columns = atoms_of("a.ply")
    assert numpy.allclose(positions_in(columns)[numpy.argsort(columns["heat"])], points, 0, 2e-4)
    assert set(columns["red"]) == {200}


@pytest.mark.parametrize("resave", [
    lambda text: text.replace("\n", "\r\n").encode(),
    lambda text: text.replace("\n", "\r").encode(),
    lambda text: ("\ufeff" + text.replace("ITEM: TIMESTEP", "\nITEM: TIMESTEP") + "\n\n").encode(),
    lambda text: text.replace(" ", " \t").rstrip().encode(),
    lambda text: gzip.compress(text[:300].encode()) + gzip.compress(text[300:].encode())])
def test_a_file_as_people_save_it_gives_the_same_atoms(resave):
    text = dump_frame(lattice(3)) + dump_frame(lattice(3, 2), c_a=[1.25] * 27)
    Path("dump.saved").write_bytes(resave(text))
    assert_same_atoms(atoms_of("dump.saved", "--frame", 2)[1], Atoms(lattice(3, 2)))
