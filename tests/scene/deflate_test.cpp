#include "common/image/deflate.h"

#include <gtest/gtest.h>

#include "tests/support/random.h"

namespace mpitrace {
namespace {

// zlib does the inflating. Room for one more byte shows that nothing follows the data.
void expect_round_trip(const std::string& data, MatchDistances distances) {
  EXPECT_EQ(inflate_up_to(data.size() + 1, deflate_rows(data, distances, DeflateForm::kZlib),
                          DeflateForm::kZlib),
            data);
  const std::string blocks = deflate_rows(data, distances, DeflateForm::kUnfinishedBlocks);
  EXPECT_EQ(inflate_up_to(2 * data.size() + 1, blocks + blocks, DeflateForm::kUnfinishedBlocks),
            data + data);
}

TEST(Deflate, GivesZlibBackNoiseAndRepeatsOfAnyLengthAndDistance) {
  Random random(1);
  for (int trial = 0; trial < 400; ++trial) {
    const auto far = static_cast<std::size_t>(trial % 50 == 0 ? 32768 + trial % 100 / 50
                                                              : random.integer(1, 2 << trial % 14));
    const MatchDistances distances{1, static_cast<std::size_t>(random.integer(1, 9)), far};
    std::string data;
    while (data.size() < far * (trial % 3) + trial % 20) {
      const std::size_t distance = distances[random.integer(0, 2)];
      const bool repeats = distance <= data.size() && random.integer(0, 1) == 1;
      for (int left = random.integer(1, 1 << trial % 10); left > 0; --left)
        data += repeats ? data[data.size() - distance]
                        : static_cast<char>(random.integer(0, trial % 256));
    }
    expect_round_trip(data, distances);
  }
}

// Fibonacci's numbers, as counts, would make Huffman's code longer than the format allows.
TEST(Deflate, LimitsTheCodesOfRareBytes) {
  std::string data;
  for (int byte = 0, count = 1, next = 1; byte < 26;
       ++byte, count = std::exchange(next, count + next))
    data.append(count, static_cast<char>(byte));
  std::shuffle(data.begin(), data.end(), std::mt19937(2));
  expect_round_trip(data, {1, 2, 3});
  // The entropy of such counts is 2.51 bits a byte, and Huffman's code takes 2.62.
  EXPECT_LT(8 * deflate_rows(data, {1, 2, 3}, DeflateForm::kZlib).size(), data.size() * 28 / 10);
}

TEST(Deflate, NearlyRemovesARowThatRepeatsTheLast) {
  Random random(3);
  std::string row(3000, '\0');
  for (char& byte : row) byte = static_cast<char>(random.integer(0, 255));
  EXPECT_LT(deflate_rows(row + row + row, {1, 3, row.size()}, DeflateForm::kZlib).size(), 3300U);
}

}  // namespace
}  // namespace mpitrace
