#include "agent/run/inputs.h"

#include <algorithm>

#include "agent/build/elf_file.h"

namespace qaas {
namespace {

// `root` is the input as a whole, without links in its path.
void CopyWritable(const fs::path& from, const fs::path& to, const fs::path& root) {
  if (fs::is_symlink(from)) {
    const fs::path target = (from.parent_path() / fs::read_symlink(from)).lexically_normal();
    fs::create_symlink(
        IsWithin(target, root) ? target.lexically_relative(from.parent_path()) : target, to);
    return;
  }
  if (fs::is_directory(from)) {
    fs::create_directory(to);
    for (const fs::directory_entry& entry : fs::directory_iterator(from)) {
      CopyWritable(entry, to / entry.path().filename(), root);
    }
  } else {
    fs::copy_file(from, to);
    fs::permissions(to, fs::perms::owner_read | fs::perms::owner_write, fs::perm_options::add);
  }
  fs::last_write_time(to, fs::last_write_time(from));
}

bool HoldsCode(const fs::path& path) {
  if (!fs::is_directory(path)) return IsLinkedElf(path);
  return std::ranges::any_of(fs::recursive_directory_iterator(path),
                             [](const fs::directory_entry& entry) { return IsLinkedElf(entry); });
}

fs::path Origin(const pb::Input& input, const Placeholders& placeholders,
                const Workspace& workspace, const std::string& inputs_digest) {
  if (input.has_node_path()) return input.node_path();
  if (input.has_digest()) return workspace.Unpacked(input.digest()) / "input";
  const std::string path = placeholders.InText(input.build_path());
  if (!inputs_digest.empty()) {
    fs::path tonights = workspace.Unpacked(inputs_digest) / "tree" / path;
    if (fs::exists(tonights) && !HoldsCode(tonights)) return tonights;
  }
  return fs::path(placeholders.paths.at("build")) / path;
}

}  // namespace

std::string PlaceRunInput(const pb::Input& input, const Placeholders& placeholders,
                          const Workspace& workspace, const fs::path& folder,
                          const std::string& inputs_digest) {
  const fs::path from = Origin(input, placeholders, workspace, inputs_digest);
  std::error_code error;
  if (!fs::exists(from, error)) {
    return "the input " + from.string() + " does not exist" +
           (input.has_node_path() ? " on this node" : "");
  }
  const std::string name = placeholders.InText(input.name());
  const fs::path to = folder / name;
  // Through an earlier input's link we would write into the user's own data.
  if (!IsWithin(fs::weakly_canonical(to), folder)) {
    return "the input " + name + " would land in a linked input, or outside the run's folder";
  }
  if (fs::exists(fs::symlink_status(to))) return "two inputs are called " + name;
  fs::create_directories(to.parent_path());
  if (input.link() || input.has_node_path()) {
    fs::create_symlink(from, to);
  } else {
    CopyWritable(fs::canonical(from), to, fs::canonical(from));
  }
  return "";
}

}  // namespace qaas
