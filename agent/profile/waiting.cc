#include "agent/profile/waiting.h"

#include <algorithm>
#include <cmath>
#include <map>
#include <numeric>

#include "agent/profile/site_seconds.h"
#include "agent/profile/stretches.h"

namespace qaas {
namespace {

// A rank, and one of its workers. Threads that follow one another are one worker.
using Worker = std::pair<std::uint32_t, std::uint32_t>;
using Loads = std::map<Worker, double>;
using Members = std::vector<std::size_t>;

constexpr double kMostHeldUp = 0.1;

std::vector<Loads> LoadsOfPieces(const Samples& samples,
                                 const std::vector<std::uint32_t>& piece_of_site,
                                 std::size_t piece_count) {
  std::multimap<Nanos, const Samples::Thread*> by_start;
  for (const Samples::Thread& thread : samples.threads) by_start.emplace(thread.start, &thread);
  std::map<std::uint32_t, std::vector<Nanos>> busy_until;
  std::vector<Loads> loads(piece_count);
  for (const auto& [start, thread] : by_start) {
    const std::uint32_t rank = thread->rank.value_or(0);
    std::vector<Nanos>& workers = busy_until[rank];
    auto free = std::ranges::find_if(workers, [&](Nanos until) { return until <= thread->start; });
    if (free == workers.end()) free = workers.emplace(workers.end());
    *free = thread->end;
    for (const Samples::SiteTime time : thread->times) {
      if (piece_of_site[time.site] == kNoPiece) continue;
      loads[piece_of_site[time.site]][{rank, free - workers.begin()}] += InSeconds(time);
    }
  }
  return loads;
}

double Sum(const Loads& loads) {
  double sum = 0;
  for (const auto& [worker, seconds] : loads) sum += seconds;
  return sum;
}

Loads::value_type Busiest(const Loads& loads) {
  return *std::ranges::max_element(loads, {}, &Loads::value_type::second);
}

class WaitFinder {
 public:
  WaitFinder(const Samples& samples, std::vector<Loads> loads, std::vector<CodePiece>& pieces)
      : loads_(std::move(loads)),
        pieces_(pieces),
        cpus_(std::max(1U, samples.cpu_count)),
        period_(SecondsPerSample(samples)),
        length_(InSeconds(samples.length)),
        disturbed_(InSeconds(samples.held_up) > kMostHeldUp * InSeconds(samples.run_seen)) {
    for (const Samples::Thread& thread : samples.threads) {
      ranks_ = std::max(ranks_, thread.rank.value_or(0) + 1.0);
    }
  }

  void Find(const std::vector<StretchWaits>& stretches) {
    std::map<std::pair<std::uint32_t, double>, Members> functions;
    Members parallel;
    for (std::size_t index = 0; index < pieces_.size(); ++index) {
      const double cpu = Sum(loads_[index]);
      const double width = WidthOf(index);
      pieces_[index].working += cpu / cpus_;
      pieces_[index].serial = cpu / width - cpu / cpus_;
      if (width > 1) functions[{pieces_[index].function, width}].push_back(index);
      if (width == cpus_) parallel.push_back(index);
    }
    for (const auto& [function, members] : functions) AddImbalance(members, function.second);
    // What is too little to see in each function may show in their sum.
    AddImbalance(parallel, cpus_);
    if (disturbed_) return;
    for (const std::size_t index : parallel) {
      CodePiece& piece = pieces_[index];
      piece.serial = stretches[index].serial;
      piece.imbalance = std::max(piece.imbalance - piece.serial, stretches[index].uneven);
    }
  }

 private:
  // How many workers share the piece: all, one in each rank, those of one rank, or just one.
  double WidthOf(std::size_t index) const {
    constexpr double kAlone = 0.98;
    constexpr double kNobodyElseWorked = 0.9;
    // With fewer, it may have met one worker by chance.
    constexpr double kFewestSamples = 6;
    const double cpu = Sum(loads_[index]);
    if (cpu < kFewestSamples * period_) return cpus_;
    // It may pass from thread to thread, as a critical section does.
    if (!disturbed_ && pieces_[index].wall >= kNobodyElseWorked * cpu) return 1;
    Loads totals;
    Loads busiest;
    for (const auto& [worker, seconds] : loads_[index]) {
      totals[{worker.first, 0}] += seconds;
      busiest[{worker.first, 0}] = std::max(busiest[{worker.first, 0}], seconds);
    }
    const bool one_rank = Busiest(totals).second >= kAlone * cpu;
    const bool one_thread =
        Sum(busiest) >= kAlone * cpu && cpu >= kFewestSamples * period_ * double(totals.size());
    return (one_rank ? 1 : ranks_) * (one_thread ? 1 : cpus_ / ranks_);
  }

