#include "worker/render/threaded_renderer.h"

#include <algorithm>
#include <condition_variable>
#include <deque>
#include <list>
#include <mutex>
#include <thread>

#include "common/base/process.h"
#include "common/base/time.h"
#include "common/image/encode.h"
#include "worker/render/build_stage.h"
#include "worker/render/kernels.h"

namespace mpitrace {
namespace {

// A block is cut into bands, and a band into patches. Threads take patches in order, and whichever
// finishes a band's last one encodes the band while it is still in the cache.
constexpr int kBandRows = 8;
constexpr int kPatchPixels = 2048;

class ThreadedRenderer final : public BlockRenderer {
 public:
  ThreadedRenderer(const Job& job, int camera, int threads)
      : equipment_{host_name(), threads, resolve_isa(job.isa)},
        width_(job.scene.resolution.width),
        band_rows_(std::max(kBandRows, strip_alignment(job.encoding))),
        encoder_(job.encoding),
        stage_(build_stage(job.scene, job.scene.cameras.at(camera), {job.isa, threads})),
        own_tracer_(make_tracer(stage_, job.isa)) {
    for (int i = 1; i < threads; ++i) {
      helpers_.emplace_back([this](const std::stop_token& stop) { help(stop); });
    }
  }

  Equipment equipment() const override { return equipment_; }

  void submit(Block block) override {
    const std::scoped_lock lock(mutex_);
    OpenBlock& open = open_blocks_.emplace_back(OpenBlock{block, {block.rows, {}, {}, {}}, {}});
    for (int y = block.rows.first; y < block.rows.end(); y += band_rows_) {
      const Rows rows{y, std::min(band_rows_, block.rows.end() - y)};
      waiting_bands_.push_back(&open.bands.emplace_back(Band{&open, rows, {}, 0, 0}));
    }
    work_added_.notify_all();
  }

  bool work() override { return render_patch(*own_tracer_); }

  std::optional<Rendered> take_finished() override {
    const std::scoped_lock lock(mutex_);
    if (failure_) std::rethrow_exception(failure_);
    const auto finished = std::ranges::find_if(
        open_blocks_, [](const OpenBlock& open) { return open.bands.empty(); });
    if (finished == open_blocks_.end()) return std::nullopt;
    Rendered rendered = std::move(finished->rendered);
    open_blocks_.erase(finished);
    rendered.effort.blocks = 1;
    rendered.effort.pixels = static_cast<std::uint64_t>(width_) * rendered.rows.count;
    rendered.effort.busy_s /= equipment_.threads;
    rendered.effort.encode_s /= equipment_.threads;
    return rendered;
  }

 private:
  struct OpenBlock;

  struct Band {
    OpenBlock* block;
    Rows rows;
    PixelRows pixels;
    int columns_started;
    int columns_finished;
  };

  struct OpenBlock {
    Block block;
    Rendered rendered;
    // The unfinished ones.
    std::list<Band> bands;
  };

  void help(const std::stop_token& stop) {
    try {
      const std::unique_ptr<Tracer> tracer = make_tracer(stage_, equipment_.isa);
      while (!stop.stop_requested()) {
        if (render_patch(*tracer)) continue;
        std::unique_lock lock(mutex_);
        work_added_.wait(lock, stop, [&] { return !waiting_bands_.empty(); });
      }
    } catch (...) {
      const std::scoped_lock lock(mutex_);
      failure_ = std::current_exception();
    }
  }

  bool render_patch(Tracer& tracer) {
    std::unique_lock lock(mutex_);
    if (waiting_bands_.empty()) return false;
    const Stopwatch clock;
    Band& band = *waiting_bands_.front();
    const Rect patch = start_patch(band);
    lock.unlock();

    const RayCounts rays = tracer.render(patch, band.pixels);
    const double busy_s = clock.seconds();

    lock.lock();
    band.block->rendered.effort += {0, 0, rays, busy_s, 0};
    band.columns_finished += patch.width;
    if (band.columns_finished == width_) finish_band(band, lock);
    return true;
  }

  Rect start_patch(Band& band) {
    if (band.columns_started == 0) {
      if (!spare_pixels_.empty()) {
        band.pixels = std::move(spare_pixels_.back());
        spare_pixels_.pop_back();
      }
      band.pixels.reshape(width_, band.rows);
    }
    const int columns = kPatchPixels / static_cast<int>(std::bit_ceil<unsigned>(band.rows.count));
    const Rect patch{band.columns_started, std::min(columns, width_ - band.columns_started),
                     band.rows};
    band.columns_started += patch.width;
    if (band.columns_started == width_) waiting_bands_.pop_front();
    return patch;
  }

  void finish_band(Band& band, std::unique_lock<std::mutex>& lock) {
    OpenBlock& open = *band.block;
    if (open.block.encode) {
      lock.unlock();
      const Stopwatch clock;
      Strip strip = encoder_.encode(band.pixels);
      const double encode_s = clock.seconds();
      lock.lock();
      open.rendered.strips.push_back(std::move(strip));
      open.rendered.effort.encode_s += encode_s;
      spare_pixels_.push_back(std::move(band.pixels));
    } else {
      open.rendered.pixels.push_back(std::move(band.pixels));
    }
    open.bands.remove_if([&](const Band& other) { return &other == &band; });
  }

  const Equipment equipment_;
  const int width_;
  const int band_rows_;
  const StripEncoder encoder_;
  const Stage stage_;
  const std::unique_ptr<Tracer> own_tracer_;

  std::mutex mutex_;
  std::condition_variable_any work_added_;
  std::list<OpenBlock> open_blocks_;
  // Those with patches that no thread has started.
  std::deque<Band*> waiting_bands_;
  std::vector<PixelRows> spare_pixels_;
  std::exception_ptr failure_;

  // Last, so that they stop before the rest is destroyed.
  std::vector<std::jthread> helpers_;
};

}  // namespace

std::unique_ptr<BlockRenderer> make_block_renderer(const Job& job, int camera, int fair_threads) {
  return std::make_unique<ThreadedRenderer>(job, camera,
                                            job.threads > 0 ? job.threads : fair_threads);
}

}  // namespace mpitrace
