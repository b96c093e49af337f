# The report page in Chromium, as the real exporter writes it.
qaas_program(render_report unit/export/render_report ${PROJECT_BINARY_DIR}/tests qaas_export)
add_test(NAME ReportPage COMMAND ${NODE} ${PROJECT_SOURCE_DIR}/aggregator/web/tests/page.test.js)
add_test(NAME ProfilePage COMMAND ${NODE} ${PROJECT_SOURCE_DIR}/aggregator/web/tests/profiles.test.js)
add_test(NAME LoopPage COMMAND ${NODE} ${PROJECT_SOURCE_DIR}/aggregator/web/tests/loops.test.js)
add_test(NAME ScalingPage COMMAND ${NODE} ${PROJECT_SOURCE_DIR}/aggregator/web/tests/scaling.test.js)
add_test(NAME NightPage COMMAND ${NODE} ${PROJECT_SOURCE_DIR}/aggregator/web/tests/night.test.js)
add_test(NAME SweepPage COMMAND ${NODE} ${PROJECT_SOURCE_DIR}/aggregator/web/tests/sweep.test.js)
add_test(NAME BlamePage COMMAND ${NODE} ${PROJECT_SOURCE_DIR}/aggregator/web/tests/blame.test.js)
add_test(NAME SearchPage COMMAND ${NODE} ${PROJECT_SOURCE_DIR}/aggregator/web/tests/search.test.js)
add_test(NAME HistoryPage COMMAND ${NODE} ${PROJECT_SOURCE_DIR}/aggregator/web/tests/history.test.js)
add_test(NAME DashboardNights
  COMMAND ${NODE} ${PROJECT_SOURCE_DIR}/aggregator/web/tests/dashboardNights.test.js)
set_tests_properties(ReportPage ProfilePage LoopPage ScalingPage
  NightPage SweepPage BlamePage SearchPage HistoryPage DashboardNights
  PROPERTIES ENVIRONMENT QAAS_RENDER_REPORT=$<TARGET_FILE:render_report>)

qaas_tests(dashboard_tests unit/dashboard qaas_dashboard)
# The dashboard in Chromium, against the real daemons.
add_test(NAME DashboardPage COMMAND ${NODE} ${PROJECT_SOURCE_DIR}/aggregator/web/tests/dashboard.test.js)
set_tests_properties(DashboardPage PROPERTIES ENVIRONMENT QAAS_BIN=${QAAS_BIN})
