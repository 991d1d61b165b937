#include "broker/journal/sweeper.h"

#include <absl/container/flat_hash_set.h>

#include <algorithm>

#include "broker/journal/rows.h"
#include "proto/status_macros.h"

namespace tenure::broker {
namespace {

constexpr size_t kMaxMarksPerSweep = 256;

class SweepPlanner {
 public:
  SweepPlanner(const Store& store, const SweepGoal& goal, const Holds& holds)
      : store_(store), goal_(goal), holds_(holds) {
    sweep_.cursor = goal.cursor;
  }

  absl::StatusOr<Sweep> Plan(const std::vector<ExpiryMark>& marks) && {
    // Marks that were put back a moment ago are not worth hurrying to.
    sweep_.more = marks.size() == kMaxMarksPerSweep &&
                  marks.back().time < goal_.now - std::chrono::seconds(1);
    for (const ExpiryMark& mark : marks) {
      TENURE_ASSIGN_OR_RETURN(const bool is_spent, Take(mark));
      if (!is_spent) break;
      sweep_.removal.writes.push_back(Write::Delete(Table::kExpiry, mark.key));
      sweep_.cursor = mark.key;
    }
    return std::move(sweep_);
  }

 private:
  bool IsUnderCap(uint64_t more_bytes = 0) const {
    return sweep_.removal.freed_bytes + more_bytes >= goal_.excess_bytes;
  }

  // Says whether the mark is done with. If not, the sweep ends there.
  absl::StatusOr<bool> Take(const ExpiryMark& mark) {
    const bool expired = mark.time <= goal_.ended_by;
    if (!expired && IsUnderCap()) return sweep_.more = false;
    const bool is_group = mark.group != GroupNumber{};
    // A second reading of a page wouldn't see what the first has planned.
    const bool is_new = is_group || swept_.insert(mark.page).second;
    if (is_new && !sweep_.removal.full()) {
      TENURE_RETURN_IF_ERROR(is_group ? SweepLists(mark.group) : SweepPage(mark));
      // Otherwise the mark stays, for the tasks that the cap has spared.
      if (!expired && IsUnderCap()) return sweep_.more = false;
    }
    if (sweep_.removal.full() || (!is_new && !expired)) {
      sweep_.more = true;
      return false;
    }
    return true;
  }

  absl::Status SweepLists(GroupNumber group) {
    return store_.Scan(
        Table::kMembers, MembersKey(group), MembersKey(Next(group)),
        [&](std::string_view key, std::string_view) {
          sweep_.removal.writes.push_back(Write::Delete(Table::kMembers, std::string(key)));
          return !sweep_.removal.full();
        });
  }

  absl::Status SweepPage(const ExpiryMark& mark) {
    TENURE_ASSIGN_OR_RETURN(const PageHistory history, PageHistory::Read(store_, mark.page));
    const Slots& inputs = holds_.inputs.at(mark.page);
    Slots expired;
    uint64_t bytes = 0;
    bool holds_some = false;
    for (const PageHistory::Entry& entry : history.entries()) {
      const stored::HistoryEntry& end = *entry.stored;
      const WallTime ended_at = FromStored(end.ended_at());
      const bool is_due =
          ended_at <= goal_.ended_by || (ended_at <= mark.time && !IsUnderCap(bytes));
      if (end.retained_bytes() == 0 || !is_due) continue;
      if (inputs[end.slot()] || holds_.groups->contains(GroupNumber{end.group()})) {
        holds_some = true;
      } else {
        expired.set(end.slot());
        bytes += end.retained_bytes();
      }
    }
    // They get another look when the new mark falls due.
    if (holds_some) {
      const WallTime again = std::max(goal_.now, mark.time + Duration(1));
      sweep_.removal.writes.push_back(
          Write::Put(Table::kExpiry, ExpiryKey(again, {}, mark.page), ""));
    }
    return sweep_.removal.AddTasks(store_, history, expired);
  }

  const Store& store_;
  const SweepGoal& goal_;
  const Holds& holds_;
  Sweep sweep_;
  absl::flat_hash_set<PageNumber> swept_;
};

}  // namespace

absl::StatusOr<std::vector<ExpiryMark>> ReadDueMarks(const Store& store, const SweepGoal& goal) {
  const std::string end = goal.excess_bytes > 0 ? "" : ExpiryKey(goal.ended_by + Duration(1));
  std::vector<ExpiryMark> marks;
  if (!end.empty() && goal.cursor >= end) return marks;
  TENURE_RETURN_IF_ERROR(
      store.Scan(Table::kExpiry, goal.cursor, end, [&](std::string_view key, std::string_view) {
        marks.push_back({std::string(key), FromStored(static_cast<int64_t>(NumberInKey(key, 0))),
                         PageNumber{NumberInKey(key, 2)}, GroupNumber{NumberInKey(key, 3)}});
        return marks.size() < kMaxMarksPerSweep;
      }));
  return marks;
}

absl::StatusOr<Sweep> PlanSweep(const Store& store, const SweepGoal& goal,
                                const std::vector<ExpiryMark>& marks, const Holds& holds) {
  return SweepPlanner(store, goal, holds).Plan(marks);
}

}  // namespace tenure::broker
