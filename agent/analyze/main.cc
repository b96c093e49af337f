#include <cstdio>
#include <string_view>

#include "agent/analyze/host_cpu.h"

int main(int argc, char** argv) {
  if (argc != 2 || std::string_view(argv[1]) != "--cpu") return 2;
  std::puts(qaas::HostCpuName().c_str());
}
