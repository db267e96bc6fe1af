#include "master/output/output_names.h"

#include <fmt/printf.h>

#include <boost/algorithm/string/replace.hpp>
#include <climits>
#include <regex>
#include <set>

#include "common/formats/text/extension.h"
#include "master/output/output_file.h"

namespace mpitrace {

std::optional<ImageFormat> image_format_of(const std::filesystem::path& path) {
  const std::string extension = lower_case(path.extension().string());
  if (extension == ".jpeg") return ImageFormat::kJpeg;
  if (extension == ".tiff") return ImageFormat::kTiff;
  return named_by_extension<ImageFormat>(path);
}

std::string scene_name(const std::filesystem::path& scene) {
  const std::filesystem::path file = without_gzip_suffix(scene).filename();
  const std::string extension = file.extension();
  const bool is_time_step = file.native().starts_with("dump.") &&
                            extension.find_first_not_of(".0123456789") == std::string::npos;
  return is_time_step ? file : file.stem();
}

std::vector<ImagePath> name_images(const std::vector<std::string>& given, const std::string& stem) {
  if (given.empty()) {
    return {{stem + ".exr", ImageFormat::kExr, Numbering::kAppended},
            {stem + ".ppm", ImageFormat::kPpm, Numbering::kAppended}};
  }
  std::vector<ImagePath> images;
  for (const std::string& path : given) {
    const auto format = path == kStandardOutput ? ImageFormat::kAp : image_format_of(path);
    if (!format) throw InputError(unknown_extension<ImageFormat>(path) + " .mp4");
    images.push_back({path, *format});
  }
  return images;
}

std::vector<ImagePath> with_camera_number(std::vector<ImagePath> images, int camera) {
  for (ImagePath& image : images) {
    std::filesystem::path& path = image.path;
    if (path == kStandardOutput) throw InputError("-o - takes one picture, so not --camera all");
    path.replace_filename(
        fmt::format("{}-cam{}{}", path.stem().string(), camera + 1, path.extension().string()));
  }
  return images;
}

bool has_printf_number(const std::filesystem::path& path) {
  static const std::regex kForm("([^%]|%%)*%[0-9]{0,3}(\\.[0-9]{1,2})?[diu]([^%]|%%)*");
  return path.filename().native().size() <= NAME_MAX &&
         std::regex_match(path.filename().string(), kForm);
}

std::vector<ImagePath> with_frame_number(std::vector<ImagePath> images, int frame) {
  for (auto& [path, format, numbering] : images) {
    if (path == kStandardOutput)
      throw InputError("-o - takes one picture, so no animation or movie");
    if (numbering == Numbering::kPrintf) {
      path.replace_filename(fmt::sprintf(path.filename().string(), frame));
      continue;
    }
    std::string stem = path.stem();
    if (numbering == Numbering::kDotted) stem += ".####";
    if (numbering == Numbering::kAppended || stem.find('#') == std::string::npos) stem += "-####";
    const std::size_t last = stem.rfind('#');
    const std::size_t first = stem.find_last_not_of('#', last) + 1;
    const std::size_t digits = last + 1 - first;
    path.replace_filename(stem.replace(first, digits, fmt::format("{:0{}}", frame, digits)) +
                          path.extension().string());
  }
  return images;
}

bool is_named_after_scene(const ImagePath& image) {
  return image.numbering == Numbering::kAppended ||
         image.path.native().find(kSceneNameField) != std::string::npos;
}

bool asks_for_number(const ImagePath& image) {
  if (image.numbering != Numbering::kHashes) return image.numbering != Numbering::kAppended;
  return image.path.stem().native().find('#') != std::string::npos;
}

std::vector<ImagePath> with_scene_name(std::vector<ImagePath> images,
                                       const std::filesystem::path& scene) {
  for (ImagePath& image : images) {
    if (image.numbering == Numbering::kAppended) continue;
    image.path = boost::replace_all_copy(image.path.native(), kSceneNameField, scene_name(scene));
  }
  return images;
}

std::vector<std::filesystem::path> paths_of(const std::vector<ImagePath>& images) {
  std::vector<std::filesystem::path> paths;
  for (const ImagePath& image : images) {
    if (image.path != kStandardOutput) paths.push_back(image.path);
  }
  return paths;
}

void refuse_named_twice(const std::filesystem::path& path) {
  throw InputError(fmt::format("{} is named twice as an output", printable(path.string())));
}

std::vector<ImageFormat> formats_of(const std::vector<ImagePath>& images) {
  std::set<ImageFormat> formats;
  for (const ImagePath& image : images) formats.insert(image.format);
  return {formats.begin(), formats.end()};
}

void refuse_if_input(const std::filesystem::path& path, const std::filesystem::path& target,
                     const std::set<std::filesystem::path>& real_inputs) {
  if (!real_inputs.contains(target)) return;
  throw InputError(
      fmt::format("cannot write {}: it is part of the scene", printable(path.string())));
}

void check_writable(const std::vector<std::filesystem::path>& paths,
                    const std::set<std::filesystem::path>& real_inputs) try {
  std::set<std::filesystem::path> targets;
  for (const std::filesystem::path& path : paths) {
    const std::filesystem::path target = OutputFile(path).target();
    refuse_if_input(path, target, real_inputs);
    if (!targets.insert(target).second) refuse_named_twice(path);
  }
} catch (const FileError& error) {
  throw InputError(error.what());
}

}  // namespace mpitrace
