#include "tests/unit/analyze/subject.h"

#include <algorithm>
#include <numeric>

#include "common/subprocess.h"

namespace qaas {
namespace {

std::string Position(const std::string& file, std::uint32_t line) {
  return file.empty() && line == 0 ? "" : file + ":" + std::to_string(line);
}

}  // namespace

SubjectTree::SubjectTree() {
  fs::copy(fs::path(QAAS_SOURCE_DIR) / "tests/unit/analyze/subjects", root(),
           fs::copy_options::recursive);
  fs::create_directory(root() / "build");
}

void SubjectTree::Run(const std::string& command) const {
  const Captured run = Capture({.arguments = {"sh", "-ec", command}, .folder = root() / "build"});
  if (!run.ok()) throw std::runtime_error(command + "\n" + run.err);
}

std::string SubjectTree::Where(const std::string& file, std::string_view text) const {
  const std::string source = ReadFile(root() / file);
  const std::size_t at = source.find(text);
  if (at == std::string::npos) throw std::runtime_error(file + " lacks " + std::string(text));
  return Position(file, 1 + std::ranges::count(source.substr(0, at), '\n'));
}

pb::Analysis SubjectTree::Analyze(const fs::path& file, const std::vector<std::uint64_t>& offsets,
                                  bool with_source) const {
  pb::AnalysisRequest request;
  request.set_path(file);
  request.mutable_file_offsets()->Assign(offsets.begin(), offsets.end());
  request.set_with_source(with_source);
  return qaas::Analyze(request, root() / "debug");
}

Sighting SubjectTree::At(std::string_view name, const std::string& mark, bool with_source) const {
  const std::uint64_t offset = OffsetsOfMark(Built(name), mark).front();
  return Sightings(Analyze(Built(name), {offset}, with_source)).front();
}

std::vector<Sighting> SubjectTree::Everywhere(std::string_view name, bool with_source) const {
  std::vector<std::uint64_t> offsets(fs::file_size(Built(name)));
  std::iota(offsets.begin(), offsets.end(), 0);
  pb::Analysis analysis = Analyze(Built(name), offsets, with_source);
  auto& places = *analysis.mutable_places();
  const auto frameless = [](const pb::Analysis::Place& place) { return place.frames().empty(); };
  places.erase(std::remove_if(places.begin(), places.end(), frameless), places.end());
  return Sightings(analysis);
}

std::vector<std::uint64_t> OffsetsOfMark(const fs::path& file, const std::string& mark) {
  const std::string bytes = ReadFile(file);
  std::vector<std::uint64_t> offsets;
  for (std::size_t at = 0; (at = bytes.find("<<" + mark + ">>", at + 1)) != std::string::npos;) {
    offsets.push_back(at);
  }
  if (offsets.empty()) throw std::runtime_error(file.string() + " lacks the mark " + mark);
  return offsets;
}

std::vector<Sighting> Sightings(const pb::Analysis& analysis) {
  if (!analysis.problem().empty()) throw std::runtime_error(analysis.problem());
  std::vector<Sighting> sightings;
  for (const pb::Analysis::Place& place : analysis.places()) {
    Sighting& seen = sightings.emplace_back();
    seen.function = analysis.functions().at(int(place.function()));
    seen.position = Position(place.file(), place.line());
    if (seen.function.has_unit()) seen.unit = analysis.units().at(int(seen.function.unit()));
    for (const std::uint32_t frame : place.frames()) {
      const pb::SourceFunction& source = analysis.sources().at(int(frame));
      seen.frames.emplace_back(Trim(source.name() + " " + Position(source.file(), source.line())));
    }
  }
  return sightings;
}

std::set<std::string> FunctionNames(const std::vector<Sighting>& sightings) {
  std::set<std::string> names;
  for (const Sighting& seen : sightings) names.insert(seen.function.name());
  return names;
}

bool IsInstalled(const std::string& program) { return fs::exists("/usr/bin/" + program); }

}  // namespace qaas
