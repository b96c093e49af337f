// Named byte strings, for shim and launcher, which link no Protobuf. Each field is
// "name=value" and a NUL; an empty field ends a record.
#pragma once

#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "common/text.h"

namespace qaas {

class Record {
 public:
  void Add(std::string_view name, std::string_view value);
  void AddAll(std::string_view name, const Strings& values);

  // The first of that name, or empty.
  std::string Get(std::string_view name) const;
  Strings GetAll(std::string_view name) const;

  std::string Encode() const;
  // Leaves out an unfinished last record.
  static std::vector<Record> DecodeAll(std::string_view bytes);

 private:
  std::vector<std::pair<std::string, std::string>> fields_;
};

}  // namespace qaas
