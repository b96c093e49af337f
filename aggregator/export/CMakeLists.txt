find_program(NODE node REQUIRED)
find_program(NPM npm REQUIRED)
set(web ${PROJECT_SOURCE_DIR}/aggregator/web)

set(installed ${web}/node_modules/.installed-lock-digest)
add_custom_command(
  OUTPUT ${installed}
  COMMAND ${CMAKE_COMMAND} -DNPM=${NPM} -DWEB=${web} -DSTAMP=${installed} -P ${web}/install.cmake
  DEPENDS ${web}/package-lock.json
  COMMENT "Checking the report page's npm packages"
  VERBATIM)
add_custom_target(qaas_web_packages DEPENDS ${installed})

file(GLOB_RECURSE page_sources CONFIGURE_DEPENDS ${web}/src/*)
set(page ${CMAKE_CURRENT_BINARY_DIR}/page_template)
add_custom_command(
  OUTPUT ${page}.html ${page}.cc
  COMMAND ${NODE} ${web}/build.js ${page}.html
  COMMAND ${CMAKE_COMMAND} -DFROM=${page}.html -DTO=${page}.cc -P ${CMAKE_CURRENT_SOURCE_DIR}/embed.cmake
  DEPENDS qaas_web_packages ${installed} ${page_sources} ${web}/build.js ${web}/tsconfig.json embed.cmake
  COMMENT "Bundling the report page"
  VERBATIM)

qaas_library(qaas_export . qaas_common Boost::headers qaas_proto fmt::fmt)
target_sources(qaas_export PRIVATE ${page}.cc)
