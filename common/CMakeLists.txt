# qaas_common links no shared library, so that shim and launcher can use it.
qaas_library(qaas_common . Boost::headers)
target_compile_definitions(qaas_common PRIVATE QAAS_VERSION="${PROJECT_VERSION}")
qaas_library(qaas_blobs blobs qaas_common PkgConfig::archive OpenSSL::Crypto)
qaas_library(qaas_patterns patterns qaas_common PkgConfig::pcre2)
qaas_library(qaas_rpc rpc qaas_blobs qaas_grpc qaas_yaml)
qaas_library(qaas_placement placement qaas_common qaas_proto fmt::fmt)
qaas_library(qaas_yaml yaml qaas_patterns fmt::fmt yaml-cpp OpenSSL::Crypto)
qaas_library(qaas_daemon daemon qaas_yaml protobuf::libprotobuf spdlog::spdlog)
