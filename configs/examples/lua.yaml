# The Lua 5.4 interpreter, built by its own Makefile. With its sources in /path/to/lua:
#   qaas run lua.yaml --set source=/path/to/lua
name: lua
source: lua

build:
  command: make -j{jobs} linux
  executable: src/lua

run:
  command: "{executable} mixed.lua"
  inputs: [workloads/mixed.lua]

check:
  - same: stdout
  - {value: '^primes\s+(\d+)', equals: 148933}

compilers: [gcc, clang]
variants: standard
