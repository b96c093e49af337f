# lz4's high-compression mode, built with CMake. With its sources in /path/to/lz4:
#   qaas run lz4.yaml --set source=/path/to/lz4
name: lz4
source: lz4

build:
  # lz4 sets no build type of its own, and without one CMake does not optimise.
  command: >
    cmake -S build/cmake -B out -DCMAKE_BUILD_TYPE=Release
    -DBUILD_SHARED_LIBS=OFF -DLZ4_BUILD_LEGACY_LZ4C=OFF &&
    cmake --build out --parallel {jobs}
  executable: out/lz4

run:
  inputs: [workloads/server-log.awk]
  prepare: awk -v lines=200000 -f server-log.awk > server.log
  command: "{executable} -q -12 server.log server.log.lz4"

check:
  - same: server.log.lz4
  - command: "{executable} -dc server.log.lz4 | cmp - server.log"

compilers: [gcc, clang]
variants: standard
