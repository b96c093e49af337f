// Decodes the ring buffer that the kernel fills for an event of PerfSource.
#pragma once

#include <cstdint>
#include <string_view>

#include "agent/sample/event.h"

namespace qaas {

struct RingContent {
  // Its size is a power of two.
  std::string_view bytes;
  // The unread part, counted without wrapping.
  std::uint64_t tail = 0;
  std::uint64_t head = 0;
  std::uint32_t cpu = 0;
};

// Adds a Lost event, at the moment `now`, where the ring was full or makes no sense.
void ReadRing(const RingContent& ring, Nanos now, Events& events);

}  // namespace qaas
