#pragma once

#include <cstddef>
#include <string>
#include <string_view>
#include <vector>

#include "aggregator/export/export.h"
#include "common/text.h"

namespace qaas {

// Parameters of the terminal's "select graphic rendition".
inline constexpr std::string_view kPlain;
inline constexpr std::string_view kBold = "1";
inline constexpr std::string_view kDim = "2";
inline constexpr std::string_view kBoldRed = "1;31";
inline constexpr std::string_view kBoldGreen = "1;32";

// Collects lines that fit the terminal.
class Screen {
 public:
  explicit Screen(const Terminal& terminal);

  std::size_t columns() const { return columns_; }
  const std::string& text() const { return text_; }

  void Line(std::string_view line, std::string_view style = kPlain);
  // Breaks only at spaces, so that names and flags can be copied.
  void Paragraph(std::string_view text, std::string_view style = kPlain, std::size_t hanging = 0);
  // The first row is the heading. Columns that do not fit go on below, beside the first again.
  void Table(const std::vector<Strings>& rows);
  void Gap();

 private:
  std::size_t columns_;
  bool colour_;
  std::string text_;
};

}  // namespace qaas
