#include "controller/plan/file_gains.h"

#include <algorithm>
#include <cmath>
#include <map>

#include "common/language.h"

namespace qaas {
namespace {

std::map<std::string, double> SharesByFile(const pb::Profile& profile) {
  std::map<std::string, double> shares;
  for (const pb::CompileOptions& unit : profile.compile_options()) {
    const fs::path file = unit.file();
    if (file.is_relative() && !unit.file().starts_with("..") && LanguageOfFile(file))
      shares[unit.file()] += unit.share();
  }
  return shares;
}

// Of the logarithm of a file's time.
double VarianceOf(const ProfiledVariant& variant, double share) {
  return variant.error * variant.error +
         1 / std::max(1.0, share * double(variant.profile->sampling().samples()));
}

}  // namespace

Strings HotFiles(const pb::Profile& profile) {
  constexpr double kLeastShare = 0.03;
  Strings files;
  for (const auto& [file, share] : SharesByFile(profile)) {
    if (share >= kLeastShare) files.push_back(file);
  }
  return files;
}

std::vector<FileGain> FileGains(
    const ProfiledVariant& leader, const std::vector<ProfiledVariant>& donors, double margin,
    const std::function<bool(const std::string& file, std::size_t donor)>& may_give) {
  // The best of many donors looks good by luck alone.
  constexpr double kStandardErrors = 1.5;
  const std::map<std::string, double> own = SharesByFile(*leader.profile);
  const Strings hot = HotFiles(*leader.profile);
  std::map<std::string, FileGain> best;
  for (std::size_t index = 0; index < donors.size(); ++index) {
    const ProfiledVariant& donor = donors[index];
    // A file without samples is not among them: its code is more likely elsewhere than free.
    for (const auto& [file, share] : SharesByFile(*donor.profile)) {
      if (!Contains(hot, file) || !may_give(file, index)) continue;
      const double error = std::sqrt(VarianceOf(leader, own.at(file)) + VarianceOf(donor, share));
      const double gain =
          own.at(file) - share * std::exp(donor.cost - leader.cost + kStandardErrors * error);
      if (gain > std::max(margin, best[file].gain)) best[file] = {file, index, gain};
    }
  }
  std::vector<FileGain> gains;
  for (const auto& [file, gain] : best) {
    if (gain.gain > 0) gains.push_back(gain);
  }
  std::ranges::stable_sort(gains, std::greater(), &FileGain::gain);
  return gains;
}

}  // namespace qaas
