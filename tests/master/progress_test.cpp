#include "master/report/progress.h"

#include <gmock/gmock.h>

namespace mpitrace {
namespace {

TEST(Progress, ATerminalGetsABarWithTheTimeLeft) {
  Progress progress(ProgressStyle::kAuto, 80);
  progress.update(0, 7);
  const std::string bar = progress.update(0.25, 37);
  EXPECT_THAT(bar, testing::StartsWith("\r[##########."));
  EXPECT_THAT(bar, testing::HasSubstr("1:30 left"));
  EXPECT_LE(bar.size(), 80U);
}

TEST(Progress, ALogGetsAFewCompleteLines) {
  Progress progress(ProgressStyle::kAuto, 0);
  std::string log;
  for (int step = 1; step <= 1000; ++step) log += progress.update(step / 1000.0, step / 10.0);
  EXPECT_THAT(std::ranges::count(log, '\n'), testing::AllOf(testing::Ge(9), testing::Le(11)));
  EXPECT_EQ(std::ranges::count(log, '\r'), 0);
}

}  // namespace
}  // namespace mpitrace
