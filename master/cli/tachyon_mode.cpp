#include "master/cli/tachyon_mode.h"

#include "common/formats/limits.h"
#include "common/formats/text/words.h"
#include "master/output/output_file.h"
#include "master/output/video.h"
#include "master/report/console.h"

namespace mpitrace {
namespace {

constexpr std::string_view kTachyonVersion = "0.99";

// Returns the number as a setting takes it. The clamp changes no picture that has any meaning.
std::string amount(double value) {
  return fmt::format("{}", std::clamp(value, 0.0, kMaxMagnitude));
}

// Whatever their order, -auto_skylight overrides both -add_skylight and -rescale_lights.
void translate_lighting(TachyonFlags& flags) {
  constexpr int kDefaultSkylightSamples = 128;
  const bool is_auto = flags.auto_skylight > 0;
  const double sky = is_auto ? *flags.auto_skylight : flags.add_skylight.value_or(0);
  const auto note_ignored = [&](bool is_ignored, std::string_view flag, std::string_view reason) {
    if (is_ignored)
      flags.notes.push_back(fmt::format("{} has no effect, as in Tachyon: {}", flag, reason));
  };
  note_ignored(is_auto && flags.rescale_lights, "-rescale_lights", "-auto_skylight overrides it");
  note_ignored(is_auto && flags.add_skylight, "-add_skylight", "-auto_skylight overrides it");
  note_ignored(!is_auto && flags.rescale_lights > 1, "-rescale_lights",
               "it can only dim; --light-scale brightens too");
  note_ignored(
      sky <= 0 && flags.skylight_samples, "-skylight_samples",
      "it needs -add_skylight or -auto_skylight; --ao-samples changes the file's own count");

  if (is_auto) {
    flags.assign("the dimming of -auto_skylight", "light-scale", amount(1 - sky));
  } else if (flags.rescale_lights.value_or(1) < 1) {
    flags.assign("-rescale_lights", "light-scale", amount(*flags.rescale_lights));
  }
  if (sky <= 0) return;
  const std::string_view flag = is_auto ? "-auto_skylight" : "-add_skylight";
  flags.assign(flag, "sky-light", amount(sky));
  flags.assign(flags.skylight_samples ? "-skylight_samples" : flag, "ao-samples",
               std::to_string(flags.skylight_samples.value_or(kDefaultSkylightSamples)));
}

// Only .dat files have shader modes, but other formats have the equivalents of all but the lowest.
void translate_shader(TachyonFlags& flags, SceneFormat format) {
  if (!flags.shader) return;
  const auto [mode, flag] = *flags.shader;
  if (format == SceneFormat::kTachyon || mode == ShaderMode::kLowest)
    return flags.assign(flag, "shader-mode", name_of(mode));
  if (mode == ShaderMode::kMedium) flags.assign(flag, "shadows", name_of(Toggle::kOff));
  if (mode == ShaderMode::kLow) flags.assign(flag, "renderer", name_of(Renderer::kFlat));
}

ImagePath image_of(TachyonFlags& flags) {
  const ImageFormat format = flags.format.value_or(ImageFormat::kTga);
  const bool is_path = !flags.camera_file.empty();
  ImagePath image{flags.output.value_or(
                      fmt::format("{}.{}", is_path ? "cam.%04d" : "outfile", name_of(format))),
                  format};
  if (!flags.output) image.numbering = Numbering::kDotted;
  // To Tachyon, this is a name like any other.
  if (image.path == kStandardOutput) image.path = "./-";
  const std::string name = in_quotes(image.path.string());
  if (is_path && !has_printf_number(image.path)) {
    if (image.path.string().find('%') != std::string::npos)
      throw InputError(
          fmt::format("-o {} must have one number such as %04d, in the file's own name", name));
    flags.notes.push_back(fmt::format(
        "-o {} has no %04d, so the frames get numbers, where Tachyon would keep only the last",
        name));
  }
  if (image_format_of(image.path).value_or(format) != format) {
    flags.notes.push_back(
        fmt::format("{} is written as .{}, since in Tachyon's mode -format decides; --output in "
                    "place of -o goes by the name",
                    name, name_of(format)));
  }
  return image;
}

std::vector<ImagePath> images_of(TachyonFlags& flags, Options& options) {
  if (flags.saves && flags.output && is_video(*flags.output))
    add_output(*std::exchange(flags.output, std::nullopt), options);
  // Sage discards a picture by sending it to the null device.
  if (!flags.saves || flags.output == "/dev/null") return {};
  if (!flags.output && (!options.outputs.empty() || !options.video.empty())) {
    if (flags.format)
      flags.notes.emplace_back(
          "-format has no effect: it is for -o, and --output goes by the extension");
    return {};
  }
  if (flags.is_48_bit) flags.assign("-format PPM48", "bits", name_of(BitDepth::k16));
  return {image_of(flags)};
}

}  // namespace

bool answer_tachyon_request(const TachyonFlags& flags) {
  using Request = TachyonFlags::Request;
  const Console console(stdout);
  if (flags.request == Request::kHelp) console.print(tachyon_usage());
  if (flags.request == Request::kVersion)
    console.print(fmt::format("{} (mpitrace " MPITRACE_VERSION ")\n", kTachyonVersion));
  if (flags.request == Request::kBanner)
    console.print(fmt::format("mpitrace " MPITRACE_VERSION ", standing in for Tachyon {}\n",
                              kTachyonVersion));
  return flags.request != Request::kRender;
}

std::vector<std::string> enter_tachyon_mode(TachyonFlags flags, Options& options) {
  ReadOptions& reading = options.read_options;
  reading.as_tachyon = true;
  const SceneFormat format = format_to_read(options).value_or(SceneFormat::kTachyon);
  const std::optional<SceneFormat> named = scene_format_of(options.scene);
  if (!options.format && named && named != format) {
    flags.notes.push_back(fmt::format(
        "in Tachyon's mode the scene is read as a .dat file; --format {} overrides that",
        name_of(*named)));
  }
  translate_lighting(flags);
  translate_shader(flags, format);
  if (flags.transparency)
    flags.assign(flags.transparency->second, "transparency", name_of(flags.transparency->first));
  options.tachyon_images = images_of(flags, options);

  reading.camera_file = flags.camera_file;
  reading.flags.insert(reading.flags.begin(), flags.assignments.begin(), flags.assignments.end());
  if (options.threads == 0) options.threads = flags.threads;
  if (flags.is_verbose && options.rank_table == RankTable::kAuto)
    options.rank_table = RankTable::kAll;
  // The programs that call Tachyon cannot add --resume or --restart.
  if (options.if_exists == IfExists::kRefuse) options.if_exists = IfExists::kResumeOrSetAside;
  return flags.notes;
}

}  // namespace mpitrace
