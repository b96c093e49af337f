#pragma once

namespace qaas {

// Lets `systemctl start` return. Does nothing unless systemd waits for that.
void TellSystemdReady();

}  // namespace qaas
