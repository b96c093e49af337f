// One datagram, which spares every installation a dependency on libsystemd.
#include "controller/daemon/readiness.h"

#include <boost/asio/io_context.hpp>
#include <boost/asio/local/datagram_protocol.hpp>

#include "common/environment.h"

namespace qaas {

void TellSystemdReady() {
  using Datagrams = boost::asio::local::datagram_protocol;
  std::string path = Lookup(CurrentEnvironment(), "NOTIFY_SOCKET");
  if (path.empty()) return;
  // An abstract address.
  if (path.front() == '@') path.front() = '\0';
  boost::asio::io_context io;
  // The variable may be left over from whatever started the admin's shell.
  boost::system::error_code nobody_listens;
  Datagrams::socket(io, Datagrams())
      .send_to(boost::asio::buffer(std::string_view("READY=1")), path, 0, nobody_listens);
}

}  // namespace qaas
