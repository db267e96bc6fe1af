#include "worker/kernel/build/pack_shapes.h"

#include "common/base/parallel_for.h"
#include "worker/kernel/build/presplit.h"
#include "worker/kernel/build/unpack_shapes.h"
#include "worker/kernel/build/write_record.h"
#include "worker/kernel/shapes/kinds.h"

namespace mpitrace {
namespace {

using namespace HWY_NAMESPACE;

constexpr std::size_t kGrain = 1U << 14U;

// Records of one kind, which start `fields` apart.
struct Run {
  Ref kind;
  // This is the first record's field 0, counted from the block's start.
  std::size_t first_field;
  std::size_t fields;
  std::size_t count;
};

// Where a block's parts lie in the table. It starts with its palette, and its vertices follow.
struct BlockLayout {
  BlockLayout() = default;
  BlockLayout(const ShapeBlock& block, const MaterialSet& patterned);

  bool has_patterns = false;
  std::size_t vertex_fields = 1;
  std::vector<Run> runs;
  std::size_t fields = 0;
  // These are the block's places among all blocks.
  std::size_t first_field = 0;
  std::size_t first_sphere = 0;
  std::size_t first_other_prim = 0;

  Ref first_ref(const Run& run) const {
    return (first_field + run.first_field) << kKindBits | run.kind;
  }
};

// Calls visit(source, tag) for the block's shapes that become a Shape. A cuboid has no UV mapping,
// so one with a pattern becomes six quads.
template <class Shape>
void for_each_source(const ShapeBlock& block, const MaterialSet& patterned, const auto& visit) {
  const auto has_pattern = [&](ShapeTag tag) {
    return !patterned.empty() && patterned.contains(block.palette[tag.appearance].material);
  };
  const auto& [shapes, tags] = block.list<typename Shape::Source>();
  for (std::size_t i = 0; i < shapes.size(); ++i) {
    if constexpr (std::is_base_of_v<ConeShape, Shape>) {
      if (ShearedConeShape::accepts(shapes[i]) != std::is_same_v<Shape, ShearedConeShape>) continue;
    }
    if (!std::is_same_v<Shape, CuboidShape> || !has_pattern(tags[i])) visit(shapes[i], tags[i]);
  }
  if constexpr (std::is_same_v<Shape, PolygonShape<4>>) {
    const ShapeList<Cuboid>& cuboids = block.list<Cuboid>();
    for (std::size_t i = 0; i < cuboids.shapes.size() && !patterned.empty(); ++i) {
      if (!has_pattern(cuboids.tags[i])) continue;
      for (const Quad& face : faces_of(cuboids.shapes[i])) visit(face, cuboids.tags[i]);
    }
  }
}

template <class Shape>
constexpr bool kHasOwnRecord = Shape::kBounded&& kind_of<Shape>() > kMeshTriangleKind;

BlockLayout::BlockLayout(const ShapeBlock& block, const MaterialSet& patterned)
    : has_patterns(!patterned.empty() &&
                   std::ranges::any_of(block.palette, [&](const Appearance& each) {
                     return patterned.contains(each.material);
                   })) {
  const IndexedTriangles& indexed = block.indexed;
  if (!indexed.colours.empty() || (has_patterns && !indexed.uvs.empty())) vertex_fields = 2;
  if (has_patterns && !indexed.extras.empty()) vertex_fields = 3;
  fields = block.palette.size() + indexed.points.size() * vertex_fields;
  const auto add_run = [&](Ref kind, std::size_t before, std::size_t from_zero, std::size_t count) {
    if (count > 0) runs.push_back({kind, fields + before, before + from_zero, count});
    fields += (before + from_zero) * count;
  };
  add_run(kMeshTriangleKind, -kTagField,
          MeshTriangleShape::kFirstNormalsField + indexed.normal_sets.size(), indexed.faces.size());
  for (Ref kind = 1; kind <= kLastKind; ++kind) {
    visit_kind(kind, [&]<class Shape>(Shape) {
      if constexpr (kHasOwnRecord<Shape>) {
        std::size_t count = 0;
        for_each_source<Shape>(block, patterned, [&](auto&&...) { ++count; });
        add_run(kind, has_patterns ? -kUvMapField : -kTagField,
                std::tuple_size_v<decltype(Shape::pack({}, {}))>, count);
      }
    });
  }
}

// Writes one block's fields, and its spheres' primitives.
struct BlockPacker {
  void pack(std::span<PrimRef> prims) const {
    const std::uint32_t flags = (block.indexed.colours.empty() ? 0 : kVertexColoursBit) |
                                (layout.vertex_fields == 3 ? kVertexExtrasBit : 0);
    parallel_for(threads, block.palette.size(), kGrain, [&](std::size_t i) {
      const Appearance& each = block.palette[i];
      table[layout.first_field + i] = pack_appearance(
          each, flags | (single_sided.contains(each.material) ? kSingleSidedBit : 0));
    });
    const auto& [spheres, tags] = block.list<Sphere>();
    for (std::size_t i = 0; i < spheres.size(); ++i) {
      prims[layout.first_sphere + i] = {space.point(spheres[i].centre),
                                        spheres[i].radius * space.scale,
                                        {appearance_at(tags[i].appearance),
                                         static_cast<std::uint32_t>(block.first_id + tags[i].id)}};
    }
    for (const Run& run : layout.runs) {
      if (run.kind == kMeshTriangleKind) pack_indexed(run);
      visit_kind(run.kind, [&]<class Shape>(Shape) {
        if constexpr (kHasOwnRecord<Shape>) pack_run<Shape>(run);
      });
    }
  }

