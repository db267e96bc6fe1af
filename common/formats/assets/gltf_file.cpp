// Reads glTF through Assimp. We flatten its nodes ourselves, because Assimp's post-processing steps
// take time quadratic in the number of materials or vertices.

#include <assimp/DefaultIOSystem.h>
#include <assimp/MemoryIOWrapper.h>

#include <assimp/Importer.hpp>

#include "common/base/available_memory.h"
#include "common/formats/assets/gltf_materials.h"
#include "common/formats/assets/model.h"
#include "common/formats/assets/model_readers.h"
#include "common/formats/assets/named_files.h"
#include "common/formats/text/extension.h"

namespace mpitrace {
namespace {

// The file system that Assimp sees. Each file is read through Sources, so that it is hashed.
class GltfFiles final : public Assimp::IOSystem {
 public:
  // Assimp gets `bytes` for the file `model`.
  GltfFiles(std::filesystem::path model, std::string bytes, Sources& sources)
      : model_(std::move(model)), bytes_(std::move(bytes)), sources_(sources) {}

  Assimp::IOStream* Open(const char* name, const char* /*mode*/) override {
    if (name == model_) return open_bytes(bytes_);
    // This is a buffer. Assimp has put the model's folder before the name in the file.
    const std::array folder = {model_.parent_path() / ""};
    std::string_view written = name;
    if (written.starts_with(folder[0].native())) written.remove_prefix(folder[0].native().size());
    const std::filesystem::path path = find_named_file(written, folder, sources_);
    try {
      return open_bytes(buffers_.emplace_back(sources_.read_binary(path)));
    } catch (const InputError&) {
      return nullptr;
    }
  }

  void Close(Assimp::IOStream* file) override { disk_.Close(file); }
  bool Exists(const char* name) const override { return name == model_ || disk_.Exists(name); }
  char getOsSeparator() const override { return disk_.getOsSeparator(); }

 private:
  static Assimp::IOStream* open_bytes(const std::string& bytes) {
    return new Assimp::MemoryIOStream(reinterpret_cast<const std::uint8_t*>(bytes.data()),
                                      bytes.size());
  }

  Assimp::DefaultIOSystem disk_;
  std::filesystem::path model_;
  std::string bytes_;
  Sources& sources_;
  // Assimp's streams point into these.
  std::deque<std::string> buffers_;
};

std::unique_ptr<const aiScene> import_gltf(const std::filesystem::path& path, Sources& sources,
                                           UvTransforms& uv_transforms) {
  const std::filesystem::path name = without_gzip_suffix(path);
  std::string bytes =
      sanitized_gltf(sources.read_binary(path),
                     named_by_extension<ModelKind>(name) == ModelKind::kGlb, uv_transforms);
  Assimp::Importer importer;
  // The importer takes ownership of its IO handler.
  importer.SetIOHandler(new GltfFiles(name, std::move(bytes), sources));
  if (importer.ReadFile(name.string(), 0) == nullptr) throw InputError(importer.GetErrorString());
  return std::unique_ptr<const aiScene>(importer.GetOrphanedScene());
}

// Calls visit(part's index, transform) for each part, which is one of Assimp's meshes, of each
// node.
void for_each_part(const aiScene& source, const aiNode& node, const Affine& parent,
                   const auto& visit) {
  const aiMatrix4x4& local = node.mTransformation;
  const Affine map = parent * Affine{{local.a1, local.b1, local.c1},
                                     {local.a2, local.b2, local.c2},
                                     {local.a3, local.b3, local.c3},
                                     {local.a4, local.b4, local.c4}};
  for (const unsigned part : std::span(node.mMeshes, node.mNumMeshes)) {
    if (part < source.mNumMeshes) visit(part, map);
  }
  for (const aiNode* child : std::span(node.mChildren, node.mNumChildren))
    for_each_part(source, *child, map, visit);
}

void for_each_part(const aiScene& source, const auto& visit) {
  if (source.mRootNode != nullptr) for_each_part(source, *source.mRootNode, {}, visit);
}

// A part's triangles, and the vertices that they use. Parts often share all of a file's vertices.
struct PartTriangles {
  explicit PartTriangles(const aiMesh& part) {
    std::vector<std::uint32_t> numbers(part.mVertices == nullptr ? 0 : part.mNumVertices, kNoIndex);
    for (const aiFace& face : std::span(part.mFaces, part.mNumFaces)) {
      if (face.mNumIndices != 3) continue;
      for (const unsigned vertex : std::span(face.mIndices, 3)) {
        if (vertex >= numbers.size()) throw InputError("a face names a vertex that is not there");
        if (numbers[vertex] == kNoIndex) {
          numbers[vertex] = vertices.size();
          vertices.push_back(vertex);
        }
        corners.push_back(numbers[vertex]);
      }
    }
  }

  std::vector<unsigned> vertices;
  // These index `vertices`, three for each triangle.
  std::vector<std::uint32_t> corners;
};

// Makes a copy of a part for each node that refers to it.
class GltfFlattener {
 public:
  GltfFlattener(const aiScene& source, GltfMaterials& materials)
      : source_(source), materials_(materials), parts_(source.mNumMeshes) {}

