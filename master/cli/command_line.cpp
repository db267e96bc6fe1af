#include "master/cli/command_line.h"

#include <CLI/App.hpp>
#include <CLI/Config.hpp>
#include <CLI/Formatter.hpp>

#include "master/cli/flags.h"
#include "master/cli/tachyon_mode.h"
#include "master/output/video.h"
#include "master/report/console.h"

namespace mpitrace {
namespace {

// Returns the arguments after the program's name. An on/off setting without a value gets "=on".
std::vector<std::string> words_of(const std::vector<std::string>& arguments) {
  std::vector<std::string> words;
  for (std::size_t i = arguments.size() - 1; i > 0; --i) {
    const std::string& word = arguments[i];
    const auto is_toggle = [&](const Setting& setting) {
      return setting.form == joined(kNames<Toggle>, "|") &&
             word == "--" + std::string(setting.name);
    };
    // A following word without '.' or '/' is not the scene but the value, even if it is invalid.
    const bool has_value = !words.empty() && !words.back().starts_with('-') &&
                           !words.back().starts_with('+') &&
                           words.back().find_first_of("./") == std::string::npos;
    words.push_back(!has_value && word.starts_with("--") &&
                            std::ranges::any_of(all_settings(), is_toggle)
                        ? word + "=on"
                        : word);
  }
  std::ranges::reverse(words);
  return words;
}

// Throws InputError for an argument that CLI11 did not recognise, with a hint.
[[noreturn]] void refuse_extra(const CLI::App& app, const std::string& extra) {
  if (extra == "-n" || extra == "-np")
    throw InputError("-n belongs to the launcher: mpirun -n RANKS mpitrace SCENE");
  if (!extra.starts_with("--")) {
    throw InputError(
        fmt::format("unknown flag {}; --help lists ours, and -help Tachyon's", in_quotes(extra)));
  }
  std::vector<std::string_view> names;
  for (const CLI::Option* option : app.get_options()) {
    names.insert(names.end(), option->get_lnames().begin(), option->get_lnames().end());
  }
  const std::string name = extra.substr(0, extra.find('='));
  const std::string_view bare = std::string_view(name).substr(2);
  throw InputError(fmt::format("unknown flag {}; did you mean --{}? --help lists them",
                               in_quotes(name), nearest_name(bare, names)));
}

// A picture's name after the scene is an output whose -o is forgotten.
void check_further_scenes(const std::vector<std::string>& scenes) {
  for (std::size_t i = 1; i < scenes.size(); ++i) {
    if (image_format_of(scenes[i]) || is_video(scenes[i]))
      throw InputError(fmt::format("{} is no scene (outputs follow -o)", in_quotes(scenes[i])));
  }
}

// A word close behind a flag stays, since it may be a value that reads like a scene's name.
std::vector<std::string> without_further_scenes(const std::vector<std::string>& arguments,
                                                const std::vector<std::string>& scenes) {
  constexpr int kMostValuesOfAFlag = 4;
  const std::set<std::string> names(scenes.begin(), scenes.end());
  std::vector<std::string> kept;
  int since_flag = 0;
  for (const std::string& word : arguments) {
    since_flag = word.starts_with('-') ? 0 : since_flag + 1;
    if (since_flag <= kMostValuesOfAFlag || !names.contains(word) || word == scenes.front())
      kept.push_back(word);
  }
  return kept;
}

void check_preview(CommandLine& line) {
  const Options& options = line.options;
  if (options.preview.empty()) return;
  if (image_format_of(options.preview) != ImageFormat::kPng)
    throw InputError(
        fmt::format("--preview must name a .png file, not {}", in_quotes(options.preview)));
  if (!checkpoint_to_preview(options).empty() && !options.read_options.flags.empty())
    line.notes.emplace_back("a checkpoint is shown as it was rendered, so settings have no effect");
  if (!writes_only_files(options))
    throw InputError(
        "--preview reads the picture back from its files, so not with -o - or -nosave");
}

}  // namespace

std::optional<CommandLine> parse_command_line(const std::vector<std::string>& arguments) {
  CommandLine line;
  Options& options = line.options;
  CLI::App app(
      "Renders a scene, or a movie of scenes, by Whitted ray tracing, alone or under mpirun or "
      "srun.",
      "mpitrace");
  app.set_version_flag("--version", "mpitrace " MPITRACE_VERSION);
  app.footer(
      "Exit status: 0 every file written, 1 failure while running, 2 bad usage or bad scene,\n"
      "75 stopped early, and --resume goes on.\n"
      "Tachyon's flags work too, and -help lists them.");
  app.allow_extras();
  app.add_option(
         "SCENE", line.scenes,
         "A scene, a model or particles; several, or a name with ####, are a movie's frames")
      ->type_name("");
  add_flags(app, options);
  std::vector<std::string> words = words_of(arguments);
  std::optional<TachyonFlags> tachyon_flags;
  if (is_tachyon_call(arguments[0], words)) {
    // Tachyon's users, and Sage, run it with no arguments to get its usage.
    if (words.empty()) Console(stdout).print(tachyon_usage());
    tachyon_flags = take_tachyon_flags(words);
    if (answer_tachyon_request(*tachyon_flags)) return std::nullopt;
  }
  try {
    // CLI11 takes the words in reverse order.
    app.parse(std::vector(words.rbegin(), words.rend()));
  } catch (const CLI::Success& request) {
    app.exit(request);
    return std::nullopt;
  } catch (const CLI::ParseError& error) {
    throw InputError(printable(error.what()));
  }
  for (const std::string& extra : app.remaining()) {
    if (extra != "--") refuse_extra(app, extra);
  }
  if (!line.scenes.empty()) options.scene = line.scenes.front();
  check_further_scenes(line.scenes);
  line.short_form = without_further_scenes(arguments, line.scenes);
  if (options.scene.empty() && checkpoint_to_preview(options).empty())
    throw InputError("no scene is given; try mpitrace scene.rt, or --help");
  if (tachyon_flags) line.notes = enter_tachyon_mode(std::move(*tachyon_flags), options);
  if (!options.video.empty() && settings_of(options.read_options.flags).camera == kAllCameras)
    throw InputError("a video has one camera, so not --camera all");
  if (!options.video.empty() && uses_standard_output(options))
    throw InputError("-o - takes one picture, so no video beside it");
  if (options.fps && options.video.empty())
    line.notes.emplace_back("--fps has no effect: it is for an .mp4 output");
  if (!options.keep.empty() && options.pack.empty())
    line.notes.emplace_back("--keep has no effect: it is for --pack");
  check_preview(line);
  if (options.scene.ends_with(".checkpoint") && options.preview.empty() && !options.format) {
    throw InputError(
        fmt::format("{} is a checkpoint: --preview FILE shows it, and the command that made it "
                    "goes on with --resume",
                    in_quotes(options.scene)));
  }
  return line;
}

}  // namespace mpitrace
