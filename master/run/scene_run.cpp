#include "master/run/scene_run.h"

#include "common/formats/text/words.h"
#include "common/image/strip_codec.h"
#include "master/run/describe_settings.h"
#include "master/run/picture_names.h"

namespace mpitrace {

Batch first_batch_of(const PictureList& pictures, const Options& options, int ranks) {
  const Rect& window = pictures.scene().window;
  return {.strips = {window.width, window.rows.count, 1, pictures.batch_from(0).count},
          .encoding = pictures.encoding(),
          .isa = options.isa,
          .threads = options.threads,
          .sharing = options.sharing,
          .timeline = !options.trace.empty(),
          .ranks = ranks,
          .writer_renders = should_dealer_render(options.master_renders, ranks),
          .memory_bytes = options.read_options.memory_bytes};
}

void record_scene(const PictureList& pictures, WorkRecord& record) {
  record.inputs = pictures.scene().inputs;
  record.fingerprint = pictures.identity().fingerprint();
  record.settings = pictures.scene().settings;
  record.settings.emplace_back(kOutputFormatsName, listed(pictures.encoding().formats));
}

PictureRecord record_of_picture(const PictureList& pictures, int index, const Options& options,
                                double now) {
  const View& view = pictures.scene().views[index];
  const std::vector<ImagePath> images = pictures.images_of(index);
  return {options.scene,
          view.is_frame() ? view.frame : options.movie_frame.value_or(-1),
          images.empty() ? "" : images[0].path.string(),
          is_skipped(pictures.state_of(index)) ? Outcome::kSkipped : Outcome::kStopped,
          now,
          now,
          {},
          pictures.checksum_of(index)};
}

SceneRun::SceneRun(const Options& options, PictureList& pictures, const OutputLock& lock,
                   WorkerPool& pool, const Stopwatch& since_start)
    : options_(options),
      pictures_(pictures),
      lock_(lock),
      pool_(pool),
      record_(pool.record()),
      since_start_(since_start),
      batch_(first_batch_of(pictures, options, pool.size())) {
  record_scene(pictures, record_);
  // An animation's strips are at least kEfficientRows high, so that no task spans two frames.
  const int alignment =
      std::max(strip_alignment(batch_.encoding), batch_.strips.frames > 1 ? kEfficientRows : 1);
  const int strip_rows =
      choose_strip_rows(options.schedule, alignment, batch_.strips.height, pool.size());
  saved_ = std::make_unique<SavedWork>(
      options, pictures, lock, checkpoint_path_of(options, pictures.images_of(0)),
      CheckpointHeader{0, strip_rows, {record_.inputs, without_defaults(record_.settings)}},
      batch_.strips);
  // A resumed render keeps the strips' height that its checkpoint has.
  batch_.strips.strip_rows = checkpoint().header().strip_rows;
  // Without --resume, only a checkpoint of this render shows that its frames are to be kept.
  if (options.if_exists == IfExists::kResumeOrSetAside && checkpoint().exists() &&
      pictures.size() > 1)
    pictures.find_finished();
}

void SceneRun::render(std::unique_ptr<Scene> scene, const DispatchHooks& hooks) {
  scene_ = std::move(scene);
  render_batches(hooks);
}

void SceneRun::render_built(int view, const DispatchHooks& hooks) {
  batch_.source = SceneSource::kBuilt;
  batch_.first_view = view;
  render_batches(hooks);
}

void SceneRun::render_batches(const DispatchHooks& hooks) {
  picture_start_s_ = since_start_.seconds();
  for (int index = 0; index < pictures_.size(); ++index) {
    record_.pictures.push_back(record_of_picture(pictures_, index, options_, picture_start_s_));
    if (index < saved_->pictures_done()) record_.pictures.back().outcome = Outcome::kSkipped;
  }
  Checkpoint& checkpoint = saved_->checkpoint();
  DispatchContext context{options_,
                          pool_,
                          checkpoint,
                          record_,
                          since_start_,
                          hooks,
                          since_start_.seconds() + options_.checkpoint_every_s};
  context.hooks.note_progress = [&](double fraction_of_batch) {
    const double done = saved_->pictures_done() + fraction_of_batch * batch_.strips.frames;
    hooks.note_progress(done / pictures_.size());
  };
  while (true) {
    const PictureRange batch = pictures_.batch_from(saved_->pictures_done());
    render_batch(batch, context);
    saved_->finish_batch(batch);
    if (batch.end() == pictures_.size()) break;

    // The next build is collective, so it cannot start once a rank is lost.
    pool_.take_losses();
    const std::optional<std::string> reason = context.reason_to_stop();
    if (!reason && pool_.has_all_workers()) continue;
    if (checkpoint.is_kept()) checkpoint.sync(true);
    throw StoppedEarly(
        reason ? fmt::format("stopped by {} after {} of {} cameras", *reason, batch.end(),
                             pictures_.size())
               : "stopped, since the next camera cannot be set up without the lost ranks");
  }
}

std::vector<RankThreads> SceneRun::prepare(PictureRange range) try {
  if (batch_.source == SceneSource::kBuilt) return pool_.prepare(batch_, nullptr, since_start_);
  batch_.first_view = range.first;
  std::vector<RankThreads> workers = pool_.prepare(batch_, std::move(scene_), since_start_);
  batch_.source = SceneSource::kKept;
  return workers;
} catch (const InputError& error) {
  throw InputError(fmt::format("cannot render {}: {}", printable(options_.scene), error.what()));
}

void SceneRun::note_published(int index, const std::string& checksum) {
  PictureRecord& picture = record_.pictures[index];
  picture.outcome = Outcome::kRendered;
  picture.checksum = checksum;
  picture.start_s = picture_start_s_;
  picture.end_s = picture_start_s_ = since_start_.seconds();
  Phases so_far = record_.phases;
  so_far.*phase_ += picture.end_s - phase_start_s_;
  so_far.write_s += record_.writing_while_tracing_s;
  for (const auto& [name, seconds] : kPhases)
    picture.phases.*seconds = so_far.*seconds - phases_before_.*seconds;
  phases_before_ = so_far;
}

void SceneRun::render_batch(PictureRange range, DispatchContext& context) {
  batch_.strips.frames = range.count;
  std::vector<bool> finished(range.count);
  for (int i = 0; i < range.count; ++i)
    finished[i] = is_skipped(pictures_.state_of(range.first + i));
  if (std::ranges::count(finished, false) == 0) {
    record_.resumed_pixels += range.count * pictures_.scene().window.pixels();
    return;
  }
  const auto begin_phase = [&](double Phases::*phase) {
    phase_ = phase;
    phase_start_s_ = since_start_.seconds();
  };
  const auto end_phase = [&] {
    record_.note_phase(phase_, phase_start_s_, since_start_.seconds());
  };
  const auto plan_of = [&](int i) {
    PicturePlan plan = pictures_.plan_of(range.first + i);
    plan.holds_back = batch_.source == SceneSource::kBuilt;
    return plan;
  };

  begin_phase(&Phases::write_s);
  StripBuffer strip_buffer(
      {batch_.strips, batch_.encoding, plan_of, std::move(finished),
       [&](int i, const std::string& checksum) { note_published(range.first + i, checksum); }},
      lock_, context.checkpoint);
  // Resumed strips at the top of the batch are written before the trace begins.
  while (strip_buffer.write_next()) continue;
  if (!options_.preview.empty())
    context.preview.emplace(options_.preview, batch_.strips, batch_.encoding);
  const auto update_preview = [&] {
    if (context.preview) context.preview->update(strip_buffer);
  };
  update_preview();
  end_phase();
  const std::vector<RankThreads> workers = prepare(range);
  begin_phase(&Phases::trace_s);
  const Stopwatch frame_clock;
  try {
    dispatch_blocks(context, batch_, workers, strip_buffer);
  } catch (const StoppedEarly&) {
    end_phase();
    update_preview();
    throw;
  }
  end_phase();
  begin_phase(&Phases::write_s);
  while (strip_buffer.write_next()) continue;
  update_preview();
  strip_buffer.publish();
  end_phase();
  record_.frame_s += frame_clock.seconds();
}

}  // namespace mpitrace
