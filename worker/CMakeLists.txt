tenure_library(tenure_worker
  SOURCES context.cc offspring.cc outbox.cc progress_board.cc slot.cc slot_pool.cc
          slot_pool_parking.cc slot_pool_stops.cc stop_signals.cc work_stream.cc worker.cc
  DEPS tenure_client
  PRIVATE_DEPS tenure_proto absl::cord absl::flat_hash_map absl::flat_hash_set Threads::Threads)
target_include_directories(tenure_worker PUBLIC $<BUILD_INTERFACE:${CMAKE_CURRENT_SOURCE_DIR}/include>)
set_target_properties(tenure_worker PROPERTIES EXPORT_NAME worker)
add_library(Tenure::worker ALIAS tenure_worker)

add_subdirectory(command)
