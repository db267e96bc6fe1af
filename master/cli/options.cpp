#include "master/cli/options.h"

#include <CLI/App.hpp>
#include <CLI/Config.hpp>
#include <CLI/Formatter.hpp>

#include "common/formats/limits.h"
#include "common/formats/text/extension.h"
#include "common/formats/text/numbers.h"
#include "master/cli/tachyon_mode.h"
#include "master/output/output_file.h"
#include "master/output/video.h"
#include "master/report/console.h"

namespace mpitrace {
namespace {

// Adds flags to one group of --help. A repeated flag's values are applied in order, so the last one
// counts, unless the flag collects them as -o does.
class FlagGroup {
 public:
  FlagGroup(CLI::App& app, std::string_view heading) : app_(app), heading_(heading) {}

  // `apply` throws InputError, with a message that is written to follow the flag's name.
  void value(const std::string& name, const std::string& form, std::string_view help,
             const std::function<void(const std::string&)>& apply) {
    const auto apply_each = [=](const CLI::results_t& texts) {
      try {
        std::ranges::for_each(texts, apply);
      } catch (const InputError& error) {
        throw InputError(fmt::format("{} {}", name.substr(0, name.find(',')), error.what()));
      }
      return true;
    };
    app_.add_option(name, apply_each, std::string(help))
        ->type_name(form)
        ->group(heading_)
        ->take_all();
  }

  template <class Enum, class Field>
  void choice(const std::string& name, Field& field, std::string_view help) {
    value(name, joined(kNames<Enum>, "|"), help,
          [&field](const std::string& text) { field = parse_choice<Enum>(text); });
  }

  // The value "auto" is stored as 0.
  void count(const std::string& name, int& field, int most, std::string_view help) {
    value(name, "N", help, [&field, most](const std::string& text) {
      field = equal_ignoring_case(text, "auto") ? 0 : parse_integer(text, 1, most);
    });
  }

  void seconds(const std::string& name, double& field, double least, std::string_view help) {
    value(name, "SECONDS", help, [&field, least](const std::string& text) {
      field = equal_ignoring_case(text, "off") ? Options::kNever : to_number(text).value_or(-1);
      if (field < least) {
        throw InputError(
            fmt::format("must be seconds from {}, or off, not {}", least, in_quotes(text)));
      }
    });
  }

  void path(const std::string& name, std::string& field, std::string_view help) {
    value(name, "FILE", help, [&field](const std::string& text) {
      if (text.empty() || text == "-") throw InputError("must name a file");
      field = text;
    });
  }

  CLI::Option* action(const std::string& name, const std::string& help,
                      const std::function<void()>& act) {
    return app_.add_flag_callback(name, act, help)->group(heading_);
  }

  void flag(const std::string& name, bool& field, const std::string& help) {
    app_.add_flag(name, field, help)->group(heading_);
  }

