#include "agent/task/survey.h"

#include <boost/math/statistics/univariate_statistics.hpp>
#include <chrono>
#include <cmath>
#include <numeric>

#include "agent/profile/analyzer.h"
#include "agent/topology/machine.h"
#include "common/errors.h"
#include "toolchain/discovery.h"
#include "toolchain/probe.h"
#include "toolchain/recipes.h"
#include "toolchain/task_environment.h"

namespace qaas {
namespace {

// Sweeps over more memory than a core's own caches hold, so that neighbours show.
double MeasureNoise() {
  constexpr int kSamples = 30;
  constexpr int kSweeps = 30;
  std::vector<double> data(1 << 20, 1.0);
  std::vector<double> seconds;
  for (int sample = 0; sample <= kSamples; ++sample) {
    const auto start = std::chrono::steady_clock::now();
    for (int sweep = 0; sweep < kSweeps; ++sweep) {
      const volatile double sum = std::accumulate(data.begin(), data.end(), 0.0);
      data[sweep] = sum / double(data.size());
    }
    if (sample > 0)
      seconds.push_back(
          std::chrono::duration<double>(std::chrono::steady_clock::now() - start).count());
  }
  const auto [mean, variance] = boost::math::statistics::mean_and_sample_variance(seconds);
  return std::sqrt(variance) / mean;
}

void TryToolchain(const pb::Toolchain& toolchain, const Families& families,
                  const Environment& environment, pb::SurveyResult& result) {
  pb::Recipe recipe;
  recipe.mutable_variant()->set_compiler(toolchain.name());
  *recipe.add_toolchains() = toolchain;
  const TemporaryFolder project;
  for (const Language language : kLanguages) {
    if (ToolOf(toolchain, language).path().empty()) continue;
    const auto problem = [&](bool openmp) {
      pb::ProjectFacts needs;
      needs.set_link_language(KeyOf(language));
      needs.set_openmp(openmp);
      return ProbeRecipe(recipe, needs, project.path(), families, environment)
          .value_or(ProbeFailure())
          .reason;
    };
    pb::SurveyResult::Trial& trial = *result.add_trials();
    *trial.mutable_tool() = ToolOf(toolchain, language);
    trial.set_language(KeyOf(language));
    trial.set_problem(problem(false));
    trial.set_openmp_problem(problem(true));
  }
}

}  // namespace

pb::SurveyResult Survey(const pb::Campaign& campaign, const pb::SurveyTask& task) {
  const Families families = Families::Load();
  const Environment environment = CampaignEnvironment(campaign);
  pb::SurveyResult result;
  *result.mutable_machine() = DescribeMachine();
  result.mutable_machine()->set_micro_architecture(MicroArchitecture());

  for (const std::string& name : task.names()) {
    pb::SurveyResult::Compiler& compiler = *result.add_compilers();
    compiler.set_name(name);
    try {
      const pb::Toolchain found =
          ResolveChoice(ChoiceNamed(campaign.compilers(), name), families, environment);
      *compiler.add_candidates() = found;
    } catch (const UserError& error) {
      compiler.set_problem(RedactorFor(campaign, environment).Shown(error.what()));
    }
  }
  if (!task.discover()) return result;

  CompilerFinder finder(families, environment);
  for (auto family = families.all().rbegin(); family != families.all().rend(); ++family) {
    const std::vector<pb::Toolchain> installed = finder.Installed(*family);
    if (installed.empty()) continue;
    pb::SurveyResult::Compiler& compiler = *result.add_compilers();
    compiler.set_name(family->name);
    compiler.set_discovered(true);
    compiler.mutable_candidates()->Assign(installed.begin(), installed.end());
    for (const pb::Toolchain& toolchain : installed) {
      if (task.diagnose()) TryToolchain(toolchain, families, environment, result);
    }
  }
  if (task.diagnose()) result.set_noise(MeasureNoise());
  return result;
}

}  // namespace qaas
