#pragma once

#include <memory>

#include "common/base/isa.h"
#include "common/base/ray_counts.h"
#include "common/image/pixel_rows.h"
#include "worker/shade/built_scene.h"

namespace mpitrace {

// Renders rectangles of a built scene, which must outlive the tracer. Each thread has its own.
class Tracer {
 public:
  virtual ~Tracer() = default;

  // `out` must cover `rect` and have the scene's channels. `view_index` indexes BuiltScene::views.
  virtual RayCounts render(const Rect& rect, PixelRows& out, int view_index) = 0;
};

// The scene must have been built for `isa`.
std::unique_ptr<Tracer> make_tracer(const BuiltScene& built, Isa isa);

}  // namespace mpitrace
