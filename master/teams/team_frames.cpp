#include "master/teams/team_frames.h"

#include "common/formats/text/words.h"
#include "master/output/checkpoint_reader.h"
#include "master/output/folder_listing.h"
#include "master/run/picture_names.h"
#include "master/run/scene_run.h"
#include "master/teams/dealer.h"
#include "master/teams/form_teams.h"

namespace mpitrace {
namespace {

std::filesystem::path checkpoint_of_frame(Options options, const PictureList& frames, int index) {
  options.has_checkpoint_per_picture = true;
  return checkpoint_path_of(options, frames.images_of(index));
}

std::filesystem::path held_back_name(const std::filesystem::path& path) {
  return hidden_beside(follow_links(path, path), kHeldBackSuffix);
}

bool is_checkpoint_of_frame(const std::filesystem::path& path, int frame) {
  const std::optional<CheckpointHeader> header = read_checkpoint_header(path);
  return header && value_or_default(header->identity.settings, std::string(kFramesSetting)) ==
                       FrameRange{frame, frame}.text();
}

// The frames of which teams of an earlier job have left something.
struct TeamsWork {
  std::vector<int> checkpointed;
  std::vector<int> held_back;
};

TeamsWork find_teams_work(const Options& options, const PictureList& frames) {
  TeamsWork work;
  FolderListing listing;
  for (int index = 0; writes_only_files(options) && index < frames.size(); ++index) {
    const std::filesystem::path checkpoint = checkpoint_of_frame(options, frames, index);
    if (listing.has(checkpoint) &&
        is_checkpoint_of_frame(checkpoint, frames.scene().views[index].frame))
      work.checkpointed.push_back(index);
    if (listing.has(hidden_beside(frames.images_of(index).back().path, kHeldBackSuffix)))
      work.held_back.push_back(index);
  }
  return work;
}

// Returns whether each of the frame's files is whole under one of its two names.
bool is_held_back_whole(const PictureList& frames, int index) {
  PicturePlan plan = frames.plan_of(index);
  for (ImagePath& image : plan.images) {
    std::error_code missing;
    if (std::filesystem::exists(held_back_name(image.path), missing))
      image.path = held_back_name(image.path);
  }
  return examine_frame(plan, frames.encoding(), frames.scene().changed) == FrameState::kFinished;
}

// Opens each checkpoint as its team would, so that one of another render is refused before any
// frame is replaced.
void refuse_other_renders(const Job& job, const PictureList& frames,
                          const std::vector<int>& checkpointed, WorkerPool& pool) {
  Options options = job.options;
  options.has_checkpoint_per_picture = true;
  for (const int index : checkpointed) {
    PictureList frame(frames.frame_alone(index), options);
    const SceneRun run(options, frame, job.lock(), pool, job.since_start);
  }
}

// Publishes the frames that are whole, in order.
class FramePublisher {
 public:
  FramePublisher(const PictureList& frames, const OutputLock& lock, std::vector<bool> whole)
      : frames_(frames), lock_(lock), whole_(std::move(whole)) {}

  void note_whole(int index) {
    // A second team may finish a frame that is published already.
    if (index < next_) return publish(index);
    whole_[index] = true;
    advance();
  }

  void advance() {
    for (; next_ < frames_.size() && whole_[next_]; ++next_) {
      if (!is_skipped(frames_.state_of(next_))) publish(next_);
    }
  }

 private:
  void publish(int index) const {
    lock_.verify();
    for (const ImagePath& image : frames_.images_of(index)) {
      std::optional<DiskFile> file =
          DiskFile::open_existing(held_back_name(image.path), printable(image.path.string()));
      std::error_code missing;
      // A killed job may have published some of the frame's files.
      if (file) {
        file->rename(follow_links(image.path, image.path));
      } else if (!std::filesystem::exists(image.path, missing)) {
        throw FileError(fmt::format("cannot write {}: its team's file is gone",
                                    printable(image.path.string())));
      }
    }
  }

