tenure_library(tenure_runtime
  SOURCES
    admission.cc awaited_tasks.cc bulk_change.cc commit_pipeline.cc directory.cc event_feed.cc
    group_operations.cc headroom.cc inspections.cc job_queue.cc lookups.cc loop.cc namespace.cc
    outcome_feed.cc parcel.cc prereading.cc retention.cc setting_operations.cc task_listing.cc
    watchers.cc worker_link.cc worker_links.cc
  DEPS tenure_journal absl::any_invocable Threads::Threads)
# GCC 12 takes the value of a moved absl::StatusOr for uninitialized.
target_compile_options(tenure_runtime PRIVATE $<$<CXX_COMPILER_ID:GNU>:-Wno-maybe-uninitialized>)
