#include "common/formats/assets/mip_levels.h"

#include <vector>

#include "common/base/parallel_for.h"

namespace mpitrace {
namespace {

// The rows or columns of the finer level that one of the coarser covers, and their shares.
struct BoxTaps {
  std::size_t first;
  std::size_t count;
  std::array<float, 3> weights;
};

BoxTaps box_taps(std::size_t index, std::size_t fine_side) {
  if (fine_side == 1) return {0, 1, {1}};
  if (fine_side % 2 == 0) return {2 * index, 2, {0.5F, 0.5F}};
  const auto share = [&](std::size_t part) {
    return static_cast<float>(part) / static_cast<float>(fine_side);
  };
  const std::size_t side = fine_side / 2;
  return {2 * index, 3, {share(side - index), share(side), share(index + 1)}};
}

}  // namespace

DecodedImage next_mip_level(const DecodedImage& image, bool alpha_is_coverage, int threads) {
  constexpr std::size_t kRowsATask = 32;
  DecodedImage half{halved_side(image.width), halved_side(image.height), {}};
  half.texels.resize(half.width * half.height);
  parallel_for(threads, half.height, kRowsATask, [&](std::size_t y) {
    const BoxTaps rows = box_taps(y, image.height);
    for (std::size_t x = 0; x < half.width; ++x) {
      const BoxTaps columns = box_taps(x, image.width);
      std::array<float, 4> sums{};
      float coverage = 0;
      for (std::size_t row = 0; row < rows.count; ++row) {
        for (std::size_t column = 0; column < columns.count; ++column) {
          const Texel& texel = image.at(columns.first + column, rows.first + row);
          const float weight = rows.weights[row] * columns.weights[column];
          const float alpha = from_texel_value(texel[3]);
          // A wholly clear area keeps its mean colour.
          const float covered = alpha_is_coverage ? weight * std::max(alpha, 1e-4F) : weight;
          for (std::size_t i = 0; i < 3; ++i) sums[i] += from_texel_value(texel[i]) * covered;
          sums[3] += alpha * weight;
          coverage += covered;
        }
      }
      for (std::size_t i = 0; i < 3; ++i) sums[i] /= coverage;
      std::ranges::transform(sums, half.at(x, y).begin(), to_texel_value);
    }
  });
  return half;
}

}  // namespace mpitrace
