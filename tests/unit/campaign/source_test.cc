#include <sys/stat.h>

#include "cli/campaign/git.h"
#include "cli/campaign/project_survey.h"
#include "cli/campaign/results_marker.h"
#include "cli/campaign/starter.h"
#include "common/blobs/archive.h"
#include "common/shell.h"
#include "common/subprocess.h"
#include "tests/unit/campaign/project.h"

namespace qaas {
namespace {

using testing::UnorderedElementsAre;

class Sources : public ProjectTest {
 protected:
  Sources() {
    Put(top.path() / ".gitconfig",
        "[user]\nname = test\nemail = test@example.org\n[protocol \"file\"]\nallow = always\n");
  }

  fs::path Unpacked(const std::string& digest) {
    fs::path copy = top.path() / ("copy" + std::to_string(++copies_));
    Unpack(blobs.PathOf(digest), copy);
    return copy;
  }
  fs::path Copy(const std::string& more = "") {
    return Unpacked(Pack(kSmallest + more).source().digest());
  }

  static Strings Files(const fs::path& root) {
    Strings files;
    for (const auto& entry : fs::recursive_directory_iterator(root)) {
      if (!fs::is_directory(entry.symlink_status()))
        files.push_back(entry.path().lexically_relative(root));
    }
    return files;
  }

  std::string Shell(const std::string& command, const fs::path& where) const {
    const Captured done =
        Capture({.arguments = {"sh", "-ec", command}, .environment = submitter, .folder = where},
                std::chrono::minutes(10));
    EXPECT_TRUE(done.ok()) << command << "\n" << done.out << done.err;
    return std::string(Trim(done.out));
  }

  // Builds a copy with the campaign's own command, and returns the program.
  fs::path Built(const pb::Campaign& campaign) {
    const fs::path copy = Unpacked(campaign.source().digest());
    const Placeholders known{.values = {{"jobs", "1"}, {"cc", "cc"}}};
    Shell(known.InCommand(campaign.build().command()), copy);
    return copy / campaign.build().executable();
  }

