#include "agent/process/bounded_log.h"

#include <algorithm>

namespace qaas {

void BoundedLog::Append(std::string_view bytes) {
  total_ += bytes.size();
  const std::size_t for_head = std::min(bytes.size(), limit_ - head_.size());
  head_ += bytes.substr(0, for_head);
  bytes.remove_prefix(std::max(for_head, bytes.size() - std::min(bytes.size(), limit_)));
  tail_ += bytes;
  if (tail_.size() > 2 * limit_) tail_.erase(0, tail_.size() - limit_);
}

std::string BoundedLog::Text() const {
  if (total_ <= 2 * limit_) return head_ + tail_;
  // Cut at line ends where there are any, so that no secret is left in halves.
  const std::string_view head = std::string_view(head_).substr(0, head_.rfind('\n'));
  std::string_view tail = std::string_view(tail_).substr(tail_.size() - limit_);
  if (const std::size_t line = tail.find('\n'); line < tail.size() - 1)
    tail.remove_prefix(line + 1);
  return std::string(head) + "\n[" + std::to_string(total_ - head.size() - tail.size()) +
         " bytes left out]\n" + std::string(tail);
}

}  // namespace qaas
