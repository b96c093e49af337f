# Kinds of flag, as globs. They hold for all families, since a project's flags were written for
# whichever compiler its authors had.
rules:
  optimisation: ["-O*", -fast]
  relaxed_math: [-Ofast, -fast, -ffast-math, -funsafe-math-optimizations, -fassociative-math,
                 -freciprocal-math, -ffinite-math-only, -fno-signed-zeros, -fapprox-func,
                 -fcx-limited-range, -fno-honor-nans, -fno-honor-infinities, "-ffp-model=fast*",
                 -ffp-model=aggressive, "-fp-model=fast*", -no-prec-div, -no-prec-sqrt,
                 "-Mfprelaxed*", -Knoieee, -mdaz-ftz, "-mrecip*", "-fveclib=*"]
  strict_math: [-fno-fast-math, -ffp-model=precise, -ffp-model=strict, -fp-model=precise,
                -fp-model=strict, -fp-model=consistent, -Kieee]
  lto: [-flto, "-flto=*", -fno-lto, -ffat-lto-objects, -fno-fat-lto-objects, -fuse-linker-plugin,
        -ipo, "-Mipa*"]
  target_cpu: ["-march=*", "-mtune=*", "-mcpu=*", -xHost, -xHOST, "-xCORE-*", "-xCOMMON-*",
               "-xAVX*", "-xSSE*", "-axCORE-*", "-axAVX*", "-tp=*"]
  target_extension: ["-mavx*", "-mno-avx*", "-msse*", "-mno-sse*", -mssse3, -mfma, -mno-fma, -mfma4,
                     "-mbmi*", -mf16c, -mpopcnt, -mlzcnt, "-mamx*", "-mprefer-vector-width=*",
                     "-msve-vector-bits=*", "-qopt-zmm-usage=*"]
  openmp: [-fopenmp, "-fopenmp=*", -qopenmp, -fiopenmp, -mp, "-mp=*"]
  link_only: ["-l*", "-L*", "-Wl,*", -Xlinker, "-fuse-ld=*", "--ld-path=*", -static, "-static-lib*",
              -static-intel, -static-pie, -rdynamic, -pie, -no-pie, -s]
  compile_only: [-mllvm]
  remarks: ["-fopt-info*", "-fsave-optimization-record*", "-foptimization-record-*"]
  with_value: [-o, -x, -I, -L, -l, -D, -U, -J, -B, -T, -u, -z, -e, -MF, -MT, -MQ, -MJ, -include,
               -imacros, -isystem, -iquote, -idirafter, -iprefix, -isysroot, -include-pch, --sysroot,
               -Xlinker, -Xassembler, -Xpreprocessor, -Xclang, -Xflang, -mllvm, --param, -target,
               -module, -module-dir, -rpath, -dumpbase, -dumpdir, -fp-model, -tp]
  probe_paths: ["**/CMakeFiles/CMakeTmp", "**/CMakeFiles/CMakeScratch", "**/CMakeFiles/*/CompilerId*",
                "**/CMakeFiles/FindOpenMP", "**/CMakeFiles/FindMPI",
                "**/CMakeFiles/FortranCInterface", "**/CMakeFiles/_CMakeLTOTest*",
                "CMake*CompilerId.*", "conftest*", meson-private]

# What presets are made of. A set has at most one option of an axis, and names follow this order.
# Each family spells them under its own `options`.
options:
  - {name: O2, axis: level, floor: true}
  - {name: O3, axis: level}
  - {name: native, axis: target}
  - {name: fast, axis: math, relaxes_math: true}
  - {name: unroll, axis: unroll}
  - {name: v512, axis: vectors, needs: [avx512f]}
  - {name: v256, axis: vectors, needs: [avx512f]}
  - {name: v128, axis: vectors, needs: [avx]}
  - {name: sve, axis: vectors, needs: [sve]}
  - {name: nosve, axis: vectors, needs: [sve]}
  - {name: novec, axis: vectors}
  - {name: lto, axis: lto}
  - {name: pgo, axis: pgo, trains: true}
  - {name: nounroll, axis: unroll}
  - {name: inline, axis: inlining}
  - {name: lessinline, axis: inlining}
  - {name: alignloops, axis: alignloops}
  - {name: alignfuncs, axis: alignfuncs}
  - {name: noerrno, axis: errno, part_of: fast}
  - {name: notrap, axis: traps, part_of: fast}
  - {name: fma, axis: contraction, part_of: fast}
  - {name: reassoc, axis: association, part_of: fast, relaxes_math: true}
  - {name: recip, axis: reciprocals, part_of: fast, relaxes_math: true}
  - {name: finite, axis: infinities, part_of: fast, relaxes_math: true}
  - {name: cxrange, axis: complex, part_of: fast, relaxes_math: true}
  - {name: veclib, axis: veclib, relaxes_math: true}
  - {name: vecall, axis: vectorcost}
  - {name: prefetch, axis: prefetch}
  - {name: nocmov, axis: branches}
  - {name: nogcse, axis: gcse}
  - {name: tracer, axis: tracer}
  - {name: sched, axis: scheduling}
  - {name: pta, axis: aliasing}
  - {name: direct, axis: calls}

presets:
  quick:
    sets: [[], [O3, native], [O3, native, lto], [O3, native, fast]]
  standard:
    # Most sets change one axis of the centre. A second stage combines the changes that gained.
    centre: [O3, native]
    sets: &standard
      - []
      - [O2]
      - [O3]
      - [O2, native]
      - [O3, native]
      - [O3, native, fast]
      - [O3, native, unroll]
      - [O3, native, v512]
      - [O3, native, v256]
      - [O3, native, v128]
      - [O3, native, sve]
      - [O3, native, nosve]
      - [O3, native, novec]
      - [O3, native, lto]
      - [O3, native, fast, lto]
  deep:
    centre: [O3, native]
    sets: *standard
    search:
      on_leaders: [[lto, pgo], [pgo], [lto]]
      options: [O2, O3, inline, alignloops, nocmov, unroll, nounroll, veclib, alignfuncs, nogcse,
                lessinline, direct, vecall, sched, tracer, prefetch, pta,
                noerrno, reassoc, fma, recip, finite, notrap, cxrange]
