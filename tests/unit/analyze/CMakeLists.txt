qaas_tests(analyze_tests . qaas_analyze)
add_dependencies(analyze_tests qaas-analyze)
