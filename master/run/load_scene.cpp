#include "master/run/load_scene.h"

#include "common/formats/text/words.h"
#include "master/check/check.h"
#include "master/check/settings_without_effect.h"
#include "master/cli/scene_list.h"
#include "master/output/video.h"
#include "master/report/console.h"

namespace mpitrace {

namespace {

bool loses_channels(const Scene& scene, const Options& options) {
  const Channels channels = scene.params.channels;
  return channels.count() > channels.display_count() &&
         std::ranges::count(images_to_write(options), ImageFormat::kExr, &ImagePath::format) == 0;
}

// A file of one frame is a movie too if the outputs ask for one, since it may grow.
std::optional<FrameRange> frames_of_trajectories(const ReadContext& context,
                                                 const Options& options) {
  if (options.movie_frame || !context.has_trajectory()) return std::nullopt;
  FrameRange range{1, 1};
  for (const ParticleSource& source : context.particle_sources) {
    if (source.follows_movie())
      range.last = std::max(range.last, source.trajectory.value().frames());
  }
  const bool asks_for_frames =
      context.settings.frames || std::ranges::any_of(images_to_write(options), asks_for_number);
  if (range.last == 1 && (context.is_animated() || !asks_for_frames)) return std::nullopt;
  const FrameRange of_camera =
      context.camera_path ? context.camera_path->frames : FrameRange{1, context.settings.turntable};
  return FrameRange{std::min(range.first, of_camera.first), std::max(range.last, of_camera.last)};
}

// Binds the calling thread to the cores, if there are any, for as long as it lives.
class ScopedBinding {
 public:
  explicit ScopedBinding(const CoreList& cores) {
    if (cores.empty()) return;
    before_ = bound_cores();
    bind_thread(cores);
  }
  ~ScopedBinding() {
    if (!before_.empty()) bind_thread(before_);
  }
  ScopedBinding(const ScopedBinding&) = delete;
  ScopedBinding& operator=(const ScopedBinding&) = delete;

 private:
  CoreList before_;
};

}  // namespace

Readers readers_of_group(const World& world, const Options& options) {
  const SetUpGroup& group = world.group();
  return {group.threads_for(options.threads), group.ranks_here > 1 ? group.cores_here : CoreList()};
}

std::optional<LoadedScene> load_scene(const Options& options, const RendererFactory& make_renderer,
                                      Remarks& remarks, const Readers& readers) {
  const ScopedBinding binding(readers.cores);
  ReadOptions read_options = options.read_options;
  read_options.threads = readers.threads;
  ReadContext context(read_options);
  read_scene(options.scene, format_to_read(options), context);
  if (options.read_options.check && !context.diagnostics.has_errors()) {
    warn_of_enclosed_lights(context);
    warn_of_empty_views(context, make_renderer);
  }
  remarks = {context.diagnostics.to_text(context.sources), context.diagnostics.failed(), {}};
  if (remarks.failed) return std::nullopt;
  if (!options.read_options.check && loses_channels(context.builder.scene, options))
    remarks.diagnostics += "mpitrace: warning: only .exr files hold the channels of --aov\n";
  if (!options.video.empty() && context.settings.camera == kAllCameras)
    throw InputError("a video has one camera, but the scene asks for all");
  const Rect window = context.builder.scene.window();
  if (!options.video.empty() && std::max(window.width, window.rows.count) > kMaxVideoSide)
    throw InputError(fmt::format("a video's side is limited to {} pixels", kMaxVideoSide));
  const std::optional<FrameRange> trajectory_frames = frames_of_trajectories(context, options);
  note_settings_without_effect(
      context, trajectory_frames ? options_for_scene(options, {options.scene, 1, true}) : options);
  remarks.notes = context.diagnostics.notes();
  if (options.read_options.only_frame && context.is_animated() && !options.is_trajectory_frame) {
    remarks.notes.emplace_back(
        "each scene gives only its own frame of the camera's motion; with {name} in every output, "
        "and no video, it would give all");
  }
  const Sources& sources = context.sources;
  return LoadedScene{std::move(context.builder.scene),
                     context.settings,
                     sources.real_paths(),
                     sources.hash().files(),
                     sources.last_change(),
                     sources.hash().hex(context.format),
                     std::move(context.particle_sources),
                     trajectory_frames,
                     context.has_models};
}

void print_remarks(const Options& options, const Remarks& remarks) {
  // Tachyon warns on standard output, and Tcl's exec takes anything on standard error for a
  // failure.
  const bool as_report = options.read_options.as_tachyon && !remarks.failed && !options.quiet;
  Console(as_report ? report_stream(options) : stderr).print(remarks.diagnostics);
  for (const std::string& note : remarks.notes) print_note(options, note);
}

std::string describe_scene(const std::string& name, const Scene& scene) {
  std::size_t shapes = scene.count();
  std::uint64_t particles = 0;
  for (const Instance& instance : scene.instances) {
    const Mesh& mesh = scene.meshes[instance.mesh];
    shapes += mesh.count();
    if (mesh.particles) particles += mesh.particles->count;
  }
  std::string contents = particles > 0 ? counted(particles, "particle") : "";
  if (shapes > 0 || particles == 0)
    contents += (particles > 0 ? ", " : "") + counted(shapes, "shape");
  return fmt::format("{}: {}, {}, {}, {}x{}", printable(name), contents,
                     counted(scene.lights.size(), "light"),
                     scene.views[0].is_frame() ? counted(scene.views.size(), "frame")
                                               : counted(scene.cameras.size(), "camera"),
                     scene.resolution.width, scene.resolution.height);
}

}  // namespace mpitrace
