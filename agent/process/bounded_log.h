#pragma once

#include <cstddef>
#include <string>
#include <string_view>

namespace qaas {

// Keeps the start and the end of a text of any length.
class BoundedLog {
 public:
  explicit BoundedLog(std::size_t bytes_at_each_end) : limit_(bytes_at_each_end) {}

  void Append(std::string_view bytes);
  // Says where, and how much, was left out.
  std::string Text() const;

 private:
  std::size_t limit_;
  std::size_t total_ = 0;
  std::string head_;
  std::string tail_;
};

}  // namespace qaas
