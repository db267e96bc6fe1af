#include "worker/threaded_renderer.h"

#include <condition_variable>
#include <mutex>
#include <thread>

#include "common/image/strip_codec.h"
#include "worker/render/open_caches.h"
#include "worker/render/tracer.h"
#include "worker/strip_assembler.h"
#include "worker/work_queue.h"

namespace mpitrace {
namespace {

// Threads take tasks from the queue in order. The thread that finishes a task group sends or
// encodes its pixels, while they are still in the cache.
class ThreadedRenderer final : public BlockRenderer {
 public:
  ThreadedRenderer(Batch batch, BuiltScene built, int rank, RankConfig config)
      : batch_(std::move(batch)),
        built_(std::move(built)),
        rank_(rank),
        config_(std::move(config)),
        codec_(batch_.encoding),
        own_tracer_(make_tracer(built_, batch_.isa)),
        queue_(batch_, config_.threads, rank_ == batch_.writer),
        assembler_(batch_.strips) {
    for (int thread = 1; thread < config_.threads; ++thread) {
      helpers_.emplace_back([this, thread](const std::stop_token& stop) { help(thread, stop); });
    }
  }

  RankConfig config() const override { return config_; }
  const BuiltScene& built() const { return built_; }

  std::unique_ptr<BlockRenderer> renderer_for(const Batch& batch) const override {
    return std::make_unique<ThreadedRenderer>(batch, built_, rank_, config_);
  }

  void take(const Block& block) override {
    const std::scoped_lock lock(mutex_);
    // A block cannot arrive before it was assigned, which bounds the offset from this rank's clock
    // to the master's.
    if (batch_.timeline) clock_offset_ = std::max(clock_offset_, block.assigned_s - read_clock());
    queue_.add(block);
    work_added_.notify_all();
  }

  void take(const StripPart& part) override {
    if (part.batch != batch_.id) return;
    std::unique_lock lock(mutex_);
    std::optional<StripPart> whole = assembler_.add(part);
    lock.unlock();
    if (whole) encode(whole->pixels, std::move(whole->work), 0);
  }

  bool work() override { return render_task(*own_tracer_, 0); }

  std::optional<RoutedMessage> next_message() override {
    const std::scoped_lock lock(mutex_);
    if (failure_) std::rethrow_exception(failure_);
    if (const std::optional<WorkRequest> request = queue_.next_request())
      return RoutedMessage{queue_.dealer(), *request};
    if (outbox_.empty()) return std::nullopt;
    std::optional<RoutedMessage> next = std::move(outbox_.front());
    outbox_.pop_front();
    return next;
  }

 private:
  void help(int thread, const std::stop_token& stop) {
    try {
      const std::unique_ptr<Tracer> tracer = make_tracer(built_, batch_.isa);
      while (!stop.stop_requested()) {
        if (render_task(*tracer, thread)) continue;
        std::unique_lock lock(mutex_);
        work_added_.wait(lock, stop, [&] { return !queue_.empty(); });
      }
    } catch (...) {
      const std::scoped_lock lock(mutex_);
      failure_ = std::current_exception();
    }
  }

  bool render_task(Tracer& tracer, int thread) {
    std::unique_lock lock(mutex_);
    if (queue_.empty()) return false;
    const double start = read_clock();
    const auto [task_group, task] = queue_.start(thread == 0 && serves_others_);
    // The task group's first task sets up the pixel buffer, and reuses a spare one if it can.
    if (task.left == task_group->rect.left) {
      if (!spare_pixels_.empty()) {
        task_group->pixels = std::move(spare_pixels_.back());
        spare_pixels_.pop_back();
      }
      task_group->pixels.reshape(batch_.strips.in_frame(task_group->rect),
                                 built_.params.channels.count());
    }
    lock.unlock();

    const RayCounts rays = tracer.render(batch_.strips.in_frame(task), task_group->pixels,
                                         first_view_ + batch_.strips.frame_at(task.rows.first));
    account_for_rays(rays.total());
    const double seconds = read_clock() - start;

    lock.lock();
    queue_.finish(task, seconds);
    task_group->work.of_rank(rank_) +=
        {0, rays, seconds / config_.threads, 0, take_brick_counts(built_)};
    if (batch_.timeline)
      task_group->work.events.push_back({rank_, thread, task_group->block_number,
                                         batch_.strips.in_frame(task), start + clock_offset_,
                                         seconds});
    task_group->columns_finished += task.width;
    if (task_group->columns_finished < task_group->rect.width) return true;
    lock.unlock();
    pass_on(*task_group, thread);
    lock.lock();
    spare_pixels_.push_back(std::move(task_group->pixels));
    return true;
  }

