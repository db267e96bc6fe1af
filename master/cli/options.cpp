#include "master/cli/options.h"

#include "common/formats/text/extension.h"
#include "master/output/output_file.h"
#include "master/output/video.h"
#include "master/report/console.h"

namespace mpitrace {

void add_output(const std::string& path, Options& options) {
  if (!is_video(path)) return options.outputs.push_back(path);
  if (!options.video.empty()) throw InputError("names a second video, but a run makes only one");
  options.video = path;
}

std::optional<SceneFormat> format_to_read(const Options& options) {
  if (options.format || !options.read_options.as_tachyon) return options.format;
  return scene_format_of(options.scene) == SceneFormat::kNff ? SceneFormat::kNff
                                                             : SceneFormat::kTachyon;
}

std::vector<ImagePath> images_to_write(const Options& options) {
  std::vector<ImagePath> images = options.tachyon_images.value_or(std::vector<ImagePath>{});
  // Only a file of particles has a time step for its extension, as in dump.100.
  const bool is_scene = options.format && options.format < SceneFormat::kLammps;
  const std::string stem = is_scene && !options.movie_frame
                               ? without_gzip_suffix(options.scene).stem().string()
                               : scene_name(options.scene);
  if ((!options.tachyon_images && options.video.empty()) || !options.outputs.empty())
    std::ranges::copy(name_images(options.outputs, stem), std::back_inserter(images));
  for (ImagePath& image : images) {
    if (options.read_options.as_tachyon && has_printf_number(image.path))
      image.numbering = Numbering::kPrintf;
  }
  if (!options.video.empty() && find_video_frame(images) < 0)
    images.push_back(frames_of_video(options.video));
  return images;
}

std::vector<std::filesystem::path> reports_to_write(const Options& options) {
  std::vector<std::filesystem::path> paths;
  for (const TimingsPath& timings : options.timings) paths.push_back(timings.path);
  for (const std::string& path : {options.trace, options.preview, options.legend}) {
    if (!path.empty()) paths.emplace_back(path);
  }
  return paths;
}

bool has_only_a_video(const Options& options) {
  return !options.video.empty() &&
         images_to_write(options)[0].path == frames_of_video(options.video).path;
}

bool uses_standard_output(const Options& options) {
  return std::ranges::count(options.outputs, kStandardOutput) > 0;
}

bool writes_only_files(const Options& options) {
  if (options.outputs.empty() && options.video.empty())
    return !options.tachyon_images || !options.tachyon_images->empty();
  return !uses_standard_output(options);
}

std::string checkpoint_to_preview(const Options& options) {
  if (options.preview.empty()) return {};
  if (options.scene.empty()) return options.checkpoint;
  return options.scene.ends_with(".checkpoint") ? options.scene : "";
}

std::FILE* report_stream(const Options& options) {
  if (options.quiet) return nullptr;
  return uses_standard_output(options) ? stderr : stdout;
}

void print_note(const Options& options, std::string_view text) {
  Console(options.quiet ? stderr : report_stream(options)).print(fmt::format("note: {}\n", text));
}

}  // namespace mpitrace
