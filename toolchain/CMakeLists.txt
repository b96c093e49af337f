qaas_library(qaas_shim shim qaas_common)
qaas_program(qaas-shim shim ${QAAS_LIBEXEC} qaas_shim)
qaas_standalone(qaas-shim)
qaas_library(qaas_toolchain . qaas_shim qaas_proto qaas_yaml)