  // Encodes each strip that the task group covers in full, and sends each part of a strip to its
  // assembler. The first strip carries all the task group's rays and time.
  void pass_on(TaskGroup& task_group, int thread) {
    const StripLayout& strips = batch_.strips;
    const Rect& rect = task_group.rect;
    // The tracer counted rows from the top of the frame, but strips count through the whole batch.
    task_group.pixels.rows = rect.rows;
    for (int strip = strips.strip_at(rect.rows.first);
         strip <= strips.strip_at(rect.rows.end() - 1); ++strip) {
      const Rect whole = strips.rect_of(strip);
      const Rect area{rect.left, rect.width, overlap(whole.rows, rect.rows)};
      StripPart part{batch_.id, task_group.block.attempt, {}, std::exchange(task_group.work, {})};
      part.work.of_rank(rank_).pixels += area.pixels();
      // A task group that is exactly one strip is encoded without a copy.
      if (area != rect || area != whole) {
        part.pixels.reshape(area, task_group.pixels.channels);
        copy_overlap(task_group.pixels, part.pixels);
      }
      if (area == whole) {
        encode(area == rect ? task_group.pixels : part.pixels, std::move(part.work), thread);
        continue;
      }
      const bool is_first = strip == strips.strip_at(task_group.block.rect.rows.first);
      post({is_first ? task_group.block.first_assembler : task_group.block.last_assembler,
            std::move(part)});
    }
  }

  void encode(const PixelRows& pixels, WorkLog work, int thread) {
    const double start = read_clock();
    Strip strip = codec_.encode(pixels);
    const double seconds = read_clock() - start;
    work.of_rank(rank_).encode_s += seconds / config_.threads;
    if (batch_.timeline) {
      const std::scoped_lock lock(mutex_);
      work.events.push_back(
          {rank_, thread, TimelineEvent::kEncoding, pixels.rect(), start + clock_offset_, seconds});
    }
    post({batch_.writer, FinishedStrip{batch_.id, std::move(strip), std::move(work)}});
  }

  void post(RoutedMessage message) {
    const std::scoped_lock lock(mutex_);
    outbox_.push_back(std::move(message));
  }

  const Batch batch_;
  const BuiltScene built_;
  const int rank_;
  const RankConfig config_;
  const bool serves_others_ = rank_ == batch_.writer && batch_.ranks > kFewRanks;
  const int first_view_ =
      built_.buffers.views.first + (batch_.source == SceneSource::kBuilt ? batch_.first_view : 0);
  const StripCodec codec_;
  const std::unique_ptr<Tracer> own_tracer_;

  std::mutex mutex_;
  std::condition_variable_any work_added_;
  WorkQueue queue_;
  StripAssembler assembler_;
  std::deque<RoutedMessage> outbox_;
  std::vector<PixelRows> spare_pixels_;
  double clock_offset_ = std::numeric_limits<double>::lowest();
  std::exception_ptr failure_;

  // The threads are declared last, so that they stop before the rest is destroyed.
  std::vector<std::jthread> helpers_;
};

}  // namespace

std::unique_ptr<BlockRenderer> make_threaded_renderer(const Batch& batch, BuiltScene built,
                                                      int rank, RankConfig config) {
  return std::make_unique<ThreadedRenderer>(batch, std::move(built), rank, std::move(config));
}

const BuiltScene& built_scene_of(const BlockRenderer& renderer) {
  return dynamic_cast<const ThreadedRenderer&>(renderer).built();
}

}  // namespace mpitrace
