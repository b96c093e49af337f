#include "agent/analyze/flow/traced_function.h"

#include <algorithm>
#include <set>

#include "agent/analyze/flow/jump_table.h"

namespace qaas {
namespace {

// Each round finds the tables of switches that are nested one deeper.
constexpr int kMostRounds = 12;
constexpr std::size_t kLongestTable = 1 << 14;
// Bounds the edges that are guessed.
constexpr std::size_t kMostGuessingJumps = 64;

class Explorer {
 public:
  Explorer(const ElfRange& function, CodeSource& source, const Decoder& decoder,
           Neighbours& neighbours)
      : parts_{function}, source_(source), decoder_(decoder), neighbours_(neighbours) {}

  TracedFunction Run(std::span<const ElfAddress> sampled) && {
    if (!Reach(parts_.front().start)) return {};
    nodes_.at(parts_.front().start).is_root = true;
    FollowTables();
    for (const ElfAddress address : sampled) {
      if (!IsReached(address)) AddUnreached(address);
    }
    return Graph();
  }

 private:
  bool IsReached(ElfAddress address) const {
    const auto after = nodes_.upper_bound(address);
    return after != nodes_.begin() && address < std::prev(after)->second.instruction.end();
  }

  // Null for another function's code.
  const ElfRange* PartAt(ElfAddress address) {
    for (const ElfRange& part : parts_) {
      if (part.Holds(address)) return &part;
    }
    const std::optional<ElfRange> other = source_.BoundsAt(address);
    if (!other || !neighbours_.JumpsIntoMiddle(*other, parts_.front())) return nullptr;
    return &parts_.emplace_back(*other);
  }

  // Empty outside the function.
  std::string_view CodeAt(ElfAddress address) {
    const ElfRange* part = PartAt(address);
    if (part == nullptr) return {};
    return source_.BytesAt(address).substr(0, ElfRange{address, part->end}.size());
  }

  std::vector<ElfAddress> SuccessorsOf(const Instruction& instruction) {
    std::vector<ElfAddress> successors;
    const Flow flow = instruction.flow;
    const bool runs_on = flow == Flow::kNext || flow == Flow::kBranch ||
                         (flow == Flow::kCall && neighbours_.Returns(instruction));
    if (runs_on && PartAt(instruction.address)->Holds(instruction.end())) {
      successors.push_back(instruction.end());
    }
    if (flow != Flow::kCall && instruction.target) successors.push_back(*instruction.target);
    std::erase_if(successors, [&](ElfAddress to) { return CodeAt(to).empty(); });
    return successors;
  }

  // Decodes all that can be reached from there. With `apart`, it gets no edges to what is known.
  bool Reach(ElfAddress start, bool apart = false) {
    if (CodeAt(start).empty()) return false;
    std::set<ElfAddress> added;
    for (std::vector<ElfAddress> open = {start}; !open.empty();) {
      const ElfAddress address = open.back();
      open.pop_back();
      if (nodes_.contains(address)) continue;
      FlowNode& node = nodes_[address] = {decoder_.Skim(CodeAt(address), address)};
      if (!node.instruction.known ||
          (node.instruction.flow != Flow::kNext && !node.instruction.target)) {
        node.instruction = decoder_.Decode(CodeAt(address), address);
      }
      node.successors = SuccessorsOf(node.instruction);
      if (apart) {
        added.insert(address);
        std::erase_if(node.successors,
                      [&](ElfAddress to) { return nodes_.contains(to) && !added.contains(to); });
      }
      open.insert(open.end(), node.successors.begin(), node.successors.end());
      if (node.instruction.is_indirect_jump()) jumps_.push_back(address);
    }
    return true;
  }

  TracedFunction Graph() const {
    TracedFunction function{GraphOf(nodes_)};
    function.nest = NestOf(function.graph);
    return function;
  }

  // As a call does that ends a function.
  bool LeavesFrame(const FlowGraph& graph, InstructionId jump) const {
    return std::ranges::any_of(
        graph.blocks[graph.block_of[jump]].instructions(), [&](InstructionId id) {
          return std::ranges::count(graph.instructions[id].writes, decoder_.stack_pointer()) > 0;
        });
  }

