#include <fmt/format.h>
#include <gmock/gmock.h>

#include "common/formats/particles/elements.h"
#include "common/formats/particles/outline.h"
#include "common/formats/particles/particle_file.h"
#include "common/formats/particles/spacing_probes.h"
#include "tests/support/scenes.h"
#include "tests/support/temp_folder.h"

namespace mpitrace {
namespace {

using testing::ElementsAre;
using testing::HasSubstr;

// The last frame of a file, with each column's values as text.
struct ParticleTable {
  int frames = 0;
  std::map<std::string, std::vector<std::string>> columns{};
};

ParticleTable particle_table(ParticleFormat format, std::string_view text) {
  const TempFolder folder;
  const Trajectory trajectory({folder.write("a", text), format}, Looks::kLastFrame, {});
  const FramePlace place = trajectory.place_of(1);
  Columns columns = columns_of(place.atoms);
  std::vector<Value> values;
  read_frame(trajectory.file, place, 2, columns,
             [&](const RowValues& rows) { values.insert(values.end(), rows.begin(), rows.end()); });
  ParticleTable table{trajectory.frames()};
  for (std::size_t i = 0; i < values.size(); ++i) {
    const Column& column = columns[i % columns.size()];
    table.columns[column.name].push_back(
        column.kind == ColumnKind::kLabel
            ? column.labels.at(values[i])
            : fmt::format("{:.6g}", reader_of(columns, i % columns.size()).number(values[i])));
  }
  return table;
}

std::string dump_text(std::string_view count, std::string_view names, std::string_view atoms) {
  return fmt::format(
      "ITEM: TIMESTEP\n0\nITEM: NUMBER OF ATOMS\n{}\nITEM: BOX BOUNDS pp pp pp\n"
      "2 12\n0 20\n-1 1\nITEM: ATOMS {}\n{}",
      count, names, atoms);
}

TEST(ParticleFiles, ADumpTakesItsFirstWholeSetOfCoordinates) {
  const auto position = [](std::string_view names, std::string_view atom) {
    const auto columns =
        particle_table(ParticleFormat::kLammps, dump_text("1", names, atom)).columns;
    return columns.at("x")[0] + ' ' + columns.at("y")[0] + ' ' + columns.at("z")[0];
  };
  EXPECT_EQ(position("xu yu zu z y x", "7 8 9 3 2 1\n"), "1 2 3");
  EXPECT_EQ(position("x xu yu zu", "1 7 8 9\n"), "7 8 9");
  EXPECT_EQ(position("x y zu xs ys zs", "1 2 3 0.5 0.25 1\n"), "7 5 1");
  EXPECT_EQ(position("xu yu z", "1 2 3\n"), "1 2 3");
  EXPECT_EQ(position("id x y", "1 2 3\n"), "2 3 0");
}

TEST(ParticleFiles, PdbSerialNumbersMayOverflow) {
  const ParticleTable table = particle_table(
      ParticleFormat::kPdb,
      "ATOM  99999  CA  ALA A9999       1.000   2.000   3.000\n"
      "ATOM  A0000 CA    CA AA000    -100.000-200.000-300.000\n"
      "HETATM***** HG21 THR B****       4.000   5.000   6.000  1.00  9.00\n"
      "ATOM 100002  OW  SOL B   1       7.000   8.000   9.000  1.00  0.00           O\n");
  EXPECT_THAT(table.columns.at("element"), ElementsAre("C", "Ca", "H", "O"));
  EXPECT_THAT(table.columns.at("y"), ElementsAre("2", "-200", "5", "8"));
}

TEST(ParticleFiles, GroColumnsHaveAnyPrecisionAndBecomeAngstroms) {
  const ParticleTable table = particle_table(ParticleFormat::kGro,
                                             "title\n2\n"
                                             "    1SOL     OW    1   0.12345-100.00001   3.00000\n"
                                             "99999NA      NA99999   1.00000   2.00000   3.00000\n"
                                             " 1 1 1\n");
  EXPECT_THAT(table.columns.at("x"), ElementsAre("1.2345", "10"));
  EXPECT_THAT(table.columns.at("y"), ElementsAre("-1000", "20"));
  EXPECT_THAT(table.columns.at("element"), ElementsAre("O", "Na"));
}

TEST(ParticleFiles, CifRowsMayBeWrappedAndQuotedAndModelsAreFrames) {
  const ParticleTable table = particle_table(
      ParticleFormat::kCif,
      "data_a\n_note\n;\n_atom_site.in_text\n;\nloop_\n_atom_site.type_symbol\n"
      "_atom_site.label_atom_id\n_atom_site.Cartn_x\n_atom_site.Cartn_y\n_atom_site.Cartn_z\n"
      "_atom_site.pdbx_PDB_model_num\nC CA 0 0 0 1\nO \"O5'\" 1\n# remark\n2 3 2 FE 'a b' 4 5 6 2\n"
      "#\nloop_\n_other.item\n1\n");
  EXPECT_EQ(table.frames, 2);
  EXPECT_THAT(table.columns.at("name"), ElementsAre("O5'", "a b"));
  EXPECT_THAT(table.columns.at("element"), ElementsAre("O", "Fe"));
  EXPECT_THAT(table.columns.at("z"), ElementsAre("3", "6"));
}

TEST(ParticleFiles, BareColumnsTakeTheirNamesFromTheLineAbove) {
  const ParticleTable table =
      particle_table(ParticleFormat::kXyz, "//Heat,X,Y,Z\n0.5,1,2,3\n\n# remark\n1.5, 4, 5, 6");
  EXPECT_THAT(table.columns.at("x"), ElementsAre("1", "4"));
  EXPECT_THAT(table.columns.at("heat"), ElementsAre("0.5", "1.5"));
}

TEST(ParticleFiles, BareColumnsMayComeFromPandasNumPyOrAScanner) {
  EXPECT_THAT(particle_table(ParticleFormat::kXyz, ",x,y,z\n0,1.5,2,3\n").columns.at("x"),
              ElementsAre("1.5"));
  for (const char* text :
       {"1 2 3 9 8 7", "1 2 3 0.5 9 8 7", "1 2 3 9 8 7 0.5", "1 2 3 9e0 8e0 7e0"})
    EXPECT_THAT(particle_table(ParticleFormat::kXyz, text).columns.at("red"), ElementsAre("9"));
  EXPECT_FALSE(particle_table(ParticleFormat::kXyz, "1 2 3 0.0 0.0 1.0").columns.contains("red"));
}

TEST(ParticleFiles, ATableGivesItsPointsHoweverItWasSaved) {
  for (const char* text : {
           "Point ID,X,Y,Z\n7,1.5,2,3\n8,4,5,6\n",
           "id;x (m);y (m);z (m)\r\n7;1.5;2;3\r\n;;;\r\n8;4;5;6;\r\n",
           "id x [m] y [m] z [m]\n7 1.5 2 3\n8 4 5 6\n",
           "\tx\ty\tz\n0\t1.5\t2\t3\n1\t4\t5\t6\n",
           "\"\",\"x\",\"y\",\"z\"\n\"1\",1.5,2,3\n\"2\",\"4\",\"5\",\"6\"\n",
           "\"1.5\" \"2\" \"3\"\n\"4\" \"5\" \"6\"\n",
           ",x,y,z,a\n0,1.5,2,3,\n1,4,5,6,7\n",
           "x,y,z,remark\n1.5,2,3,\"one, two\"\n4,5,6,a b # c\n",
           "# columns: id x y z\n7 1.5 2 3\n8 4 5 6 # last\n",
           "//X Y Z Scalar field\n1.5 2 3 9\n4 5 6 9\n",
           "x,y,z\n1.5,2,3\n9,,9\n#DIV/0!,9,9\n4,5,6\n",
           "id,x,y,z\n,m,m,m\n7,1.5,2,3\n8,4,5,6\n",
           "id,element,x,y,z\n7,C,1.5,2,3\n8,O,4,5,6\n",
           "1,5;2;3\n4,0;5,0;6,0\n",
           "1.5 2 3\n#N/A 9 9\n4 5 6\n",
           "# by me\n2\nProperties=id:I:1:pos:R:3\n7 1.5 2 3\n8 4 5 6\n",
           "2\nfcc lattice = 4.05\nAl 1.5 2 3\nAl 4 5 6\n",
       }) {
    const ParticleTable table = particle_table(ParticleFormat::kXyz, text);
    EXPECT_THAT(table.columns.at("x"), ElementsAre("1.5", "4")) << text;
    EXPECT_THAT(table.columns.at("z"), ElementsAre("3", "6")) << text;
  }
  EXPECT_THAT(
      particle_table(ParticleFormat::kXyz, "x,y,z,a,b\n1,2,3,4,5\n1,2,3,,6").columns.at("b"),
      ElementsAre("5", "6"));
}

TEST(ParticleFiles, ATextCloudMayHaveAnyLineEnding) {
  for (const char* end : {"\n", "\r\n", "\r"}) {
    const std::string text = fmt::format(
        "ply{0}format ascii 1.0{0}element vertex 2{0}property float x{0}property float y{0}"
        "property float z{0}end_header{0}1 2 3{0}4 5 6{0}",
        end);
    EXPECT_THAT(particle_table(ParticleFormat::kPly, text).columns.at("z"), ElementsAre("3", "6"));
  }
}

TEST(ParticleFiles, BadOnesGetTheirLineAndCause) {
  const std::string huge = "900000000000";
  const std::vector<std::array<std::string, 4>> cases = {
      {".dump", dump_text("2", "x y z", "1 2 3\n1 two 3\n"), "line 11", "'two'"},
      {".dump", dump_text("2", "x y z", "1 2\n1 2 3\n"), "line 10", "3"},
      {".dump", dump_text("1", "x y z", "1 nan 3\n"), "line 10", "not a finite number"},
      {".dump", dump_text("1", "id vx", "1 2\n"), "line 9", "no positions"},
      {".dump", dump_text("-1", "x y z", ""), "line 4", "-1"},
      {".dump", dump_text(huge, "x y z", "1 2 3\n"), "line 4", huge},
      {".xyz", huge + "\n\nC 1 2 3\n", "line 1", huge},
      {".xyz", "1\nLattice=\"1 2\"\nC 1 2 3\n", "line 2", "9 numbers"},
      {".xyz", "1\nProperties=pos:R:3:a:R:5000\n1 2 3\n", "line 2", "Properties"},
      {".xyz", "1,000.5 2,000.5 3\n", "line 1", "thousands"},
      {".xyz", "1,5 2,5 3,5\n", "line 1", "decimal commas"},
      {".xyz", "0\t0\t0\n1,5\t2,5\t3,5\n", "line 2", "decimal commas"},
      {".xyz", "1\t2\t3\t4\n1\t\t3\t4\n", "line 2", "4 columns"},
      {".xyz", "time in s x y z\n0.5 1 2 3\n", "line 2", "names 6"},
      {".xyz", "x y z\n1 0.1 0.2 0.3\n", "line 2", "names 3"},
      {".xyz", "x,y,z,a\nabout 1,2,3,4\n", "line 2", "'about 1'"},
      {".xyz", "1\n\nC 6.0 0.25 0.50 0.75\n", "line 3", "nuclear charge"},
      {".xyz", "2\n1 2 3\n4 5 6\n", "line 2", "comment"},
      {".pdb", " ATOM      1  CA  ALA A   1       1.000   2.000   3.000\n", "line 1",
       "start the line"},
      {".xyz", "1\n" + std::string(3U << 20U, 'a') + "\nC 1 2 3\n", "line 2", "limit"},
      {".gro", "title\n" + huge + "\n", "line 2", huge},
      {".pdb", "REMARK\nATOM      1  CA  ALA A   1       1.000   x.000   3.000\nEND\n", "line 2",
       "'x.000'"},
      {".cif", "data_a\nloop_\n_atom_site_label\n", "line 3", "small molecule"},
      {".cif",
       "data_a\nloop_\n_atom_site.type_symbol\n_atom_site.Cartn_x\n_atom_site.Cartn_y\n"
       "_atom_site.Cartn_z\n_atom_site.pdbx_PDB_model_num\nC 0 0 0 1 7\nC 2 2 2 1\nC 3 3 3 1\n",
       "line 8", "more or fewer values"},
      {".ply",
       "ply\nformat binary_little_endian 1.0\nelement vertex " + huge +
           "\nproperty float x\nproperty float y\nproperty float z\nend_header\n123456789012",
       "scene.ply", huge}};
  for (const auto& [extension, text, place, cause] : cases) {
    std::string messages;
    try {
      const SceneRead read = read_text(text, extension);
      if (read.failed) messages = read.messages;
    } catch (const InputError& error) {
      messages = error.what();
    }
    EXPECT_THAT(messages, testing::AllOf(HasSubstr(place), HasSubstr(cause)))
        << text.substr(0, 200);
  }
}

TEST(Elements, ComeFromSymbolsNumbersAndForceFieldTypes) {
  for (const auto& [word, symbol] : std::map<std::string, std::string>{
           {"fe", "Fe"}, {"26", "Fe"}, {"Fe2+", "Fe"}, {"OW", "O"}, {"HW1", "H"}, {"Qq", "Qq"}})
    EXPECT_EQ(element_of_word(word), symbol);
  // These are Bondi's radii.
  EXPECT_EQ(element_radius("C"), 1.7F);
  EXPECT_EQ(element_radius("O"), 1.52F);
  EXPECT_EQ(element_radius("Qq"), std::nullopt);
}

RowValues rows_at(const std::vector<Vec3>& points) {
  RowValues values;
  for (const Vec3 point : points) {
    for (const double each : {point.x, point.y, point.z}) values.push_back(value_of(each));
  }
  return values;
}

std::vector<Vec3> cubic_lattice(int side, double spacing) {
  std::vector<Vec3> points;
  for (int i = 0; i < side * side * side; ++i) {
    const auto [row, x] = std::div(i, side);
    const auto [z, y] = std::div(row, side);
    points.push_back(Vec3{1.0 * x, 1.0 * y, 1.0 * z} * spacing);
  }
  return points;
}

TEST(SpacingProbes, FindALatticesSpacingDespiteStraysAndDuplicates) {
  const std::vector<Vec3> lattice = cubic_lattice(12, 0.25);
  std::vector<Vec3> points = {{1e6, 0, 0}, {0, -1e5, 0}};
  for (int copy = 0; copy < 2; ++copy) points.insert(points.end(), lattice.begin(), lattice.end());
  const RowValues values = rows_at(points);
  SpacingProbes probes;
  probes.sample({values, 3});
  probes.find_neighbours({values, 3});
  EXPECT_EQ(probes.spacing(), 0.25);
}

TEST(Outline, BoundsABoxClosely) {
  const RowValues values = rows_at(cubic_lattice(3, 1));
  Outline outline;
  outline.add({values, 3});
  for (const Vec3 point : cubic_lattice(7, 0.3)) {
    const Vec3 direction = point - Vec3{1, 1, 1};
    const double exact =
        2 * (std::max(direction.x, 0.0) + std::max(direction.y, 0.0) + std::max(direction.z, 0.0));
    EXPECT_NEAR(outline.reach(direction), exact, 1e-5);
  }
}

}  // namespace
}  // namespace mpitrace
