// Figures and settings in words.
#pragma once

#include <cstddef>
#include <string>
#include <string_view>

#include "common/text.h"
#include "proto/campaign.pb.h"
#include "proto/estimate.pb.h"

namespace qaas {

// "1.32×", and "1.004×" close to 1.
std::string FormatRatio(double ratio);
// "0.5%", "12%".
std::string FormatShare(double share);
// "25% slower (95% interval 21% to 30%)", or "faster", of a cost over another.
std::string SlowdownText(const pb::Estimate& slowdown);
// "a", "a and b", "a, b, c, d and 7 more".
std::string ListOf(const Strings& names);

// What the variant asks for, as one line.
std::string DescribeFlags(const pb::Variant& variant);
std::string DescribeCheck(const pb::Check& check);

}  // namespace qaas
