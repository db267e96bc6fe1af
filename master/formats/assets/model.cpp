#include "master/formats/assets/model.h"

#include <assimp/postprocess.h>
#include <assimp/scene.h>

#include <assimp/Importer.hpp>
#include <utility>

#include "common/scene/bounds.h"
#include "master/formats/assets/gltf_check.h"
#include "master/formats/assets/model_files.h"
#include "master/formats/assets/model_materials.h"
#include "master/formats/assets/ply_check.h"
#include "master/geometry/facets.h"
#include "master/limits.h"
#include "master/text/extension.h"

namespace mpitrace {
namespace {

// For a file without normals.
constexpr double kUsualCrease = 50;

// Points, lines and empty faces can trip Assimp's steps. A part with nothing else keeps one point.
void drop_all_but_polygons(aiMesh& part) {
  unsigned kept = 0;
  part.mPrimitiveTypes = 0;
  for (aiFace& face : std::span(part.mFaces, part.mNumFaces)) {
    if (face.mNumIndices < 3) continue;
    part.mPrimitiveTypes |=
        face.mNumIndices == 3 ? aiPrimitiveType_TRIANGLE : aiPrimitiveType_POLYGON;
    std::swap(part.mFaces[kept].mIndices, face.mIndices);
    std::swap(part.mFaces[kept++].mNumIndices, face.mNumIndices);
  }
  if (kept == 0 && part.mNumFaces > 0) {
    aiFace& point = part.mFaces[kept++];
    delete[] std::exchange(point.mIndices, new unsigned[1]{});
    point.mNumIndices = 1;
    part.mPrimitiveTypes = aiPrimitiveType_POINT;
  }
  part.mNumFaces = kept;
}

Vec3 to_vec3(const aiVector3D& vector) { return {vector.x, vector.y, vector.z}; }

void add_faces(const aiMesh& part, Paint paint, const ModelChart& chart, Mesh& mesh) {
  for (const aiFace& face : std::span(part.mFaces, part.mNumFaces)) {
    if (face.mNumIndices != 3) continue;
    const auto each = [&](const auto& value_at) {
      return Facet::Values{value_at(face.mIndices[0]), value_at(face.mIndices[1]),
                           value_at(face.mIndices[2])};
    };
    Facet facet{each([&](unsigned at) { return to_vec3(part.mVertices[at]); })};
    for (const Vec3& corner : facet.corners) {
      if (!(length(corner) <= kMaxMagnitude))
        throw InputError(
            fmt::format("a vertex is no number, or beyond the limit of {:g}", kMaxMagnitude));
    }
    if (part.HasNormals())
      facet.normals = each([&](unsigned at) { return to_vec3(part.mNormals[at]); });
    if (part.HasTextureCoords(chart.set))
      facet.chart = each([&](unsigned at) {
        return chart.map.point(to_vec3(part.mTextureCoords[chart.set][at]));
      });
    if (part.HasVertexColors(0)) {
      facet.colours = each([&](unsigned at) {
        const aiColor4D& colour = part.mColors[0][at];
        return Vec3{colour.r, colour.g, colour.b};
      });
    }
    add_facet(tidied(facet), paint, mesh);
  }
}

void measure(Mesh& mesh) {
  std::optional<Box> box;
  const auto widen = [&](const Triangle& triangle) {
    box = merge(box.value_or(bounds(triangle)), bounds(triangle));
  };
  std::ranges::for_each(mesh.all<Triangle>(), widen);
  std::ranges::for_each(mesh.all<SmoothTriangle>(), widen);
  if (!box) throw InputError("it has no triangles");
  mesh.box = *box;
}

// A small file may place a part very often, and each time becomes a copy.
double count_faces(const aiScene& source, const aiNode& node) {
  double faces = 0;
  for (const unsigned part : std::span(node.mMeshes, node.mNumMeshes))
    faces += part < source.mNumMeshes ? source.mMeshes[part]->mNumFaces : 0;
  for (const aiNode* child : std::span(node.mChildren, node.mNumChildren))
    faces += count_faces(source, *child);
  return faces;
}

Model import_model(const std::filesystem::path& path, std::optional<double> crease_degrees,
                   Reading& reading, Place place) {
  const std::optional<ModelKind> kind = named_by_extension<ModelKind>(path);
  if (kind == ModelKind::kPly) check_ply_is_whole(path);
  if (kind == ModelKind::kGltf || kind == ModelKind::kGlb)
    check_gltf_is_shallow(path, kind == ModelKind::kGlb);
  Assimp::Importer importer;
  // The importer owns it.
  auto* const files = new ModelFiles(reading.sources);
  importer.SetIOHandler(files);
  importer.SetPropertyFloat(AI_CONFIG_PP_GSN_MAX_SMOOTHING_ANGLE,
                            static_cast<float>(crease_degrees.value_or(kUsualCrease)));
  unsigned steps = aiProcess_ValidateDataStructure | aiProcess_Triangulate |
                   aiProcess_PreTransformVertices | aiProcess_SortByPType;
  if (crease_degrees) steps |= aiProcess_DropNormals;
  if (crease_degrees != 0) steps |= aiProcess_GenSmoothNormals;
  const aiScene* source = importer.ReadFile(path.string(), 0);
  if (source != nullptr) {
    for (aiMesh* part : std::span(source->mMeshes, source->mNumMeshes))
      drop_all_but_polygons(*part);
    if (source->mRootNode != nullptr && count_faces(*source, *source->mRootNode) > kMaxShapes)
      throw InputError(fmt::format("its faces are beyond the limit of {}", kMaxShapes));
    source = importer.ApplyPostProcessing(steps);
  }
  if (source == nullptr) throw InputError(importer.GetErrorString());
  if (const std::string& missing_library = files->missing_library(); !missing_library.empty()) {
    reading.diagnostics.warn(place, fmt::format("{} is missing, so the model has no materials",
                                                printable(missing_library)));
  }

  Model model;
  ModelMaterials materials(*source, path.parent_path(), reading, place);
  for (const aiMesh* part : std::span(source->mMeshes, source->mNumMeshes))
    add_faces(*part, materials.paint_of(*part), materials.chart_of(*part), model.mesh);
  measure(model.mesh);
  model.materials = materials.used();
  model.mesh.materials = model.materials.size();
  return model;
}

}  // namespace

Model load_model(const std::filesystem::path& path, std::optional<double> crease_degrees,
                 Reading& reading, Place place) try {
  if (!named_by_extension<ModelKind>(path)) throw InputError(unknown_extension<ModelKind>(path));
  reading.sources.note_binary(path);
  try {
    return import_model(path, crease_degrees, reading, place);
  } catch (const InputError& error) {
    refuse_file(path, error.what());
  }
} catch (const InputError& error) {
  throw SyntaxError(place, error.what());
}

}  // namespace mpitrace
