#include "agent/analyze/flow/neighbours.h"

#include <algorithm>

#include "agent/analyze/machine/assembly_text.h"
#include "common/maths_functions.h"

namespace qaas {
namespace {

bool IsKnownToEnd(std::string_view symbol) {
  return IsOneOf(symbol, {"abort",
                          "exit",
                          "_exit",
                          "_Exit",
                          "quick_exit",
                          "pthread_exit",
                          "err",
                          "errx",
                          "longjmp",
                          "_longjmp",
                          "siglongjmp",
                          "__longjmp_chk",
                          "__stack_chk_fail",
                          "__chk_fail",
                          "__assert_fail",
                          "_Unwind_Resume",
                          "__cxa_throw",
                          "__cxa_rethrow",
                          "__cxa_bad_cast",
                          "__cxa_bad_typeid",
                          "__cxa_throw_bad_array_new_length",
                          "_ZSt9terminatev"}) ||
         StartsWithOneOf(symbol, {"_gfortran_runtime_error", "_gfortran_os_error", "_gfortran_stop",
                                  "_gfortran_error_stop", "_FortranAStopStatement",
                                  "_FortranAReportFatalUserError"}) ||
         (symbol.starts_with("_ZSt") && HoldsOneOf(symbol, {"__throw_", "__glibcxx_assert_fail"}));
}

// Until `visit` returns false.
template <typename Visit>
void Sweep(CodeSource& source, const Decoder& decoder, const ElfRange& function, Visit visit) {
  const std::string_view bytes = source.BytesAt(function.start).substr(0, function.size());
  for (std::size_t at = 0; at < bytes.size();) {
    const Instruction instruction = decoder.Skim(bytes.substr(at), function.start + at);
    if (!visit(instruction)) return;
    at += instruction.bytes.size();
  }
}

bool JumpsOut(const Instruction& instruction, const ElfRange& function) {
  return instruction.flow != Flow::kCall && instruction.target &&
         !function.Holds(*instruction.target);
}

}  // namespace

std::optional<ElfAddress> CalleeOf(const Instruction& call) {
  if (call.target || !call.access || !call.access->address.terms.empty()) return call.target;
  return ElfAddress(call.access->address.constant);
}

const Neighbours::Outline& Neighbours::OutlineOf(const ElfRange& function) {
  const auto [known, fresh] = outlines_.try_emplace(function.start);
  Outline& outline = known->second;
  if (!fresh) return outline;
  Sweep(source_, decoder_, function, [&](const Instruction& instruction) {
    outline.starts.push_back(instruction.address);
    if (JumpsOut(instruction, function)) outline.jumps_out.push_back(*instruction.target);
    return true;
  });
  return outline;
}

bool Neighbours::HasWayOut(const ElfRange& function) const {
  bool found = false;
  bool calls = false;
  Sweep(source_, decoder_, function, [&](const Instruction& instruction) {
    calls |= instruction.flow == Flow::kCall;
    found = !instruction.known || instruction.flow == Flow::kReturn ||
            instruction.is_indirect_jump() || JumpsOut(instruction, function);
    return !found;
  });
  // Assembly may run on into the next function.
  return found || !calls;
}

bool Neighbours::Returns(const Instruction& call) {
  const std::optional<ElfAddress> callee = CalleeOf(call);
  if (!callee) return true;
  const auto [known, fresh] = returns_.try_emplace(*callee);
  if (fresh) {
    const std::optional<ElfRange> bounds = source_.BoundsAt(*callee);
    const std::string_view symbol = source_.SymbolAt(*callee);
    known->second = !IsKnownToEnd(symbol) &&
                    (bounds ? HasWayOut(*bounds) : !source_.DeclaresNoReturn(call.address, symbol));
  }
  return known->second;
}

std::optional<Neighbours::Leaf> Neighbours::LeafAt(ElfAddress start) const {
  constexpr std::uint64_t kLargestLeaf = 2048;
  const std::optional<ElfRange> function = source_.BoundsAt(start);
  if (!function || function->size() > kLargestLeaf) return std::nullopt;
  bool is_leaf = true;
  Sweep(source_, decoder_, *function, [&](const Instruction& skimmed) {
    return is_leaf = skimmed.known && skimmed.flow != Flow::kCall && !skimmed.is_indirect_jump() &&
                     !JumpsOut(skimmed, *function);
  });
  if (!is_leaf) return std::nullopt;
  Leaf leaf;
  const Register argument = decoder_.float_argument();
  Sweep(source_, decoder_, *function, [&](const Instruction& skimmed) {
    const Instruction instruction = decoder_.Decode(skimmed.bytes, skimmed.address);
    leaf.has_float_argument |=
        !leaf.writes.contains(argument) && std::ranges::count(instruction.reads, argument) > 0;
    leaf.writes.insert(instruction.writes.begin(), instruction.writes.end());
    return true;
  });
  return leaf;
}

void Neighbours::AddEffects(Instruction& call) {
  const std::optional<ElfAddress> callee = CalleeOf(call);
  if (!callee) return;
  const auto [known, fresh] = leaves_.try_emplace(*callee);
  std::optional<Leaf>& leaf = known->second;
  if (fresh) leaf = LeafAt(*callee);
  if (leaf) std::erase_if(call.writes, [&](Register name) { return !leaf->writes.contains(name); });
  if (leaf ? leaf->has_float_argument : IsMathsFunction(source_.SymbolAt(*callee))) {
    call.reads.push_back(decoder_.float_argument());
  }
}

ElfRange Neighbours::MainPartOf(const ElfRange& part) {
  for (const ElfAddress target : OutlineOf(part).jumps_out) {
    const std::optional<ElfRange> other = source_.BoundsAt(target);
    if (!other || other->start == target) continue;
    if (HoldsOneOf(source_.SymbolAt(part.start), {".cold"}) ||
        std::ranges::count(OutlineOf(*other).jumps_out, part.start) > 0) {
      return *other;
    }
  }
  return part;
}

bool Neighbours::JumpsIntoMiddle(const ElfRange& from, const ElfRange& to) {
  return std::ranges::any_of(OutlineOf(from).jumps_out, [&](ElfAddress target) {
    return to.Holds(target) && target != to.start;
  });
}

bool Neighbours::StartsInstruction(const ElfRange& function, ElfAddress address) {
  return std::ranges::binary_search(OutlineOf(function).starts, address);
}

}  // namespace qaas
