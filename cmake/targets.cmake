# The build tree is laid out like an installation, since the programs find their
# helpers and data relative to themselves.
set(QAAS_BIN ${PROJECT_BINARY_DIR}/bin)
set(QAAS_LIBEXEC ${PROJECT_BINARY_DIR}/libexec/qaas)
set(QAAS_SHARE ${PROJECT_BINARY_DIR}/share/qaas)

# Installed programs go on finding libraries that lie outside the system's folders.
set(CMAKE_INSTALL_RPATH_USE_LINK_PATH ON)

add_library(qaas_options INTERFACE)
target_include_directories(qaas_options INTERFACE ${PROJECT_SOURCE_DIR})
target_compile_options(qaas_options INTERFACE -Wall -Wextra -Wshadow -Wno-missing-field-initializers)
target_link_options(qaas_options INTERFACE LINKER:--as-needed)

add_library(qaas_sanitizer_options OBJECT EXCLUDE_FROM_ALL ${PROJECT_SOURCE_DIR}/tests/sanitizers/options.cc)
target_compile_definitions(qaas_sanitizer_options PRIVATE QAAS_SANITIZER_REPORTS="${PROJECT_BINARY_DIR}/reports")
target_compile_options(qaas_sanitizer_options PRIVATE -fno-sanitize=all)
if(CMAKE_CXX_FLAGS MATCHES -fsanitize= AND NOT CMAKE_CXX_FLAGS MATCHES fuzzer)
  target_link_libraries(qaas_options INTERFACE $<TARGET_OBJECTS:qaas_sanitizer_options>)
endif()
add_library(qaas_grpc_order OBJECT EXCLUDE_FROM_ALL ${PROJECT_SOURCE_DIR}/tests/sanitizers/grpc_order.cc)
target_compile_options(qaas_grpc_order PRIVATE -fno-sanitize=all)
if(CMAKE_CXX_FLAGS MATCHES -fsanitize=thread)
  target_link_libraries(qaas_options INTERFACE $<TARGET_OBJECTS:qaas_grpc_order>)
endif()

# qaas_library(NAME FOLDER LIBRARY...): the sources in FOLDER, except main.cc.
function(qaas_library name folder)
  file(GLOB sources CONFIGURE_DEPENDS ${folder}/*.cc)
  list(FILTER sources EXCLUDE REGEX "/main\\.cc$")
  add_library(${name} STATIC ${sources})
  target_link_libraries(${name} PUBLIC qaas_options ${ARGN})
endfunction()

# qaas_program(NAME FOLDER DESTINATION LIBRARY...): FOLDER/main.cc. Those in bin and libexec are installed.
function(qaas_program name folder destination)
  add_executable(${name} ${folder}/main.cc)
  target_link_libraries(${name} PRIVATE qaas_options ${ARGN})
  set_target_properties(${name} PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${destination})
  if(destination STREQUAL QAAS_BIN OR destination STREQUAL QAAS_LIBEXEC)
    cmake_path(RELATIVE_PATH destination BASE_DIRECTORY ${PROJECT_BINARY_DIR})
    install(TARGETS ${name} DESTINATION ${destination})
  endif()
endfunction()

# For programs that start often, and under a user's LD_LIBRARY_PATH.
function(qaas_standalone name)
  target_link_options(${name} PRIVATE -static-libstdc++ -static-libgcc LINKER:--gc-sections)
  # Loading the C library is a fifth of what a short run costs. Not every system has it as an archive.
  if(STATIC_LIBC)
    target_link_options(${name} PRIVATE -static)
  endif()
endfunction()
