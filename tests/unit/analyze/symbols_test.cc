#include <elf.h>

#include <cstring>

#include "agent/analyze/elf_image.h"
#include "tests/unit/analyze/subject.h"

namespace qaas {
namespace {

using testing::IsSupersetOf;

const std::string kPlain = " -O1 -I../include ../src/plain.c ";

Strings Linkers() {
  Strings linkers = {"bfd", "gold", "mold"};
  if (IsInstalled("ld.lld")) linkers.emplace_back("lld");
  return linkers;
}

class Layouts : public testing::TestWithParam<std::string> {
 protected:
  SubjectTree tree_;
};

TEST_P(Layouts, LeadFromOffsetsToFunctions) {
  tree_.Run("gcc -g -fPIC -c" + kPlain + tree_.PathMap());
  for (const std::string kind : {"-pie", "-no-pie", "-static", "-shared"}) {
    tree_.Run("gcc plain.o -o program -fuse-ld=" + GetParam() + " " + kind +
              "; nm program | sed -n 's/ t hidden$//p' >address");
    const Sighting seen = tree_.At("program", "hidden");
    EXPECT_EQ(seen.function.name(), "hidden") << kind;
    EXPECT_EQ(seen.function.address(), std::stoull(ReadFile(tree_.Built("address")), nullptr, 16));
    EXPECT_EQ(seen.position, tree_.Where("src/plain.c", "MARK(hidden)")) << kind;
  }
}

// The subject's calls tell which stub is whose.
TEST_P(Layouts, HaveNamedStubs) {
  Put(tree_.Built("calls.s"), R"(
      .globl main
main: .ascii "<<puts>>"; call puts@PLT
      .ascii "<<putchar>>"; call putchar@PLT
      .ascii "<<abs>>"; call abs@PLT
      mov abs@GOTPCREL(%rip), %rax
      .section .note.GNU-stack
)");
  if (ElfImage("/proc/self/exe").machine() != EM_X86_64) GTEST_SKIP() << "x86-64 assembly";
  Strings kinds = {"-pie", "-no-pie", "-shared -Wl,-z,now"};
  if (GetParam() == "bfd") kinds.emplace_back("-Wl,-z,ibtplt");
  for (const std::string& kind : kinds) {
    tree_.Run("gcc calls.s -s -o program -fuse-ld=" + GetParam() + " " + kind);
    const fs::path program = tree_.Built("program");
    for (const std::string name : {"puts", "putchar", "abs"}) {
      const std::uint64_t operand = OffsetsOfMark(program, name).front() + name.size() + 5;
      std::int32_t distance = 0;
      std::memcpy(&distance, &ReadFile(program)[operand], sizeof distance);
      const Sighting stub = Sightings(tree_.Analyze(program, {operand + 4 + distance})).front();
      EXPECT_EQ(stub.function.name(), name + "@plt") << kind;
      EXPECT_THAT(stub.frames, ElementsAre(name + "@plt"));
    }
    EXPECT_TRUE(FunctionNames(tree_.Everywhere("program")).contains("[plt]"));
  }
}

INSTANTIATE_TEST_SUITE_P(Linkers, Layouts, testing::ValuesIn(Linkers()));

TEST(Symbols, OfAarch64LeaveOutMappingSymbols) {
  const SubjectTree tree;
  tree.Run("clang --target=aarch64-linux-gnu -g -fPIC -funwind-tables -c" + kPlain +
           tree.PathMap() + "; mold -m aarch64linux -shared plain.o -o library" +
           "; mold -m aarch64linux -shared -s plain.o -o stripped");
  EXPECT_EQ(tree.At("library", "inlined").position, tree.Where("src/plain.c", "MARK(inlined)"));
  const std::set<std::string> names = FunctionNames(tree.Everywhere("library"));
  EXPECT_THAT(names, IsSupersetOf({"exported", "hidden", "main", "puts@plt", "putchar@plt"}));
  EXPECT_THAT(names, testing::Each(Not(testing::StartsWith("$"))));
  EXPECT_EQ(tree.At("stripped", "hidden").function.address(),
            tree.At("library", "hidden").function.address());
}

TEST(Symbols, OfAStrippedFileAreNeverANeighbours) {
  const SubjectTree tree;
  const std::string compile = "gcc -shared -fPIC -fno-toplevel-reorder" + kPlain;
  tree.Run(compile + "-o full; strip full -o stripped; " + compile +
           "-s -fno-asynchronous-unwind-tables -fno-unwind-tables -o bare");
  EXPECT_EQ(tree.At("stripped", "exported").function.name(), "exported");

  const Sighting bounded = tree.At("stripped", "hidden");
  EXPECT_EQ(bounded.function.name(), "");
  EXPECT_EQ(bounded.function.address(), tree.At("full", "hidden").function.address());
  EXPECT_THAT(bounded.frames, IsEmpty());

  const Sighting unbounded = tree.At("bare", "hidden");
  EXPECT_EQ(unbounded.function.name(), "");
  EXPECT_FALSE(unbounded.function.has_address());
}

TEST(Symbols, WithoutASizeReachTheNextOnlyInAFullTable) {
  const SubjectTree tree;
  Put(tree.Built("kernel.s"), R"(
        .globl kernel
kernel: nop
again:  .ascii "<<kernel>>"
        .type helper, %function
helper: .ascii "<<helper>>"
)");
  tree.Run("gcc -shared -nostdlib kernel.s -o full; strip full -o stripped");
  EXPECT_EQ(tree.At("full", "kernel").function.name(), "kernel");
  EXPECT_EQ(tree.At("full", "helper").function.name(), "helper");
  EXPECT_EQ(tree.At("stripped", "helper").function.name(), "");
}

TEST(Symbols, AreNotSoughtOutsideTheFile) {
  const SubjectTree tree;
  tree.Run("gcc -g -o program" + kPlain);
  const pb::Analysis analysis = tree.Analyze(tree.Built("program"), {0, 1 << 30, ~0UL});
  ASSERT_EQ(analysis.places_size(), 3);
  ASSERT_EQ(analysis.functions_size(), 1);
  EXPECT_EQ(analysis.functions(0).ByteSizeLong(), 0);
}

TEST(Symbols, AreCutAndPrintable) {
  const SubjectTree tree;
  Put(tree.Built("odd.s"), "odd: .ascii \"<<odd>>\"\n.type odd, %function\n.size odd, 7\n");
  const std::string start = "</script>" + std::string(987, 'x');
  tree.Run("gcc -shared -nostdlib odd.s -o library; objcopy library --redefine-sym 'odd=" + start +
           "\x1B\xFF\t\xC3\xA9tail'");
  const Sighting seen = tree.At("library", "odd");
  EXPECT_EQ(seen.function.name(), start);
  EXPECT_EQ(seen.function.symbol(), start);
  EXPECT_THAT(seen.frames, ElementsAre(start));
}

class DebugFiles : public testing::Test {
 protected:
  // `other.debug` is of another build.
  void Build(const std::string& build_id) {
    tree_.Run("gcc -g -o program -Wl,--build-id=" + build_id + kPlain + tree_.PathMap() +
              "; gcc -g -o other.debug" + kPlain + "-O0" +
              "; objcopy --only-keep-debug program program.debug"
              "; objcopy --strip-all --add-gnu-debuglink=program.debug program"
              "; mv program.debug right.debug");
  }

