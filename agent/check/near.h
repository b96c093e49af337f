// Comparisons of whole outputs in which numbers may differ a little.
#pragma once

#include <cstdint>
#include <iosfwd>
#include <string>

#include "agent/check/tolerance.h"
#include "common/text.h"

namespace qaas {

struct Nearness {
  // Empty where the two agree.
  std::string fault;
  // The words or numbers that were compared.
  std::uint64_t items = 0;
};

// Word by word, whatever the white space between them.
Nearness CompareText(const std::string& name, std::istream& output, std::istream& expected,
                     const Tolerance& tolerance);
// Arrays of float or double, in this machine's byte order.
template <typename Float>
Nearness CompareFloats(const std::string& name, std::istream& output, std::istream& expected,
                       const Tolerance& tolerance);

// Names a file that only one of two runs wrote. Empty if there is none.
std::string CompareNames(const Strings& files, const Strings& expected);
// The fault of a baseline that left nothing to compare with.
std::string EmptyReference(const std::string& source);

}  // namespace qaas
