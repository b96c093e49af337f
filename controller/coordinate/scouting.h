// A campaign's survey, over as many nodes as it takes to find its compilers.
#pragma once

#include <set>
#include <string>
#include <vector>

#include "common/text.h"
#include "proto/task.pb.h"

namespace qaas {

// A node that the campaign could use.
struct Prospect {
  std::string name;
  std::string node_class;
  std::string toolset;
  // Those that its agent announced.
  Strings compilers;
  // Of its Slurm job: the nodes, and the time limit, or 0.
  std::uint32_t node_count = 1;
  double job_seconds = 0;
};

class Scouting {
 public:
  // Of nodes that announced nothing new, and yet may have a compiler under some path or module.
  static constexpr std::size_t kMostBlindTries = 64;

  bool empty() const { return answers_.empty(); }
  void Add(const Prospect& node, const pb::SurveyResult& result);
  // Those of which one should be asked next. Empty once enough is known.
  std::set<std::string> WorthAsking(const pb::SurveyTask& task,
                                    const std::vector<Prospect>& prospects) const;
  // All that was found in the class that has the most of the named compilers.
  pb::TaskResult Merged(const std::vector<Prospect>& prospects) const;

 private:
  struct Answer {
    Prospect node;
    pb::SurveyResult result;
  };

  pb::SurveyResult MergedIn(const std::string& node_class) const;
  // The first in `answers_` of the best class.
  const Answer& Leader() const;

  std::vector<Answer> answers_;
};

}  // namespace qaas
