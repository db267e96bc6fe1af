#pragma once

#include "common/base/parallel_sum.h"
#include "common/scene/particles/rows.h"
#include "master/output/disk_file.h"
#include "master/pack/lockstep.h"

namespace mpitrace {

// The rows that one rank has read, as a stack of chunks. Those beyond a budget go to a file without
// a name. Failures throw FileError.
class RowStore {
 public:
  // The file lies in the folder of `beside`.
  RowStore(std::size_t width, std::uint64_t budget_bytes, std::filesystem::path beside)
      : width_(width), bytes_left_(budget_bytes), beside_(std::move(beside)) {}

  void push(RowValues chunk);
  // Removes chunks until they have at least `bytes`, or none is left. The file shrinks with them.
  std::vector<RowValues> pop(std::uint64_t bytes);
  bool empty() const { return held_.empty() && spilled_.empty(); }
  std::uint64_t rows() const { return rows_; }

  // Calls visit(sum, rows) for all the rows, as parallel_sum() does.
  template <class Sum>
  Sum sum(const Sum& start, int threads, const auto& visit) const {
    return parallel_sum(threads, held_.size() + spilled_.size(), start,
                        [&](Sum& own, std::size_t i) {
                          throw_if_stopped();
                          if (i < held_.size()) return visit(own, RowSpan{held_[i], width_});
                          visit(own, RowSpan{load(i - held_.size()), width_});
                        });
  }

 private:
  RowValues load(std::size_t spilled) const;

  std::size_t width_;
  std::uint64_t bytes_left_;
  std::filesystem::path beside_;
  std::uint64_t rows_ = 0;
  std::vector<RowValues> held_;
  std::optional<DiskFile> file_;
  // These are the offsets at which the file's chunks end.
  std::vector<std::uint64_t> spilled_;
};

inline std::string_view bytes_in(std::span<const Value> values) {
  return {reinterpret_cast<const char*>(values.data()), values.size_bytes()};
}

inline std::span<char> space_in(std::span<Value> values) {
  return {reinterpret_cast<char*>(values.data()), values.size_bytes()};
}

}  // namespace mpitrace
