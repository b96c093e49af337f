#include <google/protobuf/text_format.h>
#include <rapidcheck.h>

#include <cmath>
#include <map>

#include "agent/check/judge.h"
#include "agent/check/match_stream.h"
#include "agent/check/number.h"
#include "common/blobs/archive.h"
#include "tests/support/testing.h"

namespace qaas {
namespace {

// File name to content, "stdout" and "stderr" among them.
using Output = std::map<std::string, std::string>;

// Judges a baseline, and then other runs against it.
class Trial {
 public:
  explicit Trial(const std::string& campaign, CaptureLimits limits = {}) : limits_(limits) {
    EXPECT_TRUE(google::protobuf::TextFormat::ParseFromString(campaign, &campaign_));
  }

  std::string Fault(const Output& output) {
    const TemporaryFolder run;
    const TemporaryFolder spare;
    Judge judge(campaign_, {run.path(), spare.path(), reference_}, true, limits_);
    for (const auto& [name, bytes] : output) {
      if (!name.starts_with("std")) Put(run.path() / name, bytes);
      for (std::size_t at = 0; name.starts_with("std") && at < bytes.size(); at += 4093) {
        (name == "stdout" ? judge.out() : judge.err()).Append(bytes.substr(at, 4093));
      }
    }
    std::string fault = judge.Fault();
    metrics = judge.metrics();
    if (fault.empty() && !reference_) {
      judge.WriteReference(home_.path() / "archive");
      Unpack(home_.path() / "archive", reference_.emplace(home_.path() / "reference"));
    }
    return fault;
  }

  std::string Stdout(const std::string& text) { return Fault({{"stdout", text}}); }

  Strings ReferenceFiles() const {
    Strings names;
    ReadMembers(home_.path() / "archive",
                [&](const std::string& name, std::string_view) { names.push_back(name); });
    return names;
  }

  std::vector<pb::MetricValue> metrics;

