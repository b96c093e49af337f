#include "cli/campaign/inputs.h"

#include <fmt/format.h>

#include "cli/campaign/repository.h"
#include "common/errors.h"

namespace qaas {
namespace {

constexpr std::string_view kBuild = "{build}";
// Each becomes an input of its own, which travels alone.
constexpr std::size_t kMostSpreadEntries = 1000;

std::string BuildPath(const YamlNode& from) {
  const std::string rest = from.Line().substr(kBuild.size());
  if (!rest.starts_with('/')) from.Fail("name a file or folder, as in \"{build}/deck.in\"");
  return InnerPath(from, rest.substr(1), "the build");
}

}  // namespace

Inputs::Inputs(const YamlNode& node, InputsFor use, const PathBase& base, Environment submitter,
               const GitLogin& login)
    : use_(use), submitter_(std::move(submitter)) {
  for (const YamlNode& item : node.Items()) Read(item, base, login);
}

void Inputs::Read(const YamlNode& node, const PathBase& base, const GitLogin& login) {
  const bool is_map = node.kind() == YamlNode::Kind::kMap;
  const YamlMap map(is_map ? node : YamlNode::OfNothing(node.location()),
                    {"from", "as", "link", "git", "ref"});
  const std::optional<YamlNode> link = map.Find("link");
  if (use_ == InputsFor::kBuild) map.Forbid({"link"}, "has no meaning for a build's input");
  Item item{.node = node, .from = node, .link = link && link->Boolean()};

  if (map.Find("git")) {
    Repository repository = ReadRepository(map, base, login);
    if (const auto from = map.Find("from")) {
      item.from = *from;
      repository.only = InnerPath(*from, from->Line(), "the repository");
    } else if (!map.Find("as")) {
      node.Fail("give `from`, a path in the repository, or `as`, a name for all of it");
    }
    item.name = ReadName(map, item.from, repository.only);
    to_clone_.emplace_back(item, repository);
    return;
  }
  map.Forbid({"ref"}, "has no meaning without `git`");
  if (is_map) item.from = map.Require("from");

  if (item.from.Line().starts_with(kBuild)) {
    if (use_ == InputsFor::kBuild) item.from.Fail("{build} does not exist before the build");
    Listed listed;
    listed.input.set_build_path(BuildPath(item.from));
    item.name = ReadName(map, item.from, listed.input.build_path());
    if (item.name.empty()) map.Require("as").Fail("a build's files are not known yet; list each");
    Add(item, item.name, listed);
    return;
  }
  const fs::path path = base.Existing(item.from);
  item.name = ReadName(map, item.from, path);
  // Among a whole folder's files may be old output, which a run would overwrite through a link.
  item.in_place = item.from.Line().starts_with('/') && (item.link || !item.name.empty());
  if (item.in_place && link && !item.link)
    link->Fail("an absolute path is always linked; copy it in `prepare`");
  AddPath(item, path);
}

std::string Inputs::ReadName(const YamlMap& map, const YamlNode& from, const fs::path& path) const {
  const std::optional<YamlNode> as = map.Find("as");
  if (as && as->Line() == ".") return "";
  return InnerPath(as.value_or(from), as ? as->Line() : path.filename().string(),
                   use_ == InputsFor::kBuild ? "the source" : "the run's folder");
}

void Inputs::AddPath(const Item& item, const fs::path& path) {
  if (!item.name.empty() || !fs::is_directory(path)) {
    AddOne(item, path, item.name.empty() ? path.filename().string() : item.name);
    return;
  }
  std::vector<fs::path> names;
  try {
    names = SnapshotNamesIn(path, OwnFolders(submitter_));
  } catch (const UserError& error) {
    item.from.Fail(error.what());
  }
  if (names.empty()) item.from.Fail("the folder holds no files");
  if (names.size() > kMostSpreadEntries) {
    item.from.Fail(fmt::format(
        "the folder has {} entries, and the limit with `as: .` is {}; move them into a sub-folder",
        names.size(), kMostSpreadEntries));
  }
  // For the limits, which hold for the folder as a whole.
  if (!item.in_place) List(item, path);
  for (const fs::path& name : names) {
    if (ValidUtf8(name.string()) != name.string())
      item.from.Fail("holds a name that is not UTF-8; rename " + Quoted(name.string()));
    AddOne(item, path / name, name);
  }
}

void Inputs::AddOne(const Item& item, const fs::path& path, const std::string& name) {
  Listed listed;
  if (item.in_place) {
    listed.input.set_node_path(path);
  } else {
    listed.files = List(item, path);
  }
  Add(item, name, std::move(listed));
}

void Inputs::Add(const Item& item, const std::string& name, Listed listed) {
  const auto [place, fresh] = names_.insert(name + "/");
  if (!fresh || (place != names_.begin() && place->starts_with(*std::prev(place))) ||
      (std::next(place) != names_.end() && std::next(place)->starts_with(*place))) {
    item.node.Fail(fmt::format("{} overlaps {}", Quoted(name),
                               item.name.empty() ? "another input; remove one of the two"
                                                 : "an earlier input; rename one with `as`"));
  }
  listed.input.set_name(name);
  listed.input.set_link(item.link || item.in_place);
  listed_.push_back(std::move(listed));
}

std::vector<SnapshotEntry> Inputs::List(const Item& item, const fs::path& path) const {
  if (!fs::is_regular_file(path) && !fs::is_directory(path))
    item.from.Fail("is not a file or a folder");
  try {
    return ListSnapshot(
        path, "input",
        {.own_folders = OwnFolders(submitter_),
         .most_bytes = std::uintmax_t{32} << 30,
         .remedy = item.name.empty()
                       ? "give the input's absolute path and `link: true`, to use it where it is"
                       : "give the input's absolute path, to use it where it is"});
  } catch (const UserError& error) {
    item.from.Fail(error.what());
  }
}

std::vector<pb::Input> Inputs::Describe() const {
  std::vector<pb::Input> inputs;
  inputs.reserve(listed_.size());
  for (const Listed& listed : listed_) inputs.push_back(listed.input);
  return inputs;
}

std::vector<pb::Input> Inputs::Store(const BlobStore& blobs) {
  std::vector<TemporaryFolder> clones;
  for (const auto& [item, repository] : std::exchange(to_clone_, {})) {
    const fs::path clone = clones.emplace_back().path();
    try {
      CloneRepository(repository, clone, submitter_);
    } catch (const UserError& error) {
      item.node.Fail(error.what());
    }
    const fs::path path = repository.only.empty() ? clone : clone / repository.only;
    if (!fs::exists(path)) item.from.Fail("the repository has no " + Quoted(repository.only));
    AddPath(item, path);
  }
  for (Listed& listed : listed_) {
    if (!listed.files.empty())
      listed.input.set_digest(StoreSnapshot(std::exchange(listed.files, {}), blobs));
  }
  return Describe();
}

}  // namespace qaas
