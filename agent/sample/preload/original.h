#pragma once

#include <dlfcn.h>

namespace qaas {

// The function that ours of the same name stands in for.
template <auto& Function>
auto Original(const char* name) {
  static constinit decltype(&Function) original = nullptr;
  if (original == nullptr) original = reinterpret_cast<decltype(original)>(dlsym(RTLD_NEXT, name));
  return original;
}

}  // namespace qaas
