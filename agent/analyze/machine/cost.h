// What an instruction costs on one CPU.
#pragma once

#include <vector>

#include "agent/analyze/machine/instruction.h"

namespace qaas {

struct PortUse {
  // A port, or a group of ports. An instruction that uses one also uses the groups around it.
  unsigned group = 0;
  // Its busy cycles over the ports of the group.
  double cycles = 0;
};

struct Throughput {
  double front_end_cycles = 0;
  std::vector<PortUse> ports;
};

struct InstructionCost {
  struct Input {
    Register from = 0;
    // Cycles by which it may come late, for each kind of result. Kind 0 is any.
    std::vector<std::pair<unsigned, int>> advances;
  };
  struct Output {
    Register to = 0;
    unsigned latency = 0;
    unsigned kind = 0;
    // It is the pointer of an access, moved on, and so does not wait for the data.
    bool is_writeback = false;
  };
  Throughput throughput;
  std::vector<Input> inputs;
  std::vector<Output> outputs;
};

}  // namespace qaas
