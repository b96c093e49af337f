// Compiled into every program, since tasks start with a clean environment and their stderr is not
// always read. scripts/sanitize fails on any file in the folder of reports.
#define COMMON "log_path=" QAAS_SANITIZER_REPORTS "/report:log_exe_name=1:"

// NOLINTBEGIN(bugprone-reserved-identifier, readability-identifier-naming)
extern "C" const char* __asan_default_options() { return COMMON; }
extern "C" const char* __ubsan_default_options() { return COMMON "print_stacktrace=1"; }
extern "C" const char* __tsan_default_options() {
  return COMMON "ignore_noninstrumented_modules=1";
}
// NOLINTEND(bugprone-reserved-identifier, readability-identifier-naming)
