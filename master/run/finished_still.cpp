#include "master/run/finished_still.h"

#include "common/base/hash.h"
#include "common/formats/text/extension.h"
#include "common/formats/text/words.h"
#include "master/run/describe_settings.h"
#include "master/run/picture_names.h"

namespace mpitrace {

std::string hash_request(const Options& options) {
  const ReadOptions& reading = options.read_options;
  const std::optional<SceneFormat> format = format_to_read(options);
  RunningHash hash;
  hash.add(fmt::format("{} {} {} {} {}\n",
                       format ? "." + std::string(name_of(*format))
                              : lower_case(without_gzip_suffix(options.scene).extension().string()),
                       reading.as_tachyon, reading.skip_unknown, reading.strict,
                       reading.camera_file));
  // Neither the order of the flags nor the spelling of their values counts.
  const Settings asked = settings_of(reading.flags);
  std::set<std::string> lines;
  for (const Assignment& flag : reading.flags)
    lines.insert(fmt::format("{} {}\n", flag.setting->name, flag.setting->show(asked)));
  for (const std::string& line : lines) hash.add(line);
  return hash.hex();
}

std::optional<Manifest> find_finished_still(const Options& options) {
  if (options.if_exists != IfExists::kResume || options.read_options.check ||
      !writes_only_files(options))
    return std::nullopt;
  const std::vector<ImagePath> images = name_picture(options);
  std::optional<Manifest> manifest = read_manifest(images);
  std::error_code unknown;
  // A checkpoint must be looked into, which takes the scene.
  if (!manifest || manifest->request != hash_request(options) ||
      (manifest->frame != View::kStill && manifest->frame != options.read_options.only_frame) ||
      std::filesystem::exists(checkpoint_path_of(options, images), unknown) ||
      !are_unchanged(*manifest, options.scene, options.read_options.frame_inputs))
    return std::nullopt;
  return manifest;
}

WorkRecord record_of_skipped(const Options& options, const Manifest& manifest, double now) {
  const std::vector<ImagePath> images = name_picture(options);
  WorkRecord record;
  record.inputs = manifest.identity.inputs;
  record.fingerprint = manifest.identity.fingerprint();
  for (const Setting& setting : all_settings()) {
    const std::string name(setting.name);
    record.settings.emplace_back(name, value_or_default(manifest.identity.settings, name));
  }
  record.settings.emplace_back(kOutputFormatsName, listed(formats_of(images)));
  record.resumed_pixels = manifest.pixels;
  record.pictures.push_back({options.scene,
                             options.movie_frame.value_or(-1),
                             images[0].path,
                             Outcome::kSkipped,
                             now,
                             now,
                             {},
                             manifest.checksum});
  return record;
}

}  // namespace mpitrace
