#include "agent/check/judge.h"

#include <fcntl.h>

#include <algorithm>
#include <fstream>
#include <set>

#include "agent/check/near.h"
#include "agent/check/output_files.h"
#include "common/blobs/archive.h"
#include "common/errors.h"

namespace qaas {
namespace {

using Same = pb::Check::Same;

bool IsStream(const std::string& source) { return source == "stdout" || source == "stderr"; }

bool IsNear(const pb::Check& check) {
  return check.has_same() && (check.same().format() != Same::BYTES_OR_TEXT ||
                              ToleranceOf(check.same().tolerance()).stated());
}

bool Mentions(const pb::Check& check, const std::string& placeholder) {
  return check.command().command().find("{" + placeholder + "}") != std::string::npos;
}

fs::path NotesName(int check_index) { return fs::path("notes") / std::to_string(check_index); }

std::string NoSuchFile(const std::string& source) { return "the run left no file " + source; }

Nearness CompareFiles(const Same& same, const std::string& name, const fs::path& file,
                      const fs::path& expected_file) {
  std::ifstream output(file, std::ios::binary);
  std::ifstream expected(expected_file, std::ios::binary);
  if (!output || !expected) ThrowErrno("cannot open " + name);
  const auto compare = same.format() == Same::F32   ? CompareFloats<float>
                       : same.format() == Same::F64 ? CompareFloats<double>
                                                    : CompareText;
  return compare(name, output, expected, ToleranceOf(same.tolerance()));
}

void AddReferencedFiles(ArchiveWriter& archive, const fs::path& run, const Strings& prefixes) {
  archive.Add(run, "folder");
  for (const fs::directory_entry& entry : fs::directory_iterator(run)) {
    const std::string name = entry.path().filename();
    const auto starts_name = [&](const std::string& prefix) { return name.starts_with(prefix); };
    if (std::ranges::none_of(prefixes, starts_name)) continue;
    std::error_code dangles;
    const fs::path target = fs::canonical(entry, dangles);
    if (dangles) continue;
    // A linked input is not copied.
    if (IsWithin(target, fs::canonical(run))) {
      archive.AddTree(target, "folder/" + name);
    } else {
      archive.AddLink("folder/" + name, target);
    }
  }
}

}  // namespace

Judge::Judge(const pb::Campaign& campaign, Folders folders, bool first_run,
             const CaptureLimits& limits)
    : campaign_(campaign),
      folders_(std::move(folders)),
      out_("stdout", limits),
      err_("stderr", limits),
      metrics_(campaign.metrics_size()) {
  for (int i = 0; i < campaign.checks_size(); ++i) {
    const pb::Check& check = campaign.checks(i);
    Attach(ScannerFor(i), check.in());
    if (IsNear(check)) KeepStream(SourceOf(check.in()));
    for (const std::string stream : {"stdout", "stderr"}) {
      const bool read_now = Mentions(check, stream) && (first_run || !check.command().once());
      if (read_now || (!folders_.reference && Mentions(check, "reference_" + stream))) {
        KeepStream(stream);
      }
    }
  }
  for (int i = 0; i < campaign.metrics_size(); ++i) {
    Attach(ScanMetric(campaign.metrics(i), i == 0, metrics_[i]), campaign.metrics(i).in());
  }
}

std::string Judge::Fault() {
  for (StreamCapture* stream : {&out_, &err_}) {
    stream->End();
    if (std::string problem = stream->FileProblem(); !problem.empty()) return problem;
  }
  std::string fault;
  auto scanner = scanners_.begin();
  try {
    for (const pb::Check& check : campaign_.checks()) {
      if (fault.empty() && IsNear(check)) fault = NearFault(check);
      if (fault.empty() && *scanner) fault = Finish(**scanner, check.in());
      ++scanner;
    }
    for (const pb::Metric& metric : campaign_.metrics()) {
      if (fault.empty()) fault = Finish(**scanner++, metric.in());
    }
  } catch (const std::system_error& error) {
    return std::string("its output could not be read: ") + error.what();
  }
  return fault;
}

void Judge::WriteReference(const fs::path& archive) const {
  ArchiveWriter writer(archive);
  std::set<std::string> near_files;
  Strings prefixes;
  fs::create_directories(folders_.spare / "notes");
  for (int i = 0; i < campaign_.checks_size(); ++i) {
    const pb::Check& check = campaign_.checks(i);
    if (scanners_[i]) WriteFile(folders_.spare / NotesName(i), scanners_[i]->Notes());
    Append(prefixes, ReferencedPrefixes(check.command().command()));
    if (IsNear(check) && !IsStream(SourceOf(check.in()))) {
      for (const std::string& name : FilesMatching(folders_.run, check.in()))
        near_files.insert(name);
    }
  }
  writer.AddTree(folders_.spare / "notes", "notes");
  for (const std::string& name : near_files) writer.Add(folders_.run / name, "near/" + name);
  for (const std::string stream : {"stdout", "stderr"}) {
    const auto needs_it = [&](const pb::Check& check) {
      return Mentions(check, "reference_" + stream) ||
             (IsNear(check) && SourceOf(check.in()) == stream);
    };
    if (std::ranges::any_of(campaign_.checks(), needs_it))
      writer.Add(folders_.spare / stream, stream);
  }
  if (!prefixes.empty()) AddReferencedFiles(writer, folders_.run, prefixes);
  writer.Finish();
}

void Judge::AddCommandPaths(const fs::path& reference, Placeholders& placeholders) const {
  placeholders.paths["reference"] = reference / "folder";
  for (const std::string stream : {"stdout", "stderr"}) {
    placeholders.paths[stream] = folders_.spare / stream;
    placeholders.paths["reference_" + stream] = reference / stream;
  }
}

StreamCapture* Judge::StreamCalled(const std::string& source) {
  if (!IsStream(source)) return nullptr;
  return source == out_.name() ? &out_ : &err_;
}

std::unique_ptr<Scanner> Judge::ScannerFor(int check_index) const {
  const pb::Check& check = campaign_.checks(check_index);
  if (check.has_command() || IsNear(check)) return nullptr;
  if (check.has_contains() || check.has_lacks()) return ScanPhrase(check);
  BaselineNotes notes;
  if (folders_.reference) notes = ReadFile(*folders_.reference / NotesName(check_index));
  return check.has_same() ? ScanBytes(check, std::move(notes)) : ScanValue(check, std::move(notes));
}

void Judge::Attach(std::unique_ptr<Scanner> scanner, const std::string& in) {
  StreamCapture* stream = StreamCalled(SourceOf(in));
  if (scanner && stream != nullptr) stream->AddScanner(*scanner);
  scanners_.push_back(std::move(scanner));
}

void Judge::KeepStream(const std::string& source) {
  if (StreamCapture* stream = StreamCalled(source)) stream->KeepAs(folders_.spare / source);
}

std::string Judge::Finish(Scanner& scanner, const std::string& in) {
  if (IsStream(SourceOf(in))) return scanner.Fault();
  const Strings names = FilesMatching(folders_.run, in);
  if (names.empty()) return NoSuchFile(in);
  for (const std::string& name : names) {
    const Descriptor file = Open(folders_.run / name, O_RDONLY);
    for (std::string part; !(part = ReadSome(file)).empty();) scanner.Feed(part);
    scanner.EndFile(name);
  }
  return scanner.Fault();
}

// The reference's own run is compared with itself, which finds what is not finite.
std::string Judge::NearFault(const pb::Check& check) {
  const std::string source = SourceOf(check.in());
  const bool is_stream = IsStream(source);
  const fs::path own = is_stream ? folders_.spare : folders_.run;
  fs::path expected = own;
  if (folders_.reference) expected = is_stream ? *folders_.reference : *folders_.reference / "near";

  const Strings names = FilesMatching(own, source);
  if (names.empty()) return NoSuchFile(source);
  if (std::string fault = CompareNames(names, FilesMatching(expected, source)); !fault.empty()) {
    return fault;
  }
  std::uint64_t items = 0;
  for (const std::string& name : names) {
    const Nearness nearness = CompareFiles(check.same(), name, own / name, expected / name);
    if (!nearness.fault.empty()) return nearness.fault;
    items += nearness.items;
  }
  return items > 0 ? "" : EmptyReference(source);
}

}  // namespace qaas
