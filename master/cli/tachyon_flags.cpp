#include "master/cli/tachyon_flags.h"

#include <span>

#include "common/formats/limits.h"
#include "common/formats/text/numbers.h"
#include "common/formats/text/words.h"

namespace mpitrace {
namespace {

// One use of a flag, with the functions that read its values.
struct FlagUse {
  std::string_view flag;
  std::span<const std::string> values;
  TachyonFlags& asked;

  double number(int index = 0) const {
    const std::optional<double> value = to_number(values[index]);
    if (!value) throw InputError(fmt::format("must be a number, not {}", in_quotes(values[index])));
    return *value;
  }
  // Tachyon drops a fraction, which scripts that compute a size rely on.
  int integer(int index = 0) const {
    return static_cast<int>(std::clamp(number(index), -2e9, 2e9));
  }
  int count(int least, int most) const {
    if (integer() > most) throw InputError(fmt::format("is beyond the limit of {}", most));
    return std::max(integer(), least);
  }

  void set(std::string_view setting, std::string_view value) const {
    asked.assign(flag, setting, value);
  }
  // To Tachyon, a count of -1 means that the flag was not given.
  void set_count(std::string_view setting, int least, int most, int plus = 0) const {
    if (integer() != -1) set(setting, std::to_string(count(least, most) + plus));
  }
};

struct TachyonFlag {
  std::string_view name;
  // This has one word for each value.
  std::string_view form;
  // A flag without help is not listed.
  std::string_view help;
  void (*apply)(const FlagUse&);

