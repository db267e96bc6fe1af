// Reads glTF 2.0 (docs/meshes.md). Each node gets a copy of its mesh, in the rest pose.

#include "common/base/available_memory.h"
#include "common/formats/assets/model_readers.h"
#include "common/formats/gltf/materials.h"
#include "common/formats/gltf/skinning.h"

namespace mpitrace {
namespace {

// A primitive that has triangles.
struct GltfPart {
  GltfPrimitive primitive;
  const GltfMaterialUse& material;
};

struct GltfMesh {
  std::vector<GltfPart> parts;
  std::size_t triangles = 0;
  std::size_t vertices = 0;
};

// Returns the value that stands for white. Some exporters leave out `normalized`, or write floats
// up to 255.
double white_of(const Accessor& colours, std::span<const std::uint32_t> vertices) {
  if (colours.is_normalized) return 1;
  if (colours.type == ComponentType::kUnsignedShort) return UINT16_MAX;
  const auto is_high = [&](std::size_t at) { return max_abs(colours.vector_at(at)) > 2; };
  return colours.type != ComponentType::kFloat || std::ranges::any_of(vertices, is_high) ? 255 : 1;
}

// The attributes that a part's material needs, under one node's morph weights.
struct PartAttributes {
  PartAttributes(const GltfPart& part, const GltfValue& weights) {
    const GltfPrimitive& primitive = part.primitive;
    points = primitive.attribute("POSITION", weights);
    normals = primitive.attribute("NORMAL", weights);
    colours = primitive.attribute("COLOR_0", weights);
    if (colours) white = white_of(*colours.base, primitive.vertices);
    // The specification ignores tangents where there are no normals.
    if (normals && part.material.needs_tangents) tangents = primitive.attribute("TANGENT", weights);
    const std::vector<std::uint32_t>& sets = part.material.uv_sets;
    for (std::size_t i = 0; i < std::max<std::size_t>(sets.size(), 1); ++i) {
      if (i < sets.size())
        uvs[i] = primitive.attribute(fmt::format("TEXCOORD_{}", sets[i]), weights);
      lacks_uvs = lacks_uvs || (i < sets.size() && !uvs[i]);
      if (!uvs[i]) uvs[i] = primitive.attribute("TEXCOORD_0", weights);
    }
    has_extras = tangents || uvs[1] || part.material.needs_alpha;
  }

  MorphedAttribute points;
  MorphedAttribute normals;
  MorphedAttribute colours;
  MorphedAttribute tangents;
  std::array<MorphedAttribute, 2> uvs;
  double white = 1;
  bool lacks_uvs = false;
  bool has_extras = false;
};

Uv uv_at(const MorphedAttribute& uvs, std::size_t vertex) {
  const auto [u, v] = uvs.at<2>(vertex);
  return VertexArrays::uv_of(u, flipped_v(v));
}

VertexExtras extras_at(const PartAttributes& attributes, std::size_t vertex, const Affine& map) {
  VertexExtras extras;
  if (const Uv uv = uv_at(attributes.uvs[1], vertex); std::isfinite(double{uv.u} + uv.v))
    extras.second_uv = uv;
  if (const double alpha =
          attributes.colours.at<4>(vertex, {0, 0, 0, HUGE_VAL})[3] / attributes.white;
      alpha < 1)
    extras.alpha = static_cast<float>(std::max(alpha, 0.0));
  const auto [x, y, z, sign] = attributes.tangents.at<4>(vertex);
  if (const Vec3 tangent = map.vector({x, y, z}); std::isfinite(dot(tangent, tangent)))
    extras.tangent = PackedTangent::of(tangent, (sign < 0) != (map.determinant() < 0));
  return extras;
}

// This is the inverse transpose times a positive number, and exists even where the map flattens.
Vec3 transformed_normal(const Affine& map, Vec3 normal) {
  const Vec3 result =
      Affine{cross(map.y, map.z), cross(map.z, map.x), cross(map.x, map.y), {}}.vector(normal);
  return result == Vec3{} ? result : unit(map.determinant() < 0 ? -result : result);
}

// Checks the size before memory is taken, since a small file may refer to its arrays very often.
void check_gltf_size(std::size_t triangles, std::size_t vertices) {
  check_model_size(triangles, "triangles");
  check_model_size(vertices, "vertices");
  // Smooth triangles and their points need at least this much.
  const std::size_t bytes = triangles * (sizeof(IndexedTriangles::Face) + sizeof(CornerNormals)) +
                            vertices * sizeof(Vec3);
  constexpr std::size_t kSureBytes = std::size_t{16} << 20U;
  if (bytes > kSureBytes && bytes > available_memory_bytes())
    throw InputError(
        fmt::format("its nodes make {} triangles, which need more memory than is free", triangles));
}

class GltfReader {
 public:
  explicit GltfReader(ModelFile& model)
      : model_(model),
        document_(model),
        accessors_(document_),
        nodes_(document_, accessors_),
        materials_(document_) {}

