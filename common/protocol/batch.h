#pragma once

#include "common/base/auto_toggle.h"
#include "common/base/isa.h"
#include "common/image/encoding.h"
#include "common/image/strip_layout.h"

namespace mpitrace {

// Where the ranks get a batch's scene from.
enum class SceneSource : std::uint8_t {
  // A broadcast follows the Batch message, if the ranks are on several nodes.
  kBroadcast,
  // The previous batch's built scene gets buffers for other views.
  kKept,
  // The built scene and its buffers serve again.
  kBuilt,
};

// Consecutive pictures that are rendered with one set of buffers: a still, or an animation's
// frames. This message tells a rank all that it must know about them beside the scene.
struct Batch {
  // This counts a team's batches, or the job's. Messages that can outlast a batch carry it.
  int id = 0;
  // This rank stores the strips: the master, or a team's leader.
  int writer = 0;
  SceneSource source = SceneSource::kBroadcast;
  // The batch renders `strips.frames` of Scene::views, from this one on. With kBuilt, the views
  // count from the first that has the buffers.
  int first_view = 0;
  StripLayout strips;
  Encoding encoding;
  Isa isa = Isa::kAuto;
  // A count of 0 gives each rank its share of the cores.
  int threads = 0;
  // This says whether a node's ranks share one copy of the built scene. With kAuto they do unless
  // it is small.
  AutoToggle sharing = AutoToggle::kAuto;
  // If this is set, ranks report a TimelineEvent for every task.
  bool timeline = false;
  int ranks = 1;
  bool writer_renders = true;
  // This is the value of --memory, or 0.
  std::uint64_t memory_bytes = 0;
};

}  // namespace mpitrace
