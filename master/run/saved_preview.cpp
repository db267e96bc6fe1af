#include "master/run/saved_preview.h"

#include <boost/algorithm/string/split.hpp>

#include "common/formats/limits.h"
#include "common/formats/text/words.h"
#include "master/output/checkpoint_reader.h"
#include "master/output/output_names.h"
#include "master/output/preview.h"
#include "master/report/console.h"
#include "master/run/describe_settings.h"

namespace mpitrace {
namespace {

// Returns the settings that decide how the strips are encoded, which are those of the output.
Settings output_settings_in(const CheckpointHeader& header) try {
  Settings settings;
  for (const auto& [name, value] : header.identity.settings) {
    const Setting* const setting = find_setting(name);
    if (setting != nullptr && setting->group == kOutputGroup) setting->apply(settings, value);
    if (name != kOutputFormatsName) continue;
    std::vector<std::string> formats;
    for (const std::string& format :
         boost::split(formats, value, [](char letter) { return letter == ','; }))
      settings.encoding.formats.push_back(parse_choice<ImageFormat>(format));
  }
  settings.encoding.channels = settings.params.channels;
  return settings;
} catch (const InputError&) {
  throw InputError("has a damaged header");
}

// Returns the preview, and sets `fraction` to the part of its picture that is finished.
Preview read_preview(const DiskFile& file, double& fraction) {
  CheckpointReader reader(file);
  if (!reader.header()) throw InputError("ends within its header");
  const Settings settings = output_settings_in(*reader.header());
  const Rect window = window_of(settings.resolution, settings.crop);
  const StripLayout layout{window.width, window.rows.count, reader.header()->strip_rows};
  // No format needs taller strips. The limit bounds the memory that decoding one takes.
  constexpr int kMaxStripRows = 64;
  if (std::max(layout.width, layout.height) > kMaxPictureSide || layout.strip_rows > kMaxStripRows)
    throw InputError("has a damaged header");

  Preview preview(layout, settings.encoding);
  int earliest = std::numeric_limits<int>::max();
  std::set<int> first_rows;
  while (const std::optional<Strip> strip = reader.next_strip(layout)) {
    const int frame = layout.frame_at(strip->rows.first);
    if (frame > earliest || !first_rows.insert(strip->rows.first).second) continue;
    if (frame < earliest) {
      earliest = frame;
      preview.clear();
      fraction = 0;
    }
    preview.add(*strip);
    fraction += static_cast<double>(strip->rows.count) / layout.height;
  }
  return preview;
}

}  // namespace

void preview_checkpoint(const std::filesystem::path& path, const Options& options) {
  const std::string name = printable(path.string());
  std::error_code error;
  const std::filesystem::path real_path = std::filesystem::canonical(path, error);
  const std::optional<DiskFile> file = DiskFile::open_for_reading(real_path);
  if (!file) refuse_file(path, error ? error.message() : "it is no readable file");
  check_writable({options.preview}, {real_path});
  double fraction = 0;
  try {
    read_preview(*file, fraction).write(options.preview);
  } catch (const InputError& cause) {
    throw InputError(fmt::format("cannot make a preview: {} {}", name, cause.what()));
  }
  Console(report_stream(options))
      .print(fmt::format("wrote {}: {} holds {:.0f}% of the picture\n", printable(options.preview),
                         name, 100 * fraction));
}

}  // namespace mpitrace
