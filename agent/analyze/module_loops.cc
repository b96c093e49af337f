#include "agent/analyze/module_loops.h"

#include <llvm/Support/FormatVariadic.h>

#include <algorithm>
#include <numeric>

#include "agent/analyze/elf_code.h"
#include "agent/analyze/function_loops.h"
#include "common/text.h"

namespace qaas {
namespace {

// These bound time and memory, whatever the size of the file.
constexpr std::uint64_t kLargestFunction = 1 << 20;
constexpr std::uint64_t kMostSearchedBytes = 3 << 20;
constexpr std::size_t kMostLoopsWithFigures = 500;
// Start-up code has no bounds either, and hardly any time.
constexpr double kLeastNotedShare = 0.001;

struct SampledFunction {
  ElfRange bounds;
  std::vector<CodeSample> samples;
  // For each sample.
  std::vector<int> places;
  double share = 0;
  FunctionLoops found;

  double SharePerByte() const { return share / double(bounds.size()); }
  double ShareOfLoops() const {
    double sum = 0;
    for (const pb::Loop& loop : found.loops) sum += loop.share();
    return sum;
  }
};

// By why they were not searched.
using MissedShares = std::map<std::string, double>;

std::vector<SampledFunction> SampledFunctions(const pb::AnalysisRequest& request,
                                              const ElfImage& image, SymbolTable& symbols,
                                              Neighbours& neighbours, MissedShares& missed) {
  std::vector<SampledFunction> functions;
  // By the start of any of its parts.
  std::map<ElfAddress, std::size_t> numbers;
  for (int place = 0; place < request.file_offsets_size(); ++place) {
    const std::optional<ElfAddress> address =
        image.AddressOf(ElfOffset{request.file_offsets(place)});
    if (!address || symbols.At(*address).is_stub) continue;
    const std::optional<ElfRange> part = symbols.BoundsAt(*address);
    const double share = request.loops().shares().at(place);
    if (!part || part->size() > kLargestFunction) {
      missed[part ? "a sampled function is larger than 1 MiB"
                  : "some sampled code has neither a symbol nor unwind tables"] += share;
      continue;
    }
    if (!numbers.contains(part->start)) {
      ElfRange main = neighbours.MainPartOf(*part);
      if (main.size() > kLargestFunction) main = *part;
      const auto [number, fresh] = numbers.try_emplace(main.start, functions.size());
      if (fresh) functions.push_back({main});
      numbers[part->start] = number->second;
    }
    SampledFunction& function = functions[numbers[part->start]];
    function.samples.push_back({*address, share});
    function.places.push_back(place);
    function.share += share;
  }
  return functions;
}

// Shares are quick to find, and figures are not. So those are for the functions whose loops take
// the most time.
void FindHotLoops(std::vector<SampledFunction>& functions, const LoopReaders& readers,
                  MissedShares& missed) {
  std::ranges::stable_sort(functions, std::greater(), &SampledFunction::SharePerByte);
  std::uint64_t searched = 0;
  for (SampledFunction& function : functions) {
    searched += function.bounds.size();
    if (searched > kMostSearchedBytes) {
      missed["only the hottest 3 MiB of its code were searched"] += function.share;
    } else {
      function.found =
          LoopsOfFunction(function.bounds, function.samples, LoopDetail::kShares, readers);
    }
  }
  std::ranges::stable_sort(functions, std::greater(), &SampledFunction::ShareOfLoops);
  std::size_t with_figures = 0;
  for (SampledFunction& function : functions) {
    if (function.found.loops.empty() || with_figures >= kMostLoopsWithFigures) continue;
    function.found =
        LoopsOfFunction(function.bounds, function.samples, LoopDetail::kFigures, readers);
    with_figures += function.found.loops.size();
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
    for (std::size_t i = 0; i < found.loop_of.size(); ++i) {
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
  ElfCode code(image, symbols, debug_info);
  Neighbours neighbours(code, processor->decoder());

  const LoopReaders readers{code, neighbours, *processor, debug_info};
  MissedShares missed;
  std::vector<SampledFunction> functions =
      SampledFunctions(request, image, symbols, neighbours, missed);
  if (!wanted.unsampled()) FindHotLoops(functions, readers, missed);

  LoopCollector collector(wanted, analysis);
  for (SampledFunction& function : functions) {
    collector.Add(wanted.unsampled() ? LoopsOfFunction(function.bounds, function.samples,
                                                       LoopDetail::kAllFigures, readers)
                                     : std::move(function.found),
                  function.places);
  }
  std::move(collector).Finish();
  Strings problems;
  for (const auto& [why, share] : missed) {
    if (share < kLeastNotedShare) continue;
    problems.push_back(llvm::formatv("{0} ({1:P1} of the CPU time is left out)", why, share));
  }
  analysis.set_loops_problem(Join(problems, ", and "));
}

}  // namespace qaas
