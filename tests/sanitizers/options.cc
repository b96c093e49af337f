// Compiled into every program, since tasks start with a clean environment and their stderr is not
// always read. scripts/sanitize fails on any file in the folder of reports.
#include <cerrno>
#include <string_view>

#define COMMON "log_path=" QAAS_SANITIZER_REPORTS "/report:log_exe_name=1:"

// NOLINTBEGIN(bugprone-reserved-identifier, readability-identifier-naming)
extern "C" const char* __asan_default_options() { return COMMON; }
extern "C" const char* __ubsan_default_options() { return COMMON "print_stacktrace=1"; }
extern "C" const char* __tsan_default_options() { return COMMON; }
// All that it does is to start and end an MPI library, and those leak.
extern "C" int __lsan_is_turned_off() {
  return std::string_view(program_invocation_short_name) == "qaas-empty-rank" ? 1 : 0;
}
// NOLINTEND(bugprone-reserved-identifier, readability-identifier-naming)
