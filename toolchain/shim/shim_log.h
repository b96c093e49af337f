// The shim's log: the evidence of what was built.
#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "common/files.h"
#include "common/language.h"
#include "common/text.h"

namespace qaas {

struct LoggedFile {
  fs::path path;
  // Of its content then, since builds rename and archive their objects. Empty if it was missing.
  std::string fingerprint;
};

struct LoggedSource {
  // Relative to the root, where it lies within.
  std::string path;
  Language language = Language::kC;
};

// One compile or link, or both at once.
struct LoggedStep {
  // The name that the project called, and the compiler that ran.
  std::string command;
  std::string compiler;
  Language driver = Language::kC;
  bool links = false;
  // The variant names a compiler, but has none for this language.
  bool borrowed_compiler = false;
  std::vector<LoggedSource> sources;
  // Those that shape the code, in order.
  Strings flags;
  Strings removed;
  // The project's own, whether removed or not.
  Strings target_flags;
  // Objects and libraries that a link read, or may have found through -L and -l.
  std::vector<LoggedFile> inputs;
  std::vector<LoggedFile> outputs;
  int exit_code = 0;
  // Where it ran.
  fs::path folder;
  // Holds its remarks, if it was asked for them.
  fs::path remarks_folder;
  bool used_profile = false;
  // Its source has counts only for other flags.
  bool trained_otherwise = false;
  // What the compiler said, if it had a profile of other code.
  std::string stale_profile;
};

std::string Fingerprint(std::string_view content);
std::size_t SizeIn(const std::string& fingerprint);

bool WasCompiled(const std::string& glob, const std::vector<LoggedStep>& log);

std::string Encode(const LoggedStep& step);
std::vector<LoggedStep> DecodeShimLog(std::string_view bytes);

}  // namespace qaas
