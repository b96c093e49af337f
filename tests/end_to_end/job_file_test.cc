// A job file of Intel's QaaS, from its repositories to the two tables that QaaS writes.
#include <boost/format.hpp>
#include <sstream>

#include "tests/support/project/project.h"

namespace qaas {
namespace {

using testing::Contains;
using testing::MatchesRegex;
using testing::StartsWith;

// Its rate follows from how it was built and started, so no noise can touch the tables.
constexpr const char* kProgram = R"(#include <omp.h>
#include <stdio.h>
#include <string.h>
#include <stdlib.h>
#ifdef WITH_MPI
#include <mpi.h>
#endif
#include "spin.h"
int main(int argc, char** argv) {
  int rank = 0, ranks = 1, rate = 0;
#ifdef WITH_MPI
  MPI_Init(&argc, &argv);
  MPI_Comm_rank(MPI_COMM_WORLD, &rank);
  MPI_Comm_size(MPI_COMM_WORLD, &ranks);
#endif
  FILE* deck = fopen("rate.in", "r");
  if (!deck || fscanf(deck, "%d", &rate) != 1 || !fopen("local.in", "r")) return 1;
  if (argc != 2 || strcmp(argv[1], "2 1") || !getenv("TIDE")) return 2;
  const int workers = ranks * omp_get_max_threads();
#pragma omp parallel
  SPIN(120.0 / workers);
#ifdef __OPTIMIZE__
  rate *= FACTOR;
#endif
  if (rank == 0) printf("Throughput:  %d [cells/s]\n", rate * workers);
#ifdef WITH_MPI
  MPI_Finalize();
#endif
}
)";

constexpr const char* kJob = R"json({
  "account": {"QAAS_ACCOUNT": "acme"},
  "application": {
    "APP_NAME": "tide",
    "GIT": {"SRC_URL": "code", "BRANCH": "", "USER": "someone", "TOKEN": "hush-hush",
            "DATA_URL": "data", "DATA_DOWNLOAD_PATH": "decks", "DATA_COPY_FROM_FS": "local"},
    "RUN": {"APP_RUN_CMD": "<binary> \\\"2 1\\\"", "APP_ENV_MAP": {"TIDE": "high"},
            "FOM_REGEX": "'(?<=Throughput:).*(?=.cells/s.)'", "FOM_UNIT": "cells/s"}
  },
  "compiler": {"USER_CC": "%s", "USER_CC_VERSION": "latest",
               "USER_C_FLAGS": "-O0 -fopenmp -DFACTOR=2", "USER_EXTRA_CMAKE_FLAGS": "%s",
               "USER_TARGET": "tide", "USER_TARGET_LOCATION": "bin/tide"},
  "runtime": {"MPI": "%s", "OPENMP": "%s"}
})json";

std::string Job(const char* compiler, const char* cmake, const char* mpi, const char* openmp) {
  return (boost::format(kJob) % compiler % cmake % mpi % openmp).str();
}

class QaasJob : public Project {
 protected:
  QaasJob() {
    CopyProgram("spin.h");
    fs::rename(In("project/spin.h"), Write("code/tide.c", kProgram).parent_path() / "spin.h");
    Write("code/CMakeLists.txt", R"(cmake_minimum_required(VERSION 3.16)
project(tide C)
set(CMAKE_RUNTIME_OUTPUT_DIRECTORY bin)
add_compile_definitions(${EXTRA})
add_executable(tide tide.c)
add_custom_target(broken ALL COMMAND false)
)");
    Write("data/decks/rate.in", "100");
    Write("local/local.in", "");
    EXPECT_TRUE(Shell("for name in code data; do (cd $name && git init -q && git add . && "
                      "git -c user.name=a -c user.email=a@b commit -qm a) || exit; done")
                    .ok());
  }

  pb::Report Run(const std::string& file, const Strings& overrides) const {
    Strings arguments = {"run", file, "--out", In("out"), "--set", "profile=none"};
    for (const std::string& assignment : overrides) Append(arguments, Strings{"--set", assignment});
    const Captured ran = Qaas(arguments);
    EXPECT_TRUE(ran.ok()) << ran.out << ran.err;
    EXPECT_THAT(ran.out + ran.err, Not(HasSubstr("hush")));
    return ReadReport();
  }

