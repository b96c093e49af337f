#include "controller/slurm/batch_job.h"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>

#include "common/slurm/job_status.h"

namespace qaas {

Strings SbatchCommand(const pb::Allocation& allocation, double seconds) {
  const pb::Pool& pool = allocation.pool();
  // No file system need be shared, so the job neither starts in a folder of ours nor writes to one.
  Strings command = {"sbatch",
                     "--parsable",
                     "--no-requeue",
                     "--chdir=/",
                     "--output=/dev/null",
                     "--job-name=" + allocation.name(),
                     fmt::format("--nodes={}", allocation.node_count()),
                     fmt::format("--time={}", std::lround(std::ceil(seconds / 60))),
                     pool.cpu_count() == 0 ? "--exclusive"
                                           : fmt::format("--ntasks-per-node={}", pool.cpu_count())};
  for (const auto& [option, value] :
       {std::pair("--partition=", pool.partition()), std::pair("--constraint=", pool.constraint()),
        std::pair("--account=", allocation.slurm_account())}) {
    if (!value.empty()) command.push_back(option + value);
  }
  Append(command, pool.options());
  return command;
}

std::string JobScript(const std::string& agent, const std::string& access_file) {
  // The shell outlives SIGTERM, or Slurm would kill the agent before it has given its task back.
  // The job's comment is the one place where squeue shows an agent's last words.
  return fmt::format(R"sh(#!/bin/sh
trap : TERM
fail() {{
  scontrol update JobId="$SLURM_JOB_ID" Comment="$(printf '%s\n' "$1" | tail -n 1 | cut -c 1-400)"
  exit 1
}}
home=$(mktemp -d "${{TMPDIR:-/tmp}}/qaas-job-XXXXXXXX" 2>&1) || fail "$home"
trap 'trap "" TERM; rm -rf "$home"' EXIT
(umask 077 && cat >"$home/access") <<'END'
{1}END
{{ {0} --allocated --access "$home/access" --home "$home"; }} >"$home/log" 2>&1 ||
  fail "the agent ended with status $?: $(tail -n 1 "$home/log")"
)sh",
                     agent, access_file);
}

std::string JobIdIn(std::string_view output) {
  // A site's wrapper may talk first, and a federation adds ";CLUSTER".
  const std::string line = LastLines(Trim(output), 1);
  const std::string id(Trim(line.substr(0, line.find(';'))));
  return id.find_first_not_of("0123456789") == id.npos ? id : "";
}

Strings SinfoCommand() { return {"sinfo", "--noheader", "--all", "--format=%P|%l"}; }

std::optional<double> TimeLimitIn(std::string_view sinfo_output, const std::string& partitions) {
  std::optional<double> least;
  for (const std::string& line : Split(sinfo_output, '\n')) {
    const Strings fields = Split(line, '|');
    if (fields.size() != 2) continue;
    const bool is_default = fields[0].ends_with('*');
    const std::string name = fields[0].substr(0, fields[0].find('*'));
    const std::optional<double> limit = SlurmSeconds(fields[1]);
    if (limit && (partitions.empty() ? is_default : Contains(Split(partitions, ','), name)))
      least = std::min(*limit, least.value_or(*limit));
  }
  return least;
}

}  // namespace qaas
