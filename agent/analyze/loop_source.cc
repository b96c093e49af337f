#include "agent/analyze/loop_source.h"

#include <algorithm>
#include <limits>

#include "common/library_header.h"

namespace qaas {
namespace {

using Views = std::map<InstructionId, const SourceView*>;

// Frames are counted from the outermost here.
const Definition* FrameAt(const SourceView& view, std::size_t depth) {
  return view.frames.rbegin()[std::ptrdiff_t(depth)];
}

const SourceLine& LineAt(const SourceView& view, std::size_t depth) {
  return depth + 1 == view.frames.size() ? view.position
                                         : view.calls.rbegin()[std::ptrdiff_t(depth)];
}

bool SharesFrames(const SourceView& view, const SourceView& with, std::size_t depth) {
  return view.frames.size() > depth &&
         std::equal(with.frames.rbegin(), with.frames.rbegin() + std::ptrdiff_t(depth) + 1,
                    view.frames.rbegin());
}

// The deepest of the test's frames that holds nearly the whole loop. The test itself may be an
// inlined iterator's, and a stray instruction may be the caller's. A loop in a library's header
// counts for the line that calls it.
std::size_t OwnerDepth(const SourceView& test, const Views& views) {
  const std::ptrdiff_t strays = std::max<std::ptrdiff_t>(1, std::ssize(views) / 7);
  std::size_t depth = 0;
  for (std::size_t deeper = 1; deeper < test.frames.size(); ++deeper) {
    const auto outside = [&](const auto& entry) {
      return !SharesFrames(*entry.second, test, deeper);
    };
    if (std::ranges::count_if(views, outside) > strays) break;
    if (!IsLibraryHeader(FrameAt(test, deeper)->position.file)) depth = deeper;
  }
  return depth;
}

struct Owner {
  const SourceView* view = nullptr;
  std::size_t depth = 0;
};

// A template such as `forall` has one loop for every kernel, so each counts for its lambda: one
// from elsewhere, that has most of the loop's accesses and arithmetic.
std::optional<Owner> LambdaRunBy(const LoopBody& body, const SourceView& test, std::size_t depth,
                                 const Views& views) {
  std::map<const Definition*, std::pair<std::size_t, Owner>> lambdas;
  std::size_t all = 0;
  for (const auto& [id, view] : views) {
    const Instruction& instruction = body.instruction(id);
    if (!instruction.access && instruction.operands == Operands::kGeneral) continue;
    ++all;
    for (std::size_t deeper = depth + 1; deeper < view->frames.size(); ++deeper) {
      const Definition* frame = FrameAt(*view, deeper);
      if (!frame->name.ends_with("{lambda}")) continue;
      if (!frame->name.starts_with(FrameAt(test, depth)->name + "::") &&
          !IsLibraryHeader(frame->position.file)) {
        lambdas[frame] = {lambdas[frame].first + 1, {view, deeper}};
      }
      break;
    }
  }
  for (const auto& [lambda, held] : lambdas) {
    if (2 * held.first > all && lambda->position.line > 0) return held.second;
  }
  return std::nullopt;
}

// GCC gives the counter of an OpenMP loop no line, so it has that of the loop before it in memory.
bool BorrowsLine(const LoopBody& body, const SourceView& test, const Views& views) {
  return test.frames.back()->is_outline && !body.nest.loops[body.loop].parent &&
         std::ranges::any_of(views, [&](const auto& entry) {
           const auto& [id, view] = entry;
           return body.nest.loop_of[body.graph.block_of[id]] != body.loop &&
                  body.instruction(id).flow == Flow::kBranch && view->position == test.position;
         });
}

// The first line of the next function in the owner's file, as far as the loop's frames show one.
// Compilers put some of a caller's instructions within the code that they inlined.
std::uint32_t EndOf(const Definition& owner, const Views& views) {
  std::uint32_t end = std::numeric_limits<std::uint32_t>::max();
  for (const auto& [id, view] : views) {
    for (const Definition* frame : view->frames) {
      if (frame->position.file == owner.position.file &&
          frame->position.line > owner.position.line && !frame->name.starts_with(owner.name)) {
        end = std::min(end, frame->position.line);
      }
    }
  }
  return end;
}

const SourceView* FirstKnown(const LoopBody& body, std::vector<InstructionId> candidates,
                             const Views& views) {
  for (const BlockId before : body.graph.blocks[body.entry].predecessors) {
    if (body.nest.Holds(body.loop, before)) candidates.push_back(body.graph.blocks[before].last);
  }
  candidates.insert(candidates.end(), body.own.begin(), body.own.end());
  for (const InstructionId id : candidates) {
    if (views.contains(id)) return views.at(id);
  }
  return nullptr;
}

}  // namespace

LoopSource SourceOfLoop(const LoopBody& body, const std::vector<InstructionId>& tests,
                        const std::map<InstructionId, SourceView>& all_views) {
  Views views;
  for (const BlockId block : body.nest.BlocksOf(body.loop)) {
    for (const InstructionId id : body.graph.blocks[block].instructions()) {
      const SourceView& view = all_views.at(id);
      if (!view.frames.empty() && view.position.line > 0) views[id] = &view;
    }
  }
  const SourceView* test = FirstKnown(body, tests, views);
  if (test == nullptr) return {};
  std::size_t depth = BorrowsLine(body, *test, views) ? 0 : OwnerDepth(*test, views);
  const std::optional<Owner> lambda = LambdaRunBy(body, *test, depth, views);
  if (lambda) {
    test = lambda->view;
    depth = lambda->depth;
  }
  const Definition& owner = *FrameAt(*test, depth);
  LoopSource source{&owner, test->unit, lambda ? owner.position : LineAt(*test, depth)};
  const bool in_own_file = source.test.file == owner.position.file;
  const std::uint32_t end = EndOf(owner, views);
  std::uint32_t first_access = source.first_line = source.last_line = source.test.line;
  for (const auto& [id, view] : views) {
    if (!SharesFrames(*view, *test, depth)) continue;
    const auto& [file, line] = LineAt(*view, depth);
    if (file != source.test.file || line == 0) continue;
    source.origins[id] = {line, view->frames.size() > depth + 1 ? view->frames[0] : nullptr};
    // Copies of parameters carry the function's first line.
    if (in_own_file && (line <= owner.position.line || line >= end)) continue;
    source.first_line = std::min(source.first_line, line);
    source.last_line = std::max(source.last_line, line);
    if (body.instruction(id).access) first_access = std::min(first_access, line);
  }
  // Its test has the line of its last statement, or of `end do`.
  if (!owner.fortran_name.empty() && 2 * source.test.line > source.first_line + source.last_line) {
    source.test.line = first_access;
  }
  return source;
}

}  // namespace qaas
