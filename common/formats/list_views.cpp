#include "common/formats/list_views.h"

#include <fmt/format.h>

#include <numbers>
#include <optional>

#include "common/base/error.h"
#include "common/base/parallel_for.h"
#include "common/formats/camera_basis.h"
#include "common/formats/limits.h"
#include "common/scene/bounds.h"

namespace mpitrace {
namespace {

// Returns the centre of the shapes' bounding box. Shapes that are larger than their distance from
// the eye, such as floors and walls, count only if there is nothing else.
Vec3 centre_of_shapes(const ReadContext& context, Vec3 eye) {
  struct Boxes {
    std::optional<Box> all;
    std::optional<Box> small;
  };
  const auto widen = [](std::optional<Box>& box, const Box& part) {
    box = merge(box.value_or(part), part);
  };
  const auto add = [&](Boxes& boxes, const Box& box) {
    widen(boxes.all, box);
    if (max_abs(box.size()) < length(box.centre() - eye)) widen(boxes.small, box);
  };
  const Scene& scene = context.builder.scene;
  const std::vector<ShapeId>& light_bodies = context.builder.source_map.light_bodies;
  std::vector<Boxes> of_blocks(scene.blocks.size());
  parallel_for(context.options.threads, of_blocks.size(), 2, [&](std::size_t i) {
    Boxes boxes;
    scene.blocks[i].for_each([&]<class Shape>(const Shape& shape, ShapeId id, const Appearance&) {
      if constexpr (Bounded<Shape>) {
        if (!std::ranges::binary_search(light_bodies, id)) add(boxes, bounds(shape));
      }
    });
    of_blocks[i] = boxes;
  });
  Boxes total;
  for (const auto& [all, small] : of_blocks) {
    if (all) widen(total.all, *all);
    if (small) widen(total.small, *small);
  }
  for (const Instance& each : scene.instances) {
    const Mesh& mesh = scene.meshes[each.mesh];
    add(total, bounds(mesh.particles ? mesh.particles->first_box : mesh.box, each.map));
  }
  return total.small.value_or(total.all.value_or(Box{})).centre();
}

Camera rotated(const Camera& camera, const Affine& turn, Vec3 pivot) {
  return repositioned(camera, pivot + turn.vector(camera.eye - pivot), turn);
}

// Returns the rigid motion that takes one camera to the other: exactly none if they are alike.
Affine camera_motion(const Camera& from, const Camera& to) {
  if (from.eye == to.eye && from.forward == to.forward && from.down == to.down) return {};
  const auto basis_of = [](const Camera& camera) {
    return CameraBasis{camera.eye, camera.forward, unit(camera.right), -unit(camera.down)};
  };
  return motion_between(basis_of(from), basis_of(to));
}

void check_frame_count(int frames, const Scene& scene) {
  const int most = std::min(kMaxFrames, kMaxAnimationRows / scene.window().rows.count);
  if (frames <= most) return;
  throw InputError(fmt::format(
      "{} frames are beyond the limit of {} for one run at this height; give a range with --frames",
      frames, most));
}

// Returns the stills that --camera asks for.
std::vector<View> list_stills(const Settings& settings, const Scene& scene) {
  const auto count = static_cast<int>(scene.cameras.size());
  if (settings.camera > count) {
    throw InputError(
        fmt::format("there is no camera {}: the scene has {}", settings.camera, count));
  }
  if (settings.camera != kAllCameras) return {scene.still_view(settings.camera - 1)};
  std::vector<View> views(count);
  for (int camera = 0; camera < count; ++camera) views[camera] = scene.still_view(camera);
  return views;
}

std::vector<View> list_frames(const ReadContext& context) {
  const Settings& settings = context.settings;
  const std::optional<CameraPath>& path = context.camera_path;
  const Scene& scene = context.builder.scene;
  if (settings.camera == kAllCameras)
    throw InputError("an animation has one camera, so not --camera all");
  const View still = list_stills(settings, scene)[0];
  const FrameRange range =
      settings.frames.value_or(path ? path->frames : FrameRange{1, settings.turntable});
  check_frame_count(range.count(), scene);

  const int period = settings.turntable;
  const std::optional<Vec3> given = settings.pivot ? settings.pivot : context.default_pivot;
  const Vec3 pivot =
      given || period == 0 ? given.value_or(Vec3{}) : centre_of_shapes(context, still.camera.eye);
  std::vector<View> views;
  for (int frame = range.first; frame <= range.last; frame += range.step) {
    Camera camera = path ? path->camera_at(frame) : still.camera;
    // Frame 1 is not turned.
    if (const int steps = period == 0 ? 0 : (frame + period - 1) % period; steps != 0)
      camera = rotated(camera, rotation(context.up, 2 * std::numbers::pi * steps / period), pivot);
    views.push_back({camera, still.camera_index, frame});
    if (settings.lights == LightFrame::kCamera)
      views.back().light_motion = camera_motion(still.camera, camera);
  }
  return views;
}

}  // namespace

std::vector<View> list_views(const ReadContext& context) {
  const Settings& settings = context.settings;
  if (context.is_animated()) return list_frames(context);
  // A trajectory's frames are scenes of their own, among which the range chooses.
  if (settings.frames && !context.has_trajectory()) {
    if (settings.looks.frame != Looks::kAllFrames)
      throw InputError("--frame makes a still, so --frames has nothing to choose from");
    throw InputError(
        "--frames needs an animation: give several scenes, --turntable N, or keyframe lines in a "
        ".rt file");
  }
  return list_stills(settings, context.builder.scene);
}

}  // namespace mpitrace
