// A task that another runs after.
#ifndef TENURE_INPUT_H_
#define TENURE_INPUT_H_

#include <absl/status/statusor.h>

#include <cstdint>
#include <memory>
#include <optional>
#include <string>
#include <utility>

namespace tenure {
namespace sdk {
class Receipt;
}  // namespace sdk

class Task;

// Written in a list, as in `{.after = {task, "some-id", tenure::Input::InBatch(0)}}`.
class Input {
 public:
  // NOLINTBEGIN(google-explicit-constructor)
  // A submit that names a task which is not yet durable waits until it is. To create a graph with
  // no such wait, submit it as one batch.
  Input(const Task& task);
  Input(std::string task_id) : task_id_(std::move(task_id)) {}
  Input(const char* task_id) : task_id_(task_id) {}
  // NOLINTEND(google-explicit-constructor)

  // An earlier task of the same batch, or an earlier follow-up of the same attempt. Counts from 0.
  static Input InBatch(uint32_t place);

  std::optional<uint32_t> place_in_batch() const { return place_in_batch_; }
  // For any other input. Waits like Task::Id.
  absl::StatusOr<std::string> Id() const;

 private:
  std::string task_id_;
  std::optional<uint32_t> place_in_batch_;
  std::shared_ptr<sdk::Receipt> receipt_;
  uint32_t index_ = 0;
};

}  // namespace tenure

#endif  // TENURE_INPUT_H_
