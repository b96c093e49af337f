#include "controller/dashboard/dashboard.h"

#include "controller/dashboard/https_server.h"
#include "controller/dashboard/routes.h"

namespace qaas {

struct Dashboard::Parts {
  HttpsServer server;
};

Dashboard::Dashboard(const std::string& host, int port, const KeyPair& keys, DashboardSource source)
    : parts_(new Parts{{host, port, keys, [source = std::move(source)](const HttpRequest& request) {
                          return Respond(request, source);
                        }}}) {}

Dashboard::~Dashboard() = default;

int Dashboard::port() const { return parts_->server.port(); }

}  // namespace qaas
