// The preloaded timer's messages to the launcher. All of this is safe in a signal handler.
#pragma once

#include <cstdint>
#include <string_view>

#include "agent/sample/timer_message.h"

namespace qaas {

// False where this process was not started by a launcher that samples.
bool FindLauncher();
// Fills in the thread, its CPU and the times. False where the message is lost.
bool Tell(TimerMessage::Kind kind, std::uint64_t value, std::string_view text = {});

// Tells of the mapped code that it has not told of yet.
void TellMappings();
bool IsInToldMapping(std::uint64_t address);
// For when code may have been unmapped.
void ForgetMappings();

}  // namespace qaas
