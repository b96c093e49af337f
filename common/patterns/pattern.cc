#include "common/patterns/pattern.h"

#define PCRE2_CODE_UNIT_WIDTH 8
#include <pcre2.h>

#include <array>
#include <cstdint>

#include "common/errors.h"

namespace qaas {
namespace {

constexpr std::uint32_t kMatchLimit = 10'000'000;

template <typename T>
using Owned = std::unique_ptr<T, void (*)(T*)>;

std::string Describe(int error) {
  std::array<PCRE2_UCHAR, 256> message{};
  pcre2_get_error_message(error, message.data(), message.size());
  return reinterpret_cast<const char*>(message.data());
}

PCRE2_SPTR Bytes(std::string_view text) {
  return reinterpret_cast<PCRE2_SPTR>(text.empty() ? "" : text.data());
}

}  // namespace

struct Pattern::Compiled {
  std::string expression;
  Owned<pcre2_code> code{nullptr, pcre2_code_free};
  Owned<pcre2_match_data> data{nullptr, pcre2_match_data_free};
  Owned<pcre2_match_context> limits{pcre2_match_context_create(nullptr), pcre2_match_context_free};
};

Pattern::Pattern(std::string_view expression) : compiled_(std::make_shared<Compiled>()) {
  const Owned<pcre2_compile_context> context(pcre2_compile_context_create(nullptr),
                                             pcre2_compile_context_free);
  pcre2_set_newline(context.get(), PCRE2_NEWLINE_ANYCRLF);
  int error = 0;
  PCRE2_SIZE position = 0;
  compiled_->expression = expression;
  compiled_->code.reset(pcre2_compile(Bytes(expression), expression.size(), PCRE2_MULTILINE, &error,
                                      &position, context.get()));
  if (!compiled_->code) {
    throw UserError("bad pattern: " + Describe(error) + " at character " +
                    std::to_string(position));
  }
  pcre2_jit_compile(compiled_->code.get(), PCRE2_JIT_COMPLETE | PCRE2_JIT_PARTIAL_HARD);
  compiled_->data.reset(pcre2_match_data_create_from_pattern(compiled_->code.get(), nullptr));
  pcre2_set_match_limit(compiled_->limits.get(), kMatchLimit);
}

std::size_t Pattern::group_count() const {
  return pcre2_get_ovector_count(compiled_->data.get()) - 1;
}

std::optional<Pattern::Match> Pattern::Find(std::string_view text, std::size_t from) const {
  return Search(text, from, 0);
}

std::optional<Pattern::Match> Pattern::FindSoFar(std::string_view text, std::size_t from) const {
  return Search(text, from, PCRE2_PARTIAL_HARD);
}

std::optional<Pattern::Match> Pattern::Search(std::string_view text, std::size_t from,
                                              unsigned options) const {
  if (from > text.size()) return std::nullopt;
  const int count = pcre2_match(compiled_->code.get(), Bytes(text), text.size(), from, options,
                                compiled_->data.get(), compiled_->limits.get());
  if (count == PCRE2_ERROR_NOMATCH) return std::nullopt;
  if (count == PCRE2_ERROR_PARTIAL) {
    return Match{.begin = pcre2_get_startchar(compiled_->data.get()), .unfinished = true};
  }
  if (count < 0) {
    throw UserError("the pattern '" + compiled_->expression + "' gave up: " + Describe(count));
  }
  const PCRE2_SIZE* offsets = pcre2_get_ovector_pointer(compiled_->data.get());
  const PCRE2_SIZE* value = group_count() > 0 ? offsets + 2 : offsets;
  const bool unset = group_count() > 0 && (count < 2 || value[0] == PCRE2_UNSET);
  return Match{unset ? "" : text.substr(value[0], value[1] - value[0]), offsets[0], offsets[1]};
}

}  // namespace qaas
