// Job files of Intel's QaaS, and the inputs that they brought to the campaign file.
#include <fcntl.h>
#include <unistd.h>

#include <array>
#include <boost/algorithm/string/replace.hpp>
#include <csignal>

#include "cli/campaign/converted_job.h"
#include "common/blobs/archive.h"
#include "common/shell.h"
#include "common/subprocess.h"
#include "tests/unit/campaign/project.h"

namespace qaas {
namespace {

using testing::Pair;
using testing::UnorderedElementsAre;

constexpr const char* kJob = R"json({
	"account": {"QAAS_ACCOUNT": "acme"},
	"application": {
		"APP_NAME": "tide",
		"GIT": {
			"SRC_URL": "https://example.org/tide.git", "BRANCH": "",
			"USER": "", "TOKEN": "",
			"DATA_URL": "", "DATA_BRANCH": "", "DATA_USER": "", "DATA_TOKEN": "",
			"DATA_DOWNLOAD_PATH": "",
			"DATA_COPY_FROM_FS": "", "DATASET_LABEL": ""
		},
		"RUN": {
			"APP_RUN_CMD": "<binary> -n 4", "APP_DATA_ARGS": "",
			"APP_ENV_MAP": "",
			"FOM_REGEX": "", "FOM_TYPE": "", "FOM_UNIT": ""
		}
	},
	"compiler": {
		"USER_CC": "gcc", "USER_CC_VERSION": "latest",
		"USER_C_FLAGS": "", "USER_CXX_FLAGS": "", "USER_FC_FLAGS": "", "USER_LINK_FLAGS": "",
		"USER_EXTRA_CMAKE_FLAGS": "",
		"USER_TARGET": "tide", "USER_TARGET_LOCATION": "bin/tide"
	},
	"runtime": {"MPI": "", "OPENMP": ""}
}
)json";

// Keys to their values, as JSON writes them. All but objects get their quotes here.
using Changes = std::map<std::string, std::string>;

std::string JobWith(const Changes& changes) {
  std::string job = kJob;
  for (const auto& [key, value] : changes) {
    const std::size_t start = job.find('"' + key + "\": ") + key.size() + 4;
    job.replace(start, job.find('"', start + 1) + 1 - start,
                value.starts_with('{') ? value : '"' + value + '"');
  }
  return job;
}

class JobFile : public ProjectTest {
 protected:
  CampaignRequest JobRequest(const std::string& text, const Strings& overrides = {}) {
    notes.clear();
    return {Put(folder / "job.json", text), overrides, submitter,
            [this](const std::string& note) { notes.push_back(note); }};
  }
  pb::Campaign ReadJob(const Changes& changes, const Strings& overrides = {}) {
    return CheckCampaign(JobRequest(JobWith(changes), overrides), ShippedFamilies());
  }
  pb::Campaign PackJob(const Changes& changes, const Strings& overrides = {}) {
    return PackCampaign(JobRequest(JobWith(changes), overrides), ShippedFamilies(), blobs);
  }
  std::string RefusalOf(const std::string& text) {
    return MessageOf<UserError>([&] { CheckCampaign(JobRequest(text), ShippedFamilies()); });
  }
  std::string Converted(const Changes& changes) const {
    return ConvertedJob(
        TranslateJob(ReadCampaignOrJobFile(Put(folder / "job.json", JobWith(changes))),
                     CompilersOnPath(ShippedFamilies(), submitter)));
  }

