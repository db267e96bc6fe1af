// Makes a scene of a model file alone, by adding a camera and three lights (docs/meshes.md).

#include <algorithm>
#include <limits>

#include "common/formats/assets/model.h"
#include "common/formats/assets/model_materials.h"
#include "common/formats/geometry/parallel_arrays.h"
#include "common/formats/lone_camera.h"
#include "common/formats/model_exposure.h"
#include "common/formats/readers.h"
#include "common/image/quantizer.h"

namespace mpitrace {
namespace {

// On a turntable, the model counts as its bounding sphere.
Subject subject_of(const Mesh& mesh, bool from_all_sides, int threads) {
  const auto greatest = [&mesh, threads](const auto& value_of) {
    const UninitializedVector<Vec3>& points = mesh.blocks[0].indexed.points;
    const Vec3 centre = mesh.box.centre();
    return parallel_max(threads, points.size(),
                        [&](std::size_t i) { return value_of(points[i] - centre); });
  };
  if (from_all_sides) {
    const double radius = greatest([](Vec3 offset) { return length(offset); });
    return {mesh.box.centre(), [radius](Vec3 direction) { return radius * length(direction); }};
  }
  return {mesh.box.centre(), [greatest](Vec3 direction) {
            return greatest([&](Vec3 offset) { return dot(offset, direction); });
          }};
}

// The lights keep their places beside the camera, wherever --up and --view put that.
void add_camera_and_lights(const Mesh& mesh, float exposure, float sky, ReadContext& context,
                           SourceSpan place) {
  const Framing& framing = context.settings.framing;
  const Axis up = framing.up.value_or(Axis::kY);
  const CameraBasis usual = look_at({0.8, 0.5, 1}, {}, {0, 1, 0}, {});
  Affine turn = upright_axes(up);
  context.up = turn.y;
  if (framing.view) turn = motion_between(usual, basis_from(*framing.view, up));
  const CameraBasis basis{
      {}, turn.vector(usual.forward), turn.vector(usual.right), turn.vector(usual.up)};

  SceneBuilder& builder = context.builder;
  const Subject subject = subject_of(mesh, context.settings.turntable > 0, context.options.threads);
  builder.add_camera(framing_camera(subject, basis, std::array{Affine{}}, context.settings), place);
  const auto add_light = [&](Vec3 toward, Rgb colour) {
    builder.add_light(Light::directional(turn.vector(unit(toward)), colour * exposure), place);
  };
  add_light({-0.2, 0.9, 0.8}, {0.62F, 0.6F, 0.55F});
  add_light({1, 0.2, 0.1}, {0.22F, 0.24F, 0.28F});
  add_light({-0.6, 0.3, -1}, Rgb::grey(0.35F));
  RenderParams& params = context.settings.params;
  params.ambient = Rgb::grey(0.4F * exposure);
  // Mirrors see a bright sky over a dim floor, since metal would be as dark as the background.
  const Rgb up_axis = to_rgb(context.up);
  params.surroundings = {.colour = Rgb::grey(0.4F * sky),
                         .kind = Background::Kind::kGradientByDirection,
                         .top_colour = Rgb::grey(sky),
                         .up = {up_axis.r, up_axis.g, up_axis.b},
                         .bottom = -0.15F,
                         .top = 0.15F};
}

bool shows_any_face(const Mesh& mesh, const Scene& scene) {
  const ShapeBlock& block = mesh.blocks[0];
  const Camera& camera = scene.cameras.at(0);
  return std::ranges::any_of(block.indexed.faces, [&](const IndexedTriangles::Face& face) {
    if (scene.materials[block.palette[face.appearance].material].single_sided == Toggle::kOff)
      return true;
    const auto triangle = block.indexed.triangle(face);
    const Vec3 sight = camera.is_pinhole() ? triangle.corners[0] - camera.eye : camera.forward;
    return dot(triangle.area_vector(), sight) < 0;
  });
}

}  // namespace

void read_lone_model(const SourceFile& file, ReadContext& context) {
  const SourceSpan place = file.text;
  RenderParams& params = context.settings.params;
  params.sampling.samples = 8;
  params.occlusion.rays = 2;
  params.sides_by_winding = params.lifts_shadow_rays = params.mip_maps = Toggle::kOn;
  context.apply_settings();
  params.background.colour = context.settings.framing.background.value_or(kLoneBackground);
  context.try_read([&] {
    Model model = load_model(file.path, context, place);
    const int threads = context.options.threads;
    const Gamma gamma = context.settings.encoding.gamma;
    const float exposure = clamped_value(to_linear(exposure_for(model, context), gamma));
    undo_gamma(gamma, threads, model);
    const float sky = sky_brightness_for(model);
    Mesh mesh = std::move(
        shaded_meshes(std::move(model.triangles), std::array{CreaseAngle()}, threads)[0].mesh);
    SceneBuilder& builder = context.builder;
    add_camera_and_lights(mesh, exposure, sky, context, place);
    builder.scene.materials = std::move(model.materials);
    if (context.settings.turntable == 0 && !shows_any_face(mesh, builder.scene))
      context.diagnostics.note(
          "all the model's faces are single-sided and face away, so none is seen; --view looks "
          "from another side");
    builder.add_mesh(std::move(mesh), {{{.colour = Rgb::grey(1)}, place}}, threads);
  });
}

}  // namespace mpitrace