  std::uint32_t appearance_at(std::size_t index) const {
    return (layout.first_field + index) << kKindBits;
  }

  template <class Shape>
  void pack_run(const Run& run) const {
    std::size_t field = layout.first_field + run.first_field;
    for_each_source<Shape>(block, patterned, [&](const auto& source, ShapeTag tag) {
      Vec4f* record = table + std::exchange(field, field + run.fields);
      write_tag(record, block.first_id + tag.id, appearance_at(tag.appearance));
      if constexpr (!std::is_same_v<Shape, CuboidShape>) {
        if (layout.has_patterns) write_uv_mapping(record, uv_mapping_of(source), space);
      }
      std::ranges::copy(Shape::pack(source, space), record);
    });
  }

  void pack_indexed(const Run& run) const {
    const IndexedTriangles& indexed = block.indexed;
    const std::size_t first_vertex = layout.first_field + block.palette.size();
    const auto field_of = [&](std::size_t vertex) {
      return first_vertex + vertex * layout.vertex_fields;
    };
    parallel_for(threads, (run.count + kGrain - 1) / kGrain, 1, [&](std::size_t chunk) {
      const std::size_t first = chunk * kGrain;
      const std::size_t count = std::min(kGrain, run.count - first);
      for (std::size_t i = first; i < first + count; ++i) pack_face(run, i, field_of);
      // A model's block may be most of the scene.
      const auto release = [&](const auto& values) {
        if (run.count > ShapeBlock::kMaxIds && !values.empty())
          release_pages(std::as_bytes(std::span(values).subspan(first, count)));
      };
      release(indexed.faces);
      std::ranges::for_each(indexed.normal_sets, release);
    });
    parallel_for(threads, indexed.points.size(), kGrain, [&](std::size_t i) {
      const Uv uv = layout.has_patterns && !indexed.uvs.empty() ? indexed.uvs[i] : Uv{};
      table[field_of(i)] = make_vec4f(space.point(indexed.points[i]), uv.u);
      if (layout.vertex_fields == 1) return;
      table[field_of(i) + 1] =
          make_vec4f(indexed.colours.empty() ? Rgb::grey(1) : indexed.colours[i], uv.v);
      if (layout.vertex_fields == 3)
        table[field_of(i) + 2] = std::bit_cast<Vec4f>(indexed.extras[i]);
    });
  }