 private:
  pb::Campaign campaign_;
  CaptureLimits limits_;
  TemporaryFolder home_;
  std::optional<fs::path> reference_;
};

std::string ValueCheck(const std::string& more = "") {
  return R"(checks { value { pattern: 'e = (\\S+)' )" + more + " } }";
}

std::string ValueFault(const std::string& baseline, const std::string& value,
                       const std::string& more = "") {
  Trial trial(ValueCheck(more));
  EXPECT_EQ(trial.Stdout("e = " + baseline), "");
  return trial.Stdout("e = " + value);
}

template <typename Float>
std::string Bytes(const std::vector<Float>& values) {
  return {reinterpret_cast<const char*>(values.data()), values.size() * sizeof(Float)};
}

TEST(Number, ReadsTheFormsThatProgramsPrint) {
  const std::map<std::string, double> forms = {{"1.5D+02", 150},
                                               {"6.45E-003", 6.45e-3},
                                               {"0.14-270", 0.14e-270},
                                               {".19E-02", .19e-2},
                                               {"1,163,263", 1163263},
                                               {"-1,000.5", -1000.5},
                                               {"+3.", 3},
                                               {"007", 7},
                                               {"0.1+101", 1e100}};
  for (const auto& [text, value] : forms) EXPECT_EQ(ParseNumber(text).value().ToDouble(), value);
  for (const char* text : {"1,5", "0,123", "1,2345", "1234,567", "*****", "nan", "inf", "", ".",
                           "-", "1e", "1.5s", "0x10", "10-100", "1.2.3", "1e99999999999"}) {
    EXPECT_FALSE(ParseNumber(text)) << text;
  }
}

TEST(ValueCheck, DefaultToleranceIsAMillionthOrOneUnitOfFourDigits) {
  using Pairs = std::vector<std::pair<std::string, std::string>>;
  for (const auto& [baseline, value] : Pairs{{"1.00000000", "1.00000100"},
                                             {"1.234", "1.235"},
                                             {"1.5", "1.49999"},
                                             {"9.999", "1.000e1"},
                                             {"150", "1.5D+02"},
                                             {"0.0", "-0.00"},
                                             {"ok", "ok"}}) {
    EXPECT_EQ(ValueFault(baseline, value), "");
  }
  for (const auto& [baseline, value] : Pairs{{"1.00000000", "1.00000101"},
                                             {"1.234", "1.236"},
                                             {"1.23", "1.24"},
                                             {"0.0001", "0.0002"},
                                             {"100000000", "100000001"},
                                             {"1", "1,5"},
                                             {"1,5", "1,6"},
                                             {"12345678e9", "12345679e9"},
                                             {"1.0", "-1.0"},
                                             {"ok", "OK"}}) {
    EXPECT_NE(ValueFault(baseline, value), "") << baseline << " " << value;
  }
}

TEST(ValueCheck, LongIntegersKeepEveryDigit) {
  for (const std::size_t length : {19, 40, 99, 300}) {
    const std::string start(length, '9');
    EXPECT_NE(ValueFault(start + "1", start + "2"), "");
    EXPECT_EQ(ValueFault(start + "1", start + "1"), "");
  }
  const std::string start(40, '9');
  EXPECT_NE(ValueFault(start + "1", start + "3", "tolerance { absolute: 1 }"), "");
  EXPECT_EQ(ValueFault(start + "1", start + "2", "tolerance { absolute: 1 }"), "");
}

TEST(ValueCheck, TheWiderToleranceCountsAndTheReasonNamesIt) {
  const std::string both = "tolerance { relative: 0.01 absolute: 0.1 }";
  EXPECT_EQ(ValueFault("1.0", "1.1", both), "");
  EXPECT_EQ(ValueFault("100", "101", both), "");
  EXPECT_EQ(ValueFault("2.0", "2.5", both),
            R"('e = (\S+)' in stdout is '2.5', but the baseline's is '2.0': off by 0.5 )"
            "(relative 0.25), and the tolerance is relative 0.01 or absolute 0.1");
  EXPECT_THAT(ValueFault("0.0", "1e-30"), HasSubstr("needs `absolute`"));
}

TEST(ValueCheck, WhatIsMissingOrNotFiniteNeverPassesEvenInTheBaseline) {
  for (const std::string value : {"NaN", "-nan", "nan,", "(nan,0)", "+Infinity", "inf", "*****"}) {
    for (const char* rule : {"", "below: 1", "above: 1", "tolerance { absolute: 1e300 }"}) {
      EXPECT_THAT(Trial(ValueCheck(rule)).Stdout("e = " + value), HasSubstr("not a finite number"));
    }
    EXPECT_NE(ValueFault("1.0", value), "");
  }
  EXPECT_THAT(Trial(ValueCheck()).Stdout("nothing"), HasSubstr("is missing"));
  EXPECT_THAT(Trial(ValueCheck("tolerance { relative: 1 }")).Stdout("e = 1,5"),
              HasSubstr("not a number"));
}

TEST(ValueCheck, MatchChoosesWhichValuesCountAndAllCountsThem) {
  EXPECT_EQ(ValueFault("1 e = 2", "1 e = 3", "match: MATCH_FIRST"), "");
  EXPECT_EQ(ValueFault("1 e = 2", "2", "match: MATCH_LAST"), "");
  EXPECT_NE(ValueFault("1 e = 2", "2 e = 1", "match: MATCH_LAST"), "");
  EXPECT_THAT(ValueFault("1 e = 2", "1 e = 3"), HasSubstr("(match 2) is '3'"));
  EXPECT_THAT(ValueFault("1 e = 1", "1"), HasSubstr("is 1, but the baseline's is 2"));
  EXPECT_THAT(ValueFault("1", "1 e = 1"), HasSubstr("is 2, but the baseline's is 1"));
}

TEST(ValueCheck, BoundsTakeThePlaceOfTheBaseline) {
  EXPECT_EQ(ValueFault("1e-30", "0.1-270 e = 0", "below: 1e-20"), "");
  EXPECT_THAT(ValueFault("0", "0 e = 1e-20", "below: 1e-20"), HasSubstr("not below 1e-20"));
  EXPECT_THAT(ValueFault("2", "1", "above: 1 below: 3"), HasSubstr("not above 1"));
  EXPECT_THAT(ValueFault("42.0", "43", "equals: '42'"), HasSubstr("should be '42'"));
  EXPECT_EQ(ValueFault("42", "43", "equals: '42' tolerance { absolute: 1 }"), "");
}

TEST(MatchStream, FindsInPiecesWhatTheWholeTextHolds) {
  const Strings patterns = {R"(a=(\d+))",     R"(^(\d+)$)",    R"(a\s+b=(\d*))", R"((?s)a(.*?)b)",
                            R"((?s).*=(\d))", R"((?<=a=)\d+)", R"(\b(\d+)\b)",   R"(\A(.))",
                            R"((\d)\z)",      R"(a(?!=1)(.))", R"(\d*)",         R"(a=\K\d+)",
                            R"(^(.*)$)"};
  const Strings parts = {"a", "b", "=", "1", "23", " ", "\n", "\r\n", "a="};
  EXPECT_TRUE(rc::check([&] {
    const Strings pieces = *rc::gen::container<Strings>(rc::gen::elementOf(parts));
    const std::string text = Join(pieces, "");
    const std::size_t step = *rc::gen::inRange(1, 5);
    for (const std::string& expression : patterns) {
      const Pattern pattern(expression);
      Strings whole;
      for (auto match = pattern.Find(text); match;
           match = pattern.Find(text, std::max(match->end, match->begin + 1))) {
        whole.emplace_back(match->value);
      }
      Strings streamed;
      MatchStream stream(expression, [&](std::string_view value) {
        streamed.emplace_back(value);
        return true;
      });
      for (std::size_t at = 0; at < text.size(); at += step) stream.Feed(text.substr(at, step));
      stream.EndText();
      RC_LOG() << expression << "\n";
      RC_ASSERT(streamed == whole);
    }
  }));
}

TEST(LongOutput, EveryByteIsLookedAtPastTheBuffer) {
  const std::string noise(3 << 20, '\xff');
  Trial trial(R"(checks { lacks: 'NOT PASSED' }
                 checks { value { pattern: 'Result:\\n.*\\n *(\\S+)' } })",
              {.memory_bytes = 1 << 20});
  EXPECT_EQ(trial.Stdout(noise + '\0' + noise + "Result:\n--\n 7"), "");
  EXPECT_THAT(trial.Stdout(noise + "Result:\n--\n 8"), HasSubstr("is '8'"));
  const std::string up_to_a_seam(4093 * 500 - 4, 'x');
  EXPECT_EQ(trial.Stdout(up_to_a_seam + "NOT PASSED" + noise + "Result:\n--\n 7"),
            "stdout contains 'NOT PASSED'");
}

TEST(LongOutput, WhatCannotBeHeldFailsInsteadOfPassing) {
  EXPECT_THAT(Trial(ValueCheck()).Stdout("e = 1 e = " + std::string(40 << 20, '1')),
              HasSubstr("more than 16 MiB"));
  const CaptureLimits small{.memory_bytes = 1 << 10, .file_bytes = 1 << 20};
  const std::string text(2 << 20, 'x');
  EXPECT_THAT(Trial("checks { same { tolerance { relative: 1 } } }", small).Stdout(text),
              HasSubstr("longer than the 1 MiB"));
  Trial exact("checks { same {} }", small);
  EXPECT_EQ(exact.Stdout(text + "a"), "");
  EXPECT_EQ(exact.Stdout(text + "a"), "");
  EXPECT_THAT(exact.Stdout(text + "b"), HasSubstr("differs from the baseline's"));
}

TEST(PhraseCheck, ReadsItsOwnSourceAndFailsWithoutOne) {
  Trial trial("checks { contains: 'a.b' in: 'stderr' } checks { lacks: 'bad' in: '*.log' }");
  EXPECT_EQ(
      trial.Fault({{"stderr", "a.b bad"}, {"1.log", "ba"}, {"2.log", "d"}, {"x/3.log", "bad"}}),
      "");
  EXPECT_EQ(trial.Fault({{"stdout", "a.b"}, {"stderr", "axb"}}), "stderr does not contain 'a.b'");
  EXPECT_EQ(trial.Fault({{"stderr", "a.b"}, {"1.log", ""}, {"2.log", "bad"}}),
            "2.log contains 'bad'");
  EXPECT_EQ(trial.Fault({{"stderr", "a.b"}}), "the run left no file *.log");
}

TEST(SameCheck, ComparesBytesAndTheSetOfFiles) {
  Trial trial("checks { same {} in: 'out*' }");
  EXPECT_EQ(trial.Fault({{"out1", "a\n1.0\n"}, {"out2", ""}}), "");
  EXPECT_EQ(trial.Fault({{"out1", "a\n1.0\n"}, {"out2", ""}, {"other", "x"}}), "");
  EXPECT_EQ(trial.Fault({{"out1", "a\n1.00\n"}, {"out2", ""}}),
            "line 2 of out1 is '1.00', but the baseline's is '1.0'");
  EXPECT_THAT(trial.Fault({{"out1", "a\n1.0\n"}}), HasSubstr("the baseline wrote out2"));
}

TEST(SameCheck, WithAToleranceOnlyNumbersAndSpacingMayDiffer) {
  Trial trial("checks { same { tolerance { absolute: 0.01 } } }");
  EXPECT_EQ(trial.Stdout("*** t=1.50s\n 0.001,2 1.0E+00-2.0E+00 15f3"), "");
  EXPECT_EQ(trial.Stdout("*** t=1.51s\n-0.001,2 1.001E+00-2.001E+00 15f3\n"), "");
  EXPECT_THAT(trial.Stdout("*** t=1.50s\n 0.001,2 1.0E+00-2.1E+00 15f3"),
              AllOf(HasSubstr("line 2 of stdout"), HasSubstr("absolute 0.01")));
  for (const char* wrong : {"*** t=1.50m\n 0.001,2 1.0E+00-2.0E+00 15f3", "*** t=1.50s\n 0.001,2",
                            "*** t=1.50s\n *****,2 1.0E+00-2.0E+00 15f3",
                            "*** t=1.50s\n 0.001,2 1.0E+00-2.0E+00 15f3 x"}) {
    EXPECT_NE(trial.Stdout(wrong), "") << wrong;
  }
  EXPECT_THAT(Trial("checks { same { tolerance { absolute: 1 } } }").Stdout("x = -NaN"),
              HasSubstr("not a finite number"));
}

TEST(SameCheck, ComparesBinaryFloats) {
  Trial singles("checks { same { format: F32 tolerance { absolute: 0.01 } } in: 'd/*.bin' }");
  EXPECT_THAT(singles.Fault({{"d/a.bin", Bytes<float>({1, NAN})}}), HasSubstr("not a finite"));
  EXPECT_THAT(singles.Fault({{"d/a.bin", "12345"}}), HasSubstr("whole number of 4-byte"));
  EXPECT_EQ(singles.Fault({{"d/a.bin", Bytes<float>({1, 2})}}), "");
  EXPECT_EQ(singles.Fault({{"d/a.bin", Bytes<float>({1.005F, 2})}}), "");
  EXPECT_THAT(singles.Fault({{"d/a.bin", Bytes<float>({1, 2.5})}}),
              HasSubstr("value 2 of d/a.bin is 2.5, but the baseline's is 2"));
  EXPECT_THAT(singles.Fault({{"d/a.bin", Bytes<float>({1})}}), HasSubstr("shorter"));
  Trial doubles("checks { same { format: F64 } }");
  EXPECT_EQ(doubles.Stdout(Bytes<double>({1})), "");
  EXPECT_EQ(doubles.Stdout(Bytes<double>({1 + 1e-7})), "");
  EXPECT_NE(doubles.Stdout(Bytes<double>({1 + 1e-5})), "");
}

TEST(SameCheck, RefusesAnEmptyReference) {
  for (const std::string form : {"", "format: F64", "tolerance { relative: 1 }"}) {
    EXPECT_THAT(Trial("checks { same { " + form + " } }").Stdout(""), HasSubstr("is empty"));
  }
}

TEST(Reference, HoldsOnlyWhatTheChecksNeed) {
  Trial trial(ValueCheck() + "checks { command { command: 'cmp a {reference}/out_*.vtk' } }");
  EXPECT_EQ(trial.Fault({{"stdout", "e = 1"}, {"out_1.vtk", "x"}, {"restart.bin", "x"}}), "");
  EXPECT_THAT(trial.ReferenceFiles(), ElementsAre("notes/0", "folder/out_1.vtk"));
}

TEST(Metric, IsTheLastMatchWithItsResolutionAndMustBeUsable) {
  Trial trial(R"(metrics { name: 'rate' pattern: 'r=(\\S+)' in: 'log.*' match: MATCH_LAST }
                 metrics { name: 'drift' pattern: 'd=(\\S+)' match: MATCH_FIRST })");
  EXPECT_EQ(trial.Fault({{"log.9", "r=1"}, {"log.10", "r=1.25D+03"}, {"stdout", "d=-2 d=5"}}), "");
  EXPECT_EQ(trial.metrics[0].value(), 1250);
  EXPECT_EQ(trial.metrics[0].resolution(), 10);
  EXPECT_EQ(trial.metrics[1].value(), -2);
  for (const char* log : {"", "r=0.00", "r=-1", "r=nan", "r=1,5", "r=1e999", "r=1 r=****"}) {
    EXPECT_THAT(trial.Fault({{"log.1", log}, {"stdout", "d=1"}}), HasSubstr("the metric rate"));
  }
}

}  // namespace
}  // namespace qaas
