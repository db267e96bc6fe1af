// Models that are large enough to be read in several pieces.

#include <fmt/format.h>
#include <gmock/gmock.h>

#include <bit>

#include "common/formats/assets/model_stream.h"
#include "tests/support/random.h"
#include "tests/support/scenes.h"
#include "tests/support/temp_folder.h"

namespace mpitrace {
namespace {

using testing::HasSubstr;

// A rough terrain, whose faces are in random order. All its numbers are exact floats.
struct Terrain {
  static constexpr int kSide = 170;

  Terrain() {
    Random random(7);
    for (int z = 0; z < kSide; ++z) {
      for (int x = 0; x < kSide; ++x) {
        points.push_back({1.0 * x, random.integer(0, 1024) / 1024.0, 1.0 * z});
        const int at = z * kSide + x;
        if (x == 0 || z == 0) continue;
        faces.push_back({at, at - kSide, at - kSide - 1});
        faces.push_back({at, at - kSide - 1, at - 1});
      }
    }
    for (std::size_t i = 1; i < faces.size(); ++i)
      std::swap(faces[i], faces[random.integer(0, static_cast<int>(i))]);
  }

  std::string point(int i) const {
    return fmt::format("{} {} {}", points[i].x, points[i].y, points[i].z);
  }

  // Each face has a continued line, and some numbers count backward.
  std::string obj(std::string_view end = "\n") const {
    std::string text;
    for (int i = 0; i < std::ssize(points); ++i) text += fmt::format("v {}{}", point(i), end);
    for (const auto& [a, b, c] : faces)
      text +=
          fmt::format("f {1} \\{0}#{0}{0}{2} {3}{0}", end, a + 1, b - std::ssize(points), c + 1);
    return text;
  }

  std::string ply_header(std::string_view format) const {
    return fmt::format(
        "ply\nformat {} 1.0\nelement vertex {}\nproperty float x\nproperty float y\nproperty float "
        "z\nelement face {}\nproperty list uchar uchar unused\nproperty list uchar int "
        "vertex_indices\nend_header\n",
        format, points.size(), faces.size());
  }

  std::string text_ply() const {
    std::string text = ply_header("ascii");
    for (int i = 0; i < std::ssize(points); ++i) text += point(i) + "\n\n";
    for (const auto& [a, b, c] : faces) text += fmt::format("0 3 {} {} {}\n", a, b, c);
    return text;
  }

  static void append(auto value, std::endian order, std::string& bytes) {
    auto own = std::bit_cast<std::array<char, sizeof value>>(value);
    if (order != std::endian::native) std::ranges::reverse(own);
    bytes.append(own.begin(), own.end());
  }

  static void append_point(Vec3 at, std::endian order, std::string& bytes) {
    for (int axis = 0; axis < 3; ++axis) append(static_cast<float>(at[axis]), order, bytes);
  }

  // The faces' records differ in size.
  std::string binary_ply(std::endian order) const {
    std::string bytes =
        ply_header(order == std::endian::big ? "binary_big_endian" : "binary_little_endian");
    for (const Vec3& each : points) append_point(each, order, bytes);
    for (const auto& face : faces) {
      bytes += face[0] % 9 == 0 ? std::string_view("\2ab\3") : std::string_view("\0\3", 2);
      for (const int corner : face) append(corner, order, bytes);
    }
    return bytes;
  }

  std::string text_stl() const {
    std::string text = "solid\n";
    for (const auto& [a, b, c] : faces) {
      text += fmt::format("facet outer loop vertex {} vertex {} vertex {} ENDLOOP{}", point(a),
                          point(b), point(c), a % 2 == 0 ? " # endloop endloop\n" : "\n");
    }
    return text + "endsolid\n";
  }

  std::string binary_stl() const {
    std::string bytes(84, '\0');
    for (const auto& face : faces) {
      bytes.append(12, '\0');
      for (const int corner : face) append_point(points[corner], std::endian::little, bytes);
      bytes.append(2, '\0');
    }
    return bytes;
  }

