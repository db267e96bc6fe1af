#pragma once

#include <vector>

#include "master/cli/options.h"
#include "master/output/output_names.h"
#include "master/report/console.h"
#include "master/run/crew.h"
#include "master/run/load_scene.h"

namespace mpitrace {

// From a loaded scene to its files and reports.
class RenderRun {
 public:
  // Throws InputError if any of the files cannot be written. `phases` has those that are over.
  RenderRun(const World& world, const Options& options, LoadedScene loaded, const Phases& phases);

  void render(Crew& crew);

  // Takes the dismissed crew's records.
  void report(const std::vector<RankRecord>& ranks, const Stopwatch& since_start);

 private:
  struct Shot {
    int camera = 0;
    std::vector<ImagePath> images;
  };

  void announce() const;
  void render(const Shot& shot, Crew& crew, Progress& progress);
  void describe_settings(RunRecord& run) const;

  const World& world_;
  const Options& options_;
  Settings settings_;
  Job job_;
  std::vector<Shot> shots_;
  bool master_renders_;
  Console console_;

  Phases phases_;
  double writing_while_tracing_s_ = 0;
  Stopwatch since_first_shot_;
  std::size_t shots_done_ = 0;
};

}  // namespace mpitrace
