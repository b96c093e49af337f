#include "agent/build/provenance.h"

#include <algorithm>
#include <functional>
#include <map>
#include <ranges>
#include <set>

#include "common/blobs/archive.h"

namespace qaas {
namespace {

// "solver" for solver.c, solver.o and solver.c.o.
std::string Stem(const fs::path& file) {
  const std::string name = file.filename();
  return name.substr(0, name.find('.'));
}

std::set<std::string> SourceStems(const fs::path& root) {
  std::set<std::string> stems;
  for (const fs::directory_entry& entry : fs::recursive_directory_iterator(root)) {
    if (LanguageOfFile(entry)) stems.insert(Stem(entry));
  }
  return stems;
}

class Tracer {
 public:
  Tracer(const std::vector<LoggedStep>& log, const fs::path& root) : log_(log), root_(root) {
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
      } else if (!input.fingerprint.empty() && IsWithin(input.path, root_) &&
                 input.path.extension() == ".o") {
        strangers_.insert({input.path.lexically_relative(root_), input.path});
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
    const std::set<std::string> stems =
        strangers_.empty() ? std::set<std::string>() : SourceStems(root_);
    for (const auto& [title, object] : strangers_) {
      (stems.contains(Stem(object)) ? provenance.bypassed : provenance.prebuilt).push_back(title);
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

  void VisitArchive(const fs::path& archive) {
    if (!IsWithin(archive, root_) || !fs::exists(archive) || !archives_.insert(archive).second)
      return;
    try {
      ReadMembers(archive, [&](const std::string& name, std::string_view content) {
        if (!name.ends_with(".o")) return;
        if (const LoggedStep* maker = MakerOf({"", Fingerprint(content)})) {
          Visit(*maker);
        } else if (const auto stripped = makers_by_name_.find(name);
                   stripped != makers_by_name_.end()) {
          Visit(*stripped->second);
        } else {
          strangers_.insert({archive.lexically_relative(root_).string() + "(" + name + ")", name});
        }
      });
    } catch (const std::runtime_error&) {
      // A thin archive, such as Meson's, holds only paths.
      opaque_archive_ = true;
    }
  }

  const std::vector<LoggedStep>& log_;
  const fs::path& root_;
  // By fingerprint and by path.
  std::map<std::string, const LoggedStep*> makers_;
  std::map<std::string, const LoggedStep*> makers_by_name_;
  std::set<const LoggedStep*> reached_;
  std::set<fs::path> archives_;
  std::map<std::string, fs::path> strangers_;
  bool opaque_archive_ = false;
};

}  // namespace

const LoggedStep* FindLink(const std::vector<LoggedStep>& log, const fs::path& file) {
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
                      const std::vector<const LoggedStep*>& links, const fs::path& root) {
  Tracer tracer(log, root);
  for (const LoggedStep* link : links) tracer.Visit(*link);
  return tracer.Finish();
}

}  // namespace qaas
