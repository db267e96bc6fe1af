#pragma once

#include <optional>

#include "common/protocol/renderer.h"
#include "master/cli/command_line.h"
#include "master/output/output_lock.h"
#include "master/output/video.h"
#include "master/report/console.h"
#include "master/run/job_control.h"
#include "master/run/load_scene.h"

namespace mpitrace {

inline constexpr std::string_view kNothingToPreview =
    "--preview has no effect: there is nothing left to render";

// What the master keeps for a whole run, however many scenes and teams it has: its claim on the
// files, its console, its video and its reports.
class Job {
 public:
  // Throws InputError if a video is asked for that cannot be made.
  Job(CommandLine& line, Rank& its_rank, JobControl& its_control, RendererFactory factory,
      const Stopwatch& clock, RunRecord& its_record);
  ~Job();
  Job(const Job&) = delete;
  Job& operator=(const Job&) = delete;

  // Locks those files and the video against other jobs. Throws InputError.
  void claim(std::vector<std::filesystem::path> paths);
  const OutputLock& lock() const { return lock_.value(); }
  // Throws InputError unless those files, the reports and the video can be written, and none of
  // them is one of the `real_inputs`.
  void check_outputs(std::vector<std::filesystem::path> paths,
                     const std::set<std::filesystem::path>& real_inputs) const;

  // Reports that the picture in those files, or else the video, needs no rendering.
  void skip_finished(const Manifest& manifest, const std::vector<std::filesystem::path>& paths,
                     const std::set<std::filesystem::path>& real_inputs);
  void write_legend(const LoadedScene& loaded) const;

  // Adds what all the ranks have done together on the job's one scene to the record.
  void add_work(WorkRecord work) const;
  // Counts the time since `start_s` as a phase of the whole job.
  void note_phase(double Phases::*phase, double start_s) const;

  // Prints the run's first line, which starts with `what`, and notes on the ranks.
  void announce(const std::string& what) const;
  // Once `done` has been 1, this does nothing.
  void show_progress(double done);
  void interrupt_progress() { console.print(progress.interrupt()); }
  // Says that the run's pictures are whole, and names those of `files` that are no video's frames.
  void finish(std::vector<std::string> files);

  // Makes the video, if there is to be one. Returns kSuccess or kStoppedEarly.
  ExitStatus make_video();
  // Prints the table and writes the timings, once the workers have stopped.
  void report();

  Options& options;
  const std::vector<std::string>& leaders_arguments;
  Rank& rank;
  JobControl& control;
  const RendererFactory make_renderer;
  const Stopwatch& since_start;
  RunRecord& record;
  const Console console;
  Progress progress;
  // The run fills in the frames and the manifest. Without frames, no video is made.
  VideoPlan video;
  bool has_report = false;
  // This is printed last, after the report.
  std::string closing_error;

 private:
  std::optional<OutputLock> lock_;
  bool has_shown_end_ = false;
};

}  // namespace mpitrace
