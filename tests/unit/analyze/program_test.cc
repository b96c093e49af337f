#include <random>

#include "agent/analyze/elf_image.h"
#include "common/installation.h"
#include "common/subprocess.h"
#include "tests/unit/analyze/subject.h"

namespace qaas {
namespace {

class AnalyzeProgram : public testing::Test {
 protected:
  pb::Analysis Ask(const fs::path& file, const std::vector<std::uint64_t>& offsets = {0}) {
    pb::AnalysisRequest request;
    request.set_path(file);
    request.mutable_file_offsets()->Assign(offsets.begin(), offsets.end());
    request.set_with_source(true);
    const Captured run = Run(request.SerializeAsString());
    EXPECT_TRUE(run.ok()) << run.exit_code << " " << run.err;
    pb::Analysis analysis;
    EXPECT_TRUE(analysis.ParseFromString(run.out));
    return analysis;
  }

  Captured Run(std::string_view input) {
    return Capture({.arguments = {"sh", "-c", R"(exec "$0" <"$1")", HelperProgram("qaas-analyze"),
                                  Put(tree_.Built("request"), input)}});
  }

  // Its bytes.
  std::string Build(const std::string& compiler) {
    tree_.Run(compiler + " -O2 -g -I../include ../src/names.cxx ../src/other.cxx -o program " +
              "-Wl,--unresolved-symbols=ignore-all" + tree_.PathMap());
    return ReadFile(tree_.Built("program"));
  }

  SubjectTree tree_;
};

TEST_F(AnalyzeProgram, NamesTheCpu) {
  const Captured run = Capture({.arguments = {HelperProgram("qaas-analyze"), "--cpu"}});
  EXPECT_TRUE(run.ok());
  EXPECT_THAT(run.out, testing::MatchesRegex("[a-z0-9_-]+\n"));
}

TEST_F(AnalyzeProgram, AnswersInTheOrderOfTheRequest) {
  Build("g++");
  const fs::path program = tree_.Built("program");
  const std::uint64_t warm = OffsetsOfMark(program, "warm").front();
  const pb::Analysis analysis = Ask(program, {warm, OffsetsOfMark(program, "other").front(), warm});
  Strings positions;
  for (const Sighting& seen : Sightings(analysis)) positions.push_back(seen.position);
  const std::string in_split = tree_.Where("src/names.cxx", "MARK(warm)");
  EXPECT_THAT(positions,
              ElementsAre(in_split, tree_.Where("src/other.cxx", "MARK(other)"), in_split));
  EXPECT_EQ(analysis.functions_size(), 2);
  EXPECT_EQ(analysis.sources_size(), 2);
  EXPECT_EQ(analysis.units_size(), 2);
}

TEST_F(AnalyzeProgram, SaysWhatIsWrongWithAFile) {
  const std::string bytes = Build("g++");
  tree_.Run("mkfifo fifo; gcc -I../include -c ../src/plain.c");
  const auto problem = [&](const fs::path& file) { return Ask(file).problem(); };
  EXPECT_EQ(problem(tree_.Built("absent")), "it does not exist");
  EXPECT_EQ(problem(tree_.Built("fifo")), "it is not a regular file");
  EXPECT_EQ(problem(tree_.root()), "it is not a regular file");
  EXPECT_EQ(problem(Put(tree_.Built("empty"), "")), "it is not an ELF file");
  EXPECT_EQ(problem(tree_.root() / "src/plain.c"), "it is not an ELF file");
  EXPECT_EQ(problem(tree_.Built("plain.o")), "it is neither a program nor a shared library");
  EXPECT_EQ(problem(Put(tree_.Built("cut"), bytes.substr(0, bytes.size() - 1))), "it is truncated");
}

TEST_F(AnalyzeProgram, KeepsTheNamesWhenLlvmCrashes) {
  std::string bytes = Build("g++ -gdwarf-5");
  const ElfImage image(tree_.Built("program"));
  // In the header of a line table, where LLVM 19 takes an unknown form for impossible.
  constexpr std::size_t kFormOfDirectories = 32;
  bytes[image.Section(".debug_line")->bytes.data() - image.bytes().data() + kFormOfDirectories] = 0;
  const fs::path damaged = Put(tree_.Built("damaged"), bytes);
  const Sighting seen = Sightings(Ask(damaged, OffsetsOfMark(damaged, "warm"))).front();
  EXPECT_EQ(seen.function.name(), "Split(int)");
  EXPECT_THAT(seen.frames, ElementsAre("Split"));
}

TEST_F(AnalyzeProgram, RefusesADamagedRequest) {
  const Captured run = Run("\xFF\xFF");
  EXPECT_EQ(run.exit_code, 1);
  EXPECT_EQ(run.err, "qaas-analyze: the request is damaged\n");
}

class DamagedFiles : public AnalyzeProgram, public testing::WithParamInterface<const char*> {
 protected:
  void SetUp() override {
    bytes_ = Build(GetParam());
    const ElfImage image(tree_.Built("program"));
    for (const ElfSection& section : image.sections()) {
      if (section.bytes.empty()) continue;
      const Stretch stretch{std::size_t(section.bytes.data() - image.bytes().data()),
                            section.bytes.size()};
      (section.name.starts_with(".debug") ? dwarf_ : others_).push_back(stretch);
      if (!image.CodeSection(section.range.start)) continue;
      for (std::size_t at = 0; at < stretch.size; at += 5) offsets_.push_back(stretch.start + at);
    }
    // The headers of the file, its segments and its sections.
    const std::size_t table = image.sections().size() * 64;
    others_.insert(others_.end(), 5, {0, 700});
    others_.insert(others_.end(), 10, {bytes_.size() - table, table});
  }

