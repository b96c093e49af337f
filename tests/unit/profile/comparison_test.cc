#include <deque>

#include "aggregator/profile/profile_report.h"
#include "common/text.h"
#include "tests/support/testing.h"

namespace qaas {
namespace {

// "name@file@line", with those of headers before it and a space between. A last "^" says that it
// was inlined.
using Times = std::map<std::string, double>;

class Comparing : public testing::Test {
 protected:
  // The first is the baseline. Timed runs take `seconds`.
  pb::VariantReport& Add(const std::string& name, double seconds, const Times& times) {
    pb::ProfileResult& result = results_.emplace_back();
    result.mutable_profile()->set_variant(name);
    result.mutable_profile()->add_functions();
    for (const auto& [stack, own_seconds] : times) {
      pb::SourceTimes::Chain& chain = *result.mutable_source_times()->add_chains();
      chain.set_seconds(own_seconds);
      chain.set_samples(own_seconds * samples_a_second_);
      result.set_run_seconds(result.run_seconds() + own_seconds);
      for (const std::string& frame : Split(stack, ' ')) {
        chain.set_inlined(frame == "^");
        if (chain.inlined()) break;
        const Strings parts = Split(frame, '@');
        chain.add_frames(result.source_times().functions_size());
        pb::SourceFunction& source =
            *result.mutable_source_times()->add_functions()->mutable_source();
        source.set_name(parts[0]);
        if (parts.size() > 1) source.set_file(parts[1]);
        if (parts.size() > 2) source.set_line(std::stoi(parts[2]));
      }
    }
    pb::VariantReport& variant = *report_.add_variants();
    variant.set_name(name);
    variant.set_seconds(seconds);
    variant.mutable_speedup()->set_value(report_.variants(0).seconds() / seconds);
    return variant;
  }

  // The first explanation.
  std::string Explained() {
    report_.mutable_campaign()->set_baseline(report_.variants(0).name());
    report_.mutable_campaign()->set_margin(0.01);
    report_.mutable_campaign()->set_noise(0.01);
    std::vector<const pb::ProfileResult*> results;
    results.reserve(results_.size());
    for (const pb::ProfileResult& result : results_) results.push_back(&result);
    AddProfiles(results, report_);
    return report_.explanations().empty() ? "" : Join(report_.explanations(0).sentences(), " ");
  }

  // "name before after".
  Strings Rows() {
    Explained();
    Strings rows;
    for (const pb::ComparisonRow& row : report_.comparison()) {
      rows.push_back(row.function() + " " + FormatDuration(row.seconds().at("orig")) + " " +
                     FormatDuration(row.seconds().at("new")));
    }
    return rows;
  }

