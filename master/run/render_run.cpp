#include "master/run/render_run.h"

#include "common/protocol/wire.h"
#include "master/output/picture.h"
#include "master/run/stop_signals.h"
#include "master/text/words.h"

namespace mpitrace {
namespace {

// With more ranks, the master adds little by rendering, and keeps the others waiting.
constexpr int kMostRanksForARenderingMaster = 32;

bool should_master_render(Switch asked, int ranks) {
  if (asked == Switch::kAuto) return ranks <= kMostRanksForARenderingMaster;
  return asked == Switch::kOn || ranks == 1;
}

std::FILE* report_stream(const Options& options) {
  if (options.quiet) return nullptr;
  return std::ranges::count(options.outputs, kStandardOutput) > 0 ? stderr : stdout;
}

}  // namespace

RenderRun::RenderRun(const World& world, const Options& options, LoadedScene loaded,
                     const Phases& phases)
    : world_(world),
      options_(options),
      settings_(loaded.settings),
      job_{std::move(loaded.scene), settings_.encoding, options.isa, options.threads},
      master_renders_(should_master_render(options.master_renders, world.size())),
      console_(report_stream(options)),
      phases_(phases) {
  const std::vector<ImagePath> images = name_images(options.outputs, options.scene);
  job_.encoding.formats = formats_of(images);
  std::vector<std::filesystem::path> paths;
  for (const int camera : loaded.cameras) {
    shots_.push_back(
        {camera, settings_.camera == kAllCameras ? with_camera_number(images, camera) : images});
    for (const ImagePath& image : shots_.back().images) paths.push_back(image.path);
  }
  for (const TimingsPath& timings : options.timings) paths.push_back(timings.path);
  check_writable(paths);
}

void RenderRun::announce() const {
  console_.print(fmt::format("{}, on {}\n", describe_scene(options_.scene, job_.scene),
                             counted(world_.size(), "rank")));
  if (options_.master_renders == Switch::kOff && master_renders_) {
    console_.print("note: the master renders, since it is the only rank\n");
  }
  if (const CoreShare& cores = world_.cores(); cores.idle_cores > 0) {
    console_.print(
        fmt::format("note: binding leaves {} of the {} cores on rank 0's node idle; start more "
                    "ranks, or use mpirun --bind-to none\n",
                    cores.idle_cores, cores.node_cores));
  }
}

void RenderRun::render(Crew& crew) {
  announce();
  const Stopwatch clock;
  crew.share(job_, master_renders_);
  phases_.broadcast_s = clock.seconds();

  Progress progress(options_.progress, console_.columns());
  try {
    for (; shots_done_ < shots_.size(); ++shots_done_) render(shots_[shots_done_], crew, progress);
  } catch (...) {
    console_.print(progress.interrupt());
    throw;
  }
  console_.print(progress.update(1, since_first_shot_.seconds()));
  for (const Shot& shot : shots_) {
    for (const ImagePath& image : shot.images) {
      if (image.path != kStandardOutput)
        console_.print("wrote " + printable(image.path.string()) + '\n');
    }
  }
}

void RenderRun::render(const Shot& shot, Crew& crew, Progress& progress) {
  const Resolution size = job_.scene.resolution;
  Stopwatch clock;
  Schedule schedule(size, options_.block_rows, strip_alignment(job_.encoding),
                    crew.prepare(shot.camera));
  phases_.build_s += clock.lap();
  const StopSignals signals;
  Picture picture(shot.images, size, job_.encoding);
  phases_.write_s += clock.lap();
  if (shots_done_ == 0) since_first_shot_.lap();

  // A finished block is written only after its rank has been sent the next.
  std::optional<Crew::Delivery> delivery;
  double writing_s = 0;
  while (!schedule.is_done()) {
    while (const std::optional<Deal> deal = schedule.deal()) crew.assign(*deal);
    if (delivery) {
      const Stopwatch writing;
      picture.add(std::move(delivery->block));
      writing_s += writing.seconds();
    }
    StopSignals::throw_if_received();
    const double shots =
        static_cast<double>(shots_done_) + 1.0 * schedule.rows_finished() / size.height;
    console_.print(
        progress.update(shots / static_cast<double>(shots_.size()), since_first_shot_.seconds()));
    delivery = crew.advance();
    if (delivery) schedule.finished(delivery->rank, delivery->block.rows);
  }
  phases_.trace_s += clock.lap();

  if (delivery) picture.add(std::move(delivery->block));
  picture.publish();
  writing_while_tracing_s_ += writing_s;
  phases_.write_s += writing_s + clock.lap();
}

void RenderRun::describe_settings(RunRecord& run) const {
  const auto count_or_auto = [](int count) { return count == 0 ? "auto" : std::to_string(count); };
  for (const Setting& setting : all_settings())
    run.settings.emplace_back(setting.name, setting.show(settings_));
  run.settings.emplace_back("isa", name_of(options_.isa));
  run.settings.emplace_back("threads", count_or_auto(options_.threads));
  run.settings.emplace_back("block-rows", count_or_auto(options_.block_rows));
  run.settings.emplace_back("master-renders", master_renders_ ? "on" : "off");
  std::string formats;
  for (const ImageFormat format : job_.encoding.formats) {
    formats.append(formats.empty() ? "" : ",").append(name_of(format));
  }
  run.settings.emplace_back("output-formats", formats);
}

void RenderRun::report(const std::vector<RankRecord>& ranks, const Stopwatch& since_start) {
  RunRecord run{options_.scene, {},   World::library_version(), {}, since_start.seconds(),
                phases_,        ranks};
  for (RankRecord& rank : run.ranks) {
    const double writing_s = &rank == &run.ranks[kMasterRank] ? writing_while_tracing_s_ : 0;
    rank.wait_s =
        std::max(0.0, phases_.trace_s - rank.effort.busy_s - rank.effort.encode_s - writing_s);
  }
  console_.print(summary_text(run, options_.rank_table));
  if (options_.timings.empty()) return;

  run.fingerprint = fingerprint(job_.scene);
  describe_settings(run);
  for (const auto& [path, format] : options_.timings) {
    OutputFile file(path);
    file.append(timings_text(run, format));
    file.close();
    file.publish();
  }
}

}  // namespace mpitrace
