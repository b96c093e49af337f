# Which code is in which category. All names are globs.
#   libraries      File names. All of such a library is in the category, unless it was built with
#                  the program.
#   symbols        Names that no program would use for itself. They find a static runtime.
#   plain_symbols  Names that a program might. They count only in a library of `system`, and in a
#                  static program's code that has no debug information.
#   across_nodes   More of those, for a run on several nodes.
categories:
  - name: mpi
    runtime: MPI
    libraries: ["libmpi.*", "libmpi_*", "libmpich*", "libmpifort*", "libmpicxx*", "libopen-pal*",
                "libopen-rte*", "libmca_*", "mca_*", "libpmi*", "libfabric*", "libuc[mpst].*",
                "libuct_*", "libibverbs*", "libmlx[45]*", "libpsm*", "libhcoll*", "lib*-fi.so"]
    symbols: ["PMPI_*", "MPID*", "MPIR_*", "ompi_*", "opal_*", "mca_btl_*", "mca_pml_*"]
    # Over TCP, this is where MPI waits. writev is left out, as C++ writes files with it.
    across_nodes:
      libraries: ["libevent*"]
      plain_symbols: [poll, ppoll, "epoll_*wait", readv, send, sendmsg, recv, recvmsg]
  - name: omp
    runtime: OpenMP
    libraries: ["libgomp[.-]*", "libomp[.-]*", "libiomp5*", "libnvomp*"]
    symbols: ["GOMP_*", "gomp_*", "__kmp*", "_Z*__kmp*", "_ZN*kmp_flag*"]
  - name: tbb
    runtime: TBB
    libraries: ["libtbb.*", "libtbb_*", "libtbbbind*"]
    # The rest of its namespace is templates, which hold the user's loops.
    symbols: ["_ZN3tbb6detail2r1*"]
  - name: pthread
    runtime: pthread
    libraries: ["libpthread[.-]*"]
    symbols: ["__pthread_*", "___pthread_*", "__lll_*", "__futex_*", "__condvar_*", "__new_sem_*"]
    plain_symbols: ["pthread_*", sem_wait, sem_timedwait, sem_trywait, sem_post, sched_yield,
                    __sched_yield, start_thread, "mtx_*lock", "cnd_wait", "cnd_signal"]
  - name: math
    libraries: ["libm.*", "libm-*", "libmvec*", "libsvml*", "libimf*", "libamdlibm*", "libalm.*",
                "libamath*", "libsleef*", "libpgmath*", "libnvcpumath*", "libquadmath*", "libblas*",
                "libcblas*", "libopenblas*", "libblis*", "libflame*", "libflexiblas*", "liblapack*",
                "libscalapack*", "lib*atlas*", "libmkl_*", "libarmpl*", "libnvpl*", "libsci_*",
                "libfftw*", "libgsl*"]
    symbols: ["__svml_*", "__libm_*", "__ieee754_*", "mkl_blas_*", "mkl_lapack_*", "mkl_dft_*",
              "_gfortran_matmul_*", "matmul_[rci][0-9]*_avx*", "_FortranAMatmul*",
              "_Z*MatrixTimes*7Fortran*"]
    plain_symbols: &libm ["__exp*", "__log*", "__pow*", "__sin*", "__cos*", "__tan*", "__atan*",
                          "_ZGV[a-z][NM]*", exp, expf, log, logf, pow, powf, sin, sinf, cos, cosf,
                          tan, tanf, sincos, sincosf, atan2, tanh, erf, cbrt, fmod, hypot]
  - name: memory
    libraries: ["libtbbmalloc*", "libjemalloc*", "libtcmalloc*", "libmimalloc*", "libnuma.*"]
    symbols: ["__memcpy*", "__memmove*", "__mempcpy*", "__memset*", "__memcmp*", "__libc_malloc*",
              __libc_free, __libc_calloc, __libc_realloc, "_int_malloc*", "_int_free*",
              _int_realloc, "_int_memalign*", "malloc_consolidate*", "unlink_chunk*", "sysmalloc*",
              "_intel_fast_mem*", "__intel_*_mem*"]
    plain_symbols: [memcpy, memmove, mempcpy, memset, memcmp, bcmp, bzero, malloc, calloc, realloc,
                    free, cfree, aligned_alloc, posix_memalign, memalign, mmap, mmap64, munmap,
                    mremap, madvise, brk, sbrk, "_Zn[wa]m*", "_Zd[la]Pv*"]
  - name: string
    symbols: ["__str*_sse*", "__str*_ssse*", "__str*_avx*", "__str*_evex*", "__strlen_*",
              "__stpcpy*", "__memchr*", "__memrchr*", "__rawmemchr*", "____strto*", "__mpn_*"]
    plain_symbols: [strlen, strnlen, strcmp, strncmp, strcasecmp, strncasecmp, strcoll, strcoll_l,
                    __strcoll_l, strcpy, strncpy, stpcpy, stpncpy, strcat, strncat, strchr, strchrnul,
                    strrchr, index, rindex, strstr, strspn, strcspn, strpbrk, strdup, strndup,
                    "strtok*", "strto[dfl]*", "strtou*", memchr, memrchr, rawmemchr, memmem, "wcs*",
                    "_ZNSt7__cxx1112basic_string*", "_ZNKSt7__cxx1112basic_string*",
                    "_gfortran_*string*"]
  - name: io
    libraries: ["libhdf5*", "libnetcdf*", "libpnetcdf*", "libadios*", "libaio.*", "liburing*"]
    symbols: ["_IO_*", "__vfprintf*", "__vfscanf*", "__vsnprintf*", "__printf_*", "__GI___printf_*",
              "_gfortran_st_*", "_gfortran_transfer_*", "_gfortrani_*", "_FortranAio*",
              "_ZN7Fortran7runtime2io*", "_ZN7Fortran7decimal*"]
    plain_symbols: [read, write, "pread*", "pwrite*", readv, writev, open, open64, "openat*", close,
                    "lseek*", fsync, fdatasync, "fopen*", fclose, "fread*", "fwrite*", fflush,
                    "fseek*", "fget[cs]*", "fput[cs]*", getc, putc, puts, putchar, getline, getdelim,
                    printf, "[fsv]printf", "[fs]nprintf", "v[fs]printf", vsnprintf, "*scanf",
                    "_ZNS[io]*", "_ZNSt*basic_filebuf*", "_ZSt*__ostream_*", "_ZNKSt7num_???*"]
  - name: system
    libraries: ["libc.*", "libc-*", "ld-*", "ld64.*", "libdl[.-]*", "librt[.-]*", "libgcc_s*",
                "libstdc++*", "libc++*", "libgfortran*", "libatomic*", "libqaas-timer*", "\\[vdso]"]
    symbols: ["_gfortran_*", "_FortranA*", "_Z*7Fortran7runtime*", "_Z*7Fortran6common*"]

