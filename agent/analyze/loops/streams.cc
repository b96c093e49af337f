#include "agent/analyze/loops/streams.h"

#include <llvm/ADT/STLExtras.h>

#include <algorithm>
#include <cstdlib>
#include <limits>
#include <map>
#include <set>

namespace qaas {
namespace {

using Stream = pb::MemoryStream;

// Accesses that are further apart than this, and than a step, are to different arrays or rows.
constexpr std::uint64_t kCacheLine = 64;

// Accesses with equal routes differ only by a constant.
struct Route {
  // CONSTANT stands for UNIT too.
  Stream::Stride stride = Stream::UNKNOWN;
  LinearForm::Terms base;
  LinearForm step;
  // The family of the load that gave the index.
  std::optional<std::size_t> index;

  std::strong_ordering operator<=>(const Route&) const = default;
};

struct Access {
  std::int64_t offset = 0;
  std::int64_t bytes = 0;
  InstructionId instruction = 0;
};
using Accesses = std::vector<Access>;

class Router {
 public:
  Router(const LoopBody& body, const Evolution& evolution) : body_(body), evolution_(evolution) {}

  void Add(InstructionId id) {
    const MemoryAccess& access = *body_.instruction(id).access;
    LinearForm address = body_.operation(id).address;
    const Route route = RouteOf(access, address);
    const auto [family, fresh] = numbers_.try_emplace(route, families_.size());
    if (fresh) families_.emplace_back(route, Accesses());
    families_[family->second].second.push_back({address.constant, access.bytes, id});
    family_of_[id] = family->second;
  }

  std::vector<std::pair<Route, Accesses>> Take() && { return std::move(families_); }

 private:
  // Leaves the offset in `address`.
  Route RouteOf(const MemoryAccess& access, LinearForm& address) const {
    const auto walk = evolution_.WalkOf(address);
    if (walk && !access.gathers) {
      address = walk->start;
      if (walk->step.is_constant() && FitsStride(walk->step.constant)) {
        return {walk->step.constant == 0 ? Stream::ZERO : Stream::CONSTANT, address.terms,
                walk->step};
      }
      // The copies that unrolling made differ by parts of the step.
      llvm::erase_if(address.terms,
                     [&](auto& term) { return walk->step.FactorOf(term.first) != 0; });
      return {Stream::UNKNOWN, address.terms, walk->step};
    }
    const std::optional<InstructionId> load = evolution_.ChangeOf(address).loaded_by;
    if (!load) return {Stream::UNKNOWN, address.terms};
    const auto family = family_of_.find(*load);
    if (family == family_of_.end()) return {Stream::INDIRECT, address.terms};
    // The copies that unrolling made each load an index of their own, from one array.
    llvm::erase_if(address.terms,
                   [&](auto& term) { return evolution_.ChangeOf(term.first).varies; });
    return {Stream::INDIRECT, address.terms, {}, family->second};
  }

  static bool FitsStride(std::int64_t step) {
    constexpr std::int64_t kLargest = std::numeric_limits<std::int32_t>::max();
    return -kLargest <= step && step <= kLargest;
  }

  const LoopBody& body_;
  const Evolution& evolution_;
  std::map<Route, std::size_t> numbers_;
  std::vector<std::pair<Route, Accesses>> families_;
  std::map<InstructionId, std::size_t> family_of_;
};

// Where accesses start within one step, to how far they reach.
std::map<std::int64_t, std::int64_t> Pattern(std::span<const Access> accesses, std::int64_t step) {
  std::map<std::int64_t, std::int64_t> pattern;
  for (const Access& access : accesses) {
    std::int64_t& bytes = pattern[(access.offset - accesses.front().offset) % step];
    bytes = std::max(bytes, access.bytes);
  }
  return pattern;
}

bool LeavesNoGap(const std::map<std::int64_t, std::int64_t>& pattern, std::int64_t step) {
  std::int64_t reach = 0;
  for (const auto& [start, bytes] : pattern) {
    if (start > reach) return false;
    reach = std::max(reach, start + bytes);
  }
  return reach >= step;
}

// The shortest distance after which the pattern repeats: the step before unrolling.
std::int64_t Period(const std::map<std::int64_t, std::int64_t>& pattern, std::int64_t step) {
  for (const auto& [period, bytes] : pattern) {
    if (period == 0 || step % period != 0) continue;
    const auto repeats = [&, shift = period](const auto& entry) {
      return pattern.contains((entry.first + shift) % step);
    };
    if (std::ranges::all_of(pattern, repeats)) return period;
  }
  return step;
}

// `accesses` are by offset.
FoundStream StreamOf(const LoopBody& body, const Route& route, std::span<const Access> accesses) {
  FoundStream found{{}, std::ranges::min(accesses, {}, &Access::instruction).instruction};
  Stream& stream = found.figures;
  stream.set_stride(route.stride);
  stream.set_access_bytes(std::ranges::min(accesses, {}, &Access::bytes).bytes);
  for (const Access& access : accesses) {
    stream.set_loads(stream.loads() + int(body.instruction(access.instruction).loads()));
    stream.set_stores(stream.stores() + int(body.instruction(access.instruction).stores()));
  }
  if (route.stride != Stream::CONSTANT) return found;
  const std::int64_t step = std::abs(route.step.constant);
  const auto pattern = Pattern(accesses, step);
  std::int64_t stride = Period(pattern, step);
  if (LeavesNoGap(pattern, step)) {
    stream.set_stride(Stream::UNIT);
    stride = std::min<std::int64_t>(step, stream.access_bytes());
  }
  stream.set_stride_bytes(std::int32_t(route.step.constant < 0 ? -stride : stride));
  return found;
}

}  // namespace

std::vector<FoundStream> StreamsOf(const LoopBody& body, const Evolution& evolution) {
  Router router(body, evolution);
  for (const InstructionId id : body.own) {
    if (body.instruction(id).access && !body.operation(id).on_stack &&
        !body.table_reads.contains(id)) {
      router.Add(id);
    }
  }
  std::vector<FoundStream> streams;
  for (auto& [route, accesses] : std::move(router).Take()) {
    std::ranges::sort(accesses, {}, &Access::offset);
    const std::uint64_t near = std::max<std::uint64_t>(
        kCacheLine, route.stride == Stream::CONSTANT ? std::abs(route.step.constant) : 0);
    const auto apart = [&](const Access& a, const Access& b) {
      return std::uint64_t(b.offset) - std::uint64_t(a.offset) > near;
    };
    for (auto first = accesses.begin(); first != accesses.end();) {
      auto end = std::adjacent_find(first, accesses.end(), apart);
      if (end != accesses.end()) ++end;
      streams.push_back(StreamOf(body, route, {first, end}));
      first = end;
    }
  }
  std::ranges::sort(streams, {}, &FoundStream::first_access);
  return streams;
}

}  // namespace qaas
