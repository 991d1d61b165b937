tenure_library(tenure_runtime
  SOURCES
    admission.cc awaited_tasks.cc commit_pipeline.cc directory.cc headroom.cc job_queue.cc
    lookups.cc loop.cc namespace.cc outcome_feed.cc retention.cc worker_link.cc worker_links.cc
  DEPS tenure_journal absl::any_invocable Threads::Threads)
