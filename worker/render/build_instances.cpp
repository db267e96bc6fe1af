#include "worker/render/build_instances.h"

#include <algorithm>
#include <bit>

#include "common/base/error.h"
#include "common/scene/bounds.h"
#include "worker/kernel/build/build_bvh.h"
#include "worker/kernel/build/build_particles.h"
#include "worker/kernel/build/presplit.h"
#include "worker/kernel/build/unpack_shapes.h"

namespace mpitrace {
namespace {

// Returns a mesh's space: centred on its box, and scaled by a power of two to a size near 1.
KernelSpace space_around(const Box& box) {
  return {box.centre(), std::ldexp(1, -std::ilogb(max_abs(box.size())))};
}

// Returns for each mesh the materials that are in `set` in any of its instances, or else in all.
std::vector<MaterialSet> sets_by_mesh(const Scene& scene, const MaterialSet& set, bool in_all) {
  std::vector<MaterialSet> sets(scene.meshes.size());
  if (set.empty()) return sets;
  for (const Instance& instance : scene.instances) {
    std::vector<bool>& flags = sets[instance.mesh].flags;
    flags.resize(scene.meshes[instance.mesh].materials, in_all);
    for (std::uint32_t i = 0; i < flags.size(); ++i) {
      if (set.contains(instance.first_material + i) != in_all) flags[i] = !in_all;
    }
  }
  for (MaterialSet& each : sets) {
    if (std::ranges::count(each.flags, true) == 0) each = {};
  }
  return sets;
}

// Returns the index of each mesh's first brick, and then that of the end.
std::vector<std::size_t> build_meshes(Scene& scene, const BrickOptions& options,
                                      BuiltScene& built) {
  std::vector patterned = sets_by_mesh(scene, options.patterned, false);
  std::vector single_sided = sets_by_mesh(scene, options.single_sided, true);
  std::vector<std::size_t> first_bricks{built.bricks.size()};
  for (std::size_t i = 0; i < scene.meshes.size(); ++i) {
    Mesh& mesh = scene.meshes[i];
    if (mesh.particles) {
      build_particles(std::move(*mesh.particles), mesh.box, options, built.bricks);
    } else {
      build_bricks(std::move(mesh.blocks), space_around(mesh.box),
                   {options.node_width, options.threads, options.max_bytes, std::move(patterned[i]),
                    std::move(single_sided[i])},
                   built.bricks);
    }
    first_bricks.push_back(built.bricks.size());
  }
  return first_bricks;
}

// Returns the radius of a sphere around the centre of the part's box that holds all its shapes. It
// does not depend on the tree.
double radius_of(const Brick& brick, int node_width) {
  const Brick::Part& part = brick.parts[kOpaque];
  if (brick.has_particles || part.bvh.nodes.empty() || !part.unbounded.empty())
    return length(part.box.size());
  const Geometry geometry = brick.geometry(kOpaque);
  double radius = 0;
  for (std::vector<Ref> parents{kRootNode}; !parents.empty();) {
    const auto children = children_of(geometry, node_width, parents.back());
    parents.pop_back();
    for (const auto& [box, ref] : children) {
      const double farthest =
          length(max(box.high - part.box.centre(), part.box.centre() - box.low));
      if (farthest > radius) has_children(ref) ? parents.push_back(ref) : void(radius = farthest);
    }
  }
  return radius;
}

double padding_of(const Box& instance) {
  return kInstancePadding * (max_abs(instance.size()) + max_abs(instance.centre()));
}

Hull hull_of_instance(const BuiltScene& built, Ref instance) {
  const Vec4f* record = &built.instance_records[instance >> kKindBits];
  const auto geometry = std::bit_cast<std::uint32_t>(record[kInstanceInfoField].x);
  const Box& box = built.bricks[geometry / 2].parts[geometry % 2].box;
  const auto [x, y, z, position] = unpack_affine(record);
  Affine to_main = inverse({x, y, z, {}});
  to_main.origin = position;
  const Vec3 half = box.size() * 0.5;
  Hull hull = Hull::around(
      {to_main * Affine{{half.x, 0, 0}, {0, half.y, 0}, {0, 0, half.z}, box.centre()}});
  hull.radius += padding_of(bounds(box, to_main));
  return hull;
}

// The primitives for the two BVHs of one kind of instance. The index is an Opacity.
using InstancePrims = std::array<UninitializedVector<PrimRef>, 2>;

class InstanceWriter {
 public:
  InstanceWriter(const BuiltScene& built, std::size_t count, int node_width) : built_(built) {
    if (count * kInstanceFields > kNoRef >> kKindBits)
      throw InputError("its instances are too many for the size of their meshes");
    records.reserve(count * kInstanceFields);
    for (std::size_t i = built.own_bricks; i < built.bricks.size(); ++i)
      radii_.push_back(radius_of(built.bricks[i], node_width));
  }