  // Only these are on PATH: each command, and what its --version prints.
  void Install(const Environment& compilers) {
    submitter["PATH"] = top.path() / "bin";
    for (const auto& [command, version] : compilers)
      Put(top.path() / "bin" / command, "#!/bin/sh\necho '" + version + "'\n");
  }
  void Shell(const std::string& line) const {
    const Captured shell =
        Capture({.arguments = {"sh", "-ec", line}, .environment = submitter, .folder = top.path()});
    ASSERT_TRUE(shell.ok()) << shell.err;
  }
  // Of the folder's files, on the branch `trunk`.
  std::string Commit(const std::string& name) const {
    Shell("cd " + name +
          "; git init -qb trunk; git add .; git -c user.name=a -c user.email=a@b commit -qm a;"
          "git update-server-info");
    return top.path() / name;
  }
  // Each file that a run would find, and its content.
  Environment RunFolder(const pb::Campaign& campaign) const {
    Environment files;
    for (const pb::Input& input : campaign.run().inputs()) {
      const TemporaryFolder unpacked;
      Unpack(blobs.PathOf(input.digest()), unpacked.path() / "in");
      const fs::path root = unpacked.path() / "in/input";
      if (!fs::is_directory(root)) {
        files[input.name()] = ReadFile(root);
        continue;
      }
      for (const fs::path& file : fs::recursive_directory_iterator(root)) {
        if (fs::is_regular_file(file))
          files[input.name() / file.lexically_relative(root)] = ReadFile(file);
      }
    }
    return files;
  }

  Strings notes;
};

TEST_F(JobFile, IsACampaignWhoseBaselineHasTheUsersCompilerAndFlags) {
  const pb::Campaign campaign = ReadJob({{"USER_C_FLAGS", "-O2 -DN=4"},
                                         {"USER_FC_FLAGS", "-O1"},
                                         {"USER_LINK_FLAGS", "-lm"},
                                         {"USER_EXTRA_CMAKE_FLAGS", "-DFAST=1 -G Ninja"}});
  EXPECT_EQ(campaign.name(), "tide");
  EXPECT_EQ(campaign.source().origin(), "https://example.org/tide.git");
  EXPECT_EQ(campaign.build().command(),
            "cmake -S . -B qaas-build '-DCMAKE_C_FLAGS=-O2 -DN=4' -DCMAKE_Fortran_FLAGS=-O1 "
            "-DCMAKE_EXE_LINKER_FLAGS=-lm -DFAST=1 -G Ninja && "
            "cmake --build qaas-build --target tide --parallel {jobs}");
  EXPECT_EQ(campaign.build().executable(), "qaas-build/bin/tide");
  EXPECT_THAT(campaign.build().env(),
              UnorderedElementsAre(Pair("CC", "gcc"), Pair("CXX", "g++"), Pair("FC", "gfortran")));
  ExpectMessage(campaign.run(), "command: '{executable} -n 4' threads: 1 exit_codes: 0");
  EXPECT_EQ(campaign.baseline(), "orig");
  EXPECT_THAT(campaign.presets(), ElementsAre("standard"));
  EXPECT_EQ(campaign.checks_size() + campaign.metrics_size() + campaign.studies_size(), 0);
  EXPECT_THAT(campaign.DebugString(), Not(HasSubstr("acme")));
  EXPECT_THAT(notes, IsEmpty());
}

TEST_F(JobFile, TakesOverridesInTheCampaignFilesKeys) {
  const pb::Campaign campaign =
      ReadJob({{"OPENMP", "strong"}}, {"run.threads=2", "scaling=", "check={contains: ok}"});
  EXPECT_EQ(campaign.run().threads(), 2U);
  EXPECT_EQ(campaign.studies_size(), 0);
  EXPECT_EQ(campaign.checks(0).contains(), "ok");
}

TEST_F(JobFile, UndoesTheEscapesThatQaasNeededAndNoOthers) {
  const auto command = [&](const std::string& json) {
    return ReadJob({{"APP_RUN_CMD", json}}).run().command();
  };
  EXPECT_EQ(command(R"(<binary> -g \\\"2 2 1\\\")"), R"({executable} -g "2 2 1")");
  EXPECT_EQ(command(R"(<binary> \"say \\\"a\\\"\" < in)"), R"({executable} "say \"a\"" < in)");
  EXPECT_EQ(command(R"(<binary> a\\ b \ud83d\ude00)"), "{executable} a\\ b \U0001F600");
  EXPECT_EQ(ReadJob({{"APP_DATA_ARGS", "-b"}}).run().command(), "{executable} -n 4 -b");
}

