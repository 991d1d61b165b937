set(flag_files main.cc operating_flags.cc option_flags.cc setting_flags.cc task_flags.cc)
# These run once, and CLI11 takes several times as long to compile with optimisation.
set_source_files_properties(${flag_files} PROPERTIES COMPILE_OPTIONS -O0)

tenure_program(tenure
  SOURCES ${flag_files} console.cc fleet.cc format_json.cc format_text.cc group.cc health.cc
          input.cc interrupt.cc limit.cc line_submit.cc map.cc map_group.cc progress_bar.cc queue.cc
          record.cc schedule.cc selection.cc submit.cc syntax.cc task.cc task_window.cc watch.cc
  DEPS tenure_client tenure_cron tenure_program_support tenure_proto absl::str_format
       nlohmann_json::nlohmann_json)
install(TARGETS tenure)
