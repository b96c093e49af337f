#include "tests/unit/profile/invented/invented_loop.h"

#include <google/protobuf/text_format.h>

#include <stdexcept>

namespace qaas {

pb::Loop InventedLoop(const std::string& changes) {
  constexpr const char* kPlainLoop = R"(
    function: "relax" source_function: "relax" module: "solver" address: "0x11a0" user_code: true
    file: "solver.c" unit: "solver.c" line: 21 level: SINGLE instruction_count: 8 paths: 1
    vector_bits: 0 dependence: INDEPENDENT counted: true cycles: 4
    what_if { fully_vectorised: 4 fp_vectorised: 2 } )";
  pb::Loop loop;
  if (!google::protobuf::TextFormat::MergeFromString(kPlainLoop + changes, &loop)) {
    throw std::logic_error("bad invented loop: " + changes);
  }
  return loop;
}

}  // namespace qaas
