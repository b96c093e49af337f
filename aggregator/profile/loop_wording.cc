#include "aggregator/profile/loop_wording.h"

#include <fmt/format.h>

#include <set>

#include "aggregator/compare/wording.h"

namespace qaas {

std::string CalleesText(const pb::Loop& loop) {
  Strings names;
  for (const std::string& callee : loop.calls()) {
    names.push_back(callee == "[indirect]" ? "a function through a pointer" : "`" + callee + "`");
  }
  return ListOf(names);
}

std::string StridesText(const pb::Loop& loop) {
  std::set<std::int64_t> strides;
  bool unknown = false;
  for (const pb::MemoryStream& stream : loop.streams()) {
    if (stream.stride() == pb::MemoryStream::CONSTANT && stream.has_stride_bytes()) {
      strides.insert(std::abs(std::int64_t{stream.stride_bytes()}));
    }
    unknown |= stream.stride() == pb::MemoryStream::UNKNOWN;
  }
  Strings sizes;
  for (const std::int64_t stride : strides) sizes.push_back(std::to_string(stride));
  Strings parts;
  if (!sizes.empty()) parts.push_back("steps of " + ListOf(sizes) + " bytes");
  if (unknown) parts.emplace_back("steps that are known only at run time");
  return Join(parts, ", and in ");
}

std::string PathsText(std::uint32_t paths) {
  constexpr std::uint32_t kCountedPaths = 1000;
  return fmt::format("An iteration can take {}.",
                     paths >= kCountedPaths ? "1,000 paths or more" : CountOf(paths, "path"));
}

std::string ShortVectorsText(const pb::Loop& loop, const pb::CpuModel& cpu) {
  return fmt::format("Its vectors have {} bits, and this CPU's have {}.", loop.vector_bits(),
                     cpu.vector_bits());
}

std::string TimesText(double speedup) {
  const double ratio = std::max(speedup, 1 / speedup);
  return fmt::format("{:.{}f} times as {}", ratio, ratio < 2 ? 2 : 1,
                     speedup > 1 ? "fast" : "slow");
}

std::string WidthText(const pb::Loop& loop) {
  if (!loop.has_vector_bits()) return "";
  return loop.vector_bits() == 0 ? "scalar" : fmt::format("{}-bit", loop.vector_bits());
}

std::string WidthsText(const ComparedLoop::Cell& one, const ComparedLoop::Cell& other) {
  const std::string first = WidthText(*one.nest.front());
  const std::string second = WidthText(*other.nest.front());
  if (first.empty() || second.empty()) return "";
  return fmt::format("{} under {} and {}under {}", first, one.variant(),
                     first == second ? "" : second + " ", other.variant());
}

}  // namespace qaas
