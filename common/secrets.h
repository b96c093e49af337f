#pragma once

#include <string>
#include <string_view>

#include "common/environment.h"
#include "common/text.h"

namespace qaas {

// By its name: GITHUB_TOKEN, DB_PASSWORD, API_KEY.
bool LooksSecret(std::string_view variable);

// Takes secrets out of text that is bound for a log or a report.
class Redactor {
 public:
  Redactor() = default;
  // Hides the values of the variables in `also_secret`, and of those that look secret.
  Redactor(const Environment& environment, const Strings& also_secret);

  // Also hides the credentials in any URL.
  std::string Redact(std::string text) const;
  // That, and printable.
  std::string Shown(std::string text) const;

 private:
  Strings secrets_;
};

}  // namespace qaas
