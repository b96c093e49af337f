// Sums up events, which must come in order of time, into Samples.
#pragma once

#include <boost/unordered/unordered_flat_map.hpp>
#include <map>
#include <optional>
#include <set>
#include <unordered_map>

#include "agent/sample/address_space.h"
#include "agent/sample/samples.h"
#include "agent/sample/slice_log.h"

namespace qaas {

class Tally {
 public:
  // What comes before the moment `from` is left out. `period` is that of Event::Sampled.
  Tally(Nanos from, Nanos period, SliceLog slices = SliceLog());

  void Add(const Event& event);
  // Fills in what events can tell.
  Samples Finish(Nanos end) &&;

 private:
  class SiteTimes {
   public:
    void Add(Samples::SiteTime time);
    std::vector<Samples::SiteTime> Take() &&;

   private:
    boost::unordered_flat_map<std::uint32_t, std::uint32_t> microseconds_;
    std::vector<Samples::SiteTime> full_;
  };
  struct Process {
    std::uint32_t number = 0;
    AddressSpace space;
    std::set<std::uint32_t> tids;
    bool counted = false;
  };
  struct Thread {
    Samples::Thread record;
    Process* process = nullptr;
    SiteTimes times;
    Samples::Site last_site;
    std::optional<Nanos> running_since;
    // CPU time that no sample stands for yet. Below zero where one came early.
    Nanos owed{};
    // Since when it may have been waiting for a CPU.
    std::optional<Nanos> ready_since;
    Event::Ticked last_tick;
    std::uint32_t cpu = 0;
    Nanos on_this_cpu{};
    Nanos active{};
    // Where its time in the slices ends.
    Nanos placed_until{};

    void RunOn(std::uint32_t next_cpu);
  };
  struct SiteHash {
    std::size_t operator()(const Samples::Site& site) const;
  };

  void On(const Event& event, const Event::Forked& forked);
  void On(const Event& event, const Event::Named& named);
  void On(const Event& event, const Event::Mapped& mapped);
  void On(const Event& event, const Event::Switched& switched);
  void On(const Event& event, const Event::Sampled& sampled);
  void On(const Event& event, const Event::Ticked& ticked);
  void On(const Event& event, const Event::Exited& exited);
  void On(const Event& event, const Event::Lost& lost);

  Thread& ThreadOf(const Event& event);
  void Accrue(Thread& thread, Nanos now, Nanos may_owe, Nanos sampled = {});
  void Credit(Thread& thread, Samples::Site::Mode mode, Nanos now, Nanos time);
  void HoldUp(Nanos now, Nanos time);
  void End(std::uint32_t tid, Nanos now);
  void EndThreadsOf(std::uint32_t pid, Nanos now, std::optional<std::uint32_t> but = {});

  Nanos from_;
  Nanos period_;
  Samples samples_;
  SliceLog slices_;
  SiteTimes pooled_;
  std::map<std::pair<std::string, std::string>, std::uint32_t> modules_;
  boost::unordered_flat_map<Samples::Site, std::uint32_t, SiteHash> sites_;
  std::unordered_map<std::uint32_t, Process> processes_;
  std::unordered_map<std::uint32_t, Thread> threads_;
  boost::unordered_flat_map<std::uint32_t, Nanos> cpu_placed_until_;
  std::uint32_t processes_made_ = 0;
};

}  // namespace qaas
