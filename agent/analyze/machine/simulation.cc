#include "agent/analyze/machine/simulation.h"

#include <llvm/MCA/Context.h>
#include <llvm/MCA/HWEventListener.h>

#include <algorithm>

namespace qaas {
namespace {

namespace mca = llvm::mca;

class IterationEnds final : public mca::HWEventListener {
 public:
  explicit IterationEnds(std::size_t length) : length_(length) {}

  void onCycleEnd() override { ++cycle_; }
  void onEvent(const mca::HWInstructionEvent& event) override {
    if (event.Type == mca::HWInstructionEvent::Retired && ++retired_ % length_ == 0) {
      cycles.push_back(cycle_);
    }
  }
  using HWEventListener::onEvent;

  std::vector<unsigned> cycles;

 private:
  std::size_t length_;
  std::size_t retired_ = 0;
  unsigned cycle_ = 0;
};

}  // namespace

std::optional<double> SimulateLoop(const LlvmTarget& target, const llvm::MCSubtargetInfo& subtarget,
                                   const ModelledInstructions& body) {
  constexpr std::size_t kInstructions = 3000;
  const unsigned iterations = std::max<std::size_t>(8, kInstructions / body.size());
  mca::CircularSourceMgr source(body, iterations);
  mca::CustomBehaviour behaviour(subtarget, source, *target.instruction_info);
  mca::Context context(*target.register_info, subtarget);
  // The model's own sizes, and loads that never wait for stores.
  const mca::PipelineOptions options(0, 0, 0, 0, 0, 0, true);
  const auto pipeline = context.createDefaultPipeline(options, source, behaviour);
  IterationEnds ends(body.size());
  pipeline->addEventListener(&ends);
  if (!llvm::expectedToOptional(pipeline->run()) || ends.cycles.size() != iterations) {
    return std::nullopt;
  }
  // The first iterations fill the pipeline, and the last have it to themselves.
  const unsigned first = iterations / 4;
  const unsigned last = iterations - 1 - iterations / 8;
  return double(ends.cycles[last] - ends.cycles[first]) / (last - first);
}

}  // namespace qaas