  // The busiest of many workers is above their mean by the luck of sampling alone.
  double BeyondChance(double excess, double mean, double width) const {
    const double deviation = std::sqrt(mean * period_ * std::max(0.0, 1 - mean / length_));
    const double chance =
        deviation * std::sqrt(2 * std::log(width)) + period_ * std::log(width) / 2;
    return excess > chance ? std::sqrt(excess * excess - chance * chance) : 0;
  }

  // Raises the members' imbalance to that of their sum, each by what the busiest worker has of it.
  void AddImbalance(const Members& members, double width) {
    Loads together;
    double known = 0;
    for (const std::size_t index : members) {
      for (const auto& [worker, seconds] : loads_[index]) together[worker] += seconds;
      known += pieces_[index].imbalance;
    }
    if (together.empty()) return;
    const auto [busiest, most] = Busiest(together);
    const double mean = Sum(together) / width;
    const double more = BeyondChance(most - mean, mean, width) - known;
    std::vector<double> excesses;
    excesses.reserve(members.size());
    for (const std::size_t index : members) {
      const double own = loads_[index].contains(busiest) ? loads_[index].at(busiest) : 0;
      excesses.push_back(
          std::max(0.0, own - Sum(loads_[index]) / width - pieces_[index].imbalance));
    }
    const double all = std::reduce(excesses.begin(), excesses.end());
    if (more <= 0 || all <= 0) return;
    for (std::size_t i = 0; i < members.size(); ++i) {
      pieces_[members[i]].imbalance += more * excesses[i] / all;
    }
  }

  std::vector<Loads> loads_;
  std::vector<CodePiece>& pieces_;
  double cpus_;
  double ranks_ = 1;
  double period_;
  double length_;
  // Threads were kept from their CPUs, so it says little which ran at the same time.
  bool disturbed_;
};

double Total(const std::vector<CodePiece>& pieces, double CodePiece::* time) {
  double total = 0;
  for (const CodePiece& piece : pieces) total += piece.*time;
  return total;
}

// Where threads run different code side by side, nobody waits for either. Wall times tell which.
void KeepWithin(double busy_seconds, std::vector<CodePiece>& pieces) {
  const double room = std::max(0.0, busy_seconds - Total(pieces, &CodePiece::working));
  const auto waiting = [&] {
    return Total(pieces, &CodePiece::serial) + Total(pieces, &CodePiece::imbalance);
  };
  const auto unseen = [](const CodePiece& piece) {
    return std::max(0.0,
                    piece.serial + piece.imbalance - std::max(0.0, piece.wall - piece.working));
  };
  const auto shorten = [](CodePiece& piece, double seconds) {
    const double part = seconds > 0 ? 1 - seconds / (piece.serial + piece.imbalance) : 1;
    piece.serial *= part;
    piece.imbalance *= part;
  };
  const double excess = waiting() - room;
  if (excess <= 0) return;
  double doubtful = 0;
  for (const CodePiece& piece : pieces) doubtful += unseen(piece);
  for (CodePiece& piece : pieces) {
    shorten(piece, unseen(piece) * excess / std::max(excess, doubtful));
  }
  const double left = waiting();
  if (left <= room) return;
  for (CodePiece& piece : pieces)
    shorten(piece, (piece.serial + piece.imbalance) * (1 - room / left));
}

}  // namespace

double SecondsPerSample(const Samples& samples) {
  return InSeconds(samples.run_seen) / std::max(1.0, double(samples.count));
}

void FindWaiting(const Samples& samples, const std::vector<std::uint32_t>& piece_of_site,
                 double busy_seconds, std::vector<CodePiece>& pieces) {
  for (const Samples::SiteTime time : samples.pooled) {
    if (piece_of_site[time.site] == kNoPiece) continue;
    pieces[piece_of_site[time.site]].working += InSeconds(time) / std::max(1U, samples.cpu_count);
  }
  WaitFinder(samples, LoadsOfPieces(samples, piece_of_site, pieces.size()), pieces)
      .Find(WaitsInStretches(samples, piece_of_site, pieces));
  KeepWithin(busy_seconds, pieces);
}

}  // namespace qaas
