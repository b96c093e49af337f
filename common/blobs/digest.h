#pragma once

#include <memory>
#include <string>
#include <string_view>

#include "common/files.h"

struct evp_md_ctx_st;

namespace qaas {

// SHA-256, as 64 hexadecimal digits.
class Hasher {
 public:
  Hasher();

  void Feed(std::string_view bytes);
  // With its length, so that "ab", "c" differs from "a", "bc".
  void FeedField(std::string_view bytes);
  std::string Finish();

 private:
  std::unique_ptr<evp_md_ctx_st, void (*)(evp_md_ctx_st*)> context_;
};

std::string DigestOf(std::string_view bytes);
std::string DigestOfFile(const fs::path& file);
std::string DigestOfFile(const Descriptor& from);
bool IsDigest(std::string_view text);
// 64 digits that nobody can guess.
std::string RandomHex();

}  // namespace qaas
