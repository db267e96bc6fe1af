#pragma once

#include "common/formats/particles/packed_header.h"
#include "master/pack/packed_output.h"
#include "master/pack/row_store.h"
#include "master/pack/splitters.h"

namespace mpitrace {

// Sorts a frame's rows into bricks among the ranks. Each rank owns a run of buckets, whose place in
// the file follows from the buckets' sizes. If its rows do not fit into memory, they wait in that
// place, unsorted, until all have come. All the calls are collective.
class BucketSort {
 public:
  // `sizes` counts each bucket's rows over all ranks. `budget_bytes` is this rank's.
  BucketSort(const Lockstep& ranks, const Splitters& splitters,
             const std::vector<std::uint64_t>& sizes, std::size_t width, std::uint64_t budget_bytes,
             int threads);

  std::uint64_t bricks() const { return bricks_before_.back(); }
  std::uint64_t file_bytes(std::uint64_t table_offset) const {
    return offset_of(rows_before_.back(), table_offset);
  }

  // Empties the store, and takes in this rank's rows.
  void exchange(RowStore& store, PackedOutput& output, std::uint64_t table_offset);
  // Writes the bricks and their entries. Returns PackedHeader::table_checksum.
  std::uint64_t write(const Columns& columns, PackedOutput& output, std::uint64_t table_offset);

 private:
  std::uint64_t offset_of(std::uint64_t row, std::uint64_t table_offset) const {
    return table_offset + bricks() * entry_bytes(width_) + row * width_ * sizeof(Value);
  }
  std::uint64_t bytes_between(std::size_t first, std::size_t end) const {
    return (rows_before_[end] - rows_before_[first]) * width_ * sizeof(Value);
  }
  std::size_t own_first() const { return first_buckets_[ranks_.world.rank()]; }
  std::size_t own_end() const { return first_buckets_[ranks_.world.rank() + 1]; }

  RankParts group_by_bucket(std::vector<RowValues> chunks) const;
  void keep(const RankParts& incoming, PackedOutput& output, std::uint64_t table_offset);
  std::string sort_bucket(std::span<Value> values, const Columns& columns) const;

  const Lockstep& ranks_;
  const Splitters& splitters_;
  const std::size_t width_;
  const int threads_;
  // A rank sends, receives or sorts about this much at a time.
  const std::uint64_t batch_bytes_;
  // These three have an element for each bucket, or for each rank, and one for the end.
  std::vector<std::uint64_t> rows_before_{0};
  std::vector<std::uint64_t> bricks_before_{0};
  std::vector<std::size_t> first_buckets_;
  std::uint32_t capacity_ = 0;
  bool is_in_memory_ = false;
  RowValues own_rows_;
  // This is where each bucket's next row goes.
  std::vector<std::uint64_t> next_rows_;
};

}  // namespace mpitrace
