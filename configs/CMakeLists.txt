file(GLOB_RECURSE files CONFIGURE_DEPENDS RELATIVE ${CMAKE_CURRENT_SOURCE_DIR} compilers/*.yaml profile/*.yaml)
foreach(file ${files})
  configure_file(${file} ${QAAS_SHARE}/${file} COPYONLY)
endforeach()
