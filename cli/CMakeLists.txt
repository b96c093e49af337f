qaas_library(qaas_campaign campaign qaas_history qaas_toolchain qaas_blobs qaas_slurm)
qaas_library(qaas_commands commands qaas_campaign qaas_sweep qaas_export qaas_rpc)
qaas_program(qaas . ${QAAS_BIN} qaas_commands CLI11::CLI11)