TEST_F(JobFile, KeepsTextAsTextInTheBuildCommand) {
  const std::string command = ReadJob({{"USER_TARGET", "a; b $(c)"},
                                       {"USER_EXTRA_CMAKE_FLAGS", "-DA={jobs} -DB='${x} `y`' >z"}})
                                  .build()
                                  .command();
  const Captured words =
      Capture({.arguments = {"sh", "-c",
                             "cmake() { printf '%s\\n' \"$@\"; }; " +
                                 Placeholders{.values = {{"jobs", "7"}}}.InCommand(command)},
               .folder = folder});
  EXPECT_THAT(Split(words.out, '\n'),
              ElementsAre("-S", ".", "-B", "qaas-build", "-DA={jobs}", "-DB=${x} `y`", ">z",
                          "--build", "qaas-build", "--target", "a; b $(c)", "--parallel", "7"));
}

TEST_F(JobFile, GetsAQuotedFlagThroughCMakeWhole) {
  Put(folder / "CMakeLists.txt", "project(a NONE)\nfile(WRITE flags \"${CMAKE_C_FLAGS}\")\n");
  const pb::Campaign campaign =
      ReadJob({{"USER_C_FLAGS", R"(-DNAME='\"a b\"')"}, {"USER_TARGET", ""}});
  Shell("cd heat; " +
        Placeholders{.values = {{"jobs", "1"}}}.InCommand(campaign.build().command()));
  EXPECT_THAT(ShellSplit(ReadFile(folder / "flags")), ElementsAre(R"(-DNAME="a b")"));
}

TEST_F(JobFile, RanksByTheFigureOfMerit) {
  ExpectMessage(ReadJob({{"FOM_REGEX", R"('(?<=rate \\(x\\):).*')"}, {"FOM_UNIT", "s"}}).metrics(0),
                R"(name: "FOM" pattern: "(?<=rate \\(x\\):).*" in: "stdout" match: MATCH_LAST
                   unit: "s" higher_is_better: true)");
  EXPECT_FALSE(
      ReadJob({{"FOM_REGEX", "t=(.*)"}, {"FOM_TYPE", "TIME"}}).metrics(0).higher_is_better());
}

TEST_F(JobFile, GivesTheThreadsOfItsEnvironmentACoreEach) {
  ExpectMessage(ReadJob({{"APP_ENV_MAP", R"({"A": 1.10, "B": "", "OMP_NUM_THREADS": 4})"}}).run(),
                R"(command: "{executable} -n 4" threads: 4 exit_codes: 0
                   env {key: "A" value: "1.10"} env {key: "B" value: ""})");
}

TEST_F(JobFile, PutsTheCompilerBehindMpisWrappers) {
  Install({});
  for (const std::string prefix : {"MPI", "mpicc", "mpiicc"}) {
    const pb::Campaign campaign =
        ReadJob({{"USER_CC", prefix + "-icx"}, {"USER_CXX_FLAGS", "-cxx=icpx -O3"}});
    EXPECT_THAT(Environment(campaign.build().env().begin(), campaign.build().env().end()),
                testing::IsSupersetOf({Pair("CXX", "mpicxx"), Pair("OMPI_CC", "icx"),
                                       Pair("I_MPI_CXX", "icpx"), Pair("MPICH_FC", "ifx")}));
    EXPECT_THAT(campaign.build().command(), HasSubstr(" -DCMAKE_CXX_FLAGS=-O3 "));
    EXPECT_EQ(campaign.run().ranks(), 1U);
    EXPECT_THAT(notes, ElementsAre(HasSubstr("job.json:19: note: icx is not on this machine's")));
  }
  const auto alone = ReadJob({{"USER_CC", "mpiicc"}, {"USER_CXX_FLAGS", "-cxx=icpx"}}).build();
  EXPECT_EQ(alone.env().at("I_MPI_CC") + " " + alone.env().at("I_MPI_CXX"), "icc icpx");
  EXPECT_EQ(ReadJob({{"USER_CC", "mpicc"}}).build().env().size(), 3U);
}