  // Writes an instance of one part of a brick. `object` is 0 for one of the scene's own bricks.
  // `opacity` is that of the top-level BVH which it is for.
  PrimRef add(std::size_t brick, Opacity part, const Instance& instance, std::uint32_t object,
              Opacity opacity) {
    const KernelSpace& main = built_.main_space;
    const Affine to_scene = instance.map * built_.bricks[brick].space.to_scene();
    const Box tight = main.box(bounds(built_.bricks[brick].parts[part].box, to_scene));
    float size = object == 0 ? 0 : std::max(static_cast<float>(max_abs(tight.size())), 1e-30F);
    if (built_.bricks[brick].has_particles)
      size = -static_cast<float>(length(to_scene.x) * main.scale);
    const SplitPoint position = SplitPoint::of(main.point(to_scene.origin));
    const Ref ref = static_cast<Ref>(records.size() << kKindBits) | kInstanceKind;

    const auto [x, y, z] = main.to_object(to_scene);
    records.insert(
        records.end(),
        {Vec4f{x.x, x.y, x.z, position.rounded.x}, Vec4f{y.x, y.y, y.z, position.rounded.y},
         Vec4f{z.x, z.y, z.z, position.rounded.z},
         make_vec4f(instance.colour, std::bit_cast<float>(instance.first_material)),
         make_words({static_cast<std::uint32_t>(2 * brick + part), object,
                     std::bit_cast<std::uint32_t>(size), instance.normal_set}),
         make_vec4f(xyz_of(position.remainder), opacity)});
    // The box of a turned box is much too large for a roundish mesh.
    Vec3 half = tight.size() * 0.5;
    if (brick >= built_.own_bricks) {
      const Vec3 extent{length(to_scene.row(0)), length(to_scene.row(1)), length(to_scene.row(2))};
      half = min(half, extent * (radii_[brick - built_.own_bricks] * main.scale));
    }
    return {Box::around(tight.centre(), half + Vec3{1, 1, 1} * padding_of(tight)), ref};
  }

  UninitializedVector<Vec4f> records;

 private:
  const BuiltScene& built_;
  // There is one radius_of() for each of the meshes' bricks.
  std::vector<double> radii_;
};

}  // namespace

void build_instances(Scene& scene, std::uint64_t objects, const BrickOptions& options,
                     BuiltScene& built) {
  const std::vector<std::size_t> first_bricks = build_meshes(scene, options, built);
  std::size_t count = 2 * built.own_bricks;
  for (const Instance& instance : scene.instances)
    count += first_bricks[instance.mesh + 1] - first_bricks[instance.mesh];
  InstanceWriter writer(built, count, options.node_width);

  InstancePrims of_bricks;
  for (std::size_t brick = 0; brick < built.own_bricks; ++brick) {
    for (const Opacity part : {kOpaque, kTransparent}) {
      if (!built.bricks[brick].parts[part].empty())
        of_bricks[part].push_back(writer.add(brick, part, {.colour = Rgb::grey(1)}, 0, part));
    }
  }
  InstancePrims of_meshes;
  for (const Instance& instance : scene.instances) {
    Opacity opacity = kOpaque;
    for (std::uint32_t i = 0; i < scene.meshes[instance.mesh].materials; ++i) {
      if (options.transparent.contains(instance.first_material + i)) opacity = kTransparent;
    }
    // The instances' ids follow those of all the other objects. An id of 0 has another meaning.
    const auto object = std::max(static_cast<std::uint32_t>(++objects), 1U);
    for (std::size_t brick = first_bricks[instance.mesh]; brick < first_bricks[instance.mesh + 1];
         ++brick)
      of_meshes[opacity].push_back(writer.add(brick, kOpaque, instance, object, opacity));
  }
  scene.instances = std::vector<Instance>();
  built.instance_records = std::move(writer.records);
  SphereCursor no_spheres;
  for (const Opacity opacity : {kOpaque, kTransparent}) {
    const bool has_splits = presplit(
        of_meshes[opacity], 0, [&](Ref instance) { return hull_of_instance(built, instance); },
        options.threads);
    built.top_levels[opacity] = {
        build_bvh(of_bricks[opacity], options.node_width, options.threads, no_spheres).bvh,
        build_bvh(of_meshes[opacity], options.node_width, options.threads, no_spheres).bvh};
    built.top_levels[opacity].meshes.has_splits = has_splits;
  }
}

}  // namespace mpitrace
