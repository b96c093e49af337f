// A variant as the search sees it: options for the whole program, and others for some files.
#pragma once

#include <map>
#include <string>
#include <vector>

#include "toolchain/families.h"

namespace qaas {

struct OptionSet {
  const pb::Toolchain* toolchain = nullptr;
  FlagSet options;

  bool operator==(const OptionSet&) const = default;
};

// By their paths in the source.
using FileSets = std::map<std::string, OptionSet>;

struct Tuning {
  OptionSet whole;
  FileSets files;
};

// What can be taken out of a tuning.
struct TuningPart {
  // Empty: of the whole program.
  std::string file;
  // Empty: the file's whole set.
  std::string option;
};

class Tuner {
 public:
  Tuner(const Families& families, const pb::Machine& machine)
      : families_(families), machine_(machine) {}

  // Each option takes the place of the one on its axis.
  Tuning With(Tuning tuning, const FlagSet& options) const;
  // The parts need not be there.
  Tuning Without(Tuning tuning, const std::vector<TuningPart>& parts) const;
  // The file gets what of the donor's set a single file can have.
  Tuning WithFile(Tuning tuning, const std::string& file, const OptionSet& donor) const;
  std::vector<TuningPart> PartsOf(const Tuning& tuning) const;
  // One for each of its parts, in their order.
  std::vector<Tuning> EachWithoutOnePart(const Tuning& tuning) const;
  // The option takes the part's place.
  Tuning Replaced(Tuning tuning, const TuningPart& part, const std::string& option) const;
  // The options of its whole set that the other's lacks.
  static FlagSet Beyond(const Tuning& tuning, const Tuning& other);

  // Its name depends on nothing else, since workloads share builds by name.
  pb::Recipe RecipeOf(const Tuning& tuning) const;
  // "-flto", "-O3 over -O2", "clang -O2".
  std::string Describe(const Tuning& tuning, const TuningPart& part) const;

 private:
  Tuning Normalised(Tuning tuning) const;
  bool IsLto(const std::string& option, const pb::Toolchain& toolchain) const;

  const Families& families_;
  const pb::Machine& machine_;
};

}  // namespace qaas