TEST_F(JobFile, FindsTheCompilersVersionOrRefusesAnother) {
  const std::string gnu = "\nCopyright (C) 2022 Free Software Foundation, Inc.";
  Install({{"gcc", "gcc (GCC) 12.2.0" + gnu},
           {"gcc-11", "gcc-11 (GCC) 11.4.0" + gnu},
           {"clang", "clang version 14.0.6"}});
  const auto cxx = [&](const Changes& changes) { return ReadJob(changes).build().env().at("CXX"); };
  EXPECT_EQ(cxx({{"USER_CC_VERSION", "12"}}), "g++");
  EXPECT_EQ(cxx({{"USER_CC_VERSION", "11.4"}}), "g++-11");
  EXPECT_EQ(cxx({{"USER_CC", "gcc-11"}}), "g++-11");
  EXPECT_EQ(cxx({{"USER_CC", "llvm"}}), "clang++");
  for (const std::string version : {"11.1", "1"}) {
    EXPECT_THAT(RefusalOf(JobWith({{"USER_CC_VERSION", version}})),
                HasSubstr("job.json:19: the job asks for gcc " + version +
                          ", and gcc on this machine is gcc 12.2.0"));
  }
  EXPECT_THAT(RefusalOf(JobWith({{"USER_CC", "aocc"}})), HasSubstr("is clang 14.0.6"));
  ReadJob({{"USER_CC_VERSION", "13"}}, {"modules=[gcc/13]"});
  EXPECT_THAT(notes, ElementsAre(HasSubstr("asks for gcc 13")));
}

TEST_F(JobFile, ScalesWhatTheRuntimeSectionNames) {
  const auto study = [&](const std::string& mpi, const std::string& openmp) {
    const pb::Study read =
        ReadJob({{"USER_CC", "MPI-gcc"}, {"MPI", mpi}, {"OPENMP", openmp}}).studies().at(0);
    EXPECT_THAT(read.placements(), ElementsAre(pb::Run::SPREAD, pb::Run::COMPACT));
    return std::string(read.weak() ? "weak" : "strong") +
           (read.ranks().automatic() ? " ranks" : "") +
           (read.threads().automatic() ? " threads" : "") + (notes.empty() ? "" : ", noted");
  };
  EXPECT_EQ(study("no", "strong"), "strong threads");
  EXPECT_EQ(study("no", "weak"), "weak threads");
  EXPECT_EQ(study("strong", "no"), "strong ranks");
  EXPECT_EQ(study("strong", "strong"), "strong ranks threads");
  EXPECT_EQ(study("weak", "strong"), "weak ranks threads");
  EXPECT_EQ(study("weak", "weak"), "weak ranks, noted");
  EXPECT_EQ(study("strong", "weak"), "strong ranks, noted");
}

