#include "agent/analyze/machine/cpu_choice.h"

#include <llvm/TargetParser/Host.h>
#include <sys/prctl.h>

#include "agent/analyze/machine/llvm_target.h"

namespace qaas {
namespace {

// Null for a name that LLVM does not know.
std::unique_ptr<llvm::MCSubtargetInfo> Subtarget(const LlvmTarget& target, const std::string& cpu) {
  if (!target.all_features->isCPUStringValid(cpu)) return nullptr;
  return std::unique_ptr<llvm::MCSubtargetInfo>(
      target.target.createMCSubtargetInfo(target.conventions.triple, cpu, ""));
}

bool HasModel(const llvm::MCSubtargetInfo* subtarget) {
  return subtarget != nullptr && subtarget->getSchedModel().hasInstrSchedModel();
}

pb::CpuModel NamedModel(const LlvmTarget& target, const std::string& cpu) {
  pb::CpuModel model;
  const auto subtarget = Subtarget(target, cpu);
  model.set_vector_bits(target.isa->VectorBits(cpu, [&](const std::string& feature) {
    return subtarget != nullptr && subtarget->checkFeatures("+" + feature);
  }));
  if (HasModel(subtarget.get())) {
    model.set_name(cpu);
  } else {
    model.set_note("LLVM has no model of the CPU " + cpu + ", so no cycles are estimated.");
  }
  return model;
}

pb::CpuModel HostModel(const LlvmTarget& target) {
  const llvm::StringMap<bool> features = llvm::sys::getHostCPUFeatures();
  const HasFeature has = [&](const std::string& feature) { return features.lookup(feature); };
  pb::CpuModel model;
  model.set_name(llvm::sys::getHostCPUName().str());
  // These names stand for whatever LLVM does not recognise.
  if (IsOneOf(model.name(), {"generic", "x86-64"}) ||
      !HasModel(Subtarget(target, model.name()).get())) {
    model.set_name(target.isa->NearestCpu(has));
    model.set_note("LLVM has no model of this CPU, so cycles are those of the nearest, " +
                   model.name() + ".");
  }
  // The features are the node's own, since a virtual machine may hide some of its CPU's.
  const int sve_bytes = has("sve") ? prctl(PR_SVE_GET_VL) : -1;
  model.set_vector_bits(sve_bytes > 0 ? 8 * (sve_bytes & PR_SVE_VL_LEN_MASK)
                                      : target.isa->VectorBits(model.name(), has));
  return model;
}

}  // namespace

pb::CpuModel ChooseCpuModel(const LlvmTarget& target, const std::string& cpu) {
  if (!cpu.empty()) return NamedModel(target, cpu);
  if (llvm::Triple(llvm::sys::getProcessTriple()).getArch() ==
      llvm::Triple(target.conventions.triple).getArch()) {
    return HostModel(target);
  }
  return NamedModel(target, "of another architecture");
}

}  // namespace qaas
