#include "cli/campaign/layout.h"

#include <fmt/format.h>

#include <algorithm>
#include <boost/algorithm/string/replace.hpp>

#include "common/errors.h"
#include "common/files.h"
#include "common/shell.h"

namespace qaas {
namespace {

bool IsLauncher(const std::string& word) {
  return MatchesAny({"mpirun", "mpirun.*", "mpiexec", "mpiexec.*", "orterun", "prterun", "srun"},
                    fs::path(word).filename());
}

bool NamesBuild(const std::string& word) {
  return MatchesAny({"*{executable}*", "*{build}*"}, word);
}

// Of each simple command, its name and whatever else stands before the program.
Strings LeadingWords(std::string script) {
  boost::replace_all(script, "\\\n", "  ");
  const auto replace = [&](std::string_view characters, char with) {
    std::ranges::replace_if(
        script, [&](char c) { return characters.find(c) != characters.npos; }, with);
  };
  replace(";&|", '\n');
  replace("\t'\"()", ' ');
  Strings leading;
  for (const std::string& command : Split(script, '\n')) {
    Strings words = Split(command, ' ');
    std::erase_if(words, [](const std::string& word) { return word.find('=') != word.npos; });
    if (words.empty() || words[0].starts_with('#')) continue;
    const auto program = std::ranges::find_if(words, NamesBuild);
    leading.insert(leading.end(), words.begin(),
                   program == words.end() ? words.begin() + 1 : program);
  }
  return leading;
}

}  // namespace

std::uint32_t ReadCount(const YamlNode& node) {
  constexpr int kMost = 65'536;
  return node.Integer(1, kMost);
}

pb::Run::Placement ReadPlacement(const YamlNode& node) {
  return node.OneOf({"spread", "compact"}) == "spread" ? pb::Run::SPREAD : pb::Run::COMPACT;
}

void CheckCores(const YamlNode& where, std::uint64_t ranks, std::uint32_t threads) {
  constexpr std::uint64_t kMostCores = 1'000'000;
  if (ranks * threads <= kMostCores) return;
  where.Fail(fmt::format("{} ranks of {} threads pass the limit of 1,000,000 cores; ask for fewer",
                         ranks, threads));
}

pb::Layout ReadLayout(const YamlMap& map, pb::Layout layout) {
  if (const auto ranks = map.Find("ranks")) layout.set_ranks(ReadCount(*ranks));
  if (const auto threads = map.Find("threads")) layout.set_threads(ReadCount(*threads));
  if (const auto placement = map.Find("placement")) layout.set_placement(ReadPlacement(*placement));
  CheckCores(map.node(), layout.ranks(), layout.threads());
  return layout;
}

std::string ReadLauncher(const YamlNode& node) {
  const std::string line(Trim(node.Line()));
  if (line.find("{executable}") != line.npos)
    node.Fail("qaas adds the rank's command to this line; move {executable} to `command`");
  Strings words;
  try {
    words = ShellSplit(line);
  } catch (const UserError&) {
    node.Fail("a quote is not closed in " + Quoted(line));
  }
  const auto count =
      std::find_if(std::ranges::find_if(words, IsLauncher), words.end(), [](const auto& word) {
        return MatchesAny({"-n", "-n[0-9]*", "-np", "--np", "--ntasks", "--ntasks=*"}, word);
      });
  if (count != words.end() && line.find("{ranks}") == line.npos) {
    node.Fail(fmt::format("{} fixes the number of ranks; leave it out, or write {{ranks}} there",
                          Quoted(*count)));
  }
  return line == "mpirun" ? "" : line;
}

void CheckStartsNoRanks(const YamlNode& command) {
  const Strings words = LeadingWords(command.Text());
  const auto launcher = std::ranges::find_if(words, IsLauncher);
  if (launcher == words.end()) return;
  command.Fail(
      fmt::format("qaas starts the ranks, and runs this once in each; remove {} and its options, "
                  "or move them to `launcher`",
                  Quoted(*launcher)));
}

}  // namespace qaas
