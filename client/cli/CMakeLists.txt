tenure_program(tenure
  SOURCES console.cc format_json.cc format_text.cc health.cc input.cc interrupt.cc main.cc map.cc
          progress_bar.cc submit.cc task.cc task_flags.cc task_window.cc
  DEPS tenure_client tenure_program_support tenure_proto absl::str_format
       nlohmann_json::nlohmann_json)
install(TARGETS tenure)
