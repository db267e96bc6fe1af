#include "worker/render/tracer.h"

#include "worker/render/kernels.h"

namespace mpitrace {
namespace {

// Gives each pixel of a square the colour of that square's cell.
class CoarseTracer final : public Tracer {
 public:
  CoarseTracer(std::unique_ptr<Tracer> cells, int across)
      : cells_(std::move(cells)), across_(across) {}

  RayCounts render(const Rect& rect, PixelRows& out) override {
    const auto cells_from = [&](int first, int count) {
      return (first + count - 1) / across_ - first / across_ + 1;
    };
    const Rect cells{rect.left / across_,
                     cells_from(rect.left, rect.width),
                     {rect.rows.first / across_, cells_from(rect.rows.first, rect.rows.count)}};
    colours_.reshape(cells);
    const RayCounts counts = cells_->render(cells, colours_);
    for (int y = rect.rows.first; y < rect.rows.end(); ++y) {
      for (std::ptrdiff_t channel = 0; channel < kChannels; ++channel) {
        const float* from = colours_.row(y / across_) + channel * colours_.width;
        float* to = out.row(y) + channel * out.width;
        for (int x = rect.left; x < rect.left + rect.width; ++x)
          to[x - out.left] = from[x / across_ - cells.left];
      }
    }
    return counts;
  }

 private:
  std::unique_ptr<Tracer> cells_;
  int across_;
  PixelRows colours_;
};

}  // namespace

std::unique_ptr<Tracer> make_tracer(const Stage& stage, Isa isa) {
  std::unique_ptr<Tracer> cells = kernel_for(isa).make_tracer(stage);
  if (stage.rules.pixels_across == 1) return cells;
  return std::make_unique<CoarseTracer>(std::move(cells), stage.rules.pixels_across);
}

}  // namespace mpitrace
