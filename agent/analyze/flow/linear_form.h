#pragma once

#include <llvm/ADT/SmallVector.h>

#include <compare>
#include <cstdint>
#include <optional>
#include <utility>

namespace qaas {

// Into the values of a ValueGraph.
using ValueId = std::uint32_t;
using ValueIds = llvm::SmallVector<ValueId, 2>;

// A constant plus multiples of symbols, which are values that cannot be taken apart.
struct LinearForm {
  using Terms = llvm::SmallVector<std::pair<ValueId, std::int64_t>, 1>;

  static LinearForm Of(ValueId symbol) { return {{{symbol, 1}}}; }

  // Wraps around, as the machine does.
  LinearForm& Add(const LinearForm& other, std::int64_t factor = 1);
  std::int64_t FactorOf(ValueId symbol) const;
  bool is_constant() const { return terms.empty(); }
  // Where it is a symbol and no more.
  std::optional<ValueId> symbol() const;

  std::strong_ordering operator<=>(const LinearForm&) const = default;

  // By symbol, and none with a factor of 0.
  Terms terms;
  std::int64_t constant = 0;
};

}  // namespace qaas
