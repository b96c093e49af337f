#include "agent/analyze/function_names.h"

#include <algorithm>
#include <array>
#include <cctype>

#include "agent/analyze/itanium_names.h"

namespace qaas {
namespace {

constexpr auto kNone = std::string_view::npos;

// A dot alone proves nothing: Go has `main.run`.
bool IsCloneSuffix(std::string_view suffix) {
  static constexpr std::array kWords = {
      "__uniq",   "_loopfn",   "_omp_cpyfn", "_omp_fn",   "argelim",    "argprom", "clone",
      "cold",     "constprop", "default",    "extracted", "isra",       "llvm",    "localalias",
      "lto_priv", "part",      "resolver",   "simdclone", "specialized"};
  static constexpr std::array kBeginnings = {"omp_", ".omp_", "arch_", "avx", "sse", "ssse"};
  const std::string_view word = suffix.substr(0, suffix.find('.'));
  return Contains(kWords, word) ||
         (!word.empty() && word.find_first_not_of("0123456789") == kNone) ||
         std::ranges::any_of(kBeginnings, [&](auto start) { return suffix.starts_with(start); });
}

// `__mod_MOD_f`, or from a submodule `__mod.sub_MOD_f`.
Strings GfortranScopes(std::string_view symbol) {
  constexpr std::string_view kMark = "_MOD_";
  const std::size_t mark = symbol.find(kMark);
  if (!symbol.starts_with("__") || mark == kNone || mark <= 2) return {};
  return {std::string(symbol.substr(2, std::min(mark, symbol.find('.')) - 2)),
          std::string(symbol.substr(mark + kMark.size()))};
}

// `_QMmodSsubFhostPf`: a capital tells the kind of each name, and the names are in lower case.
Strings FlangScopes(std::string_view symbol) {
  if (!symbol.starts_with("_Q")) return {};
  symbol.remove_prefix(2);
  Strings scopes;
  char kind = 0;
  while (!symbol.empty()) {
    kind = symbol.front();
    if (std::string_view("MSFP").find(kind) == kNone) return {};
    const auto end = std::find_if(symbol.begin() + 1, symbol.end(),
                                  [](unsigned char c) { return std::isupper(c); });
    if (kind != 'S' && end != symbol.begin() + 1) scopes.emplace_back(symbol.begin() + 1, end);
    symbol = {end, symbol.end()};
  }
  return kind == 'P' ? scopes : Strings();
}

Strings FortranScopes(std::string_view symbol) {
  if (symbol == "MAIN__" || symbol == "_QQmain") return {std::string(kMainProgram)};
  return symbol.starts_with("_Q") ? FlangScopes(symbol) : GfortranScopes(symbol);
}

bool InitialisesStatics(std::string_view name) {
  return name.starts_with("_GLOBAL__sub_I_") || name.starts_with("_sub_I_") ||
         name.starts_with("__cxx_global_var_init") ||
         name.starts_with("__static_initialization_and_destruction");
}

// "operator<" of "operator< <int>". Empty for a name that is no such operator.
std::string_view SymbolicOperator(std::string_view name) {
  constexpr std::string_view kWord = "operator";
  constexpr std::string_view kSigns = "+-*/%^&|~!=<>,([";
  if (!name.starts_with(kWord) || name.find_first_of(kSigns) != kWord.size()) return {};
  const std::size_t after = name.find_first_not_of('<', kWord.size());
  // Clang puts no space between `operator<` and its template arguments.
  if (after > kWord.size() && after != kNone && name[after] != ' ' && name[after] != '=') {
    return name.substr(0, after - 1);
  }
  return Trim(name.substr(0, name.find('<', after)));
}

// Compilers spell the type of a conversion differently: `long int`, `long`, or a typedef's name.
bool IsConversion(std::string_view name) {
  static constexpr std::array kOthers = {"operator new",      "operator new[]",
                                         "operator delete",   "operator delete[]",
                                         "operator co_await", "operator bool"};
  return name.starts_with("operator ") && !Contains(kOthers, name);
}

}  // namespace

std::string_view ParentSymbol(std::string_view symbol) {
  if (symbol.starts_with(".omp") || symbol.starts_with("__omp_outlined")) return {};
  for (std::size_t dot = 0; (dot = symbol.find('.', dot + 1)) != kNone;) {
    if (IsCloneSuffix(symbol.substr(dot + 1))) return symbol.substr(0, dot);
  }
  return symbol;
}

std::string FullName(std::string_view symbol, std::string_view fortran_name) {
  if (std::string name = DemangleItanium(symbol); !name.empty()) return name;
  const std::string_view parent = ParentSymbol(symbol);
  const std::string suffix(symbol.substr(parent.size()));
  if (!fortran_name.empty() && (parent == "MAIN__" || parent == std::string(fortran_name) + "_")) {
    return std::string(fortran_name) + suffix;
  }
  const Strings scopes = FortranScopes(parent);
  return scopes.empty() ? std::string(symbol) : Join(scopes, "::") + suffix;
}

Strings EncodedScopes(std::string_view symbol) {
  return symbol.starts_with("_Z") ? ItaniumScopes(symbol) : FortranScopes(ParentSymbol(symbol));
}

Strings ScopesOfSymbol(std::string_view symbol) {
  if (Strings scopes = EncodedScopes(symbol); !scopes.empty()) return scopes;
  const std::string_view parent = ParentSymbol(symbol);
  // Clang's outlines are numbered as they come, so the number means nothing in another build.
  if (parent.empty()) return {"(OpenMP region)"};
  return {std::string(parent)};
}

std::string ScopeOfDwarfName(std::string_view name) {
  if (const std::string_view symbolic = SymbolicOperator(name); !symbolic.empty()) {
    return std::string(symbolic);
  }
  if (name.starts_with("._")) return {};
  std::string scope(Trim(name.substr(0, name.find('<'))));
  if (scope.ends_with(" []")) scope.erase(scope.size() - 3, 1);
  return scope;
}

std::string SourceName(Strings scopes) {
  static constexpr std::array kLambdaBodies = {"operator()", "_FUN", "__invoke"};
  if (scopes.size() == 1 && InitialisesStatics(scopes.front())) return "(static initialisation)";
  Strings parts;
  for (std::size_t i = 0; i < scopes.size(); ++i) {
    if (scopes[i].empty() && i + 1 < scopes.size() && Contains(kLambdaBodies, scopes[i + 1])) {
      parts.emplace_back("{lambda}");
      ++i;
    } else if (scopes[i].empty() || scopes[i] == "~") {
      parts.push_back(scopes[i] + "{unnamed}");
    } else {
      parts.push_back(IsConversion(scopes[i]) ? "operator {conversion}" : std::move(scopes[i]));
    }
  }
  return Join(parts, "::");
}

}  // namespace qaas
