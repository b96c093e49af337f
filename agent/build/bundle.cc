#include "agent/build/bundle.h"

#include <fmt/format.h>

#include <algorithm>
#include <set>

#include "agent/build/elf_file.h"
#include "agent/build/mpi_library.h"
#include "common/blobs/archive.h"
#include "common/blobs/digest.h"
#include "common/errors.h"
#include "common/subprocess.h"

namespace qaas {
namespace {

bool IsRuntimeLibrary(const std::string& name, const Families& families) {
  // MPI's must match the node's launcher, and a glob such as libomp* would take some.
  if (IsMpiLibraryName(name)) return false;
  return std::ranges::any_of(families.all(), [&](const Family& family) {
    return MatchesAny(family.runtime_libraries, name);
  });
}

bool IsNeededToRun(const fs::path& relative) {
  return !MatchesAny({"*.o", "*.a", "*.gch", "CMakeFiles", "meson-private", ".git"},
                     relative.filename());
}

// The bundle while it is being put together.
class Stage {
 public:
  Stage(const BuiltTree& built, const Environment& environment, const fs::path& parent)
      : built_(built),
        environment_(environment),
        folder_(parent),
        program_(Moved(built.executable)) {
    fs::rename(built.root, root() / "tree");
    fs::create_directory(root() / "lib");
    for (const fs::path& file : built.linked) {
      own_[file.filename()] = Moved(file);
      if (const std::string soname = SonameOf(Moved(file)); !soname.empty()) {
        own_[soname] = Moved(file);
      }
    }
  }

  const fs::path& root() const { return folder_.path(); }
  const fs::path& program() const { return program_; }
  const Strings& library_folders() const { return library_folders_; }
  fs::path Moved(const fs::path& file) const {
    return root() / "tree" / file.lexically_relative(built_.root);
  }

  // Each library that is gathered may need others.
  std::map<std::string, fs::path> GatherLibraries(const Families& families) {
    for (std::set<std::string> gathered;;) {
      std::map<std::string, fs::path> loaded = LoadedLibraries(program_, SearchingBundle());
      const std::size_t before = gathered.size();
      for (const auto& [name, path] : loaded) {
        if (!gathered.contains(name) && Gather(name, path, families)) gathered.insert(name);
      }
      if (gathered.size() > before) continue;
      PreferGathered(loaded);
      for (const auto& [name, path] : loaded) {
        if (path.empty())
          throw UserError(
              fmt::format("the program needs {}, which is not found; give its folder in `setup`, "
                          "or in LD_LIBRARY_PATH under run.env",
                          name));
        if (own_.contains(name) && !IsWithin(path, root())) {
          throw UserError(
              fmt::format("the program loads {} in place of the library that was built with it",
                          path.string()));
        }
      }
      return loaded;
    }
  }

 private:
  Environment SearchingBundle() const {
    Environment environment = environment_;
    Strings folders;
    for (const std::string& folder : library_folders_) folders.push_back(root() / folder);
    PrependPath(environment, "LD_LIBRARY_PATH", Join(folders, ":"));
    return environment;
  }

  // An RPATH into the compiler's folder comes before the bundle, and the compiler may be replaced.
  void PreferGathered(std::map<std::string, fs::path>& loaded) const {
    const auto bypasses = [&](const auto& library) {
      return !IsWithin(library.second, root()) && fs::exists(root() / "lib" / library.first);
    };
    if (std::ranges::none_of(loaded, bypasses)) return;
    std::set<fs::path> changed = {program_};
    for (const auto& [name, file] : own_) changed.insert(file);
    std::erase_if(changed, [](const fs::path& file) { return !SetSearchPathLast(file, true); });
    std::map<std::string, fs::path> now = LoadedLibraries(program_, SearchingBundle());
    // A RUNPATH does not serve the libraries' own needs.
    const auto differs = [&](const auto& library) {
      return !IsWithin(library.second, root()) &&
             (!loaded.contains(library.first) || loaded.at(library.first) != library.second);
    };
    if (std::ranges::none_of(now, differs)) {
      loaded = std::move(now);
    } else {
      for (const fs::path& file : changed) SetSearchPathLast(file, false);
    }
  }

  bool Gather(const std::string& name, const fs::path& found, const Families& families) {
    if (IsWithin(found, root())) return false;
    const fs::path inside = root() / "lib" / name;
    if (const fs::path own = FindInTree(name, found.empty()); !own.empty()) {
      if (fs::exists(own.parent_path() / name)) {
        const std::string folder = own.parent_path().lexically_relative(root());
        if (!Contains(library_folders_, folder))
          library_folders_.insert(library_folders_.end() - 1, folder);
      } else {
        fs::create_symlink(own.lexically_relative(inside.parent_path()), inside);
      }
      return true;
    }
    const fs::path runtime = IsRuntimeLibrary(name, families) ? RuntimeFor(name, found) : "";
    return !runtime.empty() && fs::copy_file(runtime, inside);
  }

