// Builds for remarks, with the real compilers.
#include "agent/build/build.h"

#include <algorithm>

#include "common/blobs/archive.h"
#include "tests/support/shipped_families.h"
#include "tests/support/testing.h"
#include "toolchain/discovery.h"

namespace qaas {
namespace {

using testing::EndsWith;
using testing::StartsWith;

const fs::path kSubjects = QAAS_SOURCE_DIR "/tests/unit/remarks/subjects";
// Out of the tree, side by side, with an absolute path, and with all output hidden.
constexpr const char* kSeparateCompiles =
    "mkdir out; cd out; for f in kernels main; do {cc} -Werror -fopenmp-simd -I{build}/include "
    "-c ../src/$f.c >/dev/null 2>&1 & done; wait; cd ..; {cc} -Werror out/*.o -o app";
constexpr const char* kOneCall =
    "{cc} -Werror -fopenmp-simd -I{build}/include src/kernels.c src/main.c -o app";

class RemarkBuilds : public testing::Test {
 protected:
  RemarkBuilds() {
    ArchiveWriter writer(scratch_.path() / "draft");
    writer.AddTree(kSubjects, ".");
    writer.Finish();
    pb::Campaign& campaign = *assignment_.mutable_campaign();
    campaign.mutable_source()->set_digest(Workspace(scratch_.path(), scratch_.path() / "setup")
                                              .PublishFile(scratch_.path() / "draft"));
    (*campaign.mutable_inherited_env())["PATH"] = Lookup(CurrentEnvironment(), "PATH");
    campaign.mutable_build()->set_command(kSeparateCompiles);
    campaign.mutable_build()->set_executable("app");
    campaign.mutable_build()->set_timeout_seconds(240);
    assignment_.set_cpu_count(1);
  }

  pb::Build& build() { return *assignment_.mutable_campaign()->mutable_build(); }

  void Use(const std::string& compiler, const std::string& flags) {
    pb::Recipe& recipe = *assignment_.mutable_task()->mutable_build()->mutable_recipe();
    recipe.mutable_variant()->set_compiler(compiler);
    for (const std::string& flag : Split(flags, ' ')) {
      recipe.mutable_variant()->mutable_flags()->add_all(flag);
    }
    pb::CompilerChoice choice;
    choice.set_name(compiler);
    *recipe.add_toolchains() = ResolveChoice(choice, ShippedFamilies(), CurrentEnvironment());
  }

  // The loop whose test is on the marked line, and whose body is on the line `body` from there.
  void Ask(const std::string& mark, const std::string& file = "src/kernels.c", int body = 1) {
    const std::string text = ReadFile(kSubjects / file);
    const std::size_t at = text.find(file.ends_with(".f90") ? "! " + mark : "/* " + mark + " */");
    const auto line = int(std::ranges::count(text.substr(0, at), '\n') + 1);
    pb::LoopRemarks& loop = *assignment_.mutable_task()->mutable_build()->add_remarks_for();
    marks_.push_back(mark);
    loop.set_loop(marks_.size());
    loop.set_unit(file.ends_with(".h") ? "src/kernels.c" : file);
    loop.set_file(file);
    loop.set_line(line);
    loop.set_first_line(std::min(line, line + body));
    loop.set_last_line(std::max(line, line + body));
  }

  pb::BuildResult Build() {
    Workspace workspace(scratch_.path(), scratch_.path() / ("task " + std::to_string(++tasks_)));
    return BuildVariant(assignment_, scratch_.path() / "cache", workspace);
  }

  // First as it would be timed.
  void BuildTwice() {
    pb::BuildTask& task = *assignment_.mutable_task()->mutable_build();
    const pb::BuildTask asking = task;
    task.clear_remarks_for();
    const pb::BuildResult timed = Build();
    ASSERT_EQ(timed.status(), pb::BuildResult::BUILT) << timed.reason();
    task = asking;
    result_ = Build();
    ASSERT_EQ(result_.status(), pb::BuildResult::BUILT) << result_.reason();
    EXPECT_EQ(result_.instructions_digest(), timed.instructions_digest());
    EXPECT_FALSE(result_.has_bundle());
  }

