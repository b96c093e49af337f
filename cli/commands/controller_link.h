#pragma once

#include <functional>
#include <memory>
#include <optional>
#include <string>

#include "common/blobs/blob_store.h"
#include "proto/campaign.pb.h"
#include "proto/messages.pb.h"
#include "proto/report.pb.h"

namespace qaas {

// A command's hold on the controller of the user's home. Starts one where none is live, and the
// last to go waits until that has exited.
class ControllerLink {
 public:
  ControllerLink();
  ~ControllerLink();

  pb::Preview Plan(const pb::Campaign& campaign, bool diagnose);
  // Uploads all of `blobs` first.
  pb::CampaignStatus Submit(const pb::Campaign& campaign, const BlobStore& blobs);
  // Runs the campaign until it ends, and returns the last event; or until `keep_going`, which is
  // called often, says no. The two functions are never called at once.
  std::optional<pb::CampaignEvent> Follow(
      const std::string& id, const std::function<void(const pb::CampaignEvent&)>& on_event,
      const std::function<bool()>& keep_going);
  void Cancel(const std::string& id);
  void Delete(const std::string& id);
  pb::CampaignList List();
  pb::Report Report(const std::string& id);
  void ReadLogs(const std::string& id, const std::string& variant,
                const std::function<void(const pb::Log&)>& visit);
  void Fetch(const std::string& digest, const BlobStore& into);

 private:
  class Attachment;
  std::unique_ptr<Attachment> attachment_;
};

}  // namespace qaas
