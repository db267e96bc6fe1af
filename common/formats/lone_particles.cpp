// Makes a scene of a particle file alone, by adding a camera and lights (docs/particles.md).

#include "common/formats/lone_camera.h"
#include "common/formats/particles/load_particles.h"
#include "common/formats/readers.h"

namespace mpitrace {
namespace {

// A simulation in two dimensions is seen from above.
Framing::Direction default_view(const Box& box, Vec3 up) {
  constexpr double kFlat = 0.08;
  return dot(box.size(), up) < kFlat * max_abs(box.size()) ? Framing::Direction{0, 90}
                                                           : Framing::Direction{30, 20};
}

Camera camera_for_particles(const LoadedParticles& particles, const CameraBasis& basis,
                            ReadContext& context) {
  constexpr int kTurnsTried = 72;
  Settings& settings = context.settings;
  Vec3 centre = particles.first_box.centre();
  const auto reach_from = [&](Vec3 direction) {
    return particles.reach(direction) - dot(centre, direction);
  };
  std::vector<Affine> turns(1);
  if (settings.turntable > 0) {
    centre = settings.pivot.value_or(centre);
    for (int i = 1; i < kTurnsTried; ++i)
      turns.push_back(rotation(context.up, 2 * std::numbers::pi * i / kTurnsTried));
    context.default_pivot = centre;
  }
  return framing_camera({centre, reach_from, settings.turntable == 0}, basis, turns, settings);
}

}  // namespace

void read_lone_particles(const SourceFile& file, ParticleFormat format, ReadContext& context) {
  const SourceSpan place = file.text;
  Settings& settings = context.settings;
  settings.params.ambient = Rgb::grey(0.62F);
  settings.params.sampling.samples = 8;
  settings.params.occlusion.rays = 4;
  settings.lights = LightFrame::kCamera;
  context.apply_settings();
  settings.params.background.colour = settings.framing.background.value_or(kLoneBackground);

  context.try_read([&] {
    LoadedParticles particles = load_particles({file.path, format, settings.looks.trajectory},
                                               settings.looks, context, place);
    const Axis up = settings.framing.up.value_or(Axis::kZ);
    context.up = upright_axes(up).y;
    const CameraBasis basis = basis_from(
        settings.framing.view.value_or(default_view(particles.first_box, context.up)), up);

    SceneBuilder& builder = context.builder;
    builder.add_camera(camera_for_particles(particles, basis, context), place);
    const auto add_light = [&](double right, double above, double in_front, Rgb colour) {
      const Vec3 toward = basis.right * right + basis.up * above - basis.forward * in_front;
      builder.add_light(Light::directional(unit(toward), colour), place);
    };
    add_light(-0.55, 0.7, 0.85, {0.6F, 0.58F, 0.54F});
    add_light(0.5, -0.05, 1, {0.2F, 0.21F, 0.24F});
    const std::uint32_t material =
        builder.add_material({.specular = Rgb::grey(0.45F), .shininess = 36});
    add_particles(std::move(particles),
                  {{{.first_material = material, .colour = Rgb::grey(1)}, place}}, material,
                  context);
  });
}

}  // namespace mpitrace
