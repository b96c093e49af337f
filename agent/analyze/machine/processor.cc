#include "agent/analyze/machine/processor.h"

#include <llvm/BinaryFormat/ELF.h>
#include <llvm/MCA/InstrBuilder.h>

#include "agent/analyze/machine/cpu_choice.h"
#include "agent/analyze/machine/llvm_target.h"
#include "agent/analyze/machine/simulation.h"

namespace qaas {
namespace {

bool MovesPointer(const Instruction& instruction, Register written) {
  const auto result = std::ranges::find(instruction.results, written, &LinearResult::to);
  return instruction.access && instruction.work == Work::kCopy &&
         result != instruction.results.end() && !result->sum.terms.empty() &&
         result->sum.terms.front().first != kMemoryOperand;
}

// Null where the model lacks the instruction.
const llvm::MCSchedClassDesc* ClassOf(const llvm::MCInst& decoded, const llvm::MCInstrInfo& info,
                                      const llvm::MCSubtargetInfo& subtarget) {
  const llvm::MCSchedModel& model = subtarget.getSchedModel();
  unsigned number = info.get(decoded.getOpcode()).getSchedClass();
  while (number != 0 && model.getSchedClassDesc(number)->isVariant()) {
    number = subtarget.resolveVariantSchedClass(number, &decoded, &info, model.getProcessorID());
  }
  const llvm::MCSchedClassDesc* found = model.getSchedClassDesc(number);
  return found->isValid() ? found : nullptr;
}

Throughput ThroughputOfClass(const llvm::MCSchedClassDesc& about,
                             const llvm::MCSubtargetInfo& subtarget) {
  const llvm::MCSchedModel& model = subtarget.getSchedModel();
  Throughput throughput{double(about.NumMicroOps) / model.IssueWidth};
  for (const llvm::MCWriteProcResEntry& use : llvm::make_range(
           subtarget.getWriteProcResBegin(&about), subtarget.getWriteProcResEnd(&about))) {
    const unsigned ports = model.getProcResource(use.ProcResourceIdx)->NumUnits;
    throughput.ports.push_back({use.ProcResourceIdx, double(use.ReleaseAtCycle) / ports});
  }
  return throughput;
}

double BusiestCycles(const Throughput& throughput) {
  double cycles = 0;
  for (const PortUse& use : throughput.ports) cycles = std::max(cycles, use.cycles);
  return cycles;
}

}  // namespace

struct Processor::Llvm {
  explicit Llvm(std::unique_ptr<Isa> isa) : target(std::move(isa)) {}

  void LoadModel(const std::string& cpu) {
    subtarget.reset(target.target.createMCSubtargetInfo(target.conventions.triple, cpu, ""));
    instruments.emplace(*subtarget, *target.instruction_info);
    builder.emplace(*subtarget, *target.instruction_info, *target.register_info,
                    target.analysis.get(), *instruments, 1);
  }

  // Absent where the model lacks the instruction.
  std::optional<Throughput> Price(const llvm::MCInst& decoded, Work work) const {
    const llvm::MCSchedClassDesc* about = ClassOf(decoded, *target.instruction_info, *subtarget);
    if (about == nullptr) return std::nullopt;
    Throughput throughput = ThroughputOfClass(*about, *subtarget);
    if (!divider || (work != Work::kDivide && work != Work::kSquareRoot)) return throughput;
    if (const llvm::MCSchedClassDesc* lent = ClassOf(decoded, *target.instruction_info, *divider)) {
      throughput.ports.push_back({subtarget->getSchedModel().getNumProcResourceKinds(),
                                  BusiestCycles(ThroughputOfClass(*lent, *divider))});
    }
    return throughput;
  }

  void AddDependencies(const llvm::mca::Instruction& modelled, const llvm::MCSchedClassDesc& about,
                       InstructionCost& cost) const {
    for (const llvm::mca::ReadState& read : modelled.getUses()) {
      if (read.isIndependentFromDef()) continue;
      InstructionCost::Input input;
      for (const llvm::MCReadAdvanceEntry& entry : subtarget->getReadAdvanceEntries(about)) {
        if (entry.UseIdx != read.getDescriptor().UseIndex) continue;
        input.advances.emplace_back(entry.WriteResourceID, entry.Cycles);
      }
      for (const Register whole : target.wholes[read.getRegisterID()]) {
        input.from = whole;
        cost.inputs.push_back(input);
      }
    }
    for (const llvm::mca::WriteState& write : modelled.getDefs()) {
      const unsigned latency = modelled.isOptimizableMove() ? 0 : write.getLatency();
      for (const Register whole : target.wholes[write.getRegisterID()]) {
        cost.outputs.push_back({whole, latency, write.getWriteResourceID()});
      }
    }
  }

