#pragma once

#include "controller/coordinate/docket.h"

namespace qaas {

// The listings, each with no more than its caller may see.
class Views {
 public:
  Views(const Situation& situation, const Scheduler& scheduler, const Fleet& fleet,
        const Docket& docket)
      : situation_(situation), scheduler_(scheduler), fleet_(fleet), docket_(docket) {}

  pb::CampaignStatus StatusOf(const Caller& caller, const CampaignRow& row) const;
  pb::CampaignList Campaigns(const Caller& caller) const;
  pb::Queue Queue(const Caller& caller) const;
  pb::NodeList Nodes(const Caller& caller) const;
  pb::UserList Users() const;
  std::vector<pb::HistoryEntry> Histories(const Caller& caller) const;
  pb::Overview Overview(const Caller& caller) const;

 private:
  pb::NodeStatus NodeOf(const Caller& caller, const Fleet::Node& node) const;

  const Situation& situation_;
  const Scheduler& scheduler_;
  const Fleet& fleet_;
  const Docket& docket_;
};

}  // namespace qaas
