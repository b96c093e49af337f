set(pages)
foreach(page qaas.1 qaas-controller.8 qaas-agent.8)
  cmake_path(GET page STEM program)
  string(REGEX MATCH "[0-9]$" section ${page})
  set(file ${CMAKE_CURRENT_BINARY_DIR}/${page}.gz)
  add_custom_command(
    OUTPUT ${file}
    COMMAND ${CMAKE_CURRENT_SOURCE_DIR}/write_page.sh $<TARGET_FILE:${program}> ${section} ${PROJECT_VERSION} ${file}
    DEPENDS ${program} write_page.sh help_to_roff.awk
    VERBATIM)
  list(APPEND pages ${file})
  install(FILES ${file} DESTINATION share/man/man${section})
endforeach()
add_custom_target(qaas_man_pages ALL DEPENDS ${pages})
