// From runs with printed metrics to the report's figures.
#include <deque>

#include "aggregator/compare/variant_reports.h"
#include "aggregator/scaling/point_speedup.h"
#include "tests/support/testing.h"

namespace qaas {
namespace {

class PrintedMetrics : public testing::Test {
 protected:
  const pb::RunResult* Printing(const std::vector<double>& values, double resolution = 0) {
    pb::RunResult& run = runs_.emplace_back();
    run.set_seconds(1);
    for (const double value : values) {
      pb::MetricValue& metric = *run.add_metrics();
      metric.set_value(value);
      metric.set_resolution(resolution);
    }
    return &run;
  }

  pb::Campaign campaign_;
  std::deque<pb::RunResult> runs_;
};

TEST_F(PrintedMetrics, EachIsCorrectedForTheNodesThatAVariantRanOn) {
  for (const char* name : {"time", "energy", "errors"}) campaign_.add_metrics()->set_name(name);
  const std::string fast = "fast";
  const std::string slow = "slow";
  pb::Variant baseline;
  pb::Variant unlucky;
  unlucky.set_name("unlucky");
  const CampaignRecord record{
      .variants = {{.variant = &baseline,
                    .status = pb::VariantReport::OK,
                    .runs = {{.result = Printing({1, 10, 0}), .node = &fast, .round = 1},
                             {.result = Printing({3, 90, 0}), .node = &slow, .round = 2}}},
                   {.variant = &unlucky,
                    .status = pb::VariantReport::OK,
                    .runs = {{.result = Printing({3, 90, 7}), .node = &slow, .round = 2}}}}};
  const pb::VariantReport row = RankedVariants(campaign_, record, "unlucky").at(0);
  EXPECT_DOUBLE_EQ(row.metrics().at("time"), 2);
  EXPECT_DOUBLE_EQ(row.metrics().at("energy"), 50);
  // The baseline's 0 says nothing of the nodes.
  EXPECT_EQ(row.metrics().at("errors"), 7);
}

TEST_F(PrintedMetrics, AStudysIntervalCoversAllThatCoarseDigitsMayHide) {
  campaign_.add_metrics()->set_name("time");
  campaign_.mutable_measure()->set_margin(0.01);
  PointRecord reference;
  PointRecord point;
  for (std::uint32_t round = 1; round <= 8; ++round) {
    reference.runs.push_back({.result = Printing({4}, 1), .round = round});
    point.runs.push_back({.result = Printing({2}, 1), .round = round});
  }
  const pb::Estimate speedup = PairedRatio(campaign_, point, reference).value().estimate;
  EXPECT_DOUBLE_EQ(speedup.value(), 2);
  EXPECT_LE(speedup.low(), 3.5 / 2.5);
  EXPECT_GE(speedup.high(), 4.5 / 1.5);
  const pb::Estimate itself = PairedRatio(campaign_, reference, reference).value().estimate;
  EXPECT_EQ(itself.low(), 1);
  EXPECT_EQ(itself.high(), 1);
}

}  // namespace
}  // namespace qaas
