#include "broker/journal/sweeper.h"

#include <absl/container/flat_hash_set.h>

#include <algorithm>
#include <bitset>

#include "broker/core/recent_keys.h"
#include "broker/journal/page_history.h"
#include "broker/journal/rows.h"
#include "broker/journal/spec_row.h"
#include "proto/limits.h"
#include "proto/status_macros.h"

namespace tenure::broker {
namespace {

constexpr size_t kMaxMarksPerSweep = 256;
constexpr size_t kMaxWritesPerSweep = 16'384;
constexpr size_t kMaxRewrittenBytes = 4 * kMiB;

class SweepPlanner {
 public:
  SweepPlanner(const Store& store, const SweepGoal& goal) : store_(store), goal_(goal) {
    sweep_.cursor = goal.cursor;
  }

  absl::StatusOr<Sweep> Plan() && {
    TENURE_ASSIGN_OR_RETURN(const std::vector<std::string> marks, ReadMarks());
    sweep_.more = marks.size() == kMaxMarksPerSweep;
    absl::flat_hash_set<PageNumber> swept;
    for (const std::string& mark : marks) {
      const WallTime time = FromStored(static_cast<int64_t>(NumberInKey(mark, 0)));
      const PageNumber page{NumberInKey(mark, 2)};
      const bool expired = time <= goal_.ended_by;
      if (!expired && IsUnderCap()) {
        sweep_.more = false;
        break;
      }
      // A second reading of a page wouldn't see what the first has planned.
      const bool is_new = swept.insert(page).second;
      if (IsFull() || (!is_new && !expired)) {
        sweep_.more = true;
        break;
      }
      if (is_new) TENURE_RETURN_IF_ERROR(SweepPage(page, std::max(time, goal_.ended_by)));
      // The mark stays, for the tasks that the cap has spared.
      if (!expired && IsUnderCap()) {
        sweep_.more = false;
        break;
      }
      sweep_.writes.push_back(Write::Delete(Table::kExpiry, mark));
      sweep_.cursor = mark;
    }
    return std::move(sweep_);
  }

 private:
  using Slots = std::bitset<kTasksPerPage>;

  absl::StatusOr<std::vector<std::string>> ReadMarks() const {
    const std::string end = goal_.excess_bytes > 0 ? "" : ExpiryKey(goal_.ended_by + Duration(1));
    std::vector<std::string> marks;
    if (!end.empty() && goal_.cursor >= end) return marks;
    TENURE_RETURN_IF_ERROR(
        store_.Scan(Table::kExpiry, goal_.cursor, end, [&](std::string_view key, std::string_view) {
          marks.emplace_back(key);
          return marks.size() < kMaxMarksPerSweep;
        }));
    return marks;
  }

  bool IsUnderCap() const { return sweep_.freed_bytes >= goal_.excess_bytes; }

  bool IsFull() const {
    return sweep_.writes.size() + sweep_.freed_keys.size() >= kMaxWritesPerSweep ||
           rewritten_bytes_ >= kMaxRewrittenBytes;
  }

  absl::Status SweepPage(PageNumber page, WallTime ended_by) {
    TENURE_ASSIGN_OR_RETURN(const PageHistory history, PageHistory::Read(store_, page));
    Slots expired;
    Slots succeeded;
    for (const PageHistory::Entry& entry : history.entries()) {
      const stored::HistoryEntry& end = *entry.stored;
      if (end.retained_bytes() == 0 || FromStored(end.ended_at()) > ended_by) continue;
      if (FromStored(end.ended_at()) > goal_.ended_by && IsUnderCap()) continue;
      expired.set(end.slot());
      succeeded.set(end.slot(), end.state() == v1::TASK_STATE_SUCCEEDED);
      sweep_.freed_bytes += end.retained_bytes();
    }
    if (expired.none()) return absl::OkStatus();
    SweepHistory(history, expired);
    return ScanRows(store_, Table::kSpecs, SpecsKey(TaskAt(page)), SpecsKey(TaskAt(Next(page))),
                    [&](std::string_view key, std::string_view value) {
                      return SweepSpecs(key, value, expired, succeeded);
                    });
  }

  // Merges what stays into one row.
  void SweepHistory(const PageHistory& history, const Slots& expired) {
    stored::History kept;
    kept.set_incarnation(Raw(history.incarnation()));
    std::string_view last_worker;
    for (const auto& [entry, worker] : history.entries()) {
      if (!expired[entry->slot()]) {
        stored::HistoryEntry& copy = *kept.add_entries() = *entry;
        const bool names_worker = !worker.empty() && std::exchange(last_worker, worker) != worker;
        copy.set_worker(std::string(names_worker ? worker : ""));
      } else if (!LiesInline(entry->output_bytes())) {
        const TaskNumber task = TaskAt(history.page(), entry->slot());
        sweep_.writes.push_back(Write::Delete(Table::kOutputs, OutputKey(task, entry->attempt())));
      }
    }
    for (const std::string& key : history.keys()) {
      sweep_.writes.push_back(Write::Delete(Table::kHistory, key));
    }
    if (!kept.entries().empty()) {
      Rewrite(Table::kHistory, history.keys().back(), kept.SerializeAsString());
    }
  }

  absl::Status SweepSpecs(std::string_view key, std::string_view value, const Slots& expired,
                          const Slots& succeeded) {
    TENURE_ASSIGN_OR_RETURN(const auto row, SpecRow::Parse(key, value));
    SpecRow kept(row->page());
    for (int place = 0; place < row->size(); ++place) {
      const Spec spec = (*row)[place];
      if (!expired[SlotOf(spec.task)]) {
        kept.Add(spec);
        continue;
      }
      if (!LiesInline(spec.payload_bytes)) {
        sweep_.writes.push_back(Write::Delete(Table::kPayloads, PayloadKey(spec.task)));
      }
      // A cancelled task freed its key at once, and another may hold it now.
      if (succeeded[SlotOf(spec.task)] && !spec.form->idempotency_key().empty()) {
        sweep_.freed_keys.push_back(ScopedKey(spec.form->queue(), spec.form->idempotency_key()));
      }
    }
    if (kept.size() == 0) {
      sweep_.writes.push_back(Write::Delete(Table::kSpecs, std::string(key)));
    } else if (kept.size() < row->size()) {
      Rewrite(Table::kSpecs, std::string(key), kept.Serialize());
    }
    return absl::OkStatus();
  }

  void Rewrite(Table table, std::string key, std::string value) {
    rewritten_bytes_ += value.size();
    sweep_.writes.push_back(Write::Put(table, std::move(key), std::move(value)));
  }

  const Store& store_;
  const SweepGoal& goal_;
  Sweep sweep_;
  size_t rewritten_bytes_ = 0;
};

}  // namespace

absl::StatusOr<Sweep> PlanSweep(const Store& store, const SweepGoal& goal) {
  return SweepPlanner(store, goal).Plan();
}

}  // namespace tenure::broker