  double samples_a_second_ = 1000;
  std::deque<pb::ProfileResult> results_;
  pb::Report report_;
};

TEST_F(Comparing, RowsAddUpToATimedRunThoughTheProfileOutlastsItsRanks) {
  Add("orig", 10, {{"relax", 10}});
  results_.back().set_run_seconds(8);
  results_.back().mutable_profile()->mutable_metrics()->set_total_seconds(10);
  Add("new", 6, {{"relax", 6}});
  EXPECT_THAT(Rows(), ElementsAre("relax 10 s 6 s"));
}

TEST_F(Comparing, TheFunctionsThatGainAndLoseAreNamed) {
  Add("orig", 10, {{"relax", 7}, {"sum", 2}, {"print", 1}});
  Add("new", 6, {{"relax", 3}, {"sum", 1}, {"print", 2}});
  EXPECT_EQ(Explained(),
            "new saves about 4 s of orig's 10 s: 4 s in `relax` and 1 s in `sum`. It loses 1 s in "
            "`print`.");
  EXPECT_FALSE(report_.explanations(0).runs_other_code());
}

TEST_F(Comparing, AVariantThatMissesTheFastKernelRunsOtherCode) {
  Add("orig", 10, {{"gemm", 6.4}, {"[OpenMP runtime]", 3.6}});
  Add("new", 15, {{"vec_dot", 11.7}, {"[OpenMP runtime]", 3.3}});
  EXPECT_THAT(
      Explained(),
      AllOf(HasSubstr("new adds about 5 s to orig's 10 s: 11.7 s in `vec_dot`."),
            HasSubstr("new runs other code: 78% of its time goes to `vec_dot`, where orig "
                      "spends none; and it spends none in `gemm`, where orig spends 64%.")));
  EXPECT_THAT(report_.explanations(0).functions(), ElementsAre("vec_dot", "gemm"));
}

TEST_F(Comparing, InliningWithoutDebugInformationIsNotOtherCode) {
  Add("orig", 10, {{"main", 1}, {"kernel", 9}});
  Add("new", 8, {{"main", 8}});
  results_.back().mutable_profile()->add_compile_options()->set_share(1);
  EXPECT_THAT(Explained(), AllOf(Not(HasSubstr("other code")), HasSubstr("counts for its caller")));
}

TEST_F(Comparing, AccessorsThatInliningLeavesNoTraceOfAreNotOtherCode) {
  Add("orig", 10, {{"sum@a.c", 6}, {"size@/h", 4}});
  Add("new", 2, {{"sum@a.c", 2}});
  EXPECT_THAT(Explained(), AllOf(HasSubstr("4 s in `size`"), Not(HasSubstr("other code"))));
}

TEST_F(Comparing, AfterADelayedStartOnlySharesAreCompared) {
  Add("orig", 10, {{"a", 4}, {"b", 1}});
  Add("new", 7, {{"a", 1}, {"b", 1}});
  for (pb::ProfileResult& result : results_) {
    result.mutable_profile()->mutable_sampling()->set_start_seconds(5);
    result.set_run_seconds(result.run_seconds() + 5);
  }
  EXPECT_THAT(Explained(), AllOf(HasSubstr("new saves about 3 s of orig's 10 s."),
                                 HasSubstr("`a` goes from 80% to 50%"), Not(HasSubstr(" s in "))));
}

TEST_F(Comparing, NoFunctionIsNamedWhereOneBuildIsStripped) {
  Add("orig", 10, {{"a", 6}, {"b", 4}});
  Add("new", 7, {{"[unnamed]", 7}});
  EXPECT_THAT(Explained(), AllOf(HasSubstr(": 3 s in stripped code"), Not(HasSubstr("`"))));
}

TEST_F(Comparing, ASlowProfiledRunIsScaledToTheTimedOnes) {
  Add("orig", 2, {{"a", 3}, {"b", 1}});
  Add("new", 1, {{"a", 0.5}, {"b", 0.5}});
  EXPECT_THAT(Rows(), ElementsAre("a 1.5 s 500 ms", "b 500 ms 500 ms"));
  EXPECT_THAT(*report_.explanations(0).sentences().rbegin(), HasSubstr("run of orig took 4 s"));
  EXPECT_THAT(report_.profiles(0).notes(), ElementsAre(HasSubstr("may not be typical")));
}

TEST_F(Comparing, NoDifferenceIsExplainedThatTheVerdictDoesNotClaim) {
  Add("orig", 10, {{"a", 10}});
  Add("new", 9, {{"a", 9}});
  report_.mutable_verdict()->set_challenger("new");
  report_.mutable_verdict()->set_kind(pb::Verdict::INCONCLUSIVE);
  EXPECT_EQ(Explained(),
            "The timed runs show no clear difference in wall time between new and orig.");
}

TEST_F(Comparing, AHandfulOfSamplesBlamesNoFunction) {
  samples_a_second_ = 1;
  Add("orig", 10, {{"a", 7}, {"b", 3}});
  Add("new", 7, {{"a", 3}, {"c", 4}});
  EXPECT_THAT(Explained(), HasSubstr("show no function that clearly does"));
  EXPECT_THAT(report_.explanations(0).functions(), IsEmpty());
}

TEST_F(Comparing, AHeadersCodeIsItsCallersUnlessSomeVariantCallsIt) {
  Add("orig", 6, {{"max@/h sort@/h", 4}, {"max@/h solve@a.c", 2}});
  Add("new", 4, {{"max@/h sort@/h solve@a.c ^", 3}, {"solve@a.c ^", 1}});
  EXPECT_THAT(Rows(), ElementsAre("sort 4 s 3 s", "solve 2 s 1 s"));
}

TEST_F(Comparing, OnlyOverloadsAndOtherFilesSplitAName) {
  Add("orig", 10, {{"f@a.c@10", 4}, {"g@a.c@20", 3}, {"g@a.c@22", 2}, {"f@b.c@10", 1}});
  Add("new", 10, {{"f@a.c@12", 4}, {"g@a.c@21", 3}, {"g@a.c@22", 2}, {"f@b.c@10", 1}});
  EXPECT_THAT(Rows(), ElementsAre("f 4 s 4 s", "g 3 s 3 s", "g 2 s 2 s", "f 1 s 1 s"));
}

TEST_F(Comparing, APartialProfileIsShownButNotCompared) {
  Add("orig", 10, {{"a", 10}});
  Add("new", 5, {{"a", 1}});
  results_.back().mutable_profile()->set_partial(true);
  results_.back().mutable_profile()->add_notes("It crashed.");
  EXPECT_EQ(Explained(), "");
  EXPECT_THAT(report_.verdict().notes(), ElementsAre("new: It crashed."));
  EXPECT_THAT(report_.comparison(), IsEmpty());
}

}  // namespace
}  // namespace qaas