  std::vector<Vec3> points;
  std::vector<std::array<int, 3>> faces;
};

// Reads the model with one thread and with several, which must agree.
SceneRead read_model(const std::filesystem::path& path) {
  SceneRead read = read_file(path);
  for (const int threads : {2, 5}) {
    ReadOptions options;
    options.threads = threads;
    const SceneRead other = read_file(path, options);
    EXPECT_EQ(other.messages, read.messages);
    EXPECT_TRUE(bytes_of(other.scene) == bytes_of(read.scene)) << path << threads;
  }
  return read;
}

TEST(ModelPieces, GiveTheFilesTrianglesInEveryFormat) {
  const Terrain terrain;
  const TempFolder folder;
  UninitializedVector<CornerNormals> normals;
  for (const auto& [name, bytes] : {std::pair("lf.obj", terrain.obj()),
                                    {"crlf.obj", terrain.obj("\r\n")},
                                    {"cr.obj", terrain.obj("\r")},
                                    {"text.ply", terrain.text_ply()},
                                    {"little.ply", terrain.binary_ply(std::endian::little)},
                                    {"big.ply", terrain.binary_ply(std::endian::big)},
                                    {"text.stl", terrain.text_stl()},
                                    {"binary.stl", terrain.binary_stl()}}) {
    SCOPED_TRACE(name);
    ASSERT_GT(bytes.size(), 2 * ModelStream::kPieceBytes);
    const SceneRead read = read_model(folder.write(name, bytes));
    ASSERT_EQ(read.messages, "");
    const IndexedTriangles& indexed = read.scene.blocks.at(0).indexed;
    EXPECT_EQ(indexed.points.size(), terrain.points.size());
    ASSERT_EQ(indexed.faces.size(), terrain.faces.size());
    for (std::size_t i = 0; i < indexed.faces.size(); ++i) {
      for (int at = 0; at < 3; ++at)
        ASSERT_EQ(indexed.points[indexed.faces[i].vertices[at]],
                  terrain.points[terrain.faces[i][at]]);
    }
    if (normals.empty()) normals = indexed.normal_sets[0];
    EXPECT_EQ(normals.size(), terrain.faces.size());
    EXPECT_TRUE(indexed.normal_sets[0] == normals);
  }
}

TEST(ModelPieces, ReportTheFirstErrorWithItsLine) {
  const Terrain terrain;
  const TempFolder folder;
  Random random(3);
  struct Fault {
    std::string name;
    std::string text;
    // The first string becomes the second, in the line after a line feed.
    std::string_view from;
    std::string_view to;
    std::string_view cause;
  };
  for (Fault fault :
       {Fault{"a.obj", terrain.obj("\r\n"), "\nf ", "\nf x ", "'x' is not the number"},
        Fault{"a.obj", terrain.obj(), "\nf ", "\nf 99999 ", "there is no 'v' number 99999"},
        Fault{"a.obj", terrain.obj(), "\nf ", "\nf -99999 ", "there is no 'v' number -99999"},
        Fault{"a.ply", terrain.text_ply(), "\n0 3 ", "\n0 2 ", "more numbers"},
        Fault{"a.stl", terrain.text_stl(), "\nfacet outer", "\nfacet outer x", "'loop' should"}}) {
    std::size_t at = 0;
    for (const double fraction : {0.99, random.between(0.6, 0.9)}) {
      at = fault.text.find(
          fault.from, static_cast<std::size_t>(fraction * static_cast<double>(fault.text.size())));
      fault.text.replace(at, fault.from.size(), fault.to);
    }
    const auto line = 2 + std::ranges::count(fault.text.substr(0, at), '\n');
    EXPECT_THAT(read_model(folder.write(fault.name, fault.text)).messages,
                HasSubstr(fmt::format("line {}: {}", line, fault.cause)));
  }
}

TEST(ModelPieces, KeepEachCornersMaterialAndTextureCoordinates) {
  const Terrain terrain;
  const TempFolder folder;
  folder.write("a.mtl", "newmtl 0\nKd 0\nnewmtl 1\nKd 1\n");
  std::string text = "mtllib a.mtl\nv 9 9 9\n";
  for (int i = 0; i < std::ssize(terrain.points); ++i) text += "v " + terrain.point(i) + "\n";
  constexpr std::size_t kRun = 20'000;
  for (std::size_t i = 0; i < terrain.faces.size(); ++i) {
    const auto [a, b, c] = terrain.faces[i];
    if (i % kRun == 0) text += fmt::format("usemtl {}\n", i / kRun % 2);
    text += fmt::format("vt {} 0\nf {}/-1 {}/1 {}/1\nf 1 1 2\n", i, a + 2, b + 2, c + 2);
  }
  const SceneRead read = read_model(folder.write("a.obj", text));
  const ShapeBlock& block = read.scene.blocks.at(0);
  ASSERT_EQ(block.indexed.faces.size(), terrain.faces.size());
  EXPECT_EQ(std::ranges::count(block.indexed.points, Vec3{9, 9, 9}), 0);
  for (std::size_t i = 0; i < terrain.faces.size(); ++i) {
    const IndexedTriangles::Face& face = block.indexed.faces[i];
    ASSERT_EQ(block.palette[face.appearance].colour.r, i / kRun % 2);
    for (int at = 0; at < 3; ++at) {
      ASSERT_EQ(block.indexed.points[face.vertices[at]], terrain.points[terrain.faces[i][at]]);
      ASSERT_EQ(block.indexed.uvs[face.vertices[at]].u, at == 0 ? i : 0);
    }
  }
}

TEST(ModelPieces, OfOneLongStripGiveAllItsTriangles) {
  constexpr int kPoints = 120'000;
  std::string text = fmt::format(
      "ply\nformat ascii 1.0\nelement vertex {0}\nproperty int x\nproperty int y\nproperty int "
      "z\nelement tristrips 1\nproperty list int int vertex_indices\nend_header\n",
      kPoints);
  for (int i = 0; i < kPoints; ++i) text += fmt::format("{} {} 0\n", i / 2, i % 2);
  text += fmt::to_string(kPoints);
  for (int i = 0; i < kPoints; ++i) text += fmt::format(" {}", i);
  const TempFolder folder;
  const Scene scene = read_model(folder.write("a.ply", text)).scene;
  const std::vector triangles = scene.all<Triangle>();
  EXPECT_EQ(triangles.size(), kPoints - 2U);
  for (const Triangle& each : triangles) ASSERT_EQ(each.area_vector(), (Vec3{0, 0, -1}));
  EXPECT_TRUE(scene.blocks.at(0).indexed.normal_sets[0].empty());
}

TEST(ModelInstances, ShareAMeshAcrossAnglesUnlessTheFilesNormalsRewindIt) {
  const TempFolder folder;
  const std::string obj = Terrain().obj();
  std::string text = "A 1 9,9,9\nL 0,0,0 1\nC 0,0,-5 0,0,1 70\n";
  for (int i = 0; i < 3; ++i) text += "mesh a.obj\nmesh a.obj smooth=0\nmesh a.obj smooth=50\n";
  const std::filesystem::path path = folder.write("a.rt", text);

  folder.write("a.obj", obj);
  const Scene shared = read_model(path).scene;
  ASSERT_EQ(shared.meshes.size(), 1U);
  const auto& sets = shared.meshes[0].blocks.at(0).indexed.normal_sets;
  ASSERT_EQ(sets.size(), 3U);
  EXPECT_TRUE(sets[1].empty() && !sets[0].empty() && sets[0] == sets[2]);
  for (std::size_t i = 0; i < 9; ++i) EXPECT_EQ(shared.instances.at(i).normal_set, i / 3);

  folder.write("a.obj", "v 0 0 0\nv 1 0 0\nv 0 1 0\nvn 0 0 -1\nf 1//1 2//1 3//1\n" + obj);
  const Scene split = read_model(path).scene;
  ASSERT_EQ(split.meshes.size(), 2U);
  EXPECT_EQ(split.meshes[0].all<Triangle>()[0].area_vector().z, -1);
  EXPECT_EQ(split.meshes[1].all<Triangle>()[0].area_vector().z, 1);
}

}  // namespace
}  // namespace mpitrace
