add_subdirectory(core)
add_subdirectory(store)
add_subdirectory(journal)
add_subdirectory(runtime)
add_subdirectory(service)
add_subdirectory(rpc)

tenure_program(tenure-broker
  SOURCES flags.cc main.cc
  DEPS tenure_rpc tenure_program_support spdlog::spdlog)

tenure_test(broker_test
  SOURCES
    testing/scripted_worker.cc testing/simulated_broker.cc testing/story.cc
    ../proto/validation_test.cc
    core/caps_test.cc core/dependencies_test.cc core/gatekeeper_test.cc core/group_tree_test.cc
    core/invariants_test.cc core/mailbox_table_test.cc core/parents_test.cc core/timetable_test.cc
    runtime/bulk_change_test.cc runtime/watchers_test.cc
    core/dispatcher_test.cc core/intake_test.cc core/lifecycle_test.cc core/retry_rules_test.cc
    core/worker_protocol_test.cc journal/recovery_test.cc journal/sweeper_test.cc
    runtime/loop_test.cc store/store_test.cc
  DEPS tenure_service tenure_test_harness)