  void FollowTables() {
    for (int round = 0; followed_ < jumps_.size(); ++round) {
      TracedFunction function = Graph();
      std::vector<BlockId> blocks;
      for (const ElfAddress jump : std::span(jumps_).subspan(followed_)) {
        blocks.push_back(function.graph.block_of[function.graph.InstructionAt(jump).value()]);
      }
      TraceUpTo(blocks, decoder_, neighbours_, function);
      std::vector<std::pair<ElfAddress, JumpTable>> found;
      for (; followed_ < jumps_.size(); ++followed_) {
        const ElfAddress jump = jumps_[followed_];
        const InstructionId id = function.graph.InstructionAt(jump).value();
        const std::optional<JumpTable> table = TableOf(id, function.graph, function.traced);
        nodes_.at(jump).doubtful = ComputesTarget(id, function.traced);
        if (!(table && table->length) && !LeavesFrame(function.graph, id))
          open_jumps_.push_back(jump);
        if (!table || round == kMostRounds) continue;
        found.emplace_back(jump, *table);
        table_starts_.insert(table->start);
      }
      for (const auto& [jump, table] : found) Follow(table, nodes_.at(jump));
    }
  }

  // A table of unknown length ends where another starts, or an entry makes no sense.
  void Follow(const JumpTable& table, FlowNode& jump) {
    for (std::size_t i = 0; i < std::min(table.length.value_or(kLongestTable), kLongestTable);
         ++i) {
      if (i > 0 && table_starts_.contains(table.start + i * table.entry_bytes)) break;
      const std::optional<ElfAddress> target = table.Target(i, source_);
      const ElfRange* part = target ? PartAt(*target) : nullptr;
      // A case that cannot happen points at the function's end.
      if (part == nullptr && (table.length || target == parts_.front().end)) continue;
      if (part == nullptr || *target == parts_.front().start ||
          !(table.length || neighbours_.StartsInstruction(*part, *target))) {
        break;
      }
      if (Reach(*target)) jump.successors.push_back(*target);
    }
    if (!jump.successors.empty()) jump.doubtful = false;
  }

  // It ran, so an indirect jump or an exception leads there.
  void AddUnreached(ElfAddress address) {
    if (const auto part = source_.BoundsAt(address); part && PartAt(address) == nullptr) {
      parts_.push_back(*part);
    }
    const std::size_t jumps = std::min(open_jumps_.size(), kMostGuessingJumps);
    if (!Reach(address, jumps == 0)) return;
    nodes_.at(address).is_root = jumps == 0;
    for (std::size_t i = 0; i < jumps; ++i) {
      nodes_.at(open_jumps_[i]).successors.push_back(address);
      nodes_.at(open_jumps_[i]).doubtful = true;
    }
  }

  // The main one first.
  std::vector<ElfRange> parts_;
  CodeSource& source_;
  const Decoder& decoder_;
  Neighbours& neighbours_;
  std::map<ElfAddress, FlowNode> nodes_;
  // The indirect ones, of which the first `followed_` were looked at.
  std::vector<ElfAddress> jumps_;
  std::size_t followed_ = 0;
  // Those of them that may lead to more of the function than was found.
  std::vector<ElfAddress> open_jumps_;
  std::set<ElfAddress> table_starts_;
};

}  // namespace

TracedFunction ExploreFunction(const ElfRange& function, std::span<const ElfAddress> sampled,
                               CodeSource& source, const Decoder& decoder, Neighbours& neighbours) {
  return Explorer(function, source, decoder, neighbours).Run(sampled);
}

void TraceUpTo(std::vector<BlockId> blocks, const Decoder& decoder, Neighbours& neighbours,
               TracedFunction& function) {
  FlowGraph& graph = function.graph;
  std::vector<bool> wanted(graph.blocks.size());
  while (!blocks.empty()) {
    const BlockId block = blocks.back();
    blocks.pop_back();
    if (wanted[block]) continue;
    wanted[block] = true;
    std::ranges::copy(graph.blocks[block].predecessors, std::back_inserter(blocks));
    for (const InstructionId id : graph.blocks[block].instructions()) {
      Instruction& instruction = graph.instructions[id];
      if (instruction.known) instruction = decoder.Decode(instruction.bytes, instruction.address);
      if (instruction.flow == Flow::kCall) neighbours.AddEffects(instruction);
    }
  }
  function.traced = TraceValues(graph, function.nest, wanted,
                                {decoder.register_count(), decoder.stack_pointer()});
}

}  // namespace qaas
