#include "agent/connection/slurm_job.h"

#include <fcntl.h>
#include <unistd.h>

#include <cmath>
#include <thread>

#include "common/daemon/log.h"
#include "common/errors.h"
#include "common/pipe.h"
#include "common/task_files.h"

namespace qaas {
namespace {

using namespace std::chrono_literals;

// It must be running already, since a job that is ending starts no steps.
constexpr const char* kCleaner = R"sh(
trap 'if [ -O "$1" ] && [ -e "$1/$2" ]; then chmod -R u+rwX "$1"; rm -rf "$1"; fi' EXIT
trap exit TERM
read -r _
)sh";

}  // namespace

SlurmJob::SlurmJob(OwnJob job, bool must_know_end) : job_(std::move(job)) {
  for (int tries = must_know_end ? 3 : 1; tries > 0 && !has_answered_; --tries) IsEnding();
  if (must_know_end && !has_answered_)
    throw std::runtime_error("squeue does not list this job: " + complaint_);
}

SlurmJob::~SlurmJob() {
  to_cleaners_.Close();
  if (cleaners_) cleaners_->WaitFor(20s);
}

pb::AgentJob SlurmJob::Offer() const {
  pb::AgentJob offer;
  offer.set_id(ValidUtf8(job_.id));
  offer.set_node_list(job_.node_list);
  offer.set_node_count(job_.node_count);
  const std::lock_guard lock(mutex_);
  offer.set_limit_seconds(limit_seconds_);
  if (ends_at_)
    offer.set_seconds_left(
        std::max(0.0, std::chrono::duration<double>(*ends_at_ - Clock::now()).count()));
  return offer;
}

bool SlurmJob::Look() {
  asked_at_ = Clock::now();
  Command command{SqueueCommand(), SlurmClientEnvironment(CurrentEnvironment())};
  command.arguments.push_back("--jobs=" + job_.id);
  const Captured listed = Capture(command, 30s);
  std::vector<JobStatus> jobs = ParseSqueue(listed.out);
  // One element of an array has the id of the whole.
  std::erase_if(jobs, [&](const JobStatus& job) { return job.id != job_.id; });
  if (jobs.empty()) {
    complaint_ = LastLines(listed.err, 1);
    Log(Severity::kWarning, "job_not_listed", {{"cause", complaint_}});
    // In doubt no variant is blamed, unless squeue never works here.
    return has_answered_;
  }
  has_answered_ = true;
  const std::lock_guard lock(mutex_);
  const std::optional<Clock::time_point> before = std::exchange(ends_at_, std::nullopt);
  limit_seconds_ = jobs[0].limit_seconds.value_or(0);
  const std::optional<double> left = jobs[0].seconds_left;
  if (left) ends_at_ = asked_at_ + std::chrono::seconds(std::lround(*left));
  // A pre-emption with a grace time brings its end forward, and signals its steps.
  const bool cut_short = ends_at_ && (!before || *ends_at_ < *before - 35s);
  return jobs[0].phase() != JobStatus::Phase::kRunning || left == 0 || cut_short;
}

bool SlurmJob::IsEnding() {
  const Clock::time_point failed_at = Clock::now();
  const std::lock_guard lock(asking_);
  if (asked_at_ < failed_at) {
    std::this_thread::sleep_until(asked_at_ + 2s);
    was_ending_ = Look();
  }
  return was_ending_;
}

void SlurmJob::CleanUpLater(const fs::path& scratch) {
  const std::lock_guard lock(mutex_);
  if (job_.node_count == 1 || (cleaners_ && !cleaners_->WaitFor({}))) return;
  Pipe lifeline;
  to_cleaners_ = std::move(lifeline.write_end);
  const Descriptor nowhere = Open("/dev/null", O_WRONLY);
  Command command =
      OnOtherNodes(job_, {"/bin/sh", "-c", kCleaner, "qaas", scratch, std::string(kOutpostFile)});
  command.descriptors = {{0, lifeline.read_end.get()}, {1, nowhere.get()}, {2, nowhere.get()}};
  cleaners_.emplace(command);
}

}  // namespace qaas
