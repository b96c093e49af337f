# Runs `npm ci` in WEB unless STAMP shows that this lock file is installed. Build folders share
# node_modules, so it is the content that counts, and they take turns.
file(LOCK ${WEB}/.install.lock)
file(SHA256 ${WEB}/package-lock.json wanted)
if(EXISTS ${STAMP})
  file(READ ${STAMP} installed)
endif()
if(NOT installed STREQUAL wanted)
  execute_process(COMMAND ${NPM} ci --include=dev WORKING_DIRECTORY ${WEB} COMMAND_ERROR_IS_FATAL ANY)
  file(WRITE ${STAMP} ${wanted})
endif()