  PolygonMesh read() && {
    for (const std::string list : {"animations", "cameras"}) {
      if (document_.root()[list].size() > 0) model_.leave_out("its " + list);
    }
    std::vector<std::size_t> shown = nodes_.in_scene();
    std::erase_if(shown, [&](std::size_t node) { return !nodes_[node]["mesh"]; });
    check_announced_size(shown);
    std::size_t triangles = 0;
    for (const std::size_t node : shown) {
      triangles += nodes_.copies(node) * mesh_of(node).triangles;
      all_vertices_ += nodes_.copies(node) * mesh_of(node).vertices;
    }
    check_gltf_size(triangles, all_vertices_);
    model_.drop_faces(dropped_faces_, "with a missing vertex");

    mesh_.has_one_index = true;
    for (const std::size_t node : shown) add_node(node);
    mesh_.materials = materials_.used();
    return std::move(mesh_);
  }

 private:
  // Returns about how many triangles a mesh has, without reading it.
  std::size_t announced_triangles(const GltfValue& mesh) const {
    std::size_t triangles = 0;
    for (const GltfValue& primitive : mesh["primitives"].elements()) {
      const std::size_t mode = primitive["mode"].whole(GltfPrimitive::kTriangles);
      const GltfValue index =
          primitive["indices"] ? primitive["indices"] : primitive["attributes"]["POSITION"];
      if (mode < GltfPrimitive::kTriangles || !index) continue;
      triangles += document_.element("accessors", index)["count"].whole() /
                   (mode == GltfPrimitive::kTriangles ? 3 : 1);
      check_model_size(triangles, "triangles");
    }
    return triangles;
  }

  void check_announced_size(std::span<const std::size_t> shown) {
    std::map<std::size_t, std::size_t> by_mesh;
    std::size_t triangles = 0;
    for (const std::size_t node : shown) {
      const GltfValue index = nodes_[node]["mesh"];
      const GltfValue mesh = document_.element("meshes", index);
      const auto [entry, is_new] = by_mesh.try_emplace(index.whole());
      if (is_new) entry->second = announced_triangles(mesh);
      triangles += entry->second * std::max<std::size_t>(nodes_.copies(node), 1);
      check_model_size(triangles, "triangles");
    }
    check_gltf_size(triangles, 0);
  }

  const GltfMesh& mesh_of(std::size_t node) {
    const GltfValue index = nodes_[node]["mesh"];
    const auto [entry, is_new] = meshes_.try_emplace(index.whole());
    if (!is_new) return entry->second;
    for (const GltfValue& source :
         document_.element("meshes", index).required("primitives").elements())
      add_part({document_, accessors_, source}, entry->second);
    return entry->second;
  }

  void add_part(GltfPrimitive primitive, GltfMesh& mesh) {
    if (primitive.all_vertices() == 0) return;
    if (primitive.all_vertices() > numbered_vertices_) {
      numbered_vertices_ = std::max(primitive.all_vertices(), 2 * numbered_vertices_);
      numbers_ = Renumbering(numbered_vertices_);
    }
    dropped_faces_ += primitive.list_triangles(numbers_);
    if (primitive.corners.empty()) return;
    mesh.triangles += primitive.corners.size() / 3;
    mesh.vertices += primitive.vertices.size();
    const SharedAccessor colours = primitive.plain_attribute("COLOR_0");
    const double white = colours ? white_of(*colours, primitive.vertices) : 1;
    const bool has_alpha = colours && colours->components == 4 &&
                           std::ranges::any_of(primitive.vertices, [&](std::size_t at) {
                             return colours->at<4>(at)[3] < white;
                           });
    const GltfMaterialUse& material = materials_.use(primitive.source["material"], has_alpha);
    mesh.parts.push_back({std::move(primitive), material});
  }

