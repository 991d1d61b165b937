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
#include "tenure/stored/v1/rows.pb.h"

namespace tenure::broker {

// One submitted task. It points into its row.
struct Spec {
  TaskNumber task;
  WallTime submitted_at;
  // All but the payload, as a serialized v1::NewTask. A row is often read for only a few of its
  // tasks, so each form is parsed when it is wanted.
  std::string_view form;
  uint32_t payload_bytes;
  // Empty if the payload has a row of its own.
  std::string_view inline_payload;
};

// Parses forms, once for a run of the same.
class FormReader {
 public:
  // The form lasts until the next call.
  absl::StatusOr<const v1::NewTask*> Read(const Spec& spec);

 private:
  std::string bytes_;
  v1::NewTask form_;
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
  std::string Serialize() const { return specs_.SerializeAsString(); }

  PageNumber page() const { return page_; }
  int size() const { return specs_.slots_size(); }
  Spec operator[](int place) const;
  std::optional<Spec> Find(TaskNumber task) const;
  TaskNumber last_task() const { return TaskAt(page_, *specs_.slots().rbegin()); }

  // An estimate of its size in memory.
  size_t bytes() const;

 private:
  // Where a task's parts lie in the row's data.
  struct Place {
    uint32_t form;
    uint32_t form_bytes;
    uint32_t payload;
  };

  // Finds the next task's parts, from `start`, and returns where they end.
  uint64_t PlaceNext(uint64_t start);

  PageNumber page_;
  stored::Specs specs_;
  std::vector<Place> places_;
};

}  // namespace tenure::broker

#endif  // TENURE_BROKER_JOURNAL_SPEC_ROW_H_