 private:
  int copies_ = 0;
};

TEST_F(Sources, ASnapshotLeavesOutWhatIsNotSource) {
  submitter["QAAS_HOME"] = folder / "state";
  for (const char* name :
       {".git/config", "sub/.git", ".netrc", "me.access", "qaas-results/1/a", "state/db",
        "b/CMakeCache.txt", "b/a.o", "m/meson-private/a", "lib/CMakeLists.txt",
        "lib/CMakeCache.txt", "lib/CMakeFiles/a.o", "big/a.h5", "build/keep.c"}) {
    Put(folder / name, "x");
  }
  Put(folder / "out" / kResultsMarker, "");
  ASSERT_EQ(mkfifo((folder / "pipe").c_str(), 0600), 0);
  EXPECT_THAT(Files(Copy("source: {path: ., exclude: ['*.h5']}")),
              UnorderedElementsAre("Makefile", "qaas.yaml", "lib/CMakeLists.txt", "build/keep.c"));
}

TEST_F(Sources, ASnapshotKeepsTimesAndModes) {
  const fs::path script = Put(folder / "a b/gen.sh", "#!/bin/sh");
  fs::last_write_time(script, fs::last_write_time(script) - std::chrono::hours(99));
  const fs::path copy = Copy() / "a b/gen.sh";
  EXPECT_TRUE(fs::last_write_time(copy) == fs::last_write_time(script));
  EXPECT_TRUE(IsProgram(copy));
}

TEST_F(Sources, NoLinkLeadsOutOfASnapshot) {
  Put(top.path() / "beside/lib.c", "lib");
  Put(folder / "src/a.c", "a");
  Shell(
      "ln -s $PWD/src/a.c src/absolute; ln -s ../heat/src around; ln -s .. src/up; ln -s made "
      "later;"
      "ln -s ../beside out; ln -s ../beside/lib.c file; ln -s . ../beside/self; ln -s ../heat "
      "../beside/back;"
      "ln -s ../absent dangling; ln -s loop loop; ln -s out/../absent sneaky",
      folder);
  const fs::path copy = Copy();
  EXPECT_EQ(fs::read_symlink(copy / "src/absolute"), "a.c");
  EXPECT_EQ(fs::read_symlink(copy / "around"), "src");
  EXPECT_EQ(fs::read_symlink(copy / "later"), "made");
  EXPECT_EQ(ReadFile(copy / "file"), "lib");
  EXPECT_EQ(ReadFile(copy / "out/self/lib.c"), "lib");
  EXPECT_EQ(ReadFile(copy / "out/back/src/up/src/a.c"), "a");
  for (const std::string& name : Files(copy)) {
    if (!fs::is_symlink(copy / name)) continue;
    EXPECT_TRUE(IsWithin((copy / name).parent_path() / fs::read_symlink(copy / name), copy))
        << name;
  }
}

TEST_F(Sources, ALinkToAnAncestorIsRefusedUntilExcluded) {
  fs::create_symlink("..", folder / "up");
  EXPECT_THAT(Refusal(kSmallest), AllOf(HasSubstr("heat/up"), HasSubstr("exclude")));
  EXPECT_THAT(Files(Copy("source: {exclude: [up]}")),
              UnorderedElementsAre("Makefile", "qaas.yaml"));
}

TEST_F(Sources, ASourcePastTheLimitIsRefusedWithTheRemedy) {
  fs::resize_file(Put(folder / "dump.bin", ""), std::uintmax_t{3} << 30);
  EXPECT_THAT(Refusal(kSmallest), AllOf(HasSubstr("2 GiB at dump.bin"), HasSubstr("exclude")));
}

TEST_F(Sources, AnArchiveLosesItsSingleTopFolder) {
  Put(top.path() / "app-1.0/Makefile", "");
  Put(top.path() / "app-1.0/src/a.c", "");
  Shell("tar czf a.tgz app-1.0; tar cf flat.tar -C app-1.0 .; head -c 1100 flat.tar >cut.tar",
        top.path());
  EXPECT_THAT(Files(Copy("source: ../a.tgz")), UnorderedElementsAre("Makefile", "src/a.c"));
  EXPECT_THAT(Files(Copy("source: {path: ~/flat.tar, exclude: [src]}")), ElementsAre("Makefile"));
  EXPECT_EQ(Pack(kSmallest + "source: ../a.tgz").build().command(), "make -j{jobs}");
  EXPECT_THAT(Refusal(kSmallest + "source: ../cut.tar"), HasSubstr("qaas.yaml:3: "));
}

TEST_F(Sources, ARepositoryIsClonedAtItsRefWithSubmodules) {
  Put(top.path() / "lib/lib.c", "");
  Put(top.path() / "app/Makefile", "old");
  const std::string commit = Shell(R"(
      cd lib; git init -q; git add .; git commit -qm 1
      cd ../app; git init -q; git submodule -q add ../lib lib; git add .; git commit -qm 1
      git tag v1; git branch stable; git rev-parse HEAD; echo new >Makefile; git commit -qam 2)",
                                   top.path());
  for (const std::string& ref : Strings{"v1", "stable", commit.substr(0, 10)}) {
    const pb::Campaign campaign = Pack(kSmallest + "source: {git: ../app, ref: " + ref + "}");
    const fs::path copy = Unpacked(campaign.source().digest());
    EXPECT_EQ(campaign.source().revision(), commit);
    EXPECT_EQ(ReadFile(copy / "Makefile"), "old");
    EXPECT_THAT(Files(copy), UnorderedElementsAre("Makefile", ".gitmodules", "lib/lib.c"));
  }
  EXPECT_EQ(ReadFile(Copy("source: {git: ../app}") / "Makefile"), "new\n");
  EXPECT_THAT(Refusal(kSmallest + "source: {git: ../app, ref: v9}"),
              HasSubstr("cannot check out 'v9'"));
}

TEST_F(Sources, CredentialsInAUrlAreNeitherStoredNorShown) {
  const std::string text = kSmallest + "source: {git: 'file://me:hu@sh@/absent/a.git?token=hush'}";
  EXPECT_EQ(Read(text).source().origin(), "file:///absent/a.git");
  EXPECT_THAT(Refusal(text), AllOf(HasSubstr("cannot clone"), Not(HasSubstr("hu"))));
  EXPECT_EQ(WithoutCredentials("https://example.org/a@b"), "https://example.org/a@b");
}

TEST_F(Sources, TheRevisionShowsChangesAndLeavesTheRepositoryAlone) {
  EXPECT_EQ(Read(kSmallest).source().revision(), "");
  const std::string commit = Shell(
      "git init -q; git add Makefile; git commit -qm 1; git rev-parse HEAD; touch -d 2001-01-01 "
      "Makefile",
      folder);
  const std::string index = ReadFile(folder / ".git/index");
  EXPECT_EQ(Read(kSmallest).source().revision(), commit);
  EXPECT_EQ(ReadFile(folder / ".git/index"), index);
  Put(folder / "Makefile", "changed");
  EXPECT_EQ(Read(kSmallest).source().revision(), commit + "-dirty");
  Put(folder / "untracked/Makefile", "");
  EXPECT_EQ(Read(kSmallest + "source: untracked").source().revision(), "");
}

TEST_F(Sources, InputsTravelOrNameTheirPlace) {
  Put(folder / "decks/a.in", "deck");
  const fs::path mesh = Put(top.path() / "mesh.h5", "");
  const pb::Run run = Pack(kSmallest +
                           "run: {inputs: [decks/a.in, {from: decks/, link: true}, {from: "
                           "'{build}/big.in', as: in/b}, " +
                           mesh.string() + "]}")
                          .run();
  EXPECT_EQ(run.inputs(0).name(), "a.in");
  EXPECT_EQ(ReadFile(Unpacked(run.inputs(0).digest()) / "input"), "deck");
  EXPECT_EQ(ReadFile(Unpacked(run.inputs(1).digest()) / "input/a.in"), "deck");
  EXPECT_TRUE(run.inputs(1).link());
  EXPECT_EQ(run.inputs(2).ShortDebugString(), R"(name: "in/b" build_path: "big.in")");
  EXPECT_EQ(run.inputs(3).node_path(), mesh);
  EXPECT_TRUE(run.inputs(3).link());
}

TEST_F(Sources, TheDefaultCMakeCommandPutsTheProgramWhereItIsAskedFor) {
  Put(folder / "main.c", "int main(void) { return 0; }");
  Put(folder / "CMakeLists.txt",
      "cmake_minimum_required(VERSION 3.16)\nproject(a C)\nadd_executable(heat main.c)");
  for (const char* path : {"heat", "my build/heat"}) {
    EXPECT_TRUE(
        IsProgram(Built(Pack("check: exit-code\nbuild: {executable: " + std::string(path) + "}"))))
        << path;
  }
}

TEST_F(Sources, TheDefaultCommandFitsTheBuildSystem) {
  const auto command = [&] {
    return Read("check: exit-code\nbuild: {executable: src/a}").build().command();
  };
  fs::remove(folder / "Makefile");
  EXPECT_THAT(MessageOf<UserError>(command), HasSubstr("give `command`"));
  Put(folder / "src/Makefile", "");
  EXPECT_EQ(command(), "make -C src -j{jobs}");
  Put(folder / "src/a.F90", "");
  EXPECT_EQ(command(), "make -C src");
  Put(folder / "configure", "#!/bin/sh");
  EXPECT_EQ(command(), "./configure && make");
  Put(folder / "meson.build", "");
  Put(folder / "src/meson.build", "");
  EXPECT_EQ(command(), "meson setup build && meson compile -C build -j {jobs}");
}

using Starter = Sources;

TEST_F(Starter, FindsTheProgramOfEachBuildSystem) {
  Put(folder / "Makefile",
      "EXE = sim\r\n$(EXE): a.o \\\r\n b.o\r\n\t$(CC) $^ -o $@; echo done\r\n%.o: %.c\r\n\t$(CC) "
      "-c $< -o "
      "$@\r\n");
  EXPECT_THAT(SurveyProject(folder).executables, ElementsAre("sim"));
  Put(folder / "configure.ac", "");
  Put(folder / "src/Makefile.am", "bin_PROGRAMS = one heat");
  EXPECT_THAT(SurveyProject(folder).executables, ElementsAre("src/heat", "sim", "src/one"));
  Put(folder / "meson.build", "# executable('old')\nexe = executable('app', 'a.c')");
  EXPECT_THAT(SurveyProject(folder).executables, ElementsAre("build/app"));
  Put(folder / "CMakeLists.txt",
      "project(Flow C)\nset(EXE ${PROJECT_NAME}2.0)\nadd_executable(${EXE} a.c)");
  Put(folder / "src/CMakeLists.txt",
      "add_executable(cli a.c)\nset_target_properties(cli PROPERTIES OUTPUT_NAME x)");
  Put(folder / "tests/CMakeLists.txt", "add_executable(unit a.c)");
  EXPECT_THAT(SurveyProject(folder).executables, ElementsAre("build/Flow2.0", "build/src/x"));
  EXPECT_EQ(Read(StarterCampaign(folder)).build().executable(), "build/Flow2.0");
  EXPECT_THAT(StarterCampaign(folder), HasSubstr("also has meson.build, configure.ac, Makefile."));
}

TEST_F(Starter, TakesNoVariableForAProgram) {
  Put(folder / "Makefile", "SRC := $(wildcard */*.c)\nEXE := $(SRC:.c=)\n");
  EXPECT_THAT(SurveyProject(folder).executables, IsEmpty());
}

TEST_F(Starter, PrefersTheProgramThatTheFolderIsNamedAfter) {
  Put(folder / "xz-5.4/CMakeLists.txt", "add_executable(xzdec a.c)\nadd_executable(xz b.c)\n");
  EXPECT_THAT(SurveyProject(folder / "xz-5.4").executables, ElementsAre("build/xz", "build/xzdec"));
}

TEST_F(Starter, BuildsApartEvenWhereItFindsNoProgram) {
  Put(folder / "CMakeLists.txt", "project(lib C)\n");
  EXPECT_THAT(StarterCampaign(folder), HasSubstr("cmake -S . -B build "));
}

TEST_F(Starter, BuildsLooseSourcesWithOpenMp) {
  fs::remove(folder / "Makefile");
  Put(folder / "my main.c",
      "#include <omp.h>\nint main(void) {\n#pragma omp parallel\n;\nreturn omp_get_thread_num(); "
      "}");
  const std::string text = StarterCampaign(folder);
  EXPECT_THAT(text, HasSubstr("threads: 1"));
  ExpectMessage(Read(text).studies(0),
                "ranks {values: 0} threads {automatic: true} placements: SPREAD");
  EXPECT_TRUE(IsProgram(Built(Pack(text))));
}

TEST_F(Starter, KnowsEverySourceThatTheShimKnows) {
  fs::remove(folder / "Makefile");
  Put(folder / "main.C", "int main() {}");
  Put(folder / "main.ii", "int main() {}");
  EXPECT_THAT(StarterCampaign(folder), HasSubstr("{cxx} -O2 main.C -o"));
  Put(folder / "solve.for", "      END\n");
  EXPECT_THAT(StarterCampaign(folder), HasSubstr("{fc} -O2 main.C solve.for -o"));
}

const std::string kMpiMain = "#include <mpi.h>\nint main(void) { return MPI_Init(0, 0); }\n";

TEST_F(Starter, BuildsAHybridProjectThatNamesNoWrapper) {
  Put(folder / "main.c", kMpiMain + "void f(void) {\n#pragma omp parallel\n;\n}\n");
  Put(folder / "Makefile", "CC = gcc\nheat: main.c\n\t$(CC) main.c -o heat\n");
  const pb::Campaign campaign = Pack(StarterCampaign(folder));
  EXPECT_EQ(campaign.run().ranks(), 1);
  ExpectMessage(campaign.studies(0),
                "ranks {automatic: true} threads {automatic: true} placements: SPREAD");
  EXPECT_TRUE(IsProgram(Built(campaign)));

  fs::remove(folder / "Makefile");
  EXPECT_TRUE(IsProgram(Built(Pack(StarterCampaign(folder)))));
  Put(folder / "CMakeLists.txt", "project(heat C)\nadd_executable(heat main.c)\n");
  EXPECT_EQ(Read(StarterCampaign(folder)).build().env().at("CC"), "mpicc");
}

TEST_F(Starter, GivesRanksOnlyWhereTheBuildAsShippedHasMpi) {
  struct Project {
    std::string source;
    std::string build_file;
    std::string build;
    MpiUse use;
  };
  const std::string maybe = "#ifdef USE_MPI\n#include \"mpi.h\"\n#endif\n";
  const std::string finds = "if(WITH_MPI)\n find_package(MPI)\nendif()\n";
  const std::vector<Project> projects = {
      {"// #include <mpi.h>\n use mpi_tools\n", "Makefile", "CC = mpicc\n", MpiUse::kNone},
      {"  USE MPI_F08\r\n", "Makefile", "F = mpif90\r\na:\r\n\t$(F) a.f90\r\n", MpiUse::kBuilt},
      {"      include 'mpif.h'\n", "Makefile", "# compile with mpif77\nCOMPILER = f77\n",
       MpiUse::kThroughWrappers},
      {"#ifndef A_H\n#define A_H\n#include <mpi.h>\n#endif\n", "Makefile", "",
       MpiUse::kThroughWrappers},
      {maybe, "Makefile", "CC = mpicc\n", MpiUse::kBuilt},
      {maybe, "Makefile", "CC := icc\nCC := mpicc\nCC := $(CC) -w\n", MpiUse::kBuilt},
      {maybe, "Makefile", "CC = gcc\nifdef FAST\nCC = mpicc\nendif\n", MpiUse::kOptional},
      {kMpiMain, "ref/Makefile", "CC = mpicc\n", MpiUse::kBuilt},
      {maybe, "Makefile", "MPICC = mpicc\nCC = gcc\n", MpiUse::kOptional},
      {maybe, "Makefile", "ifdef MPI\nCC = mpicc\nendif\n", MpiUse::kOptional},
      {maybe, "Makefile", "DO_MPI = ON\nCC = mpicc\nifeq ($(DO_MPI), ON)\nendif\n", MpiUse::kBuilt},
      {kMpiMain, "CMakeLists.txt", "find_package(MPI REQUIRED)\n", MpiUse::kBuilt},
      {maybe, "CMakeLists.txt", "option(WITH_MPI \"MPI\" TRUE)\n" + finds, MpiUse::kBuilt},
      {maybe, "CMakeLists.txt", "option(WITH_MPI \"MPI\" OFF)\n" + finds, MpiUse::kOptional},
      {maybe, "CMakeLists.txt", finds, MpiUse::kOptional},
      {kMpiMain, "meson.build", "mpi = dependency('mpi')\n", MpiUse::kBuilt},
      {kMpiMain, "configure.ac", "AX_MPI\n", MpiUse::kBuilt},
  };
  fs::remove(folder / "Makefile");
  for (const auto& [source, build_file, build, use] : projects) {
    Put(folder / "a.F90", source);
    Put(folder / build_file, build);
    EXPECT_EQ(SurveyProject(folder).mpi, use) << source << build;
    const bool on = use == MpiUse::kBuilt || use == MpiUse::kThroughWrappers;
    const pb::Campaign campaign = Read(StarterCampaign(folder));
    EXPECT_EQ(campaign.run().ranks(), on ? 1 : 0) << source << build;
    EXPECT_EQ(campaign.studies_size(), on ? 1 : 0) << source << build;
    fs::remove(folder / build_file);
  }
}

TEST_F(Starter, LoadsEvenForAnEmptyFolder) {
  fs::remove(folder / "Makefile");
  const std::string text = StarterCampaign(folder);
  EXPECT_THAT(text, HasSubstr("A guess"));
  EXPECT_EQ(Read(text).build().executable(), "program");
}

using Examples = Sources;
const fs::path kExamples = QAAS_SOURCE_DIR "/configs/examples";

TEST_F(Examples, EachLoadsAndChecksItsOutput) {
  for (const char* file :
       {"heat/qaas.yaml", "nbody/qaas.yaml", "waves/qaas.yaml", "lz4.yaml", "lua.yaml"}) {
    const CampaignRequest request{kExamples / file, {"source=" + folder.string()}, submitter};
    EXPECT_EQ(CheckCampaign(request, ShippedFamilies()).checks_size(), 2) << file;
  }
}

TEST_F(Examples, HeatGivesOneAnswerForAnyThreadCount) {
  const fs::path heat =
      Built(PackCampaign({kExamples / "heat/qaas.yaml", {}, submitter}, ShippedFamilies(), blobs));
  const std::string command = " OMP_WAIT_POLICY=passive ./heat --size 50 --steps 100";
  const std::string serial = Shell("OMP_NUM_THREADS=1" + command, heat.parent_path());
  EXPECT_THAT(serial, testing::ContainsRegex("energy = [1-9]"));
  EXPECT_EQ(Shell("OMP_NUM_THREADS=3" + command, heat.parent_path()), serial);
}

TEST_F(Examples, WavesGivesOneAnswerForAnyLayout) {
  const fs::path waves =
      Built(PackCampaign({kExamples / "waves/qaas.yaml", {}, submitter}, ShippedFamilies(), blobs));
  const auto crest = [&](const std::string& start) {
    return Shell("OMP_WAIT_POLICY=passive " + start + " ./waves 50 100 | grep crest",
                 waves.parent_path());
  };
  Shell("make -B CC=mpicc.mpich", waves.parent_path());
  const std::string serial = crest("OMP_NUM_THREADS=1");
  EXPECT_THAT(serial, testing::ContainsRegex("crest = [1-9]"));
  EXPECT_EQ(crest("OMP_NUM_THREADS=2 mpirun.mpich -n 3"), serial);
}

}  // namespace
}  // namespace qaas
