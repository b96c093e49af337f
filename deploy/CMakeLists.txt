# The folders are fixed, since the programs find libexec/qaas and share/qaas relative to themselves.
install(TARGETS qaas-timer DESTINATION libexec/qaas)

set(doc share/doc/qaas)
install(FILES ../README.md ../CHANGELOG.md ../LICENSE DESTINATION ${doc})
install(DIRECTORY ../docs DESTINATION ${doc})
install(FILES ../proto/report.proto ../proto/search.proto ../proto/series.proto DESTINATION ${doc}/proto)
install(FILES environment.yml DESTINATION ${doc}/deploy)
# The manual's links are those of the checkout.
file(CREATE_LINK ../../qaas ${CMAKE_CURRENT_BINARY_DIR}/configs SYMBOLIC)
install(FILES ${CMAKE_CURRENT_BINARY_DIR}/configs DESTINATION ${doc})
foreach(examples slurm nightly)
  install(DIRECTORY ${examples} DESTINATION share/qaas/examples USE_SOURCE_PERMISSIONS)
  file(CREATE_LINK ../../../qaas/examples/${examples} ${CMAKE_CURRENT_BINARY_DIR}/${examples} SYMBOLIC)
  install(FILES ${CMAKE_CURRENT_BINARY_DIR}/${examples} DESTINATION ${doc}/deploy)
endforeach()

install(FILES completion/qaas.bash DESTINATION share/bash-completion/completions RENAME qaas)
foreach(daemon qaas-controller qaas-agent)
  file(CREATE_LINK qaas ${CMAKE_CURRENT_BINARY_DIR}/${daemon} SYMBOLIC)
  install(FILES ${CMAKE_CURRENT_BINARY_DIR}/${daemon} DESTINATION share/bash-completion/completions)
endforeach()
install(FILES completion/qaas.zsh DESTINATION share/zsh/vendor-completions RENAME _qaas)

install(SCRIPT systemd/install.cmake)
add_subdirectory(man)
add_subdirectory(notices)
include(debian/package.cmake)
