#include "master/cli/scene_list.h"

#include <charconv>
#include <map>

#include "common/formats/limits.h"
#include "common/formats/text/words.h"
#include "master/output/folder_listing.h"

namespace mpitrace {
namespace {

bool is_pattern(const std::string& name) {
  std::error_code missing;
  return name.find('#') != std::string::npos && !std::filesystem::exists(name, missing);
}

// The last run of #s stands for a number of at least as many digits, in the file's name or in a
// folder's. Returns the paths by their numbers.
std::map<int, std::string> files_matching(const std::string& pattern,
                                          std::vector<std::string>& notes) {
  const std::size_t end = pattern.rfind('#') + 1;
  const std::size_t start = pattern.find_last_not_of('#', end - 1) + 1;
  const std::size_t name_start = pattern.rfind('/', start) + 1;
  const std::size_t name_end = std::min(pattern.find('/', end), pattern.size());
  const std::string prefix = pattern.substr(name_start, start - name_start);
  const std::string suffix = pattern.substr(end, name_end - end);

  std::map<int, std::string> files;
  std::vector<std::string> too_short;
  for (const std::string& name : names_in(pattern.substr(0, name_start), prefix)) {
    if (name.size() <= prefix.size() + suffix.size() || !name.ends_with(suffix)) continue;
    const std::string digits =
        name.substr(prefix.size(), name.size() - prefix.size() - suffix.size());
    if (digits.find_first_not_of("0123456789") != std::string::npos) continue;
    const std::string path = pattern.substr(0, start) + digits + pattern.substr(end);
    std::error_code missing;
    if (name_end < pattern.size() && !std::filesystem::exists(path, missing)) continue;
    if (digits.size() < end - start) {
      too_short.push_back(path);
      continue;
    }
    int frame = kMaxFrameNumber + 1;
    std::from_chars(digits.data(), digits.data() + digits.size(), frame);
    if (frame > kMaxFrameNumber)
      refuse_file(path, fmt::format("its number is beyond the limit of {}", kMaxFrameNumber));
    if (const auto [other, is_new] = files.emplace(frame, path); !is_new) {
      throw InputError(fmt::format("{} and {} are both frame {}", printable(other->second),
                                   printable(path), frame));
    }
  }
  const std::string left_out =
      too_short.empty()
          ? ""
          : fmt::format("{} leaves out {} with fewer digits, such as {}; one # takes any number",
                        printable(pattern), counted(too_short.size(), "file"),
                        printable(too_short.front()));
  if (files.empty()) {
    refuse_file(pattern, left_out.empty() ? "there is no such file, and none with a number for #"
                                          : left_out);
  }
  if (!left_out.empty()) notes.push_back(left_out);
  return files;
}

// Tachyon's own way of naming its outputs counts from 0.
int first_frame_of(const Options& options) {
  const auto is_tachyons = [](const ImagePath& image) {
    return image.numbering == Numbering::kPrintf || image.numbering == Numbering::kDotted;
  };
  return std::ranges::any_of(images_to_write(options), is_tachyons) ? 0 : 1;
}

}  // namespace

std::vector<SceneFile> list_movie_scenes(CommandLine& line) {
  if (line.scenes.size() <= 1 && !is_pattern(line.options.scene)) return {};
  std::vector<SceneFile> scenes;
  const int first = first_frame_of(line.options);
  for (const std::string& name : line.scenes) {
    if (!is_pattern(name)) {
      scenes.push_back({name, scenes.empty() ? first : scenes.back().frame + 1});
      continue;
    }
    for (auto& [frame, path] : files_matching(name, line.notes))
      scenes.push_back({std::move(path), frame});
  }
  if (const std::optional<FrameRange> range = settings_of(line.options.read_options.flags).frames) {
    const FrameRange present{scenes.front().frame, scenes.back().frame};
    std::erase_if(scenes, [&](const SceneFile& scene) { return !range->contains(scene.frame); });
    if (scenes.empty()) {
      throw InputError(fmt::format("--frames {} selects none of the scenes, which are frames {}",
                                   range->text(), present.text()));
    }
    if (range->first < present.first || range->last - range->step >= present.last) {
      line.notes.push_back(fmt::format("--frames {} goes beyond the scenes, which are frames {}",
                                       range->text(), present.text()));
    }
  }
  if (scenes.size() > kMaxFrames) {
    throw InputError(
        fmt::format("{} scenes are beyond the limit of {} for one run; give a range with --frames",
                    scenes.size(), kMaxFrames));
  }
  return scenes;
}

Options options_for_scene(Options options, const SceneFile& scene) {
  options.scene = scene.path;
  options.movie_frame = scene.frame;
  options.has_checkpoint_per_picture = true;
  // In a movie, --frames selects scenes.
  std::erase_if(options.read_options.flags,
                [](const Assignment& flag) { return flag.setting->name == kFramesSetting; });
  // Names that hold only the movie's frame number leave room for one frame of each scene.
  if (!std::ranges::all_of(images_to_write(options), is_named_after_scene))
    options.read_options.only_frame = scene.frame;
  return options;
}

}  // namespace mpitrace
