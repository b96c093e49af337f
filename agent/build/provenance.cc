#include "agent/build/provenance.h"

#include <algorithm>
#include <functional>
#include <map>
#include <ranges>
#include <set>

#include "agent/build/elf_file.h"
#include "agent/build/stale_products.h"
#include "common/blobs/archive.h"

namespace qaas {
namespace {

// "solver" for solver.c, solver.o and solver.c.o.
std::string Stem(const fs::path& file) {
  const std::string name = file.filename();
  return name.substr(0, name.find('.'));
}

using Stems = std::set<std::string>;

Stems SourceStems(const fs::path& root) {
  Stems stems;
  for (const fs::directory_entry& entry : fs::recursive_directory_iterator(root)) {
    if (LanguageOfFile(entry)) stems.insert(Stem(entry));
  }
  return stems;
}

// Of the sources of an object or shared library. Bytecode and stripped files tell only their name.
Stems StemsIn(const fs::path& name, std::string content) {
  Stems stems;
  for (const std::string& source : SourceNames(std::move(content))) {
    if (LanguageOfFile(source) && source != "crtstuff.c") stems.insert(Stem(source));
  }
  if (!stems.empty()) return stems;
  const std::string stem = Stem(name);
  return {name.extension() != ".o" && stem.starts_with("lib") ? stem.substr(3) : stem};
}

class Tracer {
 public:
  Tracer(const std::vector<LoggedStep>& log, const fs::path& root, const fs::path& origin)
      : log_(log), root_(root), origin_(origin) {
    for (const LoggedStep& step : log) {
      for (const LoggedFile& output : step.outputs) {
        if (step.exit_code != 0) continue;
        makers_[output.path] = &step;
        if (!output.fingerprint.empty()) makers_[output.fingerprint] = &step;
        makers_by_name_[output.path.filename()] = &step;
      }
    }
  }

  void Visit(const LoggedStep& step) {
    if (!reached_.insert(&step).second) return;
    for (const LoggedFile& input : step.inputs) {
      if (input.path.extension() == ".a") {
        VisitArchive(input.path);
      } else if (const LoggedStep* maker = MakerOf(input)) {
        Visit(*maker);
      } else if (IsLibraryName(input.path.filename())) {
        VisitSharedLibrary(input.path);
      } else if (input.path.extension() == ".o" && !input.fingerprint.empty()) {
        Meet(input.path);
      }
    }
  }

  Provenance Finish() const {
    Provenance provenance;
    for (const LoggedStep& step : log_) {
      const bool assumed = opaque_archive_ && !step.links && step.exit_code == 0;
      if (!step.sources.empty() && (assumed || reached_.contains(&step)))
        provenance.compiles.push_back(step);
    }
    if (strangers_.empty()) return provenance;
    const Stems own = SourceStems(root_);
    for (const auto& [title, stems] : strangers_) {
      // A vendor's library may have a util.c too.
      const auto known =
          std::ranges::count_if(stems, [&](const std::string& stem) { return own.contains(stem); });
      (2 * known >= std::ssize(stems) ? provenance.bypassed : provenance.prebuilt).push_back(title);
    }
    return provenance;
  }

 private:
  const LoggedStep* MakerOf(const LoggedFile& file) const {
    for (const std::string& key : {file.fingerprint, file.path.string()}) {
      if (const auto maker = makers_.find(key); maker != makers_.end()) return maker->second;
    }
    return nullptr;
  }

  // Not an installed library, of which the project may well have an unused copy.
  bool IsProjects(const fs::path& file) const {
    return (IsWithin(file, root_) || IsWithin(file, origin_)) && fs::exists(file);
  }

  std::string TitleOf(const fs::path& file) const {
    return IsWithin(file, root_) ? file.lexically_relative(root_) : file;
  }

  void Meet(const fs::path& file) {
    strangers_[TitleOf(file)] = StemsIn(file, fs::exists(file) ? ReadFile(file) : "");
  }

  void VisitSharedLibrary(const fs::path& library) {
    if (!IsProjects(library) || !libraries_.insert(library).second) return;
    const LoggedStep* link = FindLink(log_, fs::canonical(library));
    if (link != nullptr && IsWithin(library, root_)) {
      Visit(*link);
    } else {
      Meet(library);
    }
  }

  void VisitArchive(const fs::path& archive) {
    if (!IsProjects(archive) || !libraries_.insert(archive).second) return;
    try {
      ReadMembers(archive, [&](const std::string& name, std::string_view content) {
        if (!name.ends_with(".o")) return;
        if (const LoggedStep* maker = MakerOf({"", Fingerprint(content)})) {
          Visit(*maker);
        } else if (makers_by_name_.contains(name) && IsWithin(archive, root_) &&
                   !IsStale(archive)) {
          // It was stripped on its way in.
          Visit(*makers_by_name_.at(name));
        } else {
          strangers_[TitleOf(archive)].merge(StemsIn(name, std::string(content)));
        }
      });
    } catch (const std::runtime_error&) {
      // A thin archive, such as Meson's, holds only paths.
      opaque_archive_ = true;
    }
  }

  const std::vector<LoggedStep>& log_;
  const fs::path& root_;
  const fs::path& origin_;
  // By fingerprint and by path.
  std::map<std::string, const LoggedStep*> makers_;
  std::map<std::string, const LoggedStep*> makers_by_name_;
  std::set<const LoggedStep*> reached_;
  std::set<fs::path> libraries_;
  // What the shim did not make.
  std::map<std::string, Stems> strangers_;
  bool opaque_archive_ = false;
};

}  // namespace

const LoggedStep* FindLink(const std::vector<LoggedStep>& log, const fs::path& file) {
  if (IsStale(file)) return nullptr;
  const std::string fingerprint =
      fs::is_regular_file(file) ? Fingerprint(ReadFile(file)) : "missing";
  const std::vector<std::function<bool(const LoggedFile&)>> clues = {
      [&](const LoggedFile& output) { return output.fingerprint == fingerprint; },
      [&](const LoggedFile& output) { return output.path == file; },
      [&](const LoggedFile& output) { return output.path.filename() == file.filename(); },
  };
  for (const auto& clue : clues) {
    for (const LoggedStep& step : log | std::views::reverse) {
      if (step.links && std::ranges::any_of(step.outputs, clue)) return &step;
    }
  }
  return nullptr;
}

Provenance TraceLinks(const std::vector<LoggedStep>& log,
                      const std::vector<const LoggedStep*>& links, const fs::path& root,
                      const fs::path& origin) {
  Tracer tracer(log, root, origin);
  for (const LoggedStep* link : links) tracer.Visit(*link);
  return tracer.Finish();
}

}  // namespace qaas
