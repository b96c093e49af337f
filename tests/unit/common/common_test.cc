#include <rapidcheck.h>

#include "common/blobs/archive.h"
#include "common/blobs/blob_store.h"
#include "common/errors.h"
#include "common/file_lock.h"
#include "common/patterns/pattern.h"
#include "common/records.h"
#include "common/secrets.h"
#include "common/shell.h"
#include "common/subprocess.h"
#include "tests/support/testing.h"

namespace qaas {
namespace {

Captured Shell(const std::string& line, const fs::path& folder = "") {
  return Capture({.arguments = {"sh", "-c", line}, .folder = folder});
}

TEST(Shell, AnyWordsSurviveJoiningAndSplitting) {
  EXPECT_TRUE(
      rc::check([](const Strings& words) { RC_ASSERT(ShellSplit(ShellJoin(words)) == words); }));
  EXPECT_THAT(ShellSplit(R"(-DA="b \"c\"" 'd\'  e\ f)"), ElementsAre(R"(-DA=b "c")", "d\\", "e f"));
  EXPECT_THROW(ShellSplit("a 'b"), UserError);
}

TEST(Placeholders, APathStaysOneWordInAnyQuotes) {
  const std::string path = "/a b/it's \"$HOME\" `x`";
  const Placeholders known{.paths = {{"build", path}}};
  for (const std::string word :
       {"{build}", "\"{build}\"", "'{build}'", "\"$(printf %s {build})\""}) {
    EXPECT_EQ(Shell(known.InCommand("printf '[%s]' " + word)).out, "[" + path + "]") << word;
  }
}

TEST(Placeholders, ValuesGoInAsTheyAreAndOtherBracesStay) {
  const Placeholders known{.values = {{"ranks", "4"}}};
  EXPECT_EQ(known.InCommand("$((80/{ranks})) ${ranks} {a,b} {{ranks}}"),
            "$((80/4)) ${ranks} {a,b} {4}");
}

TEST(Text, GlobsKnowFolders) {
  EXPECT_TRUE(PathMatches("*.c", "src/a.c"));
  EXPECT_TRUE(PathMatches("./src/**/a.c", "src/a.c"));
  EXPECT_TRUE(PathMatches("src/kernels", "src/kernels/x/a.c"));
  EXPECT_FALSE(PathMatches("src/*.c", "src/x/a.c"));
  EXPECT_FALSE(PathMatches("src/a.c", "lib/src/a.c"));
}

TEST(Text, PrintableTextHasNoEscapesOrBrokenCharacters) {
  EXPECT_EQ(Printable("a\033[2J\xff\xc3\xa9\n"), "a[2J\xc3\xa9\n");
  EXPECT_EQ(LastLines("1\n2\n3\n", 2), "2\n3");
}

TEST(Records, FieldsSurviveAndAnUnfinishedRecordIsLeftOut) {
  Record record;
  record.AddAll("flag", {"", "a=b\nc"});
  const std::vector<Record> read = Record::DecodeAll(record.Encode() + "flag=x" + '\0');
  ASSERT_EQ(read.size(), 1);
  EXPECT_THAT(read[0].GetAll("flag"), ElementsAre("", "a=b\nc"));
}

TEST(Redactor, HidesPassedAndSecretLookingValuesAndUrlCredentials) {
  const Redactor redactor({{"LICENCE", "27000@lic"}, {"GH_TOKEN", "ghp_123"}, {"PATH", "/usr/bin"}},
                          {"LICENCE"});
  EXPECT_EQ(redactor.Redact("27000@lic ghp_123 /usr/bin https://me:p@ss@host.example/a@b"),
            "[hidden] [hidden] /usr/bin https://[hidden]@host.example/a@b");
}

TEST(Pattern, ARunawayMatchGivesUp) {
  EXPECT_THROW(Pattern("(a+)+$").Find(std::string(60, 'a') + "b"), UserError);
  EXPECT_THAT(MessageOf<UserError>([] { Pattern("a(b").group_count(); }), HasSubstr("parenthesis"));
  EXPECT_EQ(Pattern("^e = (\\S+)$").Find("x\r\ne = 4\r\n")->value, "4");
}

TEST(Capture, StopsACommandThatHangsAndReportsOneThatIsMissing) {
  EXPECT_TRUE(Capture({.arguments = {"sleep", "900"}}, std::chrono::seconds(0)).timed_out);
  EXPECT_EQ(Capture({.arguments = {"no-such-program"}}).exit_code, 127);
}

TEST(FileLock, HasOneHolderAtATime) {
  const TemporaryFolder folder;
  const fs::path file = folder.path() / "lock";
  Descriptor held = TryLock(file);
  EXPECT_TRUE(IsLocked(file));
  EXPECT_FALSE(TryLock(file));
  held.Close();
  EXPECT_FALSE(IsLocked(file));
}

TEST(BlobStore, NamesAFileByItsDigestAndByNothingElse) {
  const TemporaryFolder folder;
  const BlobStore blobs(folder.path() / "blobs");
  EXPECT_EQ(blobs.Put("abc"), "ba7816bf8f01cfea414140de5dae2223b00361a396177a9cb410ff61f20015ad");
  EXPECT_EQ(blobs.List().size(), 1);
  EXPECT_THROW(blobs.PathOf("../store"), std::invalid_argument);
}

TEST(Archive, KeepsTimesModesLinksAndOddNames) {
  const TemporaryFolder folder;
  const fs::path from = folder.path() / "from";
  const fs::path to = folder.path() / "to";
  Put(from / "d\xc3\xa9j\xff/run", "#!/bin/sh\n");
  fs::create_symlink(from / "d\xc3\xa9j\xff/run", from / "link");
  ArchiveWriter writer(folder.path() / "archive");
  writer.AddTree(from, "tree");
  writer.Finish();
  Unpack(folder.path() / "archive", to);

  EXPECT_EQ(fs::canonical(to / "tree/link"), to / "tree/d\xc3\xa9j\xff/run");
  EXPECT_TRUE(IsProgram(to / "tree/link"));
  EXPECT_EQ(fs::last_write_time(to / "tree/link"), fs::last_write_time(from / "link"));
}

TEST(Archive, NothingLandsOutsideItsFolder) {
  const TemporaryFolder folder;
  Put(folder.path() / "file", "x");
  ASSERT_TRUE(Shell("mkdir outside && ln -s $PWD/outside link && "
                    "tar -Pcf dots.tar --transform s,file,../outside/file, file && "
                    "tar -cf link.tar --transform s,file,link/file, link file",
                    folder.path())
                  .ok());
  for (const char* archive : {"dots.tar", "link.tar"}) {
    EXPECT_THROW(Unpack(folder.path() / archive, folder.path() / "to"), std::runtime_error)
        << archive;
  }
  EXPECT_TRUE(fs::is_empty(folder.path() / "outside"));
}

}  // namespace
}  // namespace qaas
