# A compiler belongs to the first family whose `version` pattern matches its --version, so the
# families that are built on Clang come before it. docs/compilers.md describes the keys.
families:
  - name: aocc
    version: 'AOCC_(\d+(?:\.\d+)+)'
    commands: {c: [clang], cxx: [clang++], fortran: [flang]}
    archivers: {ar: llvm-ar, ranlib: llvm-ranlib, nm: llvm-nm}
    openmp: -fopenmp
    fortran_path_map: ""
    runtime: ["libomp*", "libflang*", "libpgmath*", "libamdlibm*", "libalm*", "libstdc++*",
              "libgcc_s*", "libquadmath*"]
    options:
      O2: -O2
      O3: -O3
      native: -march=native
      fast: -ffast-math
      v512: -mprefer-vector-width=512
      v256: -mprefer-vector-width=256
      v128: -mprefer-vector-width=128
      novec: -fno-vectorize -fno-slp-vectorize
      lto: -flto
      nounroll: -fno-unroll-loops
      inline: -mllvm -inline-threshold=1000
      lessinline: -mllvm -inline-threshold=75
      alignfuncs: -falign-functions=64
      noerrno: -fno-math-errno
      fma: -ffp-contract=fast
      reassoc: -fassociative-math -fno-signed-zeros
      recip: -freciprocal-math
      finite: -ffinite-math-only
      veclib: -fveclib=AMDLIBM -lamdlibm

  - name: intel
    version: '(?:oneAPI DPC\+\+/C\+\+ Compiler|ifx \(IF\w+\)) (\d+(?:\.\d+)+)'
    commands: {c: [icx], cxx: [icpx], fortran: [ifx]}
    archivers: {ar: llvm-ar, ranlib: llvm-ranlib, nm: llvm-nm}
    openmp: -qopenmp
    fortran_path_map: ""
    strict_math: -fp-model=precise
    optimises_by_default: true
    default_level: -O2
    runtime: ["libiomp5*", "libimf*", "libsvml*", "libintlc*", "libirng*", "libirc*", "libifcore*",
              "libifport*", "libstdc++*", "libgcc_s*"]
    options:
      O2: -O2
      O3: -O3
      # -xHost builds programs that refuse to start on other makers' processors.
      native: -march=native
      fast: -fp-model=fast=2
      v512: -mprefer-vector-width=512
      v256: -mprefer-vector-width=256
      v128: -mprefer-vector-width=128
      novec: -no-vec
      lto: -flto
      nounroll: -fno-unroll-loops
      fma: -fma
      prefetch: -qopt-prefetch

  - name: arm
    version: '(?:Arm C/C\+\+/Fortran Compiler version|Arm Toolchain for Linux) (\d+(?:\.\d+)+)'
    commands: {c: [armclang], cxx: [armclang++], fortran: [armflang]}
    archivers: {ar: llvm-ar, ranlib: llvm-ranlib, nm: llvm-nm}
    openmp: -fopenmp
    fortran_path_map: ""
    runtime: ["libomp*", "libarmflang*", "libamath*", "libastring*", "libstdc++*", "libgcc_s*"]
    options:
      O2: -O2
      O3: -O3
      native: -mcpu=native
      fast: -ffast-math
      sve: -mllvm -scalable-vectorization=preferred
      nosve: -mllvm -scalable-vectorization=off
      novec: -fno-vectorize -fno-slp-vectorize
      lto: -flto
      nounroll: -fno-unroll-loops
      inline: -mllvm -inline-threshold=1000
      lessinline: -mllvm -inline-threshold=75
      alignfuncs: -falign-functions=64
      noerrno: -fno-math-errno
      fma: -ffp-contract=fast
      reassoc: -fassociative-math -fno-signed-zeros
      recip: -freciprocal-math
      finite: -ffinite-math-only

  - name: nvidia
    version: '^(?:nvc|nvc\+\+|nvfortran) (\d+\.\d+(?:-\d+)?)'
    commands: {c: [nvc], cxx: [nvc++], fortran: [nvfortran]}
    openmp: -mp
    strict_math: -Kieee
    optimises_by_default: true
    # -g would lower its optimisation, and it has no path maps.
    debug: -gopt
    path_map: ""
    runtime: ["libnvomp*", "libnvc*", "libnvf*", "libnvhpcatm*", "libstdc++*", "libgcc_s*"]
    options:
      O2: -O2
      O3: -O3
      native: -tp=native
      fast: -Mfprelaxed
      unroll: -Munroll
      v512: -Mvect=simd:512
      v256: -Mvect=simd:256
      v128: -Mvect=simd:128
      novec: -Mnovect
      nounroll: -Mnounroll
      inline: -Minline
      fma: -Mfma

  - name: clang
    version: '(?:clang|flang|flang-new) version (\d+(?:\.\d+)+)'
    cacheable: true
    mixable: true
    commands: {c: [clang], cxx: [clang++], fortran: [flang-new, flang]}
    archivers: {ar: llvm-ar, ranlib: llvm-ranlib, nm: llvm-nm}
    openmp: -fopenmp
    fortran_path_map: ""
    fortran_lacks: [-funroll-loops, -funroll-all-loops, -ftree-vectorize, -pipe, -fbacktrace,
                    "-ffree-line-length-*"]
    # The remarks on a loop that a pragma forces have no pass.
    remarks: >-
      -fsave-optimization-record -foptimization-record-file={folder}/record
      -foptimization-record-passes=loop-vectorize|^$
    pgo:
      instrument: -fprofile-generate
      instrument_link: -fprofile-generate
      threaded: -fprofile-update=atomic
      # Processes of one host and program add to one file.
      env: {LLVM_PROFILE_FILE: "{data}/%h-%m.profraw"}
      merge: llvm-profdata merge -o merged.profdata
      use: -fprofile-use={data}/merged.profdata -mllvm -pgo-warn-missing-function
      missing: ["*no profile data available for*"]
      stale: ["*hash mismatch*", "*control flow change detected*"]
    runtime: ["libomp*", "libc++*", "libunwind*", "libstdc++*", "libgcc_s*", "libFortran*",
              "libflang_rt*"]
    options:
      O2: -O2
      O3: -O3
      native: [{on: x86_64, flags: -march=native}, {on: aarch64, flags: -mcpu=native}]
      fast: -ffast-math
      v512: [{flags: -mprefer-vector-width=512, fortran: ""}]
      v256: [{flags: -mprefer-vector-width=256, fortran: ""}]
      v128: [{flags: -mprefer-vector-width=128, fortran: ""}]
      # With LTO the linker's plugin makes the code, and the driver tells it of none of these.
      sve:
        - flags: -mllvm -scalable-vectorization=preferred
          with_lto: -Wl,-plugin-opt=-scalable-vectorization=preferred
      nosve:
        - flags: -mllvm -scalable-vectorization=off
          with_lto: -Wl,-plugin-opt=-scalable-vectorization=off
      novec:
        - flags: -fno-vectorize -fno-slp-vectorize
          fortran: ""
          with_lto: -Wl,-plugin-opt=-force-vector-width=1,-plugin-opt=-slp-threshold=100000
      inline:
        - flags: -mllvm -inline-threshold=1000
          with_lto: -Wl,-plugin-opt=-inline-threshold=1000
      lessinline:
        - flags: -mllvm -inline-threshold=75
          with_lto: -Wl,-plugin-opt=-inline-threshold=75
      alignloops:
        - flags: -falign-loops=64
          fortran: ""
          with_lto: -Wl,-plugin-opt=-align-loops=64
      nocmov:
        - on: x86_64
          flags: -mllvm -x86-cmov-converter-force-all
          with_lto: -Wl,-plugin-opt=-x86-cmov-converter-force-all
      lto: -flto
      nounroll: [{flags: -fno-unroll-loops, fortran: ""}]
      alignfuncs: [{flags: -falign-functions=64, fortran: ""}]
      noerrno: [{flags: -fno-math-errno, fortran: ""}]
      fma: -ffp-contract=fast
      reassoc: -fassociative-math -fno-signed-zeros
      recip: -freciprocal-math
      finite: [{flags: -ffinite-math-only, fortran: -fno-honor-infinities -fno-honor-nans}]
      # A call that may set errno stays scalar.
      veclib: [{on: x86_64, flags: -fveclib=libmvec -fno-math-errno, fortran: -fveclib=libmvec}]
      direct: [{flags: -fno-plt -fno-semantic-interposition, fortran: ""}]

  - name: gcc
    version: '\A.*\) (\d+\.\d+\.\d+).*\n.*Free Software Foundation'
    cacheable: true
    mixable: true
    commands: {c: [gcc], cxx: [g++], fortran: [gfortran]}
    archivers: {ar: gcc-ar, ranlib: gcc-ranlib, nm: gcc-nm}
    openmp: -fopenmp
    # Without its internals GCC tells only why its last and narrowest vectors failed.
    remarks: -fopt-info-vec-all-internals={folder}/record
    # One partition at a time, since all append to that file.
    lto_remarks: -flto=1
    pgo:
      # The counts go by this name, which is the same in any folder, and which nothing can create.
      instrument: -fprofile-generate -dumpdir /proc/qaas/ -dumpbase {unit}
      instrument_link: -fprofile-generate
      threaded: -fprofile-update=prefer-atomic
      env: {GCOV_PREFIX: "{data}", GCOV_PREFIX_STRIP: "0"}
      use: -fprofile-use={data} -fprofile-correction -dumpdir /proc/qaas/ -dumpbase {unit}
      unit_data: "{data}/proc/qaas/{unit}.gcda"
      missing: ["*count data file not found*"]
      stale: ["*coverage-mismatch*", "*is not a gcov data file*", "* is version *, expected version *"]
    runtime: ["libgomp*", "libgfortran*", "libquadmath*", "libstdc++*", "libgcc_s*", "libatomic*"]
    options:
      O2: -O2
      O3: -O3
      native: [{on: x86_64, flags: -march=native}, {on: aarch64, flags: -mcpu=native}]
      fast: -ffast-math
      unroll: -funroll-loops
      v512: -mprefer-vector-width=512
      v256: -mprefer-vector-width=256
      v128: -mprefer-vector-width=128
      sve: [{since: 15, flags: --param=aarch64-autovec-preference=sve-only},
            {flags: --param=aarch64-autovec-preference=2}]
      nosve: [{since: 15, flags: --param=aarch64-autovec-preference=asimd-only},
              {flags: --param=aarch64-autovec-preference=1}]
      novec: -fno-tree-vectorize
      lto: -flto
      inline: -finline-limit=1000 --param=inline-unit-growth=200
      lessinline: -fno-inline-functions
      alignloops: -falign-loops=64
      alignfuncs: -falign-functions=64
      # It has no `veclib`: with `fast` it calls glibc's vector maths by itself.
      noerrno: -fno-math-errno
      notrap: -fno-trapping-math
      fma: -ffp-contract=fast
      reassoc: -fassociative-math -fno-signed-zeros -fno-trapping-math
      recip: -freciprocal-math
      finite: -ffinite-math-only
      cxrange: -fcx-limited-range
      vecall: -fvect-cost-model=unlimited
      prefetch: -fprefetch-loop-arrays
      nocmov: -fno-if-conversion -fno-if-conversion2
      nogcse: -fno-gcse -fno-crossjumping
      tracer: -ftracer
      sched: -fschedule-insns -fsched-pressure
      pta: -fipa-pta
      direct: -fno-plt -fno-semantic-interposition
