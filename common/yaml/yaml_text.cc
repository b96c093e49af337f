#include "common/yaml/yaml_text.h"

#include <yaml-cpp/binary.h>
#include <yaml-cpp/emitter.h>

#include "common/patterns/pattern.h"
#include "common/text.h"

namespace qaas {

std::string YamlText(const std::string& bytes) {
  // Narrower than yaml-cpp's own choice, which leaves bare some text that it then misreads.
  const Pattern plain(R"(\A(?!(?i:null)\z)-?[\w/][\w/.+= -]*+(?<! )\z)");
  if (plain.Find(bytes)) return bytes;
  YAML::Emitter out;
  if (ValidUtf8(bytes) == bytes) {
    out << YAML::DoubleQuoted << bytes;
  } else {
    out << YAML::Binary(reinterpret_cast<const unsigned char*>(bytes.data()), bytes.size());
  }
  return out.c_str();
}

}  // namespace qaas
