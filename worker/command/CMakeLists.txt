tenure_program(tenure-worker
  SOURCES attempt.cc capture.cc child.cc command.cc guardian.cc main.cc progress_reader.cc
          task_folder.cc
  DEPS tenure_worker tenure_program_support tenure_proto)
install(TARGETS tenure-worker)
