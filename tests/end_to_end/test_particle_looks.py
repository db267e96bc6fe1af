"""How particles are shown, alone and from a particles line."""

from xml.etree import ElementTree

import matplotlib
import numpy
import pytest

from harness import read_image, read_levels, run, write
from particles import SIDE, dump_frame, lattice, pixels, write_ply

# Five particles stand in a row, each in the middle of its own square of 40 pixels.
ROW = numpy.array([[10.0 * i, 0, 0] for i in range(5)])
COLUMNS = {"type": [1, 2, 3, 1, 2], "element": ["H", "C", "O", "Fe", "S"],
           "c_stress[1]": [0, 10, 20, 30, 40], "size": [1, 2, 3, 4, 0.5]}


def row_picture(pairs="", *flags, text=dump_frame(ROW, **COLUMNS), name="a.dump"):
    """Returns each particle's colour in the flat renderer, and its radius by its area."""
    write(name, text)
    write("a.rt", "R 200 40\nset handedness right\nA 1 255,255,255\nC 20,0,50 0,0,-1 60 ortho=50\n"
          f"dl 0,0,1 1\nparticles {name} {pairs}\n")
    run("a.rt", "--renderer", "flat", "--alpha", "--samples", 64, "--strict", *flags, "-o", "a.exr")
    squares = read_image("a.exr").reshape(40, 5, 40, 4)
    return (numpy.rint(255 * squares[20, :, 20, :3]).astype(int).tolist(),
            numpy.sqrt(squares[..., 3].sum(axis=(0, 2)) / numpy.pi) / 4)


@pytest.mark.parametrize("pairs, radii", [
    ("radius=1:0.5,2:0.7,O:3", [0.5, 0.7, 3, 0.5, 0.7]),
    ("radius=size radius-scale=0.5", [0.5, 1, 1.5, 2, 0.25]),
    ("0,0,0 0,0,0 1 radius=2.5", [2.5] * 5),
    # These are Bondi's radii.
    ("select=element!=fe", [1.2, 1.7, 1.52, 0, 1.8]),
    ('radius=1 select="type!=3 and c_stress[1]<40"', [1, 1, 0, 1, 0]),
    ('radius=1 select="x==20 or type==1 and size>2"', [0, 0, 1, 1, 0]),
    ('radius=1 select="not (x<=10 or size>c_stress[1] or 40==x)"', [0, 0, 1, 1, 0])])
def test_radii_and_selections(pairs, radii):
    assert numpy.allclose(row_picture(pairs)[1], radii, atol=0.01)


def test_default_radii():
    assert numpy.allclose(row_picture(text=dump_frame(ROW))[1], 5, atol=0.01)
    sized = dump_frame(ROW, diameter=COLUMNS["size"], element=COLUMNS["element"])
    assert numpy.allclose(row_picture(text=sized)[1] * 2, COLUMNS["size"], atol=0.02)


def test_colours():
    jmol = [[255, 255, 255], [144, 144, 144], [255, 13, 13], [224, 102, 51], [255, 255, 48]]
    assert row_picture()[0] == jmol
    assert row_picture("colours=O:#00ff00,2:#3060ff")[0] == [
        jmol[0], [48, 96, 255], [0, 255, 0], jmol[3], [48, 96, 255]]
    assert row_picture("0,0,0 0,0,0 255,0,102 color-by=none")[0] == [[255, 0, 102]] * 5
    by_type = row_picture("colour-by=none", "--color-by", "type")[0]
    assert by_type[:2] == by_type[3:] and len(set(map(tuple, by_type))) == 3
    cloud = "".join(f"{x} 0 0 {red} 7 255\n" for x, red in zip(ROW[:, 0], range(0, 250, 50)))
    assert row_picture(text=cloud, name="a.xyz")[0] == [[red, 7, 255] for red in range(0, 250, 50)]


@pytest.mark.parametrize("name", ["viridis", "coolwarm", "plasma", "magma", "inferno", "cividis"])
def test_colour_maps_are_matplotlibs(name):
    for pairs, places in ("", [0, 0.25, 0.5, 0.75, 1]), ("colour-range=30,10", [1, 1, 0.5, 0, 0]):
        found = row_picture(f"colour-by=c_stress[1] colour-map={name} {pairs}")[0]
        expected = 255 * matplotlib.colormaps[name](numpy.array(places, float))[:, :3]
        assert numpy.allclose(found, expected, atol=5)


def test_an_unknown_column_lists_the_others_and_a_vain_look_is_named():
    write("a.dump", dump_frame(ROW, **COLUMNS))
    for flags in ("--colour-by", "c_pe"), ("--radius", "c_pe"), ("--select", "c_pe<1"):
        assert "no column 'c_pe', only x, y, z, id, type, element, c_stress[1], size" in run(
            "a.dump", *flags, status=2).stderr
    assert "needs a value at the end" in run("a.dump", "--select", "x<", status=2).stderr
    assert "names 'N'" in run("a.dump", "--colours", "N:#fff", "--check").stdout
    assert "no particle is" in run("a.dump", "--select", "x<0", *SIDE).stderr
    assert "only the last --select" in run("a.dump", "--select", "x>0", "--select", "x<30",
                                           "--check").stdout
    assert "gives none" in run(write("a.xyz", "0 0 0"), "--cell", "--check").stderr


def test_two_names_with_one_hash_are_not_taken_for_each_other():
    # xxHash's library gives these two the same low 31 bits.
    write("a.xyz", "x y z type\n0 0 0 T103158\n1 0 0 T103205\n")
    assert "have one hash" in run("a.xyz", "--select", "type==T103158", status=2).stderr


