#include "common/formats/assets/ply_model.h"

#include <algorithm>
#include <cmath>
#include <numeric>

#include "common/base/error.h"

namespace mpitrace {
namespace {

using Names = std::initializer_list<std::string_view>;

const PlyElement& element_named(const PlyFile& file, std::string_view name) {
  static const PlyElement none;
  const auto found = std::ranges::find(file.elements, name, &PlyElement::name);
  return found == file.elements.end() ? none : *found;
}

const PlyColumn* column_named(const PlyElement& element, Names names, bool is_list = false) {
  for (const PlyColumn& column : element.columns) {
    if (column.is_list() == is_list && std::ranges::count(names, column.name) > 0) return &column;
  }
  return nullptr;
}

// Two or three columns that make a vector.
class Vectors {
 public:
  Vectors(const PlyElement& element, std::initializer_list<Names> axes) {
    for (const Names names : axes) columns_.push_back(column_named(element, names));
  }

  bool exist() const { return std::ranges::count(columns_, nullptr) == 0; }

  aiVector3D at(std::size_t record) const {
    aiVector3D vector;
    for (unsigned axis = 0; axis < columns_.size(); ++axis)
      vector[axis] = static_cast<float>(columns_[axis]->values[record]);
    return vector;
  }

  aiColor4D colour_at(std::size_t record) const {
    const PlyType type = columns_[0]->type;
    const float full = type.kind == PlyType::kReal ? 1 : (type.size == 2 ? 65535 : 255);
    const aiVector3D levels = at(record);
    return {levels.x / full, levels.y / full, levels.z / full, 1};
  }

 private:
  std::vector<const PlyColumn*> columns_;
};

Vectors colours_of(const PlyElement& element) {
  return {element,
          {{"red", "r", "diffuse_red"},
           {"green", "g", "diffuse_green"},
           {"blue", "b", "diffuse_blue"}}};
}

// The vertex indices of all polygons: first the file's faces, then its strips' triangles.
struct Faces {
  std::vector<double> vertices;
  std::vector<unsigned> sizes;

  void add(std::span<const double> corners) {
    vertices.insert(vertices.end(), corners.begin(), corners.end());
    sizes.push_back(corners.size());
  }

