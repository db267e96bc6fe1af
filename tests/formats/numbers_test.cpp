#include "common/formats/text/numbers.h"

#include <fmt/format.h>
#include <gtest/gtest.h>

#include "tests/support/random.h"

namespace mpitrace {
namespace {

TEST(Numbers, RoundAsTheCLibraryDoes) {
  Random random(1);
  for (int i = 0; i < 20000; ++i) {
    const double size = std::pow(10, random.integer(-6, 18));
    const std::string text =
        fmt::format("{:.{}f}", random.between(-size, size), random.integer(0, 18));
    EXPECT_EQ(to_number(text), std::strtod(text.c_str(), nullptr)) << text;
  }
}

}  // namespace
}  // namespace mpitrace
