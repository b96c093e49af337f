qaas_library(qaas_stats stats Boost::headers)
qaas_library(qaas_compare compare qaas_stats qaas_placement)
qaas_library(qaas_explain profile qaas_compare)
add_subdirectory(export)
