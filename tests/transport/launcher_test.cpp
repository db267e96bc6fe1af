#include "common/mpi/launcher.h"

#include <gtest/gtest.h>
#include <unistd.h>

#include <map>
#include <string>

namespace mpitrace {
namespace {

Launcher launcher_of(const std::map<std::string, std::string>& variables) {
  return find_launcher([&](const char* name) {
    const auto found = variables.find(name);
    return found == variables.end() ? nullptr : found->second.c_str();
  });
}

TEST(Launcher, APlainCommandAndSrunsOnlyTaskRunAlone) {
  EXPECT_EQ(launcher_of({}), Launcher::kNone);
  EXPECT_EQ(launcher_of({{"SLURM_JOB_ID", "7"}, {"SLURM_NTASKS", "64"}}), Launcher::kNone);
  for (const char* pmi : {"PMIX_RANK", "PMI_RANK", "SLURM_STEP_ID"})
    EXPECT_EQ(launcher_of({{"SLURM_STEP_NUM_TASKS", "1"}, {pmi, "0"}}), Launcher::kNone);
}

TEST(Launcher, MpirunCountsInsideAnyStepOfSlurms) {
  for (const char* tasks : {"1", "4"}) {
    for (const char* mark : {"OMPI_COMM_WORLD_SIZE", "MPI_LOCALNRANKS", "MPITRACE_LAUNCHED"})
      EXPECT_EQ(launcher_of({{"SLURM_STEP_NUM_TASKS", tasks}, {mark, "2"}}), Launcher::kMpi);
  }
  EXPECT_EQ(launcher_of({{"PMIX_RANK", "3"}}), Launcher::kMpi);
}

TEST(Launcher, SrunsTasksAreRanksEvenWithATerminal) {
  EXPECT_EQ(launcher_of({{"SLURM_STEP_NUM_TASKS", "4"}, {"PMI_RANK", "0"}}),
            Launcher::kSrunWithoutPmix);
  EXPECT_EQ(launcher_of({{"SLURM_STEP_NUM_TASKS", "4"},
                         {"PMIX_RANK", "0"},
                         {"SLURM_PTY_PORT", "4000"},
                         {"SLURM_TASK_PID", std::to_string(getpid())}}),
            Launcher::kSrunWithPmix);
}

TEST(Launcher, KnowsWhichLibrariesMishandleSerializedThreads) {
  for (const char* text : {"Open MPI v3.1.6", "Open MPI v4.1.4, package: Debian",
                           "Open MPI v4.1.7a1", "Open MPI v5.0.3"}) {
    EXPECT_TRUE(mishandles_serialized_threads(text)) << text;
  }
  for (const char* text : {"Open MPI v4.1.7, package", "Open MPI v5.0.4", "Open MPI v5.0.11",
                           "MPICH Version:\t4.0.2"}) {
    EXPECT_FALSE(mishandles_serialized_threads(text)) << text;
  }
}

}  // namespace
}  // namespace mpitrace
