#include "cli/campaign/mpi_use.h"

#include <algorithm>
#include <vector>

#include "common/patterns/pattern.h"
#include "common/text.h"

namespace qaas {
namespace {

bool Has(const std::string& text, const char* expression) {
  return Pattern(expression).Find(text).has_value();
}

}  // namespace

void MpiSigns::ReadSource(const std::string& text) {
  static const Pattern inclusion(
      R"((?i)^\h*(?:#?\h*include\h*[<"']mpif?\.h[>"']|use\b[\h:]*mpi(?:_f08)?\b))");
  static const Pattern directive(R"(^\h*#\h*(if|endif|define\b))");
  if (always_included_ || !inclusion.Find(text)) return;
  included_ = true;
  // Of each open #if, whether it is a real condition and no header's guard.
  std::vector<bool> conditions;
  std::string before;
  for (const std::string& line : Split(text, '\n')) {
    const auto found = directive.Find(line);
    const std::string_view word = found ? found->value : "";
    if (word == "if") conditions.push_back(true);
    if (word == "endif" && !conditions.empty()) conditions.pop_back();
    if (word == "define" && !conditions.empty() && before.find("ifndef") != before.npos)
      conditions.back() = false;
    if (inclusion.Find(line) && std::ranges::count(conditions, true) == 0) always_included_ = true;
    before = line;
  }
}

std::string MpiSigns::ReadBuildFile(const std::string& text) {
  std::string code;
  for (const std::string& line : Split(text, '\n')) code += line.substr(0, line.find('#')) + "\n";
  build_mentions_ |= Has(code, "(?i)(?<![a-z])mpi|(?<!co)mpi(?![a-z])");
  return code;
}

void MpiSigns::ReadCMake(const std::string& text) {
  const std::string code = ReadBuildFile(text);
  const bool finds = Has(code, R"((?i)\bfind_package\s*\(\s*MPI\b)");
  const bool has_option = Has(code, R"((?i)\boption\s*\(\s*(?:\w*_)?MPI\s)");
  const bool option_on =
      Has(code, R"((?i)\boption\s*\(\s*(?:\w*_)?MPI\s+"[^"]*"\s+(?:ON|TRUE|YES|1)\s*\))");
  // Also for a switch that no option declares.
  const bool tests_switch = Has(code, R"((?i)\bif\s*\(\s*\w*(?:USE|WITH|ENABLE)_MPI\s*\))");
  build_finds_ |= finds;
  off_by_default_ |= !option_on && (has_option || (finds && tests_switch && !switched_on_));
  switched_on_ |= option_on;
}

void MpiSigns::ReadMeson(const std::string& text) {
  const std::string code = ReadBuildFile(text);
  build_finds_ |= Has(code, R"(\bdependency\s*\(\s*'mpi')");
  off_by_default_ |= Has(code, R"(\boption\s*\(\s*'(?:\w*[_-])?mpi'[^)]*(?:false|'disabled'))");
}

void MpiSigns::ReadAutoconf(const std::string& text) {
  const std::string code = ReadBuildFile(text);
  build_finds_ |= Has(code, R"(^(?:AC?X_MPI|AX_PROG_\w+_MPI)\b)");
}

void MpiSigns::ReadMakefile(const std::string& text, const std::string& commands) {
  const std::string code = ReadBuildFile(text);
  make_chooses_ |=
      Has(code, R"(^ *ifn?(?:def|eq)\b.*MPI(?![A-Z]))") &&
      !Has(code, R"(^(?:DO_|USE_|WITH_|ENABLE_)?MPI\h*[:?]?=\h*(?i:on|1|yes|true)\h*$)");
  build_finds_ |= Has(commands, R"(\bmpi(?:i?cc|cxx|c\+\+|CC|i?fort|f90|f77|icp?x|ifx)|\s-lmpi)");
}

MpiUse MpiSigns::Conclusion() const {
  if (!included_) return MpiUse::kNone;
  const bool may_be_off = off_by_default_ || (make_chooses_ && !always_included_);
  if (build_finds_ && !may_be_off) return MpiUse::kBuilt;
  return always_included_ && !build_mentions_ ? MpiUse::kThroughWrappers : MpiUse::kOptional;
}

}  // namespace qaas