@pytest.mark.parametrize("fields", ["", "500 0,0,0 2 255,255,255", "fire.txt rate=3"])
def test_another_programs_particles_line_can_be_skipped(fields):
    write("a.rt", f"C 0,0,-5 0,0,1 70\nL 0,0,-5 1\nparticles {fields}\nsp 0,0,0 1 9,9,9\n")
    run("a.rt", "--check", status=2)
    done = run("a.rt", "--check", "--skip-unknown")
    assert "names no file, and is skipped" in done.stderr and ": 1 shape," in done.stdout


def test_the_legend_has_the_range_or_the_keys_as_text():
    def texts(*flags):
        printed = run(write("a.dump", dump_frame(ROW, **{"a<b&": [1, 2, 3, 4, 9]}, **COLUMNS)),
                      *flags, *SIDE, "--legend", "key.svg").stdout
        return printed, [each.text for each in ElementTree.parse("key.svg").iter() if each.text
                         and each.text.strip()]

    printed, found = texts("--colour-by", "a<b&")
    assert found == ["a<b&", "9", "7", "5", "3", "1"] and "from 1 to 9" in printed
    assert texts()[1] == ["element", "C", "Fe", "H", "O", "S"]
    assert texts("--select", "element!=Fe and x>-99")[1] == ["element", "C", "H", "O", "S"]


def extent(*arguments):
    """Returns the first and last column and row that show something, as fractions."""
    run(*arguments, "--resolution", "200x200", "--samples", 1, "--alpha", "-o", "a.png")
    rows, columns = numpy.nonzero(read_image("a.png")[..., 3])
    return numpy.array([columns.min(), columns.max() + 1, rows.min(), rows.max() + 1]) / 200


def test_views_of_a_box_of_particles_and_of_a_model():
    corners = numpy.mgrid[:2, :2, :2].reshape(3, -1).T * [40.0, 20, 10] + 100
    write_ply("cloud.ply", corners, radius=numpy.full(8, 0.2, "f4"))
    faces = "f 1 2 4 3\nf 5 6 8 7\nf 1 2 6 5\nf 3 4 8 7\nf 1 3 7 5\nf 2 4 8 6\n"
    write("box.obj", "".join("v {} {} {}\n".format(*each) for each in corners) + faces)
    for scene, flags, (width, height) in [
            ("cloud.ply", "--view 0,0", (1, 0.25)), ("cloud.ply", "--view -90,0", (1, 0.5)),
            ("cloud.ply", "--view 0,90", (1, 0.5)), ("cloud.ply", "--view 0,0 --up x", (0.5, 1)),
            ("box.obj", "--view 0,0", (1, 0.5)), ("box.obj", "--view 0,0 --up z", (1, 0.25)),
            ("box.obj", "--view 90,0 --zoom 0.5", (0.25, 0.5))]:
        halves = 0.44 * numpy.array([-width, width, -height, height])
        assert numpy.allclose(extent(scene, "--ortho", *flags.split()), 0.5 + halves, atol=0.012)
    for view in "30,20", "200,-65", "77,45":
        margins = abs(extent("cloud.ply", "--view", view) - [0, 1, 0, 1])
        assert 0.05 < margins.min() < 0.1
    run("box.obj", "--background", "255,0,51", *SIDE, "-o", "a.png")
    assert read_levels("a.png")[0, 0].tolist() == [255, 0, 51]


def test_the_lights_go_with_the_camera():
    write("a.xyz", "1\n\nC 3 4 5\n")
    run("a.xyz", "--turntable", 3, *SIDE, "--samples", 1, "--ao-samples", 0, "-o", "f#.png")
    first = read_levels("f1.png")
    assert abs(read_levels("f2.png") - first).max() <= 2 < first.std()


def test_the_cell_has_twelve_edges_and_the_particles_are_one_object():
    write("a.dump", dump_frame(lattice(3) + 3))
    run("a.dump", "--cell", "--ortho", "--view", "0,0", "--resolution", "400x400", "--aov", "id",
        "-o", "a.exr")
    ids = read_image("a.exr")[..., 3]
    assert len(numpy.unique(ids)) == 3
    # The cell is a square that fills 88% of the picture.
    assert (ids[24, 30:370] > 0).all() and (ids[30:370, 375] > 0).all() and ids[40, 40] == 0


def test_particles_are_right_handed_and_take_materials():
    write("a.xyz", "3\n\nO 0 0 0\nN 2 0 1\nC 0 2 -1\n")
    stage = "R 120 90\nA 0.2 255,255,255\nC 0,1,-9 0,0,1 60\nL 5,9,-5 1\npl 0,-2,0 0,1,0 99,99,99\n"
    pairs = "specular=0.5 reflect=0.2 transmit=0.5 ior=1.3 tint=255,200,200"
    run(write("a.rt", f"{stage}particles a.xyz 1,0,0 0,0,90 0.5 radius=1 {pairs}\n"), "-o", "a.png")
    run(write("b.rt", f"{stage}sp 1,0,0 1 255,13,13 {pairs}\nsp 1,1,-0.5 1 48,80,248 {pairs}\n"
              f"sp 0,0,0.5 1 144,144,144 {pairs}\n"), "-o", "b.png")
    assert (abs(read_levels("a.png") - read_levels("b.png")).max(axis=2) > 2).sum() <= 3


def test_the_order_of_the_lines_changes_no_bit_even_where_particles_coincide():
    lines = dump_frame(numpy.vstack([lattice(5, jitter=0)] * 2)).splitlines(keepends=True)
    write("a.dump", "".join(lines))
    write("b.dump", "".join(lines[:9] + lines[:8:-1]))
    flags = ("--radius", 0.8, "--ortho", "--view", "0,0", *SIDE)
    assert pixels("a.dump", *flags) == pixels("b.dump", *flags, ranks=3)
