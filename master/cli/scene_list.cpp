#include "master/cli/scene_list.h"

#include <charconv>
#include <map>

#include "common/formats/limits.h"
#include "common/formats/text/extension.h"
#include "common/formats/text/words.h"
#include "master/output/folder_listing.h"

namespace mpitrace {
namespace {

constexpr std::string_view kDigits = "0123456789";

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
  std::string compressed;
  const std::set<std::string> names = names_in(pattern.substr(0, name_start), prefix);
  for (const std::string& name : names) {
    if (name.ends_with(suffix + ".gz") && !names.contains(name.substr(0, name.size() - 3)))
      compressed = name;
    if (name.size() <= prefix.size() + suffix.size() || !name.ends_with(suffix)) continue;
    const std::string digits =
        name.substr(prefix.size(), name.size() - prefix.size() - suffix.size());
    if (digits.find_first_not_of(kDigits) != std::string::npos) continue;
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
  std::string left_out;
  if (!too_short.empty()) {
    left_out = fmt::format("{} leaves out {} with fewer digits, such as {}; one # takes any number",
                           printable(pattern), counted(too_short.size(), "file"),
                           printable(too_short.front()));
  } else if (!compressed.empty()) {
    left_out = fmt::format("{} leaves out compressed files, such as {}; add .gz to it for those",
                           printable(pattern), printable(compressed));
  }
  if (files.empty()) {
    refuse_file(pattern, left_out.empty() ? "there is no such file, and none with a number for #"
                                          : left_out);
  }
  if (!left_out.empty()) notes.push_back(left_out);
  return files;
}

std::string without_digits(std::string path) {
  std::erase_if(path, [](char letter) { return kDigits.find(letter) != std::string_view::npos; });
  return path;
}

// Returns the last number in a file's name, or -1.
int number_in(const std::filesystem::path& path) {
  const std::string stem = scene_name(path);
  const std::size_t last = stem.find_last_of(kDigits);
  int number = -1;
  if (last != std::string::npos)
    std::from_chars(&stem[stem.find_last_not_of(kDigits, last) + 1], &stem[last] + 1, number);
  return number;
}

// Scenes that a shell has listed may have numbers that their frames do not follow.
void note_misleading_numbers(const std::vector<SceneFile>& scenes, bool selects,
                             std::vector<std::string>& notes) {
  if (!std::ranges::is_sorted(scenes, {}, &SceneFile::path)) return;
  const auto back = std::ranges::adjacent_find(scenes, [](auto& first, auto& second) {
    const int next = number_in(second.path);
    return first.path.size() > second.path.size() && next >= 0 && number_in(first.path) > next;
  });
  const int first_number = number_in(scenes.front().path);
  if (back != scenes.end()) {
    notes.push_back(fmt::format("{} comes before {}, as given; a name with # would sort by number",
                                printable(back->path), printable(back[1].path)));
  } else if (selects && first_number >= 0 && first_number != scenes.front().frame) {
    notes.push_back(
        fmt::format("--frames counts {} as frame {}; a name with # would use the files' numbers",
                    printable(scenes.front().path), scenes.front().frame));
  }
}

void refuse_other_patterns(const std::string& name) {
  std::error_code missing;
  if ((name.find('*') != std::string::npos || has_printf_number(name)) &&
      !std::filesystem::exists(name, missing))
    refuse_file(name, "there is no such file; #### stands for the numbers of a movie's scenes");
}

// Tachyon's own way of naming its outputs counts from 0.
int first_frame_of(const Options& options) {
  const auto is_tachyons = [](const ImagePath& image) {
    return image.numbering == Numbering::kPrintf || image.numbering == Numbering::kDotted;
  };
  return std::ranges::any_of(images_to_write(options), is_tachyons) ? 0 : 1;
}

}  // namespace

bool is_pattern(const std::string& name) {
  std::error_code missing;
  return name.find('#') != std::string::npos && !std::filesystem::exists(name, missing);
}

SceneList list_movie_scenes(CommandLine& line) {
  if (line.scenes.size() <= 1 && !is_pattern(line.options.scene)) {
    refuse_other_patterns(line.options.scene);
    return {};
  }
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
  const std::optional<FrameRange> range = settings_of(line.options.read_options.flags).frames;
  if (std::ranges::none_of(line.scenes, is_pattern))
    note_misleading_numbers(scenes, range.has_value(), line.notes);
  const auto is_like_first = [&, pattern = without_digits(scenes[0].path)](const SceneFile& scene) {
    return without_digits(scene.path) == pattern;
  };
  SceneList list;
  if (std::ranges::all_of(scenes, is_like_first)) list.series = scenes;
  select_frames(scenes, range, {scenes.front().frame, scenes.back().frame}, line.notes);
  list.scenes = std::move(scenes);
  return list;
}

void select_frames(std::vector<SceneFile>& scenes, const std::optional<FrameRange>& range,
                   const FrameRange& present, std::vector<std::string>& notes) {
  if (range) {
    std::erase_if(scenes, [&](const SceneFile& scene) { return !range->contains(scene.frame); });
    if (scenes.empty()) {
      throw InputError(fmt::format("--frames {} selects none of the scenes, which are frames {}",
                                   range->text(), present.text()));
    }
    if (range->first < present.first || range->last - range->step >= present.last) {
      notes.push_back(fmt::format("--frames {} goes beyond the scenes, which are frames {}",
                                  range->text(), present.text()));
    }
  }
  if (scenes.size() > kMaxFrames) {
    throw InputError(
        fmt::format("{} scenes are beyond the limit of {} for one run; give a range with --frames",
                    scenes.size(), kMaxFrames));
  }
}

bool numbers_its_scenes(const Options& options) {
  return !options.video.empty() ||
         !std::ranges::all_of(images_to_write(options), is_named_after_scene);
}

Options options_for_scene(Options options, const SceneFile& scene) {
  options.scene = scene.path;
  options.movie_frame = scene.frame;
  options.has_checkpoint_per_picture = true;
  options.is_trajectory_frame = scene.is_trajectory_frame;
  options.read_options.in_movie = true;
  options.read_options.frame_inputs = scene.frame_inputs;
  options.read_options.frame_guides = scene.frame_guides;
  // In a movie, --frames selects scenes.
  std::erase_if(options.read_options.flags,
                [](const Assignment& flag) { return flag.setting->name == kFramesSetting; });
  // Names that hold only the movie's frame number leave room for one frame of each scene.
  if (scene.is_trajectory_frame || numbers_its_scenes(options))
    options.read_options.only_frame = scene.frame;
  return options;
}

}  // namespace mpitrace
