#include "master/run/load_scene.h"

#include "master/check/check.h"
#include "master/report/console.h"
#include "master/text/words.h"

namespace mpitrace {

std::optional<LoadedScene> load_scene(const Options& options,
                                      const RendererFactory& make_renderer) {
  Reading reading(options.reading);
  read_scene(options.scene, options.format, reading);
  std::vector<int> cameras;
  if (!reading.diagnostics.has_errors()) {
    cameras = chosen_cameras(reading.settings, reading.builder.scene);
    if (options.reading.check) {
      warn_of_shut_in_lights(reading, cameras);
      warn_of_blind_cameras(reading, cameras, make_renderer);
    }
  }
  Console(stderr).print(reading.diagnostics.to_text(reading.sources));
  if (reading.diagnostics.failed()) return std::nullopt;
  return LoadedScene{std::move(reading.builder.scene),
                     reading.settings,
                     cameras,
                     reading.sources.real_paths(),
                     reading.sources.last_change(),
                     reading.sources.hash().hex(reading.format)};
}

std::string describe_scene(const std::string& name, const Scene& scene) {
  std::size_t shapes = scene.paints.size();
  for (const Placement& placement : scene.placements)
    shapes += scene.meshes[placement.mesh].paints.size();
  const std::size_t frames = scene.animation.cameras.size();
  return fmt::format(
      "{}: {}, {}, {}, {}x{}", printable(name), counted(shapes, "shape"),
      counted(scene.lights.size(), "light"),
      frames > 0 ? counted(frames, "frame") : counted(scene.cameras.size(), "camera"),
      scene.resolution.width, scene.resolution.height);
}

}  // namespace mpitrace
