#include "worker/shade/scene_in_view.h"

#include <algorithm>

#include "worker/shade/material_records.h"

namespace mpitrace {

SceneInView::SceneInView(const BuiltScene& built)
    : BuiltScene(built), clip_planes_(own_bricks + 1) {
  instanced.records = instance_records.data();
  instanced.has_one_geometry = own_bricks <= 1 && bricks.size() <= own_bricks + 1;
  for (const Brick& brick : bricks) {
    for (const Opacity opacity : {kOpaque, kTransparent})
      instanced.geometries.push_back(brick.geometry(opacity));
  }
  for (std::size_t i = 0; i < 2 * own_bricks; ++i)
    clip(instanced.geometries[i], clip_planes_[i / 2]);
  for (const auto& [brick, cache] : caches) {
    Geometry& geometry = instanced.geometries[2 * brick + kOpaque];
    geometry.records = cache->records();
    geometry.bvh = &cache->bvh();
    geometry.pins = &pins_.emplace_back(*cache);
  }
}

void SceneInView::set_view(int index) {
  const ViewSpace& view_space = view_spaces[index];
  space = view_space.space;
  uses_buffers_ = view_space.brick == view_spaces[buffers.views.first].brick;
  instanced.origin = SplitPoint::of(main_space.point(space.origin));
  instanced.direct_brick = view_space.brick;
  pack_loose_shapes(views[index], view_space);
  opaque = geometry_set(kOpaque);
  transparent = geometry_set(kTransparent);
  projections.clear();
  for (const ProjectedTexture& texture : projected_textures)
    projections.push_back(pack_affine(texture.mapping.map * space.to_scene()));
}

void SceneInView::pack_loose_shapes(const View& view, const ViewSpace& view_space) {
  const double reach =
      length(space.point(view.camera.eye + view.camera.forward * view_space.origin_depth));
  loose_records_.clear();
  unbounded_ = {};
  for (std::size_t i = 0; i < loose_shapes.size(); ++i)
    unbounded_[loose_opacities[i]].push_back(
        pack_loose_shape(loose_shapes[i], space, reach, loose_records_));
}

GeometrySet SceneInView::geometry_set(Opacity opacity) {
  const bool has_direct_brick = instanced.direct_brick != kNoBrick;
  GeometrySet set;
  if (has_direct_brick) set.shapes = bricks[instanced.direct_brick].geometry(opacity);
  std::vector<Ref>& unbounded = unbounded_[opacity];
  unbounded.insert(unbounded.end(), set.shapes.unbounded.begin(), set.shapes.unbounded.end());
  set.shapes.unbounded = unbounded;
  set.shapes.loose_records = loose_records_.data();
  set.shapes.space = space;
  clip(set.shapes, clip_planes_.back());

  const TopLevel& top = top_levels[opacity];
  if (!top.bricks.nodes.empty() && (own_bricks > 1 || !has_direct_brick))
    set.top_levels.push_back(&top.bricks);
  if (!top.meshes.nodes.empty()) set.top_levels.push_back(&top.meshes);
  return set;
}

void SceneInView::clip(Geometry& geometry, std::vector<Vec4f>& planes) const {
  if (clip_planes.empty()) return;
  planes.resize(clip_planes.size());
  std::ranges::transform(clip_planes, planes.begin(), [&](const Plane& plane) {
    return geometry.space.plane(plane.normal, plane.point);
  });
  geometry.clip_planes = planes.data();
  geometry.clip_ranges = &extended_materials[kOutlineField];
}

int SceneInView::max_bvh_depth() const {
  int depth = 0;
  for (const Geometry& geometry : instanced.geometries)
    depth = std::max(depth, geometry.bvh->depth);
  return depth;
}

std::uint32_t SceneInView::object_of(Ref shape, Ref instance) const {
  const Geometry* geometry = &opaque.shapes;
  if (instance != kNoInstance) {
    const Vec4f& info = instance_records[(instance >> kKindBits) + kInstanceInfoField];
    if (const auto object = std::bit_cast<std::uint32_t>(info.y); object != 0) return object;
    geometry = &instanced.geometries[std::bit_cast<std::uint32_t>(info.x)];
  }
  const ShapeId id = geometry->id_of(shape);
  const auto after = std::ranges::upper_bound(
      compound_objects, id, {}, [](const CompoundObject& each) { return each.shapes.first; });
  if (after == compound_objects.begin()) return id + 1;
  const auto& [shapes, number] = *std::prev(after);
  return id < shapes.end ? number : number + (id - shapes.end) + 1;
}

}  // namespace mpitrace