# For the checks. A function is in the first kind that has its library or its symbol.
kinds:
  blas1:
    symbols: ["[sdcz]axpy_*", "[sdcz]dot*_*", "[sdcz]scal_*", "[sdcz]copy_*", "[sdcz]swap_*",
              "[sd]nrm2_*", "[sd]asum_*", "[sd]rot_*", "i[sdcz]amax_*", "cblas_?axpy", "cblas_?dot*",
              "cblas_?scal", "cblas_?copy", "cblas_?swap", "cblas_*nrm2", "cblas_*asum",
              "mkl_blas_*axpy*", "mkl_blas_*dot*", "mkl_blas_*?scal", "bli_?axpyv*", "bli_?dotv*",
              "bli_?scalv*"]
  blas2:
    symbols: ["[sdcz]g[eb]mv_*", "[sdcz]ger*_*", "[sd]symv_*", "[cz]hemv_*", "[sdcz]tr[ms]v_*",
              "[sd]syr_*", "[sd]syr2_*", "cblas_*mv", "cblas_?ger*", "cblas_?trsv",
              "mkl_blas_*gemv*", "mkl_blas_*symv*", "mkl_blas_*trsv*", "bli_?gemv*"]
  libm:
    libraries: ["libm.*", "libm-*", "libmvec*", "libsvml*", "libimf*", "libamdlibm*", "libalm.*",
                "libamath*", "libsleef*", "libpgmath*", "libnvcpumath*"]
    symbols: ["__svml_*", "__libm_*", "__ieee754_*"]
    plain_symbols: *libm
