#pragma once

#include "common/base/auto_toggle.h"
#include "common/base/isa.h"
#include "common/image/encoding.h"
#include "common/image/strip_layout.h"

namespace mpitrace {

// One picture's or one animation's work: all that a rank must know beside the scene.
struct Batch {
  // Indexes Scene::cameras.
  int camera = 0;
  // Whether the scene is needed no more after this picture.
  bool is_last = true;
  StripLayout strips;
  Encoding encoding;
  Isa isa = Isa::kAuto;
  // 0 gives each rank its share of the cores.
  int threads = 0;
  // Whether a node's ranks share one copy of the built scene. kAuto does unless it is small.
  AutoToggle sharing = AutoToggle::kAuto;
  // Whether to report a TimelineEvent for every patch.
  bool timeline = false;
  int ranks = 1;
  bool master_renders = true;
};

}  // namespace mpitrace
