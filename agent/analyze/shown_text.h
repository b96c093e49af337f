// Text from a file, made fit for a report: one printable line, of bounded length.
#pragma once

#include <string>
#include <string_view>

namespace qaas {

std::string ShownName(std::string_view bytes);
// Also for producers, whose flags are wanted in full.
std::string ShownPath(std::string_view bytes);

}  // namespace qaas
