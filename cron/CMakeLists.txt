tenure_library(tenure_cron
  SOURCES cron.cc pattern.cc zone.cc
  DEPS absl::statusor absl::time
  PRIVATE_DEPS tenure_proto absl::status absl::strings)

tenure_test(cron_test
  SOURCES cron_test.cc
  DEPS tenure_cron)
