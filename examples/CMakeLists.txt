# Global, as tests/sdk serves the pages that the URL monitor checks.
pkg_check_modules(httplib REQUIRED IMPORTED_TARGET GLOBAL cpp-httplib)

# tests/sdk runs each of these.
add_custom_target(all-examples)
foreach(name account database_calls line_filter loan_table read_once ten_tasks url_monitor)
  string(REPLACE _ - program example-${name})
  tenure_program(${program} SOURCES ${name}.cc DEPS Tenure::client Tenure::worker)
  add_dependencies(all-examples ${program})
endforeach()
target_link_libraries(example-url-monitor PRIVATE PkgConfig::httplib)
