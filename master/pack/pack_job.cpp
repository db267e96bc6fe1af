#include "master/pack/pack_job.h"

#include <fmt/ranges.h>
#include <unistd.h>

#include <csignal>

#include "master/cli/scene_list.h"
#include "master/output/output_file.h"
#include "master/pack/packer.h"

namespace mpitrace {
namespace {

void check_packing(const CommandLine& line) {
  const Options& options = line.options;
  if (options.read_options.check) throw InputError("--pack writes a file, so not with --check");
  if (line.scenes.size() > 1 || is_pattern(options.scene))
    throw InputError("--pack takes one file, and packs one frame of it");
  const std::optional<ParticleFormat> format = particle_format_of(options.scene, options.format);
  if (format == ParticleFormat::kBricks) refuse_file(options.scene, "it is packed already");
  if (!format)
    refuse_file(options.scene, "--pack takes a file of particles; --format names one's format");
}

void note_flags_without_effect(const Options& options) {
  std::set<std::string> flags;
  for (const Assignment& flag : options.read_options.flags) {
    if (flag.setting->group != kLooksGroup) flags.insert(flag.flag());
  }
  if (!options.outputs.empty() || !options.video.empty()) flags.emplace("-o");
  if (!options.legend.empty()) flags.emplace("--legend");
  if (!options.preview.empty()) flags.emplace("--preview");
  if (!options.checkpoint.empty()) flags.emplace("--checkpoint");
  if (options.fps) flags.emplace("--fps");
  if (options.team_size > 0) flags.emplace("--team-size");
  if (options.schedule.kind != SchedulePlan().kind) flags.emplace("--schedule");
  if (options.schedule.block_rows != SchedulePlan().block_rows) flags.emplace("--block-rows");
  if (!flags.empty())
    print_note(options,
               fmt::format("--pack renders nothing, so it ignores {}", fmt::join(flags, ", ")));
  if (options.if_exists == IfExists::kResume || options.time_limit_s < Options::kNever)
    print_note(options,
               "--resume and --time-limit have no effect on --pack, which has no checkpoint");
}

void describe_packed(const Job& job, const PackResult& result) {
  const Options& options = job.options;
  const PackedHeader& header = result.header;
  std::vector<std::string> names;
  for (const Column& column : header.columns) names.push_back(printable(column.name));
  for (const std::string& note : result.notes) print_note(options, note);
  job.console.print(fmt::format(
      "wrote {}: frame {}, {} in {}, {}, with {}\nto render it with these looks: mpitrace {}{}{}\n",
      printable(options.pack), header.frame, counted(header.particles, "particle"),
      counted(header.bricks, "brick"), describe_bytes(result.bytes), fmt::join(names, ", "),
      quoted_for_shell(options.pack),
      particle_format_by_name(options.pack) == ParticleFormat::kBricks ? "" : " --format bricks",
      flags_for(settings_of(options.read_options.flags).looks, false)));
}

}  // namespace

ExitStatus run_packing(Job& job, const CommandLine& line) {
  const Options& options = job.options;
  const World& world = job.rank.world;
  Sources sources;
  sources.register_binary(options.scene);
  const std::string coordinates = settings_of(options.read_options.flags).looks.trajectory;
  if (!coordinates.empty()) sources.register_binary(coordinates);
  check_packing(line);
  note_flags_without_effect(options);
  job.claim({options.pack});
  job.check_outputs({options.pack}, sources.real_paths());
  job.announce(fmt::format("packing {}", printable(options.scene)));

  OutputFile file(options.pack);
  const std::string part_file = file.disk_file().path();
  job.control.start_packing({job.leaders_arguments, part_file});
  double start_s = job.since_start.seconds();
  PackResult result;
  try {
    result = pack_particles(world, options, part_file, [&](double Phases::*phase) {
      job.note_phase(phase, std::exchange(start_s, job.since_start.seconds()));
    });
  } catch (const SharedFailure& failure) {
    throw_failure({failure.status, failure.what()});
  } catch (const std::exception& error) {
    // The other ranks may be waiting in a collective call.
    if (world.size() == 1) throw;
    unlink(part_file.c_str());
    world.fail(describe_failure(error).message);
  }
  for (const std::string& text : result.warnings) {
    if (options.read_options.strict) throw InputError(text);
    Console(stderr).print(fmt::format("mpitrace: warning: {}\n", text));
  }
  file.sync(false);
  file.publish();
  describe_packed(job, result);
  job.record.packed_bytes = result.bytes;
  job.has_report = job.record.complete = true;
  return ExitStatus::kSuccess;
}

void join_packing(const World& world, const JoinPacking& packing) try {
  // A limit on file size then fails a write, and does not kill the process.
  std::signal(SIGXFSZ, SIG_IGN);
  pack_particles(world, parse_command_line(packing.arguments).value().options, packing.part_file,
                 [](double Phases::*) {});
} catch (const SharedFailure&) {
  // The master reports it.
}

}  // namespace mpitrace