  // One that the build linked or, if the loader finds none, one that came with the source.
  fs::path FindInTree(const std::string& name, bool missing) const {
    if (own_.contains(name)) return own_.at(name);
    if (!missing) return {};
    for (const fs::directory_entry& entry : fs::recursive_directory_iterator(root() / "tree")) {
      if (entry.path().filename() == name && IsLinkedElf(entry)) return entry;
    }
    return {};
  }

  // A compiler outside the system's folders has its own, unless the user chose another.
  fs::path RuntimeFor(const std::string& name, const fs::path& found) const {
    if (built_.link_driver.empty() || !(found.empty() || MatchesAny({"/lib*", "/usr/lib*"}, found)))
      return found;
    const Captured answer = Capture({.arguments = {built_.link_driver, "-print-file-name=" + name},
                                     .environment = environment_});
    const fs::path own = Trim(answer.out);
    return own.is_absolute() && IsLinkedElf(own) ? own : found;
  }

  const BuiltTree& built_;
  const Environment& environment_;
  TemporaryFolder folder_;
  fs::path program_;
  std::map<std::string, fs::path> own_;
  Strings library_folders_ = {"lib"};
};

std::optional<pb::MpiLibrary> MpiOf(const Stage& stage,
                                    const std::map<std::string, fs::path>& loaded) {
  std::vector<fs::path> files = {stage.program()};
  files.reserve(1 + loaded.size());
  for (const auto& [name, path] : loaded) files.push_back(path);
  std::optional<pb::MpiLibrary> mpi;
  fs::path first;
  for (const fs::path& file : files) {
    const bool bundled = IsWithin(file, stage.root());
    std::optional<pb::MpiLibrary::Family> family = MpiFamilyIn(file);
    if (!family && bundled) family = MpiFamilyInStripped(file);
    if (!family) continue;
    if (!mpi) {
      first = file;
      mpi.emplace().set_family(*family);
      if (!bundled) mpi->set_path(ValidUtf8(fs::canonical(file).native()));
    } else if (mpi->family() != *family) {
      throw UserError(fmt::format(
          "the program mixes two MPIs, in {} and {}; build it and its libraries with one of them",
          first.filename().string(), file.filename().string()));
    }
  }
  return mpi;
}

}  // namespace

PackedBundle PackBundle(const BuiltTree& built, const Environment& environment,
                        const Families& families, const fs::path& scratch,
                        const std::optional<fs::path>& archive) {
  std::set<fs::path> linked(built.linked.begin(), built.linked.end());
  linked.insert(built.executable);
  for (const fs::path& file : linked) MakeRelocatable(file, built.root);

  Stage stage(built, environment, scratch);
  const std::map<std::string, fs::path> loaded = stage.GatherLibraries(families);

  PackedBundle packed;
  const ElfFile program = ReadElf(stage.program(), built.root).value();
  packed.code_bytes = program.code_bytes;
  packed.names_build_folder = HasInData(stage.program(), built.root.native());
  packed.bundle.set_executable(stage.program().lexically_relative(stage.root()));
  packed.bundle.mutable_library_folders()->Assign(stage.library_folders().begin(),
                                                  stage.library_folders().end());
  if (const auto mpi = MpiOf(stage, loaded)) *packed.bundle.mutable_mpi() = *mpi;

  Hasher hasher;
  hasher.FeedField(program.code_digest);
  for (const auto& [name, path] : loaded) {
    if (MatchesAny({"libgomp.*", "libomp.*", "libiomp5.*", "libnvomp.*"}, name)) {
      packed.openmp_runtimes.push_back(name);
    }
    if (!IsWithin(path, stage.root())) {
      hasher.FeedField(path.native());
      continue;
    }
    const ElfFile library = ReadElf(path, built.root).value();
    hasher.FeedField(library.code_digest);
    if (IsWithin(fs::canonical(path), stage.root() / "tree")) {
      packed.bundle.add_own_libraries(path.lexically_relative(stage.root()));
      packed.code_bytes += library.code_bytes;
    }
  }
  // The program may open or start any of these.
  std::set<std::string> others;
  std::set<std::string> instructions;
  for (const fs::path& file : linked) {
    const ElfFile elf = ReadElf(stage.Moved(file), built.root).value();
    others.insert(elf.code_digest);
    instructions.insert(elf.instructions_digest);
  }
  packed.instructions_digest = DigestOf(Join(instructions, " "));
  for (const std::string& digest : others) hasher.FeedField(digest);
  packed.code_digest = hasher.Finish();
  if (!archive) return packed;

  ArchiveWriter writer(*archive);
  writer.AddTree(stage.root() / "tree", "tree", IsNeededToRun);
  writer.AddTree(stage.root() / "lib", "lib");
  writer.Finish();
  return packed;
}

}  // namespace qaas