  // As "file:line: message | advice".
  Strings Said(const std::string& mark) const {
    Strings said;
    for (const pb::LoopRemarks& loop : result_.remarks()) {
      if (marks_.at(loop.loop() - 1) != mark) continue;
      for (const pb::CompilerRemark& remark : loop.remarks()) {
        said.push_back(remark.file() + ":" + std::to_string(remark.line()) + ": " +
                       remark.message() + " | " + remark.advice());
      }
    }
    return said;
  }

  pb::Assignment assignment_;
  pb::BuildResult result_;

 private:
  TemporaryFolder scratch_;
  Strings marks_;
  int tasks_ = 0;
};

struct Case {
  std::string compiler;
  std::string flags;
  const char* command = kSeparateCompiles;
};

std::string NameOf(const testing::TestParamInfo<Case>& info) {
  std::string name =
      info.param.compiler + info.param.flags + (info.param.command == kOneCall ? "_at_once" : "");
  std::erase(name, ' ');
  std::ranges::replace_if(name, [](char c) { return c == '-' || c == '='; }, '_');
  return name;
}

void PrintTo(const Case& tried, std::ostream* out) { *out << tried.compiler << ' ' << tried.flags; }

class EachCompiler : public RemarkBuilds, public testing::WithParamInterface<Case> {
 protected:
  void SetUp() override {
    const Case& tried = GetParam();
    if (tried.compiler.ends_with("-19") && !FindProgram(tried.compiler, CurrentEnvironment())) {
      GTEST_SKIP() << tried.compiler << " is not installed";
    }
    Use(tried.compiler, tried.flags);
    build().set_command(tried.command);
  }
};

using CRemarks = EachCompiler;

TEST_P(CRemarks, EachLoopGetsItsOwnReasonFromTheSameCode) {
  for (const char* mark : {"sum", "triad", "call", "scatter", "find", "forced"}) Ask(mark);
  Ask("mix", "src/kernels.c", -1);
  Ask("header", "include/total.h");
  ASSERT_NO_FATAL_FAILURE(BuildTwice());

  const bool gcc = GetParam().compiler == "gcc";
  const bool cheap = gcc && GetParam().flags.starts_with("-O2");
  ASSERT_THAT(result_.notes(), IsEmpty());
  EXPECT_THAT(result_.remarks(0).remarks(0).compiler(), StartsWith(gcc ? "gcc " : "clang "));
  EXPECT_THAT(Said("sum").at(0), HasSubstr(cheap ? "-fvect-cost-model" : "omp simd reduction"));
  EXPECT_THAT(Said("triad").back(), HasSubstr(cheap ? "might overlap" : "did vectorise"));
  EXPECT_THAT(Said("call"),
              ElementsAre(AllOf(StartsWith("src/kernels.c:19: "), HasSubstr("makes a call"),
                                HasSubstr(gcc ? "memory: elsewhere |" : "call instruction"))));
  EXPECT_THAT(Said("forced"), testing::Contains(HasSubstr(gcc ? "volatile" : "makes a call")));
  EXPECT_THAT(Said("scatter"), ElementsAre(HasSubstr("into a loop of its own")));
  EXPECT_THAT(Said("find"), ElementsAre(HasSubstr(gcc ? "early exit" : "end it early")));
  EXPECT_THAT(Said("mix"), ElementsAre(HasSubstr("a value from the one before")));
  EXPECT_THAT(Said("header"),
              ElementsAre(AllOf(StartsWith("include/total.h:3: "), HasSubstr("is not known"))));
}

INSTANTIATE_TEST_SUITE_P(
    Real, CRemarks,
    testing::Values(Case{"gcc", "-O2"}, Case{"gcc", "-O3 -fopt-info-vec", kOneCall},
                    Case{"gcc", "-O3 -flto=2"}, Case{"gcc", "-O2 -flto", kOneCall},
                    Case{"clang", "-O2"}, Case{"clang", "-O2", kOneCall},
                    Case{"clang", "-O3 -flto"}, Case{"clang", "-O2 -flto=thin", kOneCall},
                    Case{"clang-19", "-O2"}, Case{"clang-19", "-O3 -flto", kOneCall}),
    NameOf);

using FortranRemarks = EachCompiler;

TEST_P(FortranRemarks, ALoopGetsItsReason) {
  build().set_command("mkdir out; cd out; {fc} -c ../src/model.f90; {fc} model.o -o ../app");
  Ask("scatter", "src/model.f90");
  ASSERT_NO_FATAL_FAILURE(BuildTwice());
  EXPECT_THAT(Said("scatter"),
              ElementsAre(AllOf(StartsWith("src/model.f90:9: "), HasSubstr("index array"))));
}

INSTANTIATE_TEST_SUITE_P(Real, FortranRemarks,
                         testing::Values(Case{"gfortran", "-O3"}, Case{"gfortran", "-O3 -flto"},
                                         Case{"flang-new-19", "-O2"},
                                         Case{"flang-new-19", "-O2 -flto"}),
                         NameOf);

using OpenMpRemarks = EachCompiler;

TEST_P(OpenMpRemarks, AParallelLoopGetsItsReason) {
  build().set_command("{cc} -fopenmp -Iinclude src/*.c -o app");
  Ask("parallel", "src/parallel.c");
  result_ = Build();
  EXPECT_THAT(Said("parallel"), testing::Contains(HasSubstr("makes a call"))) << result_.reason();
}

INSTANTIATE_TEST_SUITE_P(Real, OpenMpRemarks,
                         testing::Values(Case{"gcc", "-O3"}, Case{"clang", "-O2"}), NameOf);

using IdleVectoriser = EachCompiler;

TEST_P(IdleVectoriser, GetsANoteAndNoRemark) {
  build().set_command("{cc} -Iinclude src/*.c -o app");
  Ask("sum");
  result_ = Build();
  EXPECT_THAT(result_.remarks(), IsEmpty());
  EXPECT_THAT(result_.notes(), ElementsAre(AllOf(HasSubstr("`src/kernels.c:9`"),
                                                 EndsWith("leave the vectoriser off."))));
}

INSTANTIATE_TEST_SUITE_P(Real, IdleVectoriser,
                         testing::Values(Case{"gcc", "-O1"}, Case{"gcc", "-O3 -fno-tree-vectorize"},
                                         Case{"clang", "-O1"}, Case{"clang", "-O2 -fno-vectorize"}),
                         NameOf);

TEST_F(RemarkBuilds, TheProjectsOwnCompilerIsAskedToo) {
  build().set_command("cc -O2 -Iinclude src/*.c -o app");
  Ask("call");
  ASSERT_NO_FATAL_FAILURE(BuildTwice());
  EXPECT_THAT(Said("call"), ElementsAre(HasSubstr("makes a call")));
}

TEST_F(RemarkBuilds, OnlyTheWantedUnitMissesTheCache) {
  if (!FindProgram("ccache", CurrentEnvironment())) GTEST_SKIP() << "ccache is not installed";
  Use("gcc", "-O2");
  Ask("call");
  ASSERT_NO_FATAL_FAILURE(BuildTwice());
  EXPECT_EQ(result_.cached_compiles(), 1);
}

TEST_F(RemarkBuilds, ASecretInARemarkIsHidden) {
  (*build().mutable_env())["API_TOKEN"] = "elsewhere";
  Use("gcc", "-O2");
  Ask("call");
  result_ = Build();
  EXPECT_THAT(Said("call"), ElementsAre(Not(HasSubstr("elsewhere"))));
}

TEST_F(RemarkBuilds, WhatWouldStopACampaignIsOnlyAFailure) {
  Use("gcc", "-O2");
  assignment_.mutable_campaign()->mutable_source()->set_digest(std::string(64, '0'));
  EXPECT_ANY_THROW(Build());
  Ask("call");
  EXPECT_EQ(Build().status(), pb::BuildResult::FAILED);
}

}  // namespace
}  // namespace qaas
