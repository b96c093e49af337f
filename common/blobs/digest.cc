#include "common/blobs/digest.h"

#include <fcntl.h>
#include <openssl/evp.h>
#include <openssl/rand.h>

#include <array>
#include <boost/algorithm/hex.hpp>
#include <stdexcept>

namespace qaas {

Hasher::Hasher() : context_(EVP_MD_CTX_new(), EVP_MD_CTX_free) {
  if (EVP_DigestInit_ex(context_.get(), EVP_sha256(), nullptr) != 1) {
    throw std::runtime_error("OpenSSL offers no SHA-256");
  }
}

void Hasher::Feed(std::string_view bytes) {
  EVP_DigestUpdate(context_.get(), bytes.data(), bytes.size());
}

void Hasher::FeedField(std::string_view bytes) {
  Feed(std::to_string(bytes.size()) + ":");
  Feed(bytes);
}

std::string Hasher::Finish() {
  std::array<unsigned char, 32> digest{};
  EVP_DigestFinal_ex(context_.get(), digest.data(), nullptr);
  std::string text;
  boost::algorithm::hex_lower(digest, std::back_inserter(text));
  return text;
}

std::string DigestOf(std::string_view bytes) {
  Hasher hasher;
  hasher.Feed(bytes);
  return hasher.Finish();
}

std::string DigestOfFile(const fs::path& file) { return DigestOfFile(Open(file, O_RDONLY)); }

std::string DigestOfFile(const Descriptor& from) {
  Hasher hasher;
  for (std::string part; !(part = ReadSome(from)).empty();) hasher.Feed(part);
  return hasher.Finish();
}

std::string RandomHex() {
  std::array<unsigned char, 32> bytes{};
  if (RAND_bytes(bytes.data(), bytes.size()) != 1)
    throw std::runtime_error("OpenSSL gives no random numbers");
  return boost::algorithm::hex_lower(std::string(bytes.begin(), bytes.end()));
}

bool IsDigest(std::string_view text) {
  return text.size() == 64 && text.find_first_not_of("0123456789abcdef") == std::string_view::npos;
}

}  // namespace qaas