  std::size_t value_count() const { return form.empty() ? 0 : 1 + std::ranges::count(form, ' '); }
};

void set_image_format(const FlagUse& use) {
  struct Spelling {
    std::string_view keyword;
    std::optional<ImageFormat> format;
  };
  constexpr std::array<Spelling, 8> kSpellings = {{{"TARGA", ImageFormat::kTga},
                                                   {"BMP", ImageFormat::kBmp},
                                                   {"JPEG", ImageFormat::kJpeg},
                                                   {"PNG", ImageFormat::kPng},
                                                   {"PPM", ImageFormat::kPpm},
                                                   {"PPM48", ImageFormat::kPpm},
                                                   {"RGB", std::nullopt},
                                                   {"PSD48", std::nullopt}}};
  const Spelling* const spelling = find_keyword(kSpellings, use.values[0]);
  if (spelling == nullptr) {
    use.asked.notes.push_back(fmt::format("-format {} is unknown; as in Tachyon, it is ignored",
                                          in_quotes(use.values[0])));
    return;
  }
  if (!spelling->format) {
    throw InputError(fmt::format("{} is not supported; give PNG, PPM48, TARGA, BMP, JPEG or PPM",
                                 spelling->keyword));
  }
  use.asked.format = spelling->format;
  use.asked.is_48_bit = spelling->keyword == "PPM48";
}

void set_resolution(const FlagUse& use) {
  if (std::min(use.integer(0), use.integer(1)) > 0)
    return use.set(kResolutionSetting, fmt::format("{}x{}", use.integer(0), use.integer(1)));
  use.asked.notes.emplace_back("-res has no effect, as in Tachyon: both sides must be at least 1");
}

void set_ray_depth(const FlagUse& use) {
  if (use.integer() <= kMaxDepth) return use.set_count("depth", 1, kMaxDepth);
  use.asked.notes.push_back(fmt::format("-raydepth is cut to the limit of {}", kMaxDepth));
  use.set("depth", std::to_string(kMaxDepth));
}

template <ShaderMode kMode>
void set_shader(const FlagUse& use) {
  use.asked.shader = {kMode, use.flag};
}

// These flags combine with each other, but replace the file's modes.
template <Transparency kMode>
void add_transparency(const FlagUse& use) {
  auto& all = use.asked.transparency;
  all = {all && kMode != Transparency::kPlain ? all->first | kMode : kMode, use.flag};
}

template <Highlights kModel>
void set_highlights(const FlagUse& use) {
  use.set("highlights", name_of(kModel));
}

template <TachyonFlags::Request kRequest>
void set_request(const FlagUse& use) {
  use.asked.request = kRequest;
}

void do_nothing(const FlagUse& /*use*/) {}
void refuse_spaceball(const FlagUse& /*use*/) {
  throw InputError("is not supported: there is no window to fly in; -camfile follows a path");
}
void refuse_normalizing(const FlagUse& /*use*/) {
  throw InputError(
      "is not supported: it scales by the brightest pixel, and strips are written "
      "before that is known; --gamma G applies a gamma without scaling");
}
void refuse_crop(const FlagUse& /*use*/) {
  throw InputError("is not supported; give --crop X,Y,W,H");
}

constexpr std::array<TachyonFlag, 44> kTachyonFlags = {{
    {"-o", "FILE", "the picture's name (default: outfile.tga)",
     [](const FlagUse& use) { use.asked.output = use.values[0]; }},
    {"-format", "NAME", "TARGA (default), BMP, JPEG, PNG, PPM or PPM48", set_image_format},
    {"-res", "W H", "the picture's size", set_resolution},
    {"-nosave", "", "write no picture", [](const FlagUse& use) { use.asked.saves = false; }},
    {"-clamp", "", "clamp values to 0..1, as is always done", do_nothing},
    {"-camfile", "FILE", "a frame for each camera in the file, as cam.%04d.tga",
     [](const FlagUse& use) { use.asked.camera_file = use.values[0]; }},
    {"-aasamples", "N", "samples in each pixel beyond the first",
     [](const FlagUse& use) { use.set_count("samples", 0, kMaxSamples - 1, 1); }},
    {"-raydepth", "N", "levels of rays", set_ray_depth},
    {"-fullshade", "", "with shadows and sky light", set_shader<ShaderMode::kFull>},
    {"-mediumshade", "", "without them", set_shader<ShaderMode::kMedium>},
    {"-lowshade", "", "surface colours", set_shader<ShaderMode::kLow>},
    {"-lowestshade", "", "white on black", set_shader<ShaderMode::kLowest>},
    {"-rescale_lights", "X", "multiply the lights by X, which is under 1",
     [](const FlagUse& use) { use.asked.rescale_lights = use.number(); }},
    {"-add_skylight", "X", "add ambient occlusion lighting",
     [](const FlagUse& use) { use.asked.add_skylight = use.number(); }},
    {"-auto_skylight", "X", "the same, and multiply the lights by 1 - X",
     [](const FlagUse& use) { use.asked.auto_skylight = use.number(); }},
    {"-skylight_samples", "N", "their rays for each sample (default 128)",
     [](const FlagUse& use) { use.asked.skylight_samples = use.count(0, kMaxRaysPerSample); }},
    {"-shade_blinn", "", "Blinn's highlights (default)", set_highlights<Highlights::kBlinn>},
    {"-shade_blinn_fast", "", "Schlick's approximation to them",
     set_highlights<Highlights::kSchlick>},
    {"-shade_phong", "", "Phong's highlights", set_highlights<Highlights::kPhong>},
    {"-shade_nullphong", "", "no highlights", set_highlights<Highlights::kNone>},
    {"-trans_orig", "", "plain transparency", add_transparency<Transparency::kPlain>},
    {"-trans_vmd", "", "dim a surface by its opacity", add_transparency<Transparency::kVmd>},
    {"-trans_raster3d", "", "make it more opaque at its silhouette",
     add_transparency<Transparency::kRaster3d>},
    {"-trans_max_surfaces", "N", "transparent surfaces shown along a ray",
     [](const FlagUse& use) { use.set_count("max-surfaces", 0, std::numeric_limits<int>::max()); }},
    {"-shadow_filter_on", "", "transparent surfaces dim the light",
     [](const FlagUse& use) { use.set("shadow-filter", "on"); }},
    {"-shadow_filter_off", "", "they cast no shadow",
     [](const FlagUse& use) { use.set("shadow-filter", "off"); }},
    {"-fog_vmd", "", "fog by depth", [](const FlagUse& use) { use.set("planar-fog", "on"); }},
    {"-fog_radial", "", "fog by distance",
     [](const FlagUse& use) { use.set("planar-fog", "off"); }},
    // Tachyon lists -fog_radial, but takes only this spelling.
    {"-fog_normal", "", "the same", [](const FlagUse& use) { use.set("planar-fog", "off"); }},
    {"-normalfixup", "off|flip|guess", "for normals that disagree with the winding",
     [](const FlagUse& use) { use.set("normal-fixup", use.values[0]); }},
    {"-numthreads", "N", "threads of each rank",
     [](const FlagUse& use) { use.asked.threads = std::clamp(use.integer(), 0, kMaxThreads); }},
    {"-nobounding", "", "ignored: it tunes Tachyon's grid", do_nothing},
    {"-boundthresh", "N", "likewise", do_nothing},
    {"+V", "", "list every rank's timings",
     [](const FlagUse& use) { use.asked.is_verbose = true; }},
    {"-V", "", "the usual report", [](const FlagUse& use) { use.asked.is_verbose = false; }},
    {"-help", "", "this text", set_request<TachyonFlags::Request::kHelp>},
    {"-version", "", "the version of Tachyon that this stands in for",
     set_request<TachyonFlags::Request::kVersion>},
    {"-banner", "", "the same, as a sentence", set_request<TachyonFlags::Request::kBanner>},
    {"-normalize", "", "", refuse_normalizing},
    {"-gamma", "", "", refuse_normalizing},
    {"-spaceball", "", "", refuse_spaceball},
    {"-spaceballport", "", "", refuse_spaceball},
    {"-cropoutput", "", "", refuse_crop},
    {"-cropoutputauto", "", "", refuse_crop},
}};

const TachyonFlag* find_tachyon_flag(std::string_view word) {
  const auto* const found = std::ranges::find(kTachyonFlags, word, &TachyonFlag::name);
  return found == kTachyonFlags.end() ? nullptr : found;
}

}  // namespace

bool is_tachyon_call(const std::filesystem::path& program, const std::vector<std::string>& words) {
  for (std::size_t i = 0; i < words.size() && words[i] != "--"; ++i) {
    if (words[i] == "-o") {
      ++i;
    } else if (find_tachyon_flag(words[i]) != nullptr) {
      return true;
    }
  }
  return program.filename().string().starts_with("tachyon");
}

TachyonFlags take_tachyon_flags(std::vector<std::string>& words) {
  TachyonFlags asked;
  for (auto next = words.begin(); next != words.end() && *next != "--";) {
    const TachyonFlag* const flag = find_tachyon_flag(*next);
    if (flag == nullptr) {
      ++next;
      continue;
    }
    const auto count = static_cast<std::ptrdiff_t>(flag->value_count());
    try {
      if (words.end() - next <= count)
        throw InputError(fmt::format("must be followed by {}", flag->form));
      flag->apply({flag->name, {next + 1, flag->value_count()}, asked});
    } catch (const InputError& error) {
      throw InputError(fmt::format("{} {}", flag->name, error.what()));
    }
    next = words.erase(next, next + 1 + count);
  }
  return asked;
}

std::string tachyon_usage() {
  std::string text =
      "Usage: tachyon modelfile [options]\n\n"
      "This is mpitrace, standing in for Tachyon. The file is NFF if it ends in .nff, and "
      "otherwise\n"
      "a .dat file. mpitrace's own flags work too, and --help lists them.\n\n";
  for (const TachyonFlag& flag : kTachyonFlags) {
    if (!flag.help.empty())
      text += fmt::format("  {:30}{}\n", fmt::format("{} {}", flag.name, flag.form), flag.help);
  }
  return text +
         "\nNot supported: -normalize, -gamma, the spaceball, and the formats RGB and PSD48.\n";
}

}  // namespace mpitrace
