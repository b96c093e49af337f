#include "agent/sample/system_cpus.h"

#include "common/text.h"

namespace qaas {

std::vector<int> CpusListedIn(const fs::path& file) {
  if (!fs::exists(file)) return {};
  std::vector<int> cpus;
  for (const std::string& range : Split(Trim(ReadFile(file)), ',')) {
    const int last = std::stoi(range.substr(range.find('-') + 1));
    for (int cpu = std::stoi(range); cpu <= last; ++cpu) cpus.push_back(cpu);
  }
  return cpus;
}

std::vector<int> OnlineCpus() { return CpusListedIn("/sys/devices/system/cpu/online"); }

std::vector<int> EfficiencyCpus() { return CpusListedIn("/sys/devices/cpu_atom/cpus"); }

}  // namespace qaas