  const PictureList& frames_;
  const OutputLock& lock_;
  std::vector<bool> whole_;
  int next_ = 0;
};

}  // namespace

std::vector<Team> choose_frame_teams(Job& job, PictureList& frames) {
  const Options& options = job.options;
  if (!frames.is_animation() || frames.size() == 1) return {};
  const std::filesystem::path shared = checkpoint_path_of(options, frames.images_of(0));
  std::error_code missing;
  if (std::filesystem::exists(shared, missing) &&
      !is_checkpoint_of_frame(shared, frames.scene().views[0].frame)) {
    if (options.if_exists != IfExists::kDiscard || !read_checkpoint_header(shared)) {
      if (options.team_size > 0 && options.if_exists == IfExists::kResume)
        print_note(
            options,
            "the checkpoint is of frames that all ranks rendered together, so they go on that way");
      return {};
    }
    std::filesystem::remove(shared);
  }
  const auto [checkpointed, held_back] = find_teams_work(options, frames);
  const bool has_teams_work = !checkpointed.empty() || !held_back.empty();
  if (!checkpointed.empty() && options.if_exists == IfExists::kRefuse &&
      options.checkpoint_every_s < Options::kNever)
    refuse_checkpoint(checkpoint_of_frame(options, frames, checkpointed.front()));
  if (has_teams_work && options.if_exists == IfExists::kResumeOrSetAside) frames.find_finished();

  const int ranks = job.rank.world.size();
  const bool wants_teams =
      options.team_size > 0 ? options.team_size < ranks : ranks > kMaxRanksForARenderingDealer;
  if (!wants_teams && !has_teams_work) return {};
  std::vector<Team> teams =
      choose_teams(job, TeamWork::kFrames, std::max(1, frames.size() - frames.count_skipped()));
  if (teams.size() == 1 && teams[0][0].rank == kMasterRank && !has_teams_work) return {};
  return teams;
}

ExitStatus render_frames_in_teams(Job& job, const std::vector<Team>& teams, PictureList& frames,
                                  WorkerPool& pool, std::unique_ptr<Scene> scene) {
  const Options& options = job.options;
  std::vector<bool> whole(frames.size());
  for (int index = 0; index < frames.size(); ++index)
    whole[index] = is_skipped(frames.state_of(index));
  const auto [checkpointed, held_back] = find_teams_work(options, frames);
  if (options.if_exists == IfExists::kResume) refuse_other_renders(job, frames, checkpointed, pool);
  for (const int index : held_back) {
    const bool resumes =
        options.if_exists == IfExists::kResume || options.if_exists == IfExists::kResumeOrSetAside;
    if (resumes && !whole[index] && is_held_back_whole(frames, index)) {
      whole[index] = true;
      continue;
    }
    for (const ImagePath& image : frames.images_of(index))
      std::filesystem::remove(held_back_name(image.path));
  }

  WorkRecord& work = pool.record();
  record_scene(frames, work);
  for (int index = 0; index < frames.size(); ++index) {
    if (!whole[index]) continue;
    work.pictures.push_back(record_of_picture(frames, index, options, job.since_start.seconds()));
    work.pictures.back().outcome = Outcome::kSkipped;
    work.pictures.back().order = index;
    work.resumed_pixels += frames.scene().window.pixels();
  }
  // A job may be killed between a frame's end and the removal of its checkpoint.
  for (const int index : checkpointed) {
    if (whole[index]) std::filesystem::remove(checkpoint_of_frame(options, frames, index));
  }
  FramePublisher publisher(frames, job.lock(), whole);
  publisher.advance();
  Batch all_frames = first_batch_of(frames, options, pool.size());
  pool.prepare(all_frames, std::move(scene), job.since_start);
  // The teams say which of their ranks render.
  for (auto& [rank, record] : work.ranks) record.config = {};
  job.add_work(std::exchange(work, {}));

  const auto deal_of = [&](int index) {
    return Deal{.scene = {options.scene, frames.scene().views[index].frame},
                .frame = frames.frame_alone(index)};
  };
  job.rank.heartbeat.tolerate_losses(false);
  const DealingResult result =
      deal_pictures(job, teams,
                    {TeamWork::kFrames, whole, deal_of,
                     [&](int index) { return checkpoint_of_frame(options, frames, index); },
                     [&](int index) { publisher.note_whole(index); }},
                    pool.take_renderer());
  return result.has_work_left ? ExitStatus::kStoppedEarly : ExitStatus::kSuccess;
}

}  // namespace mpitrace
