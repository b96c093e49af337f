#include "common/installation.h"
#include "common/subprocess.h"
#include "tests/support/testing.h"

namespace qaas {
namespace {

TEST(AnalyzeProgram, NamesTheCpu) {
  const Captured run = Capture({.arguments = {HelperProgram("qaas-analyze"), "--cpu"}});
  EXPECT_TRUE(run.ok());
  EXPECT_THAT(run.out, testing::MatchesRegex("[a-z0-9_-]+\n"));
}

}  // namespace
}  // namespace qaas
