#include "common/formats/assets/model_faces.h"

#include "common/base/error.h"
#include "common/formats/geometry/polygons.h"
#include "common/formats/geometry/smoothing.h"
#include "common/formats/limits.h"
#include "common/scene/bounds.h"

// This file flattens, triangulates and smooths a model, because Assimp's post-processing steps take
// time quadratic in the number of materials or vertices.
namespace mpitrace {
namespace {

// Faces without normals are smoothed with this crease angle, in degrees, unless one is given.
constexpr double kDefaultCreaseDegrees = 50;

using Vertices = std::array<unsigned, 3>;

Vec3 to_vec3(const aiVector3D& vector) { return {vector.x, vector.y, vector.z}; }

Facet::Values values_at(const Vertices& vertices, const auto& value_at) {
  return {value_at(vertices[0]), value_at(vertices[1]), value_at(vertices[2])};
}

// Returns the vertex colour value that means full intensity: 1, or in some files 255.
double colour_range(const aiScene& source) {
  for (const aiMesh* part : std::span(source.mMeshes, source.mNumMeshes)) {
    if (!part->HasVertexColors(0)) continue;
    for (const aiColor4D& colour : std::span(part->mColors[0], part->mNumVertices)) {
      if (std::max({colour.r, colour.g, colour.b}) > 2) return 255;
    }
  }
  return 1;
}

// One of Assimp's meshes, under the transform of a node that refers to it.
class PartInstance {
 public:
  PartInstance(const aiMesh& part, const Affine& map) : part_(part), map_(map) {}

  const aiMesh& part() const { return part_; }

  Facet::Values corners(const Vertices& vertices) const {
    return values_at(vertices, [&](unsigned at) { return corner(at); });
  }

  std::optional<Facet::Values> normals(const Vertices& vertices) const {
    if (!part_.HasNormals()) return std::nullopt;
    const Facet::Values normals = values_at(
        vertices, [&](unsigned at) { return for_normals_.vector(to_vec3(part_.mNormals[at])); });
    return length(normals[0] + normals[1] + normals[2]) > 0 ? std::optional(normals) : std::nullopt;
  }

  // Visits the triangles of each face. Point and line primitives are skipped.
  void for_each_triangle(const auto& visit) const {
    // A mirroring transform reverses the winding, so two corners are swapped to restore it.
    const int second = map_.determinant() < 0 ? 2 : 1;
    for (const aiFace& face : std::span(part_.mFaces, part_.mNumFaces)) {
      if (face.mNumIndices < 3) continue;
      const auto visit_triangle = [&](const CornerIndices& triangle) {
        visit(Vertices{face.mIndices[triangle[0]], face.mIndices[triangle[second]],
                       face.mIndices[triangle[3 - second]]});
      };
      face.mNumIndices == 3 ? visit_triangle({0, 1, 2}) : triangulate_face(face, visit_triangle);
    }
  }

 private:
  Vec3 corner(unsigned at) const {
    if (part_.mVertices == nullptr || at >= part_.mNumVertices)
      throw InputError("a face names a vertex that is not there");
    const Vec3 point = map_.point(to_vec3(part_.mVertices[at]));
    if (!(length(point) <= kMaxMagnitude))
      throw InputError(
          fmt::format("a vertex is no number, or beyond the limit of {:g}", kMaxMagnitude));
    return point;
  }

  void triangulate_face(const aiFace& face, const auto& visit) const {
    if (face.mNumIndices > kMaxPolygonCorners)
      throw InputError(
          fmt::format("a face's corners are beyond the limit of {}", kMaxPolygonCorners));
    std::vector<Vec3> ring(face.mNumIndices);
    for (std::size_t i = 0; i < ring.size(); ++i) ring[i] = corner(face.mIndices[i]);
    // Modelling programs split a quad from its first corner, unless that would fold it.
    const bool is_plain_quad =
        ring.size() == 4 && dot(cross(ring[1] - ring[0], ring[2] - ring[0]),
                                cross(ring[2] - ring[0], ring[3] - ring[0])) > 0;
    std::ranges::for_each(
        is_plain_quad ? std::vector<CornerIndices>{{0, 1, 2}, {0, 2, 3}} : triangulate(ring),
        visit);
  }

