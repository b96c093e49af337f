#pragma once

#include <functional>
#include <memory>
#include <optional>
#include <string>

#include "cli/commands/commands.h"
#include "common/blobs/blob_store.h"
#include "proto/messages.pb.h"
#include "proto/queue.pb.h"
#include "proto/report.pb.h"

namespace qaas {

// The controller of the access file, or else the private one of the user's home. A shared one that
// is restarting is waited for.
class ControllerLink {
 public:
  explicit ControllerLink(const Arguments& arguments);
  ~ControllerLink();

  bool shared() const;

  pb::Preview Plan(const pb::Campaign& campaign, bool diagnose);
  // Uploads all of `blobs` first.
  pb::CampaignStatus Submit(const pb::Campaign& campaign, const BlobStore& blobs);
  // Returns the last event; or nothing once `keep_going`, which is called often, says no. The two
  // functions are never called at once.
  std::optional<pb::CampaignEvent> Follow(
      const std::string& id, const std::function<void(const pb::CampaignEvent&)>& on_event,
      const std::function<bool()>& keep_going);
  void Stop(const std::string& id);
  void Resume(const std::string& id);
  void Cancel(const std::string& id);
  void Delete(const std::string& id);
  void SetPriority(const std::string& id, int priority);
  pb::CampaignStatus Status(const std::string& id);
  pb::CampaignList List();
  pb::Queue Queue();
  pb::NodeList Nodes();
  pb::Report Report(const std::string& id);
  void ReadLogs(const std::string& id, const std::string& variant,
                const std::function<void(const pb::Log&)>& visit);
  // Throws BlobLost if the controller has no sound copy, and no node sends it one.
  void Fetch(const std::string& id, const std::string& digest, const BlobStore& into);

  pb::SeriesHistory History(const std::string& name);
  pb::Acceptance Accept(const std::string& id, const Strings& variants);
  void Forget(const std::string& name);

  void Drain(const std::string& node, bool drained);
  // These two return the text of an access file.
  std::string AddUser(const std::string& name, const std::string& account);
  std::string AddAgentAccess(const std::string& name);
  void RemoveUser(const std::string& name);
  pb::UserList Users();
  // `attempt` is given a function that reads the whole stream. It may be called again.
  using BackupReader = std::function<void(const std::function<void(const pb::BackupPart&)>&)>;
  void Backup(const std::function<void(const BackupReader&)>& attempt);

 private:
  class Calls;
  std::unique_ptr<Calls> calls_;
};

}  // namespace qaas
