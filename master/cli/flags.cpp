#include "master/cli/flags.h"

#include "common/formats/limits.h"
#include "common/formats/text/extension.h"
#include "common/formats/text/numbers.h"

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

}  // namespace

void add_flags(CLI::App& app, Options& options) {
  add_picture_flags(app, options);
  add_particle_flags(app, options);
  add_run_flags(app, options);
}

}  // namespace mpitrace
