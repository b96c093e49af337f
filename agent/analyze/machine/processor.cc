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

}  // namespace

struct Processor::Llvm {
  explicit Llvm(std::unique_ptr<Isa> isa) : target(std::move(isa)) {}

  void LoadModel(const std::string& cpu) {
    subtarget.reset(target.target.createMCSubtargetInfo(target.conventions.triple, cpu, ""));
    instruments.emplace(*subtarget, *target.instruction_info);
    builder.emplace(*subtarget, *target.instruction_info, *target.register_info,
                    target.analysis.get(), *instruments, 1);
  }

  // Null where the model lacks the instruction.
  const llvm::MCSchedClassDesc* ClassOf(const llvm::MCInst& decoded) const {
    const llvm::MCSchedModel& model = subtarget->getSchedModel();
    unsigned number = target.instruction_info->get(decoded.getOpcode()).getSchedClass();
    while (number != 0 && model.getSchedClassDesc(number)->isVariant()) {
      number = subtarget->resolveVariantSchedClass(number, &decoded, target.instruction_info.get(),
                                                   model.getProcessorID());
    }
    const llvm::MCSchedClassDesc* found = model.getSchedClassDesc(number);
    return found->isValid() ? found : nullptr;
  }

  Throughput ThroughputOf(const llvm::MCSchedClassDesc& about) const {
    const llvm::MCSchedModel& model = subtarget->getSchedModel();
    Throughput throughput{double(about.NumMicroOps) / model.IssueWidth};
    for (const llvm::MCWriteProcResEntry& use : llvm::make_range(
             subtarget->getWriteProcResBegin(&about), subtarget->getWriteProcResEnd(&about))) {
      const unsigned ports = model.getProcResource(use.ProcResourceIdx)->NumUnits;
      throughput.ports.push_back({use.ProcResourceIdx, double(use.ReleaseAtCycle) / ports});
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
  if (!model_.name().empty()) llvm_->LoadModel(model_.name());
}

Processor::~Processor() = default;

std::optional<InstructionCost> Processor::CostOf(const Instruction& instruction) {
  llvm::MCInst decoded;
  if (!llvm_->builder || llvm_->target.Decode(instruction.bytes, instruction.address, decoded) == 0)
    return std::nullopt;
  const llvm::MCSchedClassDesc* about = llvm_->ClassOf(decoded);
  if (about == nullptr) return std::nullopt;
  InstructionCost cost{llvm_->ThroughputOf(*about)};
  if (instruction.flow == Flow::kCall) {
    for (const Register result : instruction.writes) cost.outputs.push_back({result});
    return cost;
  }
  const auto modelled = llvm::expectedToOptional(llvm_->builder->createInstruction(decoded, {}));
  if (!modelled) return std::nullopt;
  llvm_->AddDependencies(**modelled, *about, cost);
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
  if (const llvm::MCSchedClassDesc* about = invented ? llvm_->ClassOf(*invented) : nullptr) {
    known->second = llvm_->ThroughputOf(*about);
  }
  return known->second;
}

}  // namespace qaas
