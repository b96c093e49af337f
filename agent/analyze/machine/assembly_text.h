#pragma once

#include <cstdint>
#include <initializer_list>
#include <optional>
#include <string_view>
#include <vector>

namespace qaas {

// A line as LLVM prints it, taken apart.
struct AssemblyText {
  explicit AssemblyText(std::string_view line);

  // Empty where there is none.
  std::string_view operand(std::size_t index) const {
    return index < operands.size() ? operands[index] : "";
  }

  bool locked = false;
  // Without prefixes.
  std::string_view mnemonic;
  std::vector<std::string_view> operands;
};

// At the commas that are outside brackets and braces.
std::vector<std::string_view> SplitOperands(std::string_view text);
// "12", "#-0x10".
std::optional<std::int64_t> Immediate(std::string_view text);

using Words = std::initializer_list<std::string_view>;
bool IsOneOf(std::string_view text, Words words);
bool StartsWithOneOf(std::string_view text, Words words);
bool HoldsOneOf(std::string_view text, Words words);

}  // namespace qaas
