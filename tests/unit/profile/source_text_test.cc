#include "agent/profile/source_text.h"

#include <sys/stat.h>

#include <chrono>

#include "common/secrets.h"
#include "tests/support/testing.h"
#include "tests/unit/profile/invented/invented_loop.h"

namespace qaas {
namespace {

pb::Loop WithText(const std::string& bytes, const std::string& lines,
                  const std::string& secret = "") {
  pb::Loop loop = InventedLoop(lines);
  const Redactor redactor({{"API_KEY", secret}}, {});
  AddSourceText({bytes}, [&](std::string text) { return redactor.Redact(std::move(text)); }, loop);
  return loop;
}

Strings TextsOf(const pb::Loop& loop) {
  Strings texts;
  for (const pb::Loop::Line& line : loop.lines()) texts.push_back(line.text());
  return texts;
}

std::string NumberedLines(int count) {
  std::string text;
  for (int line = 1; line <= count; ++line) text += std::to_string(line) + "\n";
  return text;
}

TEST(SourceText, ALoopHasAllItsLinesAndALittleAround) {
  const pb::Loop loop =
      WithText(NumberedLines(8), "line: 5 first_line: 5 last_line: 7 lines { line: 7 share: 0.5 }");
  EXPECT_THAT(TextsOf(loop), ElementsAre("3", "4", "5", "6", "7", "8"));
  EXPECT_EQ(loop.lines(4).share(), 0.5);
}

TEST(SourceText, OfALongLoopTheHottestPartsAreKept) {
  std::string lines = "line: 1 first_line: 1 last_line: 9000 lines { line: 8500 share: 0.5 }";
  for (int line = 10; line < 8000; line += 10) {
    lines += " lines { line: " + std::to_string(line) + " }";
  }
  const Strings texts = TextsOf(WithText(NumberedLines(9000), lines));
  EXPECT_LE(texts.size(), 150);
  EXPECT_THAT(texts, testing::IsSupersetOf({"1", "8498", "8500", "8502"}));
}

TEST(SourceText, AnyEncodingBecomesPrintableLines) {
  const std::string bytes = "\xEF\xBB\xBFx\ty\r\ncaf\xE9\x1b\ncafé\n" + std::string(500, 'z');
  EXPECT_THAT(TextsOf(WithText(bytes, "line: 2")),
              ElementsAre("x       y", "café", "café", std::string(200, 'z') + "…"));
}

TEST(SourceText, SecretsAreHiddenEvenWhereALineIsCut) {
  EXPECT_THAT(
      TextsOf(WithText(std::string(192, ' ') + "hunter2hunter2", "line: 1", "hunter2hunter2")),
      ElementsAre(testing::EndsWith(" [hidden]")));
  const pb::Loop loop = WithText("top\nsecret\n", "line: 1 lines { line: 1 }", "top\nsecret");
  EXPECT_THAT(Join(TextsOf(loop), ""), IsEmpty());
  EXPECT_THAT(loop.source_problem(), HasSubstr("secret"));
}

TEST(SourceText, AFileThatIsTooShortGivesSharesWithoutText) {
  const pb::Loop loop = WithText(NumberedLines(20), "lines { line: 19 share: 0.5 }");
  EXPECT_THAT(loop.source_problem(), HasSubstr("shorter"));
  ASSERT_EQ(loop.lines_size(), 1);
  EXPECT_FALSE(loop.lines(0).has_text());
  EXPECT_EQ(loop.lines(0).share(), 0.5);
}

TEST(SourceFiles, ACampaignReadsNothingOutsideItsTree) {
  const TemporaryFolder folder;
  const fs::path tree = folder.path() / "tree";
  const fs::path outside = Put(folder.path() / "private.c", "private");
  Put(tree / "src/a.c", "own");
  fs::create_symlink(outside, tree / "out.c");
  fs::create_symlink("src/a.c", tree / "in.c");
  const fs::path binary = Put(tree / "solver", "");
  EXPECT_EQ(ReadBundledSource("in.c", binary, tree).bytes, "own");
  EXPECT_THAT(ReadBundledSource("/usr/include/stdio.h", binary, tree).bytes, HasSubstr("printf"));
  for (const fs::path& file : {fs::path("out.c"), fs::path("../private.c"), outside,
                               "/usr/include/../.." / outside.relative_path()}) {
    EXPECT_THAT(ReadBundledSource(file, binary, tree).problem, HasSubstr("outside")) << file;
  }
}

TEST(SourceFiles, ARecordedFileMustBeRegularAndOlderThanTheProgram) {
  const TemporaryFolder folder;
  const fs::path source = Put(folder.path() / "a.c", "text");
  const fs::path binary = Put(folder.path() / "solver", "");
  EXPECT_EQ(ReadRecordedSource(source, binary).bytes, "text");
  fs::last_write_time(source, fs::last_write_time(binary) + std::chrono::seconds(1));
  EXPECT_THAT(ReadRecordedSource(source, binary).problem, HasSubstr("newer"));
  ASSERT_EQ(mkfifo((folder.path() / "pipe.c").c_str(), 0600), 0);
  EXPECT_THAT(ReadRecordedSource(folder.path() / "pipe.c", binary).problem, HasSubstr("not found"));
  EXPECT_THAT(ReadRecordedSource("a.c", "/elsewhere/solver").problem, HasSubstr("which folder"));
}

}  // namespace
}  // namespace qaas