  // With `*` for the timestamp and the time, and speed-ups to six digits.
  Strings Table(const std::string& name) const {
    Strings lines = Split(ReadFile(In("out") / name), '\n');
    for (std::size_t row = 1; row < lines.size(); ++row) {
      EXPECT_THAT(lines[row], MatchesRegex("20[-0-9]+T[0-9:]+Z,.*"));
      Strings cells;
      std::istringstream text(lines[row]);
      for (std::string cell; std::getline(text, cell, ',');)
        cells.push_back(cells.size() < 9 ? cell : (boost::format("%g") % std::stod(cell)).str());
      EXPECT_GT(std::stod(cells.at(7)), 0.05);
      cells.at(0) = cells.at(7) = "*";
      lines[row] = Join(cells, ",");
    }
    return lines;
  }
};

TEST_F(QaasJob, RunsAsItIsAndWritesTheTablesOfQaas) {
  Write("job.json", Job("gcc", "", "no", "strong"));
  const Captured plan = Qaas({"plan", "job.json"});
  EXPECT_THAT(plan.out, AllOf(HasSubstr("orig (baseline)"), HasSubstr("gcc_O3_native"),
                              HasSubstr("Scaling study 1: strong")))
      << plan.err;

  const pb::Report report =
      Run("job.json", {"variants=[{compiler: gcc}, {compiler: gcc, flags: -O2}]",
                       "measure.rounds=6", "scaling.threads=[1, 2]", "scaling.placement=spread"});
  EXPECT_EQ(report.verdict().best(), "gcc_O2");
  EXPECT_THAT(Table("qaas_compilers.csv"),
              ElementsAre("timestamp,app_name,compiler,option #,flags,#MPI,#OMP,time(s),GFlops/s,"
                          "FOM,Spd w.r.t orig,Spd w.r.t gcc",
                          "*,tide,gcc,1,-O2,1,1,*,,200,2,2", "*,tide,orig,0,default,1,1,*,,100,1,1",
                          "*,tide,gcc,0,default,1,1,*,,100,1,1"));
  EXPECT_THAT(Table("qaas_multicore.csv"),
              ElementsAre("timestamp,app_name,compiler,option #,#MPI,#OMP,affinity,time(s),"
                          "GFlops/s,FOM,Spd w.r.t gcc",
                          "*,tide,gcc,1,1,1,ref.,*,,200,1", "*,tide,gcc,1,1,2,scatter,*,,400,2"));
  EXPECT_EQ(Shell("grep -rl hush-hush ../out ../home").out, "");
}

TEST_F(QaasJob, ConvertsIntoAnotherFolderAndBuildsTheBaselineBehindMpisWrapper) {
  Write("job.json", Job("MPI-llvm", "-DEXTRA=WITH_MPI", "strong", "no"));
  fs::create_directory(In("project/tuning"));
  EXPECT_THAT(Qaas({"init", "tuning", "--from", "job.json"}).out, StartsWith("Wrote tuning/"));
  const std::string converted = ReadFile(In("project/tuning/qaas.yaml"));
  EXPECT_THAT(converted, Not(HasSubstr("hush")));
  EXPECT_EQ(Qaas({"init", "tuning", "--from", "job.json"}).exit_code, 2);
  EXPECT_EQ(ReadFile(In("project/tuning/qaas.yaml")), converted);
  EXPECT_THAT(Qaas({"init", "--from", "tuning/qaas.yaml"}).err, HasSubstr("is no job file"));
  EXPECT_FALSE(fs::exists(In("project/qaas.yaml")));

  const pb::Report report =
      Run("tuning/qaas.yaml", {"variants=[{compiler: gcc}]", "measure.rounds=2",
                               "scaling.ranks=[1, 2]", "scaling.placement=compact"});
  EXPECT_EQ(VariantOf(report, "orig").compiler(), "clang");
  EXPECT_THAT(VariantOf(report, "gcc_default").effective_flags(0).compiler(), StartsWith("gcc"));
  EXPECT_THAT(Table("qaas_multicore.csv"), Contains("*,tide,clang,0,2,1,compact,*,,200,2"));
}

}  // namespace
}  // namespace qaas
