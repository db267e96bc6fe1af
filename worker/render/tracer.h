#pragma once

#include <memory>

#include "common/base/isa.h"
#include "common/base/ray_counts.h"
#include "common/image/pixel_rows.h"
#include "worker/shade/built_scene.h"

namespace mpitrace {

// One thread's means of rendering a stage, which must outlive it.
class Tracer {
 public:
  virtual ~Tracer() = default;

  // `out` must hold the rectangle, with the stage's channels. `frame` indexes BuiltScene::views.
  virtual RayCounts render(const Rect& rect, PixelRows& out, int frame) = 0;
};

// The stage must have been built for that instruction set.
std::unique_ptr<Tracer> make_tracer(const BuiltScene& built, Isa isa);

}  // namespace mpitrace
