#include "agent/analyze/loop_source.h"

#include <algorithm>

namespace qaas {
namespace {

using Views = std::map<InstructionId, const SourceView*>;

// The project's own files have relative paths.
bool IsLibraryHeader(const std::string& file) {
  return file.starts_with('/') && file.find("/include/") != std::string::npos;
}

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
  const std::size_t depth = OwnerDepth(*test, views);
  LoopSource source{FrameAt(*test, depth), test->unit, LineAt(*test, depth)};
  source.first_line = source.last_line = source.test.line;
  for (const auto& [id, view] : views) {
    if (!SharesFrames(*view, *test, depth)) continue;
    const SourceLine& position = LineAt(*view, depth);
    if (position.file != source.test.file || position.line == 0) continue;
    source.origins[id] = {position.line,
                          view->frames.size() > depth + 1 ? view->frames[0] : nullptr};
    // Copies of parameters carry the function's first line.
    if (position.line <= source.function->position.line &&
        position.file == source.function->position.file) {
      continue;
    }
    source.first_line = std::min(source.first_line, position.line);
    source.last_line = std::max(source.last_line, position.line);
  }
  return source;
}

}  // namespace qaas
