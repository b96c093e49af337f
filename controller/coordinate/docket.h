// The campaigns that are queued or running, and those who follow them.
#pragma once

#include <deque>
#include <future>
#include <map>
#include <memory>
#include <optional>
#include <set>
#include <string>

#include "controller/coordinate/demands.h"
#include "controller/coordinate/dossiers.h"
#include "controller/coordinate/fleet.h"
#include "controller/coordinate/scouting.h"

namespace qaas {

using Follower = std::shared_ptr<Listener<pb::CampaignEvent>>;

// A survey for `qaas plan` or `qaas doctor`, which is not stored.
struct Errand {
  pb::Task task;
  std::promise<pb::SurveyResult> answer;
};

// How a campaign fares with Slurm.
struct Supply {
  // Of the jobs that it could not do without, in a row; and of further ones.
  int failures = 0;
  int further_failures = 0;
  // In a row, while Slurm was busy or away.
  int passing_failures = 0;
  int time_limits_met = 0;
  std::string last_failure;
  // Why no other job would help.
  std::string dead_end;
  // Since when it has had no job that could take its next task.
  std::optional<double> lacking_since;
  // What it is waiting for, if that is Slurm.
  std::string waiting;
};

struct ActiveCampaign {
  struct MissingBlob {
    std::string digest;
    // Until then, agents may send their copies.
    double deadline = 0;
  };

  // Its node_seconds are those from before it became active.
  CampaignRow row;
  // Without its variants and references.
  pb::Campaign brief;
  std::string account;
  std::uint64_t number = 0;
  std::size_t brief_bytes = brief.ByteSizeLong();
  pb::Progress progress;
  bool surveying = false;
  Scouting scouting;
  Bars bars;
  // These run alone, so that a task that kills its node takes no other with it twice.
  std::set<std::string> lost_tasks;
  std::optional<MissingBlob> missing;
  int rewinds = 0;
  std::shared_ptr<Errand> errand;
  // Each with its user.
  std::map<Follower, std::string> followers;
  std::string last_event;
  Supply supply;

  const std::string& id() const { return brief.id(); }
  const std::string& owner() const { return brief.owner(); }
};

// What ends the Follow of a campaign that is not active.
pb::CampaignEvent LastEventOf(const pb::CampaignStatus& status);

class Docket {
 public:
  Docket(Situation& situation, Scheduler& scheduler, Fleet& fleet)
      : situation_(situation), scheduler_(scheduler), fleet_(fleet) {}

  ActiveCampaign* Find(const std::string& id);
  const std::map<std::string, ActiveCampaign>& all() const { return active_; }
  Dossiers& dossiers() { return dossiers_; }
  // Throws Refusal for a user who has been removed.
  std::string AccountOf(const std::string& owner) const;

  ActiveCampaign& Open(const CampaignRow& row);
  // Settles where the owner's new campaign runs. Throws UserError where it never could.
  void ChoosePool(pb::Campaign& campaign) const;
  // Returns its id.
  std::string OpenErrand(pb::Campaign campaign, const std::shared_ptr<Errand>& errand);
  // These four take it off the docket, if it is there, and revoke its tasks.
  void Stop(const std::string& id, const std::string& why = "");
  // As its plan has ended. Returns the report, if one could be made.
  std::optional<pb::Report> Conclude(const std::string& id, const pb::Ending& ending);
  void Interrupt(const std::string& id, pb::CampaignStatus::State state, const std::string& why);
  void Fail(const std::string& id, const std::string& reason);
  // Without a look at its results.
  void Abandon(const std::string& id, const std::string& reason);

  // Its plan is out of date.
  void Touch(const std::string& id);
  // `idle`: one that has no task queued or running, and so cannot wait.
  ActiveCampaign* NextToPlan(bool idle);
  bool HasTurns(bool idle) const { return !(idle ? idle_turns_ : other_turns_).empty(); }

  void Follow(const std::string& id, const Follower& follower, const std::string& user);
  void Unfollow(const std::string& id, const Follower& follower);
  void Dismiss(const std::string& user);
  void HangUp(const std::exception_ptr& why);
  // Its followers hear of it in the next Announce, if there is news.
  void Changed(const std::string& id);
  void Announce(bool all);

  double NodeSeconds(const ActiveCampaign& active) const;
  std::string WhyWaiting(const ActiveCampaign& active) const;

 private:
  ActiveCampaign& Add(pb::Campaign campaign, const CampaignRow& row);
  void Close(const std::string& id);
  std::optional<pb::Report> ReportOrAbandon(const std::string& id, const std::string& interruption);
  void End(const std::string& id, pb::CampaignStatus::State state, pb::Ending::Kind kind,
           const pb::Report& report);

  Situation& situation_;
  Scheduler& scheduler_;
  Fleet& fleet_;
  Dossiers dossiers_{situation_.store.campaigns};
  std::map<std::string, ActiveCampaign> active_;
  std::uint64_t opened_ = 0;
  std::set<std::string> touched_;
  // In order. They may hold ids that are no longer touched.
  std::deque<std::string> idle_turns_;
  std::deque<std::string> other_turns_;
  std::set<std::string> changed_;
};

}  // namespace qaas
