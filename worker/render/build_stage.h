#pragma once

#include "common/protocol/job.h"
#include "worker/shade/stage.h"

namespace mpitrace {

// None of these changes a pixel.
struct BuildPlan {
  Isa isa = Isa::kAuto;
  int threads = 1;
  // The part of the picture that this stage can expect to render, which says how much set-up pays.
  double share = 1;
};

Stage build_stage(const Scene& scene, const Camera& camera, const BuildPlan& plan);

}  // namespace mpitrace
