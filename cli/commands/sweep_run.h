// Several campaigns as one sweep. What goes wrong with one is part of the result.
#pragma once

#include <optional>
#include <set>
#include <string>
#include <vector>

#include "cli/commands/following.h"

namespace qaas {

// Those of the sweep that it was submitted in, as its folder lists them; or else its own.
Strings IdsInSweepOf(const pb::CampaignStatus& campaign);

class SweepRun {
 public:
  // An empty `out`: a new folder under qaas-results.
  explicit SweepRun(const std::string& out);

  // Both throw UserError where two have one name.
  void SubmitAll(const Arguments& arguments, std::optional<ControllerLink>& controller);
  void TakeUp(const std::vector<pb::CampaignStatus>& campaigns);

  Strings Ids() const;
  const fs::path& folder() const { return folder_; }
  // Follows each in turn, and writes its results into a folder of its own. Throws Interrupted.
  pb::Report Follow(std::optional<ControllerLink>& controller, Part part);

 private:
  struct Member {
    std::string name;
    // Its file, or its id.
    std::string origin;
    std::string folder;
    std::optional<pb::CampaignStatus> status;
    std::optional<pb::Report> report;
  };

  Member& Add(const std::string& name, const std::string& origin);
  // Where `work` throws, gives the member a report that says so.
  static void Attempt(Member& member, const std::function<void()>& work);

  pb::CampaignSummary summary_;
  fs::path folder_;
  std::vector<Member> members_;
  std::set<std::string> folders_;
};

}  // namespace qaas
