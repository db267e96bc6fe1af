#pragma once

#include <string_view>
#include <vector>

#include "common/formats/assets/texture_loader.h"
#include "common/formats/diagnostics.h"
#include "common/formats/particles/particle_sources.h"
#include "common/formats/scene_builder.h"
#include "common/formats/settings/settings.h"
#include "common/formats/sources.h"

namespace mpitrace {

struct ReadOptions {
  bool strict = false;
  bool skip_unknown = false;
  // If set, the builder keeps the source map that --check needs.
  bool check = false;
  std::vector<Assignment> flags;
  // If set, the program stands in for Tachyon, and follows it where its own ways differ.
  bool as_tachyon = false;
  // This is the path of Tachyon's -camfile, or empty.
  std::string camera_file{};
  // If this is set, a scene whose camera moves gives only this frame. It has no effect on a still.
  std::optional<int> only_frame{};
  // This many threads read a large file. The number changes neither the scene nor a message.
  int threads = 1;
  // A thread takes about this much text at a time. It decides where the scene's blocks end.
  std::size_t piece_bytes = std::size_t{2} << 20U;

  // This is the value of --memory, or 0.
  std::uint64_t memory_bytes = 0;
  // This is set for one of a movie's scenes. The master may then have looked into its particle
  // files already: the guides are from encode_guides(), and the inputs are what they rest on.
  bool in_movie = false;
  std::string frame_guides{};
  std::vector<InputFile> frame_inputs{};
};

// An animated camera, and the frames that its keyframes span.
struct CameraPath {
  FrameRange frames;
  // This may be asked for a frame outside `frames`. Throws InputError.
  std::function<Camera(int)> camera_at;
};

// All the state that a reader works on. It must not move, since its members refer to each other.
struct ReadContext {
  explicit ReadContext(const ReadOptions& given)
      : options(given),
        diagnostics(sources.places, given.strict),
        builder(diagnostics, sources.places, given.check),
        images(builder.scene, sources, diagnostics) {}

  // Applies the file's assignments over the format's own values, and the flags over both. A reader
  // calls this after the end of the text, and before it makes its cameras.
  void apply_settings() {
    for (const Assignment& each : assignments) each.setting->apply(settings, each.value);
    for (const Assignment& each : options.flags) each.setting->apply(settings, each.value);
  }

  bool is_animated() const { return camera_path || settings.turntable != 0; }

  // Returns whether a particle file's frames could make a movie of the scene.
  bool has_trajectory() const {
    return !options.frame_guides.empty() ||
           std::ranges::any_of(particle_sources, &ParticleSource::follows_movie);
  }

  // Runs `read`, and returns false if it ended in a SyntaxError, which is then recorded.
  template <class Read>
  bool try_read(const Read& read) {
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

  // Throws SyntaxError, or only warns under --skip-unknown. `kind` is a noun such as "identifier",
  // and `advice` is a sentence with a trailing space.
  void report_unknown(SourceSpan word, std::string_view kind,
                      const std::vector<std::string_view>& known, std::string_view advice = "");

  // Reports a feature of the format that we lack: as an error, or under --skip-unknown as a
  // warning. The message ends in `instead`.
  void report_unsupported(SourceSpan place, std::string_view what, std::string_view instead);

  // Throws SyntaxError in a ScenePiece, whose text is then read again with the scene itself.
  void refuse_in_piece(SourceSpan place) const {
    if (is_piece) throw SyntaxError(place, "this depends on the rest of the scene");
  }

  // Warns if the setting is for another format.
  void warn_if_ignored(const Assignment& assignment, SourceSpan place);

  const ReadOptions& options;
  bool is_piece = false;
  // This is the extension of the format in which the scene's own file is read.
  std::string_view format;
  Sources sources;
  Diagnostics diagnostics;
  SceneBuilder builder;
  TextureLoader images;
  std::optional<CameraPath> camera_path;
  std::vector<ParticleSource> particle_sources;
  // These are ReadOptions::frame_guides, decoded when the first particle file is loaded.
  std::vector<FrameGuide> frame_guides;
  // This is set if the scene is a model or a particle file, which we frame and light.
  bool is_lone_file = false;
  bool has_models = false;
  // A turntable rotates about this unit vector.
  Vec3 up{0, 1, 0};
  // Without this, and without --pivot, it rotates about the middle of the shapes.
  std::optional<Vec3> default_pivot;
  Settings settings;
  std::vector<Assignment> assignments;
  // This is where the file gives the picture's size, or null if it does not.
  SourceSpan resolution_place;
};

}  // namespace mpitrace
