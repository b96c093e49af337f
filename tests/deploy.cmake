# deploy_test(NAME SCRIPT ARGUMENT...): a script in deploy/, which exits with 77 to be skipped.
function(deploy_test name script)
  add_test(NAME Deploy.${name} COMMAND ${CMAKE_CURRENT_SOURCE_DIR}/deploy/${script} ${ARGN})
  set_tests_properties(Deploy.${name} PROPERTIES SKIP_RETURN_CODE 77)
endfunction()

deploy_test(ManPagesHoldAllOfTheHelp man_test.sh ${QAAS_BIN} ${PROJECT_BINARY_DIR}/deploy/man)
deploy_test(BashCompletes bash_completion_test.sh ${QAAS_BIN} ${PROJECT_SOURCE_DIR}/deploy/completion)
deploy_test(ZshCompletes zsh_completion_test.sh ${QAAS_BIN} ${PROJECT_SOURCE_DIR}/deploy/completion)
deploy_test(ThePackageServesAnOrdinaryUser package_test.sh
            ${PROJECT_SOURCE_DIR} ${PROJECT_BINARY_DIR} ${CMAKE_CPACK_COMMAND})
deploy_test(ACloneInstallsToAnyPrefix clone_test.sh ${PROJECT_SOURCE_DIR} ${CMAKE_COMMAND})
# The same generator and compiler let ccache answer. Where it cannot, all is compiled again.
set_tests_properties(Deploy.ACloneInstallsToAnyPrefix PROPERTIES RUN_SERIAL ON TIMEOUT 3600 ENVIRONMENT
  "CMAKE_GENERATOR=${CMAKE_GENERATOR};CXX=${CMAKE_CXX_COMPILER}")
