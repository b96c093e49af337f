#include "agent/analyze/flow/jump_table.h"

#include <llvm/Support/DataExtractor.h>

#include <algorithm>
#include <bit>

namespace qaas {
namespace {

// The index may have a constant part of its own, which is none of the table's address.
std::int64_t StartOfTable(const MemoryAccess& access, const TracedOperation& load,
                          const ValueGraph& traced) {
  std::int64_t base = 0;
  for (std::size_t i = 0; i < load.address_inputs.size(); ++i) {
    const LinearForm& form = traced.values[load.address_inputs[i]].form;
    if (access.address.terms[i].second == 1 && form.is_constant()) {
      base = std::max(base, form.constant);
    }
  }
  const std::int64_t start =
      LinearForm{.constant = base}.Add({{}, access.address.constant}).constant;
  return start != 0 ? start : load.address.constant;
}

bool IsMadeOf(const LinearForm& address, const LinearForm& index, const ValueGraph& traced) {
  const auto is_index = [&](ValueId value) { return traced.values[value].form == index; };
  return index.is_constant() || std::ranges::any_of(address.terms, [&](const auto& term) {
           return index.FactorOf(term.first) != 0 ||
                  std::ranges::any_of(traced.values[term.first].inputs, is_index);
         });
}

// From the test that leads to the jump's block.
std::optional<std::size_t> CheckedLength(BlockId block, const LinearForm& address,
                                         const FlowGraph& graph, const ValueGraph& traced) {
  std::optional<std::size_t> length;
  for (const BlockId before : graph.blocks[block].predecessors) {
    const InstructionId branch = graph.blocks[before].last;
    if (!graph.instructions[branch].branches_on_unsigned_order) continue;
    const auto compare = traced.values[traced.operations[branch].inputs.front()].instruction;
    if (!compare || traced.operations[*compare].inputs.empty()) continue;
    const std::optional<std::int64_t> last = graph.instructions[*compare].compared_with;
    const LinearForm& compared = traced.values[traced.operations[*compare].inputs[0]].form;
    if (last >= 0 && IsMadeOf(address, compared, traced)) {
      length = std::max(length.value_or(0), std::size_t(*last) + 1);
    }
  }
  return length;
}

}  // namespace

std::optional<ElfAddress> JumpTable::Target(std::size_t index, CodeSource& source) const {
  const ElfAddress place = start + index * entry_bytes;
  if (base == 0) return entry_bytes == 8 ? source.PointerAt(place) : std::nullopt;
  const llvm::DataExtractor data(llvm::StringRef(source.BytesAt(place)), true, 8);
  if (data.size() < entry_bytes) return std::nullopt;
  std::uint64_t offset = 0;
  const std::uint64_t entry =
      is_signed ? data.getSigned(&offset, entry_bytes) : data.getUnsigned(&offset, entry_bytes);
  return ElfAddress(base) + entry * scale;
}

std::optional<JumpTable> TableOf(InstructionId jump, const FlowGraph& graph,
                                 const ValueGraph& traced) {
  if (traced.operations[jump].inputs.empty()) return std::nullopt;
  const LinearForm& target = traced.values[traced.operations[jump].inputs[0]].form;
  if (target.terms.size() != 1) return std::nullopt;
  const TracedValue& entry = traced.values[target.terms[0].first];
  if (entry.origin != TracedValue::Origin::kLoaded) return std::nullopt;
  const MemoryAccess& access = *graph.instructions[*entry.instruction].access;
  const TracedOperation& load = traced.operations[*entry.instruction];
  if (load.address_inputs.empty() || !std::has_single_bit(access.bytes) || access.bytes > 8) {
    return std::nullopt;
  }
  const BlockId block = graph.block_of[jump];
  const bool extends = std::ranges::any_of(graph.blocks[block].instructions(), [&](auto id) {
    return graph.instructions[id].extends_narrow_sign;
  });
  return JumpTable{.start = ElfAddress(StartOfTable(access, load, traced)),
                   .entry_bytes = access.bytes,
                   .is_signed = access.bytes >= 4 || extends,
                   .base = target.constant,
                   .scale = target.terms[0].second,
                   .length = CheckedLength(block, load.address, graph, traced)};
}

bool ComputesTarget(InstructionId jump, const ValueGraph& traced) {
  const ValueIds& inputs = traced.operations[jump].inputs;
  return !inputs.empty() && !traced.values[inputs[0]].form.symbol();
}

}  // namespace qaas
