#include <rapidcheck.h>

#include "agent/analyze/function_names.h"
#include "agent/analyze/machine/address_map.h"
#include "agent/analyze/source_paths.h"
#include "tests/support/testing.h"

namespace qaas {
namespace {

TEST(FunctionNames, ComeFromSymbols) {
  struct Case {
    const char* symbol;
    const char* full;
    const char* source;
  };
  for (const auto& [symbol, full, source] : std::initializer_list<Case>{
           {"f", "f", "f"},
           {"f_", "f_", "f_"},
           {"f.constprop.0.isra.0", "f.constprop.0.isra.0", "f"},
           {"f.llvm.123", "f.llvm.123", "f"},
           {"f.specialized.1", "f.specialized.1", "f"},
           {"f.lto_priv.0", "f.lto_priv.0", "f"},
           {"f.extracted", "f.extracted", "f"},
           {"f.omp_outlined_debug__", "f.omp_outlined_debug__", "f"},
           {".omp_outlined..7", ".omp_outlined..7", "(OpenMP region)"},
           {"runtime.mallocgc", "runtime.mallocgc", "runtime.mallocgc"},
           {"_Z1fi.isra.0", "f(int) [clone .isra.0]", "f"},
           {"_Z1fv._omp_fn.0", "f() [clone ._omp_fn.0]", "f"},
           {"_ZltIiEbT_1A", "bool operator<<int>(int, A)", "operator<"},
           {"_ZNSolsEi", "std::ostream::operator<<(int)", "std::basic_ostream::operator<<"},
           {"_ZN1AB5cxx11D2Ev", "A[abi:cxx11]::~A()", "A::~A"},
           {"_ZZ1fvENKUliE0_clEi", "f()::'lambda0'(int)::operator()(int) const", "f::{lambda}"},
           {"_ZZ1fvENK3$_0clEi", "f()::$_0::operator()(int) const", "f::{lambda}"},
           {"_ZZ1fvENK3$_0clIiEEDaT_", "auto f()::$_0::operator()<int>(auto) const", "f::{lambda}"},
           {"_Z1fIiENSt9enable_ifIXsrSt7is_enumIT_E5valueEvE4typeES2_",
            "std::enable_if<std::is_enum<int>::value, void>::type f<int>(int)", "f"},
           {"_ZThn8_N1A1fEv", "non-virtual thunk to A::f()", "non-virtual thunk to A::f"},
           {"_ZGVdN4v_sin", "_ZGVdN4v_sin", "_ZGVdN4v_sin"},
           {"__mod_MOD_f", "mod::f", "mod::f"},
           {"__mod.sub_MOD_f.part.0", "mod::f.part.0", "mod::f"},
           {"_QMmodSsubPf..omp_par", "mod::f..omp_par", "mod::f"},
           {"_QMmodFhostPf", "mod::host::f", "mod::host::f"},
           {"_QPf", "f", "f"},
           {"_QFPf", "f", "f"},
           {"_QQmain", "(main program)", "(main program)"},
           {"MAIN__._omp_fn.0", "(main program)._omp_fn.0", "(main program)"},
           {"_GLOBAL__sub_I_a.cc", "_GLOBAL__sub_I_a.cc", "(static initialisation)"},
           {"_Quit", "_Quit", "_Quit"},
       }) {
    EXPECT_EQ(FullName(symbol), full);
    EXPECT_EQ(SourceName(ScopesOfSymbol(symbol)), source);
  }
}

TEST(FunctionNames, FromDwarfLoseTemplateArgumentsButNotOperators) {
  for (const std::string name : {"at", "operators", "operator<", "operator<<", "operator>",
                                 "operator>>", "operator->", "operator<=>", "operator()"}) {
    for (const char* arguments : {"", " <int>", "<int>", "<>", "<(anonymous namespace)::A<int> >",
                                  "<<lambda(int)> >", "<-1>"}) {
      // GCC sets these apart with a space, and only it names lambdas so.
      if (name.ends_with('<') && std::string_view(arguments).starts_with("<<")) continue;
      EXPECT_EQ(ScopeOfDwarfName(name + arguments), name) << arguments;
    }
  }
  EXPECT_EQ(ScopeOfDwarfName("operator new []"), "operator new[]");
  EXPECT_EQ(ScopeOfDwarfName("<lambda(int)>"), "");
}

TEST(SourcePaths, FollowTheKindOfBuild) {
  const UnitPaths out_of_tree{"../src/a.c", "./build"};
  EXPECT_EQ(SourcePath(out_of_tree, "../src/a.c"), "src/a.c");
  EXPECT_EQ(SourcePath(out_of_tree, "./include/a.h"), "include/a.h");
  EXPECT_EQ(SourcePath(out_of_tree, "made.h"), "build/made.h");
  EXPECT_EQ(SourcePath(out_of_tree, "/usr/lib/../include/a.h"), "/usr/include/a.h");
  const UnitPaths in_place{"a.c", "./src"};
  EXPECT_EQ(SourcePath(in_place, "./a.h"), "src/a.h");
  EXPECT_EQ(SourcePath(in_place, "./src/a.h"), "src/a.h");
  EXPECT_EQ(SourcePath({"./a.c", "/home/me"}, "./a.c"), "/home/me/a.c");
}

TEST(AddressMap, FindsTheInnermostAsASearchOfAllWould) {
  EXPECT_TRUE(rc::check([](const std::vector<std::pair<std::uint8_t, std::uint8_t>>& bounds) {
    std::vector<AddressMap<std::size_t>::Item> items;
    items.reserve(bounds.size());
    for (const auto& [start, end] : bounds) {
      items.push_back({{ElfAddress{start}, ElfAddress{end}}, items.size()});
    }
    const AddressMap<std::size_t> map(items);
    for (ElfAddress at{}; at <= ElfAddress{256}; at = at + 1) {
      const AddressMap<std::size_t>::Item* best = nullptr;
      for (const auto& item : items) {
        if (item.range.Holds(at) && (!best || item.range.start > best->range.start)) best = &item;
      }
      const auto* found = map.Find(at);
      RC_ASSERT((found ? found->value : items.size()) == (best ? best->value : items.size()));
    }
  }));
}

}  // namespace
}  // namespace qaas
