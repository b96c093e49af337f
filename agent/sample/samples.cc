#include "agent/sample/samples.h"

#include <sys/stat.h>

#include <cereal/archives/binary.hpp>
#include <cereal/types/chrono.hpp>
#include <cereal/types/optional.hpp>
#include <cereal/types/string.hpp>
#include <cereal/types/vector.hpp>
#include <fstream>

#include "common/errors.h"

namespace qaas {

// NOLINTBEGIN(readability-identifier-naming): cereal looks these up by name.
template <typename Archive>
void serialize(Archive& archive, Samples::Module& module) {
  archive(module.path, module.stamp);
}

template <typename Archive>
void serialize(Archive& archive, Samples::Site& site) {
  archive(site.file_offset, site.module, site.mode);
}

template <typename Archive>
void serialize(Archive& archive, Samples::SiteTime& time) {
  archive(time.site, time.microseconds);
}

template <typename Archive>
void serialize(Archive& archive, Samples::SliceTime& part) {
  archive(part.slice, part.time);
}

template <typename Archive>
void serialize(Archive& archive, Samples::Thread& thread) {
  archive(thread.process, thread.pid, thread.tid, thread.name, thread.start, thread.end,
          thread.longest_on_one_cpu, thread.cpus, thread.times);
}

template <typename Archive>
void serialize(Archive& archive, Samples& all) {
  archive(all.refusal, all.kernel_sampled, all.count, all.lost, all.overflowed, all.cpu_count,
          all.start_seconds, all.length, all.held_up, all.run_cpu, all.run_kernel, all.run_seen,
          all.run_unsampled, all.modules, all.sites, all.threads, all.pooled, all.thread_count,
          all.process_count, all.slices, all.thinning, all.counters);
}
// NOLINTEND(readability-identifier-naming)

// Inode, size and time.
std::string FileStamp(const fs::path& file) {
  struct stat status{};
  if (stat(file.c_str(), &status) != 0) return "";
  return std::to_string(status.st_ino) + " " + std::to_string(status.st_size) + " " +
         std::to_string(status.st_mtim.tv_sec) + "." + std::to_string(status.st_mtim.tv_nsec);
}

void WriteSamples(const fs::path& file, const Samples& samples) {
  std::ofstream out(file, std::ios::binary);
  cereal::BinaryOutputArchive{out}(samples);
  out.close();
  if (!out) ThrowErrno("cannot write the samples");
}

Samples ReadSamples(const fs::path& file) {
  std::ifstream in(file, std::ios::binary);
  Samples samples;
  cereal::BinaryInputArchive{in}(samples);
  return samples;
}

}  // namespace qaas
