// What qaas tells a cluster's tools, and what it makes of their answers.
#include "agent/connection/slurm_job.h"
#include "agent/run/mpi_launcher.h"
#include "tests/support/testing.h"

namespace qaas {
namespace {

Environment GivenToLauncher(const Environment& own) {
  pb::Run run;
  run.set_ranks(2);
  run.set_launcher("site-mpirun");
  return ChooseLauncher(run, {}, {}, {.names = {"a", "a"}}, own).environment;
}

TEST(Launchers, OfMvapichAndOpenMpi5BindNothingUnlessTheUserSaysSo) {
  const Environment given = GivenToLauncher({});
  EXPECT_EQ(Lookup(given, "MV2_ENABLE_AFFINITY"), "0");
  EXPECT_EQ(Lookup(given, "MVP_ENABLE_AFFINITY"), "0");
  EXPECT_EQ(Lookup(given, "PRTE_MCA_hwloc_default_binding_policy"), "none");
  EXPECT_EQ(Lookup(given, "PRTE_MCA_rmaps_default_mapping_policy"), "slot:oversubscribe");
  EXPECT_EQ(Lookup(GivenToLauncher({{"MVP_ENABLE_AFFINITY", "1"}}), "MVP_ENABLE_AFFINITY"), "1");
}

// The array's last element has the id of the whole, so squeue lists the others with it.
TEST(SlurmJob, FindsItselfAmongTheElementsOfAnArray) {
  const TemporaryFolder bin;
  Put(bin.path() / "squeue", R"sh(#!/bin/sh
case "$*" in *"|%A|"*) first=41 last=40 ;; *) first=40_0 last=40_1 ;; esac
echo "qaas|sweep|$first|COMPLETED|None|0:00|10:00|(null)"
echo "qaas|sweep|$last|RUNNING|None|50:00|1:00:00|(null)"
)sh");
  const ScopedVariable path("PATH", bin.path());
  const pb::AgentJob offer = SlurmJob({.id = "40"}, /*must_know_end=*/true).Offer();
  EXPECT_EQ(offer.limit_seconds(), 3600);
  EXPECT_GT(offer.seconds_left(), 2900);
}

}  // namespace
}  // namespace qaas
