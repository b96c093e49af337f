#include "controller/coordinate/scouting.h"

#include <algorithm>
#include <cstring>

#include "toolchain/recipes.h"

namespace qaas {
namespace {

using Compiler = pb::SurveyResult::Compiler;

std::ptrdiff_t CountMissing(const pb::SurveyResult& result) {
  return std::ranges::count_if(result.compilers(),
                               [](const Compiler& one) { return one.candidates().empty(); });
}

std::ptrdiff_t CountLanguages(const pb::Toolchain& toolchain) {
  return std::ranges::count_if(
      kLanguages, [&](Language language) { return !ToolOf(toolchain, language).path().empty(); });
}

bool IsBetter(const Compiler& other, const Compiler& known) {
  if (other.candidates().empty() || known.candidates().empty()) return !other.candidates().empty();
  const pb::Toolchain& theirs = other.candidates(0);
  const pb::Toolchain& ours = known.candidates(0);
  if (CountLanguages(theirs) != CountLanguages(ours))
    return CountLanguages(theirs) > CountLanguages(ours);
  return known.discovered() &&
         strverscmp(LeadingTool(theirs).version().c_str(), LeadingTool(ours).version().c_str()) > 0;
}

}  // namespace

void Scouting::Add(const Prospect& node, const pb::SurveyResult& result) {
  // The richest first, since its default compilers are the likeliest to build the project.
  const auto poorer = std::ranges::find_if(answers_, [&](const Answer& answer) {
    return answer.node.compilers.size() < node.compilers.size();
  });
  answers_.insert(poorer, {node, result});
}

pb::SurveyResult Scouting::MergedIn(const std::string& node_class) const {
  pb::SurveyResult merged;
  bool first = true;
  for (const auto& [node, result] : answers_) {
    if (node.node_class != node_class) continue;
    if (std::exchange(first, false)) {
      merged = result;
      continue;
    }
    for (const Compiler& other : result.compilers()) {
      const auto known = std::ranges::find_if(*merged.mutable_compilers(), [&](const auto& one) {
        return one.name() == other.name() && one.discovered() == other.discovered();
      });
      if (known == merged.mutable_compilers()->end()) {
        *merged.add_compilers() = other;
      } else if (IsBetter(other, *known)) {
        *known = other;
      }
    }
  }
  return merged;
}

const Scouting::Answer& Scouting::Leader() const {
  const Answer* leader = &answers_.at(0);
  std::ptrdiff_t fewest = PTRDIFF_MAX;
  std::set<std::string> classes;
  for (const Answer& answer : answers_) {
    if (!classes.insert(answer.node.node_class).second) continue;
    const std::ptrdiff_t missing = CountMissing(MergedIn(answer.node.node_class));
    if (missing >= fewest) continue;
    leader = &answer;
    fewest = missing;
  }
  return *leader;
}

std::set<std::string> Scouting::WorthAsking(const pb::SurveyTask& task,
                                            const std::vector<Prospect>& prospects) const {
  const std::string& best_class = Leader().node.node_class;
  const bool missing = CountMissing(MergedIn(best_class)) > 0;
  if (task.diagnose()) return {};

  std::set<std::string> asked;
  std::set<std::pair<std::string, std::string>> announced;
  for (const Answer& answer : answers_) {
    asked.insert(answer.node.name);
    for (const std::string& compiler : answer.node.compilers)
      announced.emplace(answer.node.node_class, compiler);
  }
  std::set<std::string> promising;
  std::set<std::string> others;
  for (const Prospect& node : prospects) {
    if (asked.contains(node.name) || (!missing && node.node_class != best_class)) continue;
    const bool has_news = std::ranges::any_of(node.compilers, [&](const std::string& compiler) {
      return !announced.contains({node.node_class, compiler});
    });
    (has_news ? promising : others).insert(node.name);
  }
  return promising.empty() && missing && asked.size() < kMostBlindTries ? others : promising;
}

pb::TaskResult Scouting::Merged(const std::vector<Prospect>& prospects) const {
  const Prospect& leader = Leader().node;
  pb::TaskResult result;
  result.set_node(leader.name);
  pb::SurveyResult& survey = *result.mutable_survey() = MergedIn(leader.node_class);
  // The controller's own word, since the owner could have changed the task's.
  survey.mutable_machine()->set_node_class(leader.node_class);
  survey.set_toolset(leader.toolset);
  survey.set_node_count(std::ranges::count(prospects, leader.node_class, &Prospect::node_class));
  survey.set_most_nodes(leader.node_count);
  for (const Prospect& node : prospects) {
    if (node.node_class == leader.node_class)
      survey.set_most_nodes(std::max(survey.most_nodes(), node.node_count));
  }
  // Half, so that a job that has done one such task and a slow one still has time.
  survey.set_longest_task_seconds(leader.job_seconds / 2);
  return result;
}

}  // namespace qaas
