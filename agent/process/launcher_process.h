#pragma once

#include "agent/launch/channel.h"
#include "agent/launch/protocol.h"
#include "agent/process/output_pipes.h"
#include "common/subprocess.h"

namespace qaas {

// A qaas-launch that is gone, with its tree, by the time this object is.
class LauncherProcess {
 public:
  // It keeps `held_descriptor` open, unless that is negative.
  LauncherProcess(bool foreground, int held_descriptor);
  LauncherProcess(const LauncherProcess&) = delete;
  ~LauncherProcess();

  // Only once the command before it is reported. False where the launcher has died.
  bool Start(const LaunchRequest& request, const OutputPipes& output);
  const Descriptor& report() const { return report_; }
  void Stop() const;

 private:
  Channel channel_;
  Subprocess process_;
  Descriptor report_;
};

}  // namespace qaas
