#pragma once

#include <string_view>
#include <vector>

#include "common/formats/assets/texture_loader.h"
#include "common/formats/diagnostics.h"
#include "common/formats/scene_builder.h"
#include "common/formats/settings/settings.h"
#include "common/formats/sources.h"

namespace mpitrace {

struct ReadOptions {
  bool strict = false;
  bool skip_unknown = false;
  // Keep what --check needs.
  bool check = false;
  std::vector<Assignment> flags;
};

struct CameraPath {
  FrameRange frames;
  // Takes any frame. Throws InputError.
  std::function<Camera(int)> camera_at;
};

// All that a reader works on. It must not move, since Places point into it.
struct ReadContext {
  explicit ReadContext(const ReadOptions& given)
      : options(given),
        diagnostics(given.strict),
        builder(diagnostics, given.check),
        images(builder.scene, sources) {}

  // Lays the file's assignments over the format's own values, and the flags over both. A reader
  // calls it when the text has ended, and before it makes its cameras.
  void apply_settings() {
    for (const Assignment& each : assignments) each.setting->apply(settings, each.value);
    for (const Assignment& each : options.flags) each.setting->apply(settings, each.value);
  }

  // Runs `read`, and returns false if it ended in a SyntaxError, which is then recorded.
  template <class Read>
  bool attempt(const Read& read) {
    try {
      read();
      return true;
    } catch (const LimitError& error) {
      diagnostics.last_error(error.place, error.what());
    } catch (const SyntaxError& error) {
      diagnostics.error(error.place, error.what());
    }
    return false;
  }

  // Throws SyntaxError, or only warns under --skip-unknown. `kind` is such as "identifier", and
  // `advice` a sentence with a blank after it.
  void report_unknown(SourceSpan word, std::string_view kind,
                      const std::vector<std::string_view>& known, std::string_view advice = "");

  // For what the format has and we lack: an error, or under --skip-unknown a warning that ends in
  // `instead`.
  void report_unsupported(SourceSpan place, std::string_view what, std::string_view instead);

  // Warns if the setting is for another format.
  void warn_if_ignored(const Setting& setting, SourceSpan place);

  const ReadOptions& options;
  // The extension of the format in which the scene's own file is read.
  std::string_view format;
  Sources sources;
  Diagnostics diagnostics;
  SceneBuilder builder;
  TextureLoader images;
  std::optional<CameraPath> path;
  // A turntable's axis, at unit length.
  Vec3 up{0, 1, 0};
  Settings settings;
  std::vector<Assignment> assignments;
  // Where the file gives its picture's size; null if it does not.
  SourceSpan resolution_place;
};

}  // namespace mpitrace
