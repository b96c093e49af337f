#include "cli/commands/output.h"

#include <fmt/format.h>
#include <sys/ioctl.h>
#include <unistd.h>

#include <algorithm>
#include <boost/algorithm/string/case_conv.hpp>

#include "common/environment.h"

namespace qaas {

Terminal TerminalAt(int descriptor) {
  const Environment environment = CurrentEnvironment();
  if (isatty(descriptor) == 0 || Lookup(environment, "TERM") == "dumb") return {};
  winsize size{};
  ioctl(descriptor, TIOCGWINSZ, &size);
  constexpr int kUsualColumns = 80;
  return {.columns = size.ws_col > 0 ? size.ws_col : kUsualColumns,
          .colour = Lookup(environment, "NO_COLOR").empty()};
}

void PrintColumns(const std::vector<Strings>& rows) {
  std::vector<std::size_t> widths;
  for (const Strings& row : rows) {
    widths.resize(std::max(widths.size(), row.size()));
    for (std::size_t i = 0; i + 1 < row.size(); ++i) widths[i] = std::max(widths[i], row[i].size());
  }
  for (const Strings& row : rows) {
    std::string line;
    for (std::size_t i = 0; i < row.size(); ++i)
      line += fmt::format("{:<{}}  ", Printable(row[i]), widths[i]);
    // Another user's text must not pass for a row of its own.
    std::ranges::replace(line, '\n', ' ');
    fmt::print("{}\n", line.substr(0, line.find_last_not_of(' ') + 1));
  }
}

void PrintJson(const google::protobuf::Message& message) { fmt::print("{}", JsonOf(message)); }

void PrintListing(bool json, const google::protobuf::Message& message,
                  const std::vector<Strings>& rows, std::string_view if_empty) {
  if (json) {
    PrintJson(message);
  } else if (rows.size() > 1) {
    PrintColumns(rows);
  } else {
    fmt::print(stderr, "{}\n", if_empty);
  }
}

std::string Lowered(const std::string& text) { return boost::to_lower_copy(text); }

std::string ShortPath(const fs::path& path) {
  const fs::path here = fs::current_path();
  return IsWithin(path, here) ? path.lexically_relative(here) : path;
}

}  // namespace qaas
