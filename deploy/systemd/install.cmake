# Fills in the prefix while installing, since `cmake --install --prefix` may change it.
cmake_policy(VERSION 3.25)
get_filename_component(prefix "${CMAKE_INSTALL_PREFIX}/bin" ABSOLUTE)
cmake_path(GET prefix PARENT_PATH prefix)
foreach(unit qaas-controller.service qaas-agent.service)
  file(INSTALL ${CMAKE_CURRENT_LIST_DIR}/${unit} TYPE FILE DESTINATION "${prefix}/lib/systemd/system")
  configure_file(${CMAKE_CURRENT_LIST_DIR}/${unit} "$ENV{DESTDIR}${prefix}/lib/systemd/system/${unit}"
                 @ONLY NO_SOURCE_PERMISSIONS)
endforeach()
