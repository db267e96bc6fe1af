#pragma once

#include <atomic>
#include <map>
#include <mutex>

#include "common/base/brick_counts.h"
#include "worker/kernel/brick.h"
#include "worker/kernel/paging/brick_plan.h"

namespace mpitrace {

// The built bricks of one packed file, within a budget. A rank's threads share it. Each rank has a
// cache of its own, so a rank that is lost holds nothing that another needs.
//
// All of it is one record table, which holds the BVH's nodes too, so the traversals see one tree:
//
//   | tags | the BVH over the bricks | appearance | threads' hits | brick | brick |    | brick |
//          ^ field 0                                              ^---------- the ring ---------^
//
// A brick is its nodes and then its spheres. New bricks go round the ring, and evict those in their
// way, unless a thread has pinned them. Space is counted in units of one node's size.
class BrickCache {
 public:
  // A thread may keep this many spheres outside the bricks.
  static constexpr std::uint32_t kHitFields = 2048;

  // What a thread needs to load a brick.
  struct Scratch {
    RowValues rows;
    BrickPlan plan;
  };

  // Up to `users` BrickPins may use the cache at once. Throws InputError.
  BrickCache(const Brick& file, int node_width, int users, std::uint64_t budget_bytes);

  // These return the least budget that will do, and one with which no brick is ever evicted.
  static std::uint64_t least_bytes(const Brick& file, int node_width, int users);
  static std::uint64_t most_bytes(const Brick& file, int node_width, int users);

  Vec4f* records() { return records_; }
  const Bvh& bvh() const { return bvh_; }

  // Pins the brick, which it loads if need be, and returns its root, or kNoRef if it shows nothing.
  // Without `may_wait`, it returns nothing where it would wait for another thread. A thread that
  // has pins must not wait, lest two wait for each other. Throws InputError.
  std::optional<Ref> pin(std::uint32_t brick, bool may_wait, Scratch& scratch);
  void unpin(std::uint32_t brick) { --states_[brick].pins; }

  // Returns the first of kHitFields fields, which are the caller's until it gives them back.
  std::uint32_t take_hit_fields();
  void give_back_hit_fields(std::uint32_t first);

  // Returns the counts since the last call.
  BrickCounts take_counts();

 private:
  struct Layout;
  static constexpr int kAbsent = -1;
  static constexpr int kLoading = -2;
  struct State {
    // This counts the pins of a brick that is in the ring, or else is kAbsent or kLoading.
    std::atomic<int> pins = kAbsent;
    Ref root = kNoRef;
  };
  struct Resident {
    std::uint32_t brick;
    std::uint32_t end;
  };

  // Returns nothing if it finds no room.
  std::optional<Ref> load(std::uint32_t brick, bool may_wait, Scratch& scratch);
  std::optional<std::uint32_t> allocate(std::uint32_t brick, std::uint32_t units);

  const SharedSpan<PackedBrick> bricks_;
  const PackedFile file_;
  const BrickReader reader_;
  const float scale_;
  const int node_width_;
  std::uint32_t appearance_ = 0;
  std::uint32_t ring_start_ = 0;
  std::uint32_t ring_end_ = 0;
  UninitializedVector<Vec4f> table_;
  Vec4f* records_ = nullptr;
  Bvh bvh_;
  std::vector<State> states_;

  // This guards the members below.
  std::mutex mutex_;
  // The key is a brick's first unit.
  std::map<std::uint32_t, Resident> residents_;
  std::uint32_t next_unit_ = 0;
  std::vector<std::uint32_t> free_hit_fields_;
  BrickCounts counts_;
};

}  // namespace mpitrace
