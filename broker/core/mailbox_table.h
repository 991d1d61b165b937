// The mailboxes that have tasks, and whose turn it is in each. Their states are on disk.
#ifndef TENURE_BROKER_CORE_MAILBOX_TABLE_H_
#define TENURE_BROKER_CORE_MAILBOX_TABLE_H_

#include <absl/container/btree_set.h>
#include <absl/container/node_hash_map.h>

#include <optional>
#include <string>

#include "broker/core/task.h"

namespace tenure::broker {

// A task keeps its turn from when it first becomes ready until it retires, so through its retries
// and for as long as its last lease lasts.
class Mailbox {
 public:
  void Add(TaskRef task) {
    line_.insert(line_.end(), task.number);
    if (task->state != v1::TASK_STATE_WAITING || task->failures > 0) TakeTurn(task.number);
  }

  void Remove(TaskNumber task) {
    line_.erase(task);
    if (holder_ == task) holder_.reset();
  }

  void TakeTurn(TaskNumber task) { holder_ = task; }

  // The first in line, unless a redrive has put a task in front of one that had begun.
  TaskNumber head() const { return holder_.value_or(*line_.begin()); }
  size_t size() const { return line_.size(); }

 private:
  absl::btree_set<TaskNumber> line_;
  std::optional<TaskNumber> holder_;
};

// A mailbox stays at one address while it has a task.
using MailboxTable = absl::node_hash_map<std::string, Mailbox>;

}  // namespace tenure::broker

#endif  // TENURE_BROKER_CORE_MAILBOX_TABLE_H_
