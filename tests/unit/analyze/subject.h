#pragma once

#include <set>
#include <string>
#include <string_view>

#include "agent/analyze/analyze.h"
#include "common/text.h"
#include "tests/support/testing.h"

namespace qaas {

// One place, with its indexes followed.
struct Sighting {
  pb::Analysis::Function function;
  // Each as "name file:line", or just the name.
  Strings frames;
  // "file:line", or empty.
  std::string position;
  pb::Analysis::Unit unit;
};

// A copy of subjects/ to build in. Commands start in its empty folder `build`.
class SubjectTree {
 public:
  SubjectTree();

  const fs::path& root() const { return root_.path(); }
  fs::path Built(std::string_view name) const { return root() / "build" / name; }
  // As a campaign passes it.
  std::string PathMap() const { return " -ffile-prefix-map=" + root().string() + "=. "; }
  // Throws if the shell command fails.
  void Run(const std::string& command) const;
  // "file:line" of the line that holds the text.
  std::string Where(const std::string& file, std::string_view text) const;

  pb::Analysis Analyze(const fs::path& file, const std::vector<std::uint64_t>& offsets,
                       bool with_source = true) const;
  // Of the code at MARK(mark), which is found in the file's bytes.
  Sighting At(std::string_view name, const std::string& mark, bool with_source = true) const;
  // Of each byte of the file that has a name.
  std::vector<Sighting> Everywhere(std::string_view name, bool with_source = true) const;

 private:
  TemporaryFolder root_;
};

// Of each copy that the compiler made.
std::vector<std::uint64_t> OffsetsOfMark(const fs::path& file, const std::string& mark);
std::vector<Sighting> Sightings(const pb::Analysis& analysis);
std::set<std::string> FunctionNames(const std::vector<Sighting>& sightings);
bool IsInstalled(const std::string& program);

}  // namespace qaas
