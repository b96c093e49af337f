#include <rapidcheck.h>

#include "common/text.h"
#include "tests/fuzz/parsers/parsers.h"
#include "tests/support/testing.h"

namespace qaas {
namespace {

// Replaces a few pieces with others of its own, with any bytes, or with a telling word.
std::string Mutated(std::string text) {
  const auto below = [](std::size_t limit) {
    return *rc::gen::resize(rc::kNominalSize, rc::gen::inRange<std::size_t>(0, limit));
  };
  const Strings words = {"",   "\n", "'",   "\"", "\\", "-1", "0", "1e999", "99999999999999999999",
                         "{}", "[]", "\xff"};
  for (std::size_t left = 1 + below(3); left > 0; --left) {
    const Strings pieces = {text.substr(below(text.size() + 1), below(40)),
                            *rc::gen::resize(4, rc::gen::arbitrary<std::string>()),
                            words[below(words.size())]};
    text.replace(below(text.size() + 1), below(6), pieces[below(pieces.size())]);
  }
  return text;
}

TEST(Parsers, KeepTheirRulesOnMutatedSeeds) {
  for (const auto& [name, trial] : ParserTrials()) {
    const std::string seed = ReadFile(fs::path(QAAS_SOURCE_DIR) / "tests/fuzz/seeds" / name);
    EXPECT_TRUE(rc::check(name, [&, run = trial] {
      for (int i = 0; i < 10; ++i) run(Mutated(seed));
    }));
  }
}

}  // namespace
}  // namespace qaas
