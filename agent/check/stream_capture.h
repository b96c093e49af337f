#pragma once

#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

#include "common/files.h"

namespace qaas {

class Scanner;

struct CaptureLimits {
  // Up to this much is only buffered while the program runs.
  std::size_t memory_bytes = 32 << 20;
  // The most that is kept as a file.
  std::uint64_t file_bytes = 1 << 30;
};

// Takes stdout or stderr to the scanners that read it, as late as memory allows.
class StreamCapture {
 public:
  StreamCapture(std::string name, const CaptureLimits& limits)
      : name_(std::move(name)), limits_(limits) {}

  void AddScanner(Scanner& scanner) { scanners_.push_back(&scanner); }
  // For a check that needs it whole.
  void KeepAs(const fs::path& file);

  void Append(std::string_view bytes);
  void End();

  const std::string& name() const { return name_; }
  // Whether scanning had to start before the program ended.
  bool overflowed() const { return total_ > limits_.memory_bytes; }
  // Why the file cannot be used, or empty.
  std::string FileProblem() const;

 private:
  void PassOn(std::string_view bytes);

  std::string name_;
  CaptureLimits limits_;
  std::vector<Scanner*> scanners_;
  Descriptor file_;
  std::string buffer_;
  std::uint64_t total_ = 0;
};

}  // namespace qaas
