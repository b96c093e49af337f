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

# qaas_embed_page(LIBRARY PAGE HEADER FUNCTION): adds FUNCTION, which returns one of build.js's pages.
function(qaas_embed_page library name header function)
  set(web ${PROJECT_SOURCE_DIR}/aggregator/web)
  set(embed ${CMAKE_CURRENT_FUNCTION_LIST_DIR}/embed.cmake)
  set(page ${CMAKE_CURRENT_BINARY_DIR}/${name}_page)
  file(GLOB_RECURSE sources CONFIGURE_DEPENDS ${web}/src/*)
  add_custom_command(
    OUTPUT ${page}.html ${page}.cc
    COMMAND ${NODE} ${web}/build.js ${name} ${page}.html
    COMMAND ${CMAKE_COMMAND} -DFROM=${page}.html -DTO=${page}.cc -DHEADER=${header} -DFUNCTION=${function} -P ${embed}
    DEPENDS qaas_web_packages ${web}/package-lock.json ${sources} ${web}/build.js ${web}/tsconfig.json ${embed}
    COMMENT "Bundling the ${name} page"
    VERBATIM)
  target_sources(${library} PRIVATE ${page}.cc)
endfunction()

qaas_library(qaas_export . qaas_common Boost::headers qaas_proto fmt::fmt)
qaas_embed_page(qaas_export report aggregator/export/page_template.h PageTemplate)
