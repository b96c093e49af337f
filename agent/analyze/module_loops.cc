#include "agent/analyze/module_loops.h"

#include <algorithm>
#include <numeric>

#include "agent/analyze/elf_code.h"
#include "agent/analyze/function_loops.h"

namespace qaas {
namespace {

// Bounds time and memory.
constexpr std::uint64_t kLargestFunction = 1 << 20;
constexpr std::size_t kMostLoopsWithFigures = 500;

struct SampledFunction {
  ElfRange bounds;
  std::vector<CodeSample> samples;
  // For each sample.
  std::vector<int> places;
  FunctionLoops found;

  double ShareOfLoops() const {
    double share = 0;
    for (const pb::Loop& loop : found.loops) share += loop.share();
    return share;
  }
};

// Shares are quick to find, and figures are not. So they are for the functions whose loops take the
// most time.
void FindLoops(std::map<ElfAddress, SampledFunction>& functions, bool unsampled,
               const LoopReaders& readers) {
  std::vector<SampledFunction*> hottest;
  for (auto& [start, function] : functions) {
    function.found =
        LoopsOfFunction(function.bounds, function.samples,
                        unsampled ? LoopDetail::kAllFigures : LoopDetail::kShares, readers);
    if (!unsampled && !function.found.loops.empty()) hottest.push_back(&function);
  }
  std::ranges::stable_sort(hottest, std::greater(), &SampledFunction::ShareOfLoops);
  std::size_t with_figures = 0;
  for (SampledFunction* function : hottest) {
    if (with_figures >= kMostLoopsWithFigures) break;
    function->found =
        LoopsOfFunction(function->bounds, function->samples, LoopDetail::kFigures, readers);
    with_figures += function->found.loops.size();
  }
}

class LoopCollector {
 public:
  LoopCollector(const pb::LoopRequest& request, pb::Analysis& analysis)
      : request_(request), analysis_(analysis) {}

  void Add(FunctionLoops found, const std::vector<int>& places) {
    const std::uint32_t first = loops_.size();
    for (pb::Loop& loop : found.loops) {
      if (loop.has_parent()) loop.set_parent(first + loop.parent());
      loops_.push_back(std::move(loop));
    }
    for (std::size_t i = 0; i < places.size(); ++i) {
      if (found.loop_of[i])
        analysis_.mutable_places(places[i])->set_loop(first + *found.loop_of[i]);
    }
  }

  // Until here, loops are known by their index in the order of finding.
  void Finish() && {
    std::vector<std::uint32_t> order(loops_.size());
    std::iota(order.begin(), order.end(), 0);
    std::ranges::stable_sort(order, std::greater(),
                             [&](auto index) { return loops_[index].share(); });
    std::vector<std::uint32_t> rank(order.size());
    for (std::uint32_t i = 0; i < order.size(); ++i) rank[order[i]] = i;
    for (const std::uint32_t index : order) {
      pb::Loop& loop = *analysis_.add_loops() = std::move(loops_[index]);
      loop.set_id(rank[index] + 1);
      if (loop.has_parent()) loop.set_parent(rank[loop.parent()] + 1);
      if (loop.id() <= request_.listings()) continue;
      loop.clear_instructions();
      loop.clear_lines();
    }
    for (pb::Analysis::Place& place : *analysis_.mutable_places()) {
      if (place.has_loop()) place.set_loop(rank[place.loop()]);
    }
  }

 private:
  const pb::LoopRequest& request_;
  pb::Analysis& analysis_;
  std::vector<pb::Loop> loops_;
};

}  // namespace

void AddLoops(const pb::AnalysisRequest& request, const ElfImage& image, SymbolTable& symbols,
              DebugInfo* debug_info, pb::Analysis& analysis) {
  const pb::LoopRequest& wanted = request.loops();
  const auto processor =
      image.address_size() == 8 ? Processor::For(image.machine(), wanted.cpu()) : nullptr;
  if (!processor) return analysis.set_loops_problem("it is neither for x86-64 nor for AArch64");
  *analysis.mutable_cpu() = processor->model();
  ElfCode code(image, symbols);
  Neighbours neighbours(code, processor->decoder());

  std::map<ElfAddress, ElfRange> main_parts;
  std::map<ElfAddress, SampledFunction> functions;
  for (int place = 0; place < request.file_offsets_size(); ++place) {
    const std::optional<ElfAddress> address =
        image.AddressOf(ElfOffset{request.file_offsets(place)});
    if (!address || symbols.At(*address).is_stub) continue;
    const std::optional<ElfRange> part = code.BoundsAt(*address);
    const double share = wanted.shares().at(place);
    if (!part || part->size() > kLargestFunction) {
      // Start-up code has no bounds either, and hardly any time.
      if (share < 0.001) continue;
      analysis.set_loops_problem(part ? "a sampled function is larger than 1 MiB"
                                      : "some sampled code has neither a symbol nor unwind tables");
      continue;
    }
    const auto [main, fresh] = main_parts.try_emplace(part->start);
    if (fresh) main->second = neighbours.MainPartOf(*part);
    SampledFunction& function = functions[main->second.start];
    function.bounds = main->second;
    function.samples.push_back({*address, share});
    function.places.push_back(place);
  }

  FindLoops(functions, wanted.unsampled(), {code, neighbours, *processor, debug_info});
  LoopCollector collector(wanted, analysis);
  for (auto& [start, function] : functions)
    collector.Add(std::move(function.found), function.places);
  std::move(collector).Finish();
}

}  // namespace qaas
