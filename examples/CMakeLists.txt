# tests/sdk runs each of these.
tenure_program(example-ten-tasks SOURCES ten_tasks.cc DEPS Tenure::client Tenure::worker)
