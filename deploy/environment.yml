# All that building qaas needs, for a machine where you are not root. See docs/install.md.
name: qaas
channels:
  - conda-forge
  - nodefaults
dependencies:
  - binutils
  - c-compiler
  - cxx-compiler
  - cmake >=3.25
  - make
  - ninja
  - nodejs >=18.18
  - pkg-config

  - cereal
  - cli11
  - elfutils
  - fmt
  - jemalloc
  - libarchive
  - libboost-devel >=1.81
  - libgrpc
  - libhwloc
  - libprotobuf
  - libxml2-devel # hwloc's pkg-config file asks for it
  - llvmdev 19.1.*
  - openssl
  - papi # brings libpfm4
  - pcre2
  - spdlog >=1.12 # older builds bring an fmt of their own
  - sqlitecpp
  - yaml-cpp
  - zlib
  - zstd
