#include "agent/analyze/libc_variants.h"

#include <dlfcn.h>
#include <link.h>

#include <array>
#include <span>

#include "agent/analyze/symbol_table.h"

namespace qaas {
namespace {

// glibc's `struct libc_ifunc_impl`, unchanged since 2.17.
struct Implementation {
  const char* name;
  void* code;
  bool usable;
};
using ListImplementations = std::size_t (*)(const char*, Implementation*, std::size_t);

bool HasBuildId(const fs::path& file, std::string_view id) {
  try {
    return !id.empty() && ElfImage(file).BuildId() == id;
  } catch (const UnusableElf&) {
    return false;
  }
}

// libm's `exp`, `log` and `pow` are wrappers, whose variants only a retired name leads to.
std::pair<std::string, void*> ChosenVariant(void* library, const std::string& name) {
  constexpr std::string_view kRetired = "_finite";
  if (name.starts_with("__") && name.ends_with(kRetired)) {
    return {name.substr(2, name.size() - 2 - kRetired.size()),
            dlvsym(library, name.c_str(), "GLIBC_2.15")};
  }
  return {name, dlsym(library, name.c_str())};
}

std::map<ElfAddress, std::string> Variants(const ElfImage& image, void* library,
                                           std::uintptr_t load_bias) {
  std::map<ElfAddress, std::string> names;
  const auto address_of = [&](void* code) {
    return ElfAddress{reinterpret_cast<std::uintptr_t>(code) - load_bias};
  };
  std::vector<ElfSymbol> indirect = image.CodeSymbols();
  std::erase_if(indirect, [](const ElfSymbol& symbol) { return symbol.type != STT_GNU_IFUNC; });
  std::ranges::sort(indirect, IsBetterKnown);

  // The chosen variant alone would not do: some jump into another for large sizes, and the
  // program may have run under other GLIBC_TUNABLES.
  if (const auto list =
          reinterpret_cast<ListImplementations>(dlsym(library, "__libc_ifunc_impl_list"))) {
    for (const ElfSymbol& symbol : indirect) {
      std::array<Implementation, 64> all{};
      const std::size_t count = list(std::string(symbol.name).c_str(), all.data(), all.size());
      for (const Implementation& one : std::span(all).first(std::min(count, all.size()))) {
        names.emplace(address_of(one.code), one.name);
      }
    }
  }
  for (const ElfSymbol& symbol : indirect) {
    const auto [name, code] = ChosenVariant(library, std::string(symbol.name));
    if (code != nullptr) names.emplace(address_of(code), name);
  }
  return names;
}

}  // namespace

std::map<ElfAddress, std::string> LibcVariants(const ElfImage& image) {
  for (const char* name : {"libc.so.6", "libm.so.6"}) {
    const std::unique_ptr<void, int (*)(void*)> library(dlopen(name, RTLD_LAZY), dlclose);
    link_map* loaded = nullptr;
    if (library && dlinfo(library.get(), RTLD_DI_LINKMAP, static_cast<void*>(&loaded)) == 0 &&
        HasBuildId(loaded->l_name, image.BuildId())) {
      return Variants(image, library.get(), loaded->l_addr);
    }
  }
  return {};
}

}  // namespace qaas
