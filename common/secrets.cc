#include "common/secrets.h"

#include <algorithm>
#include <boost/algorithm/string/case_conv.hpp>
#include <boost/algorithm/string/replace.hpp>

namespace qaas {
namespace {

constexpr std::string_view kHidden = "[hidden]";
// Hiding every "1" or "on" would ruin a log, and give the value away as well.
constexpr std::size_t kShortestSecret = 4;

std::string WithoutUrlCredentials(std::string_view text) {
  std::string safe;
  for (std::size_t scheme = 0; (scheme = text.find("://")) != text.npos;) {
    safe += text.substr(0, scheme + 3);
    text.remove_prefix(scheme + 3);
    const std::size_t at = text.substr(0, text.find_first_of("/ \t\n\"'")).rfind('@');
    if (at != text.npos) {
      safe += kHidden;
      text.remove_prefix(at);
    }
  }
  return safe.append(text);
}

}  // namespace

bool LooksSecret(std::string_view variable) {
  static const Strings globs = {"*TOKEN",       "*TOKEN_*", "*SECRET*", "*PASSWORD*", "*PASSWD*",
                                "*PASSPHRASE*", "*_PASS",   "*_KEY",    "*_KEY_*",    "*APIKEY*",
                                "*CREDENTIAL*", "*_AUTH",   "*COOKIE*"};
  return MatchesAny(globs, boost::to_upper_copy(std::string(variable)));
}

Redactor::Redactor(const Environment& environment, const Strings& also_secret) {
  for (const auto& [name, value] : environment) {
    if (value.size() >= kShortestSecret && (LooksSecret(name) || Contains(also_secret, name))) {
      secrets_.push_back(value);
    }
  }
  // Longest first, since one may contain another.
  std::ranges::sort(secrets_, std::greater(), &std::string::size);
}

std::string Redactor::Redact(std::string text) const {
  for (const std::string& secret : secrets_) boost::replace_all(text, secret, kHidden);
  return WithoutUrlCredentials(text);
}

std::string Redactor::Shown(std::string text) const {
  // Twice: dropping a control character can both spoil a secret and join one up.
  return Printable(Redact(Printable(Redact(std::move(text)))));
}

}  // namespace qaas
