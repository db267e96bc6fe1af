#include "worker/render/tracer.h"

#include "worker/render/kernels.h"

namespace mpitrace {
namespace {

// Wraps a tracer that works in cells of the uncropped picture. It applies the crop's offset, and
// copies each cell's values to its square of pixels (see RenderParams::pixels_across).
class RemappingTracer final : public Tracer {
 public:
  RemappingTracer(std::unique_ptr<Tracer> cell_tracer, const BuiltScene& built)
      : cell_tracer_(std::move(cell_tracer)), built_(built) {}

  RayCounts render(const Rect& rect, PixelRows& out, int view_index) override {
    const auto column = [&](int x) {
      return (x + built_.window.left) / built_.params.pixels_across;
    };
    const auto row = [&](int y) {
      return (y + built_.window.rows.first) / built_.params.pixels_across;
    };
    const Rect cells{column(rect.left),
                     column(rect.left + rect.width - 1) - column(rect.left) + 1,
                     {row(rect.rows.first), row(rect.rows.end() - 1) - row(rect.rows.first) + 1}};
    values_.reshape(cells, out.channels);
    const RayCounts counts = cell_tracer_->render(cells, values_, view_index);
    for (int y = rect.rows.first; y < rect.rows.end(); ++y) {
      for (int x = rect.left; x < rect.left + rect.width; ++x) {
        for (int i = 0; i < out.channels; ++i) out.at(x, y, i) = values_.at(column(x), row(y), i);
      }
    }
    return counts;
  }

 private:
  std::unique_ptr<Tracer> cell_tracer_;
  const BuiltScene& built_;
  PixelRows values_;
};

}  // namespace

std::unique_ptr<Tracer> make_tracer(const BuiltScene& built, Isa isa) {
  std::unique_ptr<Tracer> cell_tracer = kernel_for(isa).make_tracer(built);
  if (built.params.pixels_across == 1 && built.window.left == 0 && built.window.rows.first == 0)
    return cell_tracer;
  return std::make_unique<RemappingTracer>(std::move(cell_tracer), built);
}

}  // namespace mpitrace
