// Our parsers, each with what must hold of it for any input.
#pragma once

#include <map>
#include <string>

namespace qaas {

// Throws if the parser breaks a rule. Refusing the input breaks none.
using ParserTrial = void (*)(const std::string& input);

// Each has a file of its name in tests/fuzz/seeds.
const std::map<std::string, ParserTrial>& ParserTrials();

}  // namespace qaas
