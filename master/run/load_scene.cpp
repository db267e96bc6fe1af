#include "master/run/load_scene.h"

#include "common/formats/text/words.h"
#include "master/check/check.h"
#include "master/check/settings_without_effect.h"
#include "master/report/console.h"

namespace mpitrace {

std::optional<LoadedScene> load_scene(const Options& options,
                                      const RendererFactory& make_renderer) {
  ReadContext context(options.read_options);
  read_scene(options.scene, options.format, context);
  if (options.read_options.check && !context.diagnostics.has_errors()) {
    warn_of_enclosed_lights(context);
    warn_of_empty_views(context, make_renderer);
  }
  // Tachyon warns on standard output, and Tcl's exec takes anything on standard error for a
  // failure.
  const bool as_report =
      options.read_options.as_tachyon && !context.diagnostics.failed() && !options.quiet;
  Console(as_report ? report_stream(options) : stderr)
      .print(context.diagnostics.to_text(context.sources));
  if (context.diagnostics.failed()) return std::nullopt;
  note_settings_without_effect(context, options);
  for (const std::string& note : context.diagnostics.notes()) print_note(options, note);
  return LoadedScene{std::move(context.builder.scene), context.settings,
                     context.sources.real_paths(), context.sources.last_change(),
                     context.sources.hash().hex(context.format)};
}

std::string describe_scene(const std::string& name, const Scene& scene) {
  std::size_t shapes = scene.appearances.size();
  for (const Instance& instance : scene.instances)
    shapes += scene.meshes[instance.mesh].appearances.size();

  return fmt::format("{}: {}, {}, {}, {}x{}", printable(name), counted(shapes, "shape"),
                     counted(scene.lights.size(), "light"),
                     scene.views[0].is_frame() ? counted(scene.views.size(), "frame")
                                               : counted(scene.cameras.size(), "camera"),
                     scene.resolution.width, scene.resolution.height);
}

}  // namespace mpitrace
