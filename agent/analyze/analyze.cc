#include "agent/analyze/analyze.h"

#include <map>
#include <tuple>
#include <unordered_map>

#include "agent/analyze/debug_file.h"
#include "agent/analyze/debug_info.h"
#include "agent/analyze/function_names.h"
#include "agent/analyze/module_loops.h"
#include "agent/analyze/shown_text.h"
#include "agent/analyze/symbol_table.h"

namespace qaas {
namespace {

// Whether the symbol names the function better than DWARF does.
bool SymbolIsBetter(std::string_view symbol, const Definition& definition) {
  if (definition.name.empty()) return true;
  if (symbol.empty() || !definition.fortran_name.empty()) return false;
  // With -g1 or -gline-tables-only, DWARF has no scopes.
  if (const Strings scopes = EncodedScopes(symbol); !scopes.empty()) {
    return definition.name == scopes.back();
  }
  // A C library defines `__libc_malloc`, of which `malloc` is an alias.
  return definition.name.starts_with('_') && std::isalpha(static_cast<unsigned char>(symbol[0]));
}

// Lists each function, source and unit once.
class AnalysisBuilder {
 public:
  explicit AnalysisBuilder(int places) {
    for (int i = 0; i < places; ++i) analysis_.add_places();
  }

  void SetPlace(int number, MachineFunction function, const SourceView& view) {
    const Definition* own = view.frames.empty() ? nullptr : view.frames.back();
    if (function.symbol.empty() && own != nullptr) function = {own->symbol, view.start};
    const auto [known, fresh] = functions_.try_emplace({function, own});
    if (fresh) known->second = {AddFunction(function, own, view.unit), OwnSource(function, own)};
    const auto& [index, own_source] = known->second;

    pb::Analysis::Place& place = *analysis_.mutable_places(number);
    place.set_function(index);
    place.set_file(ShownPath(view.position.file));
    place.set_line(view.position.line);
    if (!own_source) return;
    const auto add_frame = [&](std::uint32_t source) {
      // As when a function's `.part` is inlined back into it.
      if (place.frames().empty() || *place.frames().rbegin() != source) place.add_frames(source);
    };
    for (std::size_t i = 0; i + 1 < view.frames.size(); ++i) add_frame(Source(*view.frames[i]));
    add_frame(*own_source);
  }

  pb::Analysis Finish() && { return std::move(analysis_); }

 private:
  struct Indexes {
    std::uint32_t function = 0;
    std::optional<std::uint32_t> source;
  };

  std::uint32_t AddFunction(const MachineFunction& function, const Definition* own,
                            const CompileUnit* unit) {
    const auto [known, fresh] = listed_.try_emplace(function, analysis_.functions_size());
    if (!fresh) return known->second;
    std::string name = FullName(function.symbol, own != nullptr ? own->fortran_name : "");
    if (function.is_stub) name = name.empty() ? "[plt]" : name + "@plt";
    pb::Analysis::Function& added = *analysis_.add_functions();
    added.set_name(ShownName(name));
    added.set_symbol(ShownName(function.symbol));
    if (function.start) added.set_address(std::uint64_t(*function.start));
    if (function.start && unit != nullptr) added.set_unit(Unit(*unit));
    return known->second;
  }

  std::optional<std::uint32_t> OwnSource(const MachineFunction& function, const Definition* own) {
    if (own != nullptr && !own->name.empty() && !SymbolIsBetter(function.symbol, *own)) {
      return Source(*own);
    }
    if (function.symbol.empty()) {
      return function.is_stub ? std::optional(Source("[plt]", {})) : std::nullopt;
    }
    return Source(SourceName(ScopesOfSymbol(function.symbol)) + (function.is_stub ? "@plt" : ""),
                  own != nullptr ? own->position : SourceLine());
  }

  std::uint32_t Source(const Definition& definition) {
    const auto [known, fresh] = definitions_.try_emplace(&definition);
    if (fresh) known->second = Source(definition.name, definition.position);
    return known->second;
  }

  std::uint32_t Source(std::string_view name, const SourceLine& position) {
    const auto [known, fresh] = sources_.try_emplace(
        {ShownName(name), ShownPath(position.file), position.line}, analysis_.sources_size());
    if (fresh) {
      pb::SourceFunction& source = *analysis_.add_sources();
      source.set_name(std::get<0>(known->first));
      source.set_file(std::get<1>(known->first));
      source.set_line(position.line);
    }
    return known->second;
  }

  std::uint32_t Unit(const CompileUnit& unit) {
    const auto [known, fresh] =
        units_.try_emplace({unit.file, unit.producer}, analysis_.units_size());
    if (fresh) {
      pb::Analysis::Unit& added = *analysis_.add_units();
      added.set_file(ShownPath(unit.file));
      added.set_producer(ShownPath(unit.producer));
    }
    return known->second;
  }

  pb::Analysis analysis_;
  std::map<std::pair<MachineFunction, const Definition*>, Indexes> functions_;
  std::map<MachineFunction, std::uint32_t> listed_;
  std::unordered_map<const Definition*, std::uint32_t> definitions_;
  std::map<std::tuple<std::string, std::string, std::uint32_t>, std::uint32_t> sources_;
  std::map<std::pair<std::string_view, std::string_view>, std::uint32_t> units_;
};

bool HasDwarf(const ElfImage& image) {
  return image.Section(".debug_info") != nullptr || image.Section(".zdebug_info") != nullptr;
}

pb::Analysis AnalyzeImage(const ElfImage& image, const pb::AnalysisRequest& request,
                          const fs::path& debug_folder) {
  std::optional<ElfImage> debug_file;
  if (!HasDwarf(image) || image.Section(".symtab") == nullptr) {
    debug_file = FindDebugFile(image, debug_folder);
  }
  SymbolTable symbols(image, debug_file ? &*debug_file : nullptr);
  const ElfImage& described = debug_file && !HasDwarf(image) ? *debug_file : image;
  std::optional<DebugInfo> debug_info;
  if (request.with_source() && HasDwarf(described)) debug_info.emplace(described);

  // In the file's order, neighbours find in the CPU's cache what they share.
  std::vector<std::pair<ElfOffset, int>> offsets;
  for (const std::uint64_t offset : request.file_offsets()) {
    offsets.emplace_back(ElfOffset{offset}, offsets.size());
  }
  std::ranges::sort(offsets);

  AnalysisBuilder builder(request.file_offsets_size());
  for (const auto& [offset, number] : offsets) {
    const std::optional<ElfAddress> address = image.AddressOf(offset);
    const MachineFunction function = address ? symbols.At(*address) : MachineFunction();
    const bool has_source = address && debug_info && !function.is_stub;
    builder.SetPlace(number, function,
                     has_source ? debug_info->At(*address, function.symbol) : SourceView());
  }
  pb::Analysis analysis = std::move(builder).Finish();
  analysis.set_dynamic_program(image.has_interpreter());
  if (request.has_loops()) {
    AddLoops(request, image, symbols, debug_info ? &*debug_info : nullptr, analysis);
  }
  return analysis;
}

}  // namespace

pb::Analysis Analyze(const pb::AnalysisRequest& request, const fs::path& debug_folder) {
  try {
    return AnalyzeImage(ElfImage(request.path()), request, debug_folder);
  } catch (const UnusableElf& error) {
    pb::Analysis analysis;
    analysis.set_problem(ShownName(error.what()));
    return analysis;
  }
}

}  // namespace qaas
