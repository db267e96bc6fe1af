"""Writes the particle fuzzer's first inputs of one kind to ./corpus, and the files they need."""

import gzip
import struct
import sys
from pathlib import Path

ATOMS = 12
POINTS = [(i % 3 * 1.5, i // 3 * 1.25, i * 0.1) for i in range(ATOMS)]
XYZ = f"{ATOMS}\n\n" + "".join(f"C {x} {y} {z:.1f}\n" for x, y, z in POINTS)
DUMP = ("ITEM: TIMESTEP\n0\nITEM: NUMBER OF ATOMS\n2\nITEM: BOX BOUNDS xy xz yz pp pp pp\n"
        "0 4 1\n0 4 0\n-1e1 4 0\nITEM: ATOMS id type element xs ys zs vx diameter\n"
        "1 1 O 0 0 0 1 2\n2 2 H .5 0.25 1e-1 nan 1\n")
PDB = ("CRYST1   25.669   25.669   25.669  90.00  99.00  90.00 P 1\nMODEL 1\n"
       "ATOM      1  CA  ALA A   1      -8.483 -14.912  -6.726  1.00  0.00      PROT C\n"
       "HETATM100000 ZN   ZN  BA000       7.534   5.301   5.301\nENDMDL\n")
CIF = ("data_a\n_cell.length_a 5\n;\ntext\n;\nloop_\n"
       + "".join(f"_atom_site.{tag}\n" for tag in (
           "id", "type_symbol", "label_atom_id", "label_asym_id", "label_seq_id", "Cartn_x",
           "Cartn_y", "Cartn_z", "B_iso_or_equiv", "pdbx_PDB_model_num"))
       + "1 C \"C1'\" A . 0 1 2 ? 1\n2 ? N A 2\n3 1 2 9 1\n1 C CA A 1 0 1 2 8 2\n#\n")
GRO = ("title\n2\n    1SOL     OW    1   0.126   1.624   1.679  0.1227 -0.0580  0.0434\n"
       "    2NA      NA    2   0.190   1.661   1.747  0.8085  0.3191 -0.7791\n1 2 3 0 0 1 0 0 0\n")
PLY = ("ply\nformat {} 1.0\nelement vertex 2\nproperty float x\nproperty double y\n"
       "property short z\nproperty uchar red\nproperty uchar green\nproperty uchar blue\n"
       "property uchar type\nproperty float radius\nend_header\n")


def dcd(order: str, fixed: int) -> bytes:
    def record(form: str, *values: object) -> bytes:
        size = struct.pack(order + "i", struct.calcsize(order + form))
        return size + struct.pack(order + form, *values) + size

    def frame(count: int) -> bytes:
        return record("6d", 9, 90, 9, 90, 90, 9) + b"".join(
            record(f"{count}f", *values[:count]) for values in zip(*POINTS))

    free = ATOMS - fixed
    return (record("4s20i", b"CORD", 2, *[0] * 7, fixed, 0, 1, *[0] * 8, 24) + record("i", 0)
            + record("i", ATOMS) + (record(f"{free}i", *range(1, free + 1)) if fixed else b"")
            + frame(ATOMS) + frame(free))


def xtc(greatest: int, stream: bytes) -> bytes:
    return struct.pack(">3i10fif8i", 1995, ATOMS, 0, 0, 1, 0, 0, 0, 1, 0, 0, 0, 1, ATOMS, 1000,
                       0, 0, 0, *[greatest] * 3, 12, len(stream)) + stream


SEEDS: dict[str, list[str | bytes]] = {
    "lammpstrj": [DUMP * 2, gzip.compress(DUMP.encode()) * 2],
    "xyz": [XYZ * 2, "//X,Y,Z,R,G,B\n1,2,3,4,5,6\n# a\n2,3,4,5,6,7", "1 2 3 4 5 6 7\n",
            '1\nLattice="4 0 0 0 7 0 0 0 3" Properties=species:S:1:pos:R:3:id:I:1:color:R:3\n'
            "Fe 1 2 3 4 .1 .2 .3\n"],
    "pdb": [PDB * 2],
    "cif": [CIF],
    "gro": [GRO * 2],
    "cloud": [PLY.format("ascii") + "1 2 3 4 5 6 7 1\n" * 2,
              PLY.format("binary_big_endian").encode()
              + struct.pack(">fdh4Bf", 1, 2, 3, 4, 5, 6, 7, 1) * 2],
    "dcd": [dcd("<", 0), dcd(">", 5)],
    "xtc": [xtc(999, bytes(64)) * 2, xtc(1 << 25, bytes(160)), xtc(254, b"\1\2\3\xa8" + bytes(60))],
    "bricks": [(Path(__file__).parents[1] / "end_to_end/packed-1.bricks").read_bytes()],
    "looks": ['1,2,3 0,9,0 2 select="not (type!=1 or 2>=vx) and element==\'O\'" cell=on frame=2',
              "radius=1:0.5,H:2 colours=O:#ff0000,#123 transmit=0.5 tint=1,2,3 fit=3",
              "radius=vx radius-scale=2 color-by=id colour-map=turbo colour-range=3,1"],
}

Path("atoms.xyz").write_text(XYZ)
Path("atoms.lammpstrj").write_text(DUMP * 2)
for number, seed in enumerate(SEEDS[sys.argv[1]]):
    Path(f"corpus/seed{number}").write_bytes(seed.encode() if isinstance(seed, str) else seed)
