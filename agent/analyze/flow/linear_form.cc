#include "agent/analyze/flow/linear_form.h"

#include <algorithm>

namespace qaas {

LinearForm& LinearForm::Add(const LinearForm& other, std::int64_t factor) {
  const auto add = [&](std::int64_t& to, std::int64_t more) {
    to = std::int64_t(std::uint64_t(to) + std::uint64_t(more) * std::uint64_t(factor));
  };
  add(constant, other.constant);
  for (const auto& [symbol, more] : other.terms) {
    auto term = std::ranges::lower_bound(terms, symbol, {}, &Terms::value_type::first);
    if (term == terms.end() || term->first != symbol) term = terms.insert(term, {symbol, 0});
    add(term->second, more);
    if (term->second == 0) terms.erase(term);
  }
  return *this;
}

std::int64_t LinearForm::FactorOf(ValueId symbol) const {
  const auto term = std::ranges::find(terms, symbol, &Terms::value_type::first);
  return term == terms.end() ? 0 : term->second;
}

std::optional<ValueId> LinearForm::symbol() const {
  if (constant != 0 || terms.size() != 1 || terms[0].second != 1) return std::nullopt;
  return terms[0].first;
}

}  // namespace qaas
