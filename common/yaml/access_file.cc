#include "common/yaml/access_file.h"

#include <fcntl.h>
#include <fmt/format.h>
#include <openssl/pem.h>
#include <sys/stat.h>
#include <unistd.h>

#include "common/patterns/pattern.h"
#include "common/yaml/yaml_file.h"
#include "common/yaml/yaml_text.h"

namespace qaas {
namespace {

const Pattern& TokenPattern() {
  static const Pattern pattern("qaas_[0-9a-f]{64}");
  return pattern;
}

bool AreCertificates(const std::string& pem) {
  const std::unique_ptr<BIO, decltype(&BIO_free)> text(BIO_new_mem_buf(pem.data(), int(pem.size())),
                                                       BIO_free);
  STACK_OF(X509_INFO)* all = PEM_X509_INFO_read_bio(text.get(), nullptr, nullptr, nullptr);
  const bool any = sk_X509_INFO_num(all) > 0;
  sk_X509_INFO_pop_free(all, X509_INFO_free);
  return any;
}

void KeepFromOthers(const fs::path& file) {
  struct stat status{};
  if (stat(file.c_str(), &status) != 0 || (status.st_mode & (S_IRWXG | S_IRWXO)) == 0) return;
  if (status.st_uid != geteuid() || chmod(file.c_str(), S_IRUSR | S_IWUSR) != 0)
    FailAt(file, "others can read its token; use a copy of your own with mode 600");
}

}  // namespace

Access ReadAccessFile(const fs::path& file) {
  const YamlNode root = ReadYamlFile(file);
  if (root.kind() != YamlNode::Kind::kMap)
    FailAt(file, "is not an access file; the admin makes one with `qaas user add`");
  const YamlMap map(root, {"address", "token", "server_name", "ca"});
  Access access{.address = std::string(Trim(map.Require("address").Line())),
                .token = std::string(Trim(map.Require("token").Text()))};
  if (!access.address.starts_with("unix:/") &&
      !Pattern(R"(^(\[[0-9a-fA-F:.]+\]|[\w.-]+):\d{1,5}$)").Find(access.address)) {
    map.Require("address").Fail("expected HOST:PORT or unix:/PATH");
  }
  const std::optional<Pattern::Match> token = TokenPattern().Find(access.token);
  if (!token || token->value != access.token)
    map.Require("token").Fail("is not a whole token; copy the file again");
  if (const auto name = map.Find("server_name")) access.server_name = Trim(name->Line());
  if (const auto authority = map.Find("ca")) {
    access.authority = authority->Text();
    if (!AreCertificates(access.authority))
      authority->Fail("is not a whole certificate; copy the file again");
  }
  KeepFromOthers(file);
  return access;
}

std::string AccessFileText(const Access& access, const std::string& holder) {
  std::string text =
      fmt::format("# qaas access file for {}. Keep it as you would a password.\naddress: {}\n",
                  holder, YamlText(access.address));
  if (!access.server_name.empty()) text += "server_name: " + YamlText(access.server_name) + "\n";
  if (!access.authority.empty())
    text += "ca: |\n  " + Join(Split(access.authority, '\n'), "\n  ") + "\n";
  // Last, so that a file that is cut short shows.
  return text + "token: " + access.token + "\n";
}

bool IsAccessFile(const fs::path& file) {
  constexpr std::size_t kLargest = 1 << 16;
  std::error_code error;
  if (!fs::is_regular_file(file, error) || fs::file_size(file, error) > kLargest) return false;
  const Descriptor opened(open(file.c_str(), O_RDONLY | O_CLOEXEC));
  return opened && TokenPattern().Find(ReadSome(opened, kLargest)).has_value();
}

}  // namespace qaas
