#include "agent/analyze/loop_listing.h"

#include <llvm/ADT/StringExtras.h>

#include <algorithm>

#include "agent/analyze/shown_text.h"

namespace qaas {
namespace {

constexpr std::size_t kMostInstructions = 600;
constexpr std::size_t kContext = 4;

// By address: all of them, or else the hottest with their neighbours.
std::set<InstructionId> Listed(std::vector<InstructionId> own, std::span<const double> shares) {
  if (own.size() <= kMostInstructions) return {own.begin(), own.end()};
  std::ranges::sort(own);
  std::vector<InstructionId> hottest = own;
  std::ranges::stable_sort(hottest, std::greater(), [&](InstructionId id) { return shares[id]; });
  std::set<InstructionId> listed;
  for (const InstructionId id : hottest) {
    if (listed.size() + 2 * kContext >= kMostInstructions || (shares[id] == 0 && !listed.empty()))
      break;
    const std::size_t at = std::ranges::lower_bound(own, id) - own.begin();
    for (std::size_t i = at - std::min(at, kContext); i < own.size() && i <= at + kContext; ++i) {
      listed.insert(own[i]);
    }
  }
  return listed;
}

}  // namespace

std::string AddressText(ElfAddress address) {
  return "0x" + llvm::utohexstr(std::uint64_t(address), true);
}

void AddListing(const LoopBody& body, const LoopFigures& figures, const LoopSource& source,
                std::span<const double> shares, const Decoder& decoder, pb::Loop& loop) {
  std::optional<ElfAddress> expected;
  for (const InstructionId id : Listed(body.own, shares)) {
    const Instruction& instruction = body.instruction(id);
    pb::Loop::Instruction& listed = *loop.add_instructions();
    listed.set_address(AddressText(instruction.address));
    listed.set_text(decoder.Text(instruction));
    listed.set_share(shares[id]);
    listed.set_after_gap(expected && expected != instruction.address);
    listed.set_packed(figures.packed.contains(id));
    listed.set_off_path(figures.off_path.contains(id));
    expected = instruction.end();
    if (const auto origin = source.origins.find(id); origin != source.origins.end()) {
      listed.set_line(origin->second.line);
      if (origin->second.inlined != nullptr)
        listed.set_inlined(ShownName(origin->second.inlined->name));
    }
  }
  std::map<std::uint32_t, double> lines;
  for (const InstructionId id : body.own) {
    if (source.origins.contains(id)) lines[source.origins.at(id).line] += shares[id];
  }
  for (const auto& [number, share] : lines) {
    pb::Loop::Line& line = *loop.add_lines();
    line.set_line(number);
    line.set_share(share);
  }
}

}  // namespace qaas
