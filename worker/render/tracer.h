#pragma once

#include <memory>

#include "common/image/pixel_rows.h"
#include "common/protocol/timings.h"
#include "worker/shade/stage.h"

namespace mpitrace {

// One thread's means of rendering a stage, which must outlive it.
class Tracer {
 public:
  virtual ~Tracer() = default;

  // `out` must hold the rectangle, with the stage's channels. `frame` indexes Stage::cameras.
  virtual RayCounts render(const Rect& rect, PixelRows& out, int frame) = 0;
};

// The stage must have been built for that instruction set.
std::unique_ptr<Tracer> make_tracer(const Stage& stage, Isa isa);

}  // namespace mpitrace
