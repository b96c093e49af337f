// How much of a shell a command needs.
#pragma once

#include <string>
#include <string_view>

#include "common/text.h"

namespace qaas {

// The program and its arguments, where a shell would do no more than split the line. Else empty.
Strings PlainWords(std::string_view command);

// The line for `sh -c`. One program with redirections or expansions takes the shell's place, so
// that the signal and the mask that we see are its own.
std::string ShellLine(std::string_view command);

// A command that fails if any of its pipelines or lists has a part that fails unguarded, where a
// shell tells only of the last part. A broken pipe is no failure.
std::string Unforgiving(const std::string& command);

}  // namespace qaas