TEST_F(JobFile, RefusesAMistakeWithItsLineAndCause) {
  const std::vector<std::pair<Changes, std::string>> cases = {
      {{{"APP_NAME", R"(a\nb)"}}, ":4: application.APP_NAME: must be one line"},
      {{{"SRC_URL", ""}}, ":6: application.GIT.SRC_URL: cannot be empty"},
      {{{"SRC_URL", "https://example.org/a?t=x"}},
       ":6: application.GIT.SRC_URL: may hold a secret"},
      {{{"DATA_DOWNLOAD_PATH", "decks"}}, ":9: application.GIT.DATA_DOWNLOAD_PATH: is a path in"},
      {{{"DATA_URL", "a:b"}, {"DATA_DOWNLOAD_PATH", "../x"}}, "inside the data repository"},
      {{{"DATA_COPY_FROM_FS", "absent"}}, ":10: run.inputs.from: cannot find 'absent'"},
      {{{"APP_RUN_CMD", "./tide"}}, ":13: application.RUN.APP_RUN_CMD: does not start"},
      {{{"APP_RUN_CMD", "mpirun <binary>"}, {"MPI", "weak"}}, ":13: qaas starts the ranks"},
      {{{"APP_ENV_MAP", R"({"A B": ""})"}}, ":14: application.RUN.APP_ENV_MAP.A B: 'A B' is no"},
      {{{"APP_ENV_MAP", R"({"A": "", "A": ""})"}}, ":14: duplicate key 'A'"},
      {{{"FOM_REGEX", "(a)(b)"}}, ":15: value: the pattern has 2 groups"},
      {{{"FOM_REGEX", R"(\d+)"}}, ":15: not valid JSON; check the quotes, and write a backslash"},
      {{{"FOM_TYPE", "rate"}}, ":15: application.RUN.FOM_TYPE: 'rate' is not known; did you mean"},
      {{{"USER_CC", "MPI-gcx"}}, ":19: compiler.USER_CC: 'gcx' is no compiler"},
      {{{"USER_CC_VERSION", "new"}}, ":19: compiler.USER_CC_VERSION: expected latest or"},
      {{{"USER_C_FLAGS", "-I$HOME"}}, ":20: compiler.USER_C_FLAGS: make would misread"},
      {{{"USER_C_FLAGS", "O2"}}, ":20: 'O2' is not a flag"},
      {{{"USER_EXTRA_CMAKE_FLAGS", "-DA='"}}, ":21: compiler.USER_EXTRA_CMAKE_FLAGS: a quote is"},
      {{{"USER_TARGET_LOCATION", "/bin/sh"}}, ":22: compiler.USER_TARGET_LOCATION: '/bin/sh' must"},
      {{{"MPI", "yes"}}, ":24: runtime.MPI: 'yes' is not known"}};
  for (const auto& [changes, message] : cases)
    EXPECT_THAT(RefusalOf(JobWith(changes)), HasSubstr(message));

  const std::string job = kJob;
  EXPECT_THAT(RefusalOf(boost::replace_first_copy(job, "OPENMP", "OpenMP")),
              HasSubstr(":24: runtime: unknown key 'OpenMP'; did you mean 'OPENMP'?"));
  EXPECT_THAT(RefusalOf(job.substr(0, job.size() - 2)), HasSubstr(":24: not valid JSON; the file"));
  EXPECT_THAT(RefusalOf(job + job), HasSubstr(":26: not valid JSON; text follows"));
  EXPECT_THAT(RefusalOf(std::string(1000, '[')), HasSubstr("nested more than 32"));
  EXPECT_THAT(RefusalOf(JobWith({{"TOKEN", "hush\" hush"}})),
              AllOf(HasSubstr(":7: not valid JSON"), Not(HasSubstr("hush"))));
}

