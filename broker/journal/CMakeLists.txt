tenure_library(tenure_journal
  SOURCES
    archive.cc catalog.cc checkpoint_pacer.cc journal.cc page_history.cc recovery.cc rows.cc
    spec_cache.cc spec_row.cc sweeper.cc task_view.cc
  DEPS tenure_core tenure_store absl::synchronization)
