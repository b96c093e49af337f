// A report's variants and a study's points, by name.
#pragma once

#include <algorithm>
#include <string_view>
#include <unordered_map>

#include "proto/report.pb.h"

namespace qaas {

// Null where there is none.
template <typename Row>
const Row* FindNamed(const google::protobuf::RepeatedPtrField<Row>& rows, std::string_view name) {
  const auto row = std::ranges::find(rows, name, &Row::name);
  return row == rows.end() ? nullptr : &*row;
}

// These two must have it.
inline const pb::VariantReport& RowOf(const pb::Report& report, std::string_view name) {
  return *FindNamed(report.variants(), name);
}

inline const pb::ScalingPoint& PointOf(const pb::ScalingStudy& study, std::string_view name) {
  return *FindNamed(study.points(), name);
}

// For a look-up of each variant. It points into the report.
using VariantRows = std::unordered_map<std::string_view, const pb::VariantReport*>;

inline VariantRows RowsByName(const pb::Report& report) {
  VariantRows rows;
  for (const pb::VariantReport& row : report.variants()) rows.emplace(row.name(), &row);
  return rows;
}

}  // namespace qaas
