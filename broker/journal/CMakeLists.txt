tenure_library(tenure_journal
  SOURCES
    archive.cc catalog.cc checkpoint_pacer.cc events.cc journal.cc log_window.cc mailbox_cache.cc
    page_history.cc recovery.cc removal.cc rows.cc side_rows.cc spec_cache.cc spec_row.cc sweeper.cc
    tally_sheet.cc task_search.cc task_view.cc
  DEPS tenure_core tenure_store absl::synchronization)