 private:
  CLI::App& app_;
  std::string heading_;
};

double parse_fps(const std::string& text) {
  constexpr double kMinFps = 0.01;
  constexpr double kMaxFps = 1000;
  const double fps = to_number(text).value_or(0);
  if (fps >= kMinFps && fps <= kMaxFps) return fps;
  throw InputError(
      fmt::format("must be a number from {} to {}, not {}", kMinFps, kMaxFps, in_quotes(text)));
}

// The units are powers of 1024, as SLURM's are.
std::uint64_t parse_memory(const std::string& text) {
  if (equal_ignoring_case(text, "auto")) return 0;
  std::string_view unit = text;
  const double number = take_number(unit).value_or(0);
  const std::string letters = lower_case(trimmed(unit));
  const std::size_t power =
      letters.empty() ? std::string::npos : std::string("bkmgt").find(letters[0]);
  const bool has_unit =
      power != std::string::npos &&
      (letters.size() == 1 || letters.substr(1) == "b" || letters.substr(1) == "ib");
  // A small number without a unit might mean bytes, or mebibytes as in SLURM.
  constexpr double kLeastWithoutUnit = 1 << 20;
  const double bytes = has_unit ? std::ldexp(number, 10 * static_cast<int>(power)) : number;
  if (bytes > 0x1p60) throw InputError("is beyond the limit of 1 EiB");
  if (bytes < 1 || (!has_unit && (!letters.empty() || bytes < kLeastWithoutUnit)))
    throw InputError(
        fmt::format("must be a size with its unit, such as 500M or 16G, not {}", in_quotes(text)));
  return static_cast<std::uint64_t>(bytes);
}

void add_particle_flags(CLI::App& app, Options& options) {
  FlagGroup particles(app, kLooksGroup);
  particles.value("--legend", "FILE.svg", "Write the colour bar or key",
                  [&](const std::string& path) {
                    if (!lower_case(path).ends_with(".svg"))
                      throw InputError("must name an .svg file");
                    options.legend = path;
                  });
  particles.path(
      "--pack", options.pack,
      "Render nothing, but sort one frame into a .bricks file, which may exceed the memory");
  particles.value("--keep", "COLUMNS|all", "Pack these too, beside those that the looks name",
                  [&](const std::string& list) {
                    for (const std::string_view name : words_in(list, ","))
                      options.keep.emplace_back(name);
                  });
  particles.value(
      "--memory", "SIZE", "For a node's particles, such as 16G (default: 80% of what it has)",
      [&](const std::string& text) { options.read_options.memory_bytes = parse_memory(text); });
}

void add_picture_flags(CLI::App& app, Options& options) {
  FlagGroup(app, kOutputGroup)
      .value("-o,--output", "FILE",
             "Write .exr, .png, .tif, .jpg, .bmp, .tga, .ppm, .ap or .mp4; - is .ap on standard "
             "output. #### is a frame's number, and {name} its scene's. "
             "May be repeated (default: SCENE.exr and SCENE.ppm, here)",
             [&](const std::string& path) { add_output(path, options); });
  FlagGroup(app, kOutputGroup)
      .value("--fps", "N", "Frames a second of an .mp4 file (default 30)",
             [&](const std::string& text) { options.fps = parse_fps(text); });
  for (const Setting& setting : all_settings()) {
    FlagGroup(app, setting.group)
        .value(fmt::format("--{}{}{}", setting.name, setting.other_name().empty() ? "" : ",--",
                           setting.other_name()),
               setting.form, setting.help, [&](const std::string& text) {
                 options.read_options.flags.push_back(checked_assignment(setting, text));
               });
  }
}

void add_run_flags(CLI::App& app, Options& options) {
  FlagGroup reading(app, "Reading");
  reading.choice<SceneFormat>("--format", options.format,
                              "The scene's format (default: by its extension)");
  reading.flag("--check", options.read_options.check,
               "Read the scene and report on it; render nothing");
  reading.flag("--strict", options.read_options.strict, "Make errors of warnings");
  reading.flag("--skip-unknown", options.read_options.skip_unknown,
               "Only warn of lines of an unknown kind");

  FlagGroup parallel(app, "Parallel");
  parallel.choice<Isa>("--isa", options.isa, "Instruction set (auto: each rank's widest)");
  parallel.count("--threads", options.threads, kMaxThreads,
                 "Threads of each rank (default: its share of the cores that it may use)");
  parallel.count("--team-size", options.team_size, kMaxTeamSize,
                 "Ranks that render a picture together (auto: fewer, the more pictures there are)");
  parallel.choice<AutoToggle>("--master-renders", options.master_renders,
                              "Whether rank 0 and the leaders render too (auto: up to 32 ranks)");
  parallel.choice<ScheduleKind>("--schedule", options.schedule.kind,
                                "Who gets which rows (default dynamic)");
  parallel.choice<AutoToggle>("--share-scene", options.sharing,
                              "One copy for a node's ranks (auto: unless it is small)");
  parallel.count("--block-rows", options.schedule.block_rows, kMaxPictureSide * 1024,
                 "Scanlines in a block (default: shrinking from 64 toward the end)");

  FlagGroup surviving(app, "Surviving");
  CLI::Option* resume =
      surviving.action("--resume", "Skip finished pictures, and go on from checkpoints",
                       [&] { options.if_exists = IfExists::kResume; });
  surviving
      .action("--restart", "Discard the checkpoint, if there is one",
              [&] { options.if_exists = IfExists::kDiscard; })
      ->excludes(resume);
  surviving.path("--checkpoint", options.checkpoint,
                 "Its name, or a movie's stem (default: the first output's, and .checkpoint)");
  surviving.seconds("--checkpoint-every", options.checkpoint_every_s, 0, "Or off (default 10)");
  surviving.seconds("--time-limit", options.time_limit_s, 0,
                    "Save and exit with 75 after this long");
  surviving.seconds("--worker-timeout", options.worker_timeout_s, 0.01,
                    "A rank that is silent so long is lost (default 30)");

  FlagGroup reporting(app, "Reporting");
  reporting.path("--trace", options.trace, "Write a timeline of all ranks, for Perfetto");
  reporting.path("--preview", options.preview,
                 "Keep a small PNG of the finished strips; SCENE may then be a checkpoint");
  reporting.value("--timings", "FILE", "Write the timings as .json or .csv. May be repeated",
                  [&](const std::string& path) {
                    const auto format = named_by_extension<TimingsFormat>(path);
                    if (!format) throw InputError(unknown_extension<TimingsFormat>(path));
                    options.timings.push_back({path, *format});
                  });
  reporting.choice<ProgressStyle>("--progress", options.progress,
                                  "auto: a bar on a terminal, lines in a log");
  reporting.choice<RankTable>("--rank-table", options.rank_table,
                              "auto: a row for every rank up to 64");
  reporting.flag("-q,--quiet", options.quiet, "Print only warnings and errors");
}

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

bool uses_standard_output(const Options& options) {
  return std::ranges::count(options.outputs, kStandardOutput) > 0;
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
  add_picture_flags(app, options);
  add_particle_flags(app, options);
  add_run_flags(app, options);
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
