#include "agent/profile/time_split.h"

#include <algorithm>
#include <map>

#include "agent/profile/thread_tables.h"
#include "agent/profile/waiting.h"
#include "common/library_header.h"

namespace qaas {
namespace {

using Part = pb::TimeSplit::Part;

Part PartAt(const CodeSite& site, const CodeRow& row) {
  Part part;
  part.set_name(row.name);
  if (row.module != nullptr) part.set_module(row.module->name);
  if (row.function == nullptr || site.place->frames().empty()) return part;
  const pb::Analysis& analysis = row.module->analysis;
  const pb::SourceFunction& outermost = analysis.sources(int(*site.place->frames().rbegin()));
  part.set_name(outermost.name());
  part.set_file(outermost.file());
  part.set_function_line(outermost.line());
  if (!site.place->has_loop()) return part;

  const pb::Loop& loop = analysis.loops(int(site.place->loop()));
  if (loop.file() == outermost.file()) part.set_loop_line(loop.line());
  if (loop.source_function() == outermost.name() || IsLibraryHeader(loop.file())) return part;
  const auto written_in = std::ranges::find_if(analysis.sources(), [&](const auto& source) {
    return source.name() == loop.source_function() && source.file() == loop.file();
  });
  if (written_in == analysis.sources().end() || loop.file().empty()) return part;
  part.set_inlined_into(outermost.name());
  part.set_name(written_in->name());
  part.set_file(written_in->file());
  part.set_function_line(written_in->line());
  part.set_loop_line(loop.line());
  return part;
}

}  // namespace

pb::TimeSplit TimeSplitOf(const Samples& samples, const CodeMap& code, const SiteSeconds& seconds) {
  pb::TimeSplit split;
  std::vector<CodePiece> pieces;
  std::vector<std::uint32_t> piece_of_site(code.sites().size(), kNoPiece);
  // By machine code, since an inlined loop may be serial in one copy and parallel in another.
  std::map<std::pair<std::uint32_t, std::optional<std::uint32_t>>, std::uint32_t> known;
  const auto piece_at = [&](const CodeSite& site) {
    const bool in_loop = site.place != nullptr && site.place->has_loop();
    const auto [entry, is_new] = known.try_emplace(
        {site.row, in_loop ? std::optional(site.place->loop()) : std::nullopt}, pieces.size());
    if (is_new) {
      pieces.push_back({.function = site.row, .own = code.rows()[site.row].own});
      *split.add_parts() = PartAt(site, code.rows()[site.row]);
    }
    return entry->second;
  };
  const double samples_a_second = double(samples.count) / seconds.total_cpu;
  for (std::size_t index = 0; index < code.sites().size(); ++index) {
    if (!code.sites()[index].runtime.empty()) continue;
    const std::uint32_t piece = piece_of_site[index] = piece_at(code.sites()[index]);
    pieces[piece].wall += seconds.wall[index];
    Part& part = *split.mutable_parts(int(piece));
    part.set_samples(part.samples() + seconds.cpu[index] * samples_a_second);
  }
  const std::uint32_t unsampled = piece_at({.row = CodeMap::kUnsampled});
  pieces[unsampled].working = seconds.unseen_cpu / std::max(1U, samples.cpu_count);

  const double busy = InSeconds(samples.length) - seconds.idle;
  FindWaiting(samples, piece_of_site, busy, pieces);
  const double stretch = HeldUpStretch(samples, seconds);
  double rest = busy;
  if (!OutnumberCpus(samples, code)) {
    // Nor is it the runtime's doing where other work took only some of the CPUs.
    rest -= std::max(
        0.0, InSeconds(samples.held_up) / std::max(1U, samples.cpu_count) - seconds.held_up);
  }
  for (std::size_t index = 0; index < pieces.size(); ++index) {
    const CodePiece& piece = pieces[index];
    Part& part = *split.mutable_parts(int(index));
    part.set_working_seconds(stretch * piece.working);
    part.set_serial_seconds(stretch * piece.serial);
    part.set_imbalance_seconds(stretch * piece.imbalance);
    rest -= piece.working + piece.serial + piece.imbalance;
  }
  split.set_runtime_seconds(stretch * std::max(0.0, rest));
  split.set_idle_seconds(seconds.idle - seconds.held_up);
  return split;
}

}  // namespace qaas