  // Adds triangle strips, reversing every second triangle. An index of -1 starts another strip.
  void add_strips(std::span<const double> list) {
    std::size_t strip_length = 0;
    for (std::size_t i = 0; i < list.size(); ++i) {
      strip_length = list[i] == -1 ? 0 : strip_length + 1;
      if (strip_length >= 3)
        add(std::array{list[i - 1 - strip_length % 2], list[i - 2 + strip_length % 2], list[i]});
    }
  }
};

Faces faces_of(const PlyFile& file) {
  Faces faces;
  for (const std::string_view name : {"face", "tristrips"}) {
    const PlyElement& element = element_named(file, name);
    if (element.count == 0) continue;
    const PlyColumn* lists = column_named(element, {"vertex_indices", "vertex_index"}, true);
    if (lists == nullptr) throw InputError("its faces have no list named vertex_indices");
    for (std::size_t i = 0; i < element.count; ++i)
      name == "face" ? faces.add(lists->list(i)) : faces.add_strips(lists->list(i));
  }
  return faces;
}

// Each corner becomes a vertex, so that faces can have their own colours and texture coordinates.
void add_corners(const PlyElement& vertices, const Faces& faces, aiMesh& part) {
  const Vectors points(vertices, {{"x"}, {"y"}, {"z"}});
  const Vectors normals(vertices, {{"nx", "normal_x"}, {"ny", "normal_y"}, {"nz", "normal_z"}});
  const Vectors uvs(vertices, {{"u", "s", "tx", "texture_u"}, {"v", "t", "ty", "texture_v"}});
  const Vectors colours = colours_of(vertices);
  if (!points.exist()) throw InputError("it has no vertices with x, y and z");
  const unsigned count = part.mNumVertices = faces.vertices.size();
  part.mVertices = new aiVector3D[count];
  if (normals.exist()) part.mNormals = new aiVector3D[count];
  if (uvs.exist()) part.mTextureCoords[0] = new aiVector3D[count];
  if (colours.exist()) part.mColors[0] = new aiColor4D[count];
  for (unsigned corner = 0; corner < count; ++corner) {
    const double number = faces.vertices[corner];
    if (number < 0 || number >= static_cast<double>(vertices.count) || number != std::floor(number))
      throw InputError("a face names a vertex that is not there");
    const auto vertex = static_cast<std::size_t>(number);
    part.mVertices[corner] = points.at(vertex);
    if (normals.exist()) part.mNormals[corner] = normals.at(vertex);
    if (uvs.exist()) part.mTextureCoords[0][corner] = uvs.at(vertex);
    if (colours.exist()) part.mColors[0][corner] = colours.colour_at(vertex);
  }
}

void add_faces(const Faces& faces, aiMesh& part) {
  part.mFaces = new aiFace[faces.sizes.size()];
  unsigned first = 0;
  for (const unsigned size : faces.sizes) {
    aiFace& face = part.mFaces[part.mNumFaces++];
    face.mIndices = new unsigned[face.mNumIndices = size];
    std::iota(face.mIndices, face.mIndices + size, first);
    first += size;
  }
}

void add_face_colours(const PlyElement& faces, aiMesh& part) {
  const Vectors colours = colours_of(faces);
  if (!colours.exist() || part.mColors[0] != nullptr) return;
  part.mColors[0] = new aiColor4D[part.mNumVertices];
  for (std::size_t i = 0; i < faces.count; ++i) {
    for (const unsigned corner : std::span(part.mFaces[i].mIndices, part.mFaces[i].mNumIndices))
      part.mColors[0][corner] = colours.colour_at(i);
  }
}

void add_face_uvs(const PlyElement& faces, aiMesh& part) {
  const PlyColumn* lists = column_named(faces, {"texcoord"}, true);
  if (lists == nullptr) return;
  if (part.mTextureCoords[0] == nullptr) part.mTextureCoords[0] = new aiVector3D[part.mNumVertices];
  for (std::size_t i = 0; i < faces.count; ++i) {
    const std::span<const double> list = lists->list(i);
    for (std::size_t at = 0; at < part.mFaces[i].mNumIndices && 2 * at + 1 < list.size(); ++at) {
      part.mTextureCoords[0][part.mFaces[i].mIndices[at]] = {
          static_cast<float>(list[2 * at]), static_cast<float>(list[2 * at + 1]), 0};
    }
  }
}

std::unique_ptr<aiScene> scene_of_one_part() {
  auto scene = std::make_unique<aiScene>();
  scene->mMeshes = new aiMesh* [1] { new aiMesh };
  scene->mMaterials = new aiMaterial* [1] { new aiMaterial };
  scene->mRootNode = new aiNode;
  scene->mRootNode->mMeshes = new unsigned[1]{0};
  scene->mNumMeshes = scene->mNumMaterials = scene->mRootNode->mNumMeshes = 1;
  return scene;
}

}  // namespace

std::unique_ptr<aiScene> ply_model(const PlyFile& file) {
  std::unique_ptr<aiScene> scene = scene_of_one_part();
  aiMesh& part = *scene->mMeshes[0];
  const Faces faces = faces_of(file);
  add_corners(element_named(file, "vertex"), faces, part);
  add_faces(faces, part);
  add_face_colours(element_named(file, "face"), part);
  add_face_uvs(element_named(file, "face"), part);
  const aiString image(file.image);
  scene->mMaterials[0]->AddProperty(&image, AI_MATKEY_TEXTURE_DIFFUSE(0));
  return scene;
}

}  // namespace mpitrace
