tenure_library(tenure_service
  SOURCES
    await_call.cc health_calls.cc methods.cc namespaces_call.cc operation_rules.cc replies.cc
    route.cc submit_calls.cc submitting.cc task_calls.cc watch_call.cc work_call.cc
  DEPS tenure_runtime tenure_standard_health)
