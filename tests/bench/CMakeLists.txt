pkg_check_modules(hiredis REQUIRED IMPORTED_TARGET hiredis)

tenure_program(tenure-bench
  SOURCES benchmarks.cc checks.cc comparison.cc features.cc main.cc measure.cc redis_system.cc
          tenure_system.cc worker_process.cc
  DEPS tenure_worker tenure_program_support tenure_test_harness absl::str_format PkgConfig::hiredis)
