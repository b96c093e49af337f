// The runs of a race, with the machine's drift taken out. A cost is the logarithm of a time, or
// minus that of a rate: lower is better, and a difference is a ratio.
#pragma once

#include <cstddef>
#include <optional>
#include <vector>

namespace qaas {

struct Observation {
  std::size_t entrant = 0;
  double cost = 0;
};

struct Standing {
  std::size_t runs = 0;
  double cost = 0;
  // What it would be, had its worst run been mere bad luck.
  double lenient_cost = 0;
};

class RaceTable {
 public:
  // Returns the round's drift: how much more it cost those who had run before. Takes time in
  // proportion to the round, however many came before.
  // In one block of a round, the `anchor` that all blocks share tells it alone: the others' errors
  // are alike there, and would outvote it.
  double AddRound(const std::vector<Observation>& round, std::optional<std::size_t> anchor = {});

  // Without runs, but with what is known of the noise.
  RaceTable Afresh() const;
  // Takes over the runs of a table that began as Afresh(), on this one's scale by the `anchor`,
  // and returns the further drift that this takes out of them.
  double Absorb(const RaceTable& later, std::size_t anchor);
  void CopyRuns(std::size_t from, std::size_t to);

  std::size_t RunsOf(std::size_t entrant) const;
  // Of one that has run.
  Standing StandingOf(std::size_t entrant) const;

  // The standard deviation of one run's cost, pooled over all entrants. It comes from absolute
  // residuals, which one stalled run inflates less than squares. Absent before the second round.
  std::optional<double> Noise() const;
  // The standard error of the difference of two entrants that share so many rounds.
  double ErrorOver(std::size_t rounds) const;
  // The furthest that one run has strayed.
  double largest_residual() const { return largest_residual_; }
  std::size_t degrees_of_freedom() const { return degrees_of_freedom_; }
  // How many standard errors chance exceeds only once in 100. Needs Noise().
  double ClearMultiple() const;

 private:
  struct Row {
    std::vector<double> costs;
    double sum = 0;
  };

  std::vector<Row> rows_;
  double residual_sum_ = 0;
  double largest_residual_ = 0;
  std::size_t residual_count_ = 0;
  std::size_t degrees_of_freedom_ = 0;
};

}  // namespace qaas
