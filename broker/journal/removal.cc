#include "broker/journal/removal.h"

#include <absl/container/btree_set.h>

#include "broker/core/recent_keys.h"
#include "broker/core/task.h"
#include "broker/journal/rows.h"
#include "broker/journal/spec_row.h"
#include "proto/limits.h"
#include "proto/status_macros.h"

namespace tenure::broker {
namespace {

constexpr size_t kMaxRemovalWrites = 16'384;
constexpr size_t kMaxRewrittenBytes = 4 * kMiB;

class PageRemover {
 public:
  PageRemover(const PageHistory& history, const Slots& slots, Removal& removal)
      : history_(history), slots_(slots), removal_(removal) {}

  // Merges what stays into one row.
  void RewriteHistory() {
    stored::History kept;
    kept.set_incarnation(Raw(history_.incarnation()));
    std::string_view last_worker;
    for (const auto& [entry, worker] : history_.entries()) {
      if (IsFinal(entry->state())) indexed_[entry->state()] = true;
      if (!slots_[entry->slot()]) {
        stored::HistoryEntry& copy = *kept.add_entries() = *entry;
        const bool names_worker = !worker.empty() && std::exchange(last_worker, worker) != worker;
        copy.set_worker(std::string(names_worker ? worker : ""));
      } else if (!LiesInline(entry->output_bytes())) {
        Delete(Table::kOutputs,
               OutputKey(TaskAt(history_.page(), entry->slot()), entry->attempt()));
      }
    }
    for (const std::string& key : history_.keys()) Delete(Table::kHistory, key);
    if (!kept.entries().empty()) {
      Rewrite(Table::kHistory, history_.keys().back(), kept.SerializeAsString());
    }
  }

  absl::Status RewriteSpecs(std::string_view key, std::string_view value) {
    TENURE_ASSIGN_OR_RETURN(const auto row, SpecRow::Parse(key, value));
    SpecRow kept(row->page());
    for (int place = 0; place < row->size(); ++place) {
      const Spec spec = (*row)[place];
      const stored::HistoryEntry* end = history_.EndAt(SlotOf(spec.task));
      TENURE_ASSIGN_OR_RETURN(const v1::NewTask* const form, forms_.Read(spec));
      if (slots_[SlotOf(spec.task)]) {
        Remove(spec, *form, *end);
        continue;
      }
      kept.Add(spec);
      if (end == nullptr) continue;
      kept_queues_[end->state()].insert(form->queue());
      if (end->group() != 0) kept_groups_.insert(end->group());
    }
    if (kept.size() == 0) {
      Delete(Table::kSpecs, std::string(key));
    } else if (kept.size() < row->size()) {
      Rewrite(Table::kSpecs, std::string(key), kept.Serialize());
    }
    return absl::OkStatus();
  }

  // Call last.
  void RewriteIndex() {
    for (const v1::TaskState state : kFinalStates) {
      if (!indexed_[state]) continue;
      std::string index_key;
      for (const std::string& key : history_.keys()) {
        index_key = IndexKey(state, history_.page(), CommitNumber{NumberInKey(key, 1)});
        Delete(Table::kIndex, index_key);
      }
      if (kept_queues_[state].empty()) continue;
      stored::IndexEntry entry;
      entry.mutable_queues()->Add(kept_queues_[state].begin(), kept_queues_[state].end());
      entry.mutable_groups()->Add(kept_groups_.begin(), kept_groups_.end());
      Rewrite(Table::kIndex, index_key, entry.SerializeAsString());
    }
  }

 private:
  void Remove(const Spec& spec, const v1::NewTask& form, const stored::HistoryEntry& end) {
    removal_.tasks.push_back({history_.incarnation(), spec.task});
    removal_.freed_bytes += end.retained_bytes();
    --removal_.tallies[form.queue()][end.state()];
    if (!LiesInline(spec.payload_bytes)) Delete(Table::kPayloads, PayloadKey(spec.task));
    // A cancelled task freed its key at once, and another may hold it now.
    if (end.state() != v1::TASK_STATE_CANCELLED && !form.idempotency_key().empty()) {
      removal_.freed_keys.push_back(ScopedKey(form.queue(), form.idempotency_key()));
    }
  }

  void Delete(Table table, std::string key) {
    removal_.writes.push_back(Write::Delete(table, std::move(key)));
  }

  void Rewrite(Table table, std::string key, std::string value) {
    removal_.rewritten_bytes += value.size();
    removal_.writes.push_back(Write::Put(table, std::move(key), std::move(value)));
  }

  const PageHistory& history_;
  const Slots& slots_;
  Removal& removal_;
  FormReader forms_;
  ByFinalState<bool> indexed_;
  ByFinalState<absl::btree_set<std::string>> kept_queues_;
  absl::btree_set<uint64_t> kept_groups_;
};

}  // namespace

absl::Status Removal::AddTasks(const Store& store, const PageHistory& history, const Slots& slots) {
  if (slots.none()) return absl::OkStatus();
  PageRemover remover(history, slots, *this);
  remover.RewriteHistory();
  const PageNumber page = history.page();
  TENURE_RETURN_IF_ERROR(ScanRows(store, Table::kSpecs, SpecsKey(TaskAt(page)),
                                  SpecsKey(TaskAt(Next(page))),
                                  [&](std::string_view key, std::string_view value) {
                                    return remover.RewriteSpecs(key, value);
                                  }));
  remover.RewriteIndex();
  return absl::OkStatus();
}

bool Removal::full() const {
  return writes.size() + freed_keys.size() >= kMaxRemovalWrites ||
         rewritten_bytes >= kMaxRewrittenBytes;
}

}  // namespace tenure::broker
