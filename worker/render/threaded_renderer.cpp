#include "worker/render/threaded_renderer.h"

#include <condition_variable>
#include <mutex>
#include <thread>

#include "common/image/encode.h"
#include "worker/render/collector.h"
#include "worker/render/patch_queue.h"
#include "worker/render/tracer.h"

namespace mpitrace {
namespace {

// Short patches slow the master down, which costs more than the waiting of so few ranks.
constexpr int kMostRanksThatMayWait = 3;

// Threads take patches in order. Whichever finishes a band's last one passes the band on, while it
// is still in the cache.
class ThreadedRenderer final : public BlockRenderer {
 public:
  ThreadedRenderer(Job job, Stage stage, int rank, Equipment equipment)
      : job_(std::move(job)),
        stage_(std::move(stage)),
        rank_(rank),
        equipment_(std::move(equipment)),
        encoder_(job_.encoding),
        own_tracer_(make_tracer(stage_, job_.isa)),
        queue_(job_, equipment_.threads),
        collector_(job_.strips) {
    for (int thread = 1; thread < equipment_.threads; ++thread) {
      helpers_.emplace_back([this, thread](const std::stop_token& stop) { help(thread, stop); });
    }
  }

  Equipment equipment() const override { return equipment_; }

  void take(const Block& block) override {
    const std::scoped_lock lock(mutex_);
    // No block arrives before it is dealt, which brings this rank's clock close to the master's.
    if (job_.timeline) clock_offset_ = std::max(clock_offset_, block.dealt_s - read_clock());
    queue_.add(block);
    work_added_.notify_all();
  }

  void take(const Piece& piece) override {
    if (piece.camera != job_.camera) return;
    std::unique_lock lock(mutex_);
    std::optional<Piece> whole = collector_.add(piece);
    lock.unlock();
    if (whole) encode(whole->pixels, std::move(whole->work), 0);
  }

  bool work() override { return render_patch(*own_tracer_, 0); }

  std::optional<Addressed> next_message() override {
    const std::scoped_lock lock(mutex_);
    if (failure_) std::rethrow_exception(failure_);
    if (const std::optional<Want> want = queue_.next_want(job_.camera))
      return Addressed{kMasterRank, *want};
    if (outbox_.empty()) return std::nullopt;
    std::optional<Addressed> next = std::move(outbox_.front());
    outbox_.pop_front();
    return next;
  }

 private:
  void help(int thread, const std::stop_token& stop) {
    try {
      const std::unique_ptr<Tracer> tracer = make_tracer(stage_, job_.isa);
      while (!stop.stop_requested()) {
        if (render_patch(*tracer, thread)) continue;
        std::unique_lock lock(mutex_);
        work_added_.wait(lock, stop, [&] { return !queue_.empty(); });
      }
    } catch (...) {
      const std::scoped_lock lock(mutex_);
      failure_ = std::current_exception();
    }
  }

  bool render_patch(Tracer& tracer, int thread) {
    std::unique_lock lock(mutex_);
    if (queue_.empty()) return false;
    const double start = read_clock();
    const auto [band, patch] = queue_.start(thread == 0 && serves_others_);
    if (patch.left == band->rect.left) {
      if (!spare_pixels_.empty()) {
        band->pixels = std::move(spare_pixels_.back());
        spare_pixels_.pop_back();
      }
      band->pixels.reshape(job_.strips.in_frame(band->rect), stage_.rules.channels.count());
    }
    lock.unlock();

    const RayCounts rays = tracer.render(job_.strips.in_frame(patch), band->pixels,
                                         job_.strips.frame_at(patch.rows.first));
    account_for_rays(rays.total());
    const double seconds = read_clock() - start;

    lock.lock();
    queue_.finish(patch, seconds);
    band->work.credit(rank_) += {0, rays, seconds / equipment_.threads, 0};
    if (job_.timeline)
      band->work.spans.push_back({rank_, thread, band->block_number, job_.strips.in_frame(patch),
                                  start + clock_offset_, seconds});
    band->columns_finished += patch.width;
    if (band->columns_finished < band->rect.width) return true;
    lock.unlock();
    pass_on(*band, thread);
    lock.lock();
    spare_pixels_.push_back(std::move(band->pixels));
    return true;
  }

  // The first of a band's strips takes the credit for its rays and its time.
  void pass_on(Band& band, int thread) {
    const StripLayout& strips = job_.strips;
    const Rect& rect = band.rect;
    band.pixels.rows = rect.rows;
    for (int strip = strips.strip_at(rect.rows.first);
         strip <= strips.strip_at(rect.rows.end() - 1); ++strip) {
      const Rect whole = strips.rect_of(strip);
      const Rect part{rect.left, rect.width, overlap(whole.rows, rect.rows)};
      Piece piece{job_.camera, band.block.attempt, {}, std::exchange(band.work, {})};
      piece.work.credit(rank_).pixels += part.pixels();
      if (part != rect || part != whole) {
        piece.pixels.reshape(part, band.pixels.channels);
        copy_overlap(band.pixels, piece.pixels);
      }
      if (part == whole) {
        encode(part == rect ? band.pixels : piece.pixels, std::move(piece.work), thread);
        continue;
      }
      const bool is_first = strip == strips.strip_at(band.block.rect.rows.first);
      post({is_first ? band.block.first_collector : band.block.last_collector, std::move(piece)});
    }
  }

  void encode(const PixelRows& pixels, Work work, int thread) {
    const double start = read_clock();
    Strip strip = encoder_.encode(pixels);
    const double seconds = read_clock() - start;
    work.credit(rank_).encode_s += seconds / equipment_.threads;
    if (job_.timeline) {
      const std::scoped_lock lock(mutex_);
      work.spans.push_back(
          {rank_, thread, Span::kEncoding, pixels.rect(), start + clock_offset_, seconds});
    }
    post({kMasterRank, Finished{job_.camera, std::move(strip), std::move(work)}});
  }

  void post(Addressed message) {
    const std::scoped_lock lock(mutex_);
    outbox_.push_back(std::move(message));
  }

  const Job job_;
  const Stage stage_;
  const int rank_;
  const Equipment equipment_;
  const bool serves_others_ = rank_ == kMasterRank && job_.ranks > kMostRanksThatMayWait;
  const StripEncoder encoder_;
  const std::unique_ptr<Tracer> own_tracer_;

  std::mutex mutex_;
  std::condition_variable_any work_added_;
  PatchQueue queue_;
  Collector collector_;
  std::deque<Addressed> outbox_;
  std::vector<PixelRows> spare_pixels_;
  double clock_offset_ = std::numeric_limits<double>::lowest();
  std::exception_ptr failure_;

  // Last, so that they stop before the rest is destroyed.
  std::vector<std::jthread> helpers_;
};

}  // namespace

std::unique_ptr<BlockRenderer> make_threaded_renderer(const Job& job, Stage stage, int rank,
                                                      Equipment equipment) {
  return std::make_unique<ThreadedRenderer>(job, std::move(stage), rank, std::move(equipment));
}

}  // namespace mpitrace
