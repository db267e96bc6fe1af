#pragma once

#include <deque>
#include <optional>
#include <vector>

#include "common/protocol/messages.h"
#include "common/scene/scene.h"

namespace mpitrace {

struct Renderers {
  int rank = 0;
  int threads = 1;
};

struct Deal {
  int rank = 0;
  Block block;
};

// Hands out a picture's scanlines on demand, from the top. Each rank is kept a block ahead, and
// ranks are served in the order in which they fell short. It knows no MPI and no clock.
class Schedule {
 public:
  // `block_rows` of 0 lets blocks start large and shrink toward the end.
  // `alignment` is that of the strips.
  Schedule(Resolution size, int block_rows, int alignment, const std::vector<Renderers>& ranks);

  // Empty while every rank has enough, and when all rows are out.
  std::optional<Deal> deal();

  void finished(int rank, Rows rows);

  int rows_finished() const { return rows_finished_; }
  bool is_done() const { return rows_finished_ == height_; }

 private:
  int height_;
  int alignment_;
  int rank_count_;
  // Blocks are multiples of the least, but for the last.
  int least_rows_;
  int most_rows_;
  // A rank stands here once for each block that it could take.
  std::deque<int> wanting_;
  int rows_dealt_ = 0;
  int rows_finished_ = 0;
};

}  // namespace mpitrace