  PolygonMesh flatten() && {
    measure();
    mesh_.has_one_index = true;
    for_each_part(source_, [&](unsigned part, const Affine& map) {
      add_triangles(part, map.determinant() < 0);
      add_vertices(part, map);
    });
    mesh_.materials = materials_.used();
    return std::move(mesh_);
  }

 private:
  static Vec3 to_vec3(const aiVector3D& vector) { return {vector.x, vector.y, vector.z}; }

  // Checks the size first, since a small file may refer to a part very often.
  void measure() {
    std::size_t triangles = 0;
    std::size_t vertices = 0;
    for_each_part(source_, [&](unsigned index, const Affine&) {
      const aiMesh& part = *source_.mMeshes[index];
      if (!parts_[index]) parts_[index].emplace(part);
      triangles += parts_[index]->corners.size() / 3;
      vertices += parts_[index]->vertices.size();
      has_normals_ = has_normals_ || part.HasNormals();
      has_colours_ = has_colours_ || part.HasVertexColors(0);
      has_uvs_ = has_uvs_ || part.HasTextureCoords(materials_.uv_set_of(part));
    });
    check_model_size(triangles, "triangles");
    check_model_size(vertices, "vertices");
    // Smooth triangles and their points need at least this much.
    const std::size_t bytes = triangles * (sizeof(IndexedTriangles::Face) + sizeof(CornerNormals)) +
                              vertices * sizeof(Vec3);
    constexpr std::size_t kSureBytes = std::size_t{16} << 20U;
    if (bytes > kSureBytes && bytes > available_memory_bytes())
      throw InputError(fmt::format(
          "its nodes make {} triangles, which need more memory than is free", triangles));
    VertexArrays& arrays = mesh_.vertices;
    arrays.points.reserve(vertices);
    arrays.normals.reserve(has_normals_ ? vertices : 0);
    arrays.colours.reserve(has_colours_ ? vertices : 0);
    arrays.uvs.reserve(has_uvs_ ? vertices : 0);
  }

  // A mirroring transform reverses the winding, so two corners are swapped to restore it.
  void add_triangles(unsigned index, bool is_mirrored) {
    const aiMesh& part = *source_.mMeshes[index];
    const std::uint32_t material = materials_.index_of(part);
    const bool has_uvs = part.HasTextureCoords(materials_.uv_set_of(part));
    const std::vector<std::uint32_t>& corners = parts_[index]->corners;
    const std::size_t second = is_mirrored ? 2 : 1;
    for (std::size_t first = 0; first < corners.size(); first += 3) {
      if (mesh_.lists.empty() || mesh_.lists.back().is_full()) mesh_.lists.emplace_back();
      PolygonList& list = mesh_.lists.back();
      if (first == 0 || list.runs.empty())
        list.runs.push_back({static_cast<std::uint32_t>(list.sizes.size()), material, has_uvs});
      for (const std::size_t corner : {first, first + second, first + 3 - second})
        list.points.push_back(mesh_.vertices.points.size() + corners[corner]);
      list.end_polygon(3);
    }
  }

  void add_vertices(unsigned index, const Affine& map) {
    const aiMesh& part = *source_.mMeshes[index];
    const Affine for_normals = map_for_normals(map);
    const aiVector3D* const uvs = part.mTextureCoords[materials_.uv_set_of(part)];
    VertexArrays& arrays = mesh_.vertices;
    for (const unsigned at : parts_[index]->vertices) {
      arrays.points.push_back(map.point(to_vec3(part.mVertices[at])));
      if (has_normals_)
        arrays.normals.push_back(VertexArrays::normal_of(
            part.HasNormals() ? for_normals.vector(to_vec3(part.mNormals[at])) : Vec3{}));
      if (has_uvs_) arrays.uvs.push_back(uvs == nullptr ? Uv{} : Uv{uvs[at].x, uvs[at].y});
      if (!has_colours_) continue;
      // A colour that is no number is white, whatever the range of the others.
      const aiColor4D colour = part.HasVertexColors(0) ? part.mColors[0][at] : aiColor4D(NAN);
      arrays.colours.push_back({colour.r, colour.g, colour.b});
    }
  }

  const aiScene& source_;
  GltfMaterials& materials_;
  std::vector<std::optional<PartTriangles>> parts_;
  // These say whether any part has them.
  bool has_normals_ = false;
  bool has_colours_ = false;
  bool has_uvs_ = false;
  PolygonMesh mesh_;
};

}  // namespace

PolygonMesh read_gltf(const std::filesystem::path& path, ReadContext& context, SourceSpan place) {
  UvTransforms uv_transforms;
  const std::unique_ptr source = import_gltf(path, context.sources, uv_transforms);
  GltfMaterials materials(*source, uv_transforms, path.parent_path(), context, place);
  return GltfFlattener(*source, materials).flatten();
}

}  // namespace mpitrace
