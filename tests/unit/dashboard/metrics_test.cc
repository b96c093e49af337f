#include "controller/dashboard/metrics.h"

#include <gmock/gmock.h>
#include <google/protobuf/text_format.h>

#include "common/text.h"

namespace qaas {
namespace {

using testing::IsSupersetOf;

Strings LinesFor(const std::string& overview_text) {
  pb::Overview overview;
  EXPECT_TRUE(google::protobuf::TextFormat::ParseFromString(overview_text, &overview));
  return Split(PrometheusText(overview), '\n');
}

TEST(PrometheusMetrics, SumTheQueueByOwnerAndState) {
  EXPECT_THAT(LinesFor(R"(queue {
      campaigns {owner: "alice" state: RUNNING queued_tasks: 5 running_tasks: 2}
      campaigns {owner: "bob" state: QUEUED queued_tasks: 1}
      campaigns {owner: "alice" state: RUNNING queued_tasks: 3 running_tasks: 4}
      campaigns {owner: "alice" state: QUEUED queued_tasks: 1}})"),
              IsSupersetOf({R"(qaas_campaigns{owner="alice",state="running"} 2)",
                            R"(qaas_campaigns{owner="alice",state="queued"} 1)",
                            R"(qaas_campaigns{owner="bob",state="running"} 0)",
                            R"(qaas_campaigns{owner="bob",state="queued"} 1)",
                            R"(qaas_tasks{owner="alice",state="running"} 6)",
                            R"(qaas_tasks{owner="alice",state="queued"} 9)"}));
}

TEST(PrometheusMetrics, CountNodesAndCpusInEveryState) {
  EXPECT_THAT(LinesFor(R"(nodes {
      nodes {state: BUSY cpu_count: 8 tasks {cpu_count: 2} tasks {cpu_count: 3}}
      nodes {state: BUSY cpu_count: 16 tasks {cpu_count: 16}}
      nodes {state: OFFLINE cpu_count: 4}})"),
              IsSupersetOf({R"(qaas_nodes{state="busy"} 2)", R"(qaas_nodes{state="offline"} 1)",
                            R"(qaas_nodes{state="idle"} 0)", R"(qaas_cpus{state="busy"} 24)",
                            R"(qaas_cpus{state="offline"} 4)", "qaas_leased_cpus 21"}));
  const Strings lines = LinesFor("");
  EXPECT_THAT(
      lines,
      testing::Contains(testing::StartsWith("qaas_nodes{")).Times(pb::NodeStatus::State_MAX));
}

TEST(PrometheusMetrics, GiveEachCounterExactly) {
  EXPECT_THAT(
      LinesFor(R"(counters {results_stored: 1 results_discarded: 2 tasks_started: 3 tasks_lost: 4
                  requests_refused: 5 commits: 6 failed_commits: 7 blob_bytes: 8 store_bytes: 9
                  free_disk_bytes: 9007199254740993})"),
      IsSupersetOf({"qaas_results_stored_total 1", "qaas_results_discarded_total 2",
                    "qaas_tasks_started_total 3", "qaas_tasks_lost_total 4",
                    "qaas_requests_refused_total 5", "qaas_commits_total 6",
                    "qaas_failed_commits_total 7", "qaas_blob_bytes 8", "qaas_store_bytes 9",
                    "qaas_free_disk_bytes 9007199254740993", "# TYPE qaas_commits_total counter",
                    "# TYPE qaas_blob_bytes gauge"}));
}

TEST(PrometheusMetrics, FlagTrouble) {
  EXPECT_TRUE(Contains(LinesFor(""), "qaas_trouble 0"));
  EXPECT_TRUE(Contains(LinesFor("trouble: 'the disk is full'"), "qaas_trouble 1"));
}

TEST(PrometheusMetrics, EscapeLabels) {
  EXPECT_TRUE(Contains(LinesFor(R"(version: 'a"} 7\nb\\')"),
                       R"(qaas_build_info{version="a\"} 7\nb\\"} 1)"));
}

TEST(PrometheusMetrics, AreTheSameForEveryCaller) {
  EXPECT_EQ(LinesFor("user: 'admin' admin: true past {owner: 'bob' state: FINISHED}"),
            LinesFor("user: 'alice'"));
}

}  // namespace
}  // namespace qaas
