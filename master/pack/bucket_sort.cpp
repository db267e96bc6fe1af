#include "master/pack/bucket_sort.h"

#include <numeric>

#include "master/pack/kd_sort.h"

namespace mpitrace {
namespace {

constexpr std::uint64_t kLeastBatchBytes = std::uint64_t{256} << 10U;
constexpr std::uint64_t kMostBatchBytes = std::uint64_t{128} << 20U;

// Returns the `part`th of `parts` slices of each rank's rows.
RankParts slice_of(RankParts all, std::int64_t part, std::int64_t parts, std::int64_t width) {
  for (std::size_t rank = 0; rank < all.counts.size(); ++rank) {
    const std::int64_t rows = all.counts[rank] / width;
    all.firsts[rank] += rows * part / parts * width;
    all.counts[rank] = (rows * (part + 1) / parts - rows * part / parts) * width;
  }
  return all;
}

}  // namespace

BucketSort::BucketSort(const Lockstep& ranks, const Splitters& splitters,
                       const std::vector<std::uint64_t>& sizes, std::size_t width,
                       std::uint64_t budget_bytes, int threads)
    : ranks_(ranks),
      splitters_(splitters),
      width_(width),
      threads_(threads),
      batch_bytes_(std::clamp(budget_bytes / 16, kLeastBatchBytes, kMostBatchBytes)) {
  for (const std::uint64_t size : sizes) rows_before_.push_back(rows_before_.back() + size);
  const std::uint64_t rows = rows_before_.back();
  capacity_ = brick_capacity(rows);
  for (const std::uint64_t size : sizes)
    bricks_before_.push_back(bricks_before_.back() + bricks_for(size, capacity_));
  next_rows_ = rows_before_;

  // A bucket goes to the rank whose even share holds its middle.
  const int count = ranks.world.size();
  for (std::size_t bucket = 0; bucket < sizes.size(); ++bucket) {
    const std::uint64_t middle = rows_before_[bucket] + sizes[bucket] / 2;
    first_buckets_.resize(std::min<std::uint64_t>(middle * count / rows + 1, count), bucket);
  }
  first_buckets_.resize(count + 1, sizes.size());
  is_in_memory_ = bytes_between(own_first(), own_end()) <= budget_bytes / 3;

  ranks.run([&] {
    // A bucket is sorted in memory, beside a copy. Only particles that coincide can swell it.
    const std::uint64_t largest = std::ranges::max(sizes);
    constexpr std::uint64_t kUsualLimit = 1U << 21U;
    if (largest <= kUsualLimit ||
        (largest * width * sizeof(Value) <= budget_bytes / 4 && largest <= UINT32_MAX))
      return;
    throw InputError(fmt::format(
        "{} particles lie at about one point, which is too many to sort within --memory", largest));
  });
}

RankParts BucketSort::group_by_bucket(std::vector<RowValues> chunks) const {
  std::vector<std::vector<std::uint32_t>> buckets(chunks.size());
  parallel_for(threads_, chunks.size(), 1, [&](std::size_t i) {
    buckets[i] = splitters_.buckets_of({chunks[i], width_});
  });
  std::vector<std::size_t> next(splitters_.buckets() + 1);
  for (const std::vector<std::uint32_t>& of_chunk : buckets) {
    for (const std::uint32_t bucket : of_chunk) next[bucket] += width_;
  }
  std::exclusive_scan(next.begin(), next.end(), next.begin(), std::size_t{0});

  RankParts parts{std::make_shared<RowValues>(next.back()), {}, {}};
  for (int rank = 0; rank < ranks_.world.size(); ++rank) {
    parts.firsts.push_back(static_cast<int>(next[first_buckets_[rank]]));
    parts.counts.push_back(static_cast<int>(next[first_buckets_[rank + 1]]) - parts.firsts.back());
  }
  Value* const grouped = parts.words->data();
  for (std::size_t i = 0; i < chunks.size(); ++i) {
    const RowValues chunk = std::move(chunks[i]);
    const Value* from = chunk.data();
    for (const std::uint32_t bucket : buckets[i]) {
      Value* const to = grouped + std::exchange(next[bucket], next[bucket] + width_);
      for (std::size_t k = 0; k < width_; ++k) to[k] = *from++;
    }
  }
  return parts;
}

void BucketSort::keep(const RankParts& incoming, PackedOutput& output, std::uint64_t table_offset) {
  // Each rank's rows come in the order of their buckets.
  std::map<std::uint32_t, std::vector<RowSpan>> runs;
  for (int rank = 0; rank < ranks_.world.size(); ++rank) {
    for (RowSpan rest{incoming.of_rank(rank), width_}; rest.size() > 0;) {
      const std::uint32_t bucket = splitters_.bucket_of(rest[0]);
      std::size_t size = 1;
      for (std::size_t step = std::bit_floor(rest.size()); step > 0; step /= 2) {
        if (size + step <= rest.size() && splitters_.bucket_of(rest[size + step - 1]) == bucket)
          size += step;
      }
      runs[bucket].push_back(rest.part(0, size));
      rest = rest.part(size, SIZE_MAX);
    }
  }
  std::string joined_runs;
  for (const auto& [bucket, of_bucket] : runs) {
    const std::uint64_t first_row = next_rows_[bucket];
    joined_runs.clear();
    for (const RowSpan& run : of_bucket) {
      const std::uint64_t row = std::exchange(next_rows_[bucket], next_rows_[bucket] + run.size());
      if (is_in_memory_) {
        std::ranges::copy(run.values, &own_rows_[(row - rows_before_[own_first()]) * width_]);
      } else {
        joined_runs += bytes_in(run.values);
      }
    }
    if (!is_in_memory_) output.write(offset_of(first_row, table_offset), joined_runs);
  }
}

void BucketSort::exchange(RowStore& store, PackedOutput& output, std::uint64_t table_offset) {
  const World& world = ranks_.world;
  for (bool has_more = true; has_more;) {
    RankParts outgoing;
    ranks_.run([&] {
      if (is_in_memory_) own_rows_.resize(bytes_between(own_first(), own_end()) / sizeof(Value));
      outgoing = group_by_bucket(store.pop(batch_bytes_));
    });
    // All ranks may have rows for one, which then gets them in several slices. Budgets may differ
    // from node to node, so each rank says how much it takes.
    std::vector<std::uint64_t> totals(outgoing.counts.begin(), outgoing.counts.end());
    totals.resize(2 * totals.size());
    totals[world.size() + world.rank()] = 2 * batch_bytes_ / sizeof(Value);
    totals.push_back(store.empty() ? 0 : 1);
    totals = all_sum(world, std::move(totals));
    has_more = totals.back() > 0;
    std::uint64_t slices = 1;
    for (int rank = 0; rank < world.size(); ++rank)
      slices = std::max(slices, totals[rank] / totals[world.size() + rank] + 1);
    for (std::uint64_t slice = 0; slice < slices; ++slice) {
      const RankParts incoming = all_to_all(world, slice_of(outgoing, slice, slices, width_));
      ranks_.run([&] { keep(incoming, output, table_offset); });
    }
  }
}

// Returns the bucket's entries in the table.
std::string BucketSort::sort_bucket(std::span<Value> values, const Columns& columns) const {
  throw_if_stopped();
  std::string entries;
  RowSpan rest{values, width_};
  for (const std::uint32_t size : sort_into_bricks(values, width_, capacity_)) {
    const RowSpan rows = rest.part(0, size);
    BrickEntry entry{{0, hash_of(bytes_in(rows.values)), size}, {}};
    for (std::size_t i = 0; i < width_; ++i)
      entry.ranges.push_back(range_of(rows, reader_of(columns, i)));
    entries += encode_entry(entry);
    rest = rest.part(size, SIZE_MAX);
  }
  return entries;
}

std::uint64_t BucketSort::write(const Columns& columns, PackedOutput& output,
                                std::uint64_t table_offset) {
  const std::size_t entry_size = entry_bytes(width_);
  std::uint64_t checksum = 0;
  const auto write_buckets = [&](std::size_t first, std::size_t end) {
    const std::uint64_t offset = offset_of(rows_before_[first], table_offset);
    const std::size_t count = bytes_between(first, end) / sizeof(Value);
    RowValues loaded(is_in_memory_ ? 0 : count);
    if (!is_in_memory_) output.read(offset, space_in(loaded));
    const std::span<Value> values =
        is_in_memory_
            ? std::span(own_rows_).subspan(bytes_between(own_first(), first) / sizeof(Value), count)
            : loaded;
    std::vector<std::string> entries(end - first);
    parallel_for(threads_, entries.size(), 1, [&](std::size_t i) {
      entries[i] =
          sort_bucket(values.subspan(bytes_between(first, first + i) / sizeof(Value),
                                     bytes_between(first + i, first + i + 1) / sizeof(Value)),
                      columns);
    });
    output.write(offset, bytes_in(values));

    std::string table;
    for (const std::string& each : entries) table += each;
    for (std::size_t i = 0; i * entry_size < table.size(); ++i)
      checksum += entry_checksum({&table[i * entry_size], entry_size}, bricks_before_[first] + i);
    output.write(table_offset + bricks_before_[first] * entry_size, table);
  };
  ranks_.run([&] {
    for (std::size_t first = own_first(), end = first; first < own_end(); first = end) {
      while (end < own_end() && bytes_between(first, end) < batch_bytes_) ++end;
      write_buckets(first, end);
    }
  });
  return all_sum(ranks_.world, {checksum})[0];
}

}  // namespace mpitrace