  void ExpectOnlyTheRightOneIsUsed(const fs::path& place) {
    Put(place, ReadFile(tree_.Built("other.debug")));
    EXPECT_EQ(tree_.At("program", "hidden").function.name(), "") << place;
    Put(place, ReadFile(tree_.Built("right.debug")));
    EXPECT_EQ(tree_.At("program", "hidden", false).function.name(), "hidden") << place;
    EXPECT_EQ(tree_.At("program", "hidden").position, tree_.Where("src/plain.c", "MARK(hidden)"));
    fs::remove(place);
  }

  SubjectTree tree_;
};

TEST_F(DebugFiles, AreFoundByBuildId) {
  Build("0x0123456789abcdef");
  ExpectOnlyTheRightOneIsUsed(tree_.root() / "debug/.build-id/01/23456789abcdef.debug");
  ExpectOnlyTheRightOneIsUsed(tree_.Built("program.debug"));
}

TEST_F(DebugFiles, AreFoundByLinkAndChecksum) {
  Build("none");
  ExpectOnlyTheRightOneIsUsed(tree_.Built("program.debug"));
  ExpectOnlyTheRightOneIsUsed(tree_.Built(".debug/program.debug"));
  ExpectOnlyTheRightOneIsUsed(tree_.root() / "debug" /
                              tree_.Built("program.debug").relative_path());
}

}  // namespace
}  // namespace qaas
