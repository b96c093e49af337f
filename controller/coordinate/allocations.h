// The life of the controller's Slurm jobs: what to ask Slurm next, and what follows from its
// answer.
#pragma once

#include <map>
#include <optional>
#include <string>

#include "controller/coordinate/docket.h"
#include "controller/slurm/order.h"

namespace qaas {

class Allocations {
 public:
  // What it is asked for. None of this outlasts the controller.
  struct Purpose {
    std::string campaign;
    // The campaign has another job that could do its work.
    bool further = false;
    double wanted_seconds = 0;
    std::uint32_t later_nodes = 0;
  };
  struct Job {
    pb::Allocation row;
    Purpose purpose;
    bool submitted = false;
    // Slurm's latest word.
    std::optional<JobStatus> status;
    // Its agent's name, once that has joined.
    std::string node;
    bool worked = false;
    // When it last had work, or was last of use to some.
    double needed_at = 0;
    // Since when it has been submitted or running without an agent; and when Slurm may be asked
    // next.
    double since = 0;
    double due = 0;
    // Polls or cancellations in a row that went wrong.
    int mishaps = 0;
  };

  // A shared controller takes up the jobs that it finds stored. A private one ends them.
  Allocations(Situation& situation, Fleet& fleet, Docket& docket);

  const std::map<std::string, Job>& jobs() const { return jobs_; }
  // Null until its agent has joined.
  const Fleet::Node* NodeOf(const Job& job) const;
  // No new job for that owner and pool, since the last has failed only just now.
  bool MustWait(const std::string& owner, const std::string& pool) const;

  void Request(pb::Allocation row, const Purpose& purpose);
  void MarkNeeded(const std::string& name) { jobs_.at(name).needed_at = situation_.now; }
  // Revokes its token, and has it cancelled. A `failure` counts against its campaign, unless the
  // job has done some work.
  void End(const std::string& name, const std::string& failure = "");
  // Ends all, and requests no more.
  void Close();

  // The allocation that the caller's token is for, or an empty one. Throws unless the agent runs in
  // that very job.
  pb::Allocation Vouch(const Caller& caller, const pb::Offer& offer) const;
  void Welcome(const NodeRow& node);
  // Ends the jobs that have been without an agent for too long. Due at each tick.
  void Watch();

  // Each order is to be answered before the next is asked for.
  std::optional<SlurmOrder> NextOrder();
  void Hear(const SlurmOrder& order, const SlurmAnswer& answer);

 private:
  struct Pause {
    int failures = 0;
    double until = 0;
  };

  bool IsConnected(const Job& job) const;
  double AgeOf(const Job& job) const;
  SlurmOrder Submit(Job& job);
  SlurmOrder Poll(const std::string& account);
  void HearOfSubmission(Job& job, const SlurmAnswer& answer);
  void HearOfPoll(Job& job, const SlurmAnswer& answer);
  void HearOfTimeLimit(Job& job);
  void HearOfCancellation(Job& job, const SlurmAnswer& answer);
  void Blame(const Job& job, const std::string& failure);
  void Remove(const Job& job);

  Situation& situation_;
  Fleet& fleet_;
  Docket& docket_;
  // By name.
  std::map<std::string, Job> jobs_;
  // By owner and pool.
  std::map<std::pair<std::string, std::string>, Pause> pauses_;
  double submitted_at_ = -HUGE_VAL;
  bool closed_ = false;
};

}  // namespace qaas
