#pragma once

#include <deque>
#include <vector>

#include "worker/kernel/paging/brick_pins.h"
#include "worker/shade/built_scene.h"

namespace mpitrace {

// Either the opaque or the transparent part of a scene, as one view's rays meet it.
struct GeometrySet {
  // These are the loose shapes, and those of the brick that is traced directly.
  Geometry shapes;
  // These BVHs hold instances, and none is empty.
  std::vector<const Bvh*> top_levels;

  bool empty() const {
    return shapes.bvh->nodes.empty() && shapes.unbounded.empty() && top_levels.empty();
  }
};

// A built scene, with the few things that depend on the rays' space made ready for one view at a
// time. Each thread has its own.
class SceneInView : public BuiltScene {
 public:
  // set_view() must follow.
  explicit SceneInView(const BuiltScene& built);
  SceneInView(const SceneInView&) = delete;
  SceneInView& operator=(const SceneInView&) = delete;

  // `index` indexes `views`.
  void set_view(int index);

  const ItemBuffer& item_buffer() const { return uses_buffers_ ? buffers.item_buffer : no_buffer_; }
  const ItemBuffer& light_buffer(std::size_t light) const {
    return uses_buffers_ ? buffers.light_buffers[light] : no_buffer_;
  }

  int max_bvh_depth() const;

  // Returns the number in the id channel of a shape's object. The numbers count from 1.
  std::uint32_t object_of(Ref shape, Ref instance) const;

  KernelSpace space;
  GeometrySet opaque;
  GeometrySet transparent;
  Instances instanced;
  // These are the projected textures' maps from kernel space (see pack_affine()).
  std::vector<std::array<Vec4f, kAffineFields>> projections;

 private:
  void pack_loose_shapes(const View& view, const ViewSpace& view_space);
  GeometrySet geometry_set(Opacity opacity);
  // Gives the geometry the clip planes in its space, which are kept in `planes`.
  void clip(Geometry& geometry, std::vector<Vec4f>& planes) const;

  std::deque<BrickPins> pins_;
  std::vector<Vec4f> loose_records_;
  // These are for each of the scene's own bricks, and last for the view. Meshes are never clipped.
  std::vector<std::vector<Vec4f>> clip_planes_;
  // The index is an Opacity.
  std::array<std::vector<Ref>, 2> unbounded_;
  bool uses_buffers_ = false;
  const ItemBuffer no_buffer_;
};

}  // namespace mpitrace
