// Makes a scene of a model file alone, by adding a camera and three lights (docs/meshes.md).

#include <algorithm>
#include <limits>

#include "common/formats/assets/model.h"
#include "common/formats/camera_basis.h"
#include "common/formats/geometry/parallel_arrays.h"
#include "common/formats/readers.h"

namespace mpitrace {
namespace {

constexpr double kFovDegrees = 30;
// The model fills this fraction of the picture's width or height, whichever is the tighter fit.
constexpr double kFractionFilled = 0.88;

// Returns how far from the box's centre the eye must be to see every vertex. The half sizes are
// those of the view at distance 1. With `from_all_sides`, the distance fits the bounding sphere,
// and so holds for any view direction.
double distance_to_frame(const Mesh& mesh, const CameraBasis& basis, double half_width,
                         double half_height, bool from_all_sides, int threads) {
  const Vec3 centre = mesh.box.centre();
  const double per_radius = length({1, 1 / std::min(half_width, half_height), 0});
  const UninitializedVector<Vec3>& points = mesh.blocks[0].indexed.points;
  return parallel_max(threads, points.size(), [&](std::size_t i) {
    const Vec3 offset = points[i] - centre;
    if (from_all_sides) return length(offset) * per_radius;
    const double back = std::max(std::abs(dot(offset, basis.right)) / half_width,
                                 std::abs(dot(offset, basis.up)) / half_height);
    return back - dot(offset, basis.forward);
  });
}

Camera camera_for(const Mesh& mesh, const Settings& settings, int threads) {
  const Resolution size = settings.resolution;
  const double pixel = span_of_angle(radians(kFovDegrees)) / std::min(size.width, size.height);
  const double half = kFractionFilled * pixel / 2;
  CameraBasis basis = look_at({0.8, 0.5, 1}, {}, {0, 1, 0}, {});
  const double distance = distance_to_frame(mesh, basis, half * size.width, half * size.height,
                                            settings.turntable > 0, threads);
  basis.eye = mesh.box.centre() - basis.forward * distance;
  return centred_camera(basis, pixel, pixel, size);
}

}  // namespace

void read_lone_model(const SourceFile& file, ReadContext& context) {
  const SourceSpan place = file.text;
  RenderParams& params = context.settings.params;
  params.ambient = Rgb::grey(0.3F);
  params.background.colour = {0.11F, 0.12F, 0.14F};
  params.sampling.samples = 8;
  params.occlusion.rays = 2;
  params.sides_by_winding = Toggle::kOn;
  context.apply_settings();
  context.try_read([&] {
    Model model = load_model(file.path, context, place);
    const int threads = context.options.threads;
    Mesh mesh = std::move(
        shaded_meshes(std::move(model.triangles), std::array{CreaseAngle()}, threads)[0].mesh);
    SceneBuilder& builder = context.builder;
    builder.add_camera(camera_for(mesh, context.settings, threads), place);
    builder.add_light(Light::directional(unit({-0.2, 0.9, 0.8}), {0.62F, 0.6F, 0.55F}), place);
    builder.add_light(Light::directional(unit({1, 0.2, 0.1}), {0.22F, 0.24F, 0.28F}), place);
    builder.add_light(Light::directional(unit({-0.6, 0.3, -1}), Rgb::grey(0.35F)), place);
    builder.scene.materials = std::move(model.materials);
    builder.add_mesh(std::move(mesh), {{{.colour = Rgb::grey(1)}, place}}, threads);
  });
}

}  // namespace mpitrace
