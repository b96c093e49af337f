// What users and the admin ask of the controller, and whether they may. The gate has checked that
// the caller's role may make the call at all.
#pragma once

#include <optional>
#include <string>

#include "controller/coordinate/bookkeeper.h"
#include "controller/coordinate/docket.h"
#include "controller/coordinate/vault.h"

namespace qaas {

class Desk {
 public:
  Desk(Situation& situation, Scheduler& scheduler, Fleet& fleet, Docket& docket, Vault& vault,
       Bookkeeper& bookkeeper)
      : situation_(situation),
        scheduler_(scheduler),
        fleet_(fleet),
        docket_(docket),
        vault_(vault),
        bookkeeper_(bookkeeper) {}

  pb::CampaignStatus Submit(const Caller& caller, pb::Submission submission);
  void Follow(const Caller& caller, const std::string& id, const Follower& follower);
  void Stop(const Caller& caller, const std::string& id);
  void Resume(const Caller& caller, const std::string& id);
  void Cancel(const Caller& caller, const std::string& id);
  void Delete(const Caller& caller, const std::string& id);
  void SetPriority(const Caller& caller, const std::string& id, int priority);
  pb::Acceptance Accept(const Caller& caller, const std::string& id, const Strings& variants);

  // Throws unless the campaign is the caller's, or the caller is the admin or its agent.
  CampaignRow RowFor(const Caller& caller, const std::string& id) const;
  // For whom the caller sends or fetches that blob.
  std::string OwnerFor(const Caller& caller, const pb::BlobId& blob) const;

  // These two return the token.
  std::string AddUser(const pb::User& user);
  std::string AddAgentAccess(const std::string& user);
  // Stops their campaigns, and keeps their results.
  void RemoveUser(const std::string& user);

  // What the retention settings ask for, a little at a time.
  void Tidy();

 private:
  void CheckRoomFor(const std::string& owner) const;
  void CheckIsUser(const std::string& user) const;
  void Remove(const CampaignRow& row);

  Situation& situation_;
  Scheduler& scheduler_;
  Fleet& fleet_;
  Docket& docket_;
  Vault& vault_;
  Bookkeeper& bookkeeper_;
};

}  // namespace qaas
