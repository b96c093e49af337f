#include "agent/analyze/loops/issues.h"

#include <algorithm>

namespace qaas {

void AddIssues(const LoopBody& body, const InstructionRoles& roles, unsigned full_bits,
               pb::Loop& loop) {
  using Issue = pb::LoopIssue;
  const auto add = [&](Issue::Kind kind, std::size_t count, unsigned points_each,
                       std::initializer_list<Issue::Group> groups) {
    if (count == 0) return;
    Issue& issue = *loop.add_issues();
    issue.set_kind(kind);
    issue.set_count(count);
    issue.set_points(count * points_each);
    for (const Issue::Group group : groups) issue.add_groups(group);
  };
  const auto count = [&](const auto& wanted) -> std::size_t {
    return std::ranges::count_if(body.own,
                                 [&](auto id) { return wanted(body.instruction(id), id); });
  };
  const auto floats = [&](Work work) {
    return count([&](const Instruction& instruction, auto) {
      return instruction.operands == Operands::kFloat && instruction.work == work;
    });
  };
  const auto streams = [&](pb::MemoryStream::Stride stride) -> std::size_t {
    return std::ranges::count(loop.streams(), stride, &pb::MemoryStream::stride);
  };
  const auto once_if = [](bool found) { return found ? 1U : 0U; };

  const std::size_t adds = floats(Work::kAdd);
  const std::size_t multiplies = floats(Work::kMultiply);
  const std::size_t fused = floats(Work::kFusedMultiplyAdd);
  add(Issue::LITTLE_FMA,
      once_if(adds > 0 && multiplies > 0 && 10 * fused < adds + multiplies + fused), 4,
      {Issue::COMPUTATION});
  add(Issue::EXPENSIVE_FP, floats(Work::kDivide) + floats(Work::kSquareRoot), 4,
      {Issue::COMPUTATION});
  add(Issue::SCALAR_INTEGER, once_if(loop.what_if().no_scalar_integer() >= 1.1), 2,
      {Issue::COMPUTATION});

  const auto roadblock_in_flow = {Issue::FLOW, Issue::VECTORISATION_ROADBLOCK};
  add(Issue::CALLS, count([](auto& instruction, auto) { return instruction.flow == Flow::kCall; }),
      1, roadblock_in_flow);
  add(Issue::PATHS, loop.paths() > 1 ? loop.paths() : 0, 1, roadblock_in_flow);
  add(Issue::NOT_INNERMOST, once_if(body.nest.loops[body.loop].has_children), 2, roadblock_in_flow);

  const auto roadblock_in_access = {Issue::DATA_ACCESS, Issue::VECTORISATION_ROADBLOCK};
  add(Issue::NON_UNIT_STRIDE,
      streams(pb::MemoryStream::CONSTANT) + streams(pb::MemoryStream::UNKNOWN), 2,
      roadblock_in_access);
  add(Issue::INDIRECT_ACCESS, streams(pb::MemoryStream::INDIRECT), 4, roadblock_in_access);
  const std::size_t loads = count([](auto& instruction, auto) { return instruction.loads(); });
  const std::size_t from_stack = count([&](auto& instruction, auto id) {
    return instruction.loads() && body.operation(id).on_stack;
  });
  add(Issue::STACK_TRAFFIC, once_if(5 * from_stack > loads), 2, {Issue::DATA_ACCESS});
  add(Issue::GATHER_SCATTER, count([](auto& instruction, auto) {
        return instruction.access && instruction.access->gathers;
      }),
      4, {Issue::DATA_ACCESS, Issue::INEFFICIENT_VECTORISATION});

  unsigned widest = 0;
  for (const auto& [id, role] : roles) widest = std::max(widest, role.packed ? role.bits : 0);
  add(Issue::SHORT_VECTORS, once_if(widest > 0 && widest < full_bits), 2,
      {Issue::INEFFICIENT_VECTORISATION});
}

}  // namespace qaas
