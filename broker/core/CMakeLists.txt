tenure_library(tenure_core
  SOURCES
    agenda.cc bindings.cc caps.cc completion.cc dependencies.cc dispatcher.cc engine.cc
    gatekeeper.cc group.cc group_reaper.cc group_tree.cc intake.cc labels.cc lease_table.cc
    lifecycle.cc limit_table.cc parents.cc policy_table.cc producer_table.cc queue_table.cc
    ready_queue.cc recent_keys.cc retry_rules.cc session_table.cc state.cc task_filter.cc task_id.cc
    task_maker.cc task_set_builder.cc task_snapshot.cc task_table.cc tethers.cc timetable.cc
    token_bucket.cc unsaved_objects.cc worker_protocol.cc
  DEPS
    tenure_cron tenure_proto tenure_stored_messages absl::btree absl::flat_hash_map
    absl::flat_hash_set absl::function_ref absl::inlined_vector absl::node_hash_map)