  struct Stretch {
    std::size_t start = 0;
    std::size_t size = 0;
  };

  std::string Flipped(const std::vector<Stretch>& stretches) {
    std::string bytes = bytes_;
    for (std::size_t flips = 1 + random_() % 12; flips > 0; --flips) {
      const auto& [start, size] = stretches[random_() % stretches.size()];
      // A section's start holds its header.
      bytes[start + random_() % (random_() % 4 == 0 ? std::min(size, 16UL) : size)] =
          char(random_());
    }
    return bytes;
  }

  // Sightings throws on a bad index.
  std::vector<Sighting> Checked(const pb::Analysis& analysis) {
    const std::vector<Sighting> sightings = Sightings(analysis);
    EXPECT_EQ(sightings.size(), offsets_.size());
    for (const Sighting& seen : sightings) {
      EXPECT_TRUE(seen.function.name().empty() || !seen.frames.empty());
    }
    return sightings;
  }

  pb::Analysis AskAbout(const std::string& bytes) {
    return Ask(Put(tree_.Built("damaged"), bytes), offsets_);
  }

  static constexpr int kTrials = 60;
  std::mt19937 random_{std::mt19937::default_seed + GTEST_FLAG_GET(random_seed)};
  std::string bytes_;
  std::vector<Stretch> dwarf_;
  std::vector<Stretch> others_;
  std::vector<std::uint64_t> offsets_;
};

TEST_P(DamagedFiles, GiveAProblemOrAValidAnswer) {
  for (int trial = 0; trial < kTrials; ++trial) {
    SCOPED_TRACE(trial);
    const pb::Analysis analysis =
        AskAbout(trial % 10 == 0 ? bytes_.substr(0, random_() % bytes_.size()) : Flipped(others_));
    if (analysis.problem().empty()) {
      Checked(analysis);
    } else {
      EXPECT_THAT(analysis.places(), IsEmpty());
    }
  }
}

TEST_P(DamagedFiles, KeepTheirNamesIfOnlyDwarfIsHit) {
  const std::vector<Sighting> intact = Checked(AskAbout(bytes_));
  for (int trial = 0; trial < kTrials; ++trial) {
    SCOPED_TRACE(trial);
    const std::vector<Sighting> damaged = Checked(AskAbout(Flipped(dwarf_)));
    for (std::size_t i = 0; i < intact.size(); ++i) {
      if (intact[i].function.name().empty()) continue;
      ASSERT_EQ(damaged.at(i).function.name(), intact[i].function.name());
    }
  }
}

INSTANTIATE_TEST_SUITE_P(Builds, DamagedFiles, testing::Values("g++ -flto", "clang++"));

}  // namespace
}  // namespace qaas
