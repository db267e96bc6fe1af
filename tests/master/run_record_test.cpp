#include "master/report/run_record.h"

#include <gtest/gtest.h>

namespace mpitrace {
namespace {

TEST(RunRecord, EfficienciesFollowThePopDefinitions) {
  RunRecord run;
  run.phases.trace_s = 10;
  run.ranks.resize(3);
  run.ranks[1].config.threads = run.ranks[2].config.threads = 1;
  run.ranks[1].stats = {0, {}, 7, 1};
  run.ranks[2].stats = {0, {}, 4, 0};
  EXPECT_DOUBLE_EQ(run.efficiency().load_balance, 6.0 / 8);
  EXPECT_DOUBLE_EQ(run.efficiency().communication, 8.0 / 10);
  EXPECT_DOUBLE_EQ(run.efficiency().parallel(), 6.0 / 10);
  EXPECT_STREQ(run.limiting_phase().name, "trace");
  run.phases.parse_s = 11;
  EXPECT_STREQ(run.limiting_phase().name, "parse");
}

}  // namespace
}  // namespace mpitrace
