// The read-only dashboard and the Prometheus metrics, over HTTPS.
#pragma once

#include <functional>
#include <memory>
#include <string>

#include "controller/tls/key_pair.h"
#include "proto/queue.pb.h"
#include "proto/report.pb.h"

namespace qaas {

// Any thread may call these, and they may block for a moment. They check the token and count the
// request against its user's limits, and throw Refusal, UserError or ConnectionLost.
struct DashboardSource {
  std::function<pb::Overview(const std::string& token)> overview;
  std::function<pb::Report(const std::string& token, const std::string& id)> report;
  std::function<pb::SeriesHistory(const std::string& token, std::int64_t number)> history;
};

// Answers from construction to destruction.
class Dashboard {
 public:
  // Throws where it cannot have the port.
  Dashboard(const std::string& host, int port, const KeyPair& keys, DashboardSource source);
  ~Dashboard();

  // The one that was chosen for port 0 too.
  int port() const;

 private:
  struct Parts;
  std::unique_ptr<Parts> parts_;
};

}  // namespace qaas
