find_package(GTest REQUIRED)
find_package(rapidcheck REQUIRED)
include(GoogleTest)

qaas_library(qaas_test_support support qaas_common GTest::gmock_main rapidcheck)
target_compile_definitions(qaas_test_support PUBLIC QAAS_SOURCE_DIR="${PROJECT_SOURCE_DIR}")

# qaas_tests(NAME FOLDER LIBRARY...): one test program of the sources in FOLDER.
function(qaas_tests name folder)
  file(GLOB sources CONFIGURE_DEPENDS ${folder}/*.cc)
  add_executable(${name} ${sources})
  target_link_libraries(${name} PRIVATE qaas_test_support ${ARGN})
  # Assertions compile slowly under optimisation, and gain nothing from it.
  target_compile_options(${name} PRIVATE -O0)
  # One level down, like bin/, so that tests find libexec and share as the programs do.
  set_target_properties(${name} PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/tests)
  gtest_discover_tests(${name} DISCOVERY_MODE PRE_TEST TEST_FILTER "-*Alone.*"
                       PROPERTIES ENVIRONMENT "RC_PARAMS=seed=1")
  # These need the CPUs to themselves.
  gtest_discover_tests(${name} DISCOVERY_MODE PRE_TEST TEST_FILTER "*Alone.*" PROPERTIES RUN_SERIAL ON)
endfunction()

qaas_tests(common_tests unit/common qaas_blobs qaas_patterns)
qaas_tests(toolchain_tests unit/toolchain qaas_toolchain)
qaas_tests(remarks_tests unit/remarks qaas_build)
add_dependencies(remarks_tests qaas-launch qaas-shim)
qaas_tests(campaign_tests unit/campaign qaas_campaign)
qaas_tests(plan_tests unit/plan qaas_plan)
qaas_library(qaas_invented_work support/invented qaas_blobs qaas_placement)
qaas_tests(controller_tests unit/controller qaas_coordinate qaas_invented_work)
qaas_tests(export_tests unit/export qaas_export)
qaas_tests(run_tests unit/run qaas_run)
add_dependencies(run_tests qaas-launch)
qaas_library(qaas_invented_run unit/profile/invented qaas_profile)
qaas_tests(profile_tests unit/profile qaas_invented_run qaas_scaling)
qaas_library(qaas_project support/project qaas_test_support qaas_proto fmt::fmt)
add_dependencies(qaas_project qaas qaas-controller qaas-agent qaas-task qaas-launch qaas-shim
                 qaas-analyze)
qaas_tests(end_to_end_tests end_to_end qaas_project)
qaas_tests(service_tests service qaas_project qaas_connection qaas_invented_work)

add_subdirectory(unit/analyze)
qaas_tests(loops_tests unit/loops qaas_analyze)
qaas_library(qaas_bench bench qaas_invented_run qaas_stats)
target_compile_definitions(qaas_bench PUBLIC QAAS_SOURCE_DIR="${PROJECT_SOURCE_DIR}")
qaas_program(profile_bench bench ${PROJECT_BINARY_DIR}/tests qaas_bench)
qaas_program(loop_bench bench/loop_bench ${PROJECT_BINARY_DIR}/tests qaas_bench)
qaas_program(history_bench bench/history_bench ${PROJECT_BINARY_DIR}/tests qaas_bench qaas_campaign qaas_store)
add_dependencies(history_bench qaas-controller qaas-agent)
qaas_library(qaas_service_bench bench/service_bench qaas_rpc qaas_invented_work qaas_store)
qaas_program(service_bench bench/service_bench ${PROJECT_BINARY_DIR}/tests qaas_service_bench)
add_dependencies(service_bench qaas qaas-controller)
add_dependencies(qaas_bench qaas qaas-task qaas-launch qaas-analyze)

include(web.cmake)
include(deploy.cmake)
