// qaas-analyze: from the sampled addresses of one ELF file to functions, lines and loops.
#include <sys/prctl.h>
#include <sys/resource.h>
#include <sys/wait.h>
#include <unistd.h>

#include <csignal>
#include <cstdio>
#include <string_view>

#include "agent/analyze/analyze.h"
#include "agent/analyze/host_cpu.h"

namespace qaas {
namespace {

// LLVM trusts DWARF in places, and a crash there must not cost the names. Empty after one.
std::string AnalyzeInChild(const pb::AnalysisRequest& request) {
  const Descriptor answer = MemoryFile();
  const pid_t parent = getpid();
  const pid_t child = fork();
  if (child == 0) {
    const rlimit no_core{};
    setrlimit(RLIMIT_CORE, &no_core);
    constexpr rlim_t kMostSeconds = 240;
    const rlimit most_time{kMostSeconds, kMostSeconds};
    setrlimit(RLIMIT_CPU, &most_time);
    prctl(PR_SET_PDEATHSIG, SIGKILL);
    if (getppid() != parent) _exit(1);
    [&]() noexcept { WriteAll(answer, Analyze(request).SerializeAsString()); }();
    _exit(0);
  }
  int status = 0;
  if (child < 0 || waitpid(child, &status, 0) != child || status != 0) return {};
  Rewind(answer);
  return ReadAll(answer);
}

// Gives up the loops, and then the source.
std::string AnalyzeWhatCanBe(pb::AnalysisRequest request) {
  pb::Analysis excuse;
  if (request.has_loops()) {
    if (std::string answer = AnalyzeInChild(request); !answer.empty()) return answer;
    request.clear_loops();
    excuse.set_loops_problem("qaas-analyze failed on its code");
  }
  std::string answer = request.with_source() ? AnalyzeInChild(request) : "";
  if (answer.empty()) {
    request.set_with_source(false);
    answer = Analyze(request).SerializeAsString();
  }
  // Messages merge when they are joined.
  return answer + excuse.SerializeAsString();
}

void Answer() {
  pb::AnalysisRequest request;
  if (!request.ParseFromFileDescriptor(STDIN_FILENO)) {
    throw std::runtime_error("the request is damaged");
  }
  std::signal(SIGCHLD, SIG_DFL);
  const std::string answer = AnalyzeWhatCanBe(request);
  WriteAll(Descriptor(STDOUT_FILENO), answer);
}

}  // namespace
}  // namespace qaas

int main(int argc, char** argv) {
  if (argc == 2 && std::string_view(argv[1]) == "--cpu") {
    std::puts(qaas::HostCpuName().c_str());
    return 0;
  }
  if (argc != 1) {
    std::fputs("qaas-analyze is started by qaas\n", stderr);
    return 2;
  }
  try {
    qaas::Answer();
    return 0;
  } catch (const std::exception& error) {
    std::fprintf(stderr, "qaas-analyze: %s\n", error.what());
    return 1;
  }
}
