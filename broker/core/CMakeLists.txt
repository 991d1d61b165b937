tenure_library(tenure_core
  SOURCES
    dispatcher.cc engine.cc intake.cc lease_table.cc lifecycle.cc policy_table.cc producer_table.cc
    queue_table.cc ready_queue.cc recent_keys.cc retry_rules.cc schedule.cc session_table.cc
    state.cc task_id.cc task_table.cc tethers.cc unsaved_objects.cc worker_protocol.cc
  DEPS
    tenure_proto tenure_stored_messages absl::btree absl::flat_hash_map absl::flat_hash_set
    absl::function_ref absl::inlined_vector absl::node_hash_map)
