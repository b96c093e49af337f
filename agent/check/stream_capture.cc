#include "agent/check/stream_capture.h"

#include <fcntl.h>
#include <fmt/core.h>

#include "agent/check/scanner.h"

namespace qaas {

void StreamCapture::KeepAs(const fs::path& file) {
  file_ = Open(file, O_WRONLY | O_CREAT | O_TRUNC);
}

void StreamCapture::Append(std::string_view bytes) {
  if (scanners_.empty() && !file_) return;
  total_ += bytes.size();
  if (overflowed()) {
    PassOn(std::exchange(buffer_, {}));
    PassOn(bytes);
  } else {
    // Growing would copy it. Pages that stay untouched cost nothing.
    buffer_.reserve(limits_.memory_bytes);
    buffer_ += bytes;
  }
}

void StreamCapture::End() {
  PassOn(std::exchange(buffer_, {}));
  for (Scanner* scanner : scanners_) scanner->EndFile(name_);
}

std::string StreamCapture::FileProblem() const {
  if (!file_ || total_ <= limits_.file_bytes) return "";
  return fmt::format("{} is longer than the {} MiB that are kept for a check; write it to a file",
                     name_, limits_.file_bytes >> 20);
}

void StreamCapture::PassOn(std::string_view bytes) {
  // Scanners copy what they are fed.
  constexpr std::size_t kPiece = 1 << 20;
  if (file_ && total_ <= limits_.file_bytes) WriteAll(file_, bytes);
  for (std::size_t at = 0; at < bytes.size(); at += kPiece) {
    for (Scanner* scanner : scanners_) scanner->Feed(bytes.substr(at, kPiece));
  }
}

}  // namespace qaas
