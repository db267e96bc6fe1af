#pragma once

#include <memory>

#include "common/image/pixel_rows.h"
#include "common/protocol/job.h"
#include "common/protocol/timings.h"

namespace mpitrace {

// One thread's means of rendering. It must not outlive the Tracer that made it.
class TraceContext {
 public:
  virtual ~TraceContext() = default;

  // `out` must hold the rectangle.
  virtual RayCounts render(const Rect& rect, PixelRows& out) = 0;
};

// One camera's view of a scene, built for one instruction set. The scene must outlive it.
class Tracer {
 public:
  virtual ~Tracer() = default;
  virtual std::unique_ptr<TraceContext> make_context() const = 0;
};

bool is_supported(Isa isa);

// Turns kAuto into this processor's widest. Throws InputError for one that it lacks.
Isa resolve_isa(Isa requested);

std::unique_ptr<Tracer> make_tracer(const Scene& scene, const Camera& camera, Isa isa, int threads);

}  // namespace mpitrace
