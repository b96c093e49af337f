# Installs `copyright`, which lists the code of others that the programs hold, and its licences.
# The texts come from this machine's packages, so they are those of the versions that were linked.
set(parts)
set(built_using)
find_program(DPKG_QUERY dpkg-query)

# Sets `package` and `source`, as in "glibc (= 2.36-9)". Both are empty unless dpkg installed FILE.
function(find_debian_package file)
  set(package "")
  set(source "")
  if(DPKG_QUERY)
    file(REAL_PATH ${file} file)
    execute_process(COMMAND ${DPKG_QUERY} --search ${file} OUTPUT_VARIABLE owner ERROR_QUIET)
    if(owner MATCHES "^(([^:, ]+)[^, ]*)[:,] ")
      set(package ${CMAKE_MATCH_2})
      execute_process(COMMAND ${DPKG_QUERY} --show [[--showformat=${source:Package} (= ${source:Version})]]
                              ${CMAKE_MATCH_1} OUTPUT_VARIABLE source COMMAND_ERROR_IS_FATAL ANY)
    endif()
  endif()
  return(PROPAGATE package source)
endfunction()

# embedded(NAME FILE PROGRAMS LICENCE [NO_TEXT]): FILE is any of the library's files. NO_TEXT is for
# a licence that asks for no notice with a program.
function(embedded name file programs licence)
  find_debian_package(${file})
  string(APPEND parts "\n${name}\n  In: ${programs}\n  Licence: ${licence}\n")
  if(source)
    string(APPEND parts "  Source package: ${source}\n")
    list(APPEND built_using ${source})
  endif()
  if(NOT "NO_TEXT" IN_LIST ARGN)
    if(package AND EXISTS /usr/share/doc/${package}/copyright)
      file(REAL_PATH /usr/share/doc/${package}/copyright text)
      install(FILES ${text} DESTINATION ${doc}/licences RENAME ${name})
      string(APPEND parts "  Text: licences/${name}\n")
    else()
      string(APPEND parts "  Text: not installed. Add the library's own before you pass these programs on\n")
    endif()
  endif()
  return(PROPAGATE parts built_using)
endfunction()

function(find_compilers_archive variable name)
  execute_process(COMMAND ${CMAKE_CXX_COMPILER} -print-file-name=${name}
                  OUTPUT_VARIABLE ${variable} OUTPUT_STRIP_TRAILING_WHITESPACE)
  return(PROPAGATE ${variable})
endfunction()

if(STATIC_LIBC)
  find_compilers_archive(libc libc.a)
  embedded(glibc ${libc} "qaas-launch, qaas-shim"
           "LGPL-2.1-or-later, and others for some files. To link another glibc, build qaas from its source")
endif()
find_compilers_archive(libstdcxx libstdc++.a)
embedded("libstdc++ and libgcc" ${libstdcxx} "qaas-launch, qaas-shim" "GPL-3.0-or-later WITH GCC-exception-3.1" NO_TEXT)
embedded(LLVM ${LLVM_DIR}/LLVMConfig.cmake qaas-analyze "Apache-2.0 WITH LLVM-exception, and others for some files")
get_target_property(sqlitecpp_type SQLiteCpp TYPE)
if(sqlitecpp_type STREQUAL STATIC_LIBRARY)
  embedded(SQLiteCpp ${SQLiteCpp_CONFIG} qaas-controller MIT)
endif()
embedded(CLI11 ${CLI11_CONFIG} "qaas, qaas-agent, qaas-controller" BSD-3-Clause)
embedded(cereal ${cereal_CONFIG} "qaas-launch, qaas-task" BSD-3-Clause)
embedded(Boost ${Boost_CONFIG} "most of the programs" BSL-1.0 NO_TEXT)
configure_file(copyright.in copyright @ONLY)
install(FILES ${CMAKE_CURRENT_BINARY_DIR}/copyright DESTINATION ${doc})

set(web ${PROJECT_SOURCE_DIR}/aggregator/web)
file(GLOB_RECURSE sources CONFIGURE_DEPENDS ${web}/src/*)
add_custom_command(
  OUTPUT npm
  COMMAND ${NODE} ${web}/build.js licences ${CMAKE_CURRENT_BINARY_DIR}/npm
  DEPENDS qaas_web_packages ${web}/package-lock.json ${sources} ${web}/build.js
  COMMENT "Collecting the licences of the pages' npm packages"
  VERBATIM)
add_custom_target(qaas_npm_licences ALL DEPENDS ${CMAKE_CURRENT_BINARY_DIR}/npm)
install(FILES ${CMAKE_CURRENT_BINARY_DIR}/npm DESTINATION ${doc}/licences)

list(JOIN built_using ", " built_using)
set(built_using ${built_using} PARENT_SCOPE)