TEST_F(JobFile, NotesTheWebFormsKeysAndRefusesSettingsOfTheMachine) {
  const auto with = [](const std::string& sections) { return "{" + sections + "," + (kJob + 1); };
  EXPECT_EQ(RefusalOf(with(R"("library": {"USER_MATH": "MKL"},
      "system": {"USER_OPTION": {"CPU": ""}, "SEARCH_OPTIONS": {"HUGEPAGE": ["Default"]}})")),
            "no error");
  EXPECT_THAT(notes, ElementsAre(HasSubstr("job.json:1: note: USER_MATH is not used")));
  EXPECT_THAT(RefusalOf(with(R"("system": {"USER_OPTION": {"TURBO_BOOST": "Off"}})")),
              HasSubstr(":1: system.USER_OPTION.TURBO_BOOST: qaas changes no setting"));
}

TEST_F(JobFile, ReadsAlikeHoweverItWasSaved) {
  const std::string expected = ReadJob({}).run().DebugString();
  std::string utf16 = "\xFF\xFE";
  for (const char c : std::string(kJob)) utf16 += {c, '\0'};
  for (const std::string& text : {"\xEF\xBB\xBF" + std::string(kJob), utf16,
                                  boost::replace_all_copy(std::string(kJob), "\n", "\r\n"),
                                  boost::replace_all_copy(std::string(kJob), "\n", "")}) {
    EXPECT_EQ(CheckCampaign(JobRequest(text), ShippedFamilies()).run().DebugString(), expected);
  }
}

TEST_F(JobFile, ConvertsToACampaignFileOfTheSameCampaignWithoutCredentials) {
  Put(folder / "local/mesh", "m");
  const Changes changes = {{"APP_NAME", "null"},
                           {"SRC_URL", "https://someone:hush1@example.org/tide.git"},
                           {"BRANCH", "1.10"},
                           {"DATA_URL", "https://example.org/decks.git"},
                           {"DATA_USER", "someone"},
                           {"DATA_TOKEN", "hush2"},
                           {"DATA_DOWNLOAD_PATH", "a, b/"},
                           {"DATA_COPY_FROM_FS", "local"},
                           {"DATASET_LABEL", "small"},
                           {"APP_RUN_CMD", R"(<binary> \"a: #b\"\n<binary>)"},
                           {"APP_ENV_MAP", R"({"A": "", "B": "*x\n"})"},
                           {"FOM_REGEX", R"('\\d+')"},
                           {"USER_CC", "MPI-gcc"},
                           {"USER_C_FLAGS", R"(-DS='\"x y\"')"},
                           {"MPI", "weak"},
                           {"OPENMP", "strong"}};
  const std::string text = Converted(changes);
  EXPECT_THAT(text,
              AllOf(Not(HasSubstr("hush")), Not(HasSubstr("someone")),
                    HasSubstr("# QAAS_ACCOUNT: acme\n# DATASET_LABEL: small\n"),
                    HasSubstr("credentials for https://example.org/decks.git are left out"),
                    HasSubstr("  ref: 1.10\n"), HasSubstr(R"(decks.git", from: "a, b", as: ".")")));
  const auto placeless = [](pb::Campaign campaign) {
    campaign.clear_file();
    campaign.clear_baseline_location();
    campaign.clear_nodes_location();
    campaign.mutable_profiling()->clear_location();
    return campaign.DebugString();
  };
  EXPECT_EQ(placeless(Read(text)), placeless(ReadJob(changes)));
}

class JobData : public JobFile {
 protected:
  JobData() {
    for (const char* name : {"top", "decks/a.in", "decks/mesh/b.in", "other/c.in"})
      Put(top.path() / "data" / name, name);
    changes = {{"SRC_URL", Commit("heat")}, {"DATA_URL", Commit("data")}};
  }
  std::string PackRefusal() {
    return MessageOf<UserError>([&] { PackJob(changes); });
  }

  Changes changes;
};

TEST_F(JobData, PutsTheFilesOfARepositoryOrOfAPathInItIntoTheRunsFolder) {
  EXPECT_THAT(RunFolder(PackJob(changes)),
              ElementsAre(testing::Key("decks/a.in"), testing::Key("decks/mesh/b.in"),
                          testing::Key("other/c.in"), Pair("top", "top")));
  changes["DATA_DOWNLOAD_PATH"] = "decks/";
  EXPECT_THAT(RunFolder(PackJob(changes)),
              ElementsAre(Pair("a.in", "decks/a.in"), Pair("mesh/b.in", "decks/mesh/b.in")));
  changes["DATA_DOWNLOAD_PATH"] = "decks/mesh/b.in";
  EXPECT_THAT(RunFolder(PackJob(changes)), ElementsAre(Pair("b.in", "decks/mesh/b.in")));

  changes["DATA_BRANCH"] = "trunk";
  Shell(
      "cd data; git checkout -qb next; git rm -qr decks; git -c user.name=a -c user.email=a@b "
      "commit -qm b");
  EXPECT_EQ(RunFolder(PackJob(changes)).size(), 1U);
  changes["DATA_BRANCH"] = "";
  EXPECT_THAT(PackRefusal(), HasSubstr(":9: run.inputs.from: the repository has no 'decks/mesh/"));
}

TEST_F(JobFile, NoDataFolderMayHoldAFileWithAToken) {
  const ScopedVariable home("HOME", top.path());
  for (const char* data : {".", "..", "~/heat"}) {
    EXPECT_THAT(
        RefusalOf(JobWith({{"USER", "ann"}, {"TOKEN", "hush"}, {"DATA_COPY_FROM_FS", data}})),
        HasSubstr("holds this file"))
        << data;
  }
}

TEST_F(JobData, CopiesALocalFolderSoThatNoRunWritesIntoIt) {
  changes["DATA_DOWNLOAD_PATH"] = "other";
  changes["DATA_COPY_FROM_FS"] = Put(top.path() / "local/d.in", "d").parent_path();
  Put(top.path() / "local/.netrc", "private");
  EXPECT_THAT(RunFolder(PackJob(changes)),
              ElementsAre(Pair("c.in", "other/c.in"), Pair("d.in", "d")));
  EXPECT_EQ(PackJob(changes, {"run.inputs.1.link=true"}).run().inputs(0).node_path(),
            top.path() / "local/d.in");

  Put(top.path() / "local/c.in", "c");
  EXPECT_THAT(PackRefusal(), HasSubstr("'c.in' overlaps another input"));
  for (int i = 0; i < 1000; ++i) Put(top.path() / "local" / std::to_string(i), "");
  EXPECT_THAT(PackRefusal(), HasSubstr("has 1002 entries, and the limit with `as: .` is 1000"));
}

TEST_F(JobData, IsSaidInACampaignFileToo) {
  const std::string start = kSmallest + "run: {inputs: [";
  EXPECT_THAT(RunFolder(Pack(start + "{git: ../data, ref: trunk, from: other}]}")),
              ElementsAre(Pair("other/c.in", "other/c.in")));
  EXPECT_THAT(Refusal(start + "{git: ../data}]}"), HasSubstr(":3: run.inputs: give `from`"));
  EXPECT_THAT(Refusal(start + "{from: Makefile, ref: a}]}"), HasSubstr("without `git`"));
  EXPECT_THAT(Refusal(start + "{from: '{build}/a', as: .}]}"), HasSubstr("not known yet"));
}

// The test's own folder, on loopback, for one user.
class PrivateHost {
 public:
  PrivateHost(const fs::path& folder, const std::string& login) {
    std::array<int, 2> ends{};
    EXPECT_EQ(pipe2(ends.data(), O_CLOEXEC), 0);
    const Descriptor port(ends[0]);
    Descriptor out(ends[1]);
    server_.emplace(Command{
        .arguments = {"python3", QAAS_SOURCE_DIR "/tests/programs/private_files.py", folder, login},
        .descriptors = {{1, out.get()}}});
    out.Close();
    address_ = "127.0.0.1:" + std::string(Trim(ReadSome(port)));
  }
  PrivateHost(const PrivateHost&) = delete;
  PrivateHost& operator=(const PrivateHost&) = delete;
  ~PrivateHost() {
    server_->Signal(SIGKILL);
    server_->Wait();
  }
  const std::string& address() const { return address_; }

 private:
  std::optional<Subprocess> server_;
  std::string address_;
};

TEST_F(JobData, ClonesWithCredentialsThatReachNoCommandLineNoFileAndNoOtherHost) {
  const PrivateHost code(top.path(), "me@work:hush $1%");
  const PrivateHost data(top.path(), "you:hush2");
  Shell("git config --global credential.helper store");
  // Every command that git starts, with its arguments.
  submitter["GIT_TRACE2"] = top.path() / "commands";
  changes = {{"SRC_URL", "http://" + code.address() + "/heat/.git"},
             {"USER", "me@work"},
             {"TOKEN", "hush $1%"},
             {"DATA_URL", "http://you:hush%32@" + data.address() + "/data/.git"},
             {"DATA_DOWNLOAD_PATH", "top"}};
  const pb::Campaign campaign = PackJob(changes);
  EXPECT_THAT(RunFolder(campaign), ElementsAre(Pair("top", "top")));
  const auto tells_nothing = AllOf(Not(HasSubstr("hush")), Not(HasSubstr("me@work")));
  EXPECT_THAT(campaign.DebugString(), tells_nothing);
  EXPECT_THAT(ReadFile(top.path() / "commands"), AllOf(HasSubstr("remote-http"), tells_nothing));
  EXPECT_FALSE(fs::exists(top.path() / ".git-credentials"));

  // This one would take them, were they sent.
  const PrivateHost other(top.path(), "me@work:hush $1%");
  const std::string elsewhere = "http://" + other.address() + "/data/.git";
  EXPECT_THAT(MessageOf<UserError>([&] { PackJob(changes, {"source.git=" + elsewhere}); }),
              HasSubstr("cannot clone"));
  Shell(
      "cd heat; git -c protocol.file.allow=always submodule -q add ../data; "
      "git config -f .gitmodules submodule.data.url " +
      elsewhere);
  Commit("heat");
  EXPECT_THAT(PackRefusal(), HasSubstr("cannot clone the submodules"));

  changes["TOKEN"] = "hush3";
  EXPECT_THAT(PackRefusal(), AllOf(HasSubstr(":6: source: cannot clone"), tells_nothing));
}

}  // namespace
}  // namespace qaas
