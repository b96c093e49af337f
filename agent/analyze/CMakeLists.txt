find_package(LLVM 19.1 REQUIRED CONFIG HINTS /usr/lib/llvm-19)

# Static components, since loading the shared library takes longer than most analyses.
qaas_library(qaas_machine machine qaas_common qaas_proto LLVMMCA LLVMTargetParser
  LLVMX86Disassembler LLVMX86Desc LLVMAArch64Disassembler LLVMAArch64Desc)
target_include_directories(qaas_machine SYSTEM PUBLIC ${LLVM_INCLUDE_DIRS})
qaas_library(qaas_flow flow qaas_machine)
qaas_library(qaas_loops loops qaas_flow)
qaas_library(qaas_analyze . qaas_loops PkgConfig::elf ZLIB::ZLIB zstd::libzstd_shared
  LLVMDebugInfoDWARF)
qaas_program(qaas-analyze . ${QAAS_LIBEXEC} qaas_analyze)
target_link_options(qaas-analyze PRIVATE LINKER:--gc-sections)
