#include "agent/analyze/function_loops.h"

#include <algorithm>

#include "agent/analyze/function_names.h"
#include "agent/analyze/loop_listing.h"
#include "agent/analyze/shown_text.h"

namespace qaas {
namespace {

pb::Loop Outline(const TracedFunction& function, LoopId id, std::span<const double> shares) {
  const FlowGraph& graph = function.graph;
  const MachineLoop& found = function.nest.loops[id];
  pb::Loop loop;
  loop.set_address(AddressText(graph.instructions[graph.blocks[found.entries[0]].first].address));
  loop.set_level(found.has_children ? (found.parent ? pb::Loop::IN_BETWEEN : pb::Loop::OUTERMOST)
                                    : (found.parent ? pb::Loop::INNERMOST : pb::Loop::SINGLE));
  for (const BlockId block : function.nest.BlocksOf(id)) {
    for (const InstructionId instruction : graph.blocks[block].instructions()) {
      loop.set_nest_share(loop.nest_share() + shares[instruction]);
      if (function.nest.loop_of[block] != id) continue;
      loop.set_share(loop.share() + shares[instruction]);
      loop.set_instruction_count(loop.instruction_count() + 1);
    }
  }
  return loop;
}

class LoopDescriber {
 public:
  LoopDescriber(const TracedFunction& function, std::span<const double> shares,
                std::string_view symbol, const LoopReaders& readers)
      : function_(function), shares_(shares), symbol_(symbol), readers_(readers) {}

  void Describe(LoopId id, pb::Loop& loop) {
    const LoopBody body(function_, id);
    const LoopFigures figures = FiguresOf(body, shares_, readers_.processor);
    loop.MergeFrom(figures.loop);
    for (const BlockId block : body.nest.BlocksOf(id)) {
      for (const InstructionId any : body.graph.blocks[block].instructions()) LookUp(any);
    }
    AddCalls(body, loop);
    const LoopSource source = SourceOfLoop(body, figures.tests, views_);
    AddSource(source, figures, loop);
    AddListing(body, figures, source, shares_, readers_.processor.decoder(), loop);
  }

 private:
  void LookUp(InstructionId id) {
    const auto [view, fresh] = views_.try_emplace(id);
    if (!fresh || readers_.debug_info == nullptr) return;
    view->second = readers_.debug_info->At(function_.graph.instructions[id].address, symbol_);
  }

  void AddCalls(const LoopBody& body, pb::Loop& loop) const {
    for (const InstructionId id : body.own) {
      if (body.instruction(id).flow != Flow::kCall) continue;
      const std::optional<ElfAddress> callee = CalleeOf(body.instruction(id));
      const std::string_view symbol = callee ? readers_.code.SymbolAt(*callee) : "";
      const std::string name = !symbol.empty() ? ShownName(SourceName(ScopesOfSymbol(symbol)))
                               : body.instruction(id).target ? "[unnamed]"
                                                             : "[indirect]";
      if (!Contains(loop.calls(), name)) loop.add_calls(name);
    }
  }

  static void AddSource(const LoopSource& source, const LoopFigures& figures, pb::Loop& loop) {
    if (source.function == nullptr || source.test.line == 0) return;
    loop.set_source_function(ShownName(source.function->name));
    loop.set_file(ShownPath(source.test.file));
    loop.set_line(source.test.line);
    loop.set_first_line(source.first_line);
    loop.set_last_line(source.last_line);
    if (source.unit != nullptr) loop.set_unit(ShownPath(source.unit->file));
    for (int i = 0; i < loop.streams_size(); ++i) {
      const auto origin = source.origins.find(figures.first_accesses[i]);
      if (origin != source.origins.end()) loop.mutable_streams(i)->set_line(origin->second.line);
    }
  }

  const TracedFunction& function_;
  const std::span<const double> shares_;
  const std::string_view symbol_;
  const LoopReaders& readers_;
  std::map<InstructionId, SourceView> views_;
};

}  // namespace

FunctionLoops LoopsOfFunction(const ElfRange& bounds, const std::vector<CodeSample>& samples,
                              LoopDetail detail, const LoopReaders& readers) {
  std::vector<ElfAddress> addresses;
  addresses.reserve(samples.size());
  for (const CodeSample& sample : samples) addresses.push_back(sample.address);
  std::ranges::sort(addresses);
  TracedFunction function = ExploreFunction(bounds, addresses, readers.code,
                                            readers.processor.decoder(), readers.neighbours);
  const LoopNest& nest = function.nest;

  FunctionLoops found;
  std::vector<double> shares(function.graph.instructions.size());
  std::vector<bool> wanted(nest.loops.size(), detail == LoopDetail::kAllFigures);
  for (const CodeSample& sample : samples) {
    const std::optional<InstructionId> id = function.graph.InstructionAt(sample.address);
    if (id) shares[*id] += sample.share;
    found.loop_of.push_back(id ? nest.loop_of[function.graph.block_of[*id]] : std::nullopt);
    for (auto loop = found.loop_of.back(); loop; loop = nest.loops[*loop].parent)
      wanted[*loop] = true;
  }

  std::vector<BlockId> entries;
  for (LoopId id = 0; id < nest.loops.size() && detail != LoopDetail::kShares; ++id) {
    if (wanted[id]) entries.push_back(nest.loops[id].entries.front());
  }
  if (!entries.empty())
    TraceUpTo(entries, readers.processor.decoder(), readers.neighbours, function);

  LoopDescriber describer(function, shares, readers.code.SymbolAt(bounds.start), readers);
  std::vector<std::uint32_t> index_of(nest.loops.size());
  for (LoopId id = 0; id < nest.loops.size(); ++id) {
    if (!wanted[id]) continue;
    index_of[id] = found.loops.size();
    pb::Loop& loop = found.loops.emplace_back(Outline(function, id, shares));
    if (detail == LoopDetail::kShares) {
      loop.set_problem("it is not among the hottest loops of its file");
    } else {
      describer.Describe(id, loop);
    }
    if (nest.loops[id].parent) loop.set_parent(index_of[*nest.loops[id].parent]);
  }
  for (std::optional<std::uint32_t>& loop : found.loop_of) {
    if (loop) loop = index_of[*loop];
  }
  return found;
}

}  // namespace qaas
