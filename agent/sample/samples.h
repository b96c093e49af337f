// A run's samples, summed up. Their size follows the distinct addresses, not the run's length.
#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "agent/sample/event.h"
#include "common/files.h"

namespace qaas {

inline constexpr Nanos kSliceLength = std::chrono::milliseconds(1);

inline double InSeconds(Nanos time) { return std::chrono::duration<double>(time).count(); }

struct Samples {
  struct Module {
    // In square brackets where it is no file.
    std::string path;
    std::string stamp;
  };
  // Where time went.
  struct Site {
    // The other two are at the address of the thread's sample before, which tells on whose behalf.
    enum class Mode : std::uint8_t { kUser, kKernel, kUnsampled };
    std::uint64_t file_offset = 0;
    // The first module is the unknown one.
    std::uint32_t module = 0;
    Mode mode = Mode::kUser;

    bool operator==(const Site&) const = default;
  };
  struct SiteTime {
    std::uint32_t site = 0;
    std::uint32_t microseconds = 0;
  };
  struct Thread {
    // Unlike a pid, never used twice.
    std::uint32_t process = 0;
    std::uint32_t pid = 0;
    std::uint32_t tid = 0;
    std::string name;
    // From the start of the profile.
    Nanos start{};
    Nanos end{};
    Nanos longest_on_one_cpu{};
    std::vector<int> cpus;
    // A site may come more than once.
    std::vector<SiteTime> times;
    // Set when the ranks' samples are merged.
    std::optional<std::uint32_t> rank;
  };
  struct SliceTime {
    std::uint32_t slice = 0;
    SiteTime time;
  };

  // Why perf_event_open was no use. Empty where it was.
  std::string refusal;
  bool kernel_sampled = false;
  std::uint64_t count = 0;
  std::uint64_t lost = 0;
  // A buffer was full, which can lose more than is counted.
  bool overflowed = false;
  std::uint32_t cpu_count = 0;
  // How much of the run came before the profile.
  double start_seconds = 0;
  Nanos length{};
  // That threads spent waiting for a CPU, summed over them.
  Nanos held_up{};

  // Over the whole run, a delayed start included: the CPU time by the kernel's accounts, the part
  // of it in the kernel, the part in the threads that were seen, and their part without samples.
  Nanos run_cpu{};
  Nanos run_kernel{};
  Nanos run_seen{};
  Nanos run_unsampled{};

  std::vector<Module> modules;
  std::vector<Site> sites;
  std::vector<Thread> threads;
  // Short threads beyond the first ten thousand are known only by their number and their sum.
  std::vector<SiteTime> pooled;
  std::uint32_t thread_count = 0;
  std::uint32_t process_count = 0;

  // What ran at the same time, in order of slice, for the slices that IsKept at this `thinning`.
  std::vector<SliceTime> slices;
  std::uint32_t thinning = 0;
  // IsKept knows each slice by a number that is higher by this.
  std::uint32_t dropped_slices = 0;

  // One for each that was asked for, or none.
  std::vector<std::optional<double>> counters;
};

// Changes when the file does. Empty where it is gone.
std::string FileStamp(const fs::path& file);

// For a reader of the same version.
void WriteSamples(const fs::path& file, const Samples& samples);
Samples ReadSamples(const fs::path& file);

}  // namespace qaas
