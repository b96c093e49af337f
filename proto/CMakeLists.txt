function(generate name kind)
  set(stem ${CMAKE_CURRENT_BINARY_DIR}/${name}${kind}.pb)
  file(GLOB protos *.proto)
  add_custom_command(
    OUTPUT ${stem}.cc ${stem}.h
    COMMAND protobuf::protoc -I${PROJECT_SOURCE_DIR} ${ARGN} ${CMAKE_CURRENT_SOURCE_DIR}/${name}.proto
    DEPENDS ${protos})
  set(generated ${generated} ${stem}.cc PARENT_SCOPE)
endfunction()

foreach(name loops analysis profile recipe series campaign machine task estimate scaling search report messages queue agents
             service allocation outpost)
  generate(${name} "" --cpp_out=${PROJECT_BINARY_DIR})
endforeach()
add_library(qaas_proto STATIC ${generated})
target_include_directories(qaas_proto SYSTEM PUBLIC ${PROJECT_BINARY_DIR})
target_link_libraries(qaas_proto PUBLIC protobuf::libprotobuf)

set(generated)
generate(service .grpc --grpc_out=${PROJECT_BINARY_DIR} --plugin=protoc-gen-grpc=${GRPC_CPP_PLUGIN})
add_library(qaas_grpc STATIC ${generated})
target_link_libraries(qaas_grpc PUBLIC qaas_proto PkgConfig::grpc)
