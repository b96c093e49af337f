#pragma once

#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "agent/sample/counters.h"
#include "agent/sample/event_source.h"
#include "agent/sample/samples.h"
#include "common/environment.h"

namespace qaas {

class Tally;

struct SampleRequest {
  // Where the Samples go.
  fs::path file;
  // How much of the run to leave out.
  double start_seconds = 0;
  std::vector<CounterCode> counters;
  // For a rank, when the run began. Each has a sampler of its own, which watches its CPUs alone.
  std::optional<Nanos> origin;
};

// Longer on many CPUs, whose samples one thread must read.
Nanos SamplingPeriod(std::size_t cpu_count);

// Samples the program that this process starts next, in the best way that it is allowed to.
class Sampler {
 public:
  // May add to the program's environment.
  Sampler(SampleRequest request, const std::vector<int>& cpus, Environment& environment);
  ~Sampler();

  // It wants to Attend when one of these is ready, and at the latest after Patience.
  std::vector<pollfd> Alarms() const { return source_->Alarms(); }
  Nanos Patience() const;
  // `started` is the program's moment. It is read only once the program has been seen.
  void Attend(Nanos started);

  struct Accounts {
    Nanos started{};
    Nanos ended{};
    Nanos cpu{};
    Nanos kernel{};
  };
  // Once the whole tree is gone. Writes the file.
  void Finish(const Accounts& run);

 private:
  void Digest(Nanos started, Nanos until);

  SampleRequest request_;
  std::size_t cpu_count_;
  // Keeps the counters and the rings' events with the launcher.
  Descriptor anchor_;
  std::string refusal_;
  bool samples_kernel_ = false;
  std::unique_ptr<EventSource> source_;
  Counters counters_;
  // When the counters must begin again, until they have.
  std::optional<Nanos> restart_at_;
  Events pending_;
  std::unique_ptr<Tally> tally_;
};

}  // namespace qaas
