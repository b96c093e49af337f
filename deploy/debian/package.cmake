# What only the package holds: an installation to a prefix writes nothing outside it.
set(only_in_package COMPONENT debian EXCLUDE_FROM_ALL)
install(FILES ../configs/controller.yaml ../configs/agent.yaml DESTINATION /etc/qaas ${only_in_package})

set(CPACK_GENERATOR DEB)
set(CPACK_INSTALL_CMAKE_PROJECTS ${PROJECT_BINARY_DIR} qaas Unspecified / ${PROJECT_BINARY_DIR} qaas debian /)
# So that the units are given /usr, and not the folder in which the package is put together.
set(CPACK_SET_DESTDIR ON)
set(CPACK_INSTALL_PREFIX /usr)
set(CPACK_PRE_BUILD_SCRIPTS ${CMAKE_CURRENT_LIST_DIR}/permissions.cmake)
set(CPACK_STRIP_FILES ON)
set(CPACK_PACKAGE_DIRECTORY ${PROJECT_BINARY_DIR})
set(CPACK_VERBATIM_VARIABLES ON)

set(CPACK_PACKAGE_CONTACT "The qaas project")
set(CPACK_PACKAGE_DESCRIPTION_SUMMARY "finds the fastest correct build of a C, C++ or Fortran program")
set(CPACK_PACKAGE_DESCRIPTION
    "qaas builds a project with each compiler and set of flags, runs the builds
pinned and checked, profiles the best, and says which is fastest. The package
also holds the two daemons of a shared service, and starts neither.")
set(CPACK_DEBIAN_FILE_NAME DEB-DEFAULT)
set(CPACK_DEBIAN_PACKAGE_SECTION devel)
if(built_using)
  # CPack has no variable for this field, so it follows another's value.
  string(APPEND CPACK_DEBIAN_PACKAGE_SECTION "\nBuilt-Using: ${built_using}")
endif()
set(CPACK_DEBIAN_PACKAGE_SHLIBDEPS ON)
# tar needs zstd to restore a backup.
set(CPACK_DEBIAN_PACKAGE_DEPENDS "adduser, zstd")
# A controller's host needs none of these, and a cluster may have its compilers as modules.
set(CPACK_DEBIAN_PACKAGE_RECOMMENDS "gcc, g++, gfortran, make, cmake, git, ccache")
set(CPACK_DEBIAN_PACKAGE_SUGGESTS "clang, libomp-dev, libclang-rt-dev, llvm, meson, mpi-default-bin, mpi-default-dev, environment-modules")
set(CPACK_DEBIAN_PACKAGE_CONTROL_EXTRA conffiles postinst prerm postrm)
list(TRANSFORM CPACK_DEBIAN_PACKAGE_CONTROL_EXTRA PREPEND ${CMAKE_CURRENT_LIST_DIR}/)
set(CPACK_DEBIAN_PACKAGE_CONTROL_STRICT_PERMISSION ON)
include(CPack)
