# CMake makes folders under the packager's umask, and all accounts must be able to read them.
execute_process(COMMAND chmod -R go+rX,go-w ${CPACK_TEMPORARY_DIRECTORY} COMMAND_ERROR_IS_FATAL ANY)
