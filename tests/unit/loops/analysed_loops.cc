#include "tests/unit/loops/analysed_loops.h"

#include <algorithm>

#include "agent/analyze/elf_image.h"
#include "agent/analyze/function_names.h"
#include "agent/analyze/unwind_table.h"
#include "common/shell.h"
#include "common/subprocess.h"

namespace qaas {
namespace {

std::string Run(const std::string& command, const fs::path& folder) {
  const Captured run = Capture({.arguments = {"sh", "-ec", command}, .folder = folder});
  if (!run.ok()) throw std::runtime_error(command + "\n" + run.err);
  return run.out;
}

std::uint64_t OffsetOf(const ElfImage& image, ElfAddress address) {
  const ElfSection& section = *image.CodeSection(address);
  return section.bytes.data() - image.bytes().data() +
         ElfRange{section.range.start, address}.size();
}

std::uint64_t AddressOf(const pb::Loop& loop) { return std::stoull(loop.address(), nullptr, 16); }

}  // namespace

fs::path LoopSubject(const std::string& name) {
  return fs::path(QAAS_SOURCE_DIR) / "tests/unit/loops/subjects" / name;
}

AnalysedLoops::AnalysedLoops(const std::string& compiler, const std::string& source,
                             const std::string& cpu, const std::string& link_flags)
    : file_(folder_.path() / "subject"), cpu_(cpu) {
  Run(compiler + " -c -o subject.o " + ShellJoin({LoopSubject(source)}) +
          " && mold -o subject subject.o " +
          (link_flags.empty() ? "-shared -Bsymbolic" : link_flags),
      folder_.path());
  ReadSymbols();
  Analyse();
}

AnalysedLoops::AnalysedLoops(const fs::path& file, const std::string& cpu)
    : file_(file), cpu_(cpu) {
  ReadSymbols();
  Analyse();
}

void AnalysedLoops::ReadSymbols() {
  const ElfImage image(file_);
  for (const ElfRange& range : UnwoundFunctions(image)) {
    if (image.CodeSection(range.start) == nullptr) continue;
    offsets_[std::uint64_t(range.start)] = OffsetOf(image, range.start);
  }
  for (const ElfSymbol& symbol : image.CodeSymbols()) {
    functions_[std::uint64_t(symbol.address)] = ScopesOfSymbol(symbol.name).back();
    offsets_[std::uint64_t(symbol.address)] = OffsetOf(image, symbol.address);
  }
}

pb::AnalysisRequest AnalysedLoops::Request() const {
  pb::AnalysisRequest request;
  request.set_path(file_);
  request.set_with_source(true);
  request.mutable_loops()->set_cpu(cpu_);
  request.mutable_loops()->set_listings(100);
  return request;
}

void AnalysedLoops::Analyse() {
  pb::AnalysisRequest request = Request();
  request.mutable_loops()->set_unsampled(true);
  for (const auto& [address, offset] : offsets_) {
    request.add_file_offsets(offset);
    request.mutable_loops()->add_shares(0);
  }
  analysis_ = Analyze(request, folder_.path());
  loops_.clear();
  for (const pb::Loop& loop : analysis_.loops()) {
    const auto after = functions_.upper_bound(AddressOf(loop));
    if (after != functions_.begin()) loops_[std::prev(after)->second].push_back(loop);
  }
  for (auto& [function, loops] : loops_) std::ranges::sort(loops, {}, AddressOf);
}

const std::vector<pb::Loop>& AnalysedLoops::In(const std::string& function) const {
  if (!loops_.contains(function)) throw std::runtime_error(function + " has no loop");
  return loops_.at(function);
}

const pb::Loop& AnalysedLoops::Only(const std::string& function) const {
  if (In(function).size() > 1) throw std::runtime_error(function + " has several loops");
  return In(function).front();
}

pb::Analysis AnalysedLoops::WithSamplesAt(const Strings& symbols) const {
  pb::AnalysisRequest request = Request();
  for (const std::string& symbol : symbols) {
    const std::string address =
        Run("nm subject | sed -n 's/ . " + symbol + "$//p'", folder_.path());
    request.add_file_offsets(
        OffsetOf(ElfImage(file_), ElfAddress{std::stoull(address, nullptr, 16)}));
    request.mutable_loops()->add_shares(0.5);
  }
  return Analyze(request, folder_.path());
}

std::string StridesOf(const pb::Loop& loop) {
  Strings strides;
  for (const pb::MemoryStream& stream : loop.streams()) {
    strides.push_back(
        pb::MemoryStream::Stride_Name(stream.stride()) +
        (stream.has_stride_bytes() ? " " + std::to_string(stream.stride_bytes()) : ""));
  }
  return Join(strides, ", ");
}

std::string PointsOf(const pb::Loop& loop) {
  Strings issues;
  for (const pb::LoopIssue& issue : loop.issues()) {
    issues.push_back(pb::LoopIssue::Kind_Name(issue.kind()) + " " + std::to_string(issue.points()));
  }
  return Join(issues, ", ");
}

}  // namespace qaas
