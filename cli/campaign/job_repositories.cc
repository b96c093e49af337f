#include "cli/campaign/job_repositories.h"

#include "cli/campaign/fields.h"
#include "common/patterns/pattern.h"

namespace qaas {
namespace {

using Entries = std::vector<YamlNode::Entry>;

std::string Rebased(const std::string& path, const fs::path& job_folder) {
  return path.starts_with("~/") ? path : (job_folder / path).string();
}

// `prefix` is that of the repository's other keys.
Entries RepositoryKeys(const JobSection& git, std::string_view url_key, const std::string& prefix,
                       const fs::path& job_folder, GitLogin& login, std::vector<JobNote>& notes) {
  const YamlNode node = git.Require(url_key);
  std::string url = git.Line(url_key);
  if (Pattern(R"(://(?:.*\?|(?<!http://|https://)[^/@]*:[^/]*@))").Find(url))
    node.Fail("may hold a secret; give that as " + prefix + "TOKEN, with an https:// address");
  if (url.find(':') == url.npos) url = Rebased(url, job_folder);

  login = LoginIn(url);
  for (const auto& [key, value] :
       {std::pair(prefix + "USER", &login.user), std::pair(prefix + "TOKEN", &login.token)}) {
    if (!git.Find(key)) continue;
    if (IsHttp(url)) {
      *value = git.Line(key);
    } else {
      notes.push_back({git.Require(key).location(),
                       key + " is not used, since only an https:// or http:// address takes it"});
    }
  }
  Entries entries = {{"git", TextAt(node, login.url)}};
  if (const auto branch = git.Find(prefix + "BRANCH"))
    entries.emplace_back("ref", TextAt(*branch, git.Line(prefix + "BRANCH")));
  return entries;
}

}  // namespace

JobSection GitSection(const JobSection& application) {
  return {application.Require("GIT"),
          {"SRC_URL", "BRANCH", "USER", "TOKEN", "DATA_URL", "DATA_BRANCH", "DATA_USER",
           "DATA_TOKEN", "DATA_DOWNLOAD_PATH", "DATA_COPY_FROM_FS", "DATASET_LABEL"}};
}

JobRepositories ReadJobRepositories(const JobSection& git, const fs::path& job_folder,
                                    std::vector<JobNote>& notes) {
  GitLogin source_login;
  const Entries source = RepositoryKeys(git, "SRC_URL", "", job_folder, source_login, notes);
  JobRepositories read{.source = YamlNode::OfMap(git.Require("SRC_URL").location(), source),
                       .source_login = source_login};

  if (const auto url = git.Find("DATA_URL")) {
    Entries data = RepositoryKeys(git, "DATA_URL", "DATA_", job_folder, read.data_login, notes);
    const std::string path = git.Line("DATA_DOWNLOAD_PATH");
    if (!path.empty() && fs::path(path).lexically_normal() != ".") {
      const YamlNode node = git.Require("DATA_DOWNLOAD_PATH");
      data.emplace_back("from", TextAt(node, InnerPath(node, path, "the data repository")));
    }
    data.emplace_back("as", TextAt(*url, "."));
    read.inputs.push_back(YamlNode::OfMap(url->location(), data));
  } else {
    if (const auto path = git.Find("DATA_DOWNLOAD_PATH"))
      path->Fail("is a path in the data repository; give DATA_URL, or empty this");
    for (const std::string key : {"DATA_BRANCH", "DATA_USER", "DATA_TOKEN"}) {
      if (const auto node = git.Find(key))
        notes.push_back({node->location(), key + " is not used, since DATA_URL is empty"});
    }
  }
  if (const auto folder = git.Find("DATA_COPY_FROM_FS")) {
    const std::string& location = folder->location();
    const PathBase base(fs::weakly_canonical(fs::absolute(location.substr(0, location.rfind(':')))),
                        CurrentEnvironment());
    const fs::path data = base.Resolved(TextAt(*folder, git.Line("DATA_COPY_FROM_FS")));
    const bool has_token = !source_login.token.empty() || !read.data_login.token.empty();
    if (has_token && IsWithin(base.folder(), fs::weakly_canonical(data)))
      folder->Fail("holds this file, whose token would be stored with the data; move one of them");
    read.inputs.push_back(YamlNode::OfMap(
        folder->location(),
        {{"from", TextAt(*folder, Rebased(git.Line("DATA_COPY_FROM_FS"), job_folder))},
         {"as", TextAt(*folder, ".")}}));
  }
  return read;
}

}  // namespace qaas
