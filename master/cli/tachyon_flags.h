#pragma once

#include <optional>
#include <string>
#include <vector>

#include "common/formats/conventions.h"
#include "master/cli/options.h"

namespace mpitrace {

// What Tachyon's flags ask for, in Tachyon's own terms. A setting that needs no translation is kept
// as an assignment.
struct TachyonFlags {
  enum class Request : std::uint8_t { kRender, kHelp, kVersion, kBanner };

  Request request = Request::kRender;
  std::vector<Assignment> assignments;
  std::vector<std::string> notes;

  std::optional<std::string> output;
  std::optional<ImageFormat> format;
  bool is_48_bit = false;
  bool saves = true;
  std::string camera_file;
  int threads = 0;
  bool is_verbose = false;

  // The shader and the transparency each come with the flag that last changed them.
  std::optional<std::pair<ShaderMode, std::string_view>> shader;
  std::optional<std::pair<Transparency, std::string_view>> transparency;
  std::optional<double> rescale_lights;
  std::optional<double> auto_skylight;
  std::optional<double> add_skylight;
  std::optional<int> skylight_samples;

  // Adds an assignment that messages call `flag`. Throws as Setting::apply does.
  void assign(std::string_view flag, std::string_view setting, std::string_view value) {
    assignments.push_back(checked_assignment(*find_setting(setting), value));
    assignments.back().alias = flag;
  }
};

// Returns whether the command line is Tachyon's: by the program's name, or by any flag of Tachyon's
// but -o.
bool is_tachyon_call(const std::filesystem::path& program, const std::vector<std::string>& words);

// Removes Tachyon's flags and their values from `words`. Throws InputError.
TachyonFlags take_tachyon_flags(std::vector<std::string>& words);

std::string tachyon_usage();

}  // namespace mpitrace
