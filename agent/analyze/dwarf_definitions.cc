#include "agent/analyze/dwarf_definitions.h"

#include <set>

#include "agent/analyze/function_names.h"

namespace qaas {
namespace {

namespace dw = llvm::dwarf;
using llvm::DWARFDie;
using llvm::DWARFUnit;

// Damaged references can form a cycle.
constexpr int kMostSteps = 32;

// The entry, its abstract origins, and last its declaration.
llvm::SmallVector<DWARFDie, 4> Origins(DWARFDie entry) {
  llvm::SmallVector<DWARFDie, 4> origins;
  while (entry && origins.size() < kMostSteps) {
    origins.push_back(entry);
    const auto next = entry.find({dw::DW_AT_abstract_origin, dw::DW_AT_specification});
    entry = next ? entry.getAttributeValueAsReferencedDie(*next) : DWARFDie();
  }
  return origins;
}

// The entry that all instances of a function share. Under GCC's LTO it is in the source file's
// unit.
DWARFDie AbstractOf(DWARFDie entry) {
  for (const DWARFDie& origin : Origins(entry)) {
    entry = origin;
    if (!origin.find(dw::DW_AT_abstract_origin)) break;
  }
  return entry;
}

std::string_view NameOf(DWARFDie entry) {
  return dw::toString(entry.findRecursively(dw::DW_AT_name), "");
}

std::string_view SymbolOf(DWARFDie function) {
  const char* linkage = function.getLinkageName();
  return linkage != nullptr ? linkage : NameOf(function);
}

bool IsOutline(DWARFDie function) {
  const std::string_view name = NameOf(function).empty() ? SymbolOf(function) : NameOf(function);
  return ParentSymbol(name) != name && name.find('<') == std::string_view::npos;
}

// Clang gives it the line of its statement, and the wrapper that calls it that of the directive.
bool IsRegionBody(DWARFDie outline) {
  return NameOf(outline).find("_debug__") != std::string_view::npos;
}

DWARFDie ScopeOf(DWARFDie entry) {
  DWARFDie scope = Origins(entry).back().getParent();
  while (scope && scope.getTag() == dw::DW_TAG_lexical_block) scope = scope.getParent();
  return scope;
}

bool IsFortran(DWARFDie entry) {
  const auto language = AbstractOf(entry).getDwarfUnit()->getUnitDIE().find(dw::DW_AT_language);
  return dw::isFortran(dw::SourceLanguage(dw::toUnsigned(language, 0)));
}

bool IsMainProgram(DWARFDie function) {
  return IsFortran(function) &&
         (function.findRecursively(dw::DW_AT_main_subprogram) || SymbolOf(function) == "_QQmain");
}

std::string FortranName(DWARFDie function) {
  std::string name(NameOf(function));
  // Flang gives the symbol as the name too.
  if (function.getLinkageName() != nullptr && name == SymbolOf(function) && name.ends_with('_')) {
    name.pop_back();
  }
  return name;
}

// Clang leaves out the namespace of such a function, as its symbol does.
bool IsExternC(DWARFDie function) {
  const DWARFDie scope = ScopeOf(function);
  return scope && scope.getTag() == dw::DW_TAG_namespace && function.getLinkageName() == nullptr &&
         function.findRecursively(dw::DW_AT_external) &&
         NameOf(function).find('<') == std::string_view::npos;
}

// The symbol comes first, since Clang misplaces local classes. GCC gives none for local functions.
Strings ScopesOf(DWARFDie function) {
  if (IsMainProgram(function)) return {std::string(kMainProgram)};
  Strings scopes;
  DWARFDie entry = function;
  for (int step = 0; entry && step < kMostSteps; ++step, entry = ScopeOf(entry)) {
    const std::string_view name = NameOf(entry);
    if (entry.isSubroutineDIE()) {
      if (IsMainProgram(entry)) break;
      const std::string_view symbol = SymbolOf(entry);
      const bool by_symbol = name.empty() || IsOutline(entry) || IsExternC(entry);
      const Strings outer = by_symbol ? ScopesOfSymbol(symbol) : EncodedScopes(symbol);
      if (!outer.empty()) {
        scopes.insert(scopes.begin(), outer.begin(), outer.end());
        break;
      }
      scopes.insert(scopes.begin(), IsFortran(entry) ? FortranName(entry) : ScopeOfDwarfName(name));
    } else if (entry.getTag() == dw::DW_TAG_namespace && name.empty()) {
      scopes.insert(scopes.begin(), "(anonymous namespace)");
    } else if (!dw::isUnitType(entry.getTag())) {
      scopes.insert(scopes.begin(), ScopeOfDwarfName(name));
    }
  }
  return scopes;
}

DWARFUnit& SkeletonOf(DWARFDie entry) {
  DWARFUnit* unit = entry.getDwarfUnit();
  return unit->getLinkedUnit() != nullptr ? *unit->getLinkedUnit() : *unit;
}

}  // namespace

const CompileUnit& DwarfDefinitions::UnitOf(DWARFUnit& unit) {
  const auto [known, fresh] = units_.try_emplace(&unit);
  if (fresh) {
    const UnitPaths& paths = index_.Paths(unit);
    known->second = {.file = SourcePath(paths, paths.name),
                     .producer = dw::toString(unit.getUnitDIE().find(dw::DW_AT_producer), "")};
  }
  return known->second;
}

DWARFDie DwarfDefinitions::WithSymbol(DWARFUnit& unit, std::string_view symbol) {
  if (symbol.empty()) return {};
  const auto [known, fresh] = symbols_.try_emplace(&unit);
  if (fresh) {
    for (const DWARFDie& function : index_.Functions(unit)) {
      if (!function.find(dw::DW_AT_declaration))
        known->second.emplace(SymbolOf(function), function);
    }
  }
  const auto found = known->second.find(symbol);
  return found == known->second.end() ? DWARFDie() : found->second;
}

const Definition& DwarfDefinitions::Of(DWARFDie function) {
  const Definition*& known = instances_[function.getDebugInfoEntry()];
  if (known == nullptr) known = &OfAbstract(AbstractOf(function));
  return *known;
}

const Definition& DwarfDefinitions::OfAbstract(DWARFDie function) {
  const auto [known, fresh] = definitions_.try_emplace(function.getDebugInfoEntry());
  Definition& definition = known->second;
  if (!fresh) return definition;
  const bool is_outline = IsOutline(function);
  if (const DWARFDie parent = is_outline ? ParentOf(function) : DWARFDie()) {
    definition = Of(parent);
  } else if (!SymbolOf(function).empty()) {
    definition = {.name = SourceName(ScopesOf(function)),
                  .position = PositionOf(function),
                  .fortran_name = IsFortran(function) ? FortranName(function) : ""};
  }
  definition.is_outline = is_outline;
  definition.symbol = SymbolOf(function);
  definition.unit = &UnitOf(*function.getDwarfUnit());
  return definition;
}

SourceLine DwarfDefinitions::PositionOf(DWARFDie function) {
  llvm::SmallVector<DWARFDie, 4> entries = Origins(function);
  if (const DWARFDie scope = ScopeOf(function); scope && dw::isType(scope.getTag())) {
    // Clang places a template's implicit members at whichever declaration it saw last.
    const bool of_template = NameOf(scope).ends_with('>') && !NameOf(scope).starts_with('<');
    if (of_template && function.findRecursively(dw::DW_AT_artificial)) return {};
    // GCC gives a lambda's position to its class alone.
    entries.push_back(scope);
  }
  // A definition leaves out what is as in its declaration, and file numbers are each unit's own.
  SourceLine position;
  for (const DWARFDie& entry : entries) {
    if (position.line == 0) position.line = dw::toUnsigned(entry.find(dw::DW_AT_decl_line), 0);
    if (const auto file = dw::toUnsigned(entry.find(dw::DW_AT_decl_file));
        file && position.file.empty()) {
      position.file = index_.File(*entry.getDwarfUnit(), *file);
    }
  }
  return position;
}

DWARFDie DwarfDefinitions::ParentOf(DWARFDie outline) {
  if (const DWARFDie scope = ScopeOf(outline); scope.isSubprogramDIE()) return scope;
  const DWARFDie named = WithSymbol(SkeletonOf(outline), ParentSymbol(SymbolOf(outline)));
  return named ? named : ParentByPosition(outline);
}

// The call that starts a region is in the parent, on the line of the directive. That holds when
// the parent is inlined, and when a lambda lies between its head and the region.
DWARFDie DwarfDefinitions::ParentByPosition(DWARFDie outline) {
  const SourceLine own = PositionOf(outline);
  DWARFUnit& home = SkeletonOf(outline);
  std::set<std::uint32_t, std::greater<>> directives;
  for (const DWARFDie& function : index_.Functions(home)) {
    if (!function.find(dw::DW_AT_low_pc) || !IsOutline(function) || IsRegionBody(function))
      continue;
    const SourceLine position = PositionOf(function);
    if (position.line != 0 && position.line <= own.line && position.file == own.file) {
      directives.insert(position.line);
    }
  }
  for (const std::uint32_t line : directives) {
    const DWARFDie starter = StarterOfRegion(home, {own.file, line});
    if (starter && !IsOutline(starter)) return starter;
    // For a nested region, the directive of the outer one is further up.
    if (starter && PositionOf(starter).line < line) continue;
    // LTO may have moved every call to other units.
    for (DWARFUnit* unit : index_.units()) {
      const DWARFDie moved = StarterOfRegion(*unit, {own.file, line});
      if (moved && !IsOutline(moved)) return moved;
    }
    if (!starter) break;
  }
  return {};
}

// The directive's line also has code of the region itself, and perhaps of a lambda, but those
// begin no earlier than that line.
DWARFDie DwarfDefinitions::StarterOfRegion(DWARFUnit& unit, const SourceLine& directive) {
  DWARFDie starter;
  for (const ElfAddress address : index_.AddressesOf(unit, directive)) {
    const std::vector<DWARFDie> frames = index_.FramesAt(unit, address).entries;
    if (frames.empty()) continue;
    const DWARFDie function = frames.back();
    const std::uint32_t line = PositionOf(function).line;
    if (line > directive.line) continue;
    if (!IsOutline(function)) {
      if (line < directive.line) return function;
      starter = function;
    } else if (!starter && (line < directive.line || IsRegionBody(function))) {
      starter = function;
    }
  }
  return starter;
}

}  // namespace qaas
