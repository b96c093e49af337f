#include "cli/campaign/inputs.h"

#include <fmt/format.h>

#include <set>

#include "common/errors.h"

namespace qaas {
namespace {

constexpr std::string_view kBuild = "{build}";

std::string BuildPath(const YamlNode& from) {
  const std::string rest = from.Line().substr(kBuild.size());
  if (!rest.starts_with('/')) from.Fail("name a file or folder, as in \"{build}/deck.in\"");
  return InnerPath(from, rest.substr(1), "the build");
}

std::vector<SnapshotEntry> ListInput(const YamlNode& from, const fs::path& path,
                                     const Environment& submitter) {
  if (!fs::is_regular_file(path) && !fs::is_directory(path)) from.Fail("is not a file or a folder");
  try {
    return ListSnapshot(path, "input",
                        {.own_folders = OwnFolders(submitter),
                         .most_bytes = std::uintmax_t{32} << 30,
                         .remedy = "give the input's absolute path, to use it where it is"});
  } catch (const UserError& error) {
    from.Fail(error.what());
  }
}

ListedInput ReadInput(const YamlNode& node, InputsFor use, const PathBase& base,
                      const Environment& submitter) {
  const bool is_map = node.kind() == YamlNode::Kind::kMap;
  const YamlMap map(is_map ? node : YamlNode::OfNothing(node.location()), {"from", "as", "link"});
  const YamlNode from = is_map ? map.Require("from") : node;
  const std::optional<YamlNode> link = map.Find("link");
  if (use == InputsFor::kBuild) map.Forbid({"link"}, "has no meaning for a build's input");

  ListedInput listed;
  pb::Input& input = listed.input;
  input.set_link(link && link->Boolean());
  fs::path path;
  if (from.Line().starts_with(kBuild)) {
    if (use == InputsFor::kBuild) from.Fail("{build} does not exist before the build");
    input.set_build_path(BuildPath(from));
    path = input.build_path();
  } else if (path = base.Existing(from); from.Line().starts_with('/')) {
    if (link && !link->Boolean())
      link->Fail("an absolute path is always linked; copy it in `prepare`");
    input.set_node_path(path);
    input.set_link(true);
  } else {
    listed.files = ListInput(from, path, submitter);
  }
  const std::optional<YamlNode> as = map.Find("as");
  input.set_name(InnerPath(as.value_or(from), as ? as->Line() : path.filename().string(),
                           use == InputsFor::kBuild ? "the source" : "the run's folder"));
  return listed;
}

}  // namespace

std::vector<ListedInput> ReadInputs(const YamlNode& node, InputsFor use, const PathBase& base,
                                    const Environment& submitter) {
  std::vector<ListedInput> inputs;
  // With a slash at the end, so that what lies inside a name sorts right behind it.
  std::set<std::string> names;
  for (const YamlNode& item : node.Items()) {
    inputs.push_back(ReadInput(item, use, base, submitter));
    const std::string& name = inputs.back().input.name();
    const auto [place, fresh] = names.insert(name + "/");
    if (!fresh || (place != names.begin() && place->starts_with(*std::prev(place))) ||
        (std::next(place) != names.end() && std::next(place)->starts_with(*place))) {
      item.Fail(fmt::format("{} overlaps an earlier input; rename one with `as`", Quoted(name)));
    }
  }
  return inputs;
}

}  // namespace qaas
