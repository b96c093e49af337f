// What either sampler learns about a program's threads.
#pragma once

#include <chrono>
#include <cstdint>
#include <string>
#include <variant>
#include <vector>

namespace qaas {

// A moment counts from the start of CLOCK_MONOTONIC.
using Nanos = std::chrono::nanoseconds;

// In a running process. What a file holds is found by its FileOffset instead.
enum class RunAddress : std::uint64_t {};

struct Event {
  // The event's thread is new. So is its process, unless that is the parent.
  struct Forked {
    std::uint32_t parent_pid = 0;
    std::uint32_t parent_tid = 0;
  };
  struct Named {
    std::string name;
    bool by_exec = false;
  };
  struct Mapped {
    RunAddress start{};
    std::uint64_t length = 0;
    std::uint64_t file_offset = 0;
    std::string path;
    // The file's FileStamp, which is added after decoding.
    std::string stamp;
  };
  struct Switched {
    bool in = false;
    // Out, though it wanted to go on.
    bool preempted = false;
  };
  // Stands for one period of CPU time.
  struct Sampled {
    RunAddress address{};
    bool in_kernel = false;
  };
  // Stands for the CPU time since the thread's last tick. Without an address, it is no sample.
  struct Ticked {
    RunAddress address{};
    // Over the thread's life.
    Nanos user{};
    Nanos kernel{};
    std::uint64_t sleeps = 0;
  };
  struct Exited {
    bool whole_process = false;
  };
  // A count of 0: some may have been.
  struct Lost {
    std::uint64_t count = 0;
  };

  Nanos time{};
  std::uint32_t pid = 0;
  std::uint32_t tid = 0;
  std::uint32_t cpu = 0;
  std::variant<Sampled, Ticked, Switched, Forked, Named, Mapped, Exited, Lost> what;
};

using Events = std::vector<Event>;

}  // namespace qaas
