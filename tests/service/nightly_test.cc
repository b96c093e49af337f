#include <csignal>

#include "common/blobs/blob_store.h"
#include "tests/service/cluster.h"

namespace qaas {
namespace {

using SharedSeries = Cluster;

TEST_F(SharedSeries, EachUserHasTheirOwnAndTheyOutliveCampaignsAndARestart) {
  StartController();
  StartAgent("n1");
  const fs::path bob = AddUser("bob");
  WriteSleeper(
      "name: nightly\nvariants: [{name: v, add_flags: -DMS=20}]\nprofile: none\nmeasure: {rounds: "
      "1, margin: 20%}\n"
      "regression: {threshold: 20%}\n");
  const std::string first = Verdict({"--record"}).campaign().id();
  EXPECT_EQ(As(bob, {"history", "nightly"}).exit_code, 2);
  EXPECT_EQ(As(bob, {"forget", "nightly"}).exit_code, 2);
  EXPECT_EQ(As(bob, {"accept", first}).exit_code, 2);
  ASSERT_TRUE(Qaas({"delete", first}).ok());
  Stop("n1", SIGTERM);
  Stop("controller", SIGTERM);
  StartController();
  // It has no copy of the references.
  StartAgent("n2");

  const std::string id = Submit({"--set", "variants.0.add_flags=-DMS=80"});
  EXPECT_EQ(Qaas({"wait", id, "--out", In("out")}).exit_code, 1);
  EXPECT_THAT(ReadReport().regressions().at(0).changes(),
              testing::Contains("The flags gained -DMS=80, and lost -DMS=20."));
  EXPECT_THAT(Qaas({"list"}).out, HasSubstr("1 regression in 2 series"));

  ASSERT_TRUE(Qaas({"delete", id}).ok());
  EXPECT_THAT(BlobStore(home_ / "controller/blobs").List(), Not(IsEmpty()));
  ASSERT_TRUE(Qaas({"forget", "nightly"}).ok());
  EXPECT_TRUE(Eventually([&] { return BlobStore(home_ / "controller/blobs").List().empty(); }));
}

}  // namespace
}  // namespace qaas
