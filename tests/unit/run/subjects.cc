#include "tests/unit/run/subjects.h"

#include <stdexcept>

#include "common/subprocess.h"

namespace qaas {

fs::path Compile(const fs::path& output, std::string_view source, std::string_view flags) {
  const TemporaryFolder folder;
  WriteFile(folder.path() / "subject.c", source);
  fs::create_directories(output.parent_path());
  Command command{.arguments = {"gcc", "-D_GNU_SOURCE", folder.path() / "subject.c", "-o", output}};
  Append(command.arguments, Split(flags, ' '));
  const Captured compiled = Capture(command);
  if (!compiled.ok()) throw std::runtime_error(compiled.err);
  return output;
}

}  // namespace qaas
