#include <fmt/format.h>

#include "tests/support/project/project.h"

namespace qaas {
namespace {

// A program of 32 files, each of whose code differs under -DWORSE. One of them has the fault.
class Blame : public Project {
 protected:
  void WriteProgram(const std::string& fault, const std::string& variants) const {
    std::string main =
        "#include <stdio.h>\n#include <unistd.h>\nint main(void) {\n  int sum = 0;\n  "
        "usleep(20000);\n";
    for (int number = 1; number < 32; ++number) {
      main += fmt::format("  int part{0}(void);\n  sum += part{0}();\n", number);
      Write(fmt::format("src/part {:02}[x].c", number),
            fmt::format(R"(#include <unistd.h>
#if defined WORSE || defined __clang__
const char stamp{0}[] = "worse";
int part{0}(void) {{ {1} return {0}; }}
#else
int part{0}(void) {{ return {0}; }}
#endif
)",
                        number, number == 19 ? fault : ""));
    }
    Write("main.c", main + "  printf(\"answer = %d\\n\", sum);\n}\n");
    Write("qaas.yaml",
          R"(build: {command: "{cc} -O1 main.c src/*.c -o program", executable: program}
check: [{value: 'answer = (\S+)'}]
variants: )" + variants);
  }

  pb::Blame Run(const std::string& good, const std::string& bad) const {
    const Captured ran = Qaas({"blame", "qaas.yaml", good, bad, "--out", In("out")});
    EXPECT_EQ(ran.exit_code, 0) << ran.out << ran.err;
    return ReadReport().blame();
  }
};

TEST_F(Blame, FindsTheOneFileOf32ThatACompilerGetsWrong) {
  Put(In("trunk/gcc"),
      "#!/bin/sh\nexec " + FindProgram("gcc", environment_)->string() + " -DWORSE \"$@\"\n");
  WriteProgram("return 0;", "[{name: good, compiler: gcc}, {name: bad, compiler: " +
                                In("trunk/gcc").string() + "}]");
  const pb::Blame blame = Run("good", "bad");
  EXPECT_THAT(blame.files(), ElementsAre("src/part 19[x].c"));
  EXPECT_EQ(blame.file_count(), 32);
  EXPECT_TRUE(blame.confirmed());
  EXPECT_LE(blame.steps_size(), 8);
}

TEST_F(Blame, FindsTheOneFileOf32ThatIsSlower) {
  WriteProgram("usleep(150000);", "[{name: bad, flags: -O2 -flto -DWORSE}]");
  const pb::Blame blame = Run("orig", "bad");
  EXPECT_THAT(blame.files(), ElementsAre("src/part 19[x].c"));
  EXPECT_GT(blame.cause_slowdown().low(), 1.5);
}

TEST_F(Blame, MixesTheProjectsOwnCompilerIntoAnothersBuild) {
  WriteProgram("", "[{name: good, compiler: clang, flags: -O2 -flto}]");
  Write("src/part 07[x].c",
        "int part7(void) {\n#ifdef __clang__\n  return 7;\n#endif\n  __builtin_trap();\n}\n");
  EXPECT_THAT(Run("good", "orig").files(), ElementsAre("src/part 07[x].c"));
}

TEST_F(Blame, SaysSoWhereTheLinkFlagsAreTheCause) {
  Write("main.c",
        "#include <stdio.h>\nint main(void) {\n  volatile float tiny = 1e-38f;\n  tiny /= 100;\n  "
        "printf(\"answer = %d\\n\", tiny > 0);\n}\n");
  Write("qaas.yaml",
        R"(build: {command: "{cc} -c main.c && {cc} main.o -o program", executable: program}
check: [{value: 'answer = (\S+)'}]
variants: [{name: bad, link_flags: -ffast-math}, {name: same, compiler: gcc}])");
  const pb::Blame blame = Run("orig", "bad");
  EXPECT_EQ(blame.cause(), pb::Blame::LINK);
  EXPECT_THAT(blame.files(), IsEmpty());

  const Captured same = Qaas({"blame", "qaas.yaml", "orig", "same"});
  EXPECT_EQ(same.exit_code, 3);
  EXPECT_THAT(same.err, HasSubstr("nothing to blame"));
  const Captured unknown = Qaas({"blame", "qaas.yaml", "orig", "bda"});
  EXPECT_EQ(unknown.exit_code, 2);
  EXPECT_THAT(unknown.err, HasSubstr("BAD 'bda' is not a variant"));
}

}  // namespace
}  // namespace qaas
