find_package(LLVM 19.1 REQUIRED CONFIG HINTS /usr/lib/llvm-19)

# Static components, since loading the shared library takes longer than most analyses.
qaas_library(qaas_analyze . qaas_common qaas_proto PkgConfig::elf ZLIB::ZLIB zstd::libzstd_shared
  LLVMDebugInfoDWARF LLVMTargetParser)
target_include_directories(qaas_analyze SYSTEM PRIVATE ${LLVM_INCLUDE_DIRS})
qaas_program(qaas-analyze . ${QAAS_LIBEXEC} qaas_analyze)
target_link_options(qaas-analyze PRIVATE LINKER:--gc-sections)