  void pack_face(const Run& run, std::size_t index, const auto& field_of) const {
    const IndexedTriangles::Face& face = block.indexed.faces[index];
    const Triangle triangle = block.indexed.triangle(face);
    const Vec3 flat = unit(triangle.area_vector());
    Vec4f* record = table + layout.first_field + run.first_field + index * run.fields;
    const auto corner = [&](int i) -> std::uint32_t {
      return field_of(face.vertices[i]) << kKindBits;
    };
    record[kTagField] =
        make_words({corner(0), corner(1), corner(2), appearance_at(face.appearance)});
    record[0] = space.plane(flat, triangle.corners[0]);
    record += MeshTriangleShape::kFirstNormalsField;
    for (const UninitializedVector<CornerNormals>& set : block.indexed.normal_sets) {
      CornerNormals normals = set.empty() ? CornerNormals{} : set[index];
      const bool is_smooth = normals != CornerNormals{};
      for (PackedNormal& normal : normals) {
        if (is_smooth && normal.bits == 0) normal = PackedNormal::of(flat);
      }
      *record++ = make_words({normals[0].bits, normals[1].bits, normals[2].bits,
                              static_cast<std::uint32_t>(block.first_id + face.id)});
    }
  }

  const ShapeBlock& block;
  const BlockLayout& layout;
  const KernelSpace& space;
  const MaterialSet& patterned;
  const MaterialSet& single_sided;
  Vec4f* table;
  int threads;
};

// Calls body(i, threads) for each block. The small ones get a thread each, and a large one all.
void for_each_block(const std::vector<bool>& is_large, int threads, const auto& body) {
  parallel_for(threads, is_large.size(), 1, [&](std::size_t i) {
    if (!is_large[i]) body(i, 1);
  });
  for (std::size_t i = 0; i < is_large.size(); ++i) {
    if (is_large[i]) body(i, threads);
  }
}

}  // namespace

std::size_t packed_bytes(const ShapeBlock& block, const MaterialSet& patterned) {
  return (BlockLayout(block, patterned).fields + block.list<Sphere>().shapes.size()) *
         sizeof(Vec4f);
}

PackedShapes pack_shapes(std::vector<ShapeBlock> blocks, const KernelSpace& space,
                         const MaterialSet& patterned, const MaterialSet& single_sided,
                         int threads) {
  std::vector<BlockLayout> layouts(blocks.size());
  parallel_for(threads, blocks.size(), 16, [&](std::size_t i) {
    layouts[i] = {blocks[i], patterned};
  });
  PackedShapes packed;
  std::vector<bool> is_large;
  for (std::size_t i = 0; i < blocks.size(); ++i) {
    layouts[i].first_sphere = packed.spheres;
    packed.spheres += blocks[i].list<Sphere>().shapes.size();
    is_large.push_back(blocks[i].indexed.faces.size() > ShapeBlock::kMaxIds);
  }
  std::size_t fields = packed.spheres + PackedShapes::kSpareSpheres;
  packed.tag_fields = tag_fields_for(fields);
  std::size_t prims = packed.spheres;
  for (BlockLayout& layout : layouts) {
    layout.first_field = std::exchange(fields, fields + layout.fields);
    layout.first_other_prim = prims;
    for (const Run& run : layout.runs) prims += run.count;
  }
  packed.table.resize(packed.tag_fields + fields);
  packed.prims.reserve(prims + presplit_budget(prims, prims - packed.spheres));
  packed.prims.resize(prims);

  Vec4f* const table = packed.table.data() + packed.tag_fields;
  for_each_block(is_large, threads, [&](std::size_t i, int own_threads) {
    const ShapeBlock block = std::move(blocks[i]);
    BlockPacker{block, layouts[i], space, patterned, single_sided, table, own_threads}.pack(
        packed.prims);
  });
  // The other primitives are made only now, so that they need no memory beside the blocks.
  for_each_block(is_large, threads, [&](std::size_t i, int own_threads) {
    PrimRef* first = packed.prims.data() + layouts[i].first_other_prim;
    for (const Run& run : layouts[i].runs) {
      const std::uint32_t stride = run.fields << kKindBits;
      parallel_for(own_threads, (run.count + kGrain - 1) / kGrain, 1, [&](std::size_t chunk) {
        const std::size_t done = chunk * kGrain;
        make_prims(table, layouts[i].first_ref(run) + done * stride, stride,
                   {first + done, std::min(kGrain, run.count - done)});
      });
      first += run.count;
    }
  });
  return packed;
}

}  // namespace mpitrace