  const aiMesh& part_;
  Affine map_;
  Affine for_normals_ = map_for_normals(map_);
};

void for_each_part(const aiScene& source, const aiNode& node, const Affine& parent,
                   const auto& visit) {
  const aiMatrix4x4& local = node.mTransformation;
  const Affine map = parent * Affine{{local.a1, local.b1, local.c1},
                                     {local.a2, local.b2, local.c2},
                                     {local.a3, local.b3, local.c3},
                                     {local.a4, local.b4, local.c4}};
  for (const unsigned part : std::span(node.mMeshes, node.mNumMeshes)) {
    if (part < source.mNumMeshes) visit(PartInstance(*source.mMeshes[part], map));
  }
  for (const aiNode* child : std::span(node.mChildren, node.mNumChildren))
    for_each_part(source, *child, map, visit);
}

void for_each_part(const aiScene& source, const auto& visit) {
  if (source.mRootNode != nullptr) for_each_part(source, *source.mRootNode, {}, visit);
}

// Checks the triangle count first: a small file may instance a part very often, and each instance
// becomes a copy.
void check_size(const aiScene& source) {
  std::map<const aiMesh*, std::size_t> sizes;
  for (const aiMesh* part : std::span(source.mMeshes, source.mNumMeshes)) {
    std::size_t& size = sizes[part];
    for (const aiFace& face : std::span(part->mFaces, part->mNumFaces))
      size += std::max(face.mNumIndices, 3U) - 2;
  }
  std::size_t total = 0;
  for_each_part(source, [&](const PartInstance& instance) {
    total += sizes[&instance.part()];
    if (total > kMaxShapes)
      throw InputError(fmt::format("its faces are beyond the limit of {}", kMaxShapes));
  });
}

Box box_of(const Mesh& mesh) {
  std::optional<Box> box;
  const auto widen = [&](const Triangle& triangle) {
    box = merge(box.value_or(bounds(triangle)), bounds(triangle));
  };
  for (const ShapeBlock& block : mesh.blocks) {
    for (const auto& face : block.indexed.faces) widen(block.indexed.triangle(face));
  }
  if (!box) throw InputError("it has no triangles");
  return *box;
}

// Returns smoothed normals, in traversal order, for the triangles that do not use the file's.
std::vector<Facet::Values> make_normals(const aiScene& source,
                                        std::optional<double> crease_degrees) {
  if (crease_degrees == 0) return {};
  std::vector<Facet::Values> triangles;
  for_each_part(source, [&](const PartInstance& instance) {
    instance.for_each_triangle([&](const Vertices& vertices) {
      const Facet::Values corners = instance.corners(vertices);
      if (crease_degrees || !instance.normals(vertices)) triangles.push_back(corners);
    });
  });
  return smooth_normals(triangles, crease_degrees.value_or(kDefaultCreaseDegrees));
}

}  // namespace

Mesh mesh_of(const aiScene& source, std::optional<double> crease_degrees,
             ModelMaterials& materials) {
  check_size(source);
  const std::vector<Facet::Values> made_normals = make_normals(source, crease_degrees);
  auto next_made = made_normals.begin();
  const double full = colour_range(source);
  Mesh mesh;
  for_each_part(source, [&](const PartInstance& instance) {
    const aiMesh& part = instance.part();
    const Appearance appearance = materials.appearance_of(part);
    const ModelUvSet uv_set = materials.uv_set_of(part);
    instance.for_each_triangle([&](const Vertices& vertices) {
      Facet facet{instance.corners(vertices)};
      if (!crease_degrees) facet.normals = instance.normals(vertices);
      if (!facet.normals && crease_degrees != 0) facet.normals = *next_made++;
      if (part.HasTextureCoords(uv_set.set))
        facet.uvs = values_at(vertices, [&](unsigned at) {
          return uv_set.map.point(to_vec3(part.mTextureCoords[uv_set.set][at]));
        });
      if (part.HasVertexColors(0))
        facet.colours = values_at(vertices, [&](unsigned at) {
          const aiColor4D& colour = part.mColors[0][at];
          return Vec3{colour.r, colour.g, colour.b} / full;
        });
      add_facet(sanitized_facet(facet), appearance, mesh);
    });
  });
  mesh.box = box_of(mesh);
  mesh.materials = materials.used().size();
  return mesh;
}

}  // namespace mpitrace
