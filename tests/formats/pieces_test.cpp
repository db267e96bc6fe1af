// Large .rt and .dat files are read in pieces. These tests make the pieces tiny.

#include <fmt/format.h>
#include <gtest/gtest.h>

#include <map>
#include <random>

#include "common/base/error.h"
#include "common/formats/complete_scene.h"
#include "common/formats/read_scene.h"
#include "tests/support/scenes.h"
#include "tests/support/temp_folder.h"

namespace mpitrace {
namespace {

constexpr std::size_t kOnePiece = std::size_t{64} << 20U;

template <class... Values>
std::string raw_bytes(const Values&... values) {
  return (std::string(reinterpret_cast<const char*>(&values), sizeof values) + ...);
}

// Returns each shape's bytes by its id, whatever the blocks are.
std::map<ShapeId, std::string> shapes_by_id(const Scene& scene) {
  std::map<ShapeId, std::string> shapes;
  scene.for_each([&](const auto& shape, ShapeId id, const Appearance& appearance) {
    shapes[id] = raw_bytes(shape, appearance);
  });
  for (const ShapeBlock& block : scene.blocks) {
    const IndexedTriangles& indexed = block.indexed;
    for (std::size_t i = 0; i < indexed.faces.size(); ++i) {
      std::string& bytes = shapes[block.first_id + indexed.faces[i].id];
      const auto& normals = indexed.normal_sets[0];
      bytes += raw_bytes(normals.empty() ? CornerNormals{} : normals[i]);
      for (const std::uint32_t vertex : indexed.faces[i].vertices)
        bytes += raw_bytes(indexed.colours.empty() ? Rgb::grey(1) : indexed.colours[vertex]);
    }
  }
  return shapes;
}

struct Reading {
  std::string messages;
  std::vector<InputFile> files;
  std::map<ShapeId, std::string> shapes;
  std::vector<std::string> shape_lines;
  std::size_t blocks = 0;
  std::string all_bytes;
  std::string bytes_without_shapes;
};

Reading read_in_pieces(const std::filesystem::path& path, std::size_t piece_bytes, int threads) {
  const ReadOptions options{
      .check = true, .flags{}, .threads = threads, .piece_bytes = piece_bytes};
  ReadContext context(options);
  read_scene(path, std::nullopt, context);
  Reading reading;
  reading.messages = context.diagnostics.to_text(context.sources);
  if (context.diagnostics.failed()) return reading;
  Scene& scene = context.builder.scene;
  reading.files = context.sources.hash().files();
  reading.shapes = shapes_by_id(scene);
  for (const FileLine& line : context.builder.source_map.shapes)
    reading.shape_lines.push_back(context.sources.describe(line));
  reading.blocks = scene.blocks.size();
  reading.all_bytes = bytes_of(scene);
  scene.blocks.clear();
  reading.bytes_without_shapes = bytes_of(scene);
  return reading;
}

// Returns the most blocks that any reading had.
std::size_t expect_same_in_pieces(const std::filesystem::path& path) {
  const Reading whole = read_in_pieces(path, kOnePiece, 1);
  std::size_t blocks = 0;
  for (const std::size_t piece_bytes : {7, 300, 2500}) {
    SCOPED_TRACE(piece_bytes);
    const Reading pieces = read_in_pieces(path, piece_bytes, 1);
    EXPECT_EQ(pieces.messages, whole.messages);
    EXPECT_TRUE(pieces.files == whole.files);
    EXPECT_TRUE(pieces.shapes == whole.shapes);
    EXPECT_EQ(pieces.shape_lines, whole.shape_lines);
    EXPECT_TRUE(pieces.bytes_without_shapes == whole.bytes_without_shapes);
    const Reading threaded = read_in_pieces(path, piece_bytes, 3);
    EXPECT_EQ(threaded.messages, whole.messages);
    EXPECT_TRUE(threaded.files == whole.files);
    EXPECT_TRUE(threaded.all_bytes == pieces.all_bytes);
    blocks = std::max(blocks, pieces.blocks);
  }
  return blocks;
}

using Statements = std::vector<std::string_view>;

struct Grammar {
  std::string_view extension;
  std::string_view head;
  std::string_view tail;
  // In these, % stands for a random digit, and ~ for a blank or a line end.
  Statements usual;
  Statements rare;
  Statements wrong;
};

// Writes a scene and its include. The seed also chooses the line ends, and whether there are
// errors.
std::filesystem::path write_random_scene(const TempFolder& folder, const Grammar& grammar,
                                         unsigned seed, std::string_view line_end) {
  std::mt19937 random(seed);
  const auto statements = [&](int count, bool is_included) {
    std::string text;
    while (count-- > 0) {
      const unsigned luck = is_included ? 99 : random() % 100;
      const Statements& pool = luck == 0 && seed % 3 == 0 ? grammar.wrong
                               : luck < 8                 ? grammar.rare
                                                          : grammar.usual;
      for (const char letter : pool[random() % pool.size()]) {
        if (letter == '~') {
          text += random() % 2 == 0 ? " " : line_end;
        } else {
          text += letter == '%' ? static_cast<char>('0' + random() % 10) : letter;
        }
      }
      text += line_end;
    }
    return text;
  };
  folder.write("part", statements(30, true));
  std::string text = fmt::format("\ufeff{}{}", grammar.head, statements(300, false));
  text += grammar.tail;
  if (seed % 6 == 0) text.resize(text.size() - 30);
  return folder.write(fmt::format("scene{}", grammar.extension), text);
}

void expect_random_scenes_same(const Grammar& grammar, const Statements& line_ends) {
  constexpr unsigned kScenes = 24;
  std::size_t blocks = 0;
  for (unsigned seed = 0; seed < kScenes; ++seed) {
    SCOPED_TRACE(seed);
    const TempFolder folder;
    const std::string_view line_end = line_ends[seed / 6 % line_ends.size()];
    blocks += expect_same_in_pieces(write_random_scene(folder, grammar, seed, line_end));
  }
  // Only a piece that is read apart from the scene makes a block of its own.
  EXPECT_GT(blocks, 10 * kScenes);
}

TEST(Pieces, ChangeNothingInRtFiles) {
  expect_random_scenes_same(
      {".rt",
       "C 0,0,-50 0,0,1 70\nA 1 9,9,9\n",
       "material m1 reflect=0.5\nL 0,0,0 1",
       {"sp %,-%.%%,%e-1 % %,%%,1%%", "sp % , %,%\t1 1,2,3 material=m%", "  # %% é sp",
        "cy %,%,% 0,1,% 1 % 9,9,9 reflect=0.% (a remark)", "tr %,0,0 0,%,0 0,0,% 9,9,9 // %",
        "py %,%,% 2 9,9,9", "cu %,%,% 1 ior=1.% 9,9,9", ""},
       {"L %,%,% 1.%", "include part", "material n%%% emit=1", "set depth 1%", "c %,0,0 0,0,0 50",
        "sp 0,0,0 1 9,9,9 extra", "sp 0,0,0 1 9,9,9 shadow=x", "sp 0,0,0 1 9,9,9 shadow=x",
        "area 0,9,0 0,-1,0 1 1 1"},
       {"sp 0,0 1 9,9,9", "sphere", "A 1 9,9,9", "include nothing",
        "sp 0,0,0 1 9,9,9 bump=no.png"}},
      {"\n", "\r\n", "\r"});
}

TEST(Pieces, ChangeNothingInTachyonFiles) {
  expect_random_scenes_same(
      {".dat",
       "Begin_Scene Camera End_Camera ",
       "Light Center 0 0 0 Rad 1 Color 1 1 1 End_Scene ignored",
       {("Sphere~Center % -%.% %e-1~Rad %~Texture Ambient 0 Diffuse 0.% Specular 0 Opacity 1 "
         "Color 0.% 1 1~TexFunc 0"),
        "SPHERE~CENTER %~%~%~RAD 1~t%", "FCylinder Base % % %~Apex % % %~Rad 1~T%",
        ("VCSTri V0 % 0 0 V1 0 % 0 V2 0 0 %~N0 nan 0 1 N1 0 % 1 N2 0 0 1~C0 1 0.% 1 C1 1 1 1 C2 1 "
         "1 "
         "1 Ambient~0 Diffuse 1 Specular 0 Opacity 1 VCST"),
        "PolyCylinder Points 2~% % %~% % % Rad 1 Sphere",
        ("VertexArray Numverts 3 Coords~% % %~% % %~% % %~Normals 0 0 1~nan 0 1~0 % 1 t% "
         "TriStrip 4~0 1~2 0~End_VertexArray")},
       {"TexDef t% Ambient 0.% Diffuse 1 Specular 0 Opacity 1 Color 0.% 0 0 TexFunc 0",
        "TexAlias T% t%", "Start_ClipGroup NumPlanes 1~1 0 0 %", "End_ClipGroup", "Include~part",
        "# Sphere é \"\n", "Resolution 1% 1%", "Sphere Center 0 0 0 Rad 1 \"a # Sphere\"",
        "Directional_Light Direction 1 % 0 Color 1 1 1", "Sphere Center 0 0 0 Rad 1 Ambient"},
       {"Sphere Center 1 2", "Cube 1 2 3", "7", "Include nothing", "Tri V0 1 2 x"}},
      {"\n", "\r\n", "\r", " "});
}

TEST(Pieces, AMessageCountsLinesAndCharactersOverAllOfThem) {
  const TempFolder folder;
  std::string text = "Begin_Scene Camera End_Camera\r\n\r\n\n";
  // Each of these has 28 characters.
  for (int i = 0; i < 1000; ++i) text += "Sphere Center 1 2 3 Rad 1 é ";
  const auto path = folder.write("a.dat", text + "Sphere Center x End_Scene");
  EXPECT_NE(read_in_pieces(path, 500, 2).messages.find("a.dat:4:28015: error: Center must be"),
            std::string::npos);
}

TEST(Pieces, AreHashedAsOneText) {
  const TempFolder folder;
  std::string text = "Begin_Scene Camera End_Camera End_Scene\n";
  for (int i = 0; i < 1000; ++i) text += fmt::format("word {}\n", i);
  EXPECT_EQ(read_in_pieces(folder.write("a.dat", text), 500, 2).files.at(0).hash, hash_of(text));
}

TEST(Pieces, AFaultInALateOneRefusesTheFile) {
  const TempFolder folder;
  std::string text = "C 0,0,-5 0,0,1 70\n";
  for (int i = 0; i < 1000; ++i) text += "sp 0,0,0 1 9,9,9\n";
  const auto path = folder.write("binary.rt", text + '\0');
  EXPECT_THROW(read_in_pieces(path, 500, 3), InputError);
  EXPECT_NE(read_in_pieces(folder.write("a.rt", "include binary.rt"), 500, 3)
                .messages.find("a.rt:1:9: error: cannot read"),
            std::string::npos);
}

// A zigzag between y = 0 and y = 1, in which vertex 101 repeats vertex 99.
TEST(Pieces, ALongVertexArrayKeepsItsVerticesOnceAndDropsTrianglesWithoutArea) {
  constexpr int kVertices = 40'000;
  std::string points;
  std::string colours;
  std::string indices;
  for (int i = 0; i < kVertices; ++i) {
    points += fmt::format("{} {} 0\n", i == 101 ? 99 : i, i % 2);
    colours += fmt::format("1 {} 0\n", i % 2);
    indices += fmt::format("{}\n", i);
  }
  const TempFolder folder;
  const auto path = folder.write(
      "a.dat", fmt::format("Begin_Scene Camera End_Camera VertexArray Numverts {0} Coords {1} "
                           "Normals {2} Colors {2} t TriStrip {0} {3} End_VertexArray End_Scene",
                           kVertices, points, colours, indices));
  const Scene scene = read_file(path, {.flags{}, .threads = 3, .piece_bytes = 9999}).scene;
  ASSERT_EQ(scene.count(), kVertices - 3);
  const IndexedTriangles& indexed = scene.blocks.at(0).indexed;
  EXPECT_EQ(indexed.points.size(), kVertices);
  // The last triangle is an odd one of the strip, and so has two corners swapped.
  EXPECT_EQ(indexed.faces.back().id, kVertices - 4);
  EXPECT_EQ(indexed.triangle(indexed.faces.back()).corners,
            (std::array<Vec3, 3>{{{39'998, 0, 0}, {39'997, 1, 0}, {39'999, 1, 0}}}));
  EXPECT_EQ(indexed.colours.back(), (Rgb{1, 1, 0}));
  EXPECT_EQ(indexed.normal_sets[0].back()[0], PackedNormal::of({1, 0, 0}));
  EXPECT_TRUE(bytes_of(scene) == bytes_of(read_file(path, {}).scene));
}

TEST(Limits, TheIdChannelIsRefusedWhereItWouldOverflow) {
  const ReadOptions options = with_flags({{"aov", "id"}});
  const TempFolder folder;
  ReadContext context(options);
  read_scene(folder.write("a.rt", "C 0,0,-5 0,0,1 70\nsp 0,0,0 1 9,9,9"), std::nullopt, context);
  std::uint64_t& ids = context.builder.scene.blocks.at(0).ids;
  ids = (std::uint64_t{1} << 32U) - 2;
  EXPECT_NO_THROW(complete_scene(context));
  ++ids;
  EXPECT_THROW(complete_scene(context), InputError);
}

}  // namespace
}  // namespace mpitrace
