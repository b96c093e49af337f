#include "common/records.h"

namespace qaas {

void Record::Add(std::string_view name, std::string_view value) {
  fields_.emplace_back(name, value);
}

void Record::AddAll(std::string_view name, const Strings& values) {
  for (const std::string& value : values) Add(name, value);
}

std::string Record::Get(std::string_view name) const {
  for (const auto& [key, value] : fields_) {
    if (key == name) return value;
  }
  return "";
}

Strings Record::GetAll(std::string_view name) const {
  Strings values;
  for (const auto& [key, value] : fields_) {
    if (key == name) values.push_back(value);
  }
  return values;
}

std::string Record::Encode() const {
  std::string bytes;
  for (const auto& [name, value] : fields_) bytes += name + '=' + value + '\0';
  return bytes + '\0';
}

std::vector<Record> Record::DecodeAll(std::string_view bytes) {
  std::vector<Record> records;
  Record record;
  for (std::size_t end = 0; (end = bytes.find('\0')) != bytes.npos; bytes.remove_prefix(end + 1)) {
    const std::string_view field = bytes.substr(0, end);
    if (field.empty()) {
      records.push_back(std::exchange(record, {}));
    } else {
      const std::size_t equals = field.find('=');
      record.Add(field.substr(0, equals), field.substr(equals + 1));
    }
  }
  return records;
}

}  // namespace qaas
