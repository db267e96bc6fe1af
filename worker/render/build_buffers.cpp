#include "worker/render/build_buffers.h"

#include "common/base/parallel_for.h"
#include "worker/kernel/build/unpack_shapes.h"
#include "worker/render/kernels.h"

namespace mpitrace {
namespace {

// Inserting a shape into an item buffer costs about as much as the buffer saves on this many rays.
constexpr double kBreakEvenRaysPerShape = 32;
// These limits bound the memory that hulls and item buffers take.
constexpr std::size_t kMaxHulls = 250'000;
constexpr double kMaxLightCells = 1 << 20;

// Sizes the buffers by the `rays` that are expected to repay their cost, within limits on memory.
// Lights get none if they move, or if their cells would be too few for the shapes.
void add_item_buffers(const BuiltScene& built, std::span<const ShapeHull> hulls, double rays,
                      bool for_eye, int threads, ViewBuffers& buffers) {
  const std::span<const View> views = built.views.subspan(buffers.views.first, buffers.views.count);
  const ViewSpace& view_space = built.view_spaces[buffers.views.first];
  const Camera& camera = views[0].camera;
  const auto shapes = static_cast<double>(hulls.size());
  const double max_cells = 4096 + 16 * shapes;
  const bool has_shadows =
      built.params.renderer == Renderer::kWhitted && built.params.shadows == Toggle::kOn;
  const bool lights_move = std::ranges::any_of(views, &View::moves_lights);
  const std::size_t lights = has_shadows && !lights_move ? built.lights.size() : 0;
  const double light_cells =
      std::min({rays / 64, max_cells, kMaxLightCells / static_cast<double>(lights)});
  const bool with_light_buffers = light_cells >= std::max(shapes / 4, 16.0);
  parallel_for(threads, with_light_buffers ? lights + 1 : 1, 1, [&](std::size_t i) {
    if (i > 0) {
      buffers.light_buffers[i - 1] =
          build_light_buffer(hulls, view_space.space, built.lights[i - 1],
                             camera.eye + camera.forward * view_space.origin_depth, light_cells);
    } else if (for_eye) {
      buffers.item_buffer = build_item_buffer(hulls, view_space, camera, built.resolution,
                                              std::min(rays / 12, 2 * max_cells));
    }
  });
}

}  // namespace

ViewBuffers build_buffers(const BuiltScene& built, ViewRange views, const BuildPlan& plan) {
  ViewBuffers buffers;
  buffers.views = views;
  buffers.light_buffers.resize(built.lights.size());
  const ViewSpace& view_space = built.view_spaces[views.first];
  if (view_space.brick == kNoBrick) return buffers;
  const Brick& brick = built.bricks[view_space.brick];
  const Geometry geometry = brick.geometry(kOpaque);
  const int node_width = kernel_for(plan.isa).node_width;
  const RenderParams& params = built.params;
  const Camera& camera = built.views[views.first].camera;
  const bool has_fixed_eye = views.count == 1 && camera.is_pinhole();

  // The z-buffer needs one fixed pinhole and complete tiles, and handles neither instances nor
  // alpha masks. Ray casting gives the same picture.
  buffers.uses_zbuffer = params.renderer == Renderer::kZbuffer && has_fixed_eye &&
                         !built.has_instances_in(view_space) && !built.features.alpha_masks &&
                         params.sampling.adaptive == 0;
  if (buffers.uses_zbuffer) {
    buffers.extents = project_extents(geometry, shapes_in(geometry, node_width), view_space, camera,
                                      built.resolution, params.zbuffer_sort == Toggle::kOn);
    return buffers;
  }

  const double cells =
      static_cast<double>(built.window.pixels()) / params.pixels_across / params.pixels_across;
  const double rays = plan.picture_fraction * cells * views.count * params.samples();
  if (brick.shapes > kMaxHulls || rays < kBreakEvenRaysPerShape * static_cast<double>(brick.shapes))
    return buffers;
  std::vector<ShapeHull> hulls;
  hulls.reserve(brick.shapes);
  for (const Ref shape : shapes_in(geometry, node_width))
    hulls.emplace_back(hull_of(geometry.records, shape), shape);
  if (!hulls.empty()) add_item_buffers(built, hulls, rays, has_fixed_eye, plan.threads, buffers);
  return buffers;
}

}  // namespace mpitrace
