#pragma once

#include <cstdint>
#include <map>

#include "agent/sample/samples.h"

namespace qaas {

// The code that one process has mapped.
class AddressSpace {
 public:
  // Replaces what it overlaps.
  void Map(const Event::Mapped& mapped, std::uint32_t module);
  // In the unknown module where nothing is mapped. Code that is in no file has a single site.
  Samples::Site Find(RunAddress address) const;

 private:
  struct Range {
    std::uint64_t end = 0;
    // Added to an address, it gives the file offset.
    std::uint64_t bias = 0;
    std::uint32_t module = 0;
    bool in_file = false;
  };
  std::map<std::uint64_t, Range> by_start_;
};

}  // namespace qaas
