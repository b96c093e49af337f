// Guesses whether a project uses MPI, from the text of its files.
#pragma once

#include <string>

namespace qaas {

enum class MpiUse {
  kNone,
  // The sources can use it, but the build as shipped may not.
  kOptional,
  kBuilt,
  // The sources need it, and the build leaves it to the user to name the wrappers.
  kThroughWrappers,
};

class MpiSigns {
 public:
  // A source file or a header.
  void ReadSource(const std::string& text);
  void ReadCMake(const std::string& text);
  void ReadMeson(const std::string& text);
  void ReadAutoconf(const std::string& text);
  // `commands` are its recipes and its compilers' variables, expanded.
  void ReadMakefile(const std::string& text, const std::string& commands);

  MpiUse Conclusion() const;

 private:
  // Without its comments.
  std::string ReadBuildFile(const std::string& text);

  bool included_ = false;
  bool always_included_ = false;
  bool build_mentions_ = false;
  bool build_finds_ = false;
  bool make_chooses_ = false;
  bool switched_on_ = false;
  bool off_by_default_ = false;
};

}  // namespace qaas