  void add_node(std::size_t node) {
    const GltfValue own_weights = nodes_[node]["weights"];
    const GltfValue weights =
        own_weights ? own_weights : document_.element("meshes", nodes_[node]["mesh"])["weights"];
    for (const GltfPart& part : mesh_of(node).parts) {
      const PartAttributes attributes(part, weights);
      if (attributes.lacks_uvs)
        model_.note("a primitive lacks the texture coordinates that its material names");
      const std::vector skinned = skinned_maps(nodes_, node, part.primitive, model_);
      for (std::size_t copy = 0, copies = nodes_.copies(node); copy < copies; ++copy) {
        const Affine map = skinned.empty() ? nodes_.copy_to_world(node, copy) : skinned[0];
        add_triangles(part, attributes, map.determinant() < 0);
        add_vertices(part.primitive, attributes, skinned.empty() ? std::span(&map, 1) : skinned);
      }
    }
  }

  // A mirroring transform reverses the winding, so two corners are swapped to restore it.
  void add_triangles(const GltfPart& part, const PartAttributes& attributes, bool is_mirrored) {
    const UninitializedVector<std::uint32_t>& corners = part.primitive.corners;
    const std::size_t second = is_mirrored ? 2 : 1;
    for (std::size_t first = 0; first < corners.size(); first += 3) {
      if (mesh_.lists.empty() || mesh_.lists.back().is_full()) mesh_.lists.emplace_back();
      PolygonList& list = mesh_.lists.back();
      if (first == 0 || list.runs.empty())
        list.runs.push_back(
            {.first = static_cast<std::uint32_t>(list.sizes.size()),
             .material = part.material.number,
             .has_uvs = static_cast<bool>(attributes.uvs[0]),
             .smoothing_group = attributes.normals ? kNoSmoothingGroup : kFlatGroup});
      for (const std::size_t corner : {first, first + second, first + 3 - second})
        list.points.push_back(added_vertices_ + corners[corner]);
      list.end_polygon(3);
    }
  }

  // `maps` has one transform for all the vertices, or one for each.
  void add_vertices(const GltfPrimitive& primitive, const PartAttributes& attributes,
                    std::span<const Affine> maps) {
    VertexArrays& arrays = mesh_.vertices;
    const std::size_t first =
        std::exchange(added_vertices_, added_vertices_ + primitive.vertices.size());
    // The first part that has an attribute makes the array, for all parts.
    const auto fill = [&](auto& array, bool is_given, auto otherwise, const auto& value_at) {
      if (!is_given) return;
      array.resize(all_vertices_, otherwise);
      parallel_for(model_.context.options.threads, primitive.vertices.size(), kMeshGrain,
                   [&](std::size_t i) {
                     array[first + i] =
                         value_at(primitive.vertices[i], maps[maps.size() > 1 ? i : 0]);
                   });
    };
    fill(arrays.points, true, Vec3{}, [&](std::size_t at, const Affine& map) {
      return map.point(attributes.points.vector_at(at));
    });
    fill(
        arrays.normals, bool(attributes.normals), VertexArrays::Normal{},
        [&](std::size_t at, const Affine& map) {
          return VertexArrays::normal_of(transformed_normal(map, attributes.normals.vector_at(at)));
        });
    fill(arrays.uvs, bool(attributes.uvs[0]), Uv{},
         [&](std::size_t at, const Affine&) { return uv_at(attributes.uvs[0], at); });
    fill(arrays.colours, bool(attributes.colours), Rgb::grey(1),
         [&](std::size_t at, const Affine&) {
           return display_colour(
               min(attributes.colours.vector_at(at) / attributes.white, {1, 1, 1}));
         });
    fill(mesh_.extras, attributes.has_extras, VertexExtras{},
         [&](std::size_t at, const Affine& map) { return extras_at(attributes, at, map); });
  }

  ModelFile& model_;
  GltfDocument document_;
  GltfAccessors accessors_;
  GltfNodes nodes_;
  GltfMaterials materials_;
  // The key is a mesh's index.
  std::map<std::size_t, GltfMesh> meshes_;
  // All primitives share this, since clearing it costs less than making it.
  Renumbering numbers_{0};
  std::size_t numbered_vertices_ = 0;
  std::size_t dropped_faces_ = 0;
  std::size_t all_vertices_ = 0;
  std::size_t added_vertices_ = 0;
  PolygonMesh mesh_;
};

}  // namespace

PolygonMesh read_gltf(ModelFile& model) { return GltfReader(model).read(); }

}  // namespace mpitrace
