#include "common/image/prefix_code.h"

#include <algorithm>
#include <array>
#include <bit>
#include <numeric>

namespace mpitrace {
namespace {

// A positive float's bits are about its logarithm to base 2, with this many places after the point.
constexpr int kFractionBits = 23;

// A symbol's ideal length is the logarithm of the total less that of its count. This rounds those
// down from the least such `log_total` for which the codes fit, and gives away what room is left.
std::vector<int> code_lengths(std::span<const float> counts, int max_length) {
  const auto length_for = [max_length](float count, std::int32_t log_total) {
    return std::clamp((log_total - std::bit_cast<std::int32_t>(count)) >> kFractionBits, 1,
                      max_length);
  };
  // By Kraft's inequality, the codes fit if this is at most 2^max_length. The powers of two are
  // made as floats, since SSE2 cannot shift each lane by its own amount.
  const auto kraft_sum = [&](std::int32_t log_total) {
    std::int32_t sum = 0;
    for (const float count : counts) {
      const auto share =
          std::bit_cast<float>(std::bit_cast<std::int32_t>(1.0F) +
                               ((max_length - length_for(count, log_total)) << kFractionBits));
      sum += static_cast<std::int32_t>(share);
    }
    return sum;
  };
  const std::int32_t whole = 1 << max_length;
  std::int32_t log_total =
      std::bit_cast<std::int32_t>(std::ranges::max(counts)) + (16 << kFractionBits);
  for (std::int32_t step = 8 << kFractionBits; step >= 1 << (kFractionBits - 5); step /= 2)
    log_total -= kraft_sum(log_total - step) <= whole ? step : 0;

  std::vector<int> lengths(counts.size());
  std::ranges::transform(counts, lengths.begin(),
                         [&](float count) { return length_for(count, log_total); });
  for (std::int32_t room = whole - kraft_sum(log_total); room > 0;) {
    for (int& length : lengths) {
      if (whole >> length <= room) room -= whole >> length--;
    }
  }
  return lengths;
}

std::uint16_t reversed(unsigned bits) {
  bits = (bits & 0x00ffU) << 8U | (bits >> 8U & 0x00ffU);
  bits = (bits & 0x0f0fU) << 4U | (bits >> 4U & 0x0f0fU);
  bits = (bits & 0x3333U) << 2U | (bits >> 2U & 0x3333U);
  return static_cast<std::uint16_t>((bits & 0x5555U) << 1U | (bits >> 1U & 0x5555U));
}

}  // namespace

std::vector<Code> prefix_code(std::span<const std::uint32_t> counts, int max_length) {
  // A complete code needs two symbols, so the first two always get one.
  std::vector<std::size_t> symbols(counts.size());
  std::vector<float> used(counts.size());
  std::size_t size = 0;
  for (std::size_t symbol = 0; symbol < counts.size(); ++symbol) {
    symbols[size] = symbol;
    used[size] = static_cast<float>(std::max(counts[symbol], 1U));
    size += counts[symbol] > 0 || symbol < 2 ? 1 : 0;
  }
  const std::vector<int> lengths = code_lengths({used.data(), size}, max_length);

  // These are the next code of each length, with its first bit in bit 15.
  std::array<unsigned, 17> next{};
  for (const int length : lengths) next[length + 1] += 0x10000U >> length;
  std::partial_sum(next.begin(), next.end(), next.begin());
  std::vector<Code> codes(counts.size());
  for (std::size_t i = 0; i < size; ++i) {
    codes[symbols[i]] = {reversed(next[lengths[i]]), static_cast<std::uint16_t>(lengths[i])};
    next[lengths[i]] += 0x10000U >> lengths[i];
  }
  return codes;
}

}  // namespace mpitrace
