#pragma once

#include <sys/types.h>

#include <chrono>
#include <cstdint>

namespace qaas {

// What some children used, with the descendants that they reaped. The kernel's own tally would hold
// the peak memory of an earlier command.
struct Reaped {
  // As waitpid, and adds the child that has ended.
  pid_t Wait(pid_t child, int options, int* status = nullptr);

  std::chrono::nanoseconds cpu{};
  // A part of `cpu`.
  std::chrono::nanoseconds in_kernel{};
  // Of the largest process.
  std::uint64_t max_rss_bytes = 0;
};

// Descendants whose parents end become this process's children, whatever their session.
void AdoptOrphans();
// Kills and reaps this process's children, and those that it adopts meanwhile, until it has none.
void EndChildren(Reaped& reaped);
void EndChildren();

}  // namespace qaas