  // With registers that all differ, so that it is no idiom.
  std::optional<llvm::MCInst> Invent(const std::string& opcode) const {
    const llvm::MCInstrInfo& info = *target.instruction_info;
    const std::optional<unsigned> found = target.OpcodeNamed(opcode);
    if (!found) return std::nullopt;
    llvm::MCInst invented;
    invented.setOpcode(*found);
    for (const llvm::MCOperandInfo& operand : info.get(*found).operands()) {
      if (operand.RegClass < 0) {
        invented.addOperand(llvm::MCOperand::createImm(1));
        continue;
      }
      const llvm::MCRegisterClass& bank = target.register_info->getRegClass(operand.RegClass);
      invented.addOperand(llvm::MCOperand::createReg(
          bank.getRegister(invented.getNumOperands() % bank.getNumRegs())));
    }
    return invented;
  }

  LlvmTarget target;
  std::unique_ptr<llvm::MCSubtargetInfo> subtarget;
  // Null unless the model has no divider of its own.
  std::unique_ptr<llvm::MCSubtargetInfo> divider;
  std::optional<llvm::mca::InstrumentManager> instruments;
  std::optional<llvm::mca::InstrBuilder> builder;
};

std::unique_ptr<Processor> Processor::For(unsigned machine, const std::string& cpu) {
  if (machine != llvm::ELF::EM_X86_64 && machine != llvm::ELF::EM_AARCH64) return nullptr;
  return std::unique_ptr<Processor>(
      new Processor(machine == llvm::ELF::EM_X86_64 ? MakeX86() : MakeAarch64(), cpu));
}

Processor::Processor(std::unique_ptr<Isa> isa, const std::string& cpu)
    : llvm_(std::make_unique<Llvm>(std::move(isa))),
      model_(ChooseCpuModel(llvm_->target, cpu)),
      decoder_(std::make_unique<Decoder>(llvm_->target, model_.vector_bits())) {
  if (model_.name().empty()) return;
  llvm_->LoadModel(model_.name());
  BorrowMissingDivider();
}

// LLVM's models of Intel's CPUs from Alder Lake on finish a division in each cycle.
void Processor::BorrowMissingDivider() {
  const Isa::Conventions& conventions = llvm_->target.conventions;
  const auto division = ThroughputOf({Work::kDivide, true, 128});
  if (conventions.divider_lender == nullptr || !division || BusiestCycles(*division) > 1) return;
  llvm_->divider.reset(llvm_->target.target.createMCSubtargetInfo(conventions.triple,
                                                                  conventions.divider_lender, ""));
  substitutes_.clear();
  model_.set_note(model_.note() + (model_.note().empty() ? "" : " ") + "LLVM's model of " +
                  model_.name() + " has no divider, so that of " + conventions.divider_lender +
                  " stands in.");
}

Processor::~Processor() = default;

std::optional<InstructionCost> Processor::CostOf(const Instruction& instruction) {
  llvm::MCInst decoded;
  if (!llvm_->builder || llvm_->target.Decode(instruction.bytes, instruction.address, decoded) == 0)
    return std::nullopt;
  std::optional<Throughput> throughput = llvm_->Price(decoded, instruction.work);
  if (!throughput) return std::nullopt;
  InstructionCost cost{std::move(*throughput)};
  if (instruction.flow == Flow::kCall) {
    for (const Register result : instruction.writes) cost.outputs.push_back({result});
    return cost;
  }
  const auto modelled = llvm::expectedToOptional(llvm_->builder->createInstruction(decoded, {}));
  if (!modelled) return std::nullopt;
  llvm_->AddDependencies(
      **modelled, *ClassOf(decoded, *llvm_->target.instruction_info, *llvm_->subtarget), cost);
  for (InstructionCost::Output& output : cost.outputs) {
    output.is_writeback = MovesPointer(instruction, output.to);
  }
  return cost;
}

std::optional<double> Processor::Simulate(const std::vector<const Instruction*>& body) {
  ModelledInstructions modelled;
  for (const Instruction* instruction : body) {
    // LLVM lets a store's moved pointer wait for the data, which no CPU does.
    const auto moves = [&](Register written) { return MovesPointer(*instruction, written); };
    if (instruction->flow == Flow::kCall ||
        (instruction->stores() && std::ranges::any_of(instruction->writes, moves))) {
      return std::nullopt;
    }
    llvm::MCInst decoded;
    llvm_->target.Decode(instruction->bytes, instruction->address, decoded);
    modelled.push_back(llvm::cantFail(llvm_->builder->createInstruction(decoded, {})));
  }
  return SimulateLoop(llvm_->target, *llvm_->subtarget, modelled);
}

std::optional<Throughput> Processor::ThroughputOf(const Substitute& wanted) {
  const auto [known, fresh] = substitutes_.try_emplace(wanted);
  if (!fresh || !llvm_->builder) return known->second;
  const auto invented = llvm_->Invent(llvm_->target.isa->OpcodeOf(wanted, model_.vector_bits()));
  if (invented) known->second = llvm_->Price(*invented, wanted.work);
  return known->second;
}

}  // namespace qaas
