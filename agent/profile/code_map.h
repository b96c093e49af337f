// Says for each site of a run's samples what code it is.
#pragma once

#include <functional>
#include <string>
#include <vector>

#include "agent/profile/categories.h"
#include "agent/sample/samples.h"
#include "proto/analysis.pb.h"

namespace qaas {

// So many of a profile's loops have their instructions and lines.
inline constexpr std::uint32_t kMostListedLoops = 50;

struct CodeModule {
  std::string name;
  std::string path;
  bool own = false;
  // Of its code that no rule for symbols claims.
  std::string category;
  pb::Analysis analysis;
};

// A row of the function table.
struct CodeRow {
  std::string name;
  // Null for what is no code.
  const CodeModule* module = nullptr;
  // Null where the module has no analysis.
  const pb::Analysis::Function* function = nullptr;
  std::string category;
  std::string kind;
  // The user's own, and in no runtime that was linked in.
  bool own = false;
};

struct CodeSite {
  std::uint32_t row = 0;
  // Null unless the row has a function.
  const pb::Analysis::Place* place = nullptr;
  // "OpenMP", where the time is that runtime's, or the kernel's on its behalf.
  std::string_view runtime;
};

// Its parts point into each other.
class CodeMap {
 public:
  // The first two rows.
  static constexpr std::uint32_t kKernel = 0;
  static constexpr std::uint32_t kUnsampled = 1;

  struct Lookups {
    std::function<bool(const fs::path&)> is_own;
    // Called from several threads at once.
    std::function<pb::Analysis(const Samples::Module&, const pb::AnalysisRequest&)> analyze;
  };
  // `shares` has one for each site.
  CodeMap(const Samples& samples, const std::vector<double>& shares, const CategoryRules& rules,
          const Lookups& lookups);
  CodeMap(const CodeMap&) = delete;

  // These two are indexed as in the samples.
  const std::vector<CodeModule>& modules() const { return modules_; }
  const std::vector<CodeSite>& sites() const { return sites_; }
  const std::vector<CodeRow>& rows() const { return rows_; }
  const CodeRow& RowOf(std::size_t site) const { return rows_[sites_[site].row]; }

 private:
  std::vector<CodeModule> modules_;
  std::vector<CodeSite> sites_;
  std::vector<CodeRow> rows_;
  std::map<std::string, std::string> runtimes_;
};

}  // namespace qaas
