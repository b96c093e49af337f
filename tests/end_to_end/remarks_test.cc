// The compilers' remarks within a campaign.
#include "tests/support/project/project.h"

namespace qaas {
namespace {

class Remarks : public Project {
 protected:
  Remarks() {
    Write("include/mix.h", R"(static inline unsigned mix(unsigned x, long n) {
  for (long i = 0; i < n; ++i)
    x = x * 1664525u + (x >> 3);
  return x;
}
)");
    Write("src/main.c", R"(#include <stdio.h>
#include "mix.h"
int main(int count, char** words) { printf("%u %s\n", mix(count + SEED, count * 40000000L), STAMP); }
)");
  }

  // Each build stamps its time into the program's data.
  void WriteCampaign(const std::string& seed, const std::string& variant) const {
    Write("build.sh", "#!/bin/sh\nseed=" + seed + R"sh(
mkdir out; cd out
cc -O2 -Werror -I$PWD/../include -DSEED=$seed -DSTAMP=\"$(date +%N)\" -c ../src/main.c
cc -O2 main.o -o ../app
)sh");
    Write("qaas.yaml",
          "build: {command: ./build.sh, executable: app}\ncheck: exit-code\n"
          "measure: {rounds: 1}\nprofile: all\nvariants: [" +
              variant + "]\n");
  }

  static pb::Loop HottestLoop(const pb::Profile& profile) {
    if (profile.loops().empty()) throw std::runtime_error(profile.variant() + " has no loops");
    return std::ranges::max(profile.loops(), {}, &pb::Loop::share);
  }
};

TEST_F(Remarks, EachCompilerSaysWhyTheHotLoopIsScalar) {
  WriteCampaign("1",
                "{name: llvm, compiler: clang, flags: -O2}, "
                "{name: whole, compiler: gcc, flags: -O3 -flto -funroll-loops}");
  const pb::Report report = Verdict();
  ASSERT_EQ(report.profiles_size(), 3);
  for (const pb::Profile& profile : report.profiles()) {
    const pb::Loop loop = HottestLoop(profile);
    ASSERT_EQ(loop.remarks_size(), 1) << loop.DebugString() << profile.loop_summary().DebugString();
    EXPECT_THAT(loop.remarks(0).compiler(),
                HasSubstr(profile.variant() == "llvm" ? "clang" : "gcc"));
    EXPECT_EQ(loop.remarks(0).file(), "include/mix.h");
    EXPECT_THAT(loop.remarks(0).advice(), HasSubstr("a value from the one before"));
  }
  const std::string log = Qaas({"logs", OnlyId(), "llvm"}).out;
  EXPECT_THAT(log, HasSubstr("$ ./build.sh"));
  EXPECT_EQ(log.find("$ ./build.sh"), log.rfind("$ ./build.sh"));
}

TEST_F(Remarks, ADyingTaskCostsThemAndNotTheVerdict) {
  WriteCampaign("1", "{name: again, flags: -O3}");
  // The third build is the first for remarks.
  Write("build.sh", R"sh(#!/bin/sh
echo >> "$HOME/builds"
if [ "$(wc -l < "$HOME/builds")" -gt 2 ]; then
  pid=$$
  while [ "$(cat /proc/$pid/comm)" != qaas-task ]; do pid=$(cut -d' ' -f4 /proc/$pid/stat); done
  kill -KILL $pid
fi
cc -O2 -Iinclude -DSEED=1 -DSTAMP='""' src/main.c -o app
)sh");
  EXPECT_THAT(Join(Verdict().profiles(0).loop_summary().notes(), " "),
              HasSubstr("ended with status"));
}

TEST_F(Remarks, ABuildWhoseCodeIsNeverTheSameGetsNone) {
  WriteCampaign("1$(date +%N)", "{name: again, flags: -O3}");
  const pb::Profile profile = Verdict().profiles(0);
  EXPECT_THAT(HottestLoop(profile).remarks(), IsEmpty());
  EXPECT_THAT(Join(profile.loop_summary().notes(), " "), HasSubstr("gave other code"));
}

}  // namespace
}  // namespace qaas
