// A row that holds what was submitted for some tasks of one page.
#ifndef TENURE_BROKER_JOURNAL_SPEC_ROW_H_
#define TENURE_BROKER_JOURNAL_SPEC_ROW_H_

#include <absl/status/statusor.h>

#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "broker/core/types.h"
#include "proto/arena_message.h"
#include "tenure/stored/v1/rows.pb.h"

namespace tenure::broker {

// One submitted task. It points into its row.
struct Spec {
  TaskNumber task;
  WallTime submitted_at;
  // All but the payload.
  const v1::NewTask* form;
  uint32_t payload_bytes;
  // Empty if the payload has a row of its own.
  std::string_view inline_payload;
};

// Never empty. Thread-safe once it is no longer added to.
class SpecRow {
 public:
  // `key` is the row's, which says what page it is of.
  static absl::StatusOr<std::shared_ptr<const SpecRow>> Parse(std::string_view key,
                                                              std::string_view value);

  explicit SpecRow(PageNumber page) : page_(page) {}

  // The task must be of this page, and come after the others.
  void Add(const Spec& spec);
  std::string Serialize() const { return specs_->SerializeAsString(); }

  PageNumber page() const { return page_; }
  int size() const { return specs_->slots_size(); }
  Spec operator[](int place) const;
  std::optional<Spec> Find(TaskNumber task) const;
  TaskNumber last_task() const { return TaskAt(page_, *specs_->slots().rbegin()); }

  // An estimate of its size in memory.
  size_t bytes() const;

 private:
  bool RepeatsLastForm(const v1::NewTask& form);

  PageNumber page_;
  std::shared_ptr<stored::Specs> specs_ = NewArenaMessage<stored::Specs>();
  std::vector<uint32_t> payload_starts_;
  size_t form_bytes_ = 0;
  // Serialized, if it has more than a queue.
  std::string last_form_;
  std::string scratch_;
};

}  // namespace tenure::broker

#endif  // TENURE_BROKER_JOURNAL_SPEC_ROW_H_
