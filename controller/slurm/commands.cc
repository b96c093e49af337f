#include "controller/slurm/commands.h"

#include <fmt/format.h>
#include <unistd.h>

#include "common/account.h"
#include "common/installation.h"
#include "common/shell.h"
#include "common/slurm/own_job.h"
#include "common/subprocess.h"
#include "controller/slurm/batch_job.h"

namespace qaas {
namespace {

// Longer than sbatch itself tries, since no signal of ours may get through sudo.
constexpr auto kPatience = std::chrono::seconds(180);

// One's own job gets one's environment, as from any sbatch, but for a job that we ourselves run in.
Environment JobEnvironment() {
  Environment environment = CurrentEnvironment();
  std::erase_if(environment, [](const auto& variable) {
    return MatchesAny(
        {"SLURM*", "SBATCH_JOB_NAME", "SBATCH_ARRAY_INX", "SBATCH_WAIT", "SBATCH_CLUSTERS"},
        variable.first);
  });
  environment.merge(SlurmClientEnvironment(CurrentEnvironment()));
  return environment;
}

struct Reply {
  std::string out;
  std::string error;
};

Reply Ask(const Strings& words, const std::string& account, const SlurmSite& site,
          const std::string& script = "") {
  Command command{.environment = SlurmClientEnvironment(CurrentEnvironment()),
                  .folder = "/",
                  .own_session = true};
  if (account != OwnAccountName()) {
    // That would be the controller's own, and the job would inherit it.
    command.environment.erase("SLURM_JWT");
    const Placeholders placeholders{.values = {{"user", account}}};
    for (const std::string& word : site.submit_as)
      command.arguments.push_back(placeholders.InText(word));
  } else if (!script.empty()) {
    command.environment = JobEnvironment();
  }
  Append(command.arguments, words);
  const Descriptor input = MemoryFile(script);
  command.descriptors[STDIN_FILENO] = input.get();

  const Captured done = Capture(command, kPatience);
  if (done.ok()) return {done.out};
  if (done.timed_out) return {.error = words[0] + " timed out"};
  const std::string said =
      Join(Split(LastLines(done.err.empty() ? done.out : done.err, 4), '\n'), "; ");
  if (said.starts_with("sudo:"))
    return {.error =
                said + " (ask the admin whether the controller may use Slurm as " + account + ")"};
  return {.error = said.empty() ? fmt::format("{} exited with code {}", words[0], done.exit_code)
                                : said};
}

double TimeLimitFor(const SlurmOrder& order, const SlurmSite& site) {
  const pb::Pool& pool = order.allocation.pool();
  if (pool.time_seconds() > 0) return pool.time_seconds();
  const std::string partition = pool.partition().empty() && order.account == OwnAccountName()
                                    ? Lookup(CurrentEnvironment(), "SBATCH_PARTITION")
                                    : pool.partition();
  const auto limit = TimeLimitIn(Ask(SinfoCommand(), order.account, site).out, partition);
  return std::min(order.wanted_seconds, limit.value_or(order.wanted_seconds));
}

}  // namespace

SlurmAnswer SubmitJob(const SlurmOrder& order, const SlurmSite& site, Access access) {
  const double seconds = TimeLimitFor(order, site);
  if (order.later_nodes > order.allocation.node_count()) {
    pb::Allocation largest = order.allocation;
    largest.set_node_count(order.later_nodes);
    Strings trial = SbatchCommand(largest, seconds);
    trial.emplace_back("--test-only");
    const Reply reply = Ask(trial, order.account, site, "#!/bin/sh\n");
    // Nodes that are drained or reserved will come back.
    if (!reply.error.empty() && !MatchesAny({"*drained or reserved*"}, reply.error))
      return {fmt::format("for {} nodes, {}", order.later_nodes, reply.error)};
  }
  access.token = order.token;
  const std::string script =
      JobScript(site.agent.empty() ? ShellQuote(MainProgram("qaas-agent").native()) : site.agent,
                AccessFileText(access, "the job " + order.allocation.name()));
  const Reply reply = Ask(SbatchCommand(order.allocation, seconds), order.account, site, script);
  return {reply.error, JobIdIn(reply.out)};
}

SlurmAnswer PollJobs(const SlurmOrder& order, const SlurmSite& site) {
  Strings command = SqueueCommand();
  Append(command, Strings{"--user=" + order.account, "--name=" + Join(order.names, ",")});
  const Reply reply = Ask(command, order.account, site);
  return {.error = reply.error, .jobs = ParseSqueue(reply.out)};
}

SlurmAnswer CancelJob(const SlurmOrder& order, const SlurmSite& site) {
  return {Ask({"scancel", "--user=" + order.account, "--name=" + order.names.at(0)}, order.account,
              site)
              .error};
}

}  // namespace qaas
